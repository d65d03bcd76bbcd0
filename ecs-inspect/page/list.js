// A list of entities of any length, of which only the rows in view are fetched and drawn.

import { count, el, selected, useEffect, useLayoutEffect, useRef, useSize, useState } from "./dom.js";
import { brief } from "./values.js";

const ROW = 28;
/** Browsers refuse much taller elements, so a long list scrolls by less than a row's height per row. */
const TALLEST = 8e6;
/** So many rows are fetched on either side of those in view. */
const MARGIN = 20;

/** A hook that knows which rows are in view, and which page holds them. */
export function useWindow() {
  const { ref, height } = useSize();
  const [first, setFirst] = useState(0);
  const visible = Math.max(Math.floor(height / ROW), 1);
  const offset = Math.max(Math.floor(first / MARGIN) - 1, 0) * MARGIN;
  return { ref, height, first, setFirst, visible, page: { offset, limit: visible + 3 * MARGIN } };
}

/**
 * @param {Row} row
 * @param {(id: string) => void} toggle
 */
function cells({ id, label, components, values, depth, children, open }, toggle) {
  const shown = values.filter((it) => brief(it) && !(it.name === "Name" && label));
  const others = components.filter((name) => !(name === "Name" && label) && shown.every((it) => it.name !== name));
  const twisty = { is: { open, leaf: !children }, style: { marginLeft: `${Math.min(depth ?? 0, 24) * 16}px` } };
  return [
    depth !== undefined && el("span.twisty", { ...twisty, onClick: () => children && toggle(id) }),
    el("span.id.mono", null, id),
    label && el("span.label", null, label),
    Boolean(children) && el("span.badge", null, count(children)),
    shown.map((it) => el("span.chip.strong", null, it.name, " ", el("span.mono", null, brief(it)))),
    others.map((name) => el("span.chip", null, name)),
  ];
}

/**
 * @typedef {object} ListProps
 * @property {ReturnType<typeof useWindow>} view
 * @property {Page | undefined} page
 * @property {number} offset of the page's first row
 * @property {boolean} isTree
 * @property {string} source the list starts over when this changes
 * @property {(id: string) => void} toggle
 */

/** @param {ListProps} props */
export function List({ view, page, offset, isTree, source, toggle }) {
  const { ref, height, first, setFirst, visible } = view;
  const { total, rows } = page ?? { total: 0, rows: [] };
  const step = Math.min(ROW, TALLEST / total);
  const chosen = selected.use();
  // The cursor follows its entity as the list changes, and waits at a position whose row has yet to come.
  const cursor = useRef({ at: -1, isWaiting: false }).current;
  const found = rows.findIndex((row) => row.id === chosen);
  if (found >= 0 && !cursor.isWaiting) cursor.at = offset + found;

  const select = () => {
    const row = rows[Math.min(cursor.at, total - 1) - offset];
    if (!cursor.isWaiting || !row) return;
    cursor.isWaiting = false;
    selected.set(row.id);
  };
  useEffect(select);
  /** @param {number} row */
  const scrollTo = (row) => {
    if (ref.current) ref.current.scrollTop = row * step;
    setFirst(row);
  };
  useLayoutEffect(() => {
    Object.assign(cursor, { at: -1, isWaiting: false });
    scrollTo(0);
  }, [source]);
  /** @param {number} position */
  const moveTo = (position) => {
    Object.assign(cursor, { at: Math.max(Math.min(position, total - 1), 0), isWaiting: true });
    scrollTo(Math.max(Math.min(first, cursor.at), cursor.at - visible + 1));
    select();
  };

  /** @param {KeyboardEvent} event */
  const onKeyDown = (event) => {
    const [{ at }, row] = [cursor, rows[cursor.at - offset]];
    const parent = rows.findLastIndex((it, nth) => offset + nth < at && (it.depth ?? 0) < (row?.depth ?? 0));
    /** @type {Record<string, () => unknown>} */
    const keys = {
      ArrowDown: () => moveTo(at + 1),
      ArrowUp: () => moveTo(at - 1),
      PageDown: () => moveTo(at + visible),
      PageUp: () => moveTo(at - visible),
      Home: () => moveTo(0),
      End: () => moveTo(total),
      ArrowRight: () => row?.children && (row.open ? moveTo(at + 1) : toggle(row.id)),
      ArrowLeft: () => (row?.open ? toggle(row.id) : parent >= 0 && moveTo(offset + parent)),
      Enter: () => document.getElementById("detail")?.focus(),
    };
    if (!Object.hasOwn(keys, event.key)) return;
    event.preventDefault();
    keys[event.key]();
  };

  const positions = Array.from({ length: Math.max(Math.min(visible + 1, total - first), 0) }, (_, nth) => first + nth);
  const drawn = positions.map((position) => {
    const row = rows[position - offset];
    if (!row) return el("div.row.waiting", { key: position, "aria-hidden": true });
    const place = isTree
      ? { role: "treeitem", "aria-level": (row.depth ?? 0) + 1, "aria-expanded": row.children ? row.open : undefined }
      : { role: "option", "aria-posinset": position + 1, "aria-setsize": total };
    const props = { key: row.id, id: `row-${row.id}`, "aria-selected": row.id === chosen, ...place };
    return el("div.row", { ...props, onMouseDown: () => selected.set(row.id) }, cells(row, toggle));
  });
  const onScroll = () => setFirst(Math.round((ref.current?.scrollTop ?? 0) / step));
  const aria = { "aria-label": "Entities", "aria-activedescendant": found >= 0 ? `row-${chosen}` : undefined };
  return el(
    "div.list",
    { ref, id: "list", role: isTree ? "tree" : "listbox", tabIndex: 0, onScroll, onKeyDown, ...aria },
    el(
      "div",
      { style: { height: `${height + Math.max(total - visible, 0) * step}px` } },
      el("div.rows", { style: { height: `${height}px` } }, drawn),
    ),
  );
}
