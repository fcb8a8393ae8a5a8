// What is left of the old node when an overwrite is refused, fails, is aborted or is killed.
import assert from "node:assert/strict";
import fs from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import * as zarr from "zarr-wasm";
import { count, counting, refuses, runNode, spyStore, values } from "../support/kit.mjs";
import {
  arrayOf,
  contentOf,
  datasetOf,
  entriesIn,
  freshPath,
  valuesAt,
} from "../support/overwrite.mjs";

const overwrite = true;
const leftoversIn = (folder) => entriesIn(folder).filter((path) => path.includes(".zarr-wasm"));
/** What a failed copy has built stays, for `resume`. */
const isKeptWork = (path) => /\.zarr-wasm-swap($|\/new)/.test(path);

/** Runs `action`, and calls `before` ahead of each rename of a swap. */
async function atEachRename(before, action) {
  const { renameSync } = fs;
  fs.renameSync = (from, to) => {
    before();
    renameSync(from, to);
  };
  try {
    return await action();
  } finally {
    fs.renameSync = renameSync;
  }
}

function abortingAt(share) {
  const controller = new AbortController();
  const onProgress = ({ done, total }) => done >= share * total && controller.abort();
  return { signal: controller.signal, onProgress };
}

/** Each replaces the member `node` of a consolidated group. */
const REPLACEMENTS = {
  "an array by a copy": {
    prepare: (root) => arrayOf([1, 2, 3], root, { path: "node" }),
    replace: async (root) => zarr.copy(await arrayOf([7, 8]), root, { path: "node", overwrite }),
  },
  "a v2 array by an empty one": {
    zarrFormat: 2,
    prepare: (root) => arrayOf([1, 2, 3], root, { path: "node", zarrFormat: 2 }),
    replace(root) {
      const layout = { shape: [3], chunks: [1], dtype: "int32", fillValue: 9, zarrFormat: 2 };
      return zarr.createArray(root, { ...layout, path: "node", overwrite });
    },
  },
  "a v2 dataset by another": {
    zarrFormat: 2,
    prepare: (root) => datasetOf([1, 2], ["a", "b"]).save(root, { path: "node", zarrFormat: 2 }),
    replace: (root) =>
      datasetOf([7, 8, 9], ["b", "c"]).save(root, { path: "node", zarrFormat: 2, overwrite }),
  },
};

for (const [name, { zarrFormat, prepare, replace }] of Object.entries(REPLACEMENTS)) {
  const prepared = async () => {
    const root = freshPath();
    await (await zarr.createGroup(root, { zarrFormat })).consolidate();
    await prepare(root);
    return root;
  };
  const memberOf = async (root) => contentOf(await (await zarr.openGroup(root)).open("node"));

  test(`a crash at any step of replacing ${name} leaves the old or the new`, async () => {
    const root = await prepared();
    const before = await memberOf(root);
    const images = [];
    // The locks of a killed process are taken over at once, so the images are without them.
    const filter = (path) => !path.endsWith(".zarr-wasm-lock");
    const takeImage = () => {
      const copies = [freshPath(), freshPath(), freshPath()];
      for (const copy of copies) fs.cpSync(root, copy, { recursive: true, filter });
      images.push(copies);
    };
    await atEachRename(takeImage, () => replace(root));
    const after = await memberOf(root);
    assert.deepEqual(leftoversIn(root), []);

    const found = [];
    for (const [read, direct, repeated] of images) {
      assert.deepEqual(await (await zarr.openGroup(read)).members(), [
        { name: "node", kind: "" in after ? "array" : "group" },
      ]);
      found.push(await memberOf(read));
      assert.deepEqual(await contentOf(await zarr.open(join(direct, "node"))), found.at(-1));
      await replace(repeated);
      assert.deepEqual([await memberOf(repeated), entriesIn(repeated)], [after, entriesIn(root)]);
    }
    const commit = found.findIndex((content) => JSON.stringify(content) !== JSON.stringify(before));
    assert.ok(commit > 1);
    assert.deepEqual(
      found,
      found.map((_, step) => (step < commit ? before : after)),
    );
  });

  test(`a rename that fails while replacing ${name} leaves the old`, async () => {
    const root = await prepared();
    const before = [await memberOf(root), entriesIn(root)];
    const lastTwo = 2;
    let renameCount = 0;
    const other = await prepared();
    await atEachRename(
      () => renameCount++,
      () => replace(other),
    );
    // The last two only move the old node to the trash.
    for (let failing = 0; failing < renameCount - lastTwo; failing++) {
      let seen = 0;
      const fail = () => {
        if (seen++ === failing) throw new Error("busy");
      };
      await refuses(
        atEachRename(fail, () => replace(root)),
        "STORE_FAILED",
        /busy/,
      );
      const entries = entriesIn(root).filter((path) => !isKeptWork(path));
      assert.deepEqual([await memberOf(root), entries], before);
    }
  });
}

