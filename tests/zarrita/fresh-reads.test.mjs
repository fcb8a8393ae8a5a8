// Store extensions must not hide what is stored now, nor what the store has thrown.
import assert from "node:assert/strict";
import { test } from "node:test";
import * as library from "zarr-wasm";
import * as ours from "zarr-wasm/zarrita";
import { encodeJson } from "../support/kit.mjs";

/** An array of three elements in a chunk of four, and a handle on its consolidated copy. */
async function consolidatedArray() {
  const store = new Map();
  const array = await library.createArray(store, {
    path: "a",
    shape: [3],
    chunks: [4],
    dtype: "uint8",
  });
  await array.set(null, 1);
  const metadata = { a: JSON.parse(Buffer.from(store.get("/a/zarr.json"))) };
  const consolidated = { kind: "inline", must_understand: false, metadata };
  const top = { zarr_format: 3, node_type: "group", consolidated_metadata: consolidated };
  store.set("/zarr.json", encodeJson(top));
  const listable = await ours.withConsolidatedMetadata(store);
  return { store, array, handle: await ours.open(ours.root(listable).resolve("a")) };
}

test("a write through consolidated metadata keeps what was appended since", async () => {
  const { array, handle } = await consolidatedArray();
  await array.resize([4]);
  await array.set([3], 9);
  await ours.set(handle, null, 2);
  assert.deepEqual([...(await array.get()).data], [2, 2, 2, 9]);
});

test("an array that has only its consolidated copy can be written", async () => {
  const { store, handle } = await consolidatedArray();
  store.delete("/a/zarr.json");
  await ours.set(handle, null, 2);
  assert.deepEqual([...(await ours.get(handle)).data], [2, 2, 2]);
});

/** A store of one value, which answers with Node's buffers. */
function storeOf(bytes) {
  return {
    get: async () => Buffer.from(bytes),
    getRange: async (_key, { offset, length }) => Buffer.from(bytes.slice(offset, offset + length)),
  };
}

test("a fresh range passes by a cache even when it is joined to another", async () => {
  const bytes = [1, 1, 1, 1];
  const store = ours.withRangeCoalescing(ours.withByteCaching(storeOf(bytes)));
  await store.getRange("/a", { offset: 0, length: 4 });
  bytes.fill(2);
  const [, fresh] = await Promise.all([
    store.getRange("/a", { offset: 0, length: 2 }),
    store.getRange("/a", { offset: 2, length: 2 }, { fresh: true }),
  ]);
  assert.deepEqual([...fresh], [2, 2]);
});

test("joined ranges share no memory, even if the store gives Node's buffers", async () => {
  const store = ours.withRangeCoalescing(storeOf([1, 2, 3, 4]));
  const [first, second] = await Promise.all([
    store.getRange("/a", { offset: 0, length: 3 }),
    store.getRange("/a", { offset: 1, length: 3 }),
  ]);
  first.fill(0);
  assert.deepEqual([...second], [2, 3, 4]);
});

test("what a store's delete throws reaches the caller unchanged", async () => {
  const map = new Map();
  const failure = new Error("no deleting");
  const store = {
    get: (key) => map.get(key),
    set: (key, bytes) => void map.set(key, bytes),
    delete: () => Promise.reject(failure),
  };
  const layout = { shape: [2], chunkShape: [2], dtype: "uint8" };
  await ours.set(await ours.create(store, layout), null, 1);
  const replacing = ours.create(store, { ...layout, dtype: "int16" });
  await assert.rejects(replacing, (error) => error === failure);
});
