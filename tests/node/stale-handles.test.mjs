// A handle whose array has changed gives what is stored now, or NOT_FOUND, and never anything else.
import assert from "node:assert/strict";
import fs from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import * as zarr from "zarr-wasm";
import { decodeJson, isChunk, refuses, spyStore, tempFolder, values } from "../support/kit.mjs";

const LAYOUT = {
  path: "v",
  shape: [2, 2],
  chunks: [1, 2],
  dtype: "int16",
  dimensionNames: ["y", "x"],
  attrs: { scale_factor: 2, units: "mm" },
};

async function createWith(store, stored, options) {
  const array = await zarr.createArray(store, { ...LAYOUT, overwrite: true, ...options });
  await array.set(null, stored);
}

const openV = (store) => zarr.openArray(store, { path: "v" });

/** A store that keeps no address, and so shares no memory of writes, as another program has. */
function withoutAddress(store) {
  return Object.assign(store, { locate: undefined });
}

/** Each gives two stores on the same data. This program knows of the writes to `own` alone. */
const PLACES = {
  "in memory"() {
    const own = new zarr.MemoryStore();
    const other = {};
    for (const name of ["get", "set", "delete", "list"]) other[name] = own[name].bind(own);
    return { own, other };
  },
  "on disk"() {
    const folder = tempFolder();
    const other = withoutAddress(new zarr.FileSystemStore(folder));
    return { own: new zarr.FileSystemStore(folder), other };
  },
};

async function prepare(place, zarrFormat) {
  const stores = PLACES[place]();
  await (await zarr.createGroup(stores.own, { zarrFormat })).consolidate();
  await createWith(stores.own, [1, 2, 3, 4], { zarrFormat });
  return stores;
}

/** `meant` is what the array's values stand for afterwards, or undefined if it is gone. */
const CHANGES = {
  "replaced in another order": {
    change: (store, zarrFormat) =>
      createWith(store, [5, 6, 7, 8], { zarrFormat, chunks: [2, 2], order: "F" }),
    meant: [10, 12, 14, 16],
    keepsCells: true,
    keepsMeaning: true,
  },
  "replaced by the same metadata": {
    change: (store, zarrFormat) => createWith(store, [5, 6, 7, 8], { zarrFormat }),
    meant: [10, 12, 14, 16],
    keepsCells: true,
    keepsMeaning: true,
  },
  "re-packed": {
    async change(store) {
      const array = await openV(store);
      await array.updateAttrs({ scale_factor: 1 });
      await array.set(null, [2, 4, 6, 8]);
    },
    meant: [2, 4, 6, 8],
    keepsCells: true,
  },
  "put in other units": {
    change: async (store) => (await openV(store)).updateAttrs({ units: "m" }),
    meant: [2, 4, 6, 8],
    keepsCells: true,
  },
  transposed: {
    change: (store, zarrFormat) =>
      createWith(store, [1, 3, 2, 4], { zarrFormat, dimensionNames: ["x", "y"] }),
    meant: [2, 6, 4, 8],
  },
  shrunk: { change: async (store) => (await openV(store)).resize([1, 2]), meant: [2, 4] },
  deleted: { change: async (store) => (await zarr.openGroup(store)).delete("v") },
};

async function meaningOf(array) {
  const stored = await values(array);
  const meant = stored.map((number) => number * array.attrs.scale_factor);
  return { meant, units: array.attrs.units };
}

async function runJob(job, plan) {
  await job.start();
  for (let task = 0; task < plan.stages[0].tasks; task++) await job.runTask(0, task);
  return job.finish();
}

