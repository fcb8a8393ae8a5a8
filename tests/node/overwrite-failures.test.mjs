// Overwrites that fail and are taken up again, and those that cannot be done by renaming.
import assert from "node:assert/strict";
import fs from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import * as zarr from "zarr-wasm";
import { count, counting, isChunk, refuses, spyStore } from "../support/kit.mjs";
import {
  arrayOf,
  contentOf,
  datasetOf,
  entriesIn,
  freshPath,
  valuesAt,
  writeFiles,
} from "../support/overwrite.mjs";

const overwrite = true;
const isChange = ({ kind }) => kind === "set" || kind === "delete";
const unlisted = (map, before) => ({ ...spyStore(map, before), list: undefined });

test("an overwrite that failed is resumed, with or without overwrite", async () => {
  for (const options of [{}, { overwrite }]) {
    const { array, store } = await counting({ shape: [200], chunks: [1] });
    const target = freshPath();
    await arrayOf([5, 6], target);
    store.before = ({ key }) => assert.notEqual(key, "/c/199", "the network is down");
    await refuses(zarr.copy(array, target, { overwrite }), "STORE_FAILED", /network/);
    assert.deepEqual(await valuesAt(target), [5, 6]);

    store.before = () => {};
    store.log.length = 0;
    await zarr.copy(array, target, { ...options, resume: true });
    assert.ok(store.calls("get").length < 200);
    assert.deepEqual(await valuesAt(target), [...count(200)]);
    assert.deepEqual(fs.readdirSync(target).sort(), ["c", "zarr.json"]);
  }
});

test("a copy is rehearsed only if something is to be deleted", async () => {
  for (const target of [spyStore(), unlisted()]) {
    const { array, store } = await counting({ shape: [8], chunks: [1] });
    await zarr.copy(array, target, { overwrite, chunks: [8] });
    assert.equal(store.calls("get").length, 8);
    await zarr.copy(array, target, { overwrite, chunks: [8] });
    assert.equal(store.calls("get").length, 3 * 8);
  }
});

/** Each way in which a system shows that `folder` is a mount point. */
const MOUNTS = {
  "in the table of mounts": (folder) => ({
    table: async () => `36 35 98:0 / ${folder.replaceAll(" ", "\\040")} rw - ext4 /dev/b rw\n`,
  }),
  "by its device": (folder) => ({
    table: () => Promise.reject(Object.assign(new Error("no table"), { code: "ENOENT" })),
    onOtherDevice: folder,
  }),
};

for (const [name, describeMount] of Object.entries(MOUNTS)) {
  test(`a node is overwritten round a mount point that shows ${name}`, async (t) => {
    const target = freshPath("my data");
    await datasetOf([1, 2, 3]).save(target, { chunks: { x: 1 } });
    const { table, onOtherDevice } = describeMount(fs.realpathSync(join(target, "v/c")));
    const { readFile, lstat } = fs.promises;
    t.mock.method(fs.promises, "readFile", (path, options) =>
      path === "/proc/self/mountinfo" ? table() : readFile(path, options),
    );
    t.mock.method(fs.promises, "lstat", async (path, options) => {
      const stats = await lstat(path, options);
      return path === onOtherDevice ? Object.assign(stats, { dev: stats.dev + 1 }) : stats;
    });
    t.mock.method(fs, "renameSync", () => assert.fail("a mount point cannot be moved"));

    const encoding = { v: { dtype: "int8" } };
    await refuses(datasetOf([400]).save(target, { encoding, overwrite }), "INVALID_VALUE");
    assert.deepEqual(await valuesAt(target, "v"), [1, 2, 3]);
    await datasetOf([7]).save(target, { overwrite });
    assert.deepEqual(await valuesAt(target, "v"), [7]);
    assert.deepEqual(entriesIn(target), ["v", "v/c", "v/c/0", "v/zarr.json", "zarr.json"]);
    await zarr.createGroup(target, { overwrite });
    assert.deepEqual(entriesIn(target), ["zarr.json"]);
  });
}

