// Starts games and pages for the tests.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import { chromium } from "playwright-core";

const PATIENCE = 30_000;

export function launch() {
  const executablePath = (process.env.PATH ?? "")
    .split(delimiter)
    .map((it) => join(it, "chromium"))
    .find(existsSync);
  assert(executablePath, "there is no `chromium` on the PATH");
  const quiet = ["background-networking", "component-update", "sync", "quic", "gpu"].map((it) => `--disable-${it}`);
  return chromium.launch({ executablePath, args: ["--no-first-run", ...quiet] });
}

/**
 * Runs an example until it has printed its address.
 * @param {string} name
 * @param {(string | number)[]} args
 */
export async function start(name, ...args) {
  assert(process.env.ECS_EXAMPLES, "run these tests with .ci/browser");
  const child = spawn(join(process.env.ECS_EXAMPLES, name), args.map(String));
  const exited = once(child, "exit");
  const [line] = await Promise.race([once(createInterface(child.stderr), "line"), exited]);
  const [url, port] = /http:\/\/127\.0\.0\.1:(\d+)\//.exec(line) ?? assert.fail(`${name} said: ${line}`);
  return {
    url,
    port,
    /** Stops or restarts the loop of a fixture. */
    hang: () => child.stdin.write("hang\n"),
    stop: () => {
      child.kill();
      return exited;
    },
    /** @param {object} request */
    ask: async (request) =>
      (await (await fetch(`${url}api`, { method: "POST", body: JSON.stringify(request) })).json()).ok,
  };
}

/**
 * Opens a game's page. `faults` gathers its exceptions, and what it tries to load from elsewhere.
 * @param {import("playwright-core").Browser} browser
 * @param {string} url
 */
export async function visit(browser, url) {
  const page = await browser.newPage({ viewport: { width: 1360, height: 800 } });
  const faults = /** @type {string[]} */ ([]);
  page.setDefaultTimeout(PATIENCE);
  page.on("pageerror", (error) => faults.push(error.stack ?? error.message));
  page.on("request", (request) => request.url().replace("blob:", "").startsWith(url) || faults.push(request.url()));
  page.on("console", (message) => message.text().includes("Content Security Policy") && faults.push(message.text()));
  await page.goto(url);
  await page.getByRole("option").first().waitFor();
  return { page, faults };
}

/**
 * Repeats a check until it passes, since the page follows the game with a delay.
 * @param {() => Promise<unknown>} check
 */
export async function soon(check) {
  for (const end = Date.now() + PATIENCE; ; await sleep(40)) {
    try {
      return await check();
    } catch (error) {
      if (Date.now() > end) throw error;
    }
  }
}

/**
 * Waits until the elements have these texts, or until the only one matches.
 * @param {import("playwright-core").Locator} locator
 * @param {string | string[] | RegExp} expected
 */
export function shows(locator, expected) {
  return soon(async () => {
    const texts = await locator.allTextContents();
    if (!(expected instanceof RegExp)) return assert.deepEqual(texts, [expected].flat());
    assert.equal(texts.length, 1);
    assert.match(texts[0], expected);
  });
}
