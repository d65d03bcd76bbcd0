// Each job of the inspector, done in a browser. `fixture.rs` has the games.

import assert from "node:assert/strict";
import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { after, test } from "node:test";
import { launch, shows, soon, start, visit } from "./rig.js";

/** @typedef {import("playwright-core").Page} Page */
/** @typedef {{ after(work: () => unknown): void }} Cleanup */
/** @typedef {{ page: Page, game: Awaited<ReturnType<typeof start>>, t: Cleanup }} Scene */

const browser = await launch();
after(() => browser.close());

/**
 * @param {string} name
 * @param {"lab" | "big" | "sea"} world
 * @param {(scene: Scene) => Promise<unknown>} body
 */
function job(name, world, body) {
  test(name, async (t) => {
    const game = await (world === "sea" ? start("inspect", 500, 0) : start("inspect-fixture", world, 0));
    t.after(game.stop);
    const { page, faults } = await visit(browser, game.url);
    t.after(() => page.close());
    await body({ page, game, t });
    assert.deepEqual(faults, []);
  });
}

/** @type {(page: Page, name: string) => import("playwright-core").Locator} */
const region = (page, name) => page.getByRole("region", { name, exact: true });
/** @type {(page: Page, name: string) => import("playwright-core").Locator} */
const field = (page, name) => page.locator(`[data-field="${name}"]`);
/** @type {(page: Page, name: string) => Promise<void>} */
const press = (page, name) => page.getByRole("button", { name, exact: true }).click();
/** @type {(page: Page, name: string) => Promise<void>} */
const openTab = (page, name) => page.getByRole("tab", { name }).click();
/** @type {(page: Page, label: string) => Promise<void>} */
const choose = (page, label) => page.locator(".row", { hasText: label }).click();
/** @param {number} number */
const count = (number) => number.toLocaleString("en-US");

/** @type {(page: Page, name: string, text: string) => Promise<void>} */
async function edit(page, name, text) {
  await field(page, name).click();
  await page.getByRole("textbox", { name }).fill(text);
  await page.keyboard.press("Enter");
}

/**
 * Pauses when some ticks are recorded.
 * @param {Scene} scene
 * @returns {Promise<number>} the tick
 */
async function pause({ page, game }) {
  await soon(async () => assert((await game.ask({ status: {} })).recorded.length > 20));
  await press(page, "Pause");
  await shows(page.locator("#state"), "paused");
  return (await game.ask({ status: {} })).tick;
}

job("entities are found by id, by components and by value", "lab", async ({ page }) => {
  for (const [query, ...ids] of [
    ["2v1", "2v1"],
    ["Name !Position", "64v1"],
    ["Velocity >= 2", "1v1", "2v1"],
    ["name ~ ad", "0v1"],
  ]) {
    await page.getByLabel("Search entities").fill(query);
    await shows(page.locator(".row .id"), ids);
  }
  await page.getByLabel("Search entities").fill("Helth");
  await shows(page.getByRole("alert"), "Lab lists no component Helth");
  await page.getByLabel("Search entities").fill("Cargo");
  await shows(page.locator("footer"), "16 entities");
});

job("the tree and an edit work by keyboard alone", "lab", async ({ page, game }) => {
  /** @param {string[]} keys */
  const type = async (...keys) => {
    for (const key of keys) await page.keyboard.press(key);
  };
  /** @param {string} selector */
  const tabTo = (selector) =>
    soon(async () => {
      await type("Tab");
      assert.equal(await page.locator(`${selector}:focus`).count(), 1);
    });
  await type("p");
  await shows(page.locator("#state"), "paused");
  await type("/", "Tab", "Tab", "Enter");
  await shows(page.locator(".row .label"), ["Ada"]);
  await type("Tab", "ArrowDown", "ArrowRight");
  await shows(page.locator(".row .label"), ["Ada", "Bob"]);
  await type("ArrowDown", "ArrowRight");
  await shows(page.locator('[role=treeitem][aria-level="3"] .label'), "Cy");
  await type("End");
  await shows(page.locator("#detail h2"), "Cy 2v1");
  await type("Enter");
  await tabTo('[data-field="Position.y"]');
  await type("Enter");
  await page.getByRole("textbox").waitFor();
  await type("4", ".", "5", "Enter");
  await shows(page.locator(":focus"), "4.5");
  assert.equal((await game.ask({ find: { query: "Position.y = 4.5" } })).rows[0].id, "2v1");
  await type("3");
  await shows(page.getByRole("tab", { selected: true }), "Schedule");
  await type("/", "c", "r", "y");
  await shows(page.locator(".node"), ["cry"]);
  await type("Enter");
  await shows(page.locator("aside h2"), "cry");
  await type("?");
  await shows(page.getByRole("dialog"), /Step back and forward/);
});

