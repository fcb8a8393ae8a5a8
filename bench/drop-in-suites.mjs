// The entry `zarr-wasm/zarrita` beside the library's own API and beside zarrita. These run the same
// in Node and in a page.
import * as zarr from "zarr-wasm";
import * as dropIn from "zarr-wasm/zarrita";
import * as zarrita from "zarrita";
import { checkHash, race, sha256Of, storeLabel } from "./measure.mjs";
import { memoryStore, readChecker, toSelection } from "./suites.mjs";

/** @import { Contestant, Row, Workload } from "./measure.mjs" */

/** A viewer asks for this many tiles at once, which is about what fills a screen. */
const TILES_PER_VIEW = 16;
const MOST_TILES = 128;

/**
 * The same read through both APIs. Each opens the array first.
 * @param {Workload} workload
 * @param {Map<string, Uint8Array>} map
 * @returns {Record<string, Contestant>}
 */
function readPair(workload, map) {
  const ownSelection = toSelection(workload.selection, zarr);
  const selection = toSelection(workload.selection, dropIn);
  const check = readChecker(workload);
  const readOwn = async () => (await zarr.openArray(map)).get(ownSelection);
  const readDropIn = async () => dropIn.get(await dropIn.open(map, { kind: "array" }), selection);
  return { "own API": { run: readOwn, check }, "drop-in": { run: readDropIn, check } };
}

/**
 * Both APIs create an array like the stored one, under zstd, and write all of it.
 * @param {Workload} workload
 * @param {Map<string, Uint8Array>} map
 * @returns {Promise<Record<string, Contestant>>}
 */
async function writePair(workload, map) {
  const source = await dropIn.open(map, { kind: "array" });
  /** @type {any} */
  const value = await dropIn.get(source);
  const { shape, chunks } = source;
  const dtype = /** @type {"float32"} */ (source.dtype);
  const codecs = [{ name: "zstd", configuration: { level: 3 } }];
  async function writeOwn() {
    const array = await zarr.createArray(new Map(), { shape, chunks, dtype, codecs });
    await array.set(null, value);
    return array.store;
  }
  async function writeDropIn() {
    const array = await dropIn.create(dropIn.root(), { shape, chunkShape: chunks, dtype, codecs });
    await dropIn.set(array, null, value);
    return array.store;
  }
  /** @param {zarr.Store} store */
  async function check(store) {
    const { data } = await (await zarr.openArray(store)).get(null, { raw: true });
    await checkHash(data, workload.sha256);
  }
  return { "own API": { run: writeOwn, check }, "drop-in": { run: writeDropIn, check } };
}

/**
 * Every read of every store in memory, and a write of the stores that use plain zstd.
 * @param {import("./suites.mjs").SuiteOptions} options
 * @returns {Promise<Row[]>}
 */
export async function besideOwnApi({ workloads, loadStore, rounds }) {
  const rows = [];
  for (const store of new Set(workloads.map((workload) => workload.store))) {
    const map = await loadStore(store);
    for (const workload of workloads.filter((other) => other.store === store)) {
      const isWhole = workload.read === "all";
      const name = `${storeLabel(store)} ${workload.read}`;
      const ms = await race(readPair(workload, map), rounds);
      rows.push({ name, group: isWhole ? "whole reads" : "partial reads", ms });
      if (!isWhole || !/^(field|image-blosc)-zstd/.test(store)) continue;
      const writeMs = await race(await writePair(workload, map), rounds);
      rows.push({ name: `${storeLabel(store)} write`, group: "writes", ms: writeMs });
    }
  }
  return rows;
}

/**
 * The coordinates of an array's first chunks, in C order.
 * @param {{ shape: number[], chunks: number[] }} array
 */
function tilesOf({ shape, chunks }) {
  /** @type {number[][]} */
  let tiles = [[]];
  for (const [axis, length] of shape.entries()) {
    const positions = Array.from({ length: Math.ceil(length / chunks[axis]) }, (_, index) => index);
    tiles = tiles.flatMap((tile) => positions.map((position) => [...tile, position]));
  }
  return tiles.slice(0, MOST_TILES);
}

