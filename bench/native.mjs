// The same reads beside native TensorStore, with files on disk for both.
import { join } from "node:path";
import * as zarr from "zarr-wasm";
import { python } from "../scripts/python.mjs";
import { root } from "../scripts/shell.mjs";
import { startChild } from "./child.mjs";
import { race, storeLabel } from "./measure.mjs";
import { readChecker, readGroupOf, toSelection } from "./suites.mjs";
import { workloadFolder } from "./workloads.mjs";

/**
 * Times the reads of the compressed stores.
 * @param {import("./measure.mjs").Workload[]} workloads
 * @param {number} rounds
 */
export async function besideTensorStore(workloads, rounds) {
  const tensorStore = startChild(python(), [join(root, "bench/tensorstore_reader.py")]);
  zarr.configure({ workers: undefined });
  const rows = [];
  for (const workload of workloads) {
    const { store, read, selection, sha256 } = workload;
    const group = readGroupOf(workload);
    if (group === "uncompressed") continue;
    const path = join(workloadFolder, store);
    const array = await zarr.openArray(path);
    const checkTensorStore = async () => {
      const hash = await tensorStore.ask("hash");
      if (hash !== sha256) throw new Error(`TensorStore read wrong values from ${store}`);
    };
    const contestants = {
      TensorStore: { run: () => tensorStore.ask([path, selection]), check: checkTensorStore },
      default: { run: () => array.get(toSelection(selection, zarr)), check: readChecker(workload) },
    };
    rows.push({ name: `${storeLabel(store)} ${read}`, group, ms: await race(contestants, rounds) });
  }
  tensorStore.stop();
  return rows;
}
