// Stacks x and y of a (512, 2048, 100) float64 array, 839 MB, and saves it within 128 MB.
import { existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import * as zarr from "zarr-wasm";
import { root } from "../scripts/shell.mjs";
import { megabytes, printTable } from "./report.mjs";
import { measureAlone } from "./resident.mjs";

const [X, Y, Z] = [512, 2048, 100];
const [source, target] = ["source", "target"].map((name) =>
  join(root, ".cache", "stack", `${name}.zarr`),
);

/**
 * Noise in 24 bits, so that chunks stay about half their size.
 * @param {number} point Its C-order position in x and y.
 * @param {number} z
 */
const valueAt = (point, z) => (Math.imul(point * Z + z, 0x9e3779b1) >>> 8) / 1024;

/**
 * @param {"C" | "chunks"} order
 * @param {Record<string, number>} chunks
 */
export async function stackAndSave(order, chunks) {
  const ds = await zarr.openDataset(source);
  await ds.stack({ px: ["x", "y"] }, { order }).save(target, { chunks, maxMem: "128MB" });
}

async function verify() {
  const ds = await zarr.openDataset(target);
  const [xs, ys] = await Promise.all(
    ["x", "y"].map(
      async (name) => /** @type {Int32Array} */ ((await ds.variable(name).get()).data),
    ),
  );
  const points = xs.map((x, at) => x * Y + ys[at]);
  if (new Set(points).size !== X * Y) throw new Error("some points are missing");
  for await (const { offset, shape, data } of ds.variable("v").blocks()) {
    const isRight = (/** @type {number} */ value, /** @type {number} */ at) =>
      value === valueAt(points[offset[1] + (at % shape[1])], offset[0] + Math.floor(at / shape[1]));
    if (!(/** @type {Float64Array} */ (data).every(isRight)))
      throw new Error(`wrong values at ${offset}`);
  }
}

export async function stackSection() {
  if (!existsSync(join(source, "zarr.json"))) {
    const data = new Float64Array(X * Y * Z).map((_, at) => valueAt(0, at));
    const [x, y] = [X, Y].map((length) => Int32Array.from({ length }, (_, at) => at));
    const ds = zarr.dataset({
      variables: { v: { dims: ["x", "y", "z"], data } },
      coords: { x, y },
    });
    await ds.save(source, { overwrite: true, encoding: { v: { chunks: [64, 64, 100] } } });
  }
  const rows = [["order", "chunks of the result", "time", "resident growth"]];
  for (const [order, chunks] of [
    ["C", {}],
    ["chunks", {}],
    ["C", { px: X * Y, z: 1 }],
  ]) {
    rmSync(target, { recursive: true, force: true });
    const { seconds, growth } = measureAlone(import.meta.url, "stackAndSave", order, chunks);
    await verify();
    rows.push([
      `${order}`,
      `(${(await zarr.openArray(target, { path: "v" })).chunks.join(", ")})`,
      `${seconds.toFixed(1)} s`,
      megabytes(growth),
    ]);
  }
  console.log("### Stacking and saving 839 MB within 128 MB\n");
  printTable(rows);
}
