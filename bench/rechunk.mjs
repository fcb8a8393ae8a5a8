// The rechunk that overflows a codec's buffer in Python: float32 (176, 226, 55115), from (20, 20, 55115)
// to (80, 60, 365), on disk.
import { execFileSync } from "node:child_process";
import { existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import * as zarr from "zarr-wasm";
import { python } from "../scripts/python.mjs";
import { root } from "../scripts/shell.mjs";
import { median } from "./measure.mjs";
import { megabytes, printTable } from "./report.mjs";
import { measureAlone } from "./resident.mjs";

const [ROWS, COLUMNS, DAYS] = [176, 226, 55_115];
const CHUNKS = [80, 60, 365];
const scratch = join(root, ".cache", "rechunk");

/**
 * A yearly cycle with noise in the low bits, which Blosc's lz4 shrinks to about half.
 * @param {number} row
 * @param {number} column
 * @param {number} day
 */
function valueAt(row, column, day) {
  const noise = Math.imul((row * COLUMNS + column) ^ Math.imul(day, 0x9e3779b1), 0x85ebca6b) >>> 22;
  return 256 + Math.abs((day % 365) - 182) / 8 + (row + column) / 16 + noise / 256;
}

/**
 * @param {number[]} offset
 * @param {number[]} shape
 */
function valuesOf([top, left, first], [rows, columns, days]) {
  const data = new Float32Array(rows * columns * days);
  for (let row = 0, at = 0; row < rows; row++)
    for (let column = 0; column < columns; column++)
      for (let day = 0; day < days; day++)
        data[at++] = valueAt(top + row, left + column, first + day);
  return data;
}

/** @param {number} days */
async function sourceOf(days) {
  const path = join(scratch, `source-${days}.zarr`);
  if (existsSync(path) && (await zarr.openArray(path)).attrs.complete) return path;
  const layout = {
    shape: [ROWS, COLUMNS, days],
    chunks: [20, 20, days],
    dtype: "float32",
    compressor: "blosc",
  };
  const array = await zarr.createArray(path, { ...layout, zarrFormat: 2, overwrite: true });
  for (let top = 0; top < ROWS; top += 20) {
    for (let left = 0; left < COLUMNS; left += 20) {
      const shape = [Math.min(20, ROWS - top), Math.min(20, COLUMNS - left), days];
      await array.set(
        [zarr.slice(top, top + 20), zarr.slice(left, left + 20)],
        valuesOf([top, left, 0], shape),
      );
    }
  }
  await array.updateAttrs({ complete: true });
  return path;
}

/**
 * Checks every value, and deletes the copy.
 * @param {string} path
 */
async function verify(path) {
  const array = await zarr.openArray(path);
  if (`${array.chunks}` !== `${CHUNKS}`) throw new Error(`${path} has chunks of ${array.chunks}`);
  for await (const { offset, shape, data } of array.blocks({ raw: true })) {
    if (!Buffer.from(valuesOf(offset, shape).buffer).equals(/** @type {Uint8Array} */ (data)))
      throw new Error(`wrong values in the block at ${offset}`);
  }
  rmSync(path, { recursive: true });
}

/**
 * @param {string} source
 * @param {string} target
 * @param {number} maxMem
 */
export async function rechunk(source, target, maxMem) {
  await zarr.rechunk(source, target, { chunks: CHUNKS, maxMem, temp: scratch });
}

/**
 * @param {string} source
 * @param {number} maxMem
 */
async function ours(source, maxMem) {
  const target = join(scratch, "target.zarr");
  rmSync(target, { recursive: true, force: true });
  const measured = measureAlone(import.meta.url, "rechunk", source, target, maxMem);
  await verify(target);
  return measured;
}

export async function rechunkFull() {
  const [source, rows] = [
    await sourceOf(DAYS),
    [["maxMem", "stages", "planned", "time", "resident growth", "allowed"]],
  ];
  for (const maxMem of [3e9, 512e6]) {
    const { stages, peakBytes } = await zarr.planRechunk(source, { chunks: CHUNKS, maxMem });
    const { seconds, growth } = await ours(source, maxMem);
    const sizes = [growth, 1.25 * maxMem + 64e6].map(megabytes);
    rows.push([
      megabytes(maxMem),
      `${stages.length}`,
      megabytes(peakBytes),
      `${seconds.toFixed(0)} s`,
      ...sizes,
    ]);
  }
  console.log("### Rechunking 8.8 GB on disk\n");
  printTable(rows);
}

/** @param {number} rounds */
export async function besideRechunker(rounds) {
  const [source, interpreter] = [
    await sourceOf(Math.round(DAYS / 10)),
    python(join(root, "bench/rechunker.txt")),
  ];
  const theirs = async (/** @type {string} */ from, /** @type {number} */ maxMem) => {
    const [target, temp] = ["target.zarr", "temp.zarr"].map((name) => join(scratch, name));
    for (const path of [target, temp]) rmSync(path, { recursive: true, force: true });
    const args = [
      join(root, "bench/run_rechunker.py"),
      from,
      target,
      temp,
      `${CHUNKS}`,
      `${maxMem}`,
    ];
    const measured = JSON.parse(execFileSync(interpreter, args, { encoding: "utf8" }));
    await verify(target);
    return measured;
  };
  const rows = [["maxMem", "", "time", "peak resident", "resident growth"]];
  for (const maxMem of [300e6, 51.2e6]) {
    /** @type {Record<string, number>[][]} */
    const runs = [[], []];
    for (let round = 0; round < rounds; round++)
      for (const [at, run] of [theirs, ours].entries()) runs[at].push(await run(source, maxMem));
    const medians = runs.map((all) =>
      ["seconds", "peak", "growth"].map((key) => median(all.map((run) => run[key]))),
    );
    for (const [at, [seconds, ...sizes]] of medians.entries()) {
      const cells = [`${seconds.toFixed(1)} s`, ...sizes.map(megabytes)];
      const share = (/** @type {number} */ column) =>
        ` (${(medians[1][column] / medians[0][column]).toFixed(2)})`;
      rows.push([
        megabytes(maxMem),
        at ? "zarr-wasm" : "rechunker",
        ...cells.map((cell, column) => cell + (at ? share(column) : "")),
      ]);
    }
  }
  console.log("### Rechunking 0.88 GB beside rechunker\n");
  printTable(rows);
}
