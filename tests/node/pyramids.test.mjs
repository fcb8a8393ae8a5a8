// Building pyramids: what is read and written, masks, and going on after a failure.
// tests/interop/pyramids.test.mjs holds the levels' values to NumPy.
import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import * as zarr from "zarr-wasm";
import {
  chunkKeys,
  counting,
  filesIn,
  isChunk,
  refuses,
  spyStore,
  tempFolder,
  values,
} from "../support/kit.mjs";

const OME = { convention: "ome" };
const GEOZARR = { convention: "geozarr" };
const PLANE = { shape: [32, 48], chunks: [8, 8], dimensionNames: ["y", "x"], fillValue: 0 };

const allValues = ({ levels }) => Promise.all(levels.map(({ array }) => values(array)));

/** An array of two rows that holds these values. */
async function twoRows(data, options) {
  const shape = [2, data.length / 2];
  const array = await zarr.createArray(new Map(), {
    shape,
    dimensionNames: ["y", "x"],
    ...options,
  });
  await array.set(null, data);
  return array;
}

async function secondLevel(source, options) {
  const image = await zarr.pyramid(source, new Map(), { ...OME, levels: 2, ...options });
  return values(image.levels[1].array);
}

for (const options of [OME, GEOZARR]) {
  const { convention } = options;

  test(`${convention} reads each chunk of its source once, and counts all its work`, async () => {
    const { array, store } = await counting(PLANE);
    const target = new Map();
    const reports = [];
    const onProgress = (progress) => reports.push({ ...progress });
    await zarr.pyramid(array, target, { ...options, chunks: [4, 6], onProgress });
    const keys = store.calls("get").map(({ key }) => key);
    assert.deepEqual(keys.toSorted(), chunkKeys(store.map));
    const total = chunkKeys(target).length;
    assert.equal(total, 64 + 16 + 4 + 1);
    assert.deepEqual(reports.at(-1), { done: total, total });
  });

  test(`${convention} opens only when whole, and resumes from any write`, async () => {
    const { array, store } = await counting(PLANE);
    const whole = new Map();
    await zarr.pyramid(array, whole, options);
    const writeCount = chunkKeys(whole).length;
    for (const writesLeft of [3, 24, 27, writeCount - 1]) {
      const controller = new AbortController();
      const target = spyStore(new Map(), ({ kind, key }) => {
        if (kind === "set" && isChunk(key) && target.calls("set").length > writesLeft) {
          controller.abort();
          throw controller.signal.reason;
        }
      });
      const aborted = zarr.pyramid(array, target, { ...options, signal: controller.signal });
      await assert.rejects(aborted, { name: "AbortError" });
      await refuses(zarr.openMultiscale(target), "NOT_FOUND");
      const other = zarr.pyramid(array, target, { ...options, method: "max", resume: true });
      await refuses(other, "ALREADY_EXISTS", /another copy/);

      const resumed = spyStore(target.map);
      store.log.length = 0;
      await zarr.pyramid(array, resumed, { ...options, resume: true });
      assert.equal(resumed.calls("set").length, writeCount - writesLeft);
      if (writesLeft > 24) assert.deepEqual(store.calls("get"), []);
      assert.deepEqual(target.map, whole);
    }
    const again = spyStore(whole);
    await zarr.pyramid(array, again, { ...options, resume: true });
    assert.deepEqual(again.calls("set"), []);
  });

  test(`${convention} replaces another pyramid only when it is told to`, async () => {
    const { array } = await counting(PLANE);
    const wanted = { ...options, levels: 2, method: "max" };
    const fresh = tempFolder();
    const expected = await allValues(await zarr.pyramid(array, fresh, wanted));
    const folder = join(tempFolder(), "image.zarr");
    for (const target of [new Map(), folder]) {
      const old = await zarr.pyramid(array, target, options);
      await refuses(zarr.pyramid(array, target, wanted), "ALREADY_EXISTS");
      await refuses(zarr.pyramid(old, target, { ...wanted, overwrite: true }), "INVALID_VALUE");
      const replaced = await zarr.pyramid(array, target, { ...wanted, overwrite: true });
      assert.deepEqual(await allValues(replaced), expected);
    }
    assert.deepEqual(filesIn(folder), filesIn(fresh));
  });

  test(`${convention} of a huge sparse array costs what is stored`, async () => {
    const layout = { ...PLANE, shape: [1e6, 1e6], chunks: [64, 64], dtype: "uint8" };
    const array = await zarr.createArray(new Map(), layout);
    await array.set([zarr.slice(5e5, 5e5 + 2), zarr.slice(0, 2)], 7);
    const target = new Map();
    const { levels } = await zarr.pyramid(array, target, { ...options, method: "max" });
    assert.equal(levels.length, 15);
    assert.equal(chunkKeys(target).length, 15);
    assert.equal(await levels[14].array.get([30, 0]), 7);
  });
}

