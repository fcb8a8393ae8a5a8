// The benchmark's stores, written by zarr-python on first use.
import { existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { python } from "../scripts/python.mjs";
import { root, run } from "../scripts/shell.mjs";

/** The folder that holds the stores. */
export const workloadFolder = join(root, ".cache", "workloads");

/**
 * Every read of every store.
 * @returns {import("./measure.mjs").Workload[]}
 */
export function listWorkloads() {
  const listing = join(workloadFolder, "workloads.json");
  if (!existsSync(listing)) run(python(), ["bench/make_workloads.py", workloadFolder]);
  return JSON.parse(readFileSync(listing, "utf8"));
}

/**
 * The keys of a store, each with its leading slash.
 * @param {string} store
 */
export function keysOf(store) {
  const folder = join(workloadFolder, store);
  return readdirSync(folder, { recursive: true, encoding: "utf8" })
    .filter((name) => statSync(join(folder, name)).isFile())
    .map((name) => `/${name}`);
}

/**
 * Reads a whole store into memory.
 * @param {string} store
 */
export async function loadStore(store) {
  const folder = join(workloadFolder, store);
  return new Map(
    keysOf(store).map((key) => [key, new Uint8Array(readFileSync(join(folder, key)))]),
  );
}
