// Opening multiscale images as the specifications describe them, and converting the older ones.
import assert from "node:assert/strict";
import { test } from "node:test";
import * as zarr from "zarr-wasm";
import { counting, decodeJson, encodeJson, refuses, values } from "../support/kit.mjs";

const scaleOf = (scale) => ({ type: "scale", scale });
const translationOf = (translation) => ({ type: "translation", translation });
const placements = ({ levels }) => levels.map(({ scale, translation }) => [scale, translation]);
const withoutListing = (map) => ({ get: (key) => map.get(key) });
const names = async (group) => (await group.members()).map(({ name }) => name);

/** Stores a group with these attributes, and below it an array of each shape, by path. */
async function storeGroup(attrs, shapes, { store = new Map(), path = "", ...options } = {}) {
  await zarr.createGroup(store, { path, attrs, zarrFormat: options.zarrFormat });
  for (const [name, shape] of Object.entries(shapes)) {
    await counting({ path: `${path}/${name}`, shape, fillValue: 0, ...options }, store);
  }
  return store;
}

function oldImage(version, options) {
  const datasets = [{ path: "0" }, { path: "1" }, { path: "2" }];
  const hasAxes = version === "0.3";
  const multiscale = { version, datasets, ...(hasAxes && { axes: ["c", "y", "x"] }) };
  const front = hasAxes ? [2] : [1, 2, 1];
  const shapes = { 0: [...front, 11, 21], 1: [...front, 5, 10], 2: [...front, 2, 5] };
  return storeGroup({ multiscales: [multiscale] }, shapes, { zarrFormat: 2, ...options });
}

for (const version of ["0.1", "0.2", "0.3"]) {
  test(`OME-Zarr ${version} gets its axes and scales, also in a copy as 0.5`, async () => {
    const store = await oldImage(version, { separator: version === "0.1" ? "." : "/" });
    // Version 0.2 nests its chunks without saying so.
    for (const key of [...store.keys()].filter((own) => own.endsWith(".zarray"))) {
      store.set(key, encodeJson({ ...decodeJson(store.get(key)), dimension_separator: undefined }));
    }
    const copy = await zarr.copy(store, new Map(), { zarrFormat: 3, chunks: { x: 4 } });
    assert.equal(copy.attrs.ome.version, "0.5");
    assert.deepEqual((await copy.openArray("0")).dimensionNames.slice(-2), ["y", "x"]);
    for (const source of [store, copy]) {
      const { axes, levels } = await zarr.openMultiscale(source);
      const types = axes.map(({ name, type }) => `${name}:${type}`).join();
      const all = "t:time,c:channel,z:space,y:space,x:space";
      assert.equal(types, version === "0.3" ? "c:channel,y:space,x:space" : all);
      assert.deepEqual(
        levels.map(({ scale }) => scale.at(-1)),
        [1, 2, 4],
      );
      assert.deepEqual(levels[2].scale.at(-2), 4);
      assert.deepEqual(await values(levels[2].array, { c: 1, y: 1 }), [15, 16, 17, 18, 19]);
    }
  });
}

function imageAttrs(own, shared) {
  const axes = ["y", "x"].map((name) => ({ name, type: "space" }));
  const datasets = [{ path: "0", coordinateTransformations: own }];
  return { multiscales: [{ version: "0.4", axes, datasets, coordinateTransformations: shared }] };
}

const storeImage = (attrs, options) =>
  storeGroup(attrs, { 0: [4, 4] }, { zarrFormat: 2, ...options });

test("the image's transformations apply after the level's", async () => {
  const own = [scaleOf([2, 3]), translationOf([1, 1])];
  const shared = [scaleOf([10, 0.5]), translationOf([5, -5])];
  const image = await zarr.openMultiscale(await storeImage(imageAttrs(own, shared)));
  assert.deepEqual(placements(image), [
    [
      [20, 1.5],
      [15, -4.5],
    ],
  ]);
});