test("means of integers go to the nearest, and halves to the even one", async () => {
  const rows = [0, 1, 1, 2, 255, 255, 3, 3, 9, 0, 1, 1, 2, 255, 254, 3, 2, 8];
  assert.deepEqual(await secondLevel(await twoRows(rows, { dtype: "uint8" })), [0, 2, 255, 3, 8]);
  const negative = await twoRows([-1, -2, -128, -128, -1, -2, -128, -127], { dtype: "int8" });
  assert.deepEqual(await secondLevel(negative), [-2, -128]);
  const large = await twoRows([2n ** 40n, 3n, 2n ** 40n, 3n], { dtype: "int64" });
  assert.deepEqual(await secondLevel(large), [2n ** 39n + 2n]);
  assert.deepEqual(await secondLevel(await twoRows([1, 1, 1, 0], { dtype: "bool" })), [1]);
});

test("masked numbers are left out, and a mean never becomes the mask", async () => {
  const rows = [-9, 10, -9, -9, -8, -10, 30, 30, -9, -9, -8, -9];
  const attrs = { scale_factor: -0.5, _FillValue: -9 };
  const v3 = await twoRows(rows, { dtype: "int16", attrs });
  const v2 = await zarr.copy(v3, new Map(), { zarrFormat: 2 });
  for (const source of [v3, v2]) {
    for (const options of [
      OME,
      GEOZARR,
      { ...OME, zarrFormat: 2 },
      { ...GEOZARR, zarrFormat: 2 },
    ]) {
      assert.deepEqual(await secondLevel(source, options), [23, -9, -8]);
      assert.deepEqual(await secondLevel(source, { ...options, method: "max" }), [10, -9, -10]);
      assert.deepEqual(await secondLevel(source, { ...options, method: "mode" }), [30, -9, -8]);
    }
  }
  const variable = zarr.dataset({ variables: { v: v3 } }).variable("v");
  const saved = await zarr.dataset({ variables: { v: variable } }).save(new Map());
  const decoded = (await zarr.openDataset(saved)).variable("v");
  assert.deepEqual(await secondLevel(decoded), [-35 / 3, Number.NaN, 13 / 3]);

  const floats = await twoRows([1e20, 1, 1e20, 1e20, 2, Number.NaN, 1e20, 1e20], {
    dtype: "float32",
    attrs: { missing_value: 1e20 },
  });
  assert.deepEqual(await secondLevel(floats), [1.5, Math.fround(1e20)]);
  const unsigned = await twoRows([127, -127, -1, -125], {
    dtype: "int8",
    attrs: { _Unsigned: "true", _FillValue: -1 },
  });
  assert.deepEqual(await secondLevel(unsigned), [-127]);
});

test("an image's background counts, also where v2 has it as the fill value", async () => {
  const named = await twoRows([0, 0, 0, 8], { dtype: "uint8", zarrFormat: 2 });
  const options = { dtype: "uint8", zarrFormat: 2, fillValue: 200, dimensionNames: null };
  const white = await twoRows([200, 200, 0, 0], options);
  for (const zarrFormat of [2, 3]) {
    assert.deepEqual(await secondLevel(named, { zarrFormat }), [2]);
    assert.deepEqual(await secondLevel(white, { zarrFormat }), [100]);
  }
});

test("pixel centres stay in place on every axis", async () => {
  const { array } = await counting({ shape: [2, 9, 9], dimensionNames: ["z", "y", "x"] });
  const options = {
    levels: 3,
    factor: { z: 2, y: 3 },
    scale: [4, 0.5, 0.25],
    translation: { x: 10 },
  };
  const placementsBy = async (method) => {
    const { levels } = await zarr.pyramid(array, new Map(), { ...OME, ...options, method });
    return levels.map(({ scale, translation }) => [...scale, ...translation]);
  };
  assert.deepEqual(await placementsBy("mean"), [
    [4, 0.5, 0.25, 0, 0, 10],
    [8, 1.5, 0.5, 2, 0.5, 10.125],
    [8, 4.5, 1, 2, 2, 10.375],
  ]);
  assert.deepEqual((await placementsBy("first"))[2], [8, 4.5, 1, 0, 0, 10]);
});

