// An array of 4,608 chunks of 3.6 KB beside zarrita, where the cost of each chunk and call decides.
import { copyFileSync, mkdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import ZarritaFileStore from "@zarrita/storage/fs";
import * as zarr from "zarr-wasm";
import * as zarrita from "zarrita";
import { root } from "../scripts/shell.mjs";
import { checkHash, mapValues, race } from "./measure.mjs";
import { inPlainChromium } from "./plain-browser.mjs";
import { printDuels } from "./report.mjs";
import { startServerProcess } from "./server.mjs";
import { httpRead, openWithZarrita, singleElements, wholeRead } from "./small-suites.mjs";
import { jobStoreFolder, keysOf, loadStore, storedBytes } from "./workloads.mjs";

/**
 * @typedef {object} Setting
 * @property {string} path The folder of small.zarr.
 * @property {import("./small-suites.mjs").Expected} expected
 * @property {number} rounds
 */

/** @typedef {(setting: Setting) => Promise<Omit<import("./measure.mjs").Duel, "name">>} Timing */

const scratchFolder = join(root, ".cache", "small");

/** @type {Timing} */
async function readFromDisk({ path, expected, rounds }) {
  const theirs = new ZarritaFileStore(path);
  return { ms: await race(wholeRead(expected, { ours: path, theirs }), rounds) };
}

/** @type {Timing} */
async function readFromMap({ path, expected, rounds }) {
  const map = await loadStore(path);
  return { ms: await race(wholeRead(expected, { ours: map, theirs: map }), rounds) };
}

/** @type {Timing} */
async function readElements({ path, expected, rounds }) {
  return { ms: await race(singleElements(expected, await loadStore(path)), rounds) };
}

/**
 * zarrita runs both with a queue and without, and the better of its two times counts.
 * @type {Timing}
 */
async function readOverHttp({ path, expected, rounds }) {
  const server = await startServerProcess(path);
  try {
    const theirs = new zarrita.FetchStore(server.url);
    const unqueued = wholeRead(expected, { ours: server.url, theirs }).zarrita;
    const ms = await race({ ...httpRead(expected, server.url), unqueued }, rounds);
    return { ms: { zarrita: Math.min(ms.zarrita, ms.unqueued), "zarr-wasm": ms["zarr-wasm"] } };
  } finally {
    server.stop();
  }
}

/**
 * Each run opens a fresh folder that holds only zarr-python's metadata, and writes every value.
 * zarrita reads back what both libraries have written.
 * @type {Timing}
 */
async function writeToDisk({ path, expected, rounds }) {
  /** @param {string} folder */
  const readBack = async (folder) =>
    zarrita.get(await openWithZarrita(new ZarritaFileStore(folder)));
  /** @type {any} */
  const value = await readBack(path);

  /**
   * @param {string} folder
   * @param {(folder: string) => Promise<unknown>} write
   * @returns {import("./measure.mjs").Contestant}
   */
  const writer = (folder, write) => ({
    before() {
      rmSync(folder, { recursive: true, force: true });
      mkdirSync(folder, { recursive: true });
      copyFileSync(join(path, "zarr.json"), join(folder, "zarr.json"));
    },
    run: () => write(folder),
    async check() {
      const { data } = await readBack(folder);
      await checkHash(/** @type {Float32Array} */ (data), expected.sha256);
    },
  });
  const folders = {
    zarrita: join(scratchFolder, "theirs"),
    "zarr-wasm": join(scratchFolder, "ours"),
  };
  const contestants = {
    zarrita: writer(folders.zarrita, async (folder) => {
      await zarrita.set(await openWithZarrita(new ZarritaFileStore(folder)), null, value);
    }),
    "zarr-wasm": writer(folders["zarr-wasm"], async (folder) => {
      const array = await zarr.openArray(folder);
      await array.set(null, value);
    }),
  };
  const ms = await race(contestants, rounds);
  const bytes = mapValues(folders, storedBytes);
  rmSync(scratchFolder, { recursive: true });
  return { ms, bytes };
}

/**
 * @param {import("./small-page.mjs").SmallJob["read"]} read
 * @returns {Timing}
 */
function readInChromium(read) {
  return async ({ path, expected, rounds }) => {
    const job = { read, path: "/small", keys: keysOf(path), expected };
    const call = { module: "bench/small-page.mjs", name: "raceSmallRead", args: [job, rounds] };
    return { ms: await inPlainChromium(call, { "/small/": path }) };
  };
}

/** @type {Record<string, Timing>} */
const ROWS = {
  "Node, read from disk": readFromDisk,
  "Node, read from a Map": readFromMap,
  "Node, write to disk": writeToDisk,
  "Node, 2,000 single elements": readElements,
  "Node, read over HTTP": readOverHttp,
  "Chromium, read from a Map": readInChromium("map"),
  "Chromium, read over HTTP": readInChromium("http"),
  "Chromium, read from IndexedDB": readInChromium("indexedDB"),
};

/**
 * Prints the times of the rows whose names match `only`.
 * @param {{ only: RegExp, rounds: number }} options
 */
export async function smallSection({ only, rounds }) {
  const folder = jobStoreFolder();
  const expected = JSON.parse(readFileSync(join(folder, "small.json"), "utf8"));
  const setting = { path: join(folder, "small.zarr"), expected, rounds };
  zarr.configure({ workers: undefined });
  const rows = [];
  for (const [name, time] of Object.entries(ROWS)) {
    if (only.test(name)) rows.push({ name, ...(await time(setting)) });
  }
  printDuels("4,608 chunks of 3.6 KB beside zarrita", "zarrita", rows);
}
