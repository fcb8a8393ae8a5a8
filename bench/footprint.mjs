// The sections on the memory of reads and on start-up, which fresh-process.mjs measures.
import { execFileSync } from "node:child_process";
import { rmSync } from "node:fs";
import { join } from "node:path";
import * as zarr from "zarr-wasm";
import { root } from "../scripts/shell.mjs";
import { mapValues, median, takeTurns } from "./measure.mjs";
import { megabytes, printTable } from "./report.mjs";
import { workloadFolder } from "./workloads.mjs";

/** The store whose first value ends start-up. */
export const START_STORE = "image-blosc-zstd";

/** The stores whose whole reads have their memory measured. */
const PEAK_STORES = ["field-zstd", "field-blosc-lz4", "image-blosc-zstd", "labels-sharded-zstd"];

/** @param {string} store Its name without ".zarr". */
const pathOf = (store) => join(workloadFolder, `${store}.zarr`);

/**
 * @param {"peak" | "repeated" | "start"} measurement
 * @param {string} path
 * @param {string} [argument]
 */
function inFreshProcess(measurement, path, argument = "") {
  const script = join(root, "bench/fresh-process.mjs");
  const args = ["--expose-gc", script, measurement, path, argument];
  return JSON.parse(execFileSync(process.execPath, args, { encoding: "utf8" }));
}

/**
 * Writes a store that holds another's values ten times over, along the first axis.
 * @param {string} path
 * @param {string} target
 */
async function writeTenfold(path, target) {
  const array = await zarr.openArray(path);
  const { chunks, shards } = array;
  const options = { chunks, shards: shards ?? undefined, overwrite: true };
  await zarr.copy(zarr.concat(new Array(10).fill(array), 0), target, options);
}

/** Prints the memory that whole reads need, and whether small reads leak any. */
export async function memorySection() {
  const tenfold = join(root, ".cache", "tenfold.zarr");
  const peaks = [];
  for (const store of PEAK_STORES) {
    await writeTenfold(pathOf(store), tenfold);
    for (const reader of ["folder", "wrapper", "zarrita"]) {
      const peakOf = (/** @type {string} */ path) => inFreshProcess("peak", path, reader);
      const cells = [pathOf(store), tenfold].map((path) => megabytes(peakOf(path)));
      peaks.push([store, reader, ...cells]);
    }
  }
  rmSync(tenfold, { recursive: true });
  printTable("Peak memory beyond the result", ["", "reader", "66 MB read", "660 MB read"], peaks);

  const store = "labels-sharded-zstd";
  const heading = ["reads", "2,500", "5,000", "7,500", "10,000"];
  const samples = inFreshProcess("repeated", pathOf(store));
  printTable("Memory after small reads", heading, [[store, ...samples]]);
}

/**
 * The median milliseconds from import to first value, for each library. Each must read the value
 * that zarrita reads.
 * @param {Record<string, string>} libraries What to import, by the name to report.
 * @param {number} rounds
 */
export async function timeStartUp(libraries, rounds) {
  const expected = inFreshProcess("start", pathOf(START_STORE), "zarrita").value;
  const sides = mapValues(libraries, (library) => () => {
    const { ms, value } = inFreshProcess("start", pathOf(START_STORE), library);
    if (value !== expected) throw new Error(`${library} read ${value}, not ${expected}`);
    return /** @type {number} */ (ms);
  });
  return mapValues(await takeTurns(sides, rounds), median);
}

/**
 * Prints the time to start beside zarrita's.
 * @param {number} rounds
 */
export async function startSection(rounds) {
  const medians = await timeStartUp({ zarrita: "zarrita", "zarr-wasm": "zarr-wasm" }, rounds);
  const times = Object.values(medians).map((ms) => `${ms.toFixed(0)} ms`);
  const heading = ["", ...Object.keys(medians)];
  printTable("From import to first value in Node", heading, [[START_STORE, ...times]]);
}
