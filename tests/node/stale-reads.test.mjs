// After a change by this program, a handle reads what is stored now or refuses.
import assert from "node:assert/strict";
import { test } from "node:test";
import * as zarr from "zarr-wasm";
import {
  CHANGES,
  changeAtNextChunk,
  createWith,
  openV,
  PLACES,
  prepare,
} from "../support/changes.mjs";
import { refuses, spyStore, values } from "../support/kit.mjs";

async function valuesOfBlocks(variable) {
  const all = [];
  for await (const { data } of variable.blocks()) all.push(...data);
  return all;
}

for (const [what, { change, meant, keepsMeaning }] of Object.entries(CHANGES)) {
  test(`a variable that this program has ${what} is read anew, or refused`, async () => {
    for (const zarrFormat of [2, 3]) {
      const { own } = await prepare("in memory", zarrFormat);
      const dataset = await zarr.openDataset(own, { cache: new zarr.ChunkCache() });
      const variable = dataset.variable("v");
      assert.deepEqual(await values(variable), [2, 4, 6, 8]);
      await change(own, zarrFormat);
      for (const read of [values, valuesOfBlocks]) {
        if (keepsMeaning) assert.deepEqual(await read(variable), meant);
        else await refuses(read(variable), what === "shrunk" ? "INVALID_SELECTION" : "NOT_FOUND");
      }
    }
  });
}

test("a read starts again if this program replaces its array meanwhile", async () => {
  const { own } = await prepare("in memory", 3);
  const array = await openV(own);
  changeAtNextChunk(own, () => createWith(own, [5, 6, 7, 8], { chunks: [2, 2], order: "F" }));
  assert.deepEqual(await values(array), [5, 6, 7, 8]);
});

test("a scale that is added to a v2 array without attributes is noticed", async () => {
  const store = new Map();
  await zarr.createArray(store, { path: "v", shape: [], dtype: "int8", zarrFormat: 2 });
  store.delete("/v/.zattrs");
  const variable = (await zarr.openDataset(store)).variable("v");
  await (await openV(store)).updateAttrs({ scale_factor: 2 });
  await refuses(variable.get(), "NOT_FOUND", /scale_factor/);
});

test("bounds are not decoded by the units that their coordinate used to have", async () => {
  const store = new Map();
  const layout = { shape: [1], dtype: "int32", dimensionNames: ["time"] };
  const attrs = { units: "days since 2000-01-01", bounds: "edges" };
  const time = await zarr.createArray(store, { ...layout, path: "time", attrs });
  await zarr.createArray(store, { ...layout, path: "edges" });
  const edges = (await zarr.openDataset(store)).variable("edges");
  assert.deepEqual(await values(edges), [Date.UTC(2000, 0, 1)]);
  await time.updateAttrs({ units: "days since 2010-01-01" });
  await refuses(edges.get(), "NOT_FOUND", /units/);
});

test("the points of a stack are read again once they have changed", async () => {
  const grid = zarr.dataset({
    variables: { v: { dims: ["y", "x"], data: [1, 2, 3, 4] } },
    coords: { y: [10, 20], x: [30, 40] },
  });
  const saveOrder = (store, order) =>
    grid
      .stack({ p: ["y", "x"] })
      .isel({ p: order })
      .save(store, { overwrite: true });
  const { own, other } = PLACES["in memory"]();
  await saveOrder(own, [1, 0, 2, 3]);
  const stacked = await zarr.openDataset(own);
  const unstacked = stacked.unstack();
  assert.deepEqual(await values(stacked.variable("x")), [40, 30, 30, 40]);
  assert.deepEqual(await values(unstacked.variable("v")), [1, 2, 3, 4]);

  await (await zarr.openArray(own, { path: "p" })).set(null, [3, 2, 1, 0]);
  await (await openV(own)).set(null, [4, 3, 2, 1]);
  assert.deepEqual(await values(stacked.variable("x")), [40, 30, 40, 30]);
  assert.deepEqual(await values(unstacked.variable("v")), [1, 2, 3, 4]);

  await saveOrder(other, [2, 3, 1, 0]);
  const saved = await unstacked.save(new Map());
  assert.deepEqual(await values(await saved.openArray("v")), [1, 2, 3, 4]);
});

test("a group that this program has deleted is NOT_FOUND, not empty", async () => {
  const root = await zarr.createGroup(new Map());
  const group = await root.createGroup("g");
  await root.delete("g");
  await refuses(group.members(), "NOT_FOUND");
  await refuses(zarr.copy(group, new Map()), "NOT_FOUND");
});

test("a plain read asks for nothing but its chunks, whatever else has been written", async () => {
  const store = spyStore();
  await createWith(store, [1, 2, 3, 4]);
  const variable = (await zarr.openDataset(store)).variable("v");
  await createWith(store, 1, { path: "other" });
  store.log.length = 0;
  await variable.get();
  assert.deepEqual(store.log.map(({ key }) => key).sort(), ["/v/c/0/0", "/v/c/1/0"]);
});

test("an open array can be described after a limit has been lowered, but not read", async (t) => {
  const array = await zarr.createArray(new Map(), { shape: [4], chunks: [2], dtype: "int32" });
  t.after(() => zarr.configure({ limits: { maxChunkBytes: 2 ** 31 - 17 } }));
  zarr.configure({ limits: { maxChunkBytes: 1 } });
  assert.deepEqual([array.shape, array.chunks, array.dtype.name], [[4], [2], "int32"]);
  assert.deepEqual(array.view([zarr.slice(1, 4)]).shape, [3]);
  await refuses(array.get(), "LIMIT_EXCEEDED");
  await array.updateAttrs({ note: "kept" });
  assert.deepEqual(array.shape, [4]);
});
