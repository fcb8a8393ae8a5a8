// Stores whose `delete` throws for a key that does not exist.
import assert from "node:assert/strict";
import { test } from "node:test";
import { FileSystemStore as ZarritaStore } from "@zarrita/storage";
import * as zarr from "zarr-wasm";
import { refuses, spyStore, tempFolder, values } from "../support/kit.mjs";
import { arrayOf, valuesAt } from "../support/overwrite.mjs";

function failingToDeleteAbsent(code) {
  const store = spyStore(new Map(), ({ kind, key }) => {
    if (kind === "delete" && !store.map.has(key)) throw Object.assign(new Error(code), { code });
  });
  return store;
}

test("a store that throws ENOENT, such as zarrita's, takes every kind of write", async () => {
  for (const store of [failingToDeleteAbsent("ENOENT"), new ZarritaStore(tempFolder())]) {
    const array = await arrayOf([0, 1, 0, 2], store, { path: "a" });
    await array.resize([3]);
    await zarr.copy(await arrayOf([5, 0]), store, { path: "b" });
    await zarr.copy(array, store, { path: "b", overwrite: true });
    const root = await zarr.openGroup(store);
    await root.delete("a");
    await root.move("b", "c");
    assert.deepEqual(await valuesAt(store, "c"), [0, 1, 0]);
  }
});

test("it can be a cache, even one that has been emptied behind its back", async () => {
  const cache = failingToDeleteAbsent("ENOENT");
  const array = await arrayOf([1, 2], new zarr.CachedStore(new Map(), cache));
  await array.get();
  cache.map.clear();
  await array.set(null, [3, 4]);
  assert.deepEqual(await values(array), [3, 4]);
});

test("any other failure to delete is still one", async () => {
  await refuses(arrayOf([0], failingToDeleteAbsent("EACCES")), "STORE_FAILED", /delete.*EACCES/);
});
