// Reads of small.zarr beside zarrita, which run the same in Node and in a page.
import * as zarr from "zarr-wasm";
import * as zarrita from "zarrita";
import { checkHash } from "./measure.mjs";

/** @import { Contestant } from "./measure.mjs" */
/** @typedef {Record<"zarrita" | "zarr-wasm", Contestant>} Pair */

/**
 * What reading small.zarr must give, as make_jobs.py records it.
 * @typedef {object} Expected
 * @property {string} sha256 The hash of the whole array.
 * @property {number[][]} points The indexes of some single elements.
 * @property {string} pointsSha256 The hash of their values.
 */

/** As many requests as zarr-wasm has in flight by default. */
const REQUESTS_IN_FLIGHT = 32;

/**
 * Opens an array with zarrita, which is told the format so that it need not try v2 first.
 * @template {zarrita.Readable} Store
 * @param {Store} store
 */
export const openWithZarrita = (store) => zarrita.open.v3(store, { kind: "array" });

/** A queue for zarrita's `createQueue` option that runs a few tasks at a time. */
function limitedQueue() {
  /** @type {(() => Promise<void>)[]} */
  const tasks = [];
  return {
    /** @param {() => Promise<void>} task */
    add(task) {
      tasks.push(task);
    },
    onIdle() {
      const remaining = tasks.values();
      const runRemaining = async () => {
        for (const task of remaining) await task();
      };
      return Promise.all(Array.from({ length: REQUESTS_IN_FLIGHT }, runRemaining));
    },
  };
}

/**
 * Each library opens the array and reads all of it.
 * @param {Expected} expected
 * @param {object} options
 * @param {Parameters<typeof zarr.openArray>[0]} options.ours
 * @param {zarrita.Readable} options.theirs
 * @param {zarrita.GetOptions} [options.theirOptions]
 * @returns {Pair}
 */
export function wholeRead({ sha256 }, { ours, theirs, theirOptions }) {
  /** @type {Contestant["check"]} */
  const check = ({ data }) => checkHash(data, sha256);
  const readWithZarrita = async () =>
    zarrita.get(await openWithZarrita(theirs), null, theirOptions);
  const readWithZarrWasm = async () => (await zarr.openArray(ours)).get();
  return {
    zarrita: { run: readWithZarrita, check },
    "zarr-wasm": { run: readWithZarrWasm, check },
  };
}

/**
 * A whole read from a server, for which zarrita gets a queue. By default it asks for every chunk at
 * once, which Chromium refuses.
 * @param {Expected} expected
 * @param {string} url
 */
export function httpRead(expected, url) {
  const theirs = new zarrita.FetchStore(url);
  return wholeRead(expected, { ours: url, theirs, theirOptions: { createQueue: limitedQueue } });
}

/**
 * Each library opens the array, with no cache, and awaits one `get` for each element.
 * @param {Expected} expected
 * @param {Map<string, Uint8Array>} map
 * @returns {Pair}
 */
export function singleElements({ points, pointsSha256 }, map) {
  /** @param {(point: number[]) => Promise<unknown>} get */
  async function readPoints(get) {
    const values = new Float32Array(points.length);
    for (const [index, point] of points.entries()) values[index] = Number(await get(point));
    return values;
  }
  async function readWithZarrita() {
    const array = await openWithZarrita(map);
    return readPoints((point) => zarrita.get(array, point));
  }
  async function readWithZarrWasm() {
    const array = await zarr.openArray(map);
    return readPoints((point) => array.get(point));
  }
  /** @type {Contestant["check"]} */
  const check = (values) => checkHash(values, pointsSha256);
  return {
    zarrita: { run: readWithZarrita, check },
    "zarr-wasm": { run: readWithZarrWasm, check },
  };
}
