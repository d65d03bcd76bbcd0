// Requests to the game, and the state of the connection.

import { Shared, useEffect, useState } from "./dom.js";

export const connection = new Shared(/** @type {"live" | "silent" | "gone"} */ ("live"));
/** Why the last command failed. */
export const notice = new Shared("");
/** Counts the commands, after each of which all views ask again. */
const commands = new Shared(0);

class Unreachable extends Error {}

/**
 * Keeps the digits of a number that JavaScript would round, such as a 64-bit seed.
 * @param {string} text
 */
export function parse(text) {
  /** @type {(key: string, value: unknown, context?: { source: string }) => unknown} */
  const exact = (_, value, context) => {
    const isLossy = typeof value === "number" && (Math.abs(value) > Number.MAX_SAFE_INTEGER || Object.is(value, -0));
    return isLossy && context && JSON.rawJSON ? JSON.rawJSON(context.source) : value;
  };
  return JSON.parse(text, exact);
}

/** @param {unknown} error */
export const cause = (error) => (error instanceof Error ? error.message : String(error));

/**
 * @template {keyof Replies} Name
 * @param {Name} name
 * @param {object} [fields]
 * @returns {Promise<Replies[Name]>}
 */
export async function call(name, fields = {}) {
  const body = JSON.stringify({ [name]: fields });
  // A game that a debugger has stopped keeps its connections open.
  const signal = name === "status" ? AbortSignal.timeout(5000) : null;
  const { status, text } = await fetch("api", { method: "POST", body, signal })
    .then(async (response) => ({ status: response.status, text: await response.text() }))
    .catch(() => {
      connection.set(signal?.aborted ? "silent" : "gone");
      throw new Unreachable("the game cannot be reached");
    });
  const reply = parse(text);
  if (status === 503) {
    connection.set("silent");
    throw new Unreachable(reply.error);
  }
  if (name === "status") connection.set("live");
  if ("error" in reply) throw new Error(reply.error);
  return reply.ok;
}

/** Commands reach the game in the order in which they were given. */
let lastCommand = Promise.resolve("");

/**
 * @param {Command} name
 * @param {object} [fields]
 * @returns {Promise<string>} why it failed, or nothing
 */
export function attempt(name, fields) {
  const isLive = () => connection.value === "live";
  const send = () => (isLive() ? call(name, fields).then(() => "", cause) : "the game cannot be reached");
  lastCommand = lastCommand.then(send).finally(() => commands.set(commands.value + 1));
  return lastCommand;
}

/**
 * The same, with the failure shown at the foot of the page.
 * @param {Command} name
 * @param {object} [fields]
 */
export async function command(name, fields) {
  notice.set(await attempt(name, fields));
}

/**
 * A hook that repeats a request. The last reply stays until the next has come; `isFresh` says that it answers this one.
 * @template {keyof Replies} Name
 * @param {Name} name
 * @param {object} fields
 * @param {number | ((reply: Replies[Name]) => number)} [pause] in milliseconds
 */
export function usePoll(name, fields, pause = 250) {
  const request = JSON.stringify([name, fields]);
  const [state, setState] = useState(/** @type {{ data?: Replies[Name], error?: string, request?: string }} */ ({}));
  useEffect(() => {
    let isCurrent = true;
    const loop = async () => {
      while (isCurrent) {
        let wait = 500;
        try {
          if (!document.hidden && (name === "status" || connection.value === "live")) {
            const data = await call(name, fields);
            if (isCurrent) setState({ data, request });
            wait = typeof pause === "number" ? pause : pause(data);
          }
        } catch (error) {
          if (isCurrent && !(error instanceof Unreachable)) return setState({ error: cause(error), request });
        }
        await new Promise((resolve) => setTimeout(resolve, wait));
      }
    };
    loop();
    return () => {
      isCurrent = false;
    };
  }, [request, commands.use()]);
  return { ...state, isFresh: state.request === request };
}
