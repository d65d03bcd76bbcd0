// The frame of the page: tabs, the game's clock, keys, and the state of the connection.

import { call, command, connection, notice, usePoll } from "./api.js";
import {
  button,
  count,
  el,
  Fragment,
  h,
  plural,
  problem,
  prose,
  tab,
  typed,
  useEffect,
  useRef,
  useState,
} from "./dom.js";
import { Entities } from "./entities.js";
import { Memory } from "./memory.js";
import { Resources } from "./resources.js";
import { Saves } from "./saves.js";
import { Schedules } from "./schedule.js";
import { Times } from "./time.js";

/** @type {[string, import("preact").FunctionComponent<ViewProps>][]} */
const TABS = [
  ["Entities", Entities],
  ["Resources", Resources],
  ["Schedule", Schedules],
  ["Time", Times],
  ["Memory", Memory],
  ["Saves", Saves],
];

const KEYS = [
  ["1 to 6", "Go to a tab"],
  ["/", "Search or filter"],
  ["Arrows, Page Up, Page Down, Home, End", "Move in a list, a tree or a schedule"],
  ["Enter", "Go from the search to the list, and on to the entity; edit a value"],
  ["Escape", "Cancel an edit, or leave a field"],
  ["P", "Pause or resume"],
  [", and .", "Step back and forward"],
  ["?", "Show these keys"],
];

const ICONS = {
  back: "M3 3h2v10H3zM13 3v10L6 8z",
  pause: "M4 3h3v10H4zM9 3h3v10H9z",
  play: "M4.5 2.5v11L13.5 8z",
  forward: "M11 3h2v10h-2zM3 3v10l7-5z",
};

const TROUBLES = {
  gone: "The game has gone. This page shows what it last saw, and reconnects when the game is back.",
  silent: "The game is not answering. It may be stopped in a debugger, or not calling `Inspector::update`.",
};

const showKeys = () => document.querySelector("dialog")?.showModal();
/** @param {number} at */
const showTab = (at) => tab.set(TABS[at][0].toLowerCase());

/** What the user last asked for, until a status shows it, so that two quick presses pause and resume. */
let wantsPause = /** @type {boolean | null} */ (null);

/** @param {ViewProps} props */
function controls({ world, status }) {
  if (wantsPause === status.paused) wantsPause = null;
  const step = (/** @type {number} */ by) => {
    wantsPause = null;
    return world.control && command("step", { by });
  };
  const toggle = () => {
    wantsPause = !(wantsPause ?? status.paused);
    return world.control && command(wantsPause ? "pause" : "resume");
  };
  return { back: () => step(-1), forward: () => step(1), toggle };
}

/** @param {ViewProps} props */
function Clock({ world, status }) {
  const { tick, paused, recorded, entities } = status;
  const { back, forward, toggle } = controls({ world, status });
  // While the slider is moved, it keeps the ticks that it started with, and only its latest position is sent.
  const [drag, setDrag] = useState(/** @type {{ ticks: number[], at: number } | null} */ (null));
  const [isSeeking, setSeeking] = useState(false);
  useEffect(() => {
    if (!drag || isSeeking) return;
    const goal = Math.max(drag.ticks[drag.at], recorded[0]);
    if (paused && goal === tick) return setDrag(null);
    setSeeking(true);
    (paused ? command("seek", { tick: goal }) : command("pause")).then(() => {
      if (notice.value) setDrag(null);
      setTimeout(() => setSeeking(false), 50);
    });
  }, [drag, isSeeking]);
  /**
   * @param {keyof typeof ICONS} name
   * @param {string} label
   * @param {() => unknown} act
   */
  const key = (name, label, act, isOff = false) => {
    const icon = el("svg", { viewBox: "0 0 16 16" }, el("path", { d: ICONS[name] }));
    return button(".icon", icon, act, { title: label, "aria-label": label, "aria-disabled": isOff });
  };
  const ticks = drag?.ticks ?? recorded;
  const slider = {
    ...{ type: "range", min: 0, max: Math.max(ticks.length - 1, 1), value: drag?.at ?? recorded.indexOf(tick) },
    ...{ "aria-label": "Recorded ticks", "aria-valuetext": `tick ${tick}`, disabled: ticks.length < 2 },
    onInput: (/** @type {Event} */ event) => setDrag({ ticks, at: Number(typed(event)) }),
  };
  const state =
    connection.use() !== "live" ? "offline" : tick < (recorded.at(-1) ?? 0) ? "rewound" : paused ? "paused" : "running";
  return el(
    "div.clock",
    null,
    world.control
      ? el(
          "div.segments",
          null,
          world.history && key("back", "Step back", back, !(recorded[0] < tick)),
          key(paused ? "play" : "pause", paused ? "Resume" : "Pause", toggle),
          key("forward", "Step forward", forward),
        )
      : el("span.badge", { title: "Add .with_control() to the game's Inspector to edit, pause and step" }, "read-only"),
    world.control && world.history && el("input", slider),
    el("span.tick", null, el("span.dim", null, "tick "), el("span", { id: "tick" }, count(tick))),
    el("span.population.dim", null, plural(entities, "entity", "entities")),
    el(`span.state.${state}`, { id: "state", role: "status" }, state),
  );
}