test("a process that is killed while it copies, or swaps, loses nothing and resumes", async () => {
  const source = freshPath();
  await arrayOf([...count(20)], source);
  const script = `
    import fs from "node:fs";
    import * as zarr from "zarr-wasm";
    const [source, target, moment] = process.argv.slice(1);
    const die = () => process.kill(process.pid, "SIGKILL");
    const { renameSync } = fs;
    fs.renameSync = (from, to) => (to.endsWith("incoming") ? die() : renameSync(from, to));
    const onProgress = ({ done }) => moment === "copying" && done === 10 && die();
    await zarr.copy(source, target, { overwrite: true, onProgress });`;
  for (const moment of ["copying", "swapping"]) {
    const target = freshPath();
    await arrayOf([5, 6], target, { zarrFormat: 2 });
    await assert.rejects(runNode(script, source, target, moment));
    assert.deepEqual(await valuesAt(target), [5, 6]);
    await zarr.copy(source, target, { resume: true });
    assert.deepEqual(await valuesAt(target), [...count(20)]);
    assert.deepEqual(entriesIn(target), entriesIn(source));
  }
});

test("an aborted overwrite leaves the old node in use, and resumes where it stopped", async () => {
  const { array, store } = await counting({ shape: [200], chunks: [1] });
  const target = freshPath();
  const old = await datasetOf([1, 2]).save(target, { zarrFormat: 2 });
  await assert.rejects(zarr.copy(array, target, { overwrite, ...abortingAt(0.9) }), /abort/);
  await (await old.openArray("v")).set([0], 3);
  assert.deepEqual(await contentOf(await zarr.open(target, { consolidated: false })), {
    "/v": [3, 2],
  });
  const zip = new zarr.ZipStore(await new Response(await zarr.exportZip(target)).blob());
  assert.deepEqual(
    (await zip.list()).filter((key) => key.includes("zarr-wasm")),
    [],
  );
  await refuses(zarr.copy(array, target), "ALREADY_EXISTS");
  await refuses(zarr.copy(array, target, { chunks: [2], resume: true }), "ALREADY_EXISTS");

  store.log.length = 0;
  await zarr.copy(array, target, { overwrite, resume: true });
  assert.ok(store.calls("get").length <= 20);
  assert.deepEqual(await valuesAt(target), [...count(200)]);
  assert.deepEqual(fs.readdirSync(target).sort(), ["c", "zarr.json"]);
});

test("deleting a group removes the unfinished overwrites in it", async () => {
  const folder = freshPath();
  const root = await zarr.createGroup(folder);
  await arrayOf([1], folder, { path: "g/a" });
  const options = { path: "g/a", overwrite, ...abortingAt(0.5) };
  await assert.rejects(zarr.copy(await arrayOf([7, 8, 9]), folder, options), /abort/);
  await root.delete("g");
  assert.deepEqual(entriesIn(folder), ["zarr.json"]);
});

test("a job leaves the old array readable until it is finished", async () => {
  const source = await arrayOf([7, 8, 9, 10]);
  const target = freshPath();
  await arrayOf([1, 2], target);
  const plan = await zarr.planRechunk(source, { chunks: [2] });
  const open = () => zarr.rechunkJob(plan, source, target, { overwrite });
  await (await open()).start();
  await refuses((await open()).finish(), "NOT_FOUND", /has not run/);
  for (const task of count(plan.stages[0].tasks)) await (await open()).runTask(0, task);
  assert.deepEqual(await valuesAt(target), [1, 2]);
  assert.deepEqual(await values(await (await open()).finish()), [7, 8, 9, 10]);
  assert.deepEqual(entriesIn(target), ["c", "c/0", "c/1", "zarr.json"]);
});

test("the target stays the same folder, be it a link or the working directory", async () => {
  const real = freshPath();
  const link = freshPath("link");
  await arrayOf([1], real);
  fs.symlinkSync(real, link);
  fs.chmodSync(real, 0o750);
  const { ino, mode } = fs.statSync(real);
  await datasetOf([2]).save(link, { overwrite });
  assert.deepEqual(await valuesAt(real, "v"), [2]);
  const start = process.cwd();
  process.chdir(real);
  try {
    await zarr.copy(await arrayOf([3]), ".", { overwrite });
    assert.deepEqual(await valuesAt("."), [3]);
  } finally {
    process.chdir(start);
  }
  const now = fs.statSync(link);
  assert.deepEqual([now.ino, now.mode, fs.lstatSync(link).isSymbolicLink()], [ino, mode, true]);
});

test("no cache serves the replaced array's chunks", async () => {
  const store = new zarr.CachedStore(new zarr.FileSystemStore(freshPath()), new Map());
  await arrayOf([1, 0], store);
  const cache = new zarr.ChunkCache();
  assert.deepEqual(await values(await zarr.openArray(store, { cache })), [1, 0]);
  await zarr.copy(await arrayOf([0, 2]), store, { overwrite });
  assert.deepEqual(await values(await zarr.openArray(store, { cache })), [0, 2]);
});

