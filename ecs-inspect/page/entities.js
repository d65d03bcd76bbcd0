// The tab of entities: a search or a tree, beside one entity in detail.

import { usePoll } from "./api.js";
import { EntityDetail } from "./detail.js";
import { button, el, empty, h, plural, problem, Shared, selected, typed, useRef } from "./dom.js";
import { List, useWindow } from "./list.js";

export const search = new Shared("");
/** The relation whose tree is shown in place of the search. */
export const shownTree = new Shared("");
const openNodes = new Shared(/** @type {string[]} */ ([]));

/** @param {string} id */
function toggle(id) {
  const open = openNodes.value;
  openNodes.set(open.includes(id) ? open.filter((it) => it !== id) : [...open, id]);
}

/**
 * The query with its last word completed to each component that it could be.
 * @param {World} world
 * @param {string} query
 */
function completions(world, query) {
  const [, start, word] = /^((?:.*[\s,])?!?)(\w+)$/.exec(query) ?? [];
  const fits = (/** @type {string} */ name) => name.toLowerCase().startsWith(word.toLowerCase()) && name !== word;
  return word ? world.components.filter((it) => fits(it.name)).map((it) => start + it.name) : [];
}

/** @param {ViewProps} props */
export function Entities({ world, status }) {
  const [query, open, id] = [search.use(), openNodes.use(), selected.use()];
  const trees = world.relations.filter((it) => it.tree).map((it) => it.name);
  const wanted = shownTree.use();
  const relation = trees.includes(wanted) ? wanted : "";
  const view = useWindow();

  // A search goes in slices. Until it has been through the world once, the next is asked for at once.
  const searched = useRef(/** @type {string | null} */ (null));
  const pause = (/** @type {Page} */ page) => {
    if ((page.searched ?? 1) === 1) searched.current = query;
    return searched.current === query ? 250 : 0;
  };
  const fields = relation ? { relation, open, ...view.page } : { query, ...view.page };
  const { data, error, request, isFresh } = usePoll(relation ? "tree" : "find", fields, pause);
  const answered = request ? JSON.parse(request)[1] : {};
  const isSearching = !relation && data && (answered.query !== query || searched.current !== query);

  const onInput = (/** @type {Event} */ event) => {
    shownTree.set("");
    search.set(typed(event));
  };
  const onKeyDown = (/** @type {KeyboardEvent} */ event) => {
    if (event.key === "Enter") document.getElementById("list")?.focus();
  };
  const mode = (/** @type {string} */ name) =>
    button("", name ? `${name} tree` : "List", () => shownTree.set(name), { "aria-pressed": name === relation });
  const example = world.components[0]?.name ?? "Health";
  const placeholder = `Search: 12v1, ${example}, !${example}, ${example}.field > 3, ${example} ~ text`;
  const total = data && (relation ? plural(data.total, "row") : plural(data.total, "entity", "entities"));
  return el(
    "div.split",
    null,
    el(
      "div.pane",
      null,
      el(
        "div.toolbar",
        null,
        el("input.search.grow", {
          ...{ type: "search", value: query, list: "completions", placeholder, onInput, onKeyDown },
          ...{ spellcheck: false, autocomplete: "off", "aria-label": "Search entities" },
        }),
        el(
          "datalist",
          { id: "completions" },
          completions(world, query).map((value) => el("option", { value })),
        ),
        trees.length > 0 && el("div.segments", null, ["", ...trees].map(mode)),
      ),
      problem(error ?? data?.warning),
      h(List, {
        ...{ view, toggle, page: data, offset: answered.offset ?? 0 },
        ...{ isTree: Boolean(relation), source: relation ? `tree ${relation}` : query },
      }),
      el(
        "footer",
        { "aria-busy": !isFresh || Boolean(isSearching) },
        isSearching ? `Searching… ${total} so far` : total,
      ),
    ),
    el(
      "aside.side",
      { id: "detail", tabIndex: -1, "aria-label": "Entity" },
      id ? h(EntityDetail, { key: id, id, world, status }) : empty("Choose an entity to see its components and edges."),
    ),
  );
}