/** Each opens a handle, and gives a function that later copies it. `follows` says which it must. */
const COPIES = {
  array: {
    open: (store) =>
      openV(store).then((array) => (options) => zarr.copy(array, new Map(), options)),
    follows: ({ meant }) => meant,
  },
  rechunk: {
    async open(store) {
      const array = await (await zarr.openGroup(store)).openArray("v");
      return (options) => zarr.rechunk(array, new Map(), { ...options, chunks: [1, 1] });
    },
    follows: ({ meant }) => meant,
  },
  view: {
    async open(store) {
      const view = (await openV(store)).view([zarr.slice(0, 2)]);
      return (options) => zarr.copy(view, new Map(), options);
    },
    follows: ({ keepsCells }) => keepsCells,
  },
  group: {
    async open(store) {
      const group = await zarr.openGroup(store);
      return async (options) => (await zarr.copy(group, new Map(), options)).openArray("v");
    },
    follows: ({ meant }) => meant,
  },
  dataset: {
    async open(store) {
      const dataset = await zarr.openDataset(store);
      return async (options) => (await dataset.save(new Map(), options)).openArray("v");
    },
    follows: ({ keepsMeaning }) => keepsMeaning,
  },
};

for (const place of Object.keys(PLACES)) {
  for (const [what, change] of Object.entries(CHANGES)) {
    test(`${place}, a copy of what was ${what} is of what is stored now, or NOT_FOUND`, async () => {
      for (const [zarrFormat, writer] of [
        [2, "own"],
        [2, "other"],
        [3, "own"],
        [3, "other"],
      ]) {
        const stores = await prepare(place, zarrFormat);
        const copies = new Map();
        for (const copy of Object.values(COPIES)) copies.set(copy, await copy.open(stores.own));
        await change.change(stores[writer], zarrFormat);
        const units = change.meant && (await openV(stores.own)).attrs.units;
        for (const [{ follows }, copy] of copies) {
          if (!follows(change)) await refuses(copy(), "NOT_FOUND");
          else assert.deepEqual(await meaningOf(await copy()), { meant: change.meant, units });
        }
      }
    });
  }
}

/** Runs `change` once, before the store serves its next chunk. */
function changeAtNextChunk(store, change) {
  const { get } = store;
  let changing;
  let isChanging = false;
  store.getRange = undefined;
  store.get = async (key, options) => {
    if (isChunk(key) && !changing) {
      isChanging = true;
      changing = change().finally(() => {
        isChanging = false;
      });
      await changing;
    } else if (isChunk(key) && !isChanging) await changing;
    return get.call(store, key, options);
  };
}

const exportAll = async (store) => new Response(await zarr.exportZip(store)).arrayBuffer();

for (const place of Object.keys(PLACES)) {
  for (const [what, { change }] of Object.entries(CHANGES)) {
    test(`${place}, a copy whose source is ${what} meanwhile is NOT_FOUND`, async () => {
      const openers = Object.values(COPIES).map(({ open }) => open);
      openers.push((store) => () => exportAll(store));
      for (const [index, open] of openers.entries()) {
        const zarrFormat = 2 + (index % 2);
        const { own, other } = await prepare(place, zarrFormat);
        const copy = await open(own);
        changeAtNextChunk(own, () => change(other, zarrFormat));
        await refuses(copy(), "NOT_FOUND");
      }
    });
  }

  test(`${place}, an append to the source during a copy does not disturb it`, async () => {
    for (const zarrFormat of [2, 3]) {
      const { own, other } = await prepare(place, zarrFormat);
      const array = await openV(own);
      changeAtNextChunk(own, async () => (await openV(other)).append([5, 6]));
      assert.deepEqual(await values(await zarr.copy(array, new Map())), [1, 2, 3, 4]);
    }
  });
}

test("on disk, a source that is replaced by a longer one is told from one that grew", async () => {
  for (const zarrFormat of [2, 3]) {
    const { own, other } = await prepare("on disk", zarrFormat);
    const array = await openV(own);
    changeAtNextChunk(own, () => createWith(other, 9, { zarrFormat, shape: [3, 2] }));
    await refuses(zarr.copy(array, new Map()), "NOT_FOUND", /replaced/);
  }
});

test("a copy that is resumed keeps nothing that it read while its source was replaced", async () => {
  const { own } = await prepare("in memory", 3);
  const target = spyStore();
  let isReplaced = false;
  target.before = async ({ kind, key }) => {
    if (kind !== "set" || !isChunk(key) || isReplaced) return;
    isReplaced = true;
    await createWith(own, [5, 6, 7, 8]);
  };
  const array = await openV(own);
  await refuses(zarr.copy(array, target, { resume: true }), "NOT_FOUND", /replaced/);
  await refuses(zarr.openArray(target), "NOT_FOUND");
  assert.deepEqual(await values(await zarr.copy(array, target, { resume: true })), [5, 6, 7, 8]);
});

