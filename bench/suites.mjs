// Reads and writes in memory beside zarrita, which run the same in Node and in a page.
import * as zarr from "zarr-wasm";
import * as zarrita from "zarrita";
import { checkHash, MAX_LONG_ROUNDS, race, storeLabel } from "./measure.mjs";

/** @import { Contestant, Library, Row, Workload } from "./measure.mjs" */
/** @typedef {Map<string, Uint8Array>} StoreMap */

/**
 * @typedef {object} SuiteOptions
 * @property {Workload[]} workloads
 * @property {(store: string) => Promise<StoreMap>} loadStore Reads a whole store into memory.
 * @property {number} rounds
 */

const WARM_UP_MS = 150;

/**
 * The store that every library gets: a Map, with the ranges that zarrita needs for shards.
 * @param {StoreMap} map
 */
export function memoryStore(map) {
  return {
    /** @param {string} key */
    async get(key) {
      return map.get(key);
    },
    /**
     * @param {string} key
     * @param {zarr.ByteRange} range
     */
    async getRange(key, range) {
      const bytes = map.get(key);
      if ("suffixLength" in range) return bytes?.subarray(-range.suffixLength);
      return bytes?.subarray(range.offset, range.offset + range.length);
    },
  };
}

/**
 * A workload's selection, with the slices of one library.
 * @param {Workload["selection"]} selection
 * @param {{ slice: (start: number, stop: number, step: number) => any }} library
 */
export const toSelection = (selection, library) =>
  selection.map((entry) =>
    Array.isArray(entry) ? library.slice(entry[0], entry[1], entry[2]) : entry,
  );

/**
 * A contestant's `check` for the result of a read.
 * @param {Workload} workload
 * @returns {(result: { data: ArrayBufferView }) => Promise<void>}
 */
export function readChecker({ sha256 }) {
  return ({ data }) => checkHash(data, sha256);
}

/**
 * Repeats a run for a moment, untimed, so that the workers that it uses have started.
 * @param {Contestant["run"]} run
 */
export async function warmUp(run) {
  const start = performance.now();
  while (performance.now() - start < WARM_UP_MS) await run();
}

/**
 * Two contestants: zarr-wasm with its default settings, and on one thread.
 * @param {Omit<Contestant, "before">} contestant
 * @returns {Record<string, Contestant>}
 */
export function bothSettings({ run, check }) {
  // Turning workers off stops them, so they need starting again before each timed run.
  const restartWorkers = () => {
    zarr.configure({ workers: undefined });
    return warmUp(run);
  };
  return {
    default: { before: restartWorkers, run, check },
    "workers: 0": { before: () => zarr.configure({ workers: 0 }), run, check },
  };
}

/**
 * The summary that a read counts towards.
 * @param {Workload} workload
 */
export function readGroupOf({ store, read }) {
  if (store.includes("raw")) return "uncompressed";
  return read === "all" ? "whole" : "partial";
}

/**
 * Times every read.
 * @param {SuiteOptions} options
 * @param {(store: any) => Promise<(selection: any[]) => Promise<any>>} [openFizarrita] Adds
 *   fizarrita as a contestant, by giving its read function for a store.
 */
export async function reads({ workloads, loadStore, rounds }, openFizarrita) {
  /** @type {Row[]} */
  const rows = [];
  for (const storeName of new Set(workloads.map(({ store }) => store))) {
    const store = memoryStore(await loadStore(storeName));
    const ours = await zarr.openArray(store);
    const theirs = await zarrita.open(store, { kind: "array" });
    // fizarrita cannot read shards.
    const fizarrita = ours.shards ? undefined : await openFizarrita?.(store);
    for (const workload of workloads.filter(({ store }) => store === storeName)) {
      const { read, selection } = workload;
      const check = readChecker(workload);
      /** @type {Record<string, Contestant>} */
      const contestants = {
        zarrita: { run: () => zarrita.get(theirs, toSelection(selection, zarrita)), check },
        ...bothSettings({ run: () => ours.get(toSelection(selection, zarr)), check }),
      };
      if (fizarrita) {
        contestants.fizarrita = { run: () => fizarrita(toSelection(selection, zarrita)), check };
      }
      const ms = await race(contestants, rounds);
      rows.push({ name: `${storeLabel(storeName)} ${read}`, group: readGroupOf(workload), ms });
    }
  }
  return rows;
}

