// The rechunk that overflows a codec's buffer in Python: float32 (176, 226, 55115), from chunks of
// (20, 20, 55115) to (80, 60, 365), on disk. Smaller jobs have fewer days.
import { execFileSync } from "node:child_process";
import { existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import * as zarr from "zarr-wasm";
import { python } from "../scripts/python.mjs";
import { root } from "../scripts/shell.mjs";
import { takeTurns } from "./measure.mjs";
import { megabytes, printTable } from "./report.mjs";
import { measureAlone, medianUsage, usageCells } from "./resident.mjs";

/** @import { Usage } from "./resident.mjs" */

const ROWS = 176;
const COLUMNS = 226;
export const DAYS = 55_115;

/** A chunk of the source has this many rows and columns, and every day. */
const SOURCE_CHUNK_SIDE = 20;

/** The chunks of the result. */
export const TARGET_CHUNKS = [80, 60, 365];

const scratchFolder = join(root, ".cache", "rechunk");
const targetPath = join(scratchFolder, "target.zarr");

/**
 * A yearly cycle with noise in the low bits, which Blosc's lz4 shrinks to about half.
 * @param {number} row
 * @param {number} column
 * @param {number} day
 */
export function valueAt(row, column, day) {
  const noise = Math.imul((row * COLUMNS + column) ^ Math.imul(day, 0x9e3779b1), 0x85ebca6b) >>> 22;
  return 256 + Math.abs((day % 365) - 182) / 8 + (row + column) / 16 + noise / 256;
}

/**
 * The values of a box of the array, in C order.
 * @param {number[]} offset
 * @param {number[]} shape
 */
function valuesOfBox([top, left, firstDay], [rows, columns, days]) {
  const data = new Float32Array(rows * columns * days);
  let position = 0;
  for (let row = top; row < top + rows; row++) {
    for (let column = left; column < left + columns; column++) {
      for (let day = firstDay; day < firstDay + days; day++) {
        data[position] = valueAt(row, column, day);
        position++;
      }
    }
  }
  return data;
}

/**
 * The path of the source with this many days, which is written on first use.
 * @param {number} days
 */
export async function rechunkSource(days) {
  const path = join(scratchFolder, `source-${days}.zarr`);
  if (existsSync(path) && (await zarr.openArray(path)).attrs.complete) return path;
  const array = await zarr.createArray(path, {
    shape: [ROWS, COLUMNS, days],
    chunks: [SOURCE_CHUNK_SIDE, SOURCE_CHUNK_SIDE, days],
    dtype: "float32",
    compressor: "blosc",
    zarrFormat: 2,
    overwrite: true,
  });
  for (let top = 0; top < ROWS; top += SOURCE_CHUNK_SIDE) {
    for (let left = 0; left < COLUMNS; left += SOURCE_CHUNK_SIDE) {
      const rows = Math.min(SOURCE_CHUNK_SIDE, ROWS - top);
      const columns = Math.min(SOURCE_CHUNK_SIDE, COLUMNS - left);
      const region = [zarr.slice(top, top + rows), zarr.slice(left, left + columns)];
      await array.set(region, valuesOfBox([top, left, 0], [rows, columns, days]));
    }
  }
  await array.updateAttrs({ complete: true });
  return path;
}

/** Checks the result's chunks and every value, and deletes it. */
async function verifyAndDeleteTarget() {
  const array = await zarr.openArray(targetPath);
  if (array.chunks.join() !== TARGET_CHUNKS.join()) {
    throw new Error(`${targetPath} has chunks of ${array.chunks}`);
  }
  for await (const { offset, shape, data } of array.blocks({ raw: true })) {
    const expected = Buffer.from(valuesOfBox(offset, shape).buffer);
    if (!expected.equals(/** @type {Uint8Array} */ (data))) {
      throw new Error(`wrong values in the block at ${offset}`);
    }
  }
  rmSync(targetPath, { recursive: true });
}

/**
 * The work that `measureRechunk` runs in a fresh process.
 * @param {import("./measure.mjs").Library} library
 * @param {string} source
 * @param {number} maxMem
 */
export async function rechunk(library, source, maxMem) {
  await library.rechunk(source, targetPath, { chunks: TARGET_CHUNKS, maxMem, temp: scratchFolder });
}

/**
 * Measures one rechunk by zarr-wasm, and checks its result.
 * @param {string} source
 * @param {number} maxMem
 * @param {string} [libraryUrl] The build to use, by default this checkout's.
 */
export async function measureRechunk(source, maxMem, libraryUrl) {
  rmSync(targetPath, { recursive: true, force: true });
  const args = [source, maxMem];
  const usage = measureAlone({ module: import.meta.url, name: "rechunk", args, libraryUrl });
  await verifyAndDeleteTarget();
  return usage;
}

/**
 * Measures one rechunk by Python's rechunker, and checks its result.
 * @param {string} source
 * @param {number} maxMem
 * @returns {Promise<Usage>}
 */
async function measureRechunker(source, maxMem) {
  const interpreter = python(join(root, "bench/rechunker.txt"));
  const tempPath = join(scratchFolder, "temp.zarr");
  for (const path of [targetPath, tempPath]) rmSync(path, { recursive: true, force: true });
  const script = join(root, "bench/run_rechunker.py");
  const args = [script, source, targetPath, tempPath, TARGET_CHUNKS.join(), String(maxMem)];
  const usage = JSON.parse(execFileSync(interpreter, args, { encoding: "utf8" }));
  await verifyAndDeleteTarget();
  return usage;
}

/** Prints the time and memory of the whole job, in one stage and in two. */
export async function rechunkFullSection() {
  const source = await rechunkSource(DAYS);
  const rows = [];
  for (const maxMem of [3e9, 512e6]) {
    const { stages, peakBytes } = await zarr.planRechunk(source, { chunks: TARGET_CHUNKS, maxMem });
    const { seconds, growth } = await measureRechunk(source, maxMem);
    const allowedGrowth = 1.25 * maxMem + 64e6;
    rows.push([
      megabytes(maxMem),
      stages.length,
      megabytes(peakBytes),
      `${seconds.toFixed(0)} s`,
      megabytes(growth),
      megabytes(allowedGrowth),
    ]);
  }
  const heading = ["maxMem", "stages", "planned", "time", "resident growth", "allowed"];
  printTable("Rechunking 8.8 GB on disk", heading, rows);
}

/**
 * Prints a tenth of the job, with a tenth of the budgets, beside rechunker.
 * @param {{ only: RegExp, rounds: number }} options `only` picks budgets, such as "51 MB".
 */
export async function rechunkerSection({ only, rounds }) {
  const source = await rechunkSource(Math.round(DAYS / 10));
  const rows = [];
  for (const maxMem of [300e6, 51.2e6]) {
    if (!only.test(megabytes(maxMem))) continue;
    const sides = {
      theirs: () => measureRechunker(source, maxMem),
      ours: () => measureRechunk(source, maxMem),
    };
    const runs = await takeTurns(sides, rounds);
    const theirs = medianUsage(runs.theirs);
    const ours = medianUsage(runs.ours);
    const speedUp = (theirs.seconds / ours.seconds).toFixed(2);
    rows.push([megabytes(maxMem), "rechunker", ...usageCells(theirs), ""]);
    rows.push([megabytes(maxMem), "zarr-wasm", ...usageCells(ours, theirs), speedUp]);
  }
  const heading = ["maxMem", "", "time", "peak resident", "resident growth", "times as fast"];
  printTable("Rechunking 0.88 GB beside rechunker", heading, rows);
}
