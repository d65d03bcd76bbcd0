// The tab of schedules: each stage as a graph, a filter, and one system in detail.

import { button, count, el, empty, h, plural, Shared, tab, typed, useLayoutEffect, useMemo, useSize } from "./dom.js";
import { layOut } from "./graph.js";

const filter = new Shared("");
/** The system that this tab and that of times show in detail. */
export const chosenSystem = new Shared(/** @type {Step | null} */ (null));

const VERBS = ["reads", "writes", "observes", "sends", "requires", "excludes"];

/**
 * @param {Step | null} a
 * @param {Step | null} b
 */
export const isSame = (a, b) => a?.[0] === b?.[0] && a?.[1] === b?.[1];

/**
 * Reads `steer`, `Velocity` or `who writes Velocity?`. A whole name of a type hides those that only contain it.
 * @param {World} world
 * @param {string} text
 * @returns {(system: System) => boolean}
 */
function matcher(world, text) {
  const words = text
    .toLowerCase()
    .replace(/^\s*who\s+|\?\s*$/g, "")
    .trim()
    .split(/\s+/);
  const verb = VERBS.includes(words[0]) ? words.shift() : undefined;
  const name = words.join(" ");
  const types = [world.components, world.resources, world.events, world.relations].flat();
  const isType = types.some((it) => it.name.toLowerCase() === name);
  const fits = (/** @type {string} */ it) => (isType ? it.toLowerCase() === name : it.toLowerCase().includes(name));
  return ({ title, uses }) => (!verb && fits(title)) || uses.some((it) => (!verb || it.verb === verb) && fits(it.name));
}

/**
 * The stages that have a match, each with its matches and their neighbours drawn.
 * @param {World} world
 * @param {string} text
 * @param {number} width
 */
function arrange(world, text, width) {
  const fits = matcher(world, text);
  return world.schedules.map((schedule, id) => {
    const { systems } = schedule;
    const all = systems.flatMap((it, at) => (it.implied ? [] : [at]));
    const matches = new Set(all.filter((at) => fits(systems[at])));
    const earlier = new Set([...matches].flatMap((at) => systems[at].after.map((it) => it.system)));
    const isNear = (/** @type {number} */ at) =>
      earlier.has(at) || systems[at].after.some((it) => matches.has(it.system));
    const stages = schedule.stages.map((stage, number) => {
      const own = all.filter((at) => systems[at].stage === number);
      const members = own.some((at) => matches.has(at)) ? own.filter((at) => matches.has(at) || isNear(at)) : [];
      return { ...stage, members, drawings: layOut(systems, members, width - 24 * stage.depth) };
    });
    return { id, schedule, matches, stages: stages.filter((it) => !text.trim() || it.members.length > 0) };
  });
}

/** @param {import("./graph.js").Box} box */
const place = ({ x, y, width, height }) => ({
  left: `${x - width / 2}px`,
  top: `${y - height / 2}px`,
  width: `${width}px`,
  height: `${height}px`,
});

/**
 * @param {import("./graph.js").Drawing} drawing
 * @param {ReturnType<typeof arrange>[number]} within
 * @param {{ chosen: Step | null, entry: Step | undefined, isFiltered: boolean }} state
 */
function picture({ width, height, nodes, runs, arrows }, { id, schedule, matches }, { chosen, entry, isFiltered }) {
  const lines = arrows.map(({ system, to, reason, label, path, x, y }) =>
    el(
      "g.arrow",
      { is: { lit: isSame(chosen, [id, to]) || isSame(chosen, [id, system]) } },
      el("title", null, reason),
      el("path", { d: path, "marker-end": "url(#head)" }),
      el("text", { x, y }, label),
    ),
  );
  const boxes = nodes.map((node) => {
    const { title, condition, exclusive } = schedule.systems[node.at];
    const step = /** @type {Step} */ ([id, node.at]);
    const is = { condition, exclusive, match: isFiltered && matches.has(node.at), faint: !matches.has(node.at) };
    const props = { is, title, key: node.at, id: `system-${step.join("-")}`, style: place(node) };
    const state = { tabIndex: isSame(step, entry ?? null) ? 0 : -1, "aria-pressed": isSame(step, chosen) };
    return button(".node", title, () => chosenSystem.set(step), { ...props, ...state });
  });
  return el(
    "div.drawing",
    { key: nodes[0].at, style: { width: `${width}px`, height: `${height}px` } },
    runs.map((box) => el("div.run", { style: place(box) })),
    arrows.length > 0 && el("svg", { width, height }, lines),
    boxes,
  );
}

