import assert from "node:assert/strict";
import { test } from "node:test";
import * as zarr from "zarr-wasm";
import { cube, describe, listed } from "../support/datasets.mjs";
import { count, counting, refuses, runProgram, values } from "../support/kit.mjs";
import { seeded } from "../support/random.mjs";

const { slice } = zarr;
const chunkReads = (store, name) =>
  new Set(
    store.log
      .filter(({ kind, key }) => kind.startsWith("get") && key.startsWith(`/${name}/c`))
      .map(({ key }) => key),
  );

/** A dataset of one stored array with these attributes. */
async function stored(dtype, data, attrs, options) {
  const store = new Map();
  await (
    await zarr.createArray(store, {
      path: "v",
      shape: [data.length],
      dtype,
      attrs,
      dimensionNames: ["n"],
      ...options,
    })
  ).set(null, data);
  return zarr.openDataset(store);
}

test("opening reads only metadata, and prints what there is", async () => {
  const { ds, store } = await cube([4, 6], [2, 3]);
  assert.ok(store.log.every(({ key }) => /^\/(zarr\.json|\.z\w+)$/.test(key)));
  assert.deepEqual(
    [ds.sizes, ds.variableNames, ds.coordNames, ds.variable("v").chunks],
    [{ x: 4, y: 6 }, ["v"], ["x"], [2, 3]],
  );
  assert.equal(
    String(ds),
    "Dataset (x: 4, y: 6)\nCoordinates:\n  x  (x) int32\nVariables:\n  v  (x, y) float64",
  );
});

test("masks are read in every spelling, and never from v3's own fill value", async () => {
  for (const [ds, expected] of [
    [await stored("float32", [1, 1e20], { _FillValue: 1e20 }), [1, null]],
    [await stored("float64", [1, -9999], { _FillValue: "AAAAAICHw8A=" }), [1, null]],
    [await stored("int16", [0, 1, 2, 3], { missing_value: [1, 2] }), [0, null, null, 3]],
    [await stored("int16", [0, 7], {}, { zarrFormat: 2, fillValue: 7 }), [0, null]],
    [await stored("int16", [0, 7], {}, { fillValue: 7 }), [0, 7]],
    [await stored("int8", [-2, -1], { _Unsigned: "true", _FillValue: 255 }), [254, null]],
    [await stored("int8", [-2], { _Unsigned: "true" }), [254]],
    [await stored("uint8", [44], { _FillValue: 300 }), [44]],
    [await stored("float16", [1, 2], { scale_factor: 0.5, add_offset: [1] }), [1.5, 2]],
    [await stored("<M8[s]", [1n, -(2n ** 63n)], {}), [1000, null]],
    [
      await stored("float64", [1 / 24, 0.1], { units: "days since 1970-01-01" }),
      [3_600_000, 8_640_000],
    ],
    [await stored("int8", [1], { units: "months since 2000-01-01" }), [1]],
  ])
    assert.deepEqual(await listed(ds, "v"), expected);
  await refuses(stored("int8", [1], { scale_factor: "large" }), "INVALID_METADATA", /scale_factor/);
});

test("a decoded variable takes every option of get, and streams", async () => {
  const v = (
    await stored("int16", [2, 4, -1], { scale_factor: 0.5, _FillValue: -1 }, { chunks: [2] })
  ).variable("v");
  const out = new Float64Array(2);
  assert.equal((await v.get([slice(2)], { out })).data, out);
  assert.deepEqual(
    [await v.get([1]), [...out], (await v.get([[0]], { raw: true })).data.length],
    [2, [1, 2], 8],
  );
  const progress = [];
  await v.get(null, { onProgress: (step) => progress.push(step) });
  assert.deepEqual(progress.at(-1), { done: 2, total: 2 });
  await assert.rejects(v.get(null, { signal: AbortSignal.abort() }), { name: "AbortError" });
  const blocks = [];
  for await (const { offset, data } of v.blocks()) blocks.push([offset, [...data]]);
  assert.deepEqual(blocks, [
    [[0], [1, 2]],
    [[2], [Number.NaN]],
  ]);
});

test("a record variable with a fill value opens, in v2 too", async () => {
  const dtype = [["id", "int16"]];
  const fillValue = { id: -1 };
  const ds = await stored(
    dtype,
    [{ id: 4 }, fillValue],
    {},
    { zarrFormat: 2, fillValue, chunks: [1] },
  );
  assert.deepEqual(await values(ds.variable("v"), null, { fields: "id" }), [4, -1]);
  const saved = await ds.save(new Map(), { zarrFormat: 2 });
  assert.deepEqual(await values(await saved.openArray("v")), [{ id: 4 }, fillValue]);
  const v3 = await stored(dtype, [{ id: 4 }, fillValue], {}, { fillValue, chunks: [1] });
  assert.deepEqual(await values(v3.variable("v")), [{ id: 4 }, fillValue]);
});

