// Store and array extensions, beside zarrita's.
import assert from "node:assert/strict";
import { test } from "node:test";
import ZarritaFileStore from "@zarrita/storage/fs";
import * as library from "zarr-wasm";
import * as ours from "zarr-wasm/zarrita";
import { count, isChunk, runPython, spyStore, tempFolder } from "../support/kit.mjs";
import { agreeWithLatest, agreeWithOlder, failureOf, smallArray } from "./differential.mjs";

const folder = tempFolder();
await runPython(
  `
  for version in (2, 3):
      group = zarr.create_group(f"{path}/v{version}", zarr_format=version, attributes={"n": 1})
      group.create_group("g").create_array("a", data=np.arange(4, dtype="i4"), attributes={"n": 2})
      zarr.consolidate_metadata(group.store)`,
  folder,
);

/** Opens and reads through a wrapper, and gives that with the keys that the store was asked for. */
async function readConsolidated(zarr, format, wrap) {
  const files = new ZarritaFileStore(`${folder}/${format}`);
  const asked = [];
  const store = await wrap({
    get(key) {
      asked.push(key);
      return files.get(key);
    },
  });
  asked.length = 0;
  const group = await zarr.open[format](store, { kind: "group" });
  const array = await zarr.open[format](group.resolve("g/a"), { kind: "array" });
  return [store.contents(), group.attrs, array.attrs, await zarr.get(array), asked];
}

test("consolidated metadata of both formats lists the nodes and opens them", async () => {
  for (const format of ["v2", "v3"]) {
    for (const name of ["withConsolidatedMetadata", "withMaybeConsolidatedMetadata"]) {
      await agreeWithLatest((zarr) => readConsolidated(zarr, format, zarr[name]));
    }
  }
  for (const name of ["withConsolidated", "tryWithConsolidated"]) {
    await agreeWithOlder((zarr) => readConsolidated(zarr, "v2", zarr[name]));
  }
});

test("without consolidated metadata, one wrapper fails and the other gives the store", async () => {
  const store = new ZarritaFileStore(`${folder}/v2`);
  const outcomes = async (insist, attempt, options) => [
    (await failureOf(() => insist(store, options))).message.includes("consolidated metadata"),
    (await attempt(store, options)) === store,
  ];
  await agreeWithLatest((zarr) =>
    outcomes(zarr.withConsolidatedMetadata, zarr.withMaybeConsolidatedMetadata, { format: "v3" }),
  );
  await agreeWithOlder((zarr) =>
    outcomes(zarr.withConsolidated, zarr.tryWithConsolidated, { metadataKey: "other" }),
  );
});

test("a store's failure is not taken for a lack of consolidated metadata", async () => {
  const store = { get: () => Promise.reject(new RangeError("no")) };
  await assert.rejects(ours.withMaybeConsolidatedMetadata(store), RangeError);
});

test("store extensions stack, add members, and are asynchronous only if a factory is", () =>
  agreeWithLatest(async (zarr) => {
    const log = [];
    const withLog = zarr.defineStoreExtension((inner, { name }) => ({
      get(key, options) {
        log.push(`${name} ${key}`);
        return inner.get(key, options);
      },
      get logged() {
        return log.length;
      },
    }));
    const withLabel = zarr.defineStoreExtension(async () => ({ label: "late" }));
    const { store: map } = await smallArray(zarr);
    const first = zarr.extendStore(map, (store) => withLog(store, { name: "inner" }));
    const pending = zarr.extendStore(first, withLabel, (store) =>
      withLog(store, { name: "outer" }),
    );
    const store = await pending;
    const value = await zarr.get(await zarr.open.v3(store), [1, 1]);
    const arePromises = [first instanceof Promise, pending instanceof Promise];
    return [value, log, arePromises, store.label, store.logged, store.size, "label" in store];
  }));

test("a store's array extensions are applied by open, the innermost first", () =>
  agreeWithLatest(async (zarr) => {
    const mapping = (change) =>
      zarr.defineStoreExtension(() => ({
        arrayExtensions: [
          zarr.defineArrayExtension((array) => ({
            async getChunk(coords) {
              const chunk = await array.getChunk(coords);
              return { ...chunk, data: chunk.data.map(change) };
            },
          })),
        ],
      }));
    const { store: map } = await smallArray(zarr);
    const store = zarr.extendStore(
      map,
      mapping((n) => n + 1),
      mapping((n) => n * 10),
    );
    const array = await zarr.open(store, { kind: "array" });
    const tagged = await zarr.extendArray(
      array,
      zarr.defineArrayExtension(async () => ({ tag: 1 })),
    );
    return [await zarr.get(tagged), tagged.tag, tagged.shape, tagged instanceof zarr.Array];
  }));

test("workers do not read past an extension of the library's own store", async () => {
  const files = new library.FileSystemStore(tempFolder());
  const shape = [1 << 20];
  const stored = await library.createArray(files, { shape, chunks: [1 << 16], dtype: "int32" });
  await stored.set(null, count(shape[0]));
  const hideChunks = ours.defineStoreExtension((inner) => ({
    get: async (key) => (isChunk(key) ? undefined : inner.get(key)),
  }));
  const { data } = await ours.get(await ours.open(hideChunks(files)));
  assert.ok(data.every((value) => value === 0));
});

test("the byte cache makes each request once, under the same keys", () =>
  agreeWithLatest(async (zarr) => {
    const outcomes = [];
    for (const keyFor of [undefined, (path, range) => (range ? undefined : `whole ${path}`)]) {
      const inner = spyStore(new Map([["/a", count(9, Uint8Array)]]));
      const cache = new Map();
      const store = zarr.withByteCaching(inner, { cache, keyFor });
      for (let round = 0; round < 2; round++) {
        outcomes.push(await store.get("/a"), await store.get("/absent"));
        outcomes.push(await store.getRange("/a", { offset: 1, length: 2 }));
        outcomes.push(await store.getRange("/a", { suffixLength: 2 }));
      }
      outcomes.push(cache, inner.log.length);
    }
    return outcomes;
  }));

test("range coalescing makes the same requests and reports", () =>
  agreeWithLatest(async (zarr) => {
    const inner = spyStore(new Map([["/a", count(200, Uint8Array)]]));
    const reports = [];
    const onFlush = (report) => reports.push(report);
    const store = zarr.withRangeCoalescing(inner, { coalesceSize: 10, onFlush });
    const ranges = [100, 0, 2, 14, 29].map((offset) => ({ offset, length: 4 }));
    const answers = await Promise.all([
      ...ranges.map((range) => store.getRange("/a", range)),
      store.getRange("/a", { suffixLength: 3 }),
      store.getRange("/absent", ranges[0]),
    ]);
    const refusal = await failureOf(() => zarr.withRangeCoalescing(new Map()));
    return [answers, reports, inner.log.map(({ key, args }) => [key, args[0]]), refusal.name];
  }));

test("aborting one of the joined requests leaves the others, and aborting all ends it", async () => {
  const inner = spyStore(new Map([["/a", count(9, Uint8Array)]]));
  const store = ours.withRangeCoalescing(inner);
  const read = (offset, signal) => store.getRange("/a", { offset, length: 1 }, { signal });
  const aborted = AbortSignal.abort("enough");
  const [first, second] = await Promise.allSettled([read(0, aborted), read(1)]);
  assert.deepEqual([first.reason, second.value], ["enough", Uint8Array.of(1)]);
  await Promise.allSettled([read(0, aborted), read(1, aborted)]);
  assert.deepEqual(
    inner.log.map(({ args }) => args[1].signal.aborted),
    [false, true],
  );
});
