// What a save, a region and an append check before they write.
import assert from "node:assert/strict";
import { test } from "node:test";
import * as zarr from "zarr-wasm";
import { cube, describe, listed } from "../support/datasets.mjs";
import { count, refuses, spyStore, values } from "../support/kit.mjs";
import { everyPoint } from "../support/model.mjs";

const { slice } = zarr;

test("a value that its encoding cannot hold is refused, and nothing opens", async () => {
  const save = (data, encoding, target = new Map()) =>
    zarr
      .dataset({ variables: { v: { dims: ["n"], data } } })
      .save(target, { encoding: { v: encoding } });
  const target = new Map();
  await refuses(
    save([1, 400], { dtype: "int8" }, target),
    "INVALID_VALUE",
    /"v": the value 400 does not fit/,
  );
  await refuses(zarr.openDataset(target), "NOT_FOUND");
  await refuses(save([Number.NaN], { dtype: "int8" }), "INVALID_VALUE", /fillValue/);
  await refuses(
    save([-0.1], { dtype: "int8", scaleFactor: 0.1, fillValue: -1 }),
    "INVALID_VALUE",
    /read as missing/,
  );
  await refuses(
    save([new Date(1)], { units: "days since 1970-01-01" }),
    "INVALID_VALUE",
    /whole number/,
  );
  await refuses(save(["long"], { dtype: "<U2" }), "INVALID_VALUE", /2 characters/);
  await refuses(save([1], { scale: 2 }), "INVALID_VALUE", /no encoding "scale"/);
  await refuses(
    () => zarr.dataset({ variables: { v: { dims: ["a", "b"], data: [1, 2] } } }),
    "INVALID_VALUE",
    /shape/,
  );
  await refuses(
    () => zarr.dataset({ variables: { v: { dims: ["a"], data: [1, 2] } }, coords: { a: [1] } }),
    "INVALID_VALUE",
  );
});

test("a region is checked before anything is written", async () => {
  const { ds, store } = await cube([6, 4], [4, 4]);
  const part = ds.isel({ x: slice(1, 3) });
  const target = spyStore();
  await ds.save(target, { metadataOnly: true });
  target.log.length = 0;
  await refuses(part.save(target, { region: { x: slice(1, 4) } }), "INVALID_VALUE", /length 2/);
  await refuses(
    part.save(target, { region: { x: slice(2, 4) } }),
    "INVALID_VALUE",
    /"x" differs.*10 where 20/,
  );
  await refuses(
    part.isel({ y: slice(2) }).save(target, { region: { x: slice(1, 3) } }),
    "INVALID_VALUE",
    /"y" has length 2/,
  );
  await refuses(
    part.save(target, { region: { x: slice(1, 3) }, encoding: {} }),
    "INVALID_VALUE",
    /together with region/,
  );
  await refuses(part.save(store, { region: "auto" }), "INVALID_VALUE", /overlaps/);
  await refuses(part.save(new Map(), { region: "auto" }), "NOT_FOUND");
  assert.deepEqual(target.calls("set"), []);
  await Promise.all(
    everyPoint([6]).map(([x]) =>
      ds
        .isel({ x: [x] })
        .transpose()
        .save(target, { region: { x: slice(x, x + 1) } }),
    ),
  );
  assert.deepEqual(await describe(await zarr.openDataset(target)), await describe(ds));
});