test("a label that is absent is named, with the nearest ones", async () => {
  const ds = zarr.dataset({
    coords: {
      lat: Float32Array.of(48.2, 48.1),
      site: ["a", "c"],
      id: [2n ** 60n, 2n ** 60n + 2n],
      time: [new Date(0), new Date("1970-03-01")],
      mixed: [3, 1, 2],
    },
  });
  await refuses(
    ds.sel({ lat: 48.15 }),
    "INVALID_SELECTION",
    /"lat": 48.15 is absent; the nearest are 48.2 and 48.1$/,
  );
  await refuses(
    ds.sel({ lat: 49 }, { method: "nearest", tolerance: 0.5 }),
    "INVALID_SELECTION",
    /within 0.5; the nearest is 48.2$/,
  );
  await refuses(ds.sel({ site: "b" }), "INVALID_SELECTION", /"a" and "c"/);
  await refuses(ds.sel({ id: 2n ** 60n + 1n }), "INVALID_SELECTION", /absent/);
  await refuses(ds.sel({ time: "1970-02" }), "INVALID_SELECTION", /1970-01-01 and 1970-03-01/);
  await refuses(ds.sel({ time: "1970-02-30" }), "INVALID_SELECTION", /not a date/);
  await refuses(ds.sel({ lat: "north" }), "INVALID_SELECTION", /holds numbers/);
  await refuses(ds.sel({ mixed: { start: 0 } }), "INVALID_SELECTION", /not sorted/);
  await refuses(ds.sel({ lon: 0 }), "INVALID_SELECTION", /no coordinate "lon"/);
  await refuses(() => ds.isel({ lon: 0 }), "INVALID_SELECTION", /no dimension "lon"/);
  assert.deepEqual(await listed(await ds.sel({ mixed: { start: 1 } }), "mixed"), [1, 2]);
  assert.equal(await (await ds.sel({ id: 2n ** 60n + 2n })).variable("id").get([]), 2n ** 60n + 2n);
});

test("rows 0 and 9 of a variable in (5, 10) chunks save with no option, and row 11 is absent", async () => {
  const store = new Map();
  await counting(
    { path: "x", shape: [10, 10], chunks: [5, 10], dimensionNames: ["a", "b"] },
    store,
  );
  await counting({ path: "a", shape: [10], dimensionNames: ["a"] }, store);
  const ds = await zarr.openDataset(store);
  const group = await (await ds.sel({ a: [0, 9] })).save(new Map());
  assert.deepEqual(
    await values(await group.openArray("x")),
    [...count(100)].filter((n) => n < 10 || n >= 90),
  );
  await refuses(ds.sel({ a: [0, 11] }), "INVALID_SELECTION", /11 is absent/);
});

test("either order of stacking holds every point with its labels, saves, and unstacks to the original", async () => {
  for (let seed = 0; seed < 40; seed++) {
    const random = seeded(seed);
    const large = seed % 4 === 0;
    const [shape, chunks] = large
      ? [
          [30, 40, 2],
          [14, 17, 1],
        ]
      : [random.list(3, () => random.int(2, 7)), random.list(3, () => random.int(1, 4))];
    const ds = (await cube(shape, chunks)).ds.isel({ x: slice(random.int(0, 1), null) });
    const order = random.pick(["C", "chunks"]);
    const levels = random.pick([
      ["x", "y"],
      ["y", "x"],
      ["x", "z"],
      ["x", "y", "z"],
    ]);
    const stacked = ds.stack({ px: levels }, { order });
    const rest = ["x", "y", "z"].find((dim) => !levels.includes(dim));
    const row = rest ? stacked.isel({ [rest]: 1 }) : stacked;
    const [v, ...labels] = await Promise.all(
      ["v", "x", "y", "z"].map((name) => (name === rest ? undefined : listed(row, name))),
    );
    const at = (point, axis) => (labels[axis] ? labels[axis][point] / (axis ? 1 : 10) : 1);
    assert.deepEqual(
      v,
      v.map((_, point) => (at(point, 0) * shape[1] + at(point, 1)) * shape[2] + at(point, 2)),
      `seed ${seed}`,
    );
    assert.equal(new Set(v).size, stacked.sizes.px);

    const target = new Map();
    await stacked.save(target, {
      chunks: { px: random.int(1, 50) * (large ? 9 : 1) },
      zarrFormat: random.pick([2, 3]),
    });
    const reopened = await zarr.openDataset(target);
    assert.deepEqual(await describe(reopened), await describe(stacked), `seed ${seed}`);
    for (const again of [stacked, reopened])
      assert.deepEqual(
        await listed(again.unstack("px").transpose(["x", "y", "z"]), "v"),
        await listed(ds, "v"),
        `seed ${seed}`,
      );
  }
});

