// The cache that a release's CachedStore filled still serves reads.
import assert from "node:assert/strict";
import { test } from "node:test";
import * as zarr from "zarr-wasm";
import { refuses } from "../support/kit.mjs";
import { readFixture, releases } from "./fixture-files.mjs";
import { cachedByName, cachedOverHttp, cellAt, mockServer, SIZE } from "./scenarios/cache.mjs";
import { gridValues, valuesOf } from "./scenarios/common.mjs";

const GRID = gridValues(SIZE, SIZE, cellAt);

function offline() {
  throw new TypeError("there is no network");
}

for (const release of releases()) {
  const load = () => readFixture(release, "cache");

  test(`whole and absent chunks that ${release} cached are read offline`, async () => {
    const store = cachedOverHttp(zarr, load().cache, offline);
    for (const path of ["plain", "legacy"]) {
      assert.deepEqual(await valuesOf(await zarr.openArray(store, { path })), GRID, path);
    }
  });

  test(`the ranges of a shard that ${release} cached are read offline, and no others`, async () => {
    const store = cachedOverHttp(zarr, load().cache, offline);
    const array = await zarr.openArray(store, { path: "sharded" });
    const cachedRows = array.view([zarr.slice(2, 4)]);
    assert.deepEqual(await valuesOf(cachedRows), GRID.slice(2 * SIZE, 4 * SIZE));
    await refuses(array.get([0]), "STORE_FAILED");
  });

  test(`online, only the chunks that ${release} did not cache are fetched`, async () => {
    const { served, cache } = load();
    const requested = [];
    const store = cachedOverHttp(zarr, cache, mockServer(served, requested));
    const plain = await zarr.openArray(store, { path: "plain" });
    const sharded = await zarr.openArray(store, { path: "sharded" });
    assert.deepEqual(await valuesOf(plain), GRID);
    assert.deepEqual(await valuesOf(sharded.view([0])), GRID.slice(0, SIZE));
    // The shard's index comes from the cache, since its version is that of the fetched range.
    const chunkRequests = requested.filter((key) => key.includes("/c/"));
    assert.deepEqual(chunkRequests, ["/sharded/c/0/0"]);
  });

  test(`a group that ${release} cached under a name is listed and read offline`, async () => {
    const store = cachedByName(zarr, load().cache, { get: offline, list: offline });
    const keys = await store.list("/", { shallow: true });
    const names = new Set(keys.map((key) => key.split("/")[1]));
    assert.deepEqual(names, new Set(["plain", "sharded", "zarr.json"]));
    const group = await zarr.openGroup(store);
    assert.deepEqual(await valuesOf(await group.openArray("plain")), GRID);
  });

  test(`clear removes all that ${release} cached`, async () => {
    const { cache } = load();
    assert.ok(cache.size > 0);
    await cachedOverHttp(zarr, cache, offline).clear();
    assert.deepEqual([...cache.keys()], []);
  });
}