test("a stacked part goes to its own points of a stored stack, or nowhere", async () => {
  const grid = zarr.dataset({
    variables: { v: { dims: ["x", "y"], data: count(6) } },
    coords: { x: [10, 20], y: ["a", "b", "c"] },
  });
  const stack = (ds, levels = ["x", "y"]) => ds.stack({ p: levels });
  const store = new Map();
  await stack(grid).save(store, { metadataOnly: true });
  await stack(grid.isel({ x: [1] })).save(store, { region: "auto" });
  assert.deepEqual(await listed(await zarr.openDataset(store), "v"), [0, 0, 0, 3, 4, 5]);
  await refuses(
    stack(grid, ["y", "x"]).save(store, { region: "auto" }),
    "INVALID_VALUE",
    /"p" differs/,
  );
  await refuses(stack(grid).save(store, { appendDim: "x" }), "INVALID_VALUE", /not a dimension/);

  await stack(grid)
    .isel({ p: slice(3) })
    .save(store, { overwrite: true });
  await stack(grid.isel({ x: [1] }), ["y", "x"]).save(store, { appendDim: "p" });
  assert.deepEqual(await describe((await zarr.openDataset(store)).unstack()), await describe(grid));
});

test("units that differ are converted or refused, and labels are not rounded", async () => {
  const series = (data, units, t = data.map((_, at) => at)) =>
    zarr.dataset({ variables: { v: { dims: ["t"], data, attrs: { units } } }, coords: { t } });
  const hours = new Map();
  const months = new Map();
  await series([30], "hours", Int8Array.of(0)).save(hours);
  await series([2], "days", [1]).save(hours, { appendDim: "t" });
  assert.deepEqual(await listed(await zarr.openDataset(hours), "v"), [30, 48]);
  await refuses(
    series([1], "hours", [0.4]).save(hours, { region: "auto" }),
    "INVALID_VALUE",
    /fractions/,
  );
  await series([0], "months since 2000-01-01").save(months);
  await refuses(
    series([0], "months since 2001-01-01").save(months, { appendDim: "t" }),
    "INVALID_VALUE",
    /cannot be turned/,
  );
});

test("an empty dataset gets chunks that are worth appending to", async () => {
  const group = await zarr.dataset({ coords: { t: [] } }).save(new Map());
  assert.deepEqual((await group.openArray("t")).chunks, [1024]);
});

test("appends take turns, re-encode their times, and need every variable", async () => {
  const day = (n, time = [new Date(Date.UTC(2020, 0, n))]) =>
    zarr.dataset({ variables: { v: { dims: ["time"], data: [n] } }, coords: { time } });
  const store = new Map();
  await day(1).save(store, {
    encoding: { time: { units: "days since 2020-01-01", dtype: "int16" }, v: { chunks: [3] } },
  });
  await Promise.all([2, 3, 4].map((n) => day(n).save(store, { appendDim: "time" })));
  await day(5, Float64Array.of(Date.UTC(2020, 0, 5))).save(store, { appendDim: "time" });
  await day(6, { dims: ["time"], data: [24], attrs: { units: "hours since 2020-01-05" } }).save(
    store,
    {
      appendDim: "time",
    },
  );
  await refuses(
    day(7, [new Date("2020-01-07T12:00Z")]).save(store, { appendDim: "time" }),
    "INVALID_VALUE",
    /whole number/,
  );
  await refuses(day(7).pick("time").save(store, { appendDim: "time" }), "INVALID_VALUE", /"v"/);
  const times = await values(await zarr.openArray(store, { path: "time" }));
  const v = await listed(await zarr.openDataset(store), "v");
  assert.deepEqual([times.toSorted(), v], [[0, 1, 2, 3, 4, 5], times.map((n) => n + 1)]);
});

test("a dataset of thousands of variables takes a region and an append", async () => {
  const names = Array.from(count(2000), (index) => `v${index}`);
  const datasetOf = (data) =>
    zarr.dataset({
      variables: Object.fromEntries(names.map((name) => [name, { dims: ["x"], data }])),
    });
  const store = new Map();
  await datasetOf([1, 1]).save(store);
  await datasetOf([2]).save(store, { region: { x: slice(1, 2) } });
  await datasetOf([3]).save(store, { appendDim: "x" });
  const saved = await zarr.openDataset(store);
  for (const name of [names[0], names.at(-1)]) {
    assert.deepEqual(await values(saved.variable(name)), [1, 2, 3]);
  }
});
