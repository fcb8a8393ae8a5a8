// A label selects, and is written as, that label and no other. Booleans select as a mask.
import assert from "node:assert/strict";
import { test } from "node:test";
import * as zarr from "zarr-wasm";
import { listed } from "../support/datasets.mjs";
import { count, counting, refuses, spyStore, values } from "../support/kit.mjs";

const BIG = 2n ** 60n;
const along = (labels) =>
  zarr.dataset({
    coords: { x: labels },
    variables: { v: { dims: ["x"], data: count(labels.length) } },
  });

/** A stored dataset whose coordinate `x` has these elements, and whose `v` counts the rows. */
async function stored(dtype, elements, attrs = {}) {
  const store = new Map();
  const layout = { shape: [elements.length], dimensionNames: ["x"] };
  await (await zarr.createArray(store, { ...layout, path: "x", dtype, attrs })).set(null, elements);
  await counting({ ...layout, path: "v" }, store);
  return { store, dataset: await zarr.openDataset(store) };
}

const rowsAt = async (dataset, x, options) => listed(await dataset.sel({ x }, options), "v");

test("a fraction is no integer label, with or without a mask, to select or to write", async () => {
  for (const dtype of ["int8", "int16", "int32", "int64"]) {
    for (const attrs of [{}, { _FillValue: -1 }]) {
      const { store, dataset } = await stored(dtype, [1, 2], attrs);
      for (const label of [1.6, 2.00000001]) {
        await refuses(dataset.sel({ x: label }), "INVALID_SELECTION", /is absent/);
        for (const options of [{ region: "auto" }, { appendDim: "x" }]) {
          await refuses(along([label]).save(store, options), "INVALID_VALUE", /would become 2/);
        }
      }
      await along([2]).save(store, { region: "auto" });
      assert.deepEqual(await listed(await zarr.openDataset(store), "v"), [0, 0]);
    }
  }
});

test("masked 64-bit ids find their own row, in a stack and in a region too", async () => {
  const ids = [BIG + 2n, BIG + 3n, BIG + 1n, BIG];
  const { store, dataset } = await stored("uint64", ids, { _FillValue: BIG + 3n });
  assert.deepEqual(await rowsAt(dataset, [BIG, BIG + 1n, BIG + 2n]), [3, 2, 0]);
  await refuses(dataset.sel({ x: BIG + 3n }), "INVALID_SELECTION", new RegExp(`is ${BIG + 2n}`));
  const grid = zarr.dataset({
    coords: { x: { dims: ["x"], data: dataset.variable("x") } },
    variables: { v: { dims: ["x", "y"], data: count(8) } },
  });
  assert.deepEqual(await rowsAt(grid.stack({ point: ["x", "y"] }), BIG + 1n), [4, 5]);
  await along([BIG + 1n]).save(store, { region: "auto" });
  assert.deepEqual(await listed(await zarr.openDataset(store), "v"), [0, 1, 0, 3]);
});

test("among large integers, nearest goes by all of a fraction", async () => {
  const dataset = along([0n, 2n, BIG]);
  assert.deepEqual(await rowsAt(dataset, [0.9, 1, 1.1], { method: "nearest" }), [0, 1, 1]);
  await refuses(rowsAt(dataset, 1.6, { method: "nearest", tolerance: 0.3 }), "INVALID_SELECTION");
});

test("an integer label that the stored float would round is not written", async () => {
  const { store } = await stored("float64", [2 ** 60]);
  for (const options of [{ region: "auto" }, { appendDim: "x" }]) {
    await refuses(along([BIG + 1n]).save(store, options), "INVALID_VALUE", /would become/);
  }
});

test("a packed coordinate has the labels that were packed, and none between them", async () => {
  for (const scale_factor of [0.1, Math.fround(0.1)]) {
    const { store, dataset } = await stored("int16", [3, 7, 481], { scale_factor });
    assert.deepEqual(await rowsAt(dataset, [48.1, 0.3, 0.7]), [2, 0, 1]);
    assert.deepEqual(await rowsAt(dataset, { start: 0.3, stop: 0.7 }), [0, 1]);
    assert.deepEqual(await rowsAt(dataset, 0.3, { method: "nearest", tolerance: 0 }), [0]);
    await refuses(dataset.sel({ x: 48.11 }), "INVALID_SELECTION", /is absent/);
    await refuses(along([48.11]).save(store, { region: "auto" }), "INVALID_VALUE", /would become/);
    await along([48.1]).save(store, { region: "auto" });
    assert.deepEqual(await listed(await zarr.openDataset(store), "v"), [0, 1, 0]);
  }
});