job("an entity shows live, with its edges and what changed", "lab", async (scene) => {
  const { page } = scene;
  await choose(page, "Ada");
  const first = Number(await field(page, "Position.x").textContent());
  await soon(async () => assert(Number(await field(page, "Position.x").textContent()) > first));
  const tick = await pause(scene);
  await shows(field(page, "Position.x"), String(tick));
  await press(page, "Step forward");
  await shows(region(page, "Position").locator(".changed"), [String(tick + 1)]);
  await shows(region(page, "Velocity").locator(".changed"), []);
  await shows(region(page, "Likes, to").locator("li"), "2v1Cy7");
  await region(page, "ChildOf, from").getByRole("button").click();
  await shows(page.locator("#detail h2"), "Bob 1v1");
});

job("resources, states and events show, and a state changes by its transition", "lab", async (scene) => {
  const { page } = scene;
  await openTab(page, "Resources");
  await shows(region(page, "Hurt").locator("li").first(), /^tick [\d,]*[05]{ left: \d+ }$/);
  await pause(scene);
  await edit(page, "Phase", "Night");
  await shows(region(page, "Phase"), /"Day"Becomes "Night"/);
  await press(page, "Step forward");
  await shows(field(page, "Phase"), '"Night"');
  await shows(field(page, "Tally.nights"), "1");
  await shows(field(page, "Tally.seed"), "18446744073709551614");
  await edit(page, "Tally.seed", "18446744073709551613");
  await shows(field(page, "Tally.seed"), "18446744073709551613");
});

job("a million entities are paged, and nothing offers to change them", "big", async ({ page }) => {
  await shows(page.locator("footer"), "1,000,000 entities");
  await page.getByRole("listbox").press("End");
  await shows(field(page, "Serial"), "999999");
  assert((await page.locator(".row").count()) < 40);
  await page.getByRole("listbox").evaluate((list) => list.scrollTo(0, list.scrollHeight / 2));
  await shows(page.locator(".row .id").first(), /^(500|499)\d\d\dv1$/);
  await page.getByLabel("Search entities").fill("Secret Serial > 999975");
  await shows(page.locator(".row .id"), ["999980v1", "999990v1"]);
  await choose(page, "999980v1");
  await shows(region(page, "Secret"), "Secretnot Serialize");
  await shows(page.locator(".clock .badge"), "read-only");
  await shows(page.locator("#detail button, .clock button"), []);
});

job("the schedule has stages, conditions, fused runs and reasons", "lab", async ({ page }) => {
  await openTab(page, "Schedule");
  const stages = ["transition Phase", "enter Phase::Night", "#[fused] stage motion", "stage harm", "stage report"];
  await shows(page.locator(".stage h3"), [...stages, "stage (observers) in order"]);
  const motion = region(page, stages[2]);
  await shows(motion.locator(".condition"), "if in_state(Phase::Day)");
  await shows(motion.locator(".fused"), /^fused run of slow, advance/);
  await shows(motion.locator(".arrow text").last(), "Velocity");
  await press(page, "advance");
  await shows(region(page, "Waits for"), /arrow: slow writes Velocity, advance reads it/);
  for (const [filter, ...names] of [
    ["who writes Velocity?", "slow"],
    ["Velocity", "slow", "advance"],
    ["writes Health", "wound"],
    ["dusk", "dusk"],
  ]) {
    await page.getByLabel("Filter systems").fill(filter);
    await shows(page.locator(".node.match"), names);
  }
});

