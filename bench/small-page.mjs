// The reads of small.zarr in a page.
import * as zarr from "zarr-wasm";
import { race } from "./measure.mjs";
import { httpRead, wholeRead } from "./small-suites.mjs";

/** @import { Expected, Pair } from "./small-suites.mjs" */

/**
 * @typedef {object} SmallJob
 * @property {"map" | "http" | "indexedDB"} read
 * @property {string} path The store's path on the page's server.
 * @property {string[]} keys
 * @property {Expected} expected
 */

const TABLE = "chunks";

/**
 * @template Result
 * @param {IDBRequest<Result>} request
 * @returns {Promise<Result>}
 */
function resultOf(request) {
  return new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });
}

/**
 * Stores the entries in IndexedDB with one record to a key, and gives a store that reads them.
 * zarrita has no IndexedDB store, and this is what its users would write. Reading through our
 * `IndexedDBStore` would be less fair, since zarrita would then pay for our layout too.
 * @param {Map<string, Uint8Array>} entries
 */
async function plainIndexedDB(entries) {
  const opening = indexedDB.open("plain");
  opening.onupgradeneeded = () => opening.result.createObjectStore(TABLE);
  const database = await resultOf(opening);
  const table = database.transaction(TABLE, "readwrite").objectStore(TABLE);
  await Promise.all([...entries].map(([key, bytes]) => resultOf(table.put(bytes, key))));
  return {
    /** @param {string} key */
    get: (key) => resultOf(database.transaction(TABLE).objectStore(TABLE).get(key)),
  };
}

/**
 * Fetches the whole store into memory.
 * @param {SmallJob} job
 */
async function download({ path, keys }) {
  /** @type {Map<string, Uint8Array>} */
  const map = new Map();
  for (const key of keys) {
    const response = await fetch(path + key);
    map.set(key, new Uint8Array(await response.arrayBuffer()));
  }
  return map;
}

/** @type {Record<SmallJob["read"], (job: SmallJob) => Promise<Pair>>} */
const READS = {
  async map(job) {
    const map = await download(job);
    return wholeRead(job.expected, { ours: map, theirs: map });
  },
  async http({ expected, path }) {
    return httpRead(expected, location.origin + path);
  },
  async indexedDB(job) {
    const map = await download(job);
    const ours = new zarr.IndexedDBStore("small");
    await Promise.all([...map].map(([key, bytes]) => ours.set(key, bytes)));
    return wholeRead(job.expected, { ours, theirs: await plainIndexedDB(map) });
  },
};

/**
 * The median time of each library at one of the reads.
 * @param {SmallJob} job
 * @param {number} rounds
 */
export async function raceSmallRead(job, rounds) {
  return race(await READS[job.read](job), rounds);
}
