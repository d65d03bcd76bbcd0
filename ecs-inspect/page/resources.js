// The tab of what a world has once: states, resources and events.

import { attempt, usePoll } from "./api.js";
import { count, el, empty, h, plural, problem } from "./dom.js";
import { brief, Card, line, parts, useBefore } from "./values.js";

const MOST_LINES = 40;

/** @param {{ log: EventLog, isReadable: boolean }} props */
function Events({ log: { name, ticks }, isReadable }) {
  const lines = ticks.flatMap(({ tick, count: sent, values }) => {
    const texts = isReadable ? values.map((it) => brief(it) || name) : [];
    if (sent > texts.length)
      texts.push(texts.length ? `and ${count(sent - texts.length)} more` : `${count(sent)} sent`);
    return texts.map((text) =>
      el("li", null, el("span.dim", null, `tick ${count(tick)}`), el("span.mono", null, text)),
    );
  });
  const total = ticks.reduce((sum, it) => sum + it.count, 0);
  const summary = ticks.length ? `${plural(total, "event")} since tick ${count(ticks.at(-1)?.tick)}` : "none so far";
  return el(
    "section.card",
    { "aria-label": name },
    el("header", null, el("h3", null, name), el("span.dim", null, summary)),
    lines.length > 0 && el("ol.changes.tall", { tabIndex: 0 }, lines.slice(0, MOST_LINES)),
  );
}

/** @param {ViewProps} props */
export function Resources({ world }) {
  const { data, error } = usePoll("resources", {});
  const events = usePoll("events", {}).data;
  const before = useBefore(data);
  const request = (/** @type {Described} */ state) => state.name.replace(/^[^#]*/, (name) => `NextState<${name}>`);
  const states = world.resources.filter((it) => it.state);
  const plain = world.resources.filter((it) => !it.state && states.every((state) => request(state) !== it.name));

  const card = (/** @type {Described} */ type) => {
    const resource = type.name;
    const find = (/** @type {typeof data} */ reply, name = resource) => reply?.resources.find((it) => it.name === name);
    /** @type {import("./values.js").Edit} */
    const edit = (path, value) => attempt("set_resource", { resource, path, value });
    const it = find(data);
    const next = type.state && new Map(parts(find(data, request(type))?.value)).get("next");
    const props = { key: resource, before: find(before), edit: world.control && type.writable ? edit : undefined };
    return it && h(Card, { ...props, it }, next && el("p.hint", null, `Becomes ${line(next)} at its next transition.`));
  };
  /**
   * @param {string} title
   * @param {Children[]} cards
   */
  const group = (title, cards) => [
    el("h2", null, title),
    cards.length ? cards : empty(`${world.name} lists no ${title.toLowerCase()}.`),
  ];
  const logs = world.events.map(({ name, readable }, at) =>
    h(Events, { key: name, log: events?.[at] ?? { name, ticks: [] }, isReadable: readable }),
  );
  return el(
    "div.columns",
    null,
    el("div.scroll", null, problem(error), group("States", states.map(card)), group("Resources", plain.map(card))),
    el("div.scroll", null, group("Events", logs)),
  );
}
