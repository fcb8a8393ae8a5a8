// One element of a small chunk is read by a short path, which must agree with the general one.
import assert from "node:assert/strict";
import { test } from "node:test";
import * as zarr from "zarr-wasm";
import { count, refuses, spyStore } from "../support/kit.mjs";

const SHAPE = [5, 7];
const CHUNKS = [2, 3];
const SIZE = 35;
const numbers = Array.from(count(SIZE));

const ELEMENTS = {
  int8: numbers.map((number) => number - 17),
  ">u2": numbers.map((number) => number * 1000),
  int64: numbers.map((number) => 2n ** 60n + BigInt(number)),
  float16: numbers.map((number) => number / 4),
  float64: numbers.map((number) => (number === 8 ? Number.NaN : number / 3)),
  bool: numbers.map((number) => number % 3 === 0),
  "<U3": numbers.map((number) => `é${number}`),
  string: numbers.map((number) => "x".repeat(number)),
};

const LAYOUTS = {
  "format 3": {},
  "format 2 in Fortran order": { zarrFormat: 2, order: "F" },
  "no compression": { compressor: null },
  shards: { shards: [4, 6] },
};

for (const [layoutName, layout] of Object.entries(LAYOUTS)) {
  test(`every element of every data type reads as written, with ${layoutName}`, async () => {
    for (const [dtype, elements] of Object.entries(ELEMENTS)) {
      const options = { shape: SHAPE, chunks: CHUNKS, dtype, ...layout };
      const array = await zarr.createArray(new Map(), options);
      await array.set(null, elements);
      for (const [index, expected] of elements.entries()) {
        const row = Math.floor(index / SHAPE[1]);
        const column = index % SHAPE[1];
        assert.equal(await array.get([row, column]), expected, dtype);
        assert.equal(await array.get([row - SHAPE[0], column]), expected, dtype);
      }
    }
  });
}

async function countingArray(store) {
  const options = { shape: SHAPE, chunks: CHUNKS, dtype: "int32", fillValue: -1 };
  const array = await zarr.createArray(store, options);
  await array.set(null, count(SIZE));
  return array;
}

test("an element of an absent chunk is the fill value, and a damaged chunk is named", async () => {
  const map = new Map();
  const array = await countingArray(map);
  map.delete("/c/1/1");
  map.set("/c/2/2", Uint8Array.of(1, 2, 3));
  assert.equal(await array.get([3, 4]), -1);
  await refuses(() => array.get([4, 6]), "CORRUPT_CHUNK", /c\/2\/2/);
  await refuses(() => array.get([5, 0]), "INVALID_SELECTION");
});

test("a record keeps its values when another is read", async () => {
  const dtype = [
    ["id", "int32"],
    ["weight", "float64"],
  ];
  const array = await zarr.createArray(new Map(), { shape: [2], dtype });
  const records = [
    { id: 1, weight: 0.5 },
    { id: 2, weight: 1.5 },
  ];
  await array.set(null, records);
  assert.deepEqual([await array.get([0]), await array.get([1])], records);
});

test("the list of indices may be reused while the chunk is on its way", async () => {
  const array = await countingArray(new Map());
  const point = [0, 0];
  const reads = [];
  for (point[1] = 0; point[1] < SHAPE[1]; point[1]++) reads.push(array.get(point));
  assert.deepEqual(await Promise.all(reads), numbers.slice(0, SHAPE[1]));
});

test("an abort while the chunk is on its way rejects the read", async () => {
  const controller = new AbortController();
  const map = new Map();
  await countingArray(map);
  const store = spyStore(map, ({ key }) => {
    if (key === "/c/0/0") controller.abort();
  });
  const array = await zarr.openArray(store);
  await assert.rejects(array.get([0, 0], { signal: controller.signal }), { name: "AbortError" });
});

test("a handle to an array that has been replaced does not decode the new chunks as old", async () => {
  const map = new Map();
  const old = await countingArray(map);
  const options = { shape: SHAPE, chunks: [3, 2], dtype: "int32", overwrite: true };
  const replacement = await zarr.createArray(map, options);
  await replacement.set(null, count(SIZE));
  assert.equal(await old.get([1, 2]), 9);
});