/**
 * Makes the calls a view at a time, and gives their results.
 * @template Item, Result
 * @param {Item[]} items
 * @param {(item: Item, options: { signal: AbortSignal }) => Promise<Result>} call
 */
async function viewByView(items, call) {
  const results = [];
  for (let first = 0; first < items.length; first += TILES_PER_VIEW) {
    const calls = items
      .slice(first, first + TILES_PER_VIEW)
      .map((item) => call(item, { signal: new AbortController().signal }));
    results.push(...(await Promise.all(calls)));
  }
  return results;
}

/**
 * A viewer's pattern: it opens the array, and for each view asks for all its tiles at once, each
 * with a signal of its own.
 * @param {any} library
 * @param {object} store
 * @returns {Promise<{ data: ArrayBufferView }[]>}
 */
async function viewTiles(library, store) {
  const array = await library.open(store, { kind: "array" });
  return viewByView(tilesOf(array), (tile, options) => array.getChunk(tile, options));
}

/** @param {{ data: ArrayBufferView }[]} tiles */
async function hashOfTiles(tiles) {
  const hashes = await Promise.all(tiles.map(({ data }) => sha256Of(data)));
  return hashes.join();
}

/**
 * The viewer's pattern in both libraries. The tiles must equal zarrita's.
 * @param {(library: any) => object} storeFor
 * @returns {Promise<Record<string, Contestant>>}
 */
async function tilePair(storeFor) {
  const expected = await hashOfTiles(await viewTiles(zarrita, storeFor(zarrita)));
  /** @param {{ data: ArrayBufferView }[]} tiles */
  async function check(tiles) {
    if ((await hashOfTiles(tiles)) !== expected) throw new Error("the tiles are not zarrita's");
  }
  return {
    zarrita: { run: () => viewTiles(zarrita, storeFor(zarrita)), check },
    "drop-in": { run: () => viewTiles(dropIn, storeFor(dropIn)), check },
  };
}

/**
 * A library's store for a URL. A viewer of shards does well to join its ranges, so these do.
 * @param {any} library
 * @param {string} url
 * @param {object} [options] Those of `FetchStore`.
 */
function httpStore(library, url, options) {
  const store = new library.FetchStore(url, options);
  return url.includes("sharded") ? library.withRangeCoalescing(store) : store;
}

/**
 * Repeats zarrita's requests and decodes nothing, which shows how much of the time is transport.
 * @param {string} url
 * @returns {Promise<Contestant>}
 */
async function requestsAlone(url) {
  /** @type {Request[]} */
  const requests = [];
  /** @param {Request} request */
  function record(request) {
    requests.push(request);
    return fetch(request);
  }
  await viewTiles(zarrita, httpStore(zarrita, url, { fetch: record }));
  const run = () =>
    viewByView(requests, async ({ url, method, headers }, { signal }) => {
      const response = await fetch(url, { method, headers, signal });
      return response.arrayBuffer();
    });
  return { run, check() {} };
}

/** @param {Workload[]} workloads */
const compressedStores = (workloads) =>
  new Set(workloads.map(({ store }) => store).filter((store) => !store.includes("raw")));

/**
 * The viewer's pattern on each compressed store, from a server and from memory.
 * @param {string} baseUrl Where the stores are served, with a trailing slash.
 * @param {import("./suites.mjs").SuiteOptions} options
 */
export async function tileViewer(baseUrl, { workloads, loadStore, rounds }) {
  /** @type {Record<"overHttp" | "inMemory", Row[]>} */
  const rows = { overHttp: [], inMemory: [] };
  for (const store of compressedStores(workloads)) {
    const name = storeLabel(store);
    const url = baseUrl + store;
    const served = await tilePair((library) => httpStore(library, url));
    served["requests alone"] = await requestsAlone(url);
    rows.overHttp.push({ name, group: "over HTTP", ms: await race(served, rounds) });
    const memory = memoryStore(await loadStore(store));
    const held = await tilePair(() => memory);
    rows.inMemory.push({ name, group: "in memory", ms: await race(held, rounds) });
  }
  return rows;
}