test("a v2 level keeps its names when it is written to, refreshed and copied", async () => {
  const store = await storeImage(imageAttrs([scaleOf([1, 1])]));
  const [{ array }] = (await zarr.openMultiscale(store)).levels;
  await array.set({ y: 0, x: 1 }, 0);
  await array.refresh();
  const copy = await zarr.copy(array, new Map(), { zarrFormat: 3, chunks: { x: 2 } });
  assert.deepEqual([copy.dimensionNames, copy.attrs], [["y", "x"], {}]);
  assert.deepEqual(await values(copy, { y: 0 }), [0, 0, 2, 3]);

  const rechunked = await zarr.rechunk(store, new Map(), { chunks: { x: 2 } });
  const level = await rechunked.openArray("0");
  assert.deepEqual([level.chunks, level.attrs], [[4, 2], {}]);
});

test("metadata that cannot be followed is refused, and a copy leaves it as it is", async () => {
  const cases = [
    [imageAttrs([scaleOf([1])]), "INVALID_METADATA", /must have 2 numbers/],
    [imageAttrs([scaleOf([1, "2"])]), "INVALID_METADATA", /must have 2 numbers/],
    [imageAttrs([{ type: "affine" }]), "UNSUPPORTED", /"affine"/],
    [imageAttrs([{ type: "scale", path: "s" }]), "UNSUPPORTED", /stored at "s"/],
    [{ multiscales: [{ datasets: [{ path: "9" }] }] }, "NOT_FOUND", /9/],
    [{ multiscales: [{ datasets: [{ path: "../0" }] }] }, "INVALID_VALUE", /cannot leave/],
    [{ multiscales: "none" }, "NOT_FOUND", /no multiscale image/],
  ];
  for (const [attrs, code, message] of cases) {
    await refuses(zarr.openMultiscale(await storeImage(attrs)), code, message);
  }
  const attrs = { ome: { version: "0.6", ...imageAttrs([]) } };
  const newer = await storeImage(attrs, { zarrFormat: 3 });
  await refuses(zarr.openMultiscale(newer), "UNSUPPORTED", /0\.6/);
  const warnings = [];
  const onWarning = (message) => warnings.push(message);
  const copy = await zarr.copy(newer, new Map(), { zarrFormat: 2, onWarning });
  assert.equal(copy.attrs.ome.version, "0.6");
  assert.match(warnings.join(), /not converted: its version 0\.6/);
  await refuses(zarr.openPlate(newer), "NOT_FOUND", /no plate/);
});

test("attributes that only look like OME's are not converted", async () => {
  const attrs = { labels: ["a"], series: ["b"], well: "dry", plate: { name: "Pacific" } };
  const store = await storeGroup(attrs, { a: [2] }, { zarrFormat: 2 });
  assert.deepEqual((await zarr.copy(store, new Map(), { zarrFormat: 3 })).attrs, attrs);
  await refuses((await zarr.openGroup(withoutListing(store))).members(), "UNSUPPORTED");
});

for (const series of [undefined, ["b", "a"]]) {
  test(`a bioformats2raw collection ${series ? "lists" : "numbers"} its images`, async () => {
    const paths = series ?? ["0", "1"];
    const store = await storeGroup({ "bioformats2raw.layout": 3 }, {}, { zarrFormat: 2 });
    await storeGroup({ series }, {}, { store, path: "OME", zarrFormat: 2 });
    store.set("/OME/METADATA.ome.xml", encodeJson("<OME/>"));
    for (const [index, path] of paths.entries()) {
      await storeImage(imageAttrs([scaleOf([1, index + 1])]), { store, path });
    }
    const source = withoutListing(store);
    const image = await zarr.openMultiscale(source);
    assert.deepEqual([image.series, image.group.path], [paths, `/${paths[0]}`]);
    assert.deepEqual(await names(await zarr.openGroup(source)), [...paths, "OME"].sort());

    const target = new Map();
    const copy = await zarr.copy(source, target, { zarrFormat: 3, onWarning() {} });
    assert.deepEqual(copy.attrs, { ome: { version: "0.5", "bioformats2raw.layout": 3 } });
    assert.deepEqual(target.get("/OME/METADATA.ome.xml"), encodeJson("<OME/>"));
    assert.deepEqual((await copy.openGroup("OME")).attrs.ome?.series, series);
    assert.deepEqual(
      (await zarr.openMultiscale(target, { path: paths[1] })).levels[0].scale,
      [1, 2],
    );
  });
}

