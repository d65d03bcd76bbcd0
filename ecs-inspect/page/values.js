// Shows a value as nested rows, marks what has changed, and edits a part in place.

import { parse } from "./api.js";
import {
  button,
  count,
  el,
  entityLink,
  Fragment,
  h,
  problem,
  typed,
  useLayoutEffect,
  useRef,
  useState,
} from "./dom.js";

/** A value with more parts starts folded. */
const FEW = 12;

/** @typedef {(path: string[], value: Json) => Promise<string>} Edit */

/**
 * @param {Json | undefined} value
 * @returns {[string, Json][] | null} nothing for a leaf
 */
export function parts(value) {
  if (typeof value !== "object" || value === null || JSON.isRawJSON?.(value)) return null;
  return "$number" in value || "$cut" in value ? null : Object.entries(value);
}

/**
 * @param {Json} value
 * @returns {string}
 */
export function line(value) {
  const inner = parts(value);
  if (Array.isArray(value)) return `[${value.map(line).join(", ")}]`;
  if (inner) return `{ ${inner.map(([key, part]) => `${key}: ${line(part)}`).join(", ")} }`;
  if (typeof value === "object" && value && "$number" in value) return String(value.$number);
  if (typeof value === "object" && value && "$cut" in value) return `${value.$cut}…`;
  return JSON.stringify(value);
}

/** @param {Shown} shown */
export const brief = ({ value, error }) => error ?? (value === undefined || value === null ? "" : line(value));

/**
 * @param {Json | undefined} a
 * @param {Json | undefined} b
 */
export const differ = (a, b) => JSON.stringify(a) !== JSON.stringify(b);

/**
 * A hook that gives the reply from the last tick that was seen before this one.
 * @template {{ tick: number }} T
 * @param {T | undefined} now
 */
export function useBefore(now) {
  const seen = useRef(/** @type {{ now?: T, before?: T }} */ ({})).current;
  if (now?.tick !== seen.now?.tick) seen.before = seen.now;
  seen.now = now;
  return seen.before;
}

/**
 * JSON, or else a special number, or a string without its quotes where a string may belong.
 * @param {string} text
 * @param {Json | undefined} old
 * @returns {Json}
 */
