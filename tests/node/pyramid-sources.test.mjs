// What a pyramid keeps of its source: missing values, its place, and the image that it came from.
import assert from "node:assert/strict";
import { test } from "node:test";
import * as zarr from "zarr-wasm";
import { counting, refuses, values } from "../support/kit.mjs";

const OME = { convention: "ome" };
const GEOZARR = { convention: "geozarr" };
const NOT_A_TIME = -(2n ** 63n);
const UTM = [10, 0, 500000, 0, -10, 5000000];

const placesOf = ({ levels }) => levels.map(({ scale, translation }) => [scale, translation]);
const shapesOf = ({ levels }) => levels.map(({ array }) => array.shape);
const steps = (Type, length, valueAt) => Type.from({ length }, (_, index) => valueAt(index));

async function plane(options) {
  const layout = { shape: [8, 8], chunks: [2, 2], dimensionNames: ["y", "x"], fillValue: 0 };
  return (await counting({ ...layout, ...options })).array;
}

async function twoRows(data, options) {
  const layout = { shape: [2, data.length / 2], dimensionNames: ["y", "x"], ...options };
  const array = await zarr.createArray(new Map(), layout);
  await array.set(null, data);
  return array;
}

/** The pyramid, and what was said while it was built. */
async function built(source, options) {
  const warnings = [];
  const onWarning = (warning) => warnings.push(warning);
  const image = await zarr.pyramid(source, new Map(), { ...options, onWarning });
  return { image, said: warnings.join("\n") };
}

async function secondLevel(source, options) {
  const { levels } = await zarr.pyramid(source, new Map(), { ...options, levels: 2 });
  return values(levels[1].array);
}

test("a missing time is left out of its window, as NaN is", async () => {
  const data = BigInt64Array.of(
    0n,
    NOT_A_TIME,
    NOT_A_TIME,
    NOT_A_TIME,
    2n,
    4n,
    NOT_A_TIME,
    NOT_A_TIME,
  );
  const kinds = [{ units: "days since 2020-01-01" }, { units: "days", dtype: "timedelta64[ns]" }];
  for (const attrs of kinds) {
    const times = await twoRows(data, { dtype: "int64", attrs });
    for (const [method, expected] of Object.entries({ mean: 2n, min: 0n, max: 4n, mode: 0n })) {
      assert.deepEqual(await secondLevel(times, { ...GEOZARR, method }), [expected, NOT_A_TIME]);
    }
  }
});

test("masked 64-bit integers are picked exactly, and their mean stays within the type", async () => {
  for (const [dtype, Type, top] of [
    ["int64", BigInt64Array, 2n ** 63n - 1n],
    ["uint64", BigUint64Array, 2n ** 64n - 1n],
  ]) {
    const id = 2n ** 60n + 5n;
    const rows = [
      [top, top, id + 1n, 7n, 7n, 7n, 0n, 9n],
      [top, top, id, 9n, 7n, 9n, 7n, 7n],
    ];
    const attrs = { _FillValue: 7, missing_value: 9 };
    const ids = await twoRows(Type.from(rows.flat()), { dtype, attrs });
    const by = (method) => secondLevel(ids, { ...OME, method });
    assert.deepEqual(await by("mode"), [top, id, 7n, 0n]);
    assert.deepEqual(await by("min"), [top, id, 7n, 0n]);
    assert.deepEqual(await by("max"), [top, id + 1n, 7n, 0n]);
    assert.deepEqual(await by("mean"), [top - (top >> 53n), 2n ** 60n, 7n, 0n]);
  }
});

test("the fill value of v2 booleans masks nothing", async () => {
  for (const options of [OME, GEOZARR]) {
    for (const fillValue of [false, true]) {
      const layout = { dtype: "bool", zarrFormat: 2, fillValue };
      const flags = await twoRows(Uint8Array.of(1, 1, 0, 0, 1, 0, 0, 1), layout);
      assert.deepEqual((await secondLevel(flags, options)).map(Number), [1, 0]);
    }
  }
});

test("black in OME-Zarr 0.4 stays a value in a map, and in a copy of one level", async () => {
  const pixels = await twoRows(Uint8Array.of(0, 0, 0, 100), { dtype: "uint8" });
  const image = await zarr.pyramid(pixels, new Map(), { ...OME, zarrFormat: 2, levels: 2 });
  const map = await zarr.pyramid(image, new Map(), { ...GEOZARR, levels: 2 });
  assert.deepEqual(await values(map.levels[1].array), [25]);
  const finest = await zarr.openDataset(map.group, { path: "0" });
  assert.deepEqual(await values(finest.variable("data")), [0, 0, 0, 100]);
  const copied = await zarr.copy(image.levels[0].array, new Map(), { zarrFormat: 3 });
  assert.deepEqual(copied.attrs, {});
});