/**
 * The workloads that are also written: whole zstd and Blosc arrays. zarrita cannot write shards.
 * @param {Workload[]} workloads
 */
export const writeWorkloads = (workloads) =>
  workloads.filter(
    ({ store, read }) => read === "all" && /zstd|blosc/.test(store) && !/shard/.test(store),
  );

/**
 * Reads an array, to write it again with the settings that zarr-python used. `write` does that
 * into a fresh Map.
 * @param {Library} library
 * @param {StoreMap} original
 */
export async function prepareWrite(library, original) {
  const source = await library.openArray(original);
  const value = await source.get();
  // v2 has `compressor`. In v3, the compressor follows the `bytes` codec.
  const { compressor, codecs } = /** @type {any} */ (source.metadata);
  const options = {
    shape: source.shape,
    chunks: source.chunks,
    dtype: source.dtype.name,
    compressor: compressor ?? codecs[1],
  };
  async function write() {
    /** @type {StoreMap} */
    const map = new Map();
    const array = await library.createArray(map, options);
    await array.set(null, value);
    return map;
  }
  return { value, options, write };
}

/**
 * Throws unless a written store holds the workload's values.
 * @param {Library} library The build that reads it back.
 * @param {StoreMap} map
 * @param {Workload} workload
 */
export async function checkWritten(library, map, { sha256 }) {
  const array = await library.openArray(map);
  const { data } = await array.get(null, { raw: true });
  await checkHash(data, sha256);
}

/** @param {StoreMap} map */
function storedChunkBytes(map) {
  const chunks = [...map].filter(([key]) => /\d$/.test(key));
  return chunks.reduce((sum, [, bytes]) => sum + bytes.length, 0);
}

/** Blosc's shuffles by their names in v3. A shuffle's number in v2 is its position here. */
const BLOSC_SHUFFLES = ["noshuffle", "shuffle", "bitshuffle"];

/**
 * The bytes of `zarr.json` with Blosc's shuffle as a number. zarrita does not shuffle if it gets
 * the name, and would then do other work than zarr-wasm.
 * @param {object} metadata
 */
function documentForZarrita(metadata) {
  const text = JSON.stringify(metadata, (key, value) =>
    key === "shuffle" ? BLOSC_SHUFFLES.indexOf(value) : value,
  );
  return new TextEncoder().encode(text);
}

/**
 * Times every write, and measures what each library stores.
 * @param {SuiteOptions} options
 */
export async function writes({ workloads, loadStore, rounds }) {
  /** @type {Row[]} */
  const rows = [];
  for (const workload of writeWorkloads(workloads)) {
    const original = await loadStore(workload.store);
    const { value, options, write } = await prepareWrite(zarr, original);
    const { metadata } = await zarr.createArray(new Map(), options);
    const validDocument = new TextEncoder().encode(JSON.stringify(metadata));
    const writeWithZarrita = async () => {
      const map = new Map([["/zarr.json", documentForZarrita(metadata)]]);
      const array = await zarrita.open(map, { kind: "array" });
      await zarrita.set(array, null, /** @type {any} */ (value));
      return map.set("/zarr.json", validDocument);
    };

    /** @type {Record<string, number>} */
    const bytes = { "zarr-python": storedChunkBytes(original) };
    /** @type {(writer: string) => Contestant["check"]} */
    const measureAndCheck = (writer) => (map) => {
      bytes[writer] = storedChunkBytes(map);
      return checkWritten(zarr, map, workload);
    };
    const contestants = {
      zarrita: { run: writeWithZarrita, check: measureAndCheck("zarrita") },
      ...bothSettings({ run: write, check: measureAndCheck("zarr-wasm") }),
    };
    const ms = await race(contestants, Math.min(rounds, MAX_LONG_ROUNDS));
    rows.push({ name: storeLabel(workload.store), group: "write", ms, bytes });
  }
  return rows;
}
