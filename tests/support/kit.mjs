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

const folders = [];
process.on("exit", () => {
  for (const folder of folders) rmSync(folder, { recursive: true, force: true });
});

export function tempFolder() {
  folders.push(mkdtempSync(join(tmpdir(), "zarr-wasm-test-")));
  return folders.at(-1);
}

export function filesIn(folder) {
  return readdirSync(folder, { recursive: true })
    .filter((name) => statSync(join(folder, name)).isFile())
    .sort();
}

export async function runProgram(program, args, options = {}) {
  const { stdout } = await promisify(execFile)(program, args, {
    cwd: root,
    maxBuffer: 1 << 28,
    ...options,
  }).catch((error) => {
    throw new Error(`${error.message}\n${error.stdout}`);
  });
  return stdout;
}

export const runNode = (code, ...args) =>
  runProgram(process.execPath, ["--input-type=module", "-e", code, ...args]);
export const runPythonFile = (...args) => runProgram(python(), args);

/** Runs code with the reference libraries imported and `path` set. Returns the JSON that it prints, if any. */
export async function runPython(code, path) {
  const head =
    "import json, sys, warnings, numcodecs, numpy as np, zarr\nwarnings.simplefilter('ignore')\npath = sys.argv[-1]\n";
  const indent = /^\n( *)/.exec(code)?.[1] ?? "";
  const printed = await runPythonFile(
    "-c",
    head + code.replaceAll(`\n${indent}`, "\n"),
    path ?? "",
  );
  return printed.trim() ? JSON.parse(printed) : undefined;
}

/** Asserts a ZarrError with this code, whose message matches. */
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

export const encodeJson = (value) =>
  new TextEncoder().encode(typeof value === "string" ? value : JSON.stringify(value));
export const decodeText = (bytes) => new TextDecoder().decode(bytes);
export const decodeJson = (bytes) => JSON.parse(decodeText(bytes));
export const values = async (array, selection, options) =>
  Array.from((await array.get(selection, options)).data);
export const isChunk = (key) => /(\d|\/c)$/.test(key);
export const chunkKeys = (map) => [...map.keys()].filter(isChunk).sort();
export const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
export const count = (length, Type = Int32Array) => Type.from({ length }, (_, at) => at);

/** An asynchronous store over a Map that logs its calls. `before` may delay or fail each one. */
export function spyStore(map = new Map(), before = () => {}) {
  const store = {
    map,
    log: [],
    before,
    calls: (kind) => store.log.filter((call) => call.kind === kind && isChunk(call.key)),
  };
  const spy =
    (kind, act) =>
    async (key, ...args) => {
      const call = { kind, key, args };
      store.log.push(call);
      await store.before(call);
      return act(key, ...args);
    };
  store.get = spy("get", (key) => map.get(key));
  store.getRange = spy("getRange", (key, { offset, length, suffixLength }) =>
    suffixLength === undefined
      ? map.get(key)?.subarray(offset, offset + length)
      : map.get(key)?.subarray(-suffixLength),
  );
  store.set = spy("set", (key, bytes) => map.set(key, bytes));
  store.delete = spy("delete", (key) => map.delete(key));
  store.list = spy("list", (prefix) => [...map.keys()].filter((key) => key.startsWith(prefix)));
  return store;
}

/** An array of 0, 1, 2, ... in a spy store whose log starts empty. */
export async function counting(options, store = spyStore()) {
  const array = await zarr.createArray(store, { dtype: "int32", fillValue: -1, ...options });
  await array.set(null, count(array.shape.reduce((a, b) => a * b, 1)));
  if (store.log) store.log.length = 0;
  return { array, store };
}
