import assert from "node:assert/strict";
import { test } from "node:test";
import * as zarr from "zarr-wasm";
import {
  chunkKeys,
  counting,
  isChunk,
  pause,
  refuses,
  runPython,
  spyStore,
  tempFolder,
  values,
} from "../support/kit.mjs";

const ONLY_FIRST = [1, ...Array(23).fill(0)];

async function ones(store, layout) {
  const array = await zarr.createArray(store, {
    shape: [4, 6],
    chunks: [2, 3],
    dtype: "int32",
    ...layout,
  });
  await array.set(null, 1);
  return array;
}

for (const [name, layout] of Object.entries({
  v2: { zarrFormat: 2 },
  v3: {},
  shards: { shards: [4, 6] },
})) {
  test(`${name}: shrinking removes what was cut off, and growing shows the fill value`, async () => {
    const array = await ones(new Map(), layout);
    await array.resize([1, 1]);
    await array.resize([4, 6], { clear: false });
    assert.deepEqual(await values(array), ONLY_FIRST);
  });

  test(`${name}: growing clears what Python's shrink left`, async () => {
    const folder = tempFolder();
    await ones(folder, layout);
    await runPython("zarr.open_array(path).resize((1, 1))", folder);
    const array = await zarr.openArray(folder);
    await array.resize([4, 6]);
    assert.deepEqual(await values(array), ONLY_FIRST);
  });

  test(`${name}: a shrink that fails at any step never brings old values back`, async () => {
    let finished = false;
    for (let failing = 0; !finished; failing++) {
      const store = spyStore();
      const array = await ones(store, layout);
      let calls = 0;
      store.before = () => calls++ >= failing && Promise.reject(new Error("power cut"));
      finished = await array.resize([1, 1]).then(
        () => true,
        (error) => assert.equal(error.code, "STORE_FAILED"),
      );
      store.before = () => {};
      const reopened = await zarr.openArray(store);
      const expected = reopened.shape[0] === 1 ? ONLY_FIRST : Array(24).fill(1);
      await reopened.resize([4, 6]);
      assert.deepEqual(await values(reopened), expected);
    }
  });
}

test("clear: false deletes whole chunks only, as zarr-python does", async () => {
  const store = new Map();
  const array = await ones(store);
  await array.resize([1, 1], { clear: false });
  assert.deepEqual(chunkKeys(store), ["/c/0/0"]);
  await array.resize([2, 4], { clear: false });
  assert.deepEqual(await values(array), [1, 1, 1, 0, 1, 1, 1, 0]);
});

test("the cost follows the edge and the stored chunks, not the array's size", async () => {
  const store = spyStore();
  const array = await zarr.createArray(store, {
    shape: [1e7, 1e7],
    chunks: [10, 10],
    dtype: "int8",
  });
  await array.set(
    zarr.points([
      [0, 0],
      [14, 0],
      [15, 0],
      [5e6, 5e6],
    ]),
    1,
  );
  store.log.length = 0;
  await array.resize([15, 1e9]);
  await array.resize([1e9, 1e9]);
  assert.ok(store.log.length < 25, `${store.log.length} calls`);
  assert.deepEqual(
    [chunkKeys(store.map), await values(array, [[14, 15], 0])],
    [
      ["/c/0/0", "/c/1/0"],
      [1, 0],
    ],
  );

  const unlisted = await zarr.openArray({ ...store, list: undefined });
  await refuses(unlisted.resize([5, 5]), "UNSUPPORTED", /cannot list.*clear: false/);
  assert.deepEqual((await zarr.openArray(store)).shape, [1e9, 1e9]);
  await unlisted.resize([5, 5], { clear: false });
});

test("a store that cannot list is cleared key by key", async () => {
  const { array, store } = await counting(
    { shape: [200], chunks: [2] },
    { ...spyStore(), list: undefined },
  );
  await array.resize([1]);
  assert.deepEqual(chunkKeys(store.map), ["/c/0"]);
});

test("concurrent appends all land, and no reader sees a shape before its data", async () => {
  const store = spyStore(new Map(), () => pause(Math.random() * 2));
  await zarr.createArray(store, { shape: [0, 3], chunks: [4, 2], dtype: "int32", fillValue: -1 });
  const appending = Promise.all(
    Array.from({ length: 12 }, async (_, n) =>
      (await zarr.openArray(store)).append(Array(9).fill(n)),
    ),
  );
  for (let rows = 0; rows < 36; ) {
    const { data, shape } = await (await zarr.openArray(store)).get();
    assert.ok(!data.includes(-1));
    [rows] = shape;
  }
  await appending;
  const column = await values(await zarr.openArray(store), [zarr.slice(null, null, 3), 0]);
  assert.deepEqual(
    column.sort((a, b) => a - b),
    [...Array(12).keys()],
  );
});

test("a handle with an old shape does not wipe what was appended into its edge chunk", async () => {
  const { array: stale, store } = await counting({ shape: [3], chunks: [4] });
  // Another store object stands for another program, of whose edits this one knows nothing.
  await (await zarr.openArray(spyStore(store.map))).append([7, 8]);
  await stale.set(null, 5);
  assert.deepEqual(await values(await zarr.openArray(store)), [5, 5, 5, 7, 8]);
  await (await zarr.openArray(store)).resize([1]);
  await refuses(stale.set([2], 1), "INVALID_SELECTION", /resized to \[1\]/);
});

test("append takes an axis by name or from the end, and refuses what does not match", async () => {
  const { array, store } = await counting({ shape: [2, 1], dimensionNames: ["y", "x"] });
  assert.deepEqual(await array.append([5, 6], { axis: "x" }), [2, 2]);
  assert.deepEqual(await array.append({ data: [7, 8], shape: [2] }, { axis: -2 }), [3, 2]);
  assert.deepEqual(await values(array), [0, 5, 1, 6, 7, 8]);
  store.log.length = 0;
  await refuses(array.append([1, 2, 3]), "INVALID_VALUE", /other axes must match/);
  await refuses(array.append({ data: [1, 2], shape: [2, 1] }), "INVALID_VALUE", /\[2, 1\]/);
  await refuses(array.append([1, 2], { axis: 2 }), "INVALID_VALUE", /no axis 2/);
  await refuses(array.resize([3]), "INVALID_VALUE", /2 axes/);
  await refuses(array.resize([-1, 2]), "INVALID_VALUE", /-1/);
  assert.deepEqual(
    store.log.filter(({ kind, key }) => kind === "set" || isChunk(key)),
    [],
  );
});

test("a shrink that a filter cannot store is refused before the shape changes", async () => {
  const store = new Map();
  const array = await zarr.createArray(store, {
    shape: [4],
    dtype: "int32",
    filters: [{ id: "delta", astype: "|i1" }],
  });
  await array.set(null, [100, 200, 300, 400]);
  await refuses(array.resize([3]), "INVALID_VALUE", /delta/);
  assert.deepEqual(await values(await zarr.openArray(store)), [100, 200, 300, 400]);
});

test("a read with a new shape does not join a request from before the append", async () => {
  const { array, store } = await counting({ shape: [2], chunks: [4] });
  const get = store.get;
  store.get = (...args) =>
    get(...args).then((bytes) => pause(isChunk(args[0]) ? 100 : 0).then(() => bytes));
  const early = array.get();
  await pause(5);
  await (await zarr.openArray(spyStore(store.map))).append([5, 6]);
  await array.refresh();
  assert.deepEqual([await values(array), (await early).shape], [[0, 1, 5, 6], [2]]);
});
