// Selecting stations, longitudes across the seam, durations, and the times that `dates` gives.
import assert from "node:assert/strict";
import { test } from "node:test";
import * as zarr from "zarr-wasm";
import { cube, describe, listed } from "../support/datasets.mjs";
import { count, refuses } from "../support/kit.mjs";
import { seeded } from "../support/random.mjs";

test("500 stations fetch each chunk once, whether they are read, streamed or saved", async () => {
  const { ds, store } = await cube([40, 6, 50], [10, 3, 10]);
  const random = seeded(0);
  const xs = random.list(500, () => random.int(0, 39));
  const zs = random.list(500, () => random.int(0, 49));
  const labels = { x: xs.map((x) => 10 * x + 3), z: zs };
  const stations = await ds.selPoints(labels, { dim: "station", method: "nearest" });
  const expected = xs.flatMap((x, at) => Array.from(count(6), (y) => (x * 6 + y) * 50 + zs[at]));

  const fetchesOf = async (use) => {
    store.log.length = 0;
    await use();
    const keys = store
      .calls("get")
      .map(({ key }) => key)
      .filter((key) => key.startsWith("/v/"));
    return [keys.length, new Set(keys).size];
  };
  const read = async () => {
    assert.deepEqual((await describe(stations)).v, { dims: ["station", "y"], values: expected });
  };
  const stream = async () => {
    let total = 0;
    for await (const { data } of stations.variable("v").blocks()) total += data.length;
    assert.equal(total, expected.length);
  };
  const save = async () => {
    const target = new Map();
    await stations.save(target);
    assert.deepEqual(await listed(await zarr.openDataset(target), "v"), expected);
  };
  for (const use of [read, stream, save])
    assert.deepEqual(await fetchesOf(use), [40, 40], use.name);
  assert.deepEqual(
    await listed(stations, "x"),
    xs.map((x) => 10 * x),
  );
});

test("points that are not one place each are refused", async () => {
  const { ds } = await cube([3, 2], [2, 2]);
  const cases = [
    [{ x: [0, 10], y: [0] }, {}, /"y" has 1 labels, but there are 2 points/],
    [{ x: 10 }, {}, /a list with a label for each point/],
    [{ x: [5] }, {}, /5 is absent/],
    [{ x: [14] }, { method: "nearest", tolerance: 3 }, /within 3/],
    [{ x: [0] }, { dim: "y" }, /new name/],
    [{}, {}, /needs the labels/],
  ];
  for (const [labels, options, message] of cases) {
    await refuses(ds.selPoints(labels, options), "INVALID_SELECTION", message);
  }
  const twice = ds.assignCoords({ x: [1, 1, 2] });
  await refuses(twice.selPoints({ x: [1] }), "INVALID_SELECTION", /twice/);
});

const PERIOD = { period: { lon: 360 } };

async function longitudes(lon, labels, options) {
  return listed(
    await zarr.dataset({ coords: { lon } }).sel({ lon: labels }, { ...PERIOD, ...options }),
    "lon",
  );
}

test("a range crosses the seam, in the coordinate's direction", async () => {
  const east = [0, 90, 180, 270];
  assert.deepEqual(await longitudes(east, { start: -100, stop: 100 }), [270, 0, 90]);
  assert.deepEqual(await longitudes(east, { start: 270, stop: 0 }), [270, 0]);
  assert.deepEqual(await longitudes(east, { start: -180, stop: 180 }), [180, 270, 0, 90]);
  assert.deepEqual(await longitudes(east, { start: -180, stop: 180, step: 2 }), [180, 0]);
  assert.deepEqual(await longitudes(east, { start: 10, stop: 20 }), []);
  assert.deepEqual(await longitudes(east, { start: -180 }), [180, 270]);
  assert.deepEqual(await longitudes([-135, -45, 45, 135], { start: 100, stop: 260 }), [135, -135]);
  assert.deepEqual(await longitudes(east.toReversed(), { start: 100, stop: -100 }), [90, 0, 270]);
});

test("the one end of an open range moves by a period only to a place among the labels", async () => {
  const east = [0, 90, 180, 270];
  assert.deepEqual(await longitudes(east, { stop: 350 }), east);
  assert.deepEqual(await longitudes(east, { stop: 450 }), [0, 90]);
  assert.deepEqual(await longitudes(east, { start: 350 }), []);
  assert.deepEqual(await longitudes(east, { start: -10 }), east);
  assert.deepEqual(await longitudes([10, 20, 30], { stop: 350 }), [10, 20, 30]);
  assert.deepEqual(await longitudes([10, 20, 30], { start: -170 }), [10, 20, 30]);
  assert.deepEqual(await longitudes(east.toReversed(), { start: 350 }), east.toReversed());
});

test("a negative tolerance is refused, for times and for durations", async () => {
  const lead = { dims: ["lead"], data: [0, 6], attrs: { units: "hours" } };
  const ds = zarr.dataset({ coords: { time: [new Date("2020-01-01")], lead } });
  for (const labels of [{ time: "2020-01-01" }, { lead: "6h" }]) {
    for (const tolerance of ["-6h", "-PT6H", "-1ns", -1]) {
      const selecting = ds.sel(labels, { method: "nearest", tolerance });
      await refuses(selecting, "INVALID_SELECTION", /cannot have a tolerance of/);
    }
  }
});

