// The same reads beside native TensorStore, with files on disk for both.
import { spawn } from "node:child_process";
import { join } from "node:path";
import { createInterface } from "node:readline";
import * as zarr from "zarr-wasm";
import { python } from "../scripts/python.mjs";
import { root } from "../scripts/shell.mjs";
import { checkHash, race } from "./measure.mjs";
import { select } from "./suites.mjs";
import { folder } from "./workloads.mjs";

/**
 * @param {import("./measure.mjs").Workload[]} workloads
 * @param {number} rounds
 */
export async function besideTensorStore(workloads, rounds) {
  const reader = spawn(python(), [join(root, "bench/tensorstore_reader.py")], {
    stdio: ["pipe", "pipe", "inherit"],
  });
  const lines = createInterface(reader.stdout)[Symbol.asyncIterator]();
  const ask = async (/** @type {unknown} */ request) => {
    reader.stdin.write(`${JSON.stringify(request)}\n`);
    return (await lines.next()).value;
  };
  zarr.configure({ workers: undefined });
  const rows = [];
  for (const { store, read, selection, sha256 } of workloads.filter(
    (workload) => !workload.store.includes("raw"),
  )) {
    const array = await zarr.openArray(join(folder, store));
    const checkTheirs = async () => {
      if ((await ask("hash")) !== sha256)
        throw new Error(`TensorStore read wrong values from ${store}`);
    };
    const contestants = {
      TensorStore: { run: () => ask([join(folder, store), selection]), check: checkTheirs },
      default: {
        run: () => array.get(select(selection, zarr)),
        check: (/** @type {any} */ { data }) => checkHash(data, sha256),
      },
    };
    rows.push({
      name: `${store.replace(".zarr", "")} ${read}`,
      group: read === "all" ? "whole" : "partial",
      ms: await race(contestants, rounds),
    });
  }
  reader.stdin.end();
  return rows;
}
