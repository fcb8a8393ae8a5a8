// Many datasets as one, each decoded by its own encoding.
import assert from "node:assert/strict";
import { test } from "node:test";
import * as zarr from "zarr-wasm";
import { describe, listed } from "../support/datasets.mjs";
import { count, refuses, spyStore, values } from "../support/kit.mjs";

async function file(init, encoding, store = new Map()) {
  await zarr.dataset(init).save(store, { encoding });
  return zarr.openDataset(store);
}

async function reopened(ds, options) {
  const store = new Map();
  await ds.save(store, options);
  return zarr.openDataset(store);
}

const series = (data, more) => ({ variables: { v: { dims: ["time"], data, ...more } } });
const PACKED = { v: { dtype: "int16", scaleFactor: 0.5, fillValue: -1 } };
const OFFSET = { v: { dtype: "uint8", addOffset: 1000, fillValue: 3 } };

test("each part is decoded by its own packing, whether it is read, streamed or saved", async () => {
  const parts = [await file(series([1.5, NaN]), PACKED), await file(series([NaN, 1001]), OFFSET)];
  const joined = zarr.concat([zarr.concat(parts, "time"), parts[0]], "time");
  const expected = [1.5, null, null, 1001, 1.5, null];
  assert.deepEqual(await listed(joined, "v"), expected);
  const streamed = [];
  for await (const { data } of joined.variable("v").blocks()) streamed.push(...data);
  assert.deepEqual(streamed, await values(joined.variable("v")));
  for (const options of [{}, { zarrFormat: 2 }, { encoding: PACKED }]) {
    assert.deepEqual(await listed(await reopened(joined, options), "v"), expected);
  }
  const target = new Map();
  await parts[0].save(target);
  await joined.save(target, { appendDim: "time" });
  assert.deepEqual(await listed(await zarr.openDataset(target), "v"), [1.5, null, ...expected]);
});

test("parts that are stored alike keep their encoding when they are saved", async () => {
  const parts = [await file(series([1.5]), PACKED), await file(series([NaN]), PACKED)];
  const saved = await reopened(zarr.concat(parts, "time"));
  assert.deepEqual(saved.variable("v").encoding, { _FillValue: -1, scale_factor: 0.5 });
});

test("the joint type is NumPy's, and for floats at least float32", async () => {
  const cases = [
    ["int8", "uint8", "int16"],
    ["uint32", "int16", "int64"],
    ["uint64", "int8", "float64"],
    ["bool", "uint16", "uint16"],
    ["int8", "float16", "float32"],
    ["int16", "float16", "float32"],
    ["int32", "float32", "float64"],
    ["bfloat16", "float16", "float32"],
  ];
  for (const [first, second, joint] of cases) {
    const parts = [first, second].map((dtype) => zarr.dataset(series([1, 0], { dtype })));
    const joined = zarr.concat(parts, "time");
    for (const ds of [joined, await reopened(joined)]) {
      assert.deepEqual([ds.variable("v").dtype.name, await listed(ds, "v")], [joint, [1, 0, 1, 0]]);
    }
  }
});

test("strings of different lengths are joined whole", async () => {
  for (const dtypes of [
    ["<U2", "<U5"],
    ["|S2", "<U5"],
    ["<U2", "string"],
  ]) {
    const parts = [["ab"], ["héllo", ""]].map((data, at) =>
      zarr.dataset(series(data, { dtype: dtypes[at] })),
    );
    const joined = zarr.concat(parts, "time");
    for (const ds of [joined, await reopened(joined)]) {
      assert.deepEqual(await listed(ds, "v"), ["ab", "héllo", ""]);
    }
  }
});

const timed = (data, attrs, dtype) =>
  file({ coords: { time: { dims: ["time"], data, attrs, dtype } } });

test("times in different units are selected, and saved in units that hold them all", async () => {
  for (const calendar of ["standard", "360_day"]) {
    const joined = zarr.concat(
      [
        await timed([0, 1], { units: "days since 2000-02-01", calendar }, "int16"),
        await timed([1.5], { units: "minutes since 2001-01-01", calendar }, "float32"),
      ],
      "time",
    );
    const dates = ["2000-02-01T00:00:00", "2000-02-02T00:00:00", "2001-01-01T00:01:30"];
    for (const ds of [joined, await reopened(joined)]) {
      assert.deepEqual(await ds.variable("time").dates(), dates);
      assert.deepEqual((await ds.sel({ time: "2001" })).sizes, { time: 1 });
    }
  }
});

test("durations in different units count in the first part's", async () => {
  const parts = [
    await timed([6, 12], { units: "hours" }, "int64"),
    await timed([1], { units: "days" }, "int64"),
  ];
  assert.deepEqual(await listed(zarr.concat(parts, "time"), "time"), [6, 12, 24]);
});