/** @param {{ world: World, step: Step }} props */
function SystemDetail({ world, step: [id, at] }) {
  const { name, stages, systems } = world.schedules[id];
  const { title, module, stage, uses, after, run } = systems[at];
  const later = systems.flatMap((it, system) => it.after.filter((a) => a.system === at).map((a) => ({ ...a, system })));
  /**
   * @param {string} heading
   * @param {Children[]} items
   */
  const list = (heading, items) =>
    items.length > 0 &&
    el(
      "section.card",
      { "aria-label": heading },
      el("header", null, el("h3", null, heading)),
      el("ul.facts", null, items),
    );
  /** @param {Arrow[]} arrows */
  const neighbours = (arrows) =>
    arrows
      .filter((it) => !systems[it.system].implied)
      .map(({ system, reason }) => {
        const link = button(".link", systems[system].title, () => chosenSystem.set([id, system]));
        return el("li.stacked", null, link, el("span.dim", null, reason));
      });
  const accesses = uses.map((it) =>
    el(
      "li",
      null,
      el("span.key", null, it.verb),
      button(".link", it.name, () => filter.set(it.name)),
    ),
  );
  const heads = [...new Set(systems.filter((it) => it.stage === stage && it.run !== null).map((it) => it.run))];
  return el(
    "div",
    null,
    el(
      "header.title",
      null,
      el("h2", null, title),
      el("span.grow"),
      button("", "Times", () => tab.set("time")),
    ),
    el("p.hint", null, `${module} · ${name} · ${stages[stage].title}`),
    list("Uses", accesses),
    list("Waits for", neighbours(after)),
    list("Comes before", neighbours(later)),
    list("Fused", run === null ? [] : [el("li", null, stages[stage].runs[heads.indexOf(run)])]),
  );
}

/** @param {ViewProps} props */
export function Schedules({ world }) {
  const [text, wanted] = [filter.use(), chosenSystem.use()];
  const chosen = wanted && world.schedules[wanted[0]]?.systems[wanted[1]] ? wanted : null;
  const { ref, width } = useSize();
  useLayoutEffect(() => void ref.current?.scrollTo(0, 0), [text]);
  const room = Math.floor((width - 70) / 100) * 100;
  const arranged = useMemo(() => (width ? arrange(world, text, room) : []), [world, text, room]);
  const order = arranged.flatMap(({ id, stages }) =>
    stages.flatMap((it) => it.members.map((at) => /** @type {Step} */ ([id, at]))),
  );
  const position = order.findIndex((step) => isSame(step, chosen));
  const state = { chosen, entry: order[Math.max(position, 0)], isFiltered: text.trim() !== "" };

  /** @param {Step | undefined} step */
  const go = (step) => {
    if (!step) return;
    chosenSystem.set(step);
    document.getElementById(`system-${step.join("-")}`)?.focus();
  };
  /** @param {KeyboardEvent} event */
  const onKeyDown = (event) => {
    const [next, previous] = [position + 1, position - 1];
    const moves = {
      ArrowDown: next,
      ArrowRight: next,
      ArrowUp: previous,
      ArrowLeft: previous,
      Home: 0,
      End: order.length - 1,
    };
    const to = new Map(Object.entries(moves)).get(event.key);
    if (to === undefined) return;
    event.preventDefault();
    go(order[to]);
  };
  const first = order.find(([id, at]) => arranged[id].matches.has(at));
  const box = {
    ...{ type: "search", value: text, spellcheck: false, "aria-label": "Filter systems" },
    placeholder: `Filter: a system, a type, or “writes ${world.components[0]?.name ?? "Velocity"}”`,
    onInput: (/** @type {Event} */ event) => filter.set(typed(event)),
    onKeyDown: (/** @type {KeyboardEvent} */ event) => event.key === "Enter" && go(first),
  };
  const sections = arranged.flatMap((within) => {
    const stages = within.stages.map(({ title, depth, runs, drawings }) =>
      el(
        "section.stage",
        { "aria-label": title, style: { marginLeft: `${depth * 24}px` } },
        el("h3.mono", null, title),
        drawings.length > 0 &&
          el(
            "div.drawings",
            null,
            drawings.map((it) => picture(it, within, state)),
          ),
        runs.map((run) => el("p.fused", null, run)),
      ),
    );
    const { name, view } = within.schedule;
    return stages.length ? [el("h2", null, name, view && el("span.badge", null, "view")), stages] : [];
  });
  const matches = arranged.reduce((sum, it) => sum + it.matches.size, 0);
  const total = world.schedules.flatMap((it) => it.systems).filter((it) => !it.implied).length;
  const head = { id: "head", viewBox: "0 0 8 8", refX: 8, refY: 4, markerWidth: 7, markerHeight: 7, orient: "auto" };
  return el(
    "div.split",
    null,
    el(
      "div.pane",
      null,
      el("div.toolbar", null, el("input.search.grow", box)),
      el(
        "svg.defs",
        null,
        el("marker", { ...head, markerUnits: "userSpaceOnUse" }, el("path", { d: "M0 0L8 4L0 8z" })),
      ),
      el("div.scroll.grow", { ref, onKeyDown }, sections.length ? sections : empty("No system matches.")),
      el("footer", null, state.isFiltered && `${count(matches)} of `, plural(total, "system")),
    ),
    el(
      "aside.side.narrow",
      { "aria-label": "System" },
      chosen ? h(SystemDetail, { world, step: chosen }) : empty("Choose a system to see what it uses and waits for."),
    ),
  );
}