/** Each removes or replaces the member "d" of a consolidated group. */
const REMOVALS = {
  save: (store, zarrFormat) =>
    datasetOf([7], ["b", "c"]).save(store, { path: "d", zarrFormat, overwrite }),
  createArray: (store, zarrFormat) =>
    zarr.createArray(store, { path: "d", shape: [1], dtype: "int8", zarrFormat, overwrite }),
  delete: async (store) => (await zarr.openGroup(store)).delete("d"),
};

const OLD_NODES = {
  array: (store, options) => arrayOf([1, 2, 3], store, options),
  dataset: (store, options) =>
    datasetOf([1, 2, 3], ["a", "b"]).save(store, { ...options, chunks: { x: 1 } }),
};

/** Whichever way an array is opened, it has all of its old values or all of its new. */
async function assertNoPartOfArray(map) {
  const found = Object.values(await contentOf(await zarr.open(map)));
  for (const path of ["d", "d/a", "d/b"]) {
    const opening = zarr.open(map, { path, consolidated: false });
    const node = await opening.catch((error) => assert.equal(error.code, "NOT_FOUND"));
    if (node?.kind === "array") found.push(await valuesAt(map, path));
  }
  for (const data of found) assert.match(data.join(), /^(1,2,3|7|0)$/);
}

for (const [name, remove] of Object.entries(REMOVALS)) {
  test(`where nothing lists, a ${name} that fails leaves no part of an array`, async () => {
    for (const zarrFormat of [2, 3]) {
      for (const makeOld of Object.values(OLD_NODES)) {
        const initial = new Map();
        await (await zarr.createGroup(initial, { zarrFormat })).consolidate();
        await makeOld(initial, { path: "d", zarrFormat });
        const clean = unlisted(new Map(initial));
        await remove(clean, zarrFormat);
        assert.ok([...clean.map.keys()].filter(isChunk).length <= 2);

        for (const failing of count(clean.log.filter(isChange).length)) {
          let seen = 0;
          const store = unlisted(new Map(initial), (call) => {
            if (isChange(call) && seen++ >= failing) throw new Error("gone");
          });
          await refuses(remove(store, zarrFormat), "STORE_FAILED", /gone/);
          await assertNoPartOfArray(store.map);
          await remove(unlisted(store.map), zarrFormat);
          // A store that fails to delete also keeps the probe that looks for the source in it.
          const left = [...store.map].filter(([key]) => !key.endsWith(".zarr-wasm-tmp"));
          assert.deepEqual(new Map(left), clean.map);
        }
      }
    }
  });
}

test("where nothing lists, no array is made over the chunks of a half-deleted one", async () => {
  const map = new Map();
  await datasetOf([1, 2, 3]).save(map, { chunks: { x: 1 } });
  const failing = unlisted(map, ({ kind, key }) => assert.ok(kind !== "delete" || !isChunk(key)));
  await refuses(zarr.createGroup(failing, { overwrite }), "STORE_FAILED");
  const layout = { path: "v", shape: [3], chunks: [1], dtype: "float64" };
  await refuses(zarr.createArray(unlisted(map), layout), "ALREADY_EXISTS", /unfinished/);
  await zarr.createArray(unlisted(map), { ...layout, overwrite });
  assert.deepEqual(await valuesAt(map, "v"), [0, 0, 0]);
});

test("where nothing lists, a full store refuses an overwrite but not a delete", async () => {
  const map = new Map();
  await arrayOf([1, 2], map, { path: "a" });
  const full = unlisted(map, ({ kind }) => assert.notEqual(kind, "set"));
  await refuses(zarr.createGroup(full, { path: "a", overwrite }), "STORE_FAILED");
  assert.deepEqual(await valuesAt(map, "a"), [1, 2]);
  await (await zarr.openGroup(full)).delete("a");
  assert.deepEqual([...map.keys()], ["/zarr.json"]);
});

test("a file that a node was made beside is not taken for a later array's chunk", async () => {
  const folder = freshPath();
  writeFiles(folder, ["2020"]);
  for (const source of [await arrayOf([1]), await datasetOf([1]).save(new Map())]) {
    await zarr.copy(source, folder, { overwrite });
    const copying = zarr.copy(await arrayOf([2]), folder, { overwrite, zarrFormat: 2 });
    await refuses(copying, "ALREADY_EXISTS", /2020 would read as a chunk/);
    assert.equal(fs.readFileSync(join(folder, "2020"), "utf8"), "2020");
  }
});
