// The entry `zarr-wasm/zarrita` beside the library's own API and beside zarrita. These run the same
// in Node and in a page.
import * as zarr from "zarr-wasm";
import * as dropIn from "zarr-wasm/zarrita";
import * as zarrita from "zarrita";
import { checkHash, race, sha256Of, storeLabel } from "./measure.mjs";

/** @import { Contestant, Row, Workload } from "./measure.mjs" */

/** A viewer asks for this many tiles at once, which is about what fills a screen. */
const TILES_PER_VIEW = 16;
const MOST_TILES = 128;

/** @param {Workload} workload */
const selectionOf = ({ selection }) =>
  selection.map((item) => (Array.isArray(item) ? dropIn.slice(item[0], item[1], item[2]) : item));

/**
 * The same read through both APIs. Each opens the array first.
 * @param {Workload} workload
 * @param {Map<string, Uint8Array>} map
 * @returns {Record<string, Contestant>}
 */
function readPair(workload, map) {
  const ownSelection = workload.selection.map((item) =>
    Array.isArray(item) ? zarr.slice(item[0], item[1], item[2]) : item,
  );
  /** @type {Contestant["check"]} */
  const check = ({ data }) => checkHash(data, workload.sha256);
  const readOwn = async () => (await zarr.openArray(map)).get(ownSelection);
  const readDropIn = async () =>
    dropIn.get(await dropIn.open(map, { kind: "array" }), selectionOf(workload));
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
  /** @type {Contestant["check"]} */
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
 * A viewer's pattern: it opens the array, and for each view asks for all its tiles at once, each
 * with a signal of its own.
 * @param {any} library
 * @param {string} url
 */
async function viewTiles(library, url) {
  const array = await library.open(new library.FetchStore(url), { kind: "array" });
  const tiles = tilesOf(array);
  const chunks = [];
  for (let first = 0; first < tiles.length; first += TILES_PER_VIEW) {
    const reads = tiles
      .slice(first, first + TILES_PER_VIEW)
      .map((tile) => array.getChunk(tile, { signal: new AbortController().signal }));
    chunks.push(...(await Promise.all(reads)));
  }
  return chunks;
}

/** @param {{ data: ArrayBufferView }[]} chunks */
async function hashOfChunks(chunks) {
  const hashes = await Promise.all(chunks.map(({ data }) => sha256Of(data)));
  return hashes.join();
}

/**
 * The viewer's pattern on each compressed store. The tiles must equal zarrita's.
 * @param {string} baseUrl Where the stores are served, with a trailing slash.
 * @param {{ workloads: Workload[], rounds: number }} options
 * @returns {Promise<Row[]>}
 */
export async function tileViewer(baseUrl, { workloads, rounds }) {
  const rows = [];
  for (const store of new Set(workloads.map((workload) => workload.store))) {
    if (store.includes("raw")) continue;
    const url = baseUrl + store;
    const expected = await hashOfChunks(await viewTiles(zarrita, url));
    /** @type {Contestant["check"]} */
    const check = async (chunks) => {
      if ((await hashOfChunks(chunks)) !== expected) throw new Error(`wrong tiles of ${store}`);
    };
    const contestants = {
      zarrita: { run: () => viewTiles(zarrita, url), check },
      "drop-in": { run: () => viewTiles(dropIn, url), check },
    };
    rows.push({ name: storeLabel(store), group: "tiles", ms: await race(contestants, rounds) });
  }
  return rows;
}