job("two hundred systems can be read", "big", async ({ page }) => {
  await openTab(page, "Schedule");
  await soon(async () => assert.equal(await page.locator(".node").count(), 200));
  const boxes = await page
    .locator(".node")
    .evaluateAll((nodes) =>
      nodes.map((node) => ({ ...node.getBoundingClientRect().toJSON(), isCut: node.scrollWidth > node.clientWidth })),
    );
  const edge = (await page.locator("aside").boundingBox())?.x ?? 0;
  for (const a of boxes) {
    assert(!a.isCut && a.height >= 24 && a.right < edge);
    assert.equal(
      boxes.filter((b) => a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom).length,
      1,
    );
  }
  await page.getByLabel("Filter systems").fill("writes Lane<3>");
  await shows(page.locator("footer"), "15 of 200 systems");
});

job("times, matches and changes are plotted, with a timeline", "lab", async ({ page }) => {
  await openTab(page, "Time");
  const row = page.getByRole("row", { name: /^advance/ });
  await shows(row.locator("[data-column=matches]"), "3");
  await shows(row.locator("[data-column=mean]"), /^[\d.]+ [nµm]s$/);
  await shows(region(page, "Threads").locator(".bar", { hasText: "advance" }), "slow + advance");
  await press(page, "cry");
  const plot = region(page, "Work of cry");
  await soon(async () => {
    const { width } = (await plot.locator(".u-over").boundingBox()) ?? assert.fail();
    await plot.locator(".u-over").click({ position: { x: width - 1 - Math.random() * 8, y: 20 } });
    const [tick, , changes] = await plot.locator(".u-value").allTextContents();
    assert.equal(changes, /[05]$/.test(tick) ? "1" : "0");
  });
  await page.getByRole("button", { name: "Follow the game" }).waitFor();
});

job("memory shows how full the blocks are, and a hint", "lab", async ({ page }) => {
  await openTab(page, "Memory");
  await shows(page.getByRole("row", { name: /^Cargo/ }), /^Cargoblocks16256 B\d+ KiB2%.*groups: \[\(Cargo,\)\]$/);
  await press(page, "Cargo");
  await shows(page.locator("footer"), "16 entities");
});

job("values are edited, components added and removed, and entities despawned", "lab", async ({ page }) => {
  await choose(page, "Bob");
  await edit(page, "Health", "300");
  await shows(page.getByRole("alert"), /integer 300, expected u8/);
  await page.keyboard.press("Escape");
  await shows(field(page, "Health"), "100");
  await edit(page, "Health", "42");
  await shows(field(page, "Health"), "42");
  await edit(page, "Name", JSON.stringify("x".repeat(1 << 20)));
  await shows(page.getByRole("alert"), "the request is longer than 1 MiB");
  await page.keyboard.press("Escape");

  await press(page, "Remove Health");
  await region(page, "Health").waitFor({ state: "detached" });
  await page.getByLabel("Component to add").selectOption("Frozen");
  await press(page, "Add");
  await region(page, "Frozen").waitFor();
  await page.getByLabel("Component to add").selectOption("Health");
  await press(page, "Add");
  await page.getByLabel("New Health").fill("7");
  await page.keyboard.press("Enter");
  await shows(field(page, "Health"), "7");

  await press(page, "Despawn");
  await shows(page.locator("#detail .empty"), /not alive/);
  await shows(page.locator("footer"), "1,026 entities");
});

job("the game pauses, steps and steps back to the tick at which a value changed", "lab", async (scene) => {
  const { page, game } = scene;
  await choose(page, "Cy");
  const tick = await pause(scene);
  for (const [name, by] of /** @type {const} */ ([
    ["Step forward", 1],
    ["Step back", 0],
    ["Step back", -1],
  ])) {
    await press(page, name);
    await shows(page.locator("#tick"), count(tick + by));
    await shows(field(page, "Position.x"), String(3 * (tick + by)));
  }
  await page.getByLabel("Recorded ticks").press("Home");
  await shows(page.locator("#tick"), count((await game.ask({ status: {} })).recorded[0]));
  await shows(page.locator("#state"), "rewound");

  await choose(page, "Ada");
  await press(page, "History of Health");
  const last = tick + 1 - ((tick + 1) % 5);
  await shows(page.getByLabel("Changes of Health").getByRole("button").first(), `tick ${count(last)}`);
  await press(page, `tick ${count(last - 5)}`);
  await shows(field(page, "Health"), String((100 - (last - 5) / 5) & 255));
  await press(page, "Resume");
  await soon(async () => assert((await game.ask({ status: {} })).tick > tick + 10));
});