function survey() {
  const dims = ["lon", "lat"];
  return zarr.dataset({
    variables: {
      rain: { dims, data: Float32Array.from({ length: 12 }, (_, index) => index) },
      snow: { dims, data: new Float32Array(12).fill(1) },
    },
    coords: {
      lon: { data: new Int32Array([0, 1, 2, 3]), attrs: { units: "km" } },
      lat: [50, 40, 30],
    },
  });
}

test("coordinates place the levels, whatever the order of their dimensions", async () => {
  for (const [method, lon, translation] of [
    ["sum", [0.5, 2.5], [0.5, 45]],
    ["first", [0, 2], [0, 50]],
  ]) {
    const options = { ...GEOZARR, levels: 2, method, crs: "EPSG:4326" };
    const image = await zarr.pyramid(survey().variable("rain"), new Map(), options);
    assert.deepEqual(image.group.attrs["spatial:dimensions"], ["lat", "lon"]);
    assert.deepEqual([image.levels[1].scale, image.levels[1].translation], [[2, -20], translation]);
    const level = await zarr.openDataset(image.group, { path: "1" });
    assert.deepEqual(await values(level.variable("lon")), lon);
    assert.equal(level.attrs["proj:code"], "EPSG:4326");
  }
});

test("a dataset's variables become an image's channels, and an image can be rebuilt", async () => {
  const image = await zarr.pyramid(survey(), new Map(), { ...OME, levels: 2, onWarning() {} });
  const rebuilt = await zarr.pyramid(image.group, new Map(), { ...OME, levels: 2, zarrFormat: 2 });
  for (const { axes, channels, levels } of [image, rebuilt]) {
    assert.deepEqual(axes[1], { name: "lon", type: "space", unit: "kilometer" });
    assert.deepEqual(
      channels.map(({ label }) => label),
      ["rain", "snow"],
    );
    // Latitude falls, and so is negated.
    assert.deepEqual(levels[1].translation, [0, 0.5, -45]);
    assert.deepEqual(await values(levels[1].array), [2, 3.5, 8, 9.5, 1, 1, 1, 1]);
  }
});

test("a view, and a computed one, can be the source", async () => {
  const { array } = await counting({ shape: [3, 2, 4], chunks: [1, 2, 2] });
  assert.deepEqual(await secondLevel(array.view([1]).transpose()), [10, 12]);
  assert.deepEqual(await secondLevel(array.max(0)), [18, 20]);
});

test("a source in one chunk gives one level, and a warning that says why", async () => {
  const warnings = [];
  const onWarning = (message) => warnings.push(message);
  const { levels } = await zarr.pyramid(survey(), new Map(), { ...GEOZARR, onWarning });
  assert.equal(levels.length, 1);
  assert.match(warnings.join(), /give smaller chunks/);
});

test("what cannot be built is refused before anything is written", async () => {
  const { array } = await counting(PLANE);
  const arrayOf = (shape, options) =>
    zarr.createArray(new Map(), { shape, dtype: "uint8", ...options });
  const cases = [
    [array, { convention: undefined }, /convention must be/],
    [array, { level: 2 }, /no option "level"/],
    [array, { crs: "EPSG:4326" }, /no option "crs"/],
    [array, { method: "median" }, /method must be/],
    [array, { method: "sum" }, /astype/],
    [array, { levels: 0 }, /levels must be/],
    [array, { levels: 1e9 }, /levels must be/],
    [array, { factor: 1 }, /factor above 1/],
    [array, { factor: 1.5 }, /whole number/],
    [array, { dims: ["z"] }, /dims must be/],
    [array, { dims: ["x"], factor: { y: 2 } }, /not in dims/],
    [array, { scale: [1] }, /scale must have/],
    [array, { scale: { x: 0 } }, /scale cannot hold 0/],
    [array, { chunks: { z: 1 } }, /chunks must have/],
    [array, { axes: ["x", "x"] }, /a name of its own/],
    [array, { channels: ["a", "b"] }, /list of 1/],
    [array, { channels: [{ color: "red" }] }, /hexadecimal/],
    [array, { ...GEOZARR, method: { other: "mode" } }, /not among the variables/],
    [survey(), { ...GEOZARR, scale: { lon: 2 } }, /coordinates say/],
    [await arrayOf([9]), {}, /two axes/],
    [await arrayOf([9, 9, 3]), {}, /give axes/],
    [await arrayOf([2, 2, 9, 9], { dimensionNames: ["a", "b", "y", "x"] }), {}, /one other/],
    [await arrayOf([9, 9], { dtype: "complex64" }), { levels: 2 }, /needs booleans/],
  ];
  for (const [source, options, message] of cases) {
    const target = new Map();
    await refuses(zarr.pyramid(source, target, { ...OME, ...options }), "INVALID_VALUE", message);
    assert.equal(target.size, 0);
  }
});
