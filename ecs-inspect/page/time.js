// The tab of times: recent ticks, one tick's threads, and each system's time, matches and changes.

import { usePoll } from "./api.js";
import {
  button,
  count,
  el,
  empty,
  h,
  meter,
  problem,
  time,
  typed,
  useLayoutEffect,
  useRef,
  useSize,
  useState,
} from "./dom.js";
import { chosenSystem, isSame } from "./schedule.js";

/** @param {string} name */
const colour = (name) => getComputedStyle(document.body).getPropertyValue(name);
const LINES = ["--accent", "--warm", "--good"];

/**
 * @typedef {object} PlotProps
 * @property {string} title
 * @property {number[]} ticks
 * @property {Record<string, (number | null)[]>} lines
 * @property {(number: number | null) => string} format
 * @property {(tick: number) => void} choose
 */

/** @param {PlotProps} props */
function Plot({ title, ticks, lines, format, choose }) {
  const { ref, width } = useSize();
  const plot = useRef(/** @type {import("uplot") | null} */ (null));
  useLayoutEffect(() => {
    const grid = { stroke: () => colour("--line"), width: 1 };
    const axis = { stroke: () => colour("--dim"), grid, ticks: { show: false }, font: `11px ${colour("font-family")}` };
    const series = Object.keys(lines).map((label, at) => ({
      ...{ label, stroke: () => colour(LINES[at]), width: 1.5, points: { size: 3 } },
      value: (/** @type {unknown} */ _, /** @type {number | null} */ value) => format(value) || "–",
    }));
    /** @type {import("uplot").Options} */
    const options = {
      ...{ width, height: 130, cursor: { y: false, drag: { x: false } } },
      scales: { x: { time: false }, y: { range: (_, __, max) => [0, max * 1.1 || 1] } },
      axes: [
        { ...axis, size: 26, space: 70, incrs: [1, 2, 5, 10, 20, 50, 100, 200, 500, 1e3, 1e4, 1e5, 1e6] },
        { ...axis, size: 72, values: (_, marks) => marks.map((it) => (Number.isInteger(it) ? format(it) : "")) },
      ],
      series: [{ label: "tick", value: (_, tick) => count(tick) || "–" }, ...series],
    };
    const made = new uPlot(options, [[]], /** @type {HTMLElement} */ (ref.current));
    made.over.addEventListener("click", () => choose(made.data[0][made.cursor.idx ?? 0]));
    plot.current = made;
    return () => made.destroy();
  }, [width]);
  useLayoutEffect(() => plot.current?.setData([ticks, ...Object.values(lines)]));
  return el(
    "section.card",
    { "aria-label": title },
    el("header", null, el("h3", null, title)),
    el("div.plot", { ref }),
  );
}

/** @param {{ world: World, bars: Bar[], chosen: Step | null }} props */
function Timeline({ world, bars, chosen }) {
  const end = bars.reduce((end, bar) => Math.max(end, bar.start + bar.nanos), 1);
  // A thread keeps its lane through the ticks in which it rests, so that the table below stays in place.
  const seen = useRef(new Set([0])).current;
  for (const bar of bars) seen.add(bar.thread);
  const threads = [...seen].sort((a, b) => a - b);
  const draw = (/** @type {Bar} */ { system, start, nanos }) => {
    const { systems } = world.schedules[system[0]];
    const { run } = systems[system[1]];
    const members = systems.flatMap((it, at) => (at === system[1] || (run !== null && it.run === run) ? [at] : []));
    const name = members.map((at) => systems[at].name).join(" + ");
    const hue = (system[0] * 90 + system[1] * 47 + 215) % 360;
    const style = { left: `${(start / end) * 100}%`, width: `${(nanos / end) * 100}%`, "--hue": hue };
    const is = { lit: members.some((at) => isSame(chosen, [system[0], at])) };
    return el(
      "div.bar",
      { is, style, title: `${name}: ${time(nanos)}`, onClick: () => chosenSystem.set(system) },
      name,
    );
  };
  const lane = (/** @type {number} */ thread) => {
    // Of the bars that start at one pixel, the longest is drawn.
    const own = bars.filter((bar) => bar.thread === thread).sort((a, b) => a.nanos - b.nanos);
    const drawn = [...new Map(own.map((bar) => [Math.round((bar.start / end) * 1000), bar])).values()];
    const name = el("span.dim", null, thread ? `worker ${thread}` : "game");
    return el("div.lane", null, name, el("div.track", null, drawn.sort((a, b) => a.start - b.start).map(draw)));
  };
  const marks = [0, 0.25, 0.5, 0.75, 1].map((share) => el("span", null, time(Math.round(end * share))));
  return el(
    "div.timeline",
    null,
    threads.map(lane),
    el("div.lane", null, el("span"), el("div.marks.dim", null, marks)),
  );
}