test("parts that cannot be one variable are refused, by its name", async () => {
  const days = (calendar) => timed([0], { units: "days since 2000-01-01", calendar }, "int32");
  const scaled = (scale_factor) => zarr.dataset(series([1], { attrs: { scale_factor } }));
  const cases = [
    [[await days("standard"), await days("noleap")], /"time": holds dates in one part/],
    [[await days("360_day"), await days("noleap")], /calendars "360_day" and "noleap"/],
    [[zarr.dataset(series([1])), zarr.dataset(series(["a"]))], /"v": holds float64 in one part/],
    [[scaled(1), scaled(2)], /"v": is not decoded.*scale_factor 1 and 2/],
    [[await days("standard"), zarr.dataset(series([1]))], /"time": is missing from part 1/],
    [[scaled(1), scaled(1).variable("v")], /of variables, or of datasets/],
    [[], /needs a list/],
  ];
  for (const [parts, message] of cases) {
    await refuses(() => zarr.concat(parts, "time"), "INVALID_VALUE", message);
  }
  await refuses(() => zarr.concat([scaled(1)], 0), "INVALID_VALUE", /named dimension/);
});

const map = (time, lat, more = {}) => ({
  variables: { v: { dims: ["time", "lat"], data: [time, time + 0.5] }, ...more },
  coords: { time: [time], lat },
});

test("a part whose other coordinates differ is refused, once its values are wanted", async () => {
  const parts = [map(0, new Float32Array([48.1, 49])), map(1, [48.1, 49]), map(2, [49, 48.1])];
  const joined = zarr.concat(parts.map(zarr.dataset), "time");
  assert.deepEqual(await listed(joined.isel({ time: [0, 1] }), "v"), [0, 0.5, 1, 1.5]);
  const message = /"lat" differs between the parts 0 and 2/;
  await refuses(joined.variable("v").get(), "INVALID_VALUE", message);
  await refuses(joined.save(new Map()), "INVALID_VALUE", message);
});

test("a variable is repeated if it lacks the dimension, and NaN where a part lacks it", async () => {
  const height = (data) => ({ dims: ["lat"], data });
  const rare = { dims: ["time"], data: new Int16Array([7]) };
  const parts = [
    map(0, [1, 2], { height: height([5, 6]) }),
    map(1, [1, 2], { height: height([7, 8]), rare }),
  ].map(zarr.dataset);
  const all = await describe(zarr.concat(parts, "time"));
  assert.deepEqual(all.height, { dims: ["time", "lat"], values: [5, 6, 7, 8] });
  assert.deepEqual(all.rare, { dims: ["time"], values: [null, 7] });
  const minimal = await describe(zarr.concat(parts, "time", { dataVars: "minimal" }));
  assert.deepEqual(minimal.height, { dims: ["lat"], values: [5, 6] });
});

test("scalars of its name label a new dimension, and variables join like datasets", async () => {
  const steps = [3, 1].map((time) => zarr.dataset(map(time, [1, 2])).isel({ time: 0 }));
  const expected = { dims: ["time", "lat"], values: [3, 3.5, 1, 1.5] };
  assert.deepEqual((await describe(zarr.concat(steps, "time"))).v, expected);
  const joined = zarr.concat(
    [steps[0].variable("v"), steps[1].rename({ v: "w" }).variable("w")],
    "time",
  );
  assert.deepEqual(
    [joined.name, joined.dims, await values(joined)],
    ["v", expected.dims, expected.values],
  );
  assert.deepEqual(await values(joined.coord("time")), [3, 1]);
});

test("the holes of an unstacked part are missing, whichever encoding it has", async () => {
  const pixels = async (data, encoding) => {
    const ds = await file(
      { variables: { v: { dims: ["time", "x", "y"], shape: [1, 1, 2], data } } },
      encoding,
    );
    return ds.stack({ px: ["x", "y"] }).isel({ px: [1] });
  };
  const parts = [await pixels([1, 2], PACKED), await pixels([1001, 1002], OFFSET)];
  const expected = [null, 2, null, 1002];
  assert.deepEqual(
    await listed(
      zarr.concat(
        parts.map((part) => part.unstack()),
        "time",
      ),
      "v",
    ),
    expected,
  );
  assert.deepEqual(await listed(zarr.concat(parts, "time").unstack(), "v"), expected);
});

test("selecting from many files reads each time once, and the rest of only those it needs", async () => {
  const stores = Array.from(count(200), () => spyStore());
  const parts = await Promise.all(
    stores.map((store, time) => file(map(time, [1, 2]), time % 2 ? PACKED : {}, store)),
  );
  for (const store of stores) store.log.length = 0;
  const day = await zarr.concat(parts, "time").sel({ time: 151 });
  assert.deepEqual(await listed(day, "v"), [151, 151.5]);
  const keys = stores.map((store) => store.log.map(({ key }) => key).sort());
  const expected = stores.map(() => ["/time/c/0"]);
  expected[0] = ["/lat/c/0", "/time/c/0"];
  expected[151] = ["/lat/c/0", "/time/c/0", "/v/c/0/0"];
  assert.deepEqual(keys, expected);
});

test("durations in different units are not joined with a part that has none", () => {
  const inUnits = (units) => zarr.dataset(series([12], { attrs: units ? { units } : {} }));
  const parts = ["days", "hours", undefined].map(inUnits);
  for (const ordered of [parts, parts.toReversed()]) {
    assert.throws(() => zarr.concat(ordered, "time"), /"v".*different units.*no units/);
  }
});