test("part of a stacked dimension fetches only its chunks, and in chunk order each is one block", async () => {
  const { ds, store } = await cube([8, 12, 2], [4, 3, 2]);
  await ds
    .stack({ px: ["x", "y"] })
    .variable("v")
    .get({ px: slice(2, 7) });
  assert.deepEqual(chunkReads(store, "v"), new Set(["/v/c/0/0/0", "/v/c/0/1/0", "/v/c/0/2/0"]));
  for (const [part, sizes] of [
    [ds, Array(8).fill(12)],
    [ds.isel({ x: slice(1, null), y: slice(2, 7) }), [3, 9, 3, 4, 12, 4]],
  ]) {
    store.log.length = 0;
    const blocks = [];
    for await (const { shape } of part
      .stack({ px: ["x", "y"] }, { order: "chunks" })
      .variable("v")
      .blocks())
      blocks.push(shape[1]);
    assert.deepEqual([blocks, store.calls("get").length], [sizes, sizes.length]);
  }
});

test("stacking a million chunks reads nothing and allocates under 1 MB", async () => {
  const script = `
    import * as zarr from "zarr-wasm";
    const store = new Map();
    await zarr.createArray(store, {
      path: "v",
      shape: [512, 2048, 100],
      chunks: [1, 1, 100],
      dtype: "float64",
      dimensionNames: ["x", "y", "z"],
    });
    const keysRead = [];
    const ds = await zarr.openDataset({
      get(key) {
        keysRead.push(key);
        return store.get(key);
      },
      list: () => [...store.keys()],
    });
    keysRead.length = 0;
    const used = () => process.memoryUsage().heapUsed + process.memoryUsage().external;
    gc();
    const before = used();
    const stacks = ["C", "chunks"].map((order) => ds.stack({ px: ["x", "y"] }, { order }));
    const grown = used() - before;
    const lastY = String(await stacks[1].variable("y").get([-1]));
    const { sizes } = await stacks[0].sel({ x: 511 });
    if (keysRead.length > 0) throw new Error("stacking read " + keysRead.slice(0, 5));
    console.log(JSON.stringify([grown < 1e6, lastY, sizes]));`;
  const printed = await runProgram(process.execPath, [
    "--expose-gc",
    "--input-type=module",
    "-e",
    script,
  ]);
  assert.deepEqual(JSON.parse(printed), [true, "2047", { z: 100, y: 2048 }]);
});

test("points that were dropped unstack as missing, or as the fill value", async () => {
  const variables = {
    f: { dims: ["x", "y"], data: count(4, Float32Array) },
    n: { dims: ["x", "y"], data: Int8Array.of(1, 2, 3, 4) },
    s: { dims: ["x"], data: ["a", "b"] },
  };
  const stacked = zarr
    .dataset({ variables, coords: { x: [5, 6], y: ["p", "q"] } })
    .stack({ px: ["x", "y"] });
  const spread = stacked.isel({ px: [3, 0] }).unstack();
  assert.deepEqual(await Promise.all(["f", "n", "s"].map((name) => listed(spread, name))), [
    [0, null, null, 3],
    [1, 0, 0, 4],
    ["a", "", "", "b"],
  ]);
  const chosen = await stacked.sel({ x: { start: 6 }, y: ["q", "p"] });
  assert.deepEqual(
    [await listed(chosen, "y"), await listed(chosen.unstack("px"), "f"), chosen.unstack().sizes],
    [["p", "q"], [2, 3], { x: 1, y: 2 }],
  );
  await refuses(
    stacked
      .isel({ px: [1, 1] })
      .unstack()
      .variable("f")
      .get(),
    "INVALID_VALUE",
    /twice/,
  );
  await refuses(() => stacked.stack({ q: ["px"] }), "INVALID_VALUE");
  await refuses(() => stacked.unstack("x"), "INVALID_SELECTION");
});

test("variables under a key that a dataset does not have are refused, not left out", async () => {
  const v = { dims: ["x"], data: [1, 2] };
  await refuses(() => zarr.dataset({ v }), "INVALID_VALUE", /not "v"/);
  await refuses(() => zarr.dataset({ data_vars: { v } }), "INVALID_VALUE", /not "data_vars"/);
});
