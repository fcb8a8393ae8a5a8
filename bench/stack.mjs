// Stacks x and y of a float64 variable v(x, y, z) on disk, and saves it within a budget.
import { existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import * as zarr from "zarr-wasm";
import { root } from "../scripts/shell.mjs";
import { megabytes, printTable } from "./report.mjs";
import { measureAlone } from "./resident.mjs";

/**
 * @typedef {object} StackJob
 * @property {string} name
 * @property {number[]} shape The lengths of x, y and z.
 * @property {string} maxMem
 * @property {"C" | "chunks"} order The order of the stacked points.
 * @property {Record<string, number>} chunks The chunks of the result, where they are chosen.
 */

/** 839 MB of float64. */
const FULL_SHAPE = [512, 2048, 100];
const SOURCE_CHUNKS = [64, 64, 100];
const scratchFolder = join(root, ".cache", "stack");
const targetPath = join(scratchFolder, "target.zarr");

/** @param {number[]} shape */
const sourcePathOf = (shape) => join(scratchFolder, `source-${shape.join("x")}.zarr`);

/**
 * Noise in 24 bits, so that chunks stay about half their size.
 * @param {number} position The element's position in the source, in C order.
 */
const valueAt = (position) => (Math.imul(position, 0x9e3779b1) >>> 8) / 1024;

/**
 * The jobs of one size: a stack in each order, and one that also rechunks to a chunk for each z.
 * @param {number[]} shape
 * @param {string} maxMem
 * @returns {StackJob[]}
 */
export function stackJobs(shape, maxMem) {
  const [xLength, yLength] = shape;
  const planes = { px: xLength * yLength, z: 1 };
  return [
    { name: "C order", shape, maxMem, order: "C", chunks: {} },
    { name: "chunk order", shape, maxMem, order: "chunks", chunks: {} },
    { name: "C order into planes", shape, maxMem, order: "C", chunks: planes },
  ];
}

/** @param {number[]} shape */
async function writeSourceOnce(shape) {
  const path = sourcePathOf(shape);
  if (existsSync(join(path, "zarr.json"))) return;
  const [xLength, yLength, zLength] = shape;
  const data = new Float64Array(xLength * yLength * zLength).map((_, index) => valueAt(index));
  const dataset = zarr.dataset({
    variables: { v: { dims: ["x", "y", "z"], data } },
    coords: {
      x: new Int32Array(xLength).map((_, index) => index),
      y: new Int32Array(yLength).map((_, index) => index),
    },
  });
  await dataset.save(path, { overwrite: true, encoding: { v: { chunks: SOURCE_CHUNKS } } });
}

/**
 * Checks that the result, v(z, px), has every point, and that each value matches its labels.
 * @param {number[]} sourceShape
 */
async function verifyTarget([xLength, yLength, zLength]) {
  const dataset = await zarr.openDataset(targetPath);
  const xLabels = /** @type {Int32Array} */ ((await dataset.variable("x").get()).data);
  const yLabels = /** @type {Int32Array} */ ((await dataset.variable("y").get()).data);
  const sourcePoints = xLabels.map((x, point) => x * yLength + yLabels[point]);
  if (new Set(sourcePoints).size !== xLength * yLength) throw new Error("some points are missing");

  for await (const { offset, shape, data } of dataset.variable("v").blocks()) {
    const [firstZ, firstPoint] = offset;
    const pointCount = shape[1];
    const isRight = /** @type {Float64Array} */ (data).every((value, index) => {
      const z = firstZ + Math.floor(index / pointCount);
      const sourcePoint = sourcePoints[firstPoint + (index % pointCount)];
      return value === valueAt(sourcePoint * zLength + z);
    });
    if (!isRight) throw new Error(`wrong values at ${offset}`);
  }
}

/**
 * The work that `measureStack` runs in a fresh process.
 * @param {import("./measure.mjs").Library} library
 * @param {StackJob} job
 */
export async function stackAndSave(library, { shape, maxMem, order, chunks }) {
  const dataset = await library.openDataset(sourcePathOf(shape));
  await dataset.stack({ px: ["x", "y"] }, { order }).save(targetPath, { chunks, maxMem });
}

/**
 * Measures one job, and checks its result.
 * @param {StackJob} job
 * @param {string} [libraryUrl] The build to use, by default this checkout's.
 */
export async function measureStack(job, libraryUrl) {
  await writeSourceOnce(job.shape);
  rmSync(targetPath, { recursive: true, force: true });
  const module = import.meta.url;
  const usage = measureAlone({ module, name: "stackAndSave", args: [job], libraryUrl });
  await verifyTarget(job.shape);
  return usage;
}

/** Prints the time and memory of each job at the full size. */
export async function stackSection() {
  const rows = [];
  for (const job of stackJobs(FULL_SHAPE, "128MB")) {
    const { seconds, growth } = await measureStack(job);
    const { chunks } = await zarr.openArray(targetPath, { path: "v" });
    rows.push([job.order, `(${chunks.join(", ")})`, `${seconds.toFixed(1)} s`, megabytes(growth)]);
  }
  const heading = ["order", "chunks of the result", "time", "resident growth"];
  printTable("Stacking and saving 839 MB within 128 MB", heading, rows);
}