test("a map that is rebuilt keeps its place and its projection", async () => {
  for (const finestPath of ["r10", "r10/red"]) {
    const store = new Map();
    const layout = [{ asset: "r10", "spatial:transform": UTM }];
    await zarr.createGroup(store, {
      attrs: { "proj:code": "EPSG:32633", multiscales: { layout } },
    });
    await zarr.copy(await plane(), store, { path: finestPath });
    const { image } = await built(store, { ...GEOZARR, levels: 1 });
    assert.deepEqual(placesOf(image), [
      [
        [-10, 10],
        [4999995, 500005],
      ],
    ]);
    assert.equal(image.group.attrs["proj:code"], "EPSG:32633");
  }
});

test("a coarser level of odd size keeps its transform in a pyramid of its own", async () => {
  const axis = steps(Float64Array, 9, (index) => index);
  const source = zarr.dataset({
    variables: { a: await plane({ shape: [9, 9] }) },
    coords: { y: axis, x: axis },
  });
  const { image } = await built(source, GEOZARR);
  const again = await built(await zarr.openDataset(image.group, { path: "1" }), {
    ...GEOZARR,
    levels: 1,
  });
  assert.deepEqual(placesOf(again.image), [
    [
      [2, 2],
      [0.5, 0.5],
    ],
  ]);
});

test("the rounding of float32 coordinates does not make a grid uneven", async () => {
  const data = await plane({ shape: [8, 3000], chunks: [8, 1000] });
  const coords = {
    y: steps(Float32Array, 8, (row) => 50 - row * 0.001),
    x: steps(Float32Array, 3000, (column) => 150 + column * 0.0005),
  };
  const GeoTransform = "149.99975 0.0005 0 50.0005 0 -0.001";
  const stated = zarr.dataset({
    variables: { a: { dims: ["y", "x"], data, attrs: { grid_mapping: "crs" } } },
    coords: { ...coords, crs: { dims: [], data: 0, attrs: { GeoTransform } } },
  });
  assert.deepEqual((await built(stated, GEOZARR)).image.levels[0].scale, [-0.001, 0.0005]);
  const { image } = await built(zarr.dataset({ variables: { a: data }, coords }), GEOZARR);
  assert.equal(image.levels[0].scale[1].toFixed(7), "0.0005000");
});

test("a transform with no coordinates counts only for the whole map", async () => {
  const data = await plane({
    shape: [2, 8, 8],
    chunks: [1, 2, 2],
    dimensionNames: ["time", "y", "x"],
  });
  const source = zarr.dataset({
    variables: { a: { dims: data.dimensionNames, data, attrs: { grid_mapping: "crs" } } },
    coords: { crs: { dims: [], data: 0, attrs: { GeoTransform: "500000 10 0 5000000 0 -10" } } },
  });
  const options = { ...GEOZARR, levels: 1 };
  for (const whole of [source.isel({ time: 0 }), source.mean("time")]) {
    const { image, said } = await built(whole, options);
    assert.deepEqual([image.group.attrs["spatial:transform"], said], [UTM, ""]);
  }
  const first = source.isel({ time: 0 });
  const flipped = first.isel({ y: zarr.slice(null, null, -1) });
  for (const cut of [first.isel({ y: zarr.slice(4, 8) }), flipped, first.coarsen({ x: 2 })]) {
    const { image, said } = await built(cut, options);
    assert.equal(image.group.attrs["spatial:transform"], undefined);
    assert.match(said, /transform is left out/);
  }
});

test("a map's third axis of space is placed like the other two", async () => {
  const volume = await plane({
    shape: [4, 8, 8],
    chunks: [2, 2, 2],
    dimensionNames: ["z", "y", "x"],
  });
  const alongZ = async (options) => {
    const { image } = await built(volume, { ...GEOZARR, levels: 2, ...options });
    return image.levels.flatMap(({ scale, translation }) => [scale[0], translation[0]]);
  };
  const placed = { scale: [3, 0.5, 0.5], translation: [7, 0, 0], factor: { z: 2 } };
  assert.deepEqual(await alongZ(placed), [3, 7, 6, 8.5]);
  assert.deepEqual(await alongZ({ factor: { z: 3 } }), [1, 0, 3, 1]);
  assert.deepEqual(await alongZ({ factor: { z: 2 }, method: "first" }), [1, 0, 2, 0]);
});

test("an axis of colours does not shrink", async () => {
  const photo = await plane({
    shape: [8, 8, 3],
    chunks: [2, 2, 3],
    dimensionNames: ["row", "col", "rgb"],
  });
  assert.deepEqual(shapesOf((await built(photo, { ...OME, levels: 2 })).image)[1], [3, 4, 4]);
  assert.deepEqual(shapesOf((await built(photo, { ...GEOZARR, levels: 2 })).image)[1], [4, 4, 3]);
});

test("a coordinate that falls is negated in OME-Zarr, with a warning", async () => {
  const coords = { y: steps(Float64Array, 8, (row) => 50 - row) };
  const { image, said } = await built(zarr.dataset({ variables: { a: await plane() }, coords }), {
    ...OME,
    levels: 1,
  });
  assert.deepEqual(placesOf(image), [
    [
      [1, 1],
      [-50, 0],
    ],
  ]);
  assert.match(said, /along "y" are negated/);
});

