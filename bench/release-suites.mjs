// Reads and writes of several builds of the library, which run the same in Node and in a page.
import { MAX_LONG_ROUNDS, race, storeLabel } from "./measure.mjs";
import {
  checkWritten,
  memoryStore,
  prepareWrite,
  readChecker,
  toSelection,
  warmUp,
  writeWorkloads,
} from "./suites.mjs";

/** @import { Contestant, Library, Row } from "./measure.mjs" */
/** @import { SuiteOptions } from "./suites.mjs" */

/**
 * Imports each build. Every one has its own wasm instance, settings and workers.
 * @param {Record<string, string>} libraryUrls
 */
export async function importLibraries(libraryUrls) {
  /** @type {Record<string, Library>} */
  const libraries = {};
  for (const [name, url] of Object.entries(libraryUrls)) libraries[name] = await import(url);
  return libraries;
}

/**
 * Races the builds at one piece of work, once their workers have started.
 * @param {Record<string, Library>} libraries
 * @param {number} rounds
 * @param {(library: Library) => Promise<Contestant>} prepare
 */
async function raceLibraries(libraries, rounds, prepare) {
  /** @type {Record<string, Contestant>} */
  const contestants = {};
  for (const [name, library] of Object.entries(libraries)) {
    contestants[name] = await prepare(library);
    await warmUp(contestants[name].run);
  }
  return race(contestants, rounds);
}

/**
 * Times every read.
 * @param {Record<string, Library>} libraries
 * @param {SuiteOptions} options
 * @param {(store: string) => string} [pathOf] Reads from this folder rather than from memory.
 */
export async function compareReads(libraries, { workloads, loadStore, rounds }, pathOf) {
  /** @type {Row[]} */
  const rows = [];
  for (const storeName of new Set(workloads.map(({ store }) => store))) {
    const source = pathOf ? pathOf(storeName) : memoryStore(await loadStore(storeName));
    for (const workload of workloads.filter(({ store }) => store === storeName)) {
      const ms = await raceLibraries(libraries, rounds, async (library) => {
        const array = await library.openArray(source);
        const run = () => array.get(toSelection(workload.selection, library));
        return { run, check: readChecker(workload) };
      });
      rows.push({ name: `${storeLabel(storeName)} ${workload.read}`, group: "read", ms });
    }
  }
  return rows;
}

/**
 * Times every write into memory. The first build reads back what each has written.
 * @param {Record<string, Library>} libraries
 * @param {SuiteOptions} options
 */
export async function compareWrites(libraries, { workloads, loadStore, rounds }) {
  const [reader] = Object.values(libraries);
  const writeRounds = Math.min(rounds, MAX_LONG_ROUNDS);
  /** @type {Row[]} */
  const rows = [];
  for (const workload of writeWorkloads(workloads)) {
    const original = await loadStore(workload.store);
    const ms = await raceLibraries(libraries, writeRounds, async (library) => {
      const { write } = await prepareWrite(library, original);
      return { run: write, check: (map) => checkWritten(reader, map, workload) };
    });
    rows.push({ name: storeLabel(workload.store), group: "write", ms });
  }
  return rows;
}
