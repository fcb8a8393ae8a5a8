// Shards of so many chunks that they are planned, read and written in portions.
import assert from "node:assert/strict";
import { test } from "node:test";
import * as zarr from "zarr-wasm";
import { count, counting, runPython, spyStore, tempFolder, values } from "../support/kit.mjs";
import { Model, resolve, toSelection } from "../support/model.mjs";
import { seeded } from "../support/random.mjs";

/** Each shard has 5,000 chunks, and the last ones reach past the array's edge. */
const LAYOUT = { shape: [150, 230], chunks: [1, 2], shards: [100, 100] };
const SIZE = 150 * 230;

function storeWithoutRanges() {
  const { getRange: _, ...store } = spyStore();
  return store;
}

const STORES = {
  "a Map": () => new Map(),
  "a folder": tempFolder,
  "a store with ranges": spyStore,
  "a store without ranges": storeWithoutRanges,
};

/** A selection that takes most of an axis, in one of several ways. */
function randomEntry(random, length) {
  const everyIndex = Array.from(count(length));
  return random.pick([
    { slice: [null, null, 1] },
    { slice: [random.int(1, 9), length - random.int(0, 9), 1] },
    { slice: [null, null, -1] },
    { slice: [random.int(0, 1), null, 2] },
    everyIndex.filter(() => random.chance(0.9)).reverse(),
  ]);
}

for (const [name, makeStore] of Object.entries(STORES)) {
  test(`writes and reads in ${name} agree with a naive model`, async () => {
    const random = seeded(1);
    const array = await zarr.createArray(makeStore(), { ...LAYOUT, dtype: "int32", fillValue: -1 });
    const model = new Model(LAYOUT.shape, -1);
    const randomEntries = () => LAYOUT.shape.map((length) => randomEntry(random, length));
    for (let step = 0; step < 4; step++) {
      const written = randomEntries();
      const { points } = resolve(written, LAYOUT.shape);
      const data = Int32Array.from(points, () => random.int(-1, 2));
      await array.set(toSelection(written), data);
      model.set(points, data);

      const read = randomEntries();
      const expected = model.get(resolve(read, LAYOUT.shape).points);
      assert.deepEqual(await values(array, toSelection(read)), expected);
    }
    assert.deepEqual(await values(array), model.get());
  });
}

test("a read fetches a shard, or its index, only once", async () => {
  const { array, store } = await counting(LAYOUT);
  await array.get([zarr.slice(0, 100), zarr.slice(0, 100)]);
  assert.equal(store.calls("get").length + store.calls("getRange").length, 1);

  store.log.length = 0;
  await array.get([zarr.slice(0, 90), zarr.slice(0, 100)]);
  const indexRequests = store.calls("getRange").filter(({ args }) => args[0].suffixLength);
  assert.equal(indexRequests.length, 1);
});

test("the cache keeps no portion of a shard that was rewritten during the read", async () => {
  const map = new Map();
  const { array: writer } = await counting({ ...LAYOUT, shape: [100, 100] }, map);
  let rewriting;
  const store = {
    async get(key) {
      const bytes = map.get(key);
      if (key === "/c/0/0" && !rewriting) {
        rewriting = "begun";
        await cached.set(null, 7);
      }
      return bytes;
    },
    set: (key, bytes) => map.set(key, bytes),
  };
  const cached = await zarr.openArray(store, { cache: new zarr.ChunkCache({ maxBytes: "64MB" }) });
  await cached.get();
  assert.deepEqual(new Set(await values(writer)), new Set([7]));
  assert.deepEqual(new Set(await values(cached)), new Set([7]));
});

test("shrinking and growing through such a shard brings no old values back", async () => {
  const { array } = await counting(LAYOUT, new Map());
  await array.resize([95, 199]);
  await array.resize(LAYOUT.shape);
  const isKept = (position) => position < 95 * 230 && position % 230 < 199;
  const expected = Array.from(count(SIZE), (position) => (isKept(position) ? position : -1));
  assert.deepEqual(await values(array), expected);
});

test("views, blocks and copies of such shards keep every value, and Python reads them", async () => {
  const { array } = await counting(LAYOUT, new Map());
  const doubled = zarr.concat([array, array], 0);
  assert.deepEqual(await values(doubled), [...count(SIZE), ...count(SIZE)]);

  let sum = 0;
  for await (const { data } of array.blocks({ maxMem: "100KB" })) {
    sum += data.reduce((total, value) => total + value, 0);
  }
  assert.equal(sum, (SIZE * (SIZE - 1)) / 2);

  const folder = tempFolder();
  await zarr.rechunk(array, folder, { chunks: [3, 1], shards: [90, 120], maxMem: "4MB" });
  const inPython = await runPython("print(zarr.open(path)[:].ravel().tolist())", folder);
  assert.deepEqual(inPython, [...count(SIZE)]);
});