test("a copy goes by the arrays' own metadata where the consolidated copy is stale", async () => {
  const folder = tempFolder();
  await (await zarr.createGroup(folder)).consolidate();
  await createWith(folder, [1, 2, 3, 4]);
  await createWith(folder, 1, { path: "gone" });
  const stale = fs.readFileSync(join(folder, "zarr.json"));
  await createWith(folder, [5, 6, 7, 8], { chunks: [2, 2], order: "F" });
  fs.renameSync(join(folder, "gone"), join(tempFolder(), "moved"));
  fs.writeFileSync(join(folder, "zarr.json"), stale);

  const copy = await zarr.copy(folder, new Map());
  assert.deepEqual(await copy.members(), [{ name: "v", kind: "array" }]);
  assert.deepEqual(await values(await copy.openArray("v")), [5, 6, 7, 8]);
  const dataset = await zarr.openDataset(folder);
  await refuses(dataset.save(new Map()), "NOT_FOUND", /gone/);
  const saved = await dataset.pick("v").save(new Map());
  assert.deepEqual(await values(await saved.openArray("v")), [5, 6, 7, 8]);
});

test("a v2 store whose only metadata is consolidated can be copied", async () => {
  const store = new Map();
  await createWith(store, [1, 2, 3, 4], { zarrFormat: 2 });
  await (await zarr.openGroup(store)).consolidate();
  for (const key of store.keys()) if (/\.z(array|group|attrs)$/.test(key)) store.delete(key);
  for (const name of ["rechunk", "group", "dataset"]) {
    const copy = await COPIES[name].open(store);
    assert.deepEqual(await values(await copy()), [1, 2, 3, 4]);
  }
});

test("a job refuses a source that is re-packed or gone, and takes one that has grown", async () => {
  const { own, other } = await prepare("in memory", 3);
  const array = await openV(own);
  const plan = await zarr.planRechunk(array, { chunks: [1, 1] });
  await (await openV(other)).updateAttrs({ scale_factor: 5 });
  await refuses(zarr.rechunkJob(plan, await openV(own), new Map()), "INVALID_VALUE", /changed/);
  await refuses(runJob(await zarr.rechunkJob(plan, array, new Map()), plan), "NOT_FOUND");

  await (await openV(other)).updateAttrs({ scale_factor: 2 });
  await (await openV(other)).append([5, 6]);
  const copy = await runJob(await zarr.rechunkJob(plan, array, new Map()), plan);
  assert.deepEqual(await values(copy), [1, 2, 3, 4]);

  const job = await zarr.rechunkJob(plan, array, new Map());
  await job.start();
  await (await zarr.openGroup(other)).delete("v");
  await refuses(job.runTask(0, 0), "NOT_FOUND");
  await refuses(job.finish(), "NOT_FOUND", /has not run/);
});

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

test("copies and exports of an append that was cut short hold the committed state", async () => {
  const step = (t) =>
    zarr.dataset({ variables: { v: { dims: ["t"], data: [t] } }, coords: { t: [t] } });
  const store = spyStore();
  await step(1).save(store);
  let cut;
  store.before = ({ kind, key }) => {
    if (kind === "set" && key === "/v/zarr.json") cut ??= new Map(store.map);
  };
  await step(2).save(store, { appendDim: "t" });
  assert.deepEqual(decodeJson(cut.get("/t/zarr.json")).shape, [2]);

  const zipped = async (path) =>
    new zarr.ZipStore(await new Response(await zarr.exportZip(cut, { path })).blob());
  assert.deepEqual(await values(await zarr.openArray(await zipped("t"))), [1]);
  assert.deepEqual(await values(await zarr.openArray(await zipped(""), { path: "t" })), [1]);
  assert.deepEqual(await values(await (await zarr.copy(cut, new Map())).openArray("t")), [1]);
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
