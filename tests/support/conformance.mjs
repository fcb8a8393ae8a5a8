// What every store must do. It runs in Node and in a page, so it cannot use node:assert.
import * as zarr from "zarr-wasm";

const encodeText = (text) => new TextEncoder().encode(text);
const ARRAY_METADATA =
  '{"zarr_format": 2, "shape": [4], "chunks": [2], "dtype": "|u1", "fill_value": 9}';

/** What a read-only store under test must hold. */
export const CONTENT = new Map([
  ["/.zgroup", encodeText('{"zarr_format": 2}')],
  ["/a/.zarray", encodeText(ARRAY_METADATA)],
  ["/a/0", Uint8Array.of(1, 2)],
  ["/ab/empty", new Uint8Array()],
  ["/ab/sp ace#%41?é+&/x", encodeText("odd")],
  ["/ab/large", Uint8Array.from({ length: 2 ** 21 + 5 }, (_, index) => index % 251)],
]);

/** The start of a list, or any other value whole, for an error message. */
const preview = (value) => value?.slice?.(0, 9) ?? value;

/** Throws unless the two are the same value, or lists of the same items. */
function expectSame(actual, expected, what) {
  if (actual === expected) return;
  const hasSameLength = actual?.length === expected?.length;
  if (hasSameLength && expected.every((item, index) => item === actual[index])) return;
  throw new Error(`${what}: got ${preview(actual)}, not ${preview(expected)}`);
}

async function sortedKeys(store, prefix) {
  const keys = [];
  for await (const key of await store.list(prefix)) keys.push(key);
  return keys.sort();
}

async function checkWholeReads(store) {
  for (const [key, bytes] of CONTENT) expectSame(await store.get(key), bytes, key);
  for (const key of ["/absent", "/a/1", "/a/0/below"]) {
    expectSame(await store.get(key), undefined, key);
    expectSame(await store.getRange(key, { suffixLength: 1 }), undefined, `a range of ${key}`);
  }
}

async function checkRangeReads(store) {
  const large = CONTENT.get("/ab/large");
  const ranges = [
    { offset: 0, length: 1 },
    // This one crosses a page of IndexedDBStore.
    { offset: 2 ** 20 - 3, length: 7 },
    { offset: large.length - 2, length: 9 },
    { offset: 5, length: 0 },
  ];
  for (const { offset, length } of ranges) {
    const bytes = await store.getRange("/ab/large", { offset, length });
    expectSame(bytes, large.subarray(offset, offset + length), `${length} bytes at ${offset}`);
  }
  const suffix = await store.getRange("/ab/large", { suffixLength: 6 });
  expectSame(suffix, large.subarray(-6), "a suffix");
  const longSuffix = await store.getRange("/a/0", { suffixLength: 6 });
  expectSame(longSuffix, [1, 2], "a suffix longer than the object");
}

async function checkArrayRead(store) {
  const group = await zarr.openGroup(store);
  const array = await group.openArray("a");
  expectSame((await array.get()).data, [1, 2, 9, 9], "the array");
}

async function checkListings(store) {
  expectSame(await sortedKeys(store, "/"), [...CONTENT.keys()].sort(), "the listing");
  expectSame(await sortedKeys(store, "/a/"), ["/a/.zarray", "/a/0"], "a folder's listing");
  expectSame(await sortedKeys(store, "/absent/"), [], "an absent folder's listing");
  const group = await zarr.openGroup(store);
  const names = (await group.members()).map(({ name }) => name);
  expectSame(names, ["a"], "the members");
}

async function checkKeyWrites(store) {
  // The values are views that start partway into their buffers.
  await store.set("/new/key", Uint8Array.of(0, 1, 2, 3).subarray(1));
  await store.set("/new/key", Uint8Array.of(0, 7).subarray(1));
  expectSame(await store.get("/new/key"), [7], "a replaced key");
  // Deleting an absent key is not an error.
  await store.delete("/new/key");
  await store.delete("/new/key");
  expectSame(await store.get("/new/key"), undefined, "a deleted key");
}

async function checkParallelWrites(store) {
  const array = await zarr.createArray(store, {
    path: "rows",
    shape: [8],
    chunks: [2],
    shards: [8],
    dtype: "int8",
  });
  await Promise.all([0, 1, 2, 3, 4, 5, 6, 7].map((index) => array.set([index], index + 1)));
  await array.resize([3]);
  await array.append([9]);
  const reopened = await zarr.openArray(store, { path: "rows" });
  expectSame((await reopened.get([zarr.slice(2, 4)])).data, [3, 9], "parallel writes");
}

async function checkWritesAreRefused(store) {
  const outcome = await zarr.createGroup(store, { path: "new" }).catch((error) => error.code);
  expectSame(outcome, "READ_ONLY", "a write");
}

/**
 * Throws at the first thing that the store does wrong. A `writable` store must be empty, and any
 * other must hold `CONTENT`. `lists` is false for a store that cannot list its keys.
 */
export async function checkStore(store, { writable, lists = true }) {
  if (writable) {
    for (const [key, bytes] of CONTENT) await store.set(key, bytes);
  }
  await checkWholeReads(store);
  await checkRangeReads(store);
  await checkArrayRead(store);
  if (lists) await checkListings(store);
  if (writable) {
    await checkKeyWrites(store);
    await checkParallelWrites(store);
  } else {
    await checkWritesAreRefused(store);
  }
}
