// Computing where it meets other features: times, durations, groups, saving and its arguments.
import assert from "node:assert/strict";
import { test } from "node:test";
import * as zarr from "zarr-wasm";
import { listed } from "../support/datasets.mjs";
import { refuses } from "../support/kit.mjs";

const NAT = -(2n ** 63n);
const HOURS = { units: "hours", dtype: "timedelta64[ns]" };
/** February has none of them. */
const TIMES = ["2020-01-01", "2020-01-02", "2020-03-01"].map((day) => new Date(day));

const along = (dim, data, attrs) => ({ dims: [dim], data, attrs });
const int64 = (dim, counts, attrs) => along(dim, new BigInt64Array(counts), attrs);

async function saved(dataset, options) {
  const store = new Map();
  await dataset.save(store, options);
  return zarr.openDataset(store);
}

function stored(variables, coords = {}) {
  return saved(zarr.dataset({ variables, coords }));
}

test("the first and last of some dates keep their nanoseconds, also once saved", async () => {
  const counts = [1600000000123456789n, NAT, 1600000000123456701n];
  const ds = await stored({ at: int64("x", counts, { units: "nanoseconds since 1970-01-01" }) });
  const last = "2020-09-13T12:26:40.123456789";
  assert.deepEqual(await ds.variable("at").max().dates(), [last]);
  assert.deepEqual(await ds.variable("at").min().dates(), ["2020-09-13T12:26:40.123456701"]);
  assert.deepEqual(await ds.variable("at").max("x", { skipNaN: false }).dates(), ["NaT"]);
  assert.deepEqual(await (await saved(ds.max())).variable("at").dates(), [last]);
  assert.equal(await ds.variable("at").max().get(), await ds.variable("at").get([0]));
});

test("the extremes of dates that are stored in different units are by their instants", async () => {
  const days = await stored({ at: int64("x", [2n], { units: "days since 2000-01-01" }) });
  const hours = await stored({ at: int64("x", [24n], { units: "hours since 2000-01-01" }) });
  const joined = await zarr.concat([days, hours], "x");
  assert.deepEqual(await joined.variable("at").max().dates(), ["2000-01-03"]);
});

for (const calendar of ["standard", "360_day"]) {
  test(`a missing date of the ${calendar} calendar is no value`, async () => {
    const at = int64("time", [2n, NAT, 4n], { units: "days since 2000-01-01", calendar });
    const ds = await stored({ at }, { time: TIMES });
    assert.deepEqual(await ds.variable("at").min().dates(), ["2000-01-03"]);
    assert.deepEqual(await ds.variable("at").mean().dates(), ["2000-01-04"]);
    assert.equal(await ds.variable("at").count().get(), 2n);

    const months = await ds.resample({ time: "month" });
    const firstDates = (options) => months.min(options).variable("at").dates();
    assert.deepEqual(await firstDates(), ["2000-01-03", "NaT", "2000-01-05"]);
    assert.deepEqual(await firstDates({ skipNaN: false }), ["NaT", "NaT", "2000-01-05"]);
  });
}

test("a missing duration is in no group", async () => {
  const lead = int64("x", [6n, NAT, 6n], HOURS);
  const ds = await stored({ v: along("x", [1, 10, 100]) }, { lead });
  const sums = (await ds.groupBy("lead")).sum();
  assert.deepEqual(await listed(sums, "lead"), [6]);
  assert.deepEqual(await listed(sums, "v"), [101]);
});

test("a missing duration stays missing as a float, a weight, or beside empty periods", async () => {
  const variables = { lead: int64("x", [6n, NAT], HOURS), v: along("x", [1, 2]) };
  const ds = await stored(variables, { time: TIMES });
  assert.deepEqual(await listed(ds.astype("float32"), "lead"), [6, null]);
  const weighted = ds.variable("v").mean("x", { weights: ds.variable("lead") });
  await refuses(weighted.get(), "INVALID_VALUE", /weights may not be NaN/);
  const monthly = (await ds.resample({ time: "month" })).mean();
  assert.deepEqual(await listed(monthly, "lead"), [6, null, null, null, 6, null]);
});

test("resampled times keep their attributes, but for their bounds", async () => {
  const attrs = { units: "days since 2000-01-01", axis: "T", bounds: "edges" };
  const ds = await stored({ v: along("time", [1, 2]) }, { time: along("time", [0, 40], attrs) });
  const time = (await saved((await ds.resample({ time: "month" })).mean())).variable("time");
  assert.deepEqual(time.attrs, { axis: "T" });
  assert.deepEqual(await time.dates(), ["2000-01-01", "2000-02-01"]);
});