test("overwrites of one folder take turns, and a reader always finds a node", async () => {
  const target = freshPath();
  await datasetOf([0]).save(target);
  let isDone = false;
  const writes = Promise.all([1, 2, 3].map((n) => datasetOf([n]).save(target, { overwrite })));
  const ended = writes.finally(() => {
    isDone = true;
  });
  while (!isDone) assert.equal((await zarr.open(target)).kind, "group");
  await ended;
  assert.deepEqual(entriesIn(target), ["v", "v/c", "v/c/0", "v/zarr.json", "zarr.json"]);
});

const TARGETS = {
  "a folder": () => freshPath(),
  "a Map": () => new Map(),
  "a store that cannot list": () => ({ ...spyStore(), list: undefined }),
};

for (const [name, makeTarget] of Object.entries(TARGETS)) {
  test(`in ${name}, what can be foreseen is refused before anything is deleted`, async () => {
    const target = makeTarget();
    await datasetOf([1, 2]).save(target);
    const small = await counting({ shape: [40, 40], chunks: [40, 1] });
    const damaged = await counting({ shape: [9], chunks: [1] });
    damaged.store.map.set("/c/5", Uint8Array.of(1, 2, 3));
    const large = await zarr.createArray(new Map(), {
      shape: [1e8],
      chunks: [1e3],
      dtype: "int8",
    });
    large.store.set("/c/0", Uint8Array.of(1, 2, 3));
    const fullTemp = { get() {}, delete() {}, set: () => Promise.reject(new Error("full")) };
    const copy = (source, options) => () => zarr.copy(source, target, { ...options, overwrite });
    const encoding = { v: { dtype: "int8" } };
    for (const [code, attempt] of [
      ["INVALID_VALUE", () => datasetOf([3, 400]).save(target, { encoding, overwrite })],
      ["INVALID_VALUE", copy(small.array, { onProgress: 5 })],
      ["UNSUPPORTED", copy(small.array, { compressor: "nonsense" })],
      ["LIMIT_EXCEEDED", copy(small.array, { chunks: [40, 40], maxMem: 100 })],
      ["STORE_FAILED", copy(small.array, { chunks: [1, 40], maxMem: 3000, temp: fullTemp })],
      ["CORRUPT_CHUNK", copy(damaged.array, { chunks: [3] })],
      ["CORRUPT_CHUNK", copy(large, { chunks: [1e6] })],
      ["INVALID_VALUE", () => zarr.createArray(target, { shape: [-1], dtype: "int8", overwrite })],
    ]) {
      await refuses(attempt, code);
      assert.deepEqual(await contentOf(await zarr.open(target)), { "/v": [1, 2] });
    }
    // Nothing stays of work that could never be finished.
    await refuses(datasetOf([3, 400]).save(target, { encoding, overwrite }), "INVALID_VALUE");
    if (typeof target === "string") assert.deepEqual(leftoversIn(target), []);
  });
}

test("elsewhere a failure leaves the old node, none or the new, and can be repeated", async () => {
  const initial = new Map();
  await (await zarr.createGroup(initial)).consolidate();
  await datasetOf([1, 2], ["a", "b"]).save(initial, { path: "d", chunks: { x: 1 } });
  initial.set("/d/notes.txt", Uint8Array.of(1));
  const replace = (store) => datasetOf([7], ["b", "c"]).save(store, { path: "d", overwrite });
  const isChange = ({ kind }) => kind === "set" || kind === "delete";
  const clean = spyStore(new Map(initial));
  await replace(clean);
  const states = [{ "/d/a": [1, 2], "/d/b": [1, 2] }, {}, { "/d/b": [7], "/d/c": [7] }];

  for (const failing of count(clean.log.filter(isChange).length)) {
    let seen = 0;
    const store = spyStore(new Map(initial), (call) => {
      if (isChange(call) && seen++ >= failing) throw new Error("gone");
    });
    await refuses(replace(store), "STORE_FAILED", /gone/);
    const found = JSON.stringify(await contentOf(await zarr.open(store.map)));
    assert.ok(states.map((state) => JSON.stringify(state)).includes(found), found);
    await replace(store.map);
    assert.deepEqual(store.map, clean.map);
  }
});

test("a link named like the swap folder is not followed", async () => {
  const target = freshPath();
  const elsewhere = freshPath();
  await arrayOf([1], join(elsewhere, "incoming"));
  fs.mkdirSync(target);
  fs.symlinkSync(elsewhere, join(target, ".zarr-wasm-swap"));
  await refuses(zarr.open(target), "NOT_FOUND");
  assert.deepEqual(await valuesAt(elsewhere, "incoming"), [1]);
});
