// Elements, shared state and formats. Every name and value reaches the page as a text node.

export const { h, Fragment } = preact;
export const { useEffect, useLayoutEffect, useMemo, useRef, useState } = preactHooks;

/**
 * @param {string} selector a tag and its classes, as in `div.card`
 * @param {Record<string, unknown> | null} [props] `is` holds further classes, each with whether it applies
 * @param {Children[]} children
 */
export function el(selector, props, ...children) {
  const [tag, ...classes] = selector.split(".");
  const { is, ...rest } = props ?? {};
  classes.push(...Object.entries(is ?? {}).flatMap(([name, applies]) => (applies ? [name] : [])));
  return h(tag, { class: classes.join(" ") || undefined, ...rest }, ...children);
}

/**
 * @param {string} classes
 * @param {Children} content
 * @param {() => unknown} act
 * @param {Record<string, unknown>} [props]
 */
export function button(classes, content, act, props) {
  return el(`button${classes}`, { type: "button", onClick: () => act(), ...props }, content);
}

/** @param {Event} event */
export const typed = (event) => /** @type {HTMLInputElement} */ (event.currentTarget).value;

/**
 * A value that outlasts the tab that shows it.
 * @template T
 */
export class Shared {
  /** @param {T} value */
  constructor(value) {
    this.value = value;
    /** @type {Set<() => void>} */
    this.listeners = new Set();
  }

  /** @param {T} value */
  set(value) {
    if (value === this.value) return;
    this.value = value;
    for (const listener of this.listeners) listener();
  }

  /** A hook that draws its component again when the value changes. */
  use() {
    const [, redraw] = useState({});
    useLayoutEffect(() => {
      const listener = () => redraw({});
      this.listeners.add(listener);
      return () => this.listeners.delete(listener);
    }, []);
    return this.value;
  }
}

/** The name of the tab in view. */
export const tab = new Shared(location.hash.slice(1));
/** The entity that is shown in detail. */
export const selected = new Shared(/** @type {string | null} */ (null));

/**
 * @param {string} id
 * @param {Children} [content]
 */
export function entityLink(id, content = id) {
  const show = () => {
    selected.set(id);
    tab.set("entities");
  };
  return button(".link.mono", content, show, { "aria-label": `Show entity ${id}` });
}

/** A hook that follows the inner size of an element. */
export function useSize() {
  const ref = useRef(/** @type {HTMLElement | null} */ (null));
  const [size, setSize] = useState({ width: 0, height: 0 });
  useLayoutEffect(() => {
    const element = /** @type {HTMLElement} */ (ref.current);
    const measure = () => setSize({ width: element.clientWidth, height: element.clientHeight });
    const observer = new ResizeObserver(measure);
    observer.observe(element);
    measure();
    return () => observer.disconnect();
  }, []);
  return { ref, ...size };
}

/** @param {number | null | undefined} number */
export const count = (number) => number?.toLocaleString("en-US") ?? "";

/**
 * @param {number} number
 * @param {string} one
 * @param {string} [many]
 */
export const plural = (number, one, many = `${one}s`) => `${count(number)} ${number === 1 ? one : many}`;

/**
 * @param {number} base
 * @param {string[]} units
 * @returns {(number: number | null | undefined) => string}
 */
const scaled = (base, units) => (number) => {
  if (number === null || number === undefined) return "";
  const power = Math.min(Math.floor(Math.log(Math.max(number, 1)) / Math.log(base) + 1e-9), units.length - 1);
  return `${Number((number / base ** power).toPrecision(3))} ${units[power]}`;
};
export const time = scaled(1000, ["ns", "µs", "ms", "s"]);
export const bytes = scaled(1024, ["B", "KiB", "MiB", "GiB"]);

/** @param {number} share from 0 to 1 */
export const meter = (share) => el("span.meter", null, el("span", { style: { width: `${share * 100}%` } }));

/** @param {string} text in which backticks enclose code */
export const prose = (text) => text.split("`").map((part, at) => (at % 2 ? el("code", null, part) : part));

/** @param {string} text */
export const empty = (text) => el("p.empty", null, prose(text));

/** @param {string | undefined} text */
export const problem = (text) => text && el("p.problem", { role: "alert" }, prose(text));
