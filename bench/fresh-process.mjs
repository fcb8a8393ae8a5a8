// Measurements of reads that need a process to themselves. Each prints its result as JSON.
// Usage: node --expose-gc fresh-process.mjs peak|repeated|start STORE [ARGUMENT]
import { peakResident } from "./resident.mjs";

const SMALL_READS = 10_000;
const READS_PER_SAMPLE = 2500;

/**
 * The peak resident memory of a whole read by zarrita, beyond its result.
 * @param {string} path
 */
async function peakOfZarrita(path) {
  const zarrita = await import("zarrita");
  const { default: FileSystemStore } = await import("@zarrita/storage/fs");
  const residentBefore = process.memoryUsage.rss();
  const array = await zarrita.open(new FileSystemStore(path), { kind: "array" });
  const { data } = await zarrita.get(array);
  return peakResident() - residentBefore - /** @type {Float32Array} */ (data).byteLength;
}

/**
 * The peak resident memory of a whole read, beyond its result.
 * @param {string} path
 * @param {string} reader "folder", "wrapper" for a user's own store around it, or "zarrita".
 */
async function peak(path, reader) {
  if (reader === "zarrita") return peakOfZarrita(path);
  const zarr = await import("zarr-wasm");
  const files = new zarr.FileSystemStore(path);
  const wrapper = { get: (/** @type {string} */ key) => files.get(key) };
  const residentBefore = process.memoryUsage.rss();
  const array = await zarr.openArray(reader === "wrapper" ? wrapper : files);
  const { data } = await array.get(null, { raw: true });
  return peakResident() - residentBefore - data.length;
}

/**
 * Samples of the memory in use during many small reads, as text.
 * @param {string} path
 */
async function repeated(path) {
  const zarr = await import("zarr-wasm");
  const array = await zarr.openArray(path);
  const samples = [];
  for (let read = 1; read <= SMALL_READS; read++) {
    await array.get([read % 256, (read * 7) % 256, zarr.slice(20, 40)]);
    if (read % READS_PER_SAMPLE > 0) continue;
    globalThis.gc?.();
    const { rss, heapUsed, external } = process.memoryUsage();
    const live = ((heapUsed + external) / 1e6).toFixed(1);
    samples.push(`${live} MB live, ${(rss / 1e6).toFixed(0)} MB resident`);
  }
  return samples;
}

/**
 * @param {string} path
 * @param {string} library
 */
async function importAndReadFirstValue(path, library) {
  if (library === "zarrita") {
    const zarrita = await import("zarrita");
    const { default: FileSystemStore } = await import("@zarrita/storage/fs");
    const array = await zarrita.open(new FileSystemStore(path), { kind: "array" });
    return zarrita.get(array, [0, 0, 0]);
  }
  const zarr = await import(library);
  const array = await zarr.openArray(path);
  return array.get([0, 0, 0]);
}

/**
 * The first value of an array, and the milliseconds from the import until it is read.
 * @param {string} path
 * @param {string} library "zarrita", "zarr-wasm", or the URL of a build of zarr-wasm.
 */
async function start(path, library) {
  const begin = performance.now();
  const value = await importAndReadFirstValue(path, library);
  return { ms: performance.now() - begin, value };
}

/** @type {Record<string, (path: string, argument: string) => Promise<unknown>>} */
const MEASUREMENTS = { peak, repeated, start };
const [measurement, path, argument] = process.argv.slice(2);
console.log(JSON.stringify(await MEASUREMENTS[measurement](path, argument)));
