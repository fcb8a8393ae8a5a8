// Reads from servers that misbehave as real ones do. Each case of awkward-cases.mjs runs in Node,
// and in Chromium from another origin.
import assert from "node:assert/strict";
import { test } from "node:test";
import * as zarr from "zarr-wasm";
import { CASES, LAYOUTS } from "./awkward-cases.mjs";
import { serveDuring } from "./server.mjs";

/** The rows of each read, and the values that their first column holds. */
const READS = [[0, 2], [4], [5], [1]];
const VALUES = [1, 3, 5, 0, 2];

/**
 * Writes an array in each layout. Row n holds n + 1, and rows from 5 on are not stored. A row is
 * 64 KiB, so that the ranges of different rows are not merged.
 */
async function writeArrays() {
  const files = new Map();
  for (const [path, layout] of Object.entries(LAYOUTS)) {
    const array = await zarr.createArray(files, {
      path,
      shape: [8, 16384],
      chunks: [1, 16384],
      dtype: "int32",
      compressor: null,
      ...layout,
    });
    for (const row of [0, 1, 2, 3, 4]) await array.set([row], row + 1);
  }
  files.delete("/v2/.zattrs");
  return files;
}

const files = await writeArrays();

/** Reads each array of a case from a fresh server, and checks the outcome. */
async function runCase(t, serverCase, attempt) {
  const { paths = ["v2", "shards", "raw"], query = "", options, fails, checkLog } = serverCase;
  for (const path of paths) {
    const server = await serveDuring(t, files, serverCase.quirk ?? serverCase.makeQuirk?.());
    const url = `${server.url}/${encodeURIComponent(path)}${query}`;
    const outcome = await attempt({ url, options, reads: READS });
    if (fails) {
      assert.ok(
        outcome.code === fails.code && fails.message.test(outcome.message),
        `${path}: ${JSON.stringify(outcome)}`,
      );
    } else {
      assert.deepEqual(outcome, { values: VALUES }, `${path}: ${outcome.message}`);
    }
    checkLog?.(server.log);
  }
}

/**
 * Declares a test for each case that applies to `runtime`, which is "node" or "browser".
 * `attempt` calls the function of that name in awkward-client.mjs, in that runtime.
 */
export function testAwkwardServers(runtime, attempt) {
  for (const serverCase of CASES) {
    if (serverCase.only && serverCase.only !== runtime) continue;
    test(`a server that ${serverCase.name}`, (t) => runCase(t, serverCase, attempt));
  }
}
