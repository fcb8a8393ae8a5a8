// What a read asks of its store.
import assert from "node:assert/strict";
import { test } from "node:test";
import * as zarr from "zarr-wasm";
import {
  count,
  counting,
  isChunk,
  pause,
  refuses,
  spyStore,
  tempFolder,
  values,
} from "../support/kit.mjs";
import { serveDuring } from "../support/server.mjs";

/** 16 chunks of 64 KiB to a shard. */
const SHARDED = { shape: [32, 16384], chunks: [1, 16384], shards: [16, 16384], compressor: null };

async function overHttp(t, options, quirk) {
  const { store } = await counting(options);
  const server = await serveDuring(t, store.map, quirk);
  const array = await zarr.openArray(new zarr.FetchStore(server.url));
  const taken = () =>
    server.log
      .splice(0)
      .filter(({ key }) => isChunk(key))
      .map(({ headers }) => headers.range ?? "whole");
  return { array, server, taken, direct: await zarr.openArray(spyStore(store.map)) };
}

for (const zarrFormat of [2, 3]) {
  test(`a consolidated v${zarrFormat} hierarchy opens in one round trip`, async () => {
    const store = spyStore();
    const root = await zarr.createGroup(store, { zarrFormat });
    await root.createArray("a/b", { shape: [1], dtype: "int8" });
    await root.consolidate();
    let open = 0;
    let rounds = 0;
    store.before = () => {
      if (open++ === 0) rounds++;
      return pause(5).then(() => open--);
    };
    await zarr.openArray(store, { path: "a/b" });
    await pause(20);
    await (await (await zarr.openGroup(store)).openGroup("a")).openArray("b");
    assert.equal(rounds, 2);
  });
}

test("a whole shard takes one request; otherwise its index is read once and neighbours are merged", async (t) => {
  const { array, taken } = await overHttp(t, SHARDED);
  await array.get();
  assert.deepEqual(taken(), ["whole", "whole"]);
  assert.deepEqual(
    await values(array, [[1, 2, 3, 9], 0]),
    [1, 2, 3, 9].map((row) => row * 16384),
  );
  assert.deepEqual(taken().sort(), ["bytes=-260", "bytes=589824-655359", "bytes=65536-262143"]);
  await array.get([0]);
  assert.deepEqual(taken(), ["bytes=0-65535"]);
});

test("an uncompressed chunk is read by range", async (t) => {
  const { array, taken } = await overHttp(t, {
    shape: [64, 1024],
    chunks: [64, 1024],
    compressor: null,
    dtype: ">i4",
  });
  assert.deepEqual(await values(array, [[40, 2], 5]), [40 * 1024 + 5, 2 * 1024 + 5]);
  assert.deepEqual(taken().sort(), ["bytes=163840-164351", "bytes=8192-8703"]);
});

test("an old shard index is never applied to a rewritten shard", async (t) => {
  const { array, server, direct } = await overHttp(t, SHARDED);
  await array.get([5]);
  // Emptying a chunk moves all that follow it.
  await direct.set([0], -1);
  assert.deepEqual([await array.get([5, 0]), await array.get([0, 0])], [5 * 16384, -1]);
  await direct.set([0], 7);
  assert.equal(await array.get([0, 0]), 7);

  let row = 16;
  server.quirk = ({ headers }) =>
    /^bytes=\d/.test(headers.range) ? direct.set([row++], -1) : undefined;
  assert.equal(await array.get([30, 0]), 30 * 16384);
  assert.equal(row, 17);
});

test("nor is it on disk, or on a store with no versions that this program writes", async () => {
  const spy = spyStore();
  const { array } = await counting(SHARDED, spy);
  spy.before = ({ kind, args }) =>
    kind === "getRange" && "offset" in args[0] ? array.set([0], -1) : undefined;
  assert.equal(await array.get([5, 0]), 5 * 16384);

  const files = new zarr.FileSystemStore(tempFolder());
  const { array: other } = await counting(SHARDED, files);
  const getRange = async (key, range, options) => {
    if ("offset" in range) await other.set([0], -1);
    return files.getRange(key, range, options);
  };
  assert.equal(
    await (await zarr.openArray({ get: files.get.bind(files), getRange })).get([5, 0]),
    5 * 16384,
  );
});

test("concurrent reads of a chunk share a request, and aborting one does not fail the other", async () => {
  const { array, store } = await counting({ shape: [4] });
  store.before = () => pause(30);
  const controller = new AbortController();
  const reads = [array.get([0], { signal: controller.signal }), array.get([1]), array.get([2])];
  await pause(5);
  controller.abort();
  assert.deepEqual(
    (await Promise.allSettled(reads)).map((read) => read.value ?? read.reason.name),
    ["AbortError", 1, 2],
  );
  assert.equal(store.calls("get").length, 1);
});

test("a read that starts after a write does not join one that started before it", async () => {
  const { array, store } = await counting({ shape: [4] });
  const get = store.get;
  store.get = (...args) =>
    get(...args).then((bytes) => pause(isChunk(args[0]) ? 50 : 0).then(() => bytes));
  const early = array.get([0]);
  await pause(5);
  await array.set(null, 9);
  assert.deepEqual([await array.get([0]), await early], [9, 0]);
});

test("only the Blosc blocks, and the start of a zstd stream, that a selection needs are decoded", async () => {
  for (const compressor of [
    { id: "blosc", cname: "zstd", shuffle: 1 },
    { id: "blosc", cname: "lz4", shuffle: 2 },
    "zstd",
  ]) {
    const { array, store } = await counting({ shape: [1 << 20], chunks: [1 << 20], compressor });
    assert.deepEqual(
      await values(array, [zarr.slice(5, null, 99_991)]),
      Array.from(count(11), (at) => 5 + 99_991 * at),
    );
    // Damage at the end goes unseen only if the end is not decoded.
    store.map.get("/c/0").fill(0, -40);
    assert.deepEqual(await values(array, [[200_000, 3]]), [200_000, 3]);
    await refuses(array.get(), "CORRUPT_CHUNK");
  }
});

test("handles that were opened by the same URL share requests too", async (t) => {
  const { server, taken } = await overHttp(t, { shape: [4] }, () => pause(30));
  const handles = [await zarr.openArray(server.url), await zarr.openArray(server.url)];
  assert.deepEqual(
    [await Promise.all(handles.map((array, at) => array.get([at]))), taken()],
    [[0, 1], ["whole"]],
  );
});