test("a list of weights may be changed once the result is made", async () => {
  const ds = await stored({ v: along("x", [1, 2]) });
  const weights = new Float32Array([1, 0]);
  const sum = ds.variable("v").sum("x", { weights });
  weights.reverse();
  assert.equal(await sum.get(), 1);
});

test("a count of booleans refuses operands whose coordinates differ", async () => {
  const a = (await stored({ v: along("x", [1, 2]) }, { x: [0, 1] })).variable("v");
  const b = (await stored({ v: along("x", [1, 2]) }, { x: [1, 2] })).variable("v");
  await refuses(zarr.expr("a > b", { a, b }).count().get(), "INVALID_VALUE", /"x"/);
});

test("histogram and quantile refuse options that they do not have", async () => {
  const v = (await stored({ v: along("x", [1, 2]) })).variable("v");
  await refuses(v.histogram({ density: true }), "INVALID_VALUE", /no option "density"/);
  await refuses(v.histogram(4), "INVALID_VALUE", /takes an object with any of bins/);
  await refuses(v.quantile(0.5, { dim: "x" }), "INVALID_VALUE", /no option "dim"/);
  await refuses(v.quantile(0.5, "x"), "INVALID_VALUE", /takes an object/);
});

test("weights that are no list or array are refused, even if they are 0", async () => {
  const v = (await stored({ v: along("x", [1, 2]) })).variable("v");
  const array = await zarr.createArray(new Map(), { shape: [2], dtype: "float32" });
  await refuses(() => v.mean("x", { weights: 0 }), "INVALID_VALUE", /weights must be/);
  await refuses(() => array.mean(0, { weights: 0 }), "INVALID_VALUE", /weights must be/);
});

test("a timedelta64 is NaT in a period with no times", async () => {
  const lead = await zarr.createArray(new Map(), { shape: [3], dtype: "<m8[s]", zarrFormat: 2 });
  await lead.set(null, new BigInt64Array([5n, NAT, 7n]));
  const ds = zarr.dataset({ variables: { lead: along("time", lead) }, coords: { time: TIMES } });
  const longest = (await ds.resample({ time: "month" })).max().variable("lead");
  assert.deepEqual([...(await longest.get()).data], [5n, NAT, 7n]);
});

test("expand refuses text with gaps, and a dimension that is there already", async () => {
  const ds = await stored({ v: along("x", [1, 2]) }, { k: along("x", [1, Number.NaN]) });
  const groups = await ds.groupBy("k");
  const names = zarr.dataset({ variables: { name: along("k", ["one"]) } });
  await refuses(() => groups.expand(names), "INVALID_VALUE", /string has no NaN for the gaps/);
  const both = zarr.dataset({
    variables: { v: { dims: ["k", "x"], shape: [1, 2], data: [1, 2] } },
  });
  await refuses(() => groups.expand(both), "INVALID_VALUE", /has "x" already/);
});

test("a formula that is only the name of a coordinate keeps that coordinate", async () => {
  const ds = await stored({ v: along("x", [1, 2]) }, { x: [10, 20] });
  const same = zarr.expr("x", { x: ds.variable("v") });
  assert.deepEqual([...(await same.get()).data], [1, 2]);
  assert.deepEqual([...(await same.coord("x").get()).data], [10, 20]);
});

test("a formula refuses times in different units, until one has been converted", async () => {
  const ds = await stored({
    hours: int64("x", [2n], HOURS),
    minutes: int64("x", [30n], { ...HOURS, units: "minutes" }),
    start: int64("x", [1n], { units: "days since 1970-01-01" }),
    end: int64("x", [36n], { units: "hours since 1970-01-01" }),
    early: int64("x", [5n], { units: "hours since 2000-01-01", calendar: "360_day" }),
    late: int64("x", [5n], { units: "hours since 2001-01-01", calendar: "360_day" }),
  });
  for (const text of ["hours + minutes", "start + hours", "late - early"]) {
    await refuses(() => ds.assign({ result: text }), "INVALID_VALUE", /count time differently/);
  }
  const operands = { a: ds.variable("hours"), b: ds.variable("minutes") };
  await refuses(() => zarr.expr("a + b", operands), "INVALID_VALUE", /"hours" and "minutes"/);
  const results = ds
    .assign({ converted: "hours * 60", length: "end - start", later: "early + hours" })
    .assign({ total: "converted + minutes" });
  const read = (name) => results.variable(name).get([0]);
  assert.deepEqual(await Promise.all(["total", "length", "later"].map(read)), [150, 43_200_000, 7]);
});