/** @param {ViewProps} props */
function useKeys(props) {
  useEffect(() => {
    const { back, forward, toggle } = controls(props);
    const find = () => /** @type {HTMLElement | null} */ (document.querySelector("input.search"))?.focus();
    const keys = new Map(Object.entries({ p: toggle, P: toggle, ",": back, ".": forward, "/": find, "?": showKeys }));
    for (const at of TABS.keys()) keys.set(String(at + 1), () => showTab(at));
    window.onkeydown = (event) => {
      const target = /** @type {HTMLElement} */ (event.target);
      const isTyping = target.matches("input:not([type=range], [type=file]), select");
      if (event.key === "Escape") {
        notice.set("");
        if (isTyping) event.preventDefault();
        if (isTyping) target.blur();
      }
      const act = keys.get(event.key);
      if (!act || isTyping || event.ctrlKey || event.metaKey || event.altKey) return;
      event.preventDefault();
      act();
    };
  });
}

/** @param {ViewProps} props */
function Frame(props) {
  const { world, status } = props;
  const name = tab.use();
  const current = Math.max(
    TABS.findIndex(([title]) => title.toLowerCase() === name),
    0,
  );
  useKeys(props);
  useEffect(() => {
    document.title = `${world.name} · ecs inspector`;
    history.replaceState(null, "", `#${TABS[current][0].toLowerCase()}`);
  }, [world, current]);
  /** @param {KeyboardEvent} event */
  const onKeyDown = (event) => {
    if (event.key !== "ArrowLeft" && event.key !== "ArrowRight") return;
    const next = (current + (event.key === "ArrowRight" ? 1 : TABS.length - 1)) % TABS.length;
    showTab(next);
    document.getElementById(`tab-${next}`)?.focus();
  };
  const tabs = TABS.map(([title], at) => {
    const state = { "aria-selected": at === current, tabIndex: at === current ? 0 : -1 };
    return button("", title, () => showTab(at), { role: "tab", id: `tab-${at}`, ...state });
  });
  const keys = KEYS.map(([key, meaning]) =>
    el("tr", null, el("td", null, el("kbd", null, key)), el("td", null, meaning)),
  );
  const advice = "The game runs on. For a pause to work, it must run only when `Inspector::update` returns true.";
  return h(
    Fragment,
    null,
    el(
      "header.top",
      null,
      el("h1", null, el("img", { src: "icon.svg", alt: "" }), world.name),
      el("nav", { role: "tablist", onKeyDown }, tabs),
      el("span.grow"),
      h(Clock, props),
      button(".quiet", "?", showKeys, { "aria-label": "Keys", title: "Keys" }),
    ),
    status.ignores_pause && el("p.banner", { role: "alert" }, prose(advice)),
    el("main", { role: "tabpanel", "aria-labelledby": `tab-${current}` }, h(TABS[current][1], props)),
    el(
      "dialog",
      { "aria-label": "Keys" },
      el(
        "header.title",
        null,
        el("h2", null, "Keys"),
        el("span.grow"),
        button("", "Close", () => document.querySelector("dialog")?.close()),
      ),
      el("table", null, el("tbody", null, keys)),
    ),
  );
}

/** @param {{ status: Status }} props */
function Session({ status }) {
  const [world, setWorld] = useState(/** @type {World | null} */ (null));
  // It is asked for once, and again with each status for as long as that fails.
  const isAsking = useRef(false);
  useEffect(() => {
    if (isAsking.current) return;
    isAsking.current = true;
    call("world").then(setWorld, () => {
      isAsking.current = false;
    });
  });
  return world && h(Frame, { world, status });
}

function App() {
  const status = usePoll("status", {}, 100).data;
  const [link, message] = [connection.use(), notice.use()];
  useEffect(() => {
    const timer = setTimeout(() => notice.set(""), 8000);
    return () => clearTimeout(timer);
  }, [message]);
  return el(
    "div.app",
    { is: { stale: link !== "live" } },
    link !== "live" && el("p.banner", { role: "alert" }, prose(TROUBLES[link])),
    status && h(Session, { key: status.session, status }),
    message &&
      el(
        "div.toast",
        null,
        problem(message),
        button(".quiet", "Dismiss", () => notice.set("")),
      ),
  );
}

window.onhashchange = () => tab.set(location.hash.slice(1));
new Worker("heartbeat.js");
preact.render(h(App, null), document.body);
