// The forms that a copy's `chunks` and `shards` may take.
import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import * as zarr from "zarr-wasm";
import { root } from "../../scripts/shell.mjs";
import { count, counting, refuses, runProgram, tempFolder, values } from "../support/kit.mjs";

const GRID = { shape: [10, 7], chunks: [4, 3], dimensionNames: ["t", "x"] };

async function sampleGroup(store = new Map()) {
  await counting({ ...GRID, path: "v" }, store);
  await counting({ ...GRID, path: "sub/w" }, store);
  const time = { shape: [10], chunks: [5], shards: [10], dimensionNames: ["t"] };
  await counting({ ...time, path: "t" }, store);
  await zarr.createArray(store, { path: "scalar", shape: [], dtype: "int8" });
  return store;
}

/** Rechunks the sample group, and gives `[chunks, shards]` of each array, and the warnings. */
async function layoutsAfter(options) {
  const warnings = [];
  const onWarning = (message) => warnings.push(message);
  const copy = await zarr.rechunk(await sampleGroup(), new Map(), { ...options, onWarning });
  const layoutOf = async (path) => {
    const array = await copy.openArray(path);
    assert.deepEqual(await values(array), [...count(path === "t" ? 10 : 70)]);
    return [array.chunks, array.shards];
  };
  return { v: await layoutOf("v"), w: await layoutOf("sub/w"), t: await layoutOf("t"), warnings };
}

test("an array's own lengths by name come before those of the dimensions", async () => {
  const { v, w, t } = await layoutsAfter({
    chunks: { x: 2, v: { t: -1 }, "sub/w": { x: null }, t: { t: 1 } },
  });
  assert.deepEqual(v, [[10, 2], null]);
  assert.deepEqual(w, [[4, 3], null]);
  assert.deepEqual(t, [[1], null]);
});

test("an unknown array, or a dimension that the array lacks, is refused by name", async () => {
  const store = await sampleGroup();
  const rechunk = (source, chunks) => zarr.rechunk(source, new Map(), { chunks });
  await refuses(rechunk(store, { u: { t: 1 } }), "INVALID_VALUE", /"u".*"sub\/w"/);
  await refuses(rechunk(store, { t: { x: 1 } }), "INVALID_VALUE", /"x".*array "t"/);
  await refuses(rechunk(store, { v: { t: [1] } }), "INVALID_VALUE", /chunks/);
  const array = await zarr.openArray(store, { path: "v" });
  await refuses(rechunk(array, { v: { t: 1 } }), "INVALID_VALUE", /"v".*one array/);
});

test("a shard of -1 is rounded up to whole chunks, new or kept", async () => {
  const kept = await layoutsAfter({ shards: { t: -1, x: -1 } });
  assert.deepEqual(kept.v.flat(), [4, 3, 12, 9]);
  assert.deepEqual(kept.warnings, []);
  const changed = await layoutsAfter({ chunks: { t: 3, x: 8 }, shards: { v: { t: -1, x: -1 } } });
  assert.deepEqual(changed.v.flat(), [3, 8, 12, 8]);
});

test("shards that the chunks do not divide get other chunks, with a warning", async () => {
  const { v, warnings } = await layoutsAfter({ shards: { v: [10, 7] } });
  assert.deepEqual(v[1], [10, 7]);
  assert.match(
    warnings.join("\n"),
    /^v: the chunks \[4, 3\] do not divide the shards \[10, 7\].*$/,
  );
});

test("a list leaves the arrays of another rank as they are, and names them", async () => {
  for (const options of [{ chunks: [2, 2] }, { shards: [8, 6] }]) {
    const { t, warnings } = await layoutsAfter(options);
    assert.deepEqual(t, [[5], [10]]);
    assert.equal(warnings.length, 1);
    assert.match(warnings[0], /leaves these alone: "t";/);
  }
});

test("the command line takes an array's own lengths as JSON", async () => {
  const source = await sampleGroup(join(tempFolder(), "in.zarr"));
  const target = join(tempFolder(), "out.zarr");
  const layout = ["--chunks", '{"v":{"t":3}}', "--shards", "t=-1", "--quiet"];
  await runProgram(join(root, "dist/cli.js"), ["rechunk", source, target, ...layout]);
  const { chunks, shards } = await zarr.openArray(target, { path: "v" });
  assert.deepEqual([...chunks, ...shards], [3, 3, 12, 3]);
});