test("a label finds the float that it was stored as, in any width", async () => {
  for (const dtype of ["float16", "bfloat16", "float32"]) {
    const { dataset } = await stored(dtype, [-0.3, 0, 48.1, 48.6]);
    assert.deepEqual(await rowsAt(dataset, [48.1, -0.3, 0]), [2, 0, 1], dtype);
    assert.deepEqual(await rowsAt(dataset, { start: 48.1, stop: Infinity }), [2, 3], dtype);
    await refuses(dataset.sel({ x: 48.3 }), "INVALID_SELECTION", /is absent/);
  }
});

test("the number that get gives selects its time, unless several times share it", async () => {
  const units = "nanoseconds since 2024-01-01";
  const { dataset } = await stored("int64", [1001n, 2003n, 9000n, 9010n], { units });
  const [first, second, shared] = await values(dataset.variable("x"));
  assert.deepEqual(await rowsAt(dataset, [second, first]), [1, 0]);
  assert.deepEqual(await rowsAt(dataset, { start: first, stop: second }), [0, 1]);
  await refuses(dataset.sel({ x: shared }), "INVALID_SELECTION", /2 labels that all read as/);
  await refuses(dataset.sel({ x: new Date("2024-01-01") }), "INVALID_SELECTION", /is absent/);
});

test("what is no label of the coordinate's kind is refused", async () => {
  const units = "days since 1970-01-01";
  const real = (await stored("int32", [0, 1], { units })).dataset;
  const model = (await stored("int32", [0, 1], { units, calendar: "noleap" })).dataset;
  const durations = (await stored("<m8[s]", [1n, "NaT"])).dataset;
  for (const [dataset, x, message] of [
    [real, false, /holds times/],
    [real, [null], /holds times/],
    [model, { start: 1, stop: "1971" }, /either dates or its stored numbers/],
    [along([0, 1]), true, /holds numbers/],
    [along([0, 1]), { stop: Number.NaN }, /has no NaN/],
    [along([0, 1]), Promise.resolve(1), /takes a label/],
    [durations, -(2n ** 63n), /is absent/],
  ]) {
    await refuses(dataset.sel({ x }), "INVALID_SELECTION", message);
  }
});

test("a time is stored as itself or refused, by every kind of save", async () => {
  const start = new Date("2024-01-01T00:00:00Z");
  const later = new Date("2024-01-01T00:00:30.001Z");
  for (const [x, isHeld] of [
    [{ dtype: "float32", units: "seconds since 1970-01-01" }, false],
    [{ dtype: "float32", units: "days since 2024-01-01" }, false],
    [{ dtype: "float16", units: "milliseconds since 2024-01-01" }, false],
    [{ dtype: "int32", units: "hours since 2024-01-01", scaleFactor: 0.5 }, false],
    [{ dtype: "int32", units: "milliseconds since 2024-01-01", fillValue: 30_001 }, false],
    [{ dtype: "float32", units: "milliseconds since 2024-01-01" }, true],
    [{ dtype: "float64", units: "days since 0001-01-01" }, true],
  ]) {
    const store = new Map();
    await along([start]).save(store, { encoding: { x } });
    if (isHeld) {
      await along([later]).save(store, { appendDim: "x" });
      assert.deepEqual(await rowsAt(await zarr.openDataset(store), [later, start]), [0, 0]);
      continue;
    }
    for (const [target, options] of [
      [store, { appendDim: "x" }],
      [store, { region: "auto" }],
      [new Map(), { encoding: { x } }],
    ]) {
      await refuses(along([later]).save(target, options), "INVALID_VALUE", /30.001 would become/);
    }
    assert.deepEqual(await (await zarr.openDataset(store)).variable("x").dates(), ["2024-01-01"]);
  }
});

test("float64 seconds since 1970 hold microseconds", async () => {
  const counts = [0n, 1n, 2n, 999n];
  const { dataset } = await stored("int64", counts, { units: "microseconds since 2024-01-01" });
  const encoding = { x: { dtype: "float64", units: "seconds since 1970-01-01" } };
  const saved = await zarr.openDataset(await dataset.save(new Map(), { encoding }));
  assert.deepEqual(await saved.variable("x").dates(), await dataset.variable("x").dates());
  assert.deepEqual(await rowsAt(saved, "2024-01-01T00:00:00.000001"), [1]);
});

