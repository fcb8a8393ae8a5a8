// A copy from a handle whose array has changed is of what is stored now, or is NOT_FOUND.
import assert from "node:assert/strict";
import fs from "node:fs";
import { join } from "node:path";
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
import { decodeJson, isChunk, refuses, spyStore, tempFolder, values } from "../support/kit.mjs";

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
    test(`${place}, a copy of what was ${what} is up to date, or NOT_FOUND`, async () => {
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

test("a resumed copy keeps nothing that it read while its source was replaced", async () => {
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
