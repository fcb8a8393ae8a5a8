// What the library is asked to do inside each runtime. Arguments and results are JSON, and
// ../checks.mjs has the expected results.
import * as zarr from "zarr-wasm";
import { checkCorpus } from "../../corpus/check.mjs";
import { checkStore } from "../../support/conformance.mjs";

const count = (length) => Int32Array.from({ length }, (_, index) => index);
const isCount = (data, length) => data.length === length && data.every((value, at) => value === at);
const valuesOf = async (array) => Array.from((await array.get()).data);

/** Opens the store that a place such as `{ kind: "folder", name: "/tmp/a" }` describes. */
async function storeAt({ kind, name }) {
  if (kind === "memory") return new zarr.MemoryStore();
  if (kind === "folder") return new zarr.FileSystemStore(name);
  if (kind === "http") return new zarr.FetchStore(name);
  if (kind === "IndexedDB") return new zarr.IndexedDBStore(name);
  const opfs = await navigator.storage.getDirectory();
  return new zarr.DirectoryStore(await opfs.getDirectoryHandle(name, { create: true }));
}

/** Runs `work` with two workers, and says whether one of them has answered a task. */
async function withWorkers(work) {
  const threads = globalThis.process?.getBuiltinModule("worker_threads");
  const { prototype } = threads?.Worker ?? Worker;
  const { postMessage } = prototype;
  const watched = new Set();
  let usedWorkers = false;
  const onReply = (reply) => {
    usedWorkers ||= reply.kind === "reply" && !reply.isStoreUnreachable;
  };
  prototype.postMessage = function (...args) {
    if (!watched.has(this) && threads) this.prependListener("message", onReply);
    else if (!watched.has(this)) this.addEventListener("message", ({ data }) => onReply(data));
    watched.add(this);
    return postMessage.apply(this, args);
  };
  zarr.configure({ workers: 2 });
  try {
    return { isRight: await work(), usedWorkers };
  } finally {
    prototype.postMessage = postMessage;
    zarr.configure({ workers: undefined });
  }
}

export async function readCorpus(url) {
  const cases = await (await fetch(`${url}cases.json`)).json();
  return checkCorpus(cases, (store) => url + store.split("/").map(encodeURIComponent).join("/"));
}

export async function conform(place) {
  await checkStore(await storeAt(place), { writable: true, lists: place.kind !== "http" });
  return "conforms";
}

/** Chunks of 8 MiB are too large for the calling thread, so they wait for a worker. */
export async function writeAndReadInWorkers(place) {
  const length = 1 << 22;
  const layout = { shape: [length], chunks: [length / 2], dtype: "int32", compressor: "blosc" };
  const array = await zarr.createArray(await storeAt(place), layout);
  const write = await withWorkers(() => array.set(null, count(length)).then(() => true));
  const read = await withWorkers(async () => isCount((await array.get()).data, length));
  return { write, read };
}

/** Columns become rows, within a budget that takes an intermediate array. */
export async function rechunk(sourcePlace, targetPlace, tempPlace) {
  const layout = { shape: [200, 200], chunks: [200, 4], dtype: "int32" };
  const source = await zarr.createArray(await storeAt(sourcePlace), layout);
  await source.set(null, count(200 * 200));
  const temp = tempPlace ? await storeAt(tempPlace) : undefined;
  const options = { chunks: [4, 200], maxMem: "60KB", temp };
  const copy = await zarr.rechunk(source, await storeAt(targetPlace), options);
  return { chunks: copy.chunks, isRight: isCount((await copy.get()).data, 200 * 200) };
}

export async function saveAndSelectDataset(place) {
  const store = await storeAt(place);
  const rainOn = (day, values) =>
    zarr.dataset({
      variables: { rain: { dims: ["time", "site"], data: Float32Array.from(values) } },
      coords: { time: [new Date(day)], site: ["Ås", "Bø"] },
    });
  const encoding = { rain: { dtype: "int16", scaleFactor: 0.5, fillValue: -1 } };
  await rainOn("2024-01-01", [1.5, Number.NaN]).save(store, { encoding });
  await rainOn("2024-01-02", [0, 4]).save(store, { appendDim: "time" });
  const saved = await zarr.openDataset(store);
  const site = await saved.sel({ site: "Bø" });
  const day = await saved.sel({ time: "2024-01-02" });
  return [
    String(await valuesOf(site.variable("rain"))),
    String(await valuesOf(day.variable("rain"))),
  ];
}

export async function compute(place) {
  const layout = { shape: [1000, 1000], chunks: [250, 1000], dtype: "int32" };
  const a = await zarr.createArray(await storeAt(place), layout);
  await a.set(null, count(1000 * 1000));
  const rowMeans = await valuesOf(zarr.expr("2 * a + 1", { a }).mean(1));
  return { first: rowMeans[0], last: rowMeans[999], quartile: await a.quantile([0.25]) };
}

export async function overwriteMoveAndExport(place) {
  const store = await storeAt(place);
  const group = await zarr.createGroup(store);
  for (const value of [1, 2]) {
    const options = { shape: [4], chunks: [2], dtype: "int8", overwrite: true };
    await (await group.createArray("first", options)).set(null, value);
  }
  await zarr.copy(await group.openArray("first"), store, { path: "second" });
  await zarr.copy(await group.openArray("first"), store, { path: "second", overwrite: true });
  await group.move("second", "third");
  await group.delete("first");
  const zip = await new Response(await zarr.exportZip(store)).blob();
  const zipped = await zarr.openGroup(new zarr.ZipStore(zip));
  const names = (await zipped.members()).map(({ name }) => name);
  return { names, values: await valuesOf(await zipped.openArray("third")) };
}

export async function createSharedArrays(place, length) {
  const store = await storeAt(place);
  await zarr.createArray(store, { path: "cells", shape: [length], dtype: "int32" });
  await zarr.createArray(store, { path: "log", shape: [0], chunks: [7], dtype: "int32" });
}

/** Each position goes into one chunk that all writers share, and onto the end of a log. */
export async function writeShared(place, positions) {
  const store = await storeAt(place);
  const cells = await zarr.openArray(store, { path: "cells" });
  const log = await zarr.openArray(store, { path: "log" });
  for (const position of positions) {
    await Promise.all([cells.set([position], position + 1), log.append(position + 1)]);
  }
}

export async function readShared(place) {
  const store = await storeAt(place);
  const read = async (path) => valuesOf(await zarr.openArray(store, { path }));
  return { cells: await read("cells"), log: (await read("log")).sort((a, b) => a - b) };
}

export async function readElement(url, selection) {
  return (await zarr.openArray(url)).get(selection);
}

export async function readAll(url) {
  return valuesOf(await zarr.openArray(url));
}

/** The code and the message of a write's failure in a browser that cannot write files. */
export async function writeWithoutCreateWritable(place) {
  const { prototype } = FileSystemFileHandle;
  const { createWritable } = prototype;
  delete prototype.createWritable;
  try {
    await zarr.createGroup(await storeAt(place));
    return "it was written";
  } catch ({ code, message }) {
    return `${code}: ${message}`;
  } finally {
    prototype.createWritable = createWritable;
  }
}

export async function useValuesOfIframe() {
  const { useValuesOf } = await import("../../support/realms.mjs");
  const frame = document.body.appendChild(document.createElement("iframe"));
  return useValuesOf(frame.contentWindow).finally(() => frame.remove());
}
