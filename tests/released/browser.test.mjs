// In Chromium: the IndexedDB databases of releases, and the members that only a browser has.
import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import { test } from "node:test";
import { startBrowser } from "../support/browser.mjs";
import { readFixture, releases } from "./fixture-files.mjs";
import { LARGE, restoreDatabase } from "./scenarios/indexeddb.mjs";

const PAGE_BYTES = 2 ** 20;

const { open } = await startBrowser();

/** A tab whose global `store` is an IndexedDBStore on a new copy of the release's database. */
async function openRestored(release) {
  const page = await open();
  const name = randomUUID();
  await page.evaluate(restoreDatabase, { name, dump: readFixture(release, "indexeddb") });
  await page.evaluate((name) => {
    globalThis.store = new zarr.IndexedDBStore(name);
  }, name);
  return page;
}

function largeBytes(offset, length) {
  return Array.from({ length }, (_, index) => (offset + index) % LARGE.period);
}

for (const release of releases()) {
  test(`a database of ${release} is listed`, async () => {
    const page = await openRestored(release);
    assert.deepEqual(await page.evaluate(async () => (await store.list()).sort()), [
      "/empty",
      "/large/c/0",
      "/large/zarr.json",
      "/small/c/0",
      "/small/c/1",
      "/small/zarr.json",
      "/zarr.json",
    ]);
    assert.deepEqual(await page.evaluate(async () => (await store.list("/large/")).sort()), [
      "/large/c/0",
      "/large/zarr.json",
    ]);
  });

  test(`a database of ${release} is read, from empty values to several pages`, async () => {
    const page = await openRestored(release);
    const found = await page.evaluate(async ({ period }) => {
      const group = await zarr.openGroup(store);
      const small = await (await group.openArray("small")).get();
      const large = await (await group.openArray("large")).get();
      return {
        attrs: group.attrs,
        small: [...small.data],
        empty: [...(await store.get("/empty"))],
        largeLength: large.data.length,
        firstWrongByte: large.data.findIndex((byte, index) => byte !== index % period),
      };
    }, LARGE);
    assert.deepEqual(found, {
      attrs: { title: "Scans" },
      small: [1, 2, 3, 4, 5, 6],
      empty: [],
      largeLength: LARGE.length,
      firstWrongByte: -1,
    });
  });

  test(`a database of ${release} is read by ranges, also across pages`, async () => {
    const page = await openRestored(release);
    const read = (range) =>
      page.evaluate(async (range) => [...(await store.getRange("/large/c/0", range))], range);
    for (const offset of [5, PAGE_BYTES - 4, 2 * PAGE_BYTES - 4]) {
      assert.deepEqual(await read({ offset, length: 8 }), largeBytes(offset, 8));
    }
    assert.deepEqual(await read({ suffixLength: 8 }), largeBytes(LARGE.length - 8, 8));
  });

  test(`a database of ${release} is written to, and keeps the changes when reopened`, async () => {
    const page = await openRestored(release);
    const found = await page.evaluate(async (boundary) => {
      const group = await zarr.openGroup(store);
      await (await group.openArray("small")).append([7, 8, 9]);
      await (await group.openArray("large")).set([boundary], 255);
      await store.delete("/empty");
      await store.close();

      const reopened = await zarr.openGroup(new zarr.IndexedDBStore(store.name));
      const small = await (await reopened.openArray("small")).get();
      const around = zarr.slice(boundary - 1, boundary + 2);
      const large = await (await reopened.openArray("large")).get([around]);
      const keys = await reopened.store.list("/");
      return { small: [...small.data], large: [...large.data], hasEmpty: keys.includes("/empty") };
    }, PAGE_BYTES);
    assert.deepEqual(found, {
      small: [1, 2, 3, 4, 5, 6, 7, 8, 9],
      large: largeBytes(PAGE_BYTES - 1, 3).with(1, 255),
      hasEmpty: false,
    });
  });

  test(`the versions in a database of ${release} guard conditional writes`, async () => {
    const page = await openRestored(release);
    const applied = await page.evaluate(async () => {
      const key = "/large/c/0";
      const versions = [];
      await store.get(key, { onVersion: (version) => versions.push(version) });
      const ifAbsent = await store.setIf(key, Uint8Array.of(1), null);
      const ifCurrent = await store.setIf(key, Uint8Array.of(2), versions[0].tag);
      const ifOutdated = await store.setIf(key, Uint8Array.of(3), versions[0].tag);
      return { ifAbsent, ifCurrent, ifOutdated, bytes: [...(await store.get(key))] };
    });
    assert.deepEqual(applied, { ifAbsent: false, ifCurrent: true, ifOutdated: false, bytes: [2] });
  });
}

test("the methods of 0.1.0 that exist only in a browser are still there", async () => {
  const page = await open();
  const kinds = await page.evaluate(async () => {
    const directory = new zarr.DirectoryStore(await navigator.storage.getDirectory());
    const database = new zarr.IndexedDBStore("unused");
    const methods = [directory.set, directory.delete, directory.lock, database.lock];
    return methods.map((method) => typeof method);
  });
  assert.deepEqual(kinds, ["function", "function", "function", "function"]);
});