function read(text, old) {
  try {
    return parse(text);
  } catch (error) {
    if (typeof old !== "string" && /^(NaN|-?inf)$/.test(text.trim())) return { $number: text.trim() };
    if ((typeof old === "string" || !parts(old)) && typeof old !== "number" && /^[^"[{]/.test(text)) return text;
    throw error;
  }
}

/** @param {{ value?: Json, label: string, save: (value: Json) => Promise<string>, close: () => void }} props */
export function Editor({ value, label, save, close }) {
  const [text, setText] = useState(value === undefined ? "" : parts(value) ? JSON.stringify(value) : line(value));
  const [error, setError] = useState("");
  const input = useRef(/** @type {HTMLInputElement | null} */ (null));
  useLayoutEffect(() => {
    input.current?.focus();
    input.current?.select();
  }, []);
  /** @param {KeyboardEvent} event */
  const onKeyDown = async (event) => {
    if (event.key !== "Escape" && event.key !== "Enter") return;
    event.preventDefault();
    event.stopPropagation();
    if (event.key === "Escape") return close();
    try {
      const failure = await save(read(typed(event), value));
      failure ? setError(failure) : close();
    } catch {
      setError(`\`${text.slice(0, 40) || " "}\` is not JSON`);
    }
  };
  const onInput = (/** @type {Event} */ event) => setText(typed(event));
  const props = { ref: input, value: text, onInput, onKeyDown, spellcheck: false, "aria-invalid": Boolean(error) };
  return el(
    "div.editor",
    null,
    el("input.mono", { ...props, "aria-label": label }),
    problem(error) || el("p.hint", null, "Enter saves, Escape cancels"),
  );
}

/**
 * @typedef {object} FieldProps
 * @property {string} title of the type that it is a part of
 * @property {string[]} path
 * @property {Json} value
 * @property {Json | undefined} before
 * @property {Edit | undefined} edit
 */

/** @param {FieldProps} props */
function Field(props) {
  const { title, path, value, before, edit } = props;
  const inner = parts(value);
  const [isOpen, setOpen] = useState(() => (inner?.length ?? 0) <= FEW && line(value).length < 120);
  const [isEditing, setEditing] = useState(false);
  const opener = useRef(/** @type {HTMLElement | null} */ (null));
  const name = [title, ...path].join(".");
  const is = {
    changed: before !== undefined && differ(value, before),
    [typeof value === "object" && value ? "number" : typeof value]: !inner,
  };
  const close = () => {
    setEditing(false);
    opener.current?.focus();
  };
  const canEdit = edit && !JSON.stringify(value).includes('{"$cut":');
  const text = inner?.length && isOpen ? (Array.isArray(value) ? `${count(inner.length)} items` : "{…}") : line(value);
  const shown = { is: { ...is, changed: is.changed && !(inner && isOpen) }, "data-field": name };
  const content = text.slice(0, inner ? 120 : undefined);
  const key = path.at(-1) ?? (inner ? "value" : "");
  const fold = () => setOpen(!isOpen);
  const isTop = path.length === 0 && inner && !Array.isArray(value) && inner.length > 0 && isOpen;
  const rows = isOpen && inner?.length ? children(props, inner) : null;
  if (isTop) return h(Fragment, null, rows);
  return el(
    "div.field",
    null,
    el(
      "div.line",
      null,
      inner?.length ? button(".key.fold", key, fold, { "aria-expanded": isOpen }) : key && el("span.key", null, key),
      canEdit
        ? button(".value", content, () => setEditing(true), { ...shown, ref: opener, title: `Edit ${name}` })
        : el("span.value", shown, content),
      typeof value === "string" && /^\d+v\d+$/.test(value) && entityLink(value, "→"),
    ),
    isEditing && edit && h(Editor, { value, label: name, close, save: (value) => edit(path, value) }),
    rows && el("div.nested", null, rows),
  );
}

/**
 * @param {FieldProps} props
 * @param {[string, Json][]} inner
 * @returns {Children}
 */
function children({ title, path, before, edit }, inner) {
  const old = new Map(parts(before));
  return inner.map(([key, value]) => {
    const was = before === undefined ? undefined : (old.get(key) ?? null);
    return h(Field, { key, title, path: [...path, key], value, before: was, edit });
  });
}

/**
 * A value under the name of its type.
 * @param {{ it: Named, before?: Named, isNew?: boolean, edit?: Edit, tools?: Children, children?: Children }} props
 */
export function Card({ it, before, isNew, edit, tools, children }) {
  const { name, value, error, cut, stamp } = it;
  const [isEditing, setEditing] = useState(false);
  const opener = useRef(/** @type {HTMLElement | null} */ (null));
  const close = () => {
    setEditing(false);
    opener.current?.focus();
  };
  const isChanged = isNew || (before && differ(value, before.value));
  return el(
    "section.card",
    { "aria-label": name },
    el(
      "header",
      null,
      el("h3", null, name),
      isChanged && el("span.badge.warm", null, isNew ? "added" : "changed"),
      stamp !== undefined && el("span.dim", null, `written at tick ${count(stamp)}`),
      value === undefined && !error && el("span.dim", null, "not Serialize"),
      el("span.grow"),
      edit && !cut && button(".quiet", "Edit", () => setEditing(true), { ref: opener, "aria-label": `Edit ${name}` }),
      tools,
    ),
    problem(error),
    isEditing && edit && h(Editor, { value, label: name, close, save: (value) => edit([], value) }),
    value !== undefined && value !== null && h(Field, { title: name, path: [], value, before: before?.value, edit }),
    cut && el("p.hint", null, "The rest is too large to show."),
    children,
  );
}
