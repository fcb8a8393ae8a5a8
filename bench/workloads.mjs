// The benchmark's stores, which Python writes on first use. Checkouts share them in the tool cache.
import { createHash } from "node:crypto";
import { existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { join, resolve } from "node:path";
import { python } from "../scripts/python.mjs";
import { root, run, toolCache } from "../scripts/shell.mjs";

/**
 * The folder for what bench/make_NAME.py writes. Each version of the script has its own.
 * @param {string} name
 */
export function cacheFolderOf(name) {
  const script = readFileSync(join(root, "bench", `make_${name}.py`));
  const hash = createHash("sha256").update(script).digest("hex");
  return join(toolCache, "bench", `${name}-${hash.slice(0, 12)}`);
}

/** The folder that holds the stores of the reads and writes. */
export const workloadFolder = cacheFolderOf("workloads");

/**
 * Every read of every store.
 * @returns {import("./measure.mjs").Workload[]}
 */
export function listWorkloads() {
  const listing = join(workloadFolder, "workloads.json");
  if (!existsSync(listing)) run(python(), ["bench/make_workloads.py", workloadFolder]);
  return JSON.parse(readFileSync(listing, "utf8"));
}

/** The path of a `python` that has xarray and dask. */
export const xarrayPython = () => python(join(root, "bench/xarray.txt"));

/** The folder that holds small.zarr and the stores of the whole jobs, once they are written. */
export function jobStoreFolder() {
  const folder = cacheFolderOf("jobs");
  if (!existsSync(join(folder, "small.json"))) run(xarrayPython(), ["bench/make_jobs.py", folder]);
  return folder;
}

/** The folder that holds the images, once they are written. */
export function imageFolder() {
  const folder = cacheFolderOf("images");
  if (!existsSync(join(folder, "complete"))) run(python(), ["bench/make_images.py", folder]);
  return folder;
}

/**
 * The keys of a store, each with its leading slash.
 * @param {string} store A workload's store, or the absolute path of any other.
 */
export function keysOf(store) {
  const folder = resolve(workloadFolder, store);
  return readdirSync(folder, { recursive: true, encoding: "utf8" })
    .filter((name) => statSync(join(folder, name)).isFile())
    .map((name) => `/${name}`);
}

/**
 * Reads a whole store into memory.
 * @param {string} store A workload's store, or the absolute path of any other.
 */
export async function loadStore(store) {
  const folder = resolve(workloadFolder, store);
  return new Map(
    keysOf(store).map((key) => [key, new Uint8Array(readFileSync(join(folder, key)))]),
  );
}

/**
 * The total size of a store's files.
 * @param {string} path
 */
export function storedBytes(path) {
  return keysOf(path).reduce((sum, key) => sum + statSync(join(path, key)).size, 0);
}
