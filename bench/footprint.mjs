// The sections on the memory of reads and on start-up, which fresh-process.mjs measures.
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { root } from "../scripts/shell.mjs";
import { mapValues, median, takeTurns } from "./measure.mjs";
import { megabytes, printTable } from "./report.mjs";
import { workloadFolder } from "./workloads.mjs";

/** The store whose first value ends start-up. */
export const START_STORE = "image-blosc-zstd";

/**
 * @param {"peak" | "repeated" | "start"} measurement
 * @param {string} store Its name without ".zarr".
 * @param {string} [argument]
 */
function inFreshProcess(measurement, store, argument = "") {
  const script = join(root, "bench/fresh-process.mjs");
  const path = join(workloadFolder, `${store}.zarr`);
  const args = ["--expose-gc", script, measurement, path, argument];
  return JSON.parse(execFileSync(process.execPath, args, { encoding: "utf8" }));
}

/** Prints the memory that whole reads need, and whether small reads leak any. */
export function memorySection() {
  const peaks = ["field-zstd", "image-blosc-zstd", "labels-sharded-zstd"].map((store) => [
    store,
    megabytes(inFreshProcess("peak", store, "1")),
    megabytes(inFreshProcess("peak", store, "10")),
  ]);
  printTable("Peak memory beyond the result", ["", "66 MB read", "660 MB read"], peaks);

  const store = "labels-sharded-zstd";
  const heading = ["reads", "2,500", "5,000", "7,500", "10,000"];
  printTable("Memory after small reads", heading, [[store, ...inFreshProcess("repeated", store)]]);
}

/**
 * The median milliseconds from import to first value, for each library. Each must read the value
 * that zarrita reads.
 * @param {Record<string, string>} libraries What to import, by the name to report.
 * @param {number} rounds
 */
export async function timeStartUp(libraries, rounds) {
  const expected = inFreshProcess("start", START_STORE, "zarrita").value;
  const sides = mapValues(libraries, (library) => () => {
    const { ms, value } = inFreshProcess("start", START_STORE, library);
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
