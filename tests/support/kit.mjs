// Small things that most tests need.
import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { mkdtempSync, readdirSync, rmSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import * as zarr from "zarr-wasm";
import { python } from "../../scripts/python.mjs";
import { root } from "../../scripts/shell.mjs";

const MAX_OUTPUT_BYTES = 1 << 28;
const PYTHON_PRELUDE = `import json, sys, warnings, numcodecs, numpy as np, zarr
warnings.simplefilter('ignore')
path = sys.argv[-1]
`;

const tempFolders = [];
process.on("exit", () => {
  for (const folder of tempFolders) rmSync(folder, { recursive: true, force: true });
});

/** Makes an empty folder, which is deleted when the process exits. */
export function tempFolder() {
  const folder = mkdtempSync(join(tmpdir(), "zarr-wasm-test-"));
  tempFolders.push(folder);
  return folder;
}

/** The sorted relative paths of the files in a folder, at any depth. */
export function filesIn(folder) {
  return readdirSync(folder, { recursive: true })
    .filter((name) => statSync(join(folder, name)).isFile())
    .sort();
}

/**
 * Runs a program, by default in the repository, and returns what it prints. If the program fails,
 * the error holds its output.
 */
export async function runProgram(program, args, options = {}) {
  const settings = { cwd: root, maxBuffer: MAX_OUTPUT_BYTES, ...options };
  try {
    const { stdout } = await promisify(execFile)(program, args, settings);
    return stdout;
  } catch (error) {
    throw new Error(`${error.message}\n${error.stdout}`);
  }
}

/** Runs the text of a module in a fresh Node, and returns what it prints. */
export const runNode = (code, ...args) =>
  runProgram(process.execPath, ["--input-type=module", "-e", code, ...args]);

/** Runs the Python that has the reference libraries, and returns what it prints. */
export const runPythonFile = (...args) => runProgram(python(), args);

/** The spaces before the first line of code in a template literal that starts with a newline. */
export const indentOf = (code) => /^\n( *)/.exec(code)?.[1] ?? "";

/**
 * Runs Python code with the reference libraries imported and `path` set. The code may be indented
 * as a whole. Returns the JSON that it prints, if any.
 */
export async function runPython(code, path, { prelude = "", program = python() } = {}) {
  const unindented = code.replaceAll(`\n${indentOf(code)}`, "\n");
  const script = PYTHON_PRELUDE + prelude + unindented;
  const printed = await runProgram(program, ["-c", script, path ?? ""]);
  return printed.trim() ? JSON.parse(printed) : undefined;
}

/** Asserts that a promise or function fails with a ZarrError of this code and message. */
export async function refuses(action, code, message = /./) {
  await assert.rejects(
    async () => (typeof action === "function" ? action() : action),
    (error) => {
      assert.ok(error instanceof zarr.ZarrError, error);
      assert.equal(error.code, code, error.message);
      assert.match(error.message, message);
      return true;
    },
  );
}

/** The UTF-8 bytes of a value's JSON. A string is taken to be JSON already. */
export const encodeJson = (value) =>
  new TextEncoder().encode(typeof value === "string" ? value : JSON.stringify(value));

/** The text that UTF-8 bytes hold. */
export const decodeText = (bytes) => new TextDecoder().decode(bytes);

/** The value that the bytes of a JSON document hold. */
export const decodeJson = (bytes) => JSON.parse(decodeText(bytes));

/** Reads a selection of an array, view or variable as a flat, plain array. */
export async function values(array, selection, options) {
  const { data } = await array.get(selection, options);
  return Array.from(data);
}

/** Whether a key names a chunk or shard: it ends in a digit, or in "/c" for a v3 scalar. */
export const isChunk = (key) => /(\d|\/c)$/.test(key);

/** The sorted keys of the chunks and shards in a Map. */
export const chunkKeys = (map) => [...map.keys()].filter(isChunk).sort();

/** Waits for this many milliseconds. */
export const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

/** A typed array of 0, 1, 2, ... */
export const count = (length, Type = Int32Array) => Type.from({ length }, (_, index) => index);

/** The number of elements in an array of this shape. */
export const sizeOf = (shape) => shape.reduce((size, length) => size * length, 1);

function sliceRange(bytes, { offset, length, suffixLength }) {
  if (suffixLength === undefined) return bytes?.subarray(offset, offset + length);
  return bytes?.subarray(-suffixLength);
}

/**
 * An asynchronous store over a Map that records each call in `log` as `{ kind, key, args }`, where
 * `kind` is the method's name. `calls(kind)` gives the calls of one method on chunks.
 * `before(call)` may delay or fail each call, and a test may replace it at any time.
 */
export function spyStore(map = new Map(), before = () => {}) {
  const store = {
    map,
    log: [],
    before,
    calls: (kind) => store.log.filter((call) => call.kind === kind && isChunk(call.key)),
  };
  const methods = {
    get: (key) => map.get(key),
    getRange: (key, range) => sliceRange(map.get(key), range),
    set: (key, bytes) => map.set(key, bytes),
    delete: (key) => map.delete(key),
    list: (prefix) => [...map.keys()].filter((key) => key.startsWith(prefix)),
  };
  for (const [kind, method] of Object.entries(methods)) {
    store[kind] = async (key, ...args) => {
      const call = { kind, key, args };
      store.log.push(call);
      await store.before(call);
      return method(key, ...args);
    };
  }
  return store;
}

/**
 * Creates an array of 0, 1, 2, ... in C order. Unless `options` say otherwise, it is int32 with a
 * fill value of -1. The log of a spy store is left empty.
 */
export async function counting(options, store = spyStore()) {
  const array = await zarr.createArray(store, { dtype: "int32", fillValue: -1, ...options });
  await array.set(null, count(sizeOf(array.shape)));
  if (store.log) store.log.length = 0;
  return { array, store };
}
