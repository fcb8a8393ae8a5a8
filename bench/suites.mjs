// The comparisons with zarrita, which run the same in Node and in a page.
import * as zarr from "zarr-wasm";
import * as zarrita from "zarrita";
import { checkHash, race } from "./measure.mjs";

/** @typedef {import("./measure.mjs").Workload} Workload */
/** @typedef {import("./measure.mjs").Contestant} Contestant */
/** @typedef {import("./measure.mjs").Row} Row */
/** @typedef {{ workloads: Workload[], load: (store: string) => Promise<Map<string, Uint8Array>>, rounds: number }} Setting */

/**
 * Both libraries get the same store: a Map, with the ranges that zarrita needs for shards.
 * @param {Map<string, Uint8Array>} map
 */
export function memoryStore(map) {
  return {
    get: async (/** @type {string} */ key) => map.get(key),
    getRange: async (/** @type {string} */ key, /** @type {zarr.ByteRange} */ range) =>
      "suffixLength" in range
        ? map.get(key)?.subarray(-range.suffixLength)
        : map.get(key)?.subarray(range.offset, range.offset + range.length),
  };
}

/**
 * @param {Workload["selection"]} selection
 * @param {{ slice: (start: number, stop: number, step: number) => any }} library
 */
export const select = (selection, library) =>
  selection.map((entry) =>
    Array.isArray(entry) ? library.slice(entry[0], entry[1], entry[2]) : entry,
  );

/**
 * zarr-wasm with its default settings, and on one thread.
 * @param {Omit<Contestant, "before">} contestant
 * @returns {Record<string, Contestant>}
 */
export function bothSettings({ run, check }) {
  const warm = async () => {
    // Turning workers off stops them, so runs that are not timed start them again.
    zarr.configure({ workers: undefined });
    const start = performance.now();
    while (performance.now() - start < 150) await run();
  };
  return {
    default: { before: warm, run, check },
    "workers: 0": { before: () => zarr.configure({ workers: 0 }), run, check },
  };
}

/**
 * @param {Setting} setting
 * @param {(store: any) => Promise<(selection: any[]) => Promise<any>>} [openFizarrita]
 */
export async function reads({ workloads, load, rounds }, openFizarrita) {
  /** @type {Row[]} */
  const rows = [];
  for (const name of new Set(workloads.map(({ store }) => store))) {
    const store = memoryStore(await load(name));
    const [ours, theirs] = [
      await zarr.openArray(store),
      await zarrita.open(store, { kind: "array" }),
    ];
    // fizarrita cannot read shards.
    const fizarrita = ours.shards ? undefined : await openFizarrita?.(store);
    for (const { read, selection, sha256 } of workloads.filter(
      (workload) => workload.store === name,
    )) {
      const check = (/** @type {{ data: ArrayBufferView }} */ { data }) => checkHash(data, sha256);
      const contestants = {
        zarrita: { run: () => zarrita.get(theirs, select(selection, zarrita)), check },
        ...bothSettings({ run: () => ours.get(select(selection, zarr)), check }),
        ...(fizarrita && {
          fizarrita: { run: () => fizarrita(select(selection, zarrita)), check },
        }),
      };
      const group = name.includes("raw") ? "uncompressed" : read === "all" ? "whole" : "partial";
      rows.push({
        name: `${name.replace(".zarr", "")} ${read}`,
        group,
        ms: await race(contestants, rounds),
      });
    }
  }
  return rows;
}

/** @param {Map<string, Uint8Array>} map */
const chunkBytes = (map) =>
  [...map].reduce((sum, [key, bytes]) => sum + (/\d$/.test(key) ? bytes.length : 0), 0);

/**
 * Writes each zstd and Blosc workload again with the settings that zarr-python used. zarrita cannot write shards.
 * @param {Setting} setting
 */
export async function writes({ workloads, load, rounds }) {
  /** @type {Row[]} */
  const rows = [];
  for (const { store: name, sha256 } of workloads.filter(
    ({ store, read }) => read === "all" && /zstd|blosc/.test(store) && !/shard/.test(store),
  )) {
    const original = await load(name);
    const source = await zarr.openArray(original);
    const value = await source.get();
    const { compressor, codecs } = /** @type {any} */ (source.metadata);
    const options = {
      shape: source.shape,
      chunks: source.chunks,
      dtype: source.dtype.name,
      compressor: compressor ?? codecs[1],
    };
    const template = await zarr.createArray(new Map(), options);
    const checkStore = async (/** @type {Map<string, Uint8Array>} */ map) =>
      checkHash((await (await zarr.openArray(map)).get(null, { raw: true })).data, sha256);
    /** @type {Record<string, number>} */
    const bytes = { "zarr-python": chunkBytes(original) };
    const checkAs =
      (/** @type {string} */ writer) => (/** @type {Map<string, Uint8Array>} */ map) => {
        bytes[writer] = chunkBytes(map);
        return checkStore(map);
      };
    const ours = async () => {
      const map = new Map();
      await (await zarr.createArray(map, options)).set(null, value);
      return map;
    };
    const theirs = async () => {
      const map = new Map([
        ["/zarr.json", new TextEncoder().encode(JSON.stringify(template.metadata))],
      ]);
      await zarrita.set(
        await zarrita.open(map, { kind: "array" }),
        null,
        /** @type {any} */ (value),
      );
      return map;
    };
    const contestants = {
      zarrita: { run: theirs, check: checkAs("zarrita") },
      ...bothSettings({ run: ours, check: checkAs("zarr-wasm") }),
    };
    rows.push({
      name: name.replace(".zarr", ""),
      group: "write",
      ms: await race(contestants, Math.min(rounds, 3)),
      bytes,
    });
  }
  return rows;
}
