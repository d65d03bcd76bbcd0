// Runs the WebAssembly build of the peer, and lends it this process's standard streams.
import { readFile } from "node:fs/promises";
import process from "node:process";
import { buffer } from "node:stream/consumers";

let input = await buffer(process.stdin);

/** @type {(start: number, length: number) => Uint8Array} */
const bytes = (start, length) => new Uint8Array(memory.buffer, start, length);

const host = {
  /** @type {(start: number, length: number) => number} */
  take(start, length) {
    const taken = input.copy(bytes(start, length));
    input = input.subarray(taken);
    return taken;
  },
  /** @type {(stream: number, start: number, length: number) => void} */
  give(stream, start, length) {
    (stream === 1 ? process.stdout : process.stderr).write(bytes(start, length).slice());
  },
};

const { instance } = await WebAssembly.instantiate(await readFile(process.argv[2]), { host });
const { main, memory } = /** @type {{ main: () => number, memory: WebAssembly.Memory }} */ (instance.exports);
process.exitCode = main();