test("a plate from before 0.4 finds its wells by their paths, and gets indices in a copy", async () => {
  const plate = {
    version: "0.1",
    rows: [{ name: "A" }, { name: "B" }],
    columns: [{ name: "7" }],
    wells: [{ path: "A/7" }, { path: "B/7" }],
  };
  const store = await storeGroup({ plate }, {}, { zarrFormat: 2 });
  await storeGroup(
    { well: { images: [{ path: "0" }] } },
    {},
    { store, path: "B/7", zarrFormat: 2 },
  );
  await oldImage("0.1", { store, path: "B/7/0" });
  // Some writers make no group for a row.
  store.delete("/B/.zgroup");
  store.delete("/B/.zattrs");
  const warnings = [];
  const onWarning = (message) => warnings.push(message);
  const copy = await zarr.copy(withoutListing(store), new Map(), { zarrFormat: 3, onWarning });
  assert.match(warnings.join(), /A\/7 is named by its group, but is not there/);
  assert.deepEqual(copy.attrs.ome.plate.wells[1], { path: "B/7", rowIndex: 1, columnIndex: 0 });
  for (const source of [store, copy]) {
    assert.deepEqual((await zarr.openPlate(source)).wells, [
      { row: "A", column: "7", path: "A/7", fields: [] },
      { row: "B", column: "7", path: "B/7", fields: ["B/7/0"] },
    ]);
  }
  assert.equal((await zarr.openMultiscale(copy, { path: "B/7/0" })).levels.length, 3);
});

const CHAIN = [
  { asset: "0/red" },
  { asset: "1/red", derived_from: "0/red", transform: { scale: [2, 3] } },
  { asset: "2/red", derived_from: "1/red", transform: { scale: [2, 2] } },
];
const CHAIN_SHAPES = { "0/red": [9, 12], "1/red": [5, 4], "2/red": [3, 2] };

test("levels of the multiscales convention follow the group's transform", async () => {
  const open = async (attrs) => {
    const store = await storeGroup({ multiscales: { layout: CHAIN }, ...attrs }, CHAIN_SHAPES);
    return placements(await zarr.openMultiscale(withoutListing(store))).map((pair) => pair.flat());
  };
  const transform = { "spatial:transform": [10, 0, 500, 0, -10, 900] };
  assert.deepEqual(await open(transform), [
    [-10, 10, 895, 505],
    [-20, 30, 890, 515],
    [-40, 60, 880, 530],
  ]);
  const [finest] = await open({ ...transform, "spatial:registration": "node" });
  assert.deepEqual(finest, [-10, 10, 900, 500]);
  assert.deepEqual((await open({}))[2], [4, 6, 0, 0]);
});

test("a variable is chosen by name, also where nothing lists a level's members", async () => {
  const layout = [{ asset: "r10" }, { asset: "r20" }, { asset: "r60" }];
  const shapes = { "r10/red": [6, 6], "r20/red": [3, 3], "r20/swir": [3, 3], "r60/swir": [1, 1] };
  const store = await storeGroup({ multiscales: { layout } }, shapes);
  const pathsOf = async (source, variable) =>
    (await zarr.openMultiscale(source, { variable })).levels.map(({ path }) => path);
  assert.deepEqual(await pathsOf(store), ["r10", "r20"]);
  assert.deepEqual(await pathsOf(withoutListing(store), "swir"), ["r20", "r60"]);
  await refuses(pathsOf(withoutListing(store)), "UNSUPPORTED", /pass \{ variable \}/);
  await refuses(pathsOf(store, "blue"), "NOT_FOUND", /they have \["red", ?"swir"\]/);
});

test("levelFor gives the coarsest level that is fine enough", async () => {
  const store = await storeGroup({ multiscales: { layout: CHAIN } }, CHAIN_SHAPES);
  const image = await zarr.openMultiscale(store);
  const sizes = [{ x: 0.1 }, { x: 2.9 }, { x: 3 }, { x: 1e9 }, { x: 6, y: 2 }];
  assert.deepEqual(
    sizes.map((size) => image.levels.indexOf(image.levelFor(size))),
    [0, 0, 1, 2, 1],
  );
  for (const size of [{}, { z: 1 }, { x: 0 }, { x: Number.NaN }, 4]) {
    await refuses(() => image.levelFor(size), "INVALID_VALUE", /levelFor needs/);
  }
  await refuses(image.openLabel("cells"), "NOT_FOUND", /no label image/);
});