job("two saves show where they differ", "lab", async (scene) => {
  const { page, game } = scene;
  /** @type {(button: string, slot: string) => Promise<void>} */
  const saveInto = async (button, slot) => {
    const [download] = await Promise.all([page.waitForEvent("download"), press(page, button)]);
    const buffer = await readFile(await download.path());
    await page.getByLabel(slot).setInputFiles({ name: download.suggestedFilename(), mimeType: "", buffer });
  };
  await pause(scene);
  await openTab(page, "Saves");
  await saveInto("Download this tick", "First save");
  await saveInto("Download as JSON", "Second save");
  await shows(page.locator(".verdict"), "The two saves hold the same state.");
  await game.ask({ set: { entity: "1v1", component: "Position", path: ["y"], value: 0.25 } });
  await saveInto("Download this tick", "Second save");
  await shows(page.locator(".verdict"), /the component Position of entity 1v1/);
  await shows(region(page, "Position").locator("mark"), ["0", "0.25"]);
  await page.getByLabel("First save").setInputFiles({ name: "notes.txt", mimeType: "", buffer: Buffer.from("hello") });
  await shows(page.getByRole("alert"), /^the first save cannot be read/);
});

job("names and values stay text", "lab", async ({ page }) => {
  const markup = `<img src=x onerror="document.title='run'"><b>bold</b>`;
  await choose(page, "<img");
  await shows(page.locator("#detail h2"), `${markup} 64v1`);
  await shows(field(page, "Name"), JSON.stringify(markup));
  await page.getByLabel("Search entities").fill(markup);
  await shows(page.getByRole("alert"), `expected a component or an id at ${markup}`);
  assert.equal(await page.locator("main img, main b").count(), 0);
  assert.equal(await page.title(), "Lab · ecs inspector");
});

job("a page of another site can neither read nor change the world", "lab", async ({ game, t }) => {
  const site = createServer((_, response) => response.end("another site")).listen(0, "127.0.0.1");
  await once(site, "listening");
  const other = await browser.newPage();
  t.after(() => other.close().then(() => site.close()));
  await other.goto(`http://127.0.0.1:${/** @type {import("node:net").AddressInfo} */ (site.address()).port}/`);
  const outcomes = await other.evaluate(async (api) => {
    const body = '{"despawn":{"entity":"0v1"}}';
    const tries = [fetch(api, { method: "POST", body }), fetch(api, { method: "POST", body, mode: "no-cors" })];
    return (await Promise.allSettled(tries)).map((it) => it.status);
  }, `${game.url}api`);
  assert.equal(outcomes[0], "rejected");
  assert.equal((await game.ask({ status: {} })).entities, 1028);
});

job("the page says when the game hangs or has gone, and reconnects", "lab", async ({ page, game, t }) => {
  game.hang();
  await shows(page.getByRole("alert"), /^The game is not answering/);
  game.hang();
  await shows(page.locator("#state"), "running");
  await game.stop();
  await shows(page.getByRole("alert"), /^The game has gone/);
  t.after((await start("inspect-fixture", "big", game.port)).stop);
  await shows(page.locator("h1"), "Big");
  await shows(page.locator("footer"), "1,000,000 entities");
  await shows(page.getByRole("alert"), []);
});

job("the example is lively, and has control on", "sea", async (scene) => {
  const { page } = scene;
  await openTab(page, "Resources");
  await shows(region(page, "Sunk").locator("li").first(), /navy: "(Red|Blue)"/);
  const tick = await pause(scene);
  await page.keyboard.press(",");
  await shows(page.locator("#tick"), count(tick - 1));
});