/** @typedef {"mean" | "max" | keyof Measures<unknown>} Column */
/** @type {[Column, string, (number: number | null) => string, string][]} */
const COLUMNS = [
  ["nanos", "Time", time, "In the tick shown"],
  ["mean", "Mean", time, "Over the recent ticks in which it ran"],
  ["max", "Max", time, "Over the recent ticks"],
  ["matches", "Matches", count, "The entities that its loop matches, or else its first query"],
  ["changes", "Changes", count, "The values that its Changed and Added filters report"],
  ["writable", "Writes", count, "The values that it can write"],
];

/** @param {{ world: World, systems: Summary[], chosen: Step | null }} props */
function Table({ world, systems, chosen }) {
  const [order, setOrder] = useState(/** @type {Column | null} */ (null));
  const shown = systems.filter(({ system: [id, at] }) => !world.schedules[id].systems[at].implied);
  if (order) shown.sort((a, b) => (b[order] ?? -1) - (a[order] ?? -1));
  const longest = shown.reduce((longest, it) => Math.max(longest, it.mean), 1);
  /**
   * @param {Column | null} column
   * @param {string} name
   * @param {string} title
   */
  const heading = (column, name, title) =>
    el(
      column ? "th.number" : "th",
      { "aria-sort": order === column ? (column ? "descending" : "other") : undefined },
      button(".sort", name, () => setOrder(column), { title }),
    );
  const rows = shown.map((it) => {
    const isChosen = isSame(it.system, chosen);
    const { name, systems } = world.schedules[it.system[0]];
    const link = button(".link", systems[it.system[1]].title, () => chosenSystem.set(it.system), {
      title: name,
      "aria-pressed": isChosen,
    });
    const cells = COLUMNS.map(([column, , format]) => el("td.number", { "data-column": column }, format(it[column])));
    return el(
      "tr",
      { key: it.system.join(), is: { chosen: isChosen } },
      el("td", null, link),
      el("td", null, meter(it.mean / longest)),
      cells,
    );
  });
  const headings = COLUMNS.map(([column, name, , title]) => heading(column, name, title));
  return el(
    "table",
    { "aria-label": "Systems" },
    el("thead", null, el("tr", null, heading(null, "System", "In the order of the plan"), el("th"), headings)),
    el("tbody", null, rows),
  );
}

/** @param {ViewProps} props */
export function Times({ world }) {
  const wanted = chosenSystem.use();
  const system = wanted && world.schedules[wanted[0]]?.systems[wanted[1]];
  const chosen = system ? wanted : null;
  // The reply is held with the tick, which would otherwise leave the game's window of recent ones.
  const [held, setHeld] = useState(/** @type {{ tick: number, data?: Profile } | null} */ (null));
  const poll = usePoll("profile", { system: chosen, tick: held?.tick }, 300);
  if (held && poll.isFresh && poll.data?.tick === held.tick) held.data = poll.data;
  const data = held?.data ?? poll.data;
  if (!data?.ticks.length)
    return problem(poll.error) || empty("Times are taken while this page is open, from the next tick on.");

  const { ticks, series } = data;
  const choose = (/** @type {number} */ tick) => setHeld({ tick });
  const slider = {
    ...{ type: "range", min: 0, max: ticks.length - 1, value: ticks.indexOf(held?.tick ?? data.tick ?? -1) },
    ...{
      "aria-label": "Tick of the timeline",
      onInput: (/** @type {Event} */ event) => choose(ticks[Number(typed(event))]),
    },
  };
  const { nanos, matches, changes, writable } = series ?? { nanos: [], matches: [], changes: [], writable: [] };
  return el(
    "div.split",
    null,
    el(
      "div.scroll.grow",
      null,
      el(
        "section.card",
        { "aria-label": "Threads" },
        el(
          "header",
          null,
          el("h3", null, `Threads in tick ${count(data.tick)}`),
          el("span.grow"),
          held && button(".quiet", "Follow the game", () => setHeld(null)),
          el("input", slider),
        ),
        h(Timeline, { world, bars: data.timeline, chosen }),
      ),
      el("section.card.flush", null, h(Table, { world, systems: data.systems, chosen })),
    ),
    el(
      "aside.side",
      { "aria-label": "Plots" },
      h(Plot, { title: "Time in systems per tick", ticks, lines: { time: data.nanos }, format: time, choose }),
      system && series
        ? [
            h(Plot, { title: `Time of ${system.name}`, ticks, lines: { time: nanos }, format: time, choose }),
            h(Plot, {
              title: `Work of ${system.name}`,
              ticks,
              lines: { matches, changes, writes: writable },
              format: count,
              choose,
            }),
          ]
        : empty("Choose a system to plot its time, matches and changes."),
    ),
  );
}
