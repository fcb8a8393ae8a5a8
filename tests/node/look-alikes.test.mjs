// Things that look alike and are not: rounded labels, copied booleans, and trailing white space.
import assert from "node:assert/strict";
import { test } from "node:test";
import * as zarr from "zarr-wasm";
import { refuses, values } from "../support/kit.mjs";

/** A dataset whose variable `row` counts along the coordinate `x`. */
async function labelledBy(labels, attrs) {
  const store = new Map();
  const group = await zarr.createGroup(store);
  const layout = { shape: [labels.length], dimensionNames: ["x"] };
  await (await group.createArray("x", { ...layout, dtype: "int64", attrs })).set(null, labels);
  await (await group.createArray("row", { ...layout, dtype: "int8" })).set(null, [
    ...labels.keys(),
  ]);
  return zarr.openDataset(store);
}

const rowAt = async (dataset, x) => (await dataset.sel({ x })).variable("row").get();

test("a number that get gives for several labels is refused, even if it is one", async () => {
  const times = await labelledBy([0n, 1n, 9001n], { units: "nanoseconds since 2024-01-01" });
  const large = 2n ** 60n;
  const ids = await labelledBy([large, large + 1n, large + 9001n], { _FillValue: -1 });
  for (const dataset of [times, ids]) {
    const [, shared, own] = await values(dataset.variable("x"));
    await refuses(dataset.sel({ x: shared }), "INVALID_SELECTION", /2 labels that all read as/);
    assert.equal(await rowAt(dataset, own), 2);
  }
  assert.equal(await rowAt(times, new Date("2024-01-01")), 0);
  assert.equal(await rowAt(ids, large), 0);
  await refuses(ids.sel({ x: large + 2n }), "INVALID_SELECTION", /is absent/);
});

test("a new save rounds labels only to a narrower float, or by packing", async () => {
  const savedAs = async (labels, encoding) => {
    const store = new Map();
    await zarr.dataset({ coords: { x: labels } }).save(store, { encoding: { x: encoding } });
    return values((await zarr.openDataset(store)).variable("x"));
  };
  await refuses(savedAs([1, 1.6], { dtype: "int32" }), "INVALID_VALUE", /1\.6 would become 2/);
  const ids = BigInt64Array.of(2n ** 60n + 1n);
  await refuses(savedAs(ids, { dtype: "float64" }), "INVALID_VALUE", /would become/);
  assert.deepEqual(await savedAs([1, 2], { dtype: "int32" }), [1, 2]);
  assert.deepEqual(await savedAs([1.6], { dtype: "float32" }), [Math.fround(1.6)]);
  assert.deepEqual(await savedAs([1.6], { dtype: "int32", scaleFactor: 0.5 }), [1.5]);
});

test("what the methods of a typed array make of booleans is still a mask", async () => {
  const arrayOf = async (dtype, cells) => {
    const array = await zarr.createArray(new Map(), { shape: [cells.length], dtype });
    await array.set(null, cells);
    return array;
  };
  const numbers = await arrayOf("int8", [10, 11, 12]);
  const { data } = await (await arrayOf("bool", [true, true, false])).get();
  assert.deepEqual(data, Uint8Array.of(1, 1, 0));
  const cases = [
    [data.slice(), [10, 11]],
    [data.subarray(0).slice().toReversed(), [11, 12]],
    [data.map((bit) => 1 - bit), [12]],
    [data.with(0, 0), [11]],
    [data.map((bit) => 2 * bit), [12, 12, 10]],
    [Uint8Array.of(1, 1, 0).slice(), [11, 11, 10]],
  ];
  for (const [selector, wanted] of cases)
    assert.deepEqual(await values(numbers, [selector]), wanted);
});

test("metadata may end in any white space, also in an append's flag", async () => {
  const flag = "\n\t \t\n";
  const step = (t) => zarr.dataset({ variables: { a: { dims: ["t"], data: [t] } } });
  for (const zarrFormat of [2, 3]) {
    for (const tail of ["\n", "\r\n", " \t\n\n", flag, flag + flag]) {
      const store = new Map();
      await step(1).save(store, { zarrFormat });
      for (const [key, bytes] of store) {
        if (/json$|\/\.z/.test(key)) store.set(key, Buffer.concat([bytes, Buffer.from(tail)]));
      }
      const array = await zarr.openArray(store, { path: "a" });
      await (await zarr.openGroup(store)).updateAttrs({ note: "group" });
      await array.updateAttrs({ note: "array" });
      await array.set([0], 5);
      await step(2).save(store, { appendDim: "t" });
      const dataset = await zarr.openDataset(store);
      assert.deepEqual([dataset.attrs.note, dataset.variable("a").attrs.note], ["group", "array"]);
      assert.deepEqual(await values(dataset.variable("a")), [5, 2]);
    }
  }
});
