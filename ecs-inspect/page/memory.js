// The tab of memory: what each component takes, how full its blocks are, and the layout that would suit it better.

import { usePoll } from "./api.js";
import { button, bytes, count, el, meter, problem, prose, tab } from "./dom.js";
import { search, shownTree } from "./entities.js";

/** @param {string} name */
function showEntities(name) {
  search.set(name);
  shownTree.set("");
  tab.set("entities");
}

export function Memory() {
  const { data, error } = usePoll("memory", {}, 1000);
  if (!data) return problem(error) || null;
  const components = data.components.toSorted((a, b) => b.bytes - a.bytes);
  const rows = components.map(({ name, layout, size, entities, bytes: taken, occupancy, hint }) =>
    el(
      "tr",
      { key: name },
      el(
        "td",
        null,
        button(".link", name, () => showEntities(name)),
      ),
      el("td", null, el("span.chip", null, layout)),
      el("td.number", null, count(entities)),
      el("td.number", null, bytes(size)),
      el("td.number", null, bytes(taken)),
      el("td", null, meter(taken / (components[0].bytes || 1))),
      el("td.number", null, entities ? `${Math.round(occupancy * 100)}%` : ""),
      el("td", { is: { thin: occupancy < 0.2 } }, entities > 0 && meter(occupancy)),
      el("td.advice", null, hint && prose(`${hint.finding}. ${hint.advice} \`${hint.code}\``)),
    ),
  );
  const numbers = ["Entities", "Value", "Memory", "Slots used"];
  const headings = ["Component", "Layout", "Entities", "Value", "Memory", "", "Slots used", "", "Hint"];
  const head = el(
    "tr",
    null,
    headings.map((it) => el(numbers.includes(it) ? "th.number" : "th", null, it)),
  );
  return el(
    "div.scroll.grow",
    null,
    el("h2", null, `${bytes(data.bytes)} in all`),
    el("p.hint", null, "That is components, ids, edges and queues. What a value owns on the heap is not counted."),
    el(
      "section.card.flush",
      null,
      el("table", { "aria-label": "Components" }, el("thead", null, head), el("tbody", null, rows)),
    ),
  );
}
