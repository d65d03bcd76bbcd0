// One entity: its components, its edges, and the ticks at which a value changed.

import { attempt, command, usePoll } from "./api.js";
import { button, count, el, empty, entityLink, Fragment, h, problem, typed, useState } from "./dom.js";
import { brief, Card, differ, Editor, useBefore } from "./values.js";

const MOST_EDGES = 1000;

/** The button that had the focus is about to go. */
const focusPanel = () => document.getElementById("detail")?.focus();

/** @param {{ entity: string, component: string } & ViewProps} props */
function Changes({ entity, component, world, status }) {
  const { data, error } = usePoll("changes", { entity, component }, 500);
  const current = data?.findLast((change) => change.tick <= status.tick);
  const rows = data?.map((change, at) => {
    const tick = `${at === 0 ? "by " : ""}tick ${count(change.tick)}`;
    const text = change.alive ? (change.present ? brief(change) || "present" : "absent") : "not alive";
    return el(
      "li",
      { key: change.tick, "aria-current": change === current },
      world.control ? button(".link", tick, () => command("seek", { tick: change.tick })) : el("span", null, tick),
      el("span.mono", null, text),
    );
  });
  return problem(error) || el("ol.changes", { "aria-label": `Changes of ${component}` }, rows?.reverse());
}

/** @param {{ entity: string, world: World, held: Named[] }} props */
function Adder({ entity, world, held }) {
  const [wanted, setWanted] = useState("");
  const [isTyping, setTyping] = useState(false);
  const absent = world.components.filter(
    (it) => (it.writable || it.default) && held.every((own) => own.name !== it.name),
  );
  const type = absent.find((it) => it.name === wanted) ?? absent[0];
  if (!type) return null;
  const component = type.name;
  const close = () => {
    setTyping(false);
    focusPanel();
  };
  // The game knows whether it can do without a value.
  const add = async () => {
    if (type.default) await command("insert", { entity, component });
    else if (await attempt("insert", { entity, component })) setTyping(true);
  };
  const save = (/** @type {Json} */ value) => attempt("insert", { entity, component, value });
  const onChange = (/** @type {Event} */ event) => setWanted(typed(event));
  const options = absent.map(({ name }) => el("option", { key: name, value: name }, name));
  return el(
    "div.adder",
    null,
    el("select", { value: component, onChange, "aria-label": "Component to add" }, options),
    button("", "Add", add),
    isTyping && h(Editor, { label: `New ${component}`, save, close }),
  );
}

/** @param {{ edges: Edges, before: Detail | undefined, more: (() => void) | undefined }} props */
function EdgeList({ edges: { relation, outgoing, total, ends }, before, more }) {
  const old = before?.edges.find((it) => it.relation === relation && it.outgoing === outgoing);
  const title = `${relation}, ${outgoing ? "to" : "from"}`;
  const rows = ends.map((end) => {
    const was = old?.ends.find((it) => it.id === end.id);
    const changed = before && (!was || differ(was.value, end.value));
    return el("li", { key: end.id, is: { changed } }, entityLink(end.id), end.label, el("span.mono", null, brief(end)));
  });
  const rest = `${count(total - ends.length)} more`;
  return el(
    "section.card",
    { "aria-label": title },
    el("header", null, el("h3", null, title), el("span.badge", null, count(total))),
    el("ul.ends", null, rows),
    total > ends.length && (more ? button(".link", rest, more) : el("p.hint", null, rest)),
  );
}

/** @param {{ id: string } & ViewProps} props */
export function EntityDetail({ id: entity, world, status }) {
  const [limit, setLimit] = useState(10);
  const [traced, setTraced] = useState("");
  const { data, error } = usePoll("entity", { id: entity, limit });
  const before = useBefore(data);
  if (!data) return problem(error) || null;

  const card = (/** @type {Named} */ it) => {
    const component = it.name;
    const old = before?.components.find((other) => other.name === component);
    const isWritable = world.control && world.components.some((type) => type.name === component && type.writable);
    /** @type {import("./values.js").Edit} */
    const edit = (path, value) => attempt("set", { entity, component, path, value });
    const isTraced = traced === component;
    const trace = () => setTraced(isTraced ? "" : component);
    const remove = () => command("remove", { entity, component }).then(focusPanel);
    const tools = [
      world.history &&
        button(".quiet", "History", trace, { "aria-pressed": isTraced, "aria-label": `History of ${component}` }),
      world.control && button(".quiet", "Remove", remove, { "aria-label": `Remove ${component}` }),
    ];
    const props = {
      key: component,
      it,
      before: old,
      isNew: before && !old,
      edit: isWritable ? edit : undefined,
      tools,
    };
    return h(Card, props, isTraced && h(Changes, { entity, component, world, status }));
  };
  const gone = before?.components.filter((old) => data.alive && data.components.every((it) => it.name !== old.name));
  const more = limit < MOST_EDGES ? () => setLimit(limit * 10) : undefined;
  const despawn = () => command("despawn", { entity }).then(focusPanel);
  return h(
    Fragment,
    null,
    el(
      "header.title",
      null,
      el("h2", null, data.label ?? "Entity", " ", el("span.mono.dim", null, entity)),
      el("span.grow"),
      world.control && data.alive && button(".danger", "Despawn", despawn),
    ),
    !data.alive && empty(`This entity is not alive at tick ${count(data.tick)}.`),
    data.components.map(card),
    gone?.map(({ name }) => el("p.hint", { key: name }, `${name} was removed.`)),
    data.edges.map((edges) => h(EdgeList, { key: `${edges.relation} ${edges.outgoing}`, edges, before, more })),
    world.control && data.alive && h(Adder, { entity, world, held: data.components }),
  );
}
