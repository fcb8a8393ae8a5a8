// The benchmark's side in Chromium.
import { getWorker } from "@fideus-labs/fizarrita";
import { WorkerPool } from "@fideus-labs/worker-pool";
import * as zarr from "zarr-wasm";
import * as zarrita from "zarrita";
import * as zarritaForFizarrita from "zarrita-0.6";
import { checkHash, race } from "./measure.mjs";
import { bothSettings, memoryStore, reads, writes } from "./suites.mjs";

/** @typedef {{ workloads: import("./measure.mjs").Workload[], keys: Record<string, string[]>, rounds: number }} Job */

/** @param {Job} job */
function setting({ workloads, keys, rounds }) {
  const load = async (/** @type {string} */ store) => {
    const map = new Map();
    for (const key of keys[store])
      map.set(key, new Uint8Array(await (await fetch(`/data/${store}${key}`)).arrayBuffer()));
    return map;
  };
  return { workloads, load, rounds };
}

/** @type {Record<string, (job: Job) => Promise<unknown>>} */
export const sections = {
  reads(job) {
    const pool = new WorkerPool(navigator.hardwareConcurrency);
    return reads(setting(job), async (store) => {
      /** @type {any} */
      const array = await zarritaForFizarrita.open(store, { kind: "array" });
      return (selection) => getWorker(array, selection, { pool, workerUrl: "/codec-worker.js" });
    });
  },

  writes: (job) => writes(setting(job)),

  /** Each run opens the array afresh, so that no shard index is remembered. */
  async latency({ workloads, rounds }) {
    const { store, sha256 } = workloads.filter((workload) => workload.store.includes("sharded"))[0];
    const url = `${location.origin}/slow/${store}`;
    const check = (/** @type {{ data: ArrayBufferView }} */ { data }) => checkHash(data, sha256);
    const theirs = async () =>
      zarrita.get(await zarrita.open.v3(new zarrita.FetchStore(url), { kind: "array" }));
    const ours = async () => (await zarr.openArray(new zarr.FetchStore(url))).get();
    const ms = await race(
      { zarrita: { run: theirs, check }, ...bothSettings({ run: ours, check }) },
      Math.min(rounds, 3),
    );
    return [{ name: "labels-sharded-zstd all", group: "sharded over HTTP", ms }];
  },

  /** From HTTP into IndexedDB, through an intermediate array in another IndexedDB database. */
  async rechunk({ workloads }) {
    const { store, sha256 } = workloads.filter(
      ({ store, read }) => store.includes("field-zstd") && read === "all",
    )[0];
    const source = await zarr.openArray(`${location.origin}/data/${store}`);
    const options = { chunks: [-1, 2, 720], maxMem: "12MB" };
    const { stages, peakBytes } = await zarr.planRechunk(source, options);
    if (stages.length < 2) throw new Error("the plan has no intermediate stage");
    const start = performance.now();
    const copy = await zarr.rechunk(source, new zarr.IndexedDBStore("rechunked"), options);
    const seconds = (performance.now() - start) / 1000;
    await checkHash((await copy.get(null, { raw: true })).data, sha256);
    const route = [source.chunks, ...stages.map(({ chunks }) => chunks)]
      .map((chunks) => `(${chunks})`)
      .join(" to ");
    return [route, options.maxMem, `${(peakBytes / 1e6).toFixed(0)} MB`, `${seconds.toFixed(1)} s`];
  },

  /** The longest gap between turns of the event loop during each whole read. */
  async blocking(job) {
    zarr.configure({ workers: undefined });
    const rows = [];
    for (const { store } of job.workloads.filter(({ read }) => read === "all")) {
      const memory = memoryStore(await setting(job).load(store));
      const [ours, theirs] = [
        await zarr.openArray(memory),
        await zarrita.open(memory, { kind: "array" }),
      ];
      const row = [store.replace(".zarr", "")];
      for (const read of [() => ours.get(), () => zarrita.get(theirs)]) {
        globalThis.gc?.();
        await new Promise((resolve) => setTimeout(resolve, 100));
        let [last, longest] = [performance.now(), 0];
        const tick = () =>
          ([longest, last] = [Math.max(longest, performance.now() - last), performance.now()]);
        const timer = setInterval(tick, 0);
        await read();
        tick();
        clearInterval(timer);
        row.push(`${longest.toFixed(0)} ms`);
      }
      rows.push(row);
    }
    return rows;
  },
};
