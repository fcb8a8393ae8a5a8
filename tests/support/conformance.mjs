// What every store must do, checked in Node or in a page.
import * as zarr from "zarr-wasm";

const text = (string) => new TextEncoder().encode(string);

/** What a read-only store under test must hold. */
export const CONTENT = new Map([
  ["/.zgroup", text('{"zarr_format": 2}')],
  [
    "/a/.zarray",
    text('{"zarr_format": 2, "shape": [4], "chunks": [2], "dtype": "|u1", "fill_value": 9}'),
  ],
  ["/a/0", Uint8Array.of(1, 2)],
  ["/ab/empty", new Uint8Array()],
  ["/ab/sp ace#%41?é+&/x", text("odd")],
  ["/ab/large", Uint8Array.from({ length: 2 ** 21 + 5 }, (_, at) => at % 251)],
]);

function same(actual, expected, what) {
  const equal =
    actual === expected ||
    (actual?.length === expected?.length && expected.every((item, at) => item === actual[at]));
  if (!equal)
    throw new Error(
      `${what}: got ${actual?.slice?.(0, 9) ?? actual}, not ${expected?.slice?.(0, 9) ?? expected}`,
    );
}

async function listed(store, prefix) {
  const keys = [];
  for await (const key of await store.list(prefix)) keys.push(key);
  return keys.sort();
}

async function checkReads(store, lists) {
  for (const [key, bytes] of CONTENT) same(await store.get(key), bytes, key);
  for (const key of ["/absent", "/a/1", "/a/0/below"]) {
    same(await store.get(key), undefined, key);
    same(await store.getRange(key, { suffixLength: 1 }), undefined, `a range of ${key}`);
  }
  const large = CONTENT.get("/ab/large");
  for (const [offset, length] of [
    [0, 1],
    [2 ** 20 - 3, 7],
    [large.length - 2, 9],
    [5, 0],
  ]) {
    same(
      await store.getRange("/ab/large", { offset, length }),
      large.subarray(offset, offset + length),
      `${length} bytes at ${offset}`,
    );
  }
  same(await store.getRange("/ab/large", { suffixLength: 6 }), large.subarray(-6), "a suffix");
  same(
    await store.getRange("/a/0", { suffixLength: 6 }),
    [1, 2],
    "a suffix longer than the object",
  );
  const group = await zarr.openGroup(store);
  same((await (await group.openArray("a")).get()).data, [1, 2, 9, 9], "the array");
  if (!lists) return;
  same(await listed(store, "/"), [...CONTENT.keys()].sort(), "the listing");
  same(await listed(store, "/a/"), ["/a/.zarray", "/a/0"], "a folder's listing");
  same(await listed(store, "/absent/"), [], "an absent folder's listing");
  same(
    (await group.members()).map(({ name }) => name),
    ["a"],
    "the members",
  );
}

async function checkWrites(store) {
  await store.set("/new/key", Uint8Array.of(0, 1, 2, 3).subarray(1));
  await store.set("/new/key", Uint8Array.of(0, 7).subarray(1));
  same(await store.get("/new/key"), [7], "a replaced key");
  await store.delete("/new/key");
  await store.delete("/new/key");
  same(await store.get("/new/key"), undefined, "a deleted key");
  const array = await zarr.createArray(store, {
    path: "rows",
    shape: [8],
    chunks: [2],
    shards: [8],
    dtype: "int8",
  });
  await Promise.all([0, 1, 2, 3, 4, 5, 6, 7].map((at) => array.set([at], at + 1)));
  await array.resize([3]);
  await array.append([9]);
  same(
    (await (await zarr.openArray(store, { path: "rows" })).get([zarr.slice(2, 4)])).data,
    [3, 9],
    "parallel writes",
  );
}

/** A writable store must be empty. Throws at the first thing that is wrong. */
export async function checkStore(store, { writable, lists = true }) {
  for (const [key, bytes] of writable ? CONTENT : []) await store.set(key, bytes);
  await checkReads(store, lists);
  if (writable) await checkWrites(store);
  else
    same(
      await zarr.createGroup(store, { path: "new" }).catch((error) => error.code),
      "READ_ONLY",
      "a write",
    );
}
