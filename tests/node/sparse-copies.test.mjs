// A copy of a sparse array costs by the chunks that are stored, if the store can list them.
import assert from "node:assert/strict";
import { test } from "node:test";
import * as zarr from "zarr-wasm";
import { chunkKeys, refuses, spyStore, tempFolder, values } from "../support/kit.mjs";
import { seeded } from "../support/random.mjs";

/** It has 100 million possible chunks. */
const VAST = { shape: [1e6, 1e6], chunks: [100, 100], dtype: "int8" };
const VAST_POINTS = [
  [5, 5],
  [123_456, 999_999],
  [999_999, 0],
];
/** It is small enough to compare whole, and large enough to be listed. */
const SMALL = { shape: [120, 100], chunks: [2, 2], dtype: "int16", fillValue: -1 };
/** A copy asks for some chunks before it decides to list. */
const MOST_REQUESTS = 5000;

/** An array that holds 1, 2, 3, ... at the points, and nothing else. */
async function sparseArray(store, options, points) {
  const array = await zarr.createArray(store, options);
  for (const [index, point] of points.entries()) await array.set(point, index + 1);
  if (store.log) store.log.length = 0;
  return array;
}

function randomPoints(seed) {
  const random = seeded(seed);
  return Array.from({ length: 12 }, () => SMALL.shape.map((length) => random.int(0, length - 1)));
}

const valuesAt = (array, points) => Promise.all(points.map((point) => array.get(point)));

for (const [how, options] of Object.entries({
  "as it is stored": {},
  "with another compressor": { compressor: "gzip" },
  "into other chunks": { chunks: [50, 400] },
  "into shards": { chunks: [50, 50], shards: [200, 200] },
})) {
  test(`a vast sparse array is copied ${how} in few requests`, async () => {
    const store = spyStore();
    const array = await sparseArray(store, VAST, VAST_POINTS);
    const target = new Map();
    let progress;
    const onProgress = (latest) => (progress = latest);
    const copy = await zarr.copy(array, target, { ...options, maxMem: "4MB", onProgress });
    assert.ok(store.calls("get").length < MOST_REQUESTS, `${store.calls("get").length} requests`);
    assert.deepEqual(await valuesAt(copy, VAST_POINTS), [1, 2, 3]);
    assert.equal(chunkKeys(target).length, 3);
    assert.equal(progress.done, progress.total);
  });
}

test("a vast sparse array on disk is copied through a view", async () => {
  const array = await sparseArray(tempFolder(), VAST, VAST_POINTS);
  const view = array.transpose().view([zarr.slice(null, null, -1)]);
  const copy = await zarr.copy(view, tempFolder());
  const movedPoints = VAST_POINTS.map(([row, column]) => [999_999 - column, row]);
  assert.deepEqual(await valuesAt(copy, movedPoints), [1, 2, 3]);
});

const VIEWS = {
  whole: (array) => array,
  "a strided slice": (array) => array.view([zarr.slice(3, null), zarr.slice(null, null, -1)]),
  "a reshape": (array) => array.reshape([60, 200]),
  "a concat": (array, other) => zarr.concat([array, other], 0),
  "an index list": (array) => array.view([Array.from({ length: 120 }, (_, i) => (i * 7) % 120)]),
};

for (const [name, viewOf] of Object.entries(VIEWS)) {
  test(`a sparse copy of ${name} equals its source, whatever the target is like`, async () => {
    const store = spyStore();
    const array = await sparseArray(store, SMALL, randomPoints(1));
    const other = await sparseArray(new Map(), { ...SMALL, fillValue: -2 }, randomPoints(2));
    const view = viewOf(array, other);
    const expected = await values(view);
    for (const options of [
      { chunks: [3, 5] },
      { chunks: [3, 5], fillValue: 9 },
      { chunks: [6, 10], writeEmptyChunks: true },
    ]) {
      const copy = await zarr.copy(view, new Map(), { ...options, maxMem: 4000 });
      assert.deepEqual(await values(copy), expected, JSON.stringify(options));
    }
    assert.ok(store.log.some(({ kind }) => kind === "list"));
  });
}

test("a sparse copy through stages can be interrupted and resumed", async () => {
  const columns = { shape: [4000, 4000], chunks: [2000, 1], dtype: "int8" };
  const points = [
    [0, 3999],
    [1999, 2000],
    [3999, 1234],
  ];
  const store = spyStore();
  const array = await sparseArray(store, columns, points);
  const options = { chunks: [1, 2000], maxMem: 40_000, temp: new Map(), resume: true };
  assert.ok((await zarr.planRechunk(array, options)).stages.length > 1);

  for (const share of [0.02, 0.6]) {
    const target = new Map();
    const controller = new AbortController();
    const onProgress = ({ done, total }) => done >= share * total && controller.abort();
    const { signal } = controller;
    await assert.rejects(zarr.copy(array, target, { ...options, signal, onProgress }));
    const copy = await zarr.copy(array, target, options);
    assert.deepEqual(await valuesAt(copy, points), [1, 2, 3]);
    assert.equal(chunkKeys(target).length, 3);
  }
  assert.ok(store.log.some(({ kind }) => kind === "list"));
});

test("a sparse region replaces what the target had where the source has nothing", async () => {
  const options = { ...SMALL, dimensionNames: ["y", "x"] };
  const datasetOf = async (seed) =>
    zarr.dataset({ variables: { v: await sparseArray(new Map(), options, randomPoints(seed)) } });
  const target = new Map();
  await (await datasetOf(1)).save(target);
  const source = await datasetOf(2);
  await source.save(target, { region: { y: zarr.slice() }, maxMem: 4000 });
  const saved = await zarr.openDataset(target);
  assert.deepEqual(await values(saved.variable("v")), await values(source.variable("v")));
});

test("a listing that fails, or lacks the metadata, hides no chunk", async () => {
  const failing = () => Promise.reject(new Error("listing is forbidden"));
  for (const list of [failing, async () => []]) {
    const store = spyStore();
    const expected = await values(await sparseArray(store, SMALL, randomPoints(3)));
    const array = await zarr.openArray({ ...store, list });
    assert.deepEqual(await values(await zarr.copy(array, new Map())), expected);
  }
});

test("a damaged chunk of a sparse array is still reported", async () => {
  const map = new Map();
  const array = await sparseArray(map, VAST, VAST_POINTS);
  map.set("/c/9999/0", Uint8Array.of(1, 2, 3));
  await refuses(zarr.copy(array, new Map(), { compressor: "gzip" }), "CORRUPT_CHUNK", /9999\/0/);
});