test("a label finds its place a whole number of periods away, in any precision", async () => {
  for (const Type of [Float32Array, Float64Array]) {
    const lon = Type.from(count(3600), (tenths) => tenths / 10);
    const west = Array.from(count(1800), (tenths) => -(tenths + 1) / 10);
    assert.deepEqual(await longitudes(lon, west), Array.from(lon.slice(1800)).reverse());
    const ends = await longitudes(lon, { start: -73.1, stop: -72.9 });
    assert.deepEqual(ends, Array.from(lon.slice(2869, 2872)));
  }
  assert.deepEqual(
    await longitudes(new Int16Array([0, 287, 360]), [-73, 360, 0, 647]),
    [287, 360, 0, 287],
  );
});

test("the nearest label may lie across the seam, and so may a station", async () => {
  const nearest = { method: "nearest", tolerance: 20 };
  assert.deepEqual(await longitudes([10, 180, 300], [355, -50, 190], nearest), [10, 300, 180]);
  await refuses(longitudes([10, 180], [340], nearest), "INVALID_SELECTION", /within 20/);
  const ds = zarr.dataset({ coords: { lon: [0, 287] } });
  assert.deepEqual(await listed(await ds.selPoints({ lon: [-73, 360] }, PERIOD), "lon"), [287, 0]);
});

test("a period that cannot be one is refused", async () => {
  const ds = zarr.dataset({ coords: { lon: [0], site: ["a"] } });
  const cases = [
    [{ lon: 0 }, 360, /must be an object/],
    [{ lon: 0 }, { lon: 0 }, /above 0/],
    [{ lon: 0 }, { long: 360 }, /no coordinate "long"/],
    [{ site: "a" }, { site: 1 }, /does not hold plain numbers/],
    [{ lon: { start: 0, end: 5 } }, {}, /the key "end"/],
  ];
  for (const [labels, period, message] of cases) {
    await refuses(ds.sel(labels, { period }), "INVALID_SELECTION", message);
  }
});

test("a duration selects from lead times, however they are stored", async () => {
  const forms = [
    { data: [0n, 6n, 12n, 36n], attrs: { units: "hours", dtype: "timedelta64[ns]" } },
    { data: new Float32Array([0, 0.25, 0.5, 1.5]), attrs: { units: "days" } },
    { data: [0n, 36n, 72n, 216n], dtype: "<m8[10m]" },
  ];
  for (const form of forms) {
    const ds = zarr.dataset({
      variables: { v: { dims: ["lead"], data: count(4) } },
      coords: { lead: { dims: ["lead"], ...form } },
    });
    const found = async (lead, options) => listed(await ds.sel({ lead }, options), "v");
    assert.deepEqual(await found("6h"), [1]);
    assert.deepEqual(await found(["36 hours", "720min"]), [3, 2]);
    assert.deepEqual(await found({ start: "1h", stop: "1 day" }), [1, 2]);
    assert.deepEqual(await found("7h", { method: "nearest", tolerance: "1h" }), [1]);
    assert.deepEqual(await found(form.data[2]), [2]);
    await refuses(found("7h"), "INVALID_SELECTION", /"7h" is absent; the nearest are/);
    await refuses(found("soon"), "INVALID_SELECTION", /not a duration/);
  }
});

test("every text that dates gives selects its own time, and no other", async () => {
  const since = (unit, calendar = "standard") => ({ units: `${unit} since 2000-01-01`, calendar });
  const forms = [
    { data: new Int32Array([0, 6, 24, 30]), attrs: since("hours") },
    { data: new Int32Array([0, 31, 59, 60]), attrs: since("days", "360_day") },
    { data: Float32Array.from(count(30), (hour) => 7000 + hour / 24), attrs: since("days") },
    { data: Float64Array.from(count(30), (hour) => hour / 24), attrs: since("days", "noleap") },
    {
      data: [0n, 1n, 1000n, 1_000_000n, 500_000_000n, 1_000_000_000n],
      attrs: since("nanoseconds"),
    },
    { data: new Int16Array([0, 1, 2, 3]), attrs: { ...since("seconds"), scale_factor: 0.1 } },
    { data: [-30_000n, 0n, 1n, 120_000n], dtype: "<M8[M]" },
    { data: [0n, 1n, 8640n], dtype: "<M8[10s]" },
  ];
  for (const form of forms) {
    const store = new Map();
    const variables = { v: { dims: ["time"], data: count(form.data.length) } };
    await zarr.dataset({ variables, coords: { time: { dims: ["time"], ...form } } }).save(store);
    const ds = await zarr.openDataset(store);
    for (const [index, time] of (await ds.variable("time").dates()).entries()) {
      assert.equal(await (await ds.sel({ time })).variable("v").get(), index, time);
    }
  }
});