test("an image of a dataset passes over bounds, and says which variables it lacks", async () => {
  const source = zarr.dataset({
    variables: {
      a: await plane(),
      edges: { dims: ["y", "side"], data: new Float32Array(16) },
      height: { dims: ["y"], data: new Float32Array(8) },
    },
    coords: {
      y: { dims: ["y"], data: steps(Float64Array, 8, Number), attrs: { bounds: "edges" } },
    },
  });
  const { image, said } = await built(source, { ...OME, levels: 1 });
  assert.deepEqual(shapesOf(image), [[8, 8]]);
  assert.match(said, /^\["height"\] are left out/);
});

test("a rebuilt image keeps its name, attributes and scale, and says that it lacks its labels", async () => {
  const store = new Map();
  const first = { ...OME, name: "mine", attrs: { owner: "me" }, scale: [0.5, 0.25] };
  await zarr.pyramid(await plane(), store, first);
  await zarr.pyramid(await plane(), store, { ...OME, path: "labels/cells" });
  const { image, said } = await built(store, { ...OME, scale: { y: 5 } });
  const { owner, ome } = image.group.attrs;
  assert.deepEqual(
    [owner, ome.multiscales[0].name, image.levels[0].scale],
    ["me", "mine", [5, 0.25]],
  );
  assert.match(said, /labels \["cells"\] are left out/);
});

test("a rebuilt label image stays one, and takes the mode", async () => {
  const store = new Map();
  const ids = await twoRows(Uint8Array.of(2, 2, 10, 2), { dtype: "uint8" });
  await zarr.pyramid(ids, store, { ...OME, levels: 2 });
  const labels = await zarr.pyramid(ids, store, { ...OME, path: "labels/cells" });
  const { image } = await built(labels, { ...OME, levels: 2 });
  assert.deepEqual(await values(image.levels[1].array), [2]);
  assert.deepEqual(image.group.attrs.ome["image-label"], {});
});

test("a map that was opened for one variable gives a pyramid of that one", async () => {
  const source = zarr.dataset({ variables: { a: await plane(), b: await plane() } });
  const { group } = (await built(source, GEOZARR)).image;
  const chosen = await zarr.openMultiscale(group, { variable: "b" });
  assert.deepEqual((await built(chosen, GEOZARR)).image.variables, ["b"]);
  assert.deepEqual(shapesOf((await built(chosen, OME)).image)[0], [8, 8]);
});

/** An image whose levels have these shapes and scales, as another writer made them. */
async function imageWithLevels(shapes, scales) {
  const store = new Map();
  const axes = ["z", "y", "x"].map((name) => ({ name, type: "space" }));
  const datasets = scales.map((scale, level) => ({
    path: String(level),
    coordinateTransformations: [{ type: "scale", scale }],
  }));
  await zarr.createGroup(store, {
    attrs: { ome: { version: "0.5", multiscales: [{ axes, datasets }] } },
  });
  for (const [level, shape] of shapes.entries()) {
    await zarr.createArray(store, { path: String(level), shape, dtype: "uint8" });
  }
  return store;
}

test("labels have their image's levels, whatever their factors and their rounding", async () => {
  const shapes = [
    [4, 11, 9],
    [4, 5, 4],
    [2, 2, 2],
  ];
  const scales = [
    [1, 1, 1],
    [1, 2, 2],
    [2, 4, 4],
  ];
  const store = await imageWithLevels(shapes, scales);
  const ids = await plane({ shape: shapes[0], chunks: [2, 2, 2], dimensionNames: undefined });
  const labels = await zarr.pyramid(ids, store, {
    ...OME,
    path: "labels/by/hand",
    method: "first",
  });
  assert.deepEqual([shapesOf(labels), labels.levels.map(({ scale }) => scale)], [shapes, scales]);
  const picked = [0, 198].flatMap((z) => [0, 36].flatMap((y) => [z + y, z + y + 4]));
  assert.deepEqual(await values(labels.levels[2].array), picked);
  assert.deepEqual((await zarr.openMultiscale(store)).labels, ["by/hand"]);
  assert.equal(labels.group.attrs.ome["image-label"].source.image, "../../../");
});

test("labels that could not be found, or would not lie on their image, are refused", async () => {
  const store = new Map();
  await zarr.pyramid(await plane(), store, OME);
  const label = async (options, shape = [8, 8]) =>
    zarr.pyramid(await plane({ shape }), store, { ...OME, path: "labels/cells", ...options });
  await refuses(label({ zarrFormat: 2 }), "INVALID_VALUE", /image's format/);
  await refuses(label({ levels: 2 }), "INVALID_VALUE", /as many levels/);
  await refuses(label({}, [4, 4]), "INVALID_VALUE", /give their scale/);
  assert.deepEqual((await label({ scale: [2, 2] }, [4, 4])).levels[0].scale, [2, 2]);
});
