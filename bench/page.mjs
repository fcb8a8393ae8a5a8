// The benchmark's side in Chromium. browser.mjs bundles it, serves it and calls its sections.
import { getWorker } from "@fideus-labs/fizarrita";
import { WorkerPool } from "@fideus-labs/worker-pool";
import * as zarr from "zarr-wasm";
import * as zarrita from "zarrita";
import * as zarritaForFizarrita from "zarrita-0.6";
import { besideOwnApi, tileViewer } from "./drop-in-suites.mjs";
import { PYRAMID_OPTIONS } from "./job-list.mjs";
import { checkHash, MAX_LONG_ROUNDS, race, settle, sha256Of, storeLabel } from "./measure.mjs";
import { compareReads, compareWrites, importLibraries } from "./release-suites.mjs";
import { bothSettings, memoryStore, readChecker, reads, writes } from "./suites.mjs";

/**
 * @typedef {object} PageJob
 * @property {import("./measure.mjs").Workload[]} workloads
 * @property {Record<string, string[]>} keys The keys of each store.
 * @property {number} rounds
 * @property {Record<string, string>} libraryUrls The builds that `release` compares, by name.
 */

/**
 * @param {PageJob} job
 * @returns {import("./suites.mjs").SuiteOptions}
 */
function suiteOptionsOf({ workloads, keys, rounds }) {
  /** @param {string} store */
  async function loadStore(store) {
    const map = new Map();
    for (const key of keys[store]) {
      const response = await fetch(`/data/${store}${key}`);
      map.set(key, new Uint8Array(await response.arrayBuffer()));
    }
    return map;
  }
  return { workloads, loadStore, rounds };
}

/**
 * @param {PageJob} job
 * @param {string} storeName A part of the store's name.
 */
function wholeReadOf({ workloads }, storeName) {
  const workload = workloads.find(({ store, read }) => store.includes(storeName) && read === "all");
  if (!workload) throw new Error(`--only leaves out the whole read of the ${storeName} store`);
  return workload;
}

/**
 * Reads beside zarrita and fizarrita.
 * @param {PageJob} job
 */
function readSection(job) {
  const pool = new WorkerPool(navigator.hardwareConcurrency);
  return reads(suiteOptionsOf(job), async (store) => {
    /** @type {any} */
    const array = await zarritaForFizarrita.open(store, { kind: "array" });
    return (selection) => getWorker(array, selection, { pool, workerUrl: "/codec-worker.js" });
  });
}

/**
 * A whole sharded read from a slow server. Each run opens the array afresh, so that no shard index
 * is remembered. zarrita runs both with its optional joining of ranges and without.
 * @param {PageJob} job
 */
async function latencySection(job) {
  const workload = wholeReadOf(job, "sharded");
  const url = `${location.origin}/slow/${workload.store}`;
  const check = readChecker(workload);
  /** @param {zarrita.AsyncReadable} store */
  const readWithZarrita = async (store) => {
    const array = await zarrita.open.v3(store, { kind: "array" });
    return zarrita.get(array);
  };
  const coalescingStore = () => zarrita.withRangeCoalescing(new zarrita.FetchStore(url));
  const readWithZarrWasm = async () => {
    const array = await zarr.openArray(new zarr.FetchStore(url));
    return array.get();
  };
  const contestants = {
    "zarrita with coalescing": { run: () => readWithZarrita(coalescingStore()), check },
    ...bothSettings({ run: readWithZarrWasm, check }),
    "zarrita without": { run: () => readWithZarrita(new zarrita.FetchStore(url)), check },
  };
  const ms = await race(contestants, Math.min(job.rounds, MAX_LONG_ROUNDS));
  return [{ name: `${storeLabel(workload.store)} all`, group: "sharded over HTTP", ms }];
}

/**
 * A rechunk from HTTP into IndexedDB, through an intermediate array in another IndexedDB database.
 * Returns the cells of one row.
 * @param {PageJob} job
 */
async function rechunkSection(job) {
  const { store, sha256 } = wholeReadOf(job, "field-zstd");
  const source = await zarr.openArray(`${location.origin}/data/${store}`);
  const options = { chunks: [-1, 2, 720], maxMem: "12MB" };
  const { stages, peakBytes } = await zarr.planRechunk(source, options);
  if (stages.length < 2) throw new Error("the plan has no intermediate stage");

  const start = performance.now();
  const copy = await zarr.rechunk(source, new zarr.IndexedDBStore("rechunked"), options);
  const seconds = (performance.now() - start) / 1000;
  await checkHash((await copy.get(null, { raw: true })).data, sha256);

  const route = [source, ...stages].map(({ chunks }) => `(${chunks})`).join(" to ");
  return [route, options.maxMem, `${(peakBytes / 1e6).toFixed(0)} MB`, `${seconds.toFixed(1)} s`];
}

/** A pyramid from HTTP into IndexedDB. Returns its time, and a digest of its last level. */
async function pyramidSection() {
  const source = `${location.origin}/data/zstd.zarr`;
  const start = performance.now();
  const { levels } = await zarr.pyramid(
    source,
    new zarr.IndexedDBStore("pyramid"),
    PYRAMID_OPTIONS,
  );
  const seconds = (performance.now() - start) / 1000;
  const { data } = await levels[levels.length - 1].array.get(null, { raw: true });
  return { seconds, sha256: await sha256Of(data) };
}

/**
 * The longest gap between turns of the event loop during a read, in milliseconds.
 * @param {() => Promise<unknown>} read
 */
async function longestTask(read) {
  await settle(100);
  let lastTurn = performance.now();
  let longestGap = 0;
  const recordTurn = () => {
    const now = performance.now();
    longestGap = Math.max(longestGap, now - lastTurn);
    lastTurn = now;
  };
  const timer = setInterval(recordTurn, 0);
  await read();
  recordTurn();
  clearInterval(timer);
  return longestGap;
}

/**
 * How long each whole read blocks the page, for zarr-wasm and for zarrita.
 * @param {PageJob} job
 */
async function blockingSection(job) {
  zarr.configure({ workers: undefined });
  const { loadStore } = suiteOptionsOf(job);
  const rows = [];
  for (const { store } of job.workloads.filter(({ read }) => read === "all")) {
    const memory = memoryStore(await loadStore(store));
    const ours = await zarr.openArray(memory);
    const theirs = await zarrita.open(memory, { kind: "array" });
    const ourGap = await longestTask(() => ours.get());
    const theirGap = await longestTask(() => zarrita.get(theirs));
    rows.push([storeLabel(store), `${ourGap.toFixed(0)} ms`, `${theirGap.toFixed(0)} ms`]);
  }
  return rows;
}

/**
 * The reads and the writes of two builds.
 * @param {PageJob} job
 */
async function releaseSection(job) {
  const libraries = await importLibraries(job.libraryUrls);
  const options = suiteOptionsOf(job);
  return [
    ...(await compareReads(libraries, options)),
    ...(await compareWrites(libraries, options)),
  ];
}

/**
 * What `inChromium` can run.
 * @type {Record<string, (job: PageJob) => Promise<unknown>>}
 */
export const sections = {
  reads: readSection,
  writes: (job) => writes(suiteOptionsOf(job)),
  latency: latencySection,
  dropIn: (job) => besideOwnApi(suiteOptionsOf(job)),
  tiles: (job) => tileViewer(`${location.origin}/data/`, suiteOptionsOf(job)),
  rechunk: rechunkSection,
  pyramid: pyramidSection,
  blocking: blockingSection,
  release: releaseSection,
};