test("no coordinate of another length is inherited, and none unread is guessed", async () => {
  const store = spyStore();
  await along([7, 8, 9]).save(store);
  await counting({ path: "coarse/v", shape: [2], dimensionNames: ["x"] }, store);
  await counting({ path: "fine/v", shape: [3], dimensionNames: ["x"] }, store);
  assert.deepEqual((await zarr.openDataset(store, { path: "coarse" })).coordNames, []);
  assert.deepEqual(await rowsAt(await zarr.openDataset(store, { path: "fine" }), 8), [1]);
  store.before = ({ key }) => {
    if (!key.startsWith("/fine/")) throw new Error("not yours");
  };
  const child = await zarr.openDataset(store, { path: "fine" });
  assert.deepEqual(await listed(child.isel({ x: [1] }), "v"), [1]);
  await refuses(child.sel({ x: 1 }), "STORE_FAILED", /may have one in a group above.*not yours/);
});

async function booleans(shape, flags) {
  const array = await zarr.createArray(new Map(), { shape, dtype: "bool" });
  await array.set(null, flags);
  return array;
}

test("booleans from any read select as a mask, and other bytes as indices", async () => {
  const flags = await booleans([3], [false, true, true]);
  const { array } = await counting({ shape: [3] });
  const records = await zarr.createArray(new Map(), { shape: [3], dtype: [["ok", "bool"]] });
  await records.set(null, [{ ok: false }, { ok: true }, { ok: true }]);
  const variable = zarr.dataset({ variables: { ok: { dims: ["x"], data: flags } } }).variable("ok");
  const result = await flags.get();
  const out = new Uint8Array(8).subarray(2, 5);
  await flags.get(null, { out });
  const longer = await booleans([4], [true, false, true, true]);
  for (const selector of [
    result,
    result.data,
    zarr.mask(result),
    zarr.mask(structuredClone(result)),
    out,
    (await flags.view([[0, 2, 1]]).get()).data,
    (await flags.blocks().next()).value.data,
    (await variable.get()).data,
    (await records.get()).data.field("ok"),
    (await records.get(null, { fields: "ok" })).data,
    (await longer.get()).data.subarray(1),
  ]) {
    assert.deepEqual(await values(array, [selector]), [1, 2]);
    assert.deepEqual(await values(array.view(selector)), [1, 2]);
    assert.deepEqual(await listed(along([1, 0, 5]).isel({ x: selector }), "v"), [1, 2]);
    assert.deepEqual(await rowsAt(along([1, 0, 5]), selector), [1, 2]);
  }
  const bytes = (await counting({ shape: [3], dtype: "uint8", fillValue: 0 })).array;
  await bytes.get(null, { out });
  assert.deepEqual(await values(array, [out]), [0, 1, 2]);
  await array.set([result.data], 7);
  assert.deepEqual(await values(array), [0, 7, 7]);
});

test("a result of booleans brings its shape, and labels a coordinate of booleans", async () => {
  const { array } = await counting({ shape: [2, 2] });
  const result = await (await booleans([2, 2], [true, false, false, true])).get();
  assert.deepEqual(await values(array, result), [0, 3]);
  assert.deepEqual(await values(array, zarr.mask(result)), [0, 3]);
  assert.deepEqual(await values(array, zarr.mask(await array.get())), [1, 2, 3]);
  await refuses(array.get(structuredClone(result)), "INVALID_SELECTION", /zarr.mask\(result\)/);
  assert.deepEqual(await rowsAt(along([true, false]), [false, true]), [1, 0]);
});

test("an array, a view or a variable is refused as a selector", async () => {
  const flags = await booleans([3], [false, true, true]);
  const { array } = await counting({ shape: [3] });
  const dataset = along([1, 0, 5]);
  for (const lazy of [flags, flags.view(), dataset.variable("x")]) {
    for (const select of [
      () => array.get(lazy),
      () => array.set([lazy], 0),
      () => zarr.mask(lazy),
      () => dataset.isel({ x: lazy }),
      () => dataset.sel({ x: lazy }),
    ]) {
      await refuses(select, "INVALID_SELECTION", /read it with get first/);
    }
  }
});

test("a range of dates on unsorted times gives just those dates, or is refused", async () => {
  // July to September come before January to March.
  const days = [182, 213, 244, 0, 31, 60];
  const { dataset } = await stored("int32", days, { units: "days since 2024-01-01" });
  assert.deepEqual(await rowsAt(dataset, { start: "2024-07", stop: "2024-08" }), [0, 1]);
  assert.deepEqual(await rowsAt(dataset, { start: "2024-02-01", stop: "2024-03" }), [4, 5]);
  for (const range of [
    { start: "2024-02", stop: "2024-08" },
    { start: "2024-09", stop: "2024-01" },
    { start: "2024-08" },
    { stop: "2024-02" },
  ]) {
    await refuses(dataset.sel({ x: range }), "INVALID_SELECTION", /not sorted.*use sortBy/);
  }
  const sorted = await dataset.sortBy("x");
  assert.deepEqual(await rowsAt(sorted, { start: "2024-02", stop: "2024-08" }), [4, 5, 0, 1]);
});
