// The tab of saves: download one, or open two and see where they differ.

import { call, cause, notice } from "./api.js";
import { button, bytes, count, el, empty, h, plural, problem, prose, Shared } from "./dom.js";
import { differ, line, parts } from "./values.js";

/** Base64 makes them a third longer, and a request may have 256 MiB. */
const MOST_BYTES = 190 << 20;

/** @typedef {{ files: (File | undefined)[], result?: Comparison, error?: string }} Opened */
const opened = new Shared(/** @type {Opened} */ ({ files: [undefined, undefined] }));

/**
 * @param {File} file
 * @returns {Promise<string>}
 */
function base64(file) {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(file.size ? String(reader.result).replace(/^.*,/, "") : "");
    reader.onerror = () => reject(new Error(`${file.name} cannot be read; open it again`));
    reader.readAsDataURL(file);
  });
}

/**
 * @param {number} side
 * @param {File | undefined} file
 */
async function open(side, file) {
  if (!file) return;
  const files = opened.value.files.with(side, file);
  const [first, second] = files;
  opened.set({ files });
  if (!first || !second) return;
  const compare = async () => {
    if (first.size + second.size > MOST_BYTES)
      throw new Error(`two saves can have at most ${bytes(MOST_BYTES)} together`);
    return call("compare", { saves: [await base64(first), await base64(second)] });
  };
  const outcome = await compare().then(
    (result) => ({ result }),
    (error) => ({ error: cause(error) }),
  );
  if (opened.value.files === files) opened.set({ files, ...outcome });
}

/**
 * @param {World} world
 * @param {"json" | "postcard"} format
 */
async function download(world, format) {
  try {
    const { tick, save } = await call("save", { format });
    const href = URL.createObjectURL(new Blob([Uint8Array.from(atob(save), (byte) => byte.charCodeAt(0))]));
    Object.assign(document.createElement("a"), { href, download: `${world.name}-${tick}.${format}` }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
  } catch (error) {
    notice.set(cause(error));
  }
}

/**
 * A value on one line, with the parts marked in which the other differs.
 * @param {Json} value
 * @param {Json | undefined} other
 * @returns {Children}
 */
function marked(value, other) {
  const [own, others] = [parts(value), parts(other)];
  if (!differ(value, other)) return line(value);
  if (!own?.length || !others) return el("mark", null, line(value));
  const [isList, theirs] = [Array.isArray(value), new Map(others)];
  const items = own.map(([key, part], at) => [at > 0 && ", ", !isList && `${key}: `, marked(part, theirs.get(key))]);
  return isList ? ["[", items, "]"] : ["{ ", items, " }"];
}

/** @param {{ section: Section, names: string[] }} props */
function Differences({ section: { kind, name, total, rows }, names }) {
  const title = kind === "entities" ? "Entities that only one has" : name;
  const cell = (/** @type {Shown | null} */ shown, /** @type {Shown | null} */ other) =>
    shown?.value === undefined
      ? el("td.dim", null, shown?.error ?? (kind === "entities" ? "not alive" : "absent"))
      : el(
          "td.mono",
          null,
          kind === "entities" ? [shown.value].flat().join(", ") || "alive" : marked(shown.value, other?.value),
        );
  const body = rows.map(({ entity, values: [a, b] }) =>
    el("tr", null, el("td.mono", null, entity), cell(a, b), cell(b, a)),
  );
  const head = el(
    "tr",
    null,
    [kind === "resource" ? "" : "Entity", ...names].map((it) => el("th", null, it)),
  );
  const summary =
    plural(total, "difference") + (total > rows.length ? `, of which these are the first ${rows.length}` : "");
  return el(
    "section.card.flush",
    { "aria-label": title },
    el("header", null, el("h3", null, title), name && el("span.badge", null, kind), el("span.dim", null, summary)),
    el("div.differences", { tabIndex: 0 }, el("table.pairs", null, el("thead", null, head), el("tbody", null, body))),
  );
}

/** @param {ViewProps} props */
export function Saves({ world }) {
  const { files, result, error } = opened.use();
  if (!world.saves) return empty("To download and compare saves, add `.with_saves()` to the game's `Inspector`.");
  const slots = ["First save", "Second save"].map((title, side) => {
    const onChange = (/** @type {Event} */ event) =>
      open(side, /** @type {HTMLInputElement} */ (event.target).files?.[0]);
    const file = files[side];
    const facts =
      result && ` · tick ${count(result.ticks[side])} · ${plural(result.entities[side], "entity", "entities")}`;
    return el(
      "label.slot",
      null,
      el("strong", null, title),
      el(
        "span.dim",
        null,
        file ? [file.name, ` · ${bytes(file.size)}`, facts] : "Choose or drop a file in JSON or postcard",
      ),
      el("input", { type: "file", onChange, "aria-label": title }),
    );
  });
  const names = files.map((file) => file?.name ?? "");
  const verdict =
    result &&
    (result.first ? `${result.first.replace("the worlds", "The saves first")}.` : "The two saves hold the same state.");
  return el(
    "div.scroll.grow",
    null,
    el(
      "header.title",
      null,
      el("h2", null, "Find where two saves differ"),
      el("span.grow"),
      button("", "Download this tick", () => download(world, "postcard")),
      button("", "Download as JSON", () => download(world, "json")),
    ),
    el("div.slots", null, slots),
    problem(error),
    files.every(Boolean) && !result && !error && empty("Comparing…"),
    verdict && el("p.verdict", { role: "status", is: { same: !result?.first } }, prose(verdict)),
    result?.sections.map((section) => h(Differences, { section, names })),
  );
}
