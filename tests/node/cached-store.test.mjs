import assert from "node:assert/strict";
import { test } from "node:test";
import * as zarr from "zarr-wasm";
import { counting, isChunk, refuses, spyStore, values } from "../support/kit.mjs";
import { serveDuring } from "../support/server.mjs";

const open = (url, shelf, options) =>
  zarr.openArray(new zarr.CachedStore(new zarr.FetchStore(url, { retries: 0 }), shelf, options));

test("what was seen once works offline: absent chunks, shard ranges and hidden keys too", async (t) => {
  for (const layout of [{ zarrFormat: 2 }, { shards: [4] }]) {
    const { array, store } = await counting({ shape: [12], chunks: [2], ...layout });
    await array.set([zarr.slice(4, 8)], -1);
    const server = await serveDuring(
      t,
      store.map,
      ({ key }, usual) => !isChunk(key) && usual().status === 404 && { status: 403 },
    );
    const shelf = new Map();
    assert.deepEqual(await values(await open(server.url, shelf), [[1, 5]]), [1, -1]);
    server.close();
    const offline = await open(server.url, shelf);
    assert.deepEqual(await values(offline, [[0, 4]]), [0, -1]);
    await refuses(offline.get([11]), "STORE_FAILED");
  }
});

test("chunks come from the cache until their array's metadata changes", async (t) => {
  const { array, store } = await counting({ shape: [3], chunks: [4] });
  const server = await serveDuring(t, store.map);
  const shelf = new Map();
  for (const _ of [1, 2]) await (await open(server.url, shelf)).get();
  assert.equal(server.log.filter(({ key }) => isChunk(key)).length, 1);
  await array.append([7]);
  assert.deepEqual(await values(await open(server.url, shelf)), [0, 1, 2, 7]);
});

test("a cached shard index is not applied to a rewritten shard, with or without ETags", async (t) => {
  for (const quirk of [
    undefined,
    (_, usual) => ({ ...usual(), headers: { ...usual().headers, etag: "" } }),
  ]) {
    const { array, store } = await counting({
      shape: [8],
      chunks: [2],
      shards: [8],
      compressor: null,
    });
    const cached = await open((await serveDuring(t, store.map, quirk)).url, new Map());
    await cached.get([0]);
    await array.set([zarr.slice(2)], -1);
    assert.deepEqual([await cached.get([2]), await cached.get([0])], [2, -1]);
  }
});

test("URLs that differ in their query do not share chunks", async (t) => {
  const { store } = await counting({ shape: [1], dtype: "int8", compressor: null });
  const server = await serveDuring(
    t,
    store.map,
    ({ key, url }) => isChunk(key) && { status: 200, body: Uint8Array.of(url.search.at(-1)) },
  );
  const shelf = new Map();
  for (const version of [1, 2])
    assert.deepEqual(await values(await open(`${server.url}?v=${version}`, shelf)), [version]);
});

test("a write or new metadata also drops what another tab has cached", async (t) => {
  const { store } = await counting({ shape: [2], chunks: [4] });
  const { url } = await serveDuring(t, store.map);
  const shelf = new Map();
  const writer = await open(url, shelf);
  await (await open(url, shelf)).get();
  await writer.set(null, 5);
  assert.deepEqual(await values(await open(url, shelf)), [5, 5]);
});

test("metadata outlasts chunks, and opening a group drops nothing", async (t) => {
  const { store } = await counting({
    path: "a",
    shape: [20, 250],
    chunks: [1, 250],
    compressor: null,
  });
  const server = await serveDuring(t, store.map);
  const shelf = new Map();
  const cached = () =>
    new zarr.CachedStore(new zarr.FetchStore(server.url, { retries: 0 }), shelf, {
      maxBytes: 10_000,
    });
  const array = await zarr.openArray(cached(), { path: "a" });
  for (let row = 0; row < 20; row++) await array.get([row]);
  await zarr.openGroup(cached());
  server.close();
  assert.equal(await (await zarr.openArray(cached(), { path: "a" })).get([19, 0]), 19 * 250);
});

test("the cache stays within its limit across sessions, dropping the least recently used", async () => {
  const { store } = await counting({ shape: [10, 1000], chunks: [1, 1000], compressor: null });
  const shelf = new Map([["/mine", new Uint8Array(99_000)]]);
  const size = () => [...shelf.values()].reduce((sum, bytes) => sum + bytes.length, -99_000);
  const array = await zarr.openArray(new zarr.CachedStore(store, shelf, { maxBytes: "13KB" }));
  for (const row of [0, 1, 2, 0, 3, 0, 1]) await array.get([row]);
  assert.deepEqual(
    store.calls("get").map(({ key }) => key[3]),
    ["0", "1", "2", "3", "1"],
  );
  assert.ok(size() > 8000 && size() <= 13_000);
  const smaller = new zarr.CachedStore(store, shelf, { maxBytes: 5000 });
  await smaller.get("/c/9/0");
  assert.ok(size() <= 5000);
  await smaller.clear();
  assert.deepEqual([...shelf.keys()], ["/mine"]);
});

test("a cache that fails does not fail the read", async () => {
  const { store } = await counting({ shape: [2] });
  const full = spyStore(
    new Map(),
    ({ kind }) => kind === "set" && Promise.reject(new Error("full")),
  );
  assert.deepEqual(await values(await zarr.openArray(new zarr.CachedStore(store, full))), [0, 1]);
  assert.ok(
    full.log.some(({ kind }) => kind === "set"),
    "the cache never failed",
  );
});
