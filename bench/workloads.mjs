// The benchmark's stores, written by zarr-python on first use.
import { existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { python } from "../scripts/python.mjs";
import { root, run } from "../scripts/shell.mjs";

export const folder = join(root, ".cache", "workloads");

/** @returns {import("./measure.mjs").Workload[]} */
export function listWorkloads() {
  if (!existsSync(join(folder, "workloads.json")))
    run(python(), ["bench/make_workloads.py", folder]);
  return JSON.parse(readFileSync(join(folder, "workloads.json"), "utf8"));
}

/** @param {string} store */
export function keysOf(store) {
  const names = readdirSync(join(folder, store), { recursive: true, encoding: "utf8" });
  return names
    .filter((name) => statSync(join(folder, store, name)).isFile())
    .map((name) => `/${name}`);
}

/** @param {string} store */
export async function load(store) {
  return new Map(
    keysOf(store).map((key) => [key, new Uint8Array(readFileSync(join(folder, store, key)))]),
  );
}
