// Folders on Windows, and on macOS with exFAT or SMB, by models of what those do differently.
import assert from "node:assert/strict";
import fs from "node:fs";
import { basename, join } from "node:path";
import { test } from "node:test";
import * as zarr from "zarr-wasm";
import { appleDouble, useModel, windows } from "../support/file-systems.mjs";
import { count, counting, filesIn, refuses, tempFolder, values } from "../support/kit.mjs";

const MODELS = [
  { name: "Windows", model: windows, platform: "win32" },
  { name: "macOS with twins", model: appleDouble, platform: "darwin" },
];

const withoutTwins = (paths) => paths.filter((path) => !basename(path).startsWith("._"));
const locksIn = (folder) =>
  withoutTwins(fs.readdirSync(folder, { recursive: true })).filter((path) => /-wasm-/.test(path));

/** Uses every kind of change, and returns what the store then holds. */
async function changeEverything(folder, zarrFormat) {
  const group = await zarr.createGroup(folder, { zarrFormat });
  const layout = { shape: [4, 4], chunks: [2, 2], dtype: "int32" };
  const first = await group.createArray("first", layout);
  await first.set(null, count(16));
  await first.set([zarr.slice(0, 2), zarr.slice(0, 2)], 0);
  await first.append({ data: count(4), shape: [1, 4] });
  await first.resize([5, 3]);
  await group.consolidate();
  await zarr.copy(first, folder, { path: "second" });
  await zarr.rechunk(first, folder, { path: "second", chunks: [5, 1], overwrite: true });
  await group.createArray("first", { ...layout, overwrite: true });
  await group.move("second", "inner/third");
  await group.delete("first");
  const third = await zarr.openArray(folder, { path: "inner/third" });
  const members = await (await zarr.openGroup(folder, { consolidated: false })).members();
  return {
    values: await values(third),
    members: members.map(({ name }) => name),
    files: withoutTwins(filesIn(folder)),
    locks: locksIn(folder),
  };
}

for (const { name, model, platform } of MODELS) {
  for (const zarrFormat of [2, 3]) {
    test(`${name}: every change to a v${zarrFormat} store ends as it does on Linux`, async (t) => {
      const expected = await changeEverything(tempFolder(), zarrFormat);
      const folder = tempFolder();
      const effects = useModel(t, model, { folder, platform });
      assert.deepEqual(await changeEverything(join(folder, "store"), zarrFormat), expected);
      assert.ok(effects().here > 0);
    });
  }

  test(`${name}: workers write, read and delete chunks`, async (t) => {
    const folder = tempFolder();
    const effects = useModel(t, model, { folder, platform });
    const length = 1 << 22;
    const { array } = await counting({ shape: [length], chunks: [length / 4] }, folder);
    assert.deepEqual((await array.get()).data, count(length));
    await array.set(null, new Int32Array(length).fill(-1));
    assert.deepEqual(withoutTwins(filesIn(folder)), ["zarr.json"]);
    assert.ok(effects().inWorkers > 0);
  });

  test(`${name}: stores that compete for a lock take turns, and leave none behind`, async (t) => {
    const folder = tempFolder();
    useModel(t, model, { folder, platform });
    const increment = async () => {
      const store = new zarr.FileSystemStore(folder);
      await store.lock("/count", async () => {
        const [old] = (await store.get("/count")) ?? [0];
        await store.set("/count", Uint8Array.of(old + 1));
      });
    };
    await Promise.all(Array.from({ length: 4 }, increment));
    assert.deepEqual([...(await new zarr.FileSystemStore(folder).get("/count"))], [4]);
    assert.deepEqual(locksIn(folder), []);
  });
}

test("files that other programs leave in a lock's folder block no write", async () => {
  const folder = tempFolder();
  const array = await zarr.createArray(folder, { shape: [2], dtype: "int8" });
  const lock = join(folder, ".zarr.json.zarr-wasm-lock");
  fs.mkdirSync(lock);
  const litter = [".DS_Store", "._x-host-1-a", ".nfs0001", "Thumbs.db", "desktop.ini"];
  for (const name of litter) fs.writeFileSync(join(lock, name), "");
  await array.append([7]);
  assert.deepEqual(await values(array), [0, 0, 7]);
  // They would have been removed if they had been waited for as claims.
  assert.deepEqual(fs.readdirSync(lock).sort(), litter);
});

test("Windows: a file that stays in use fails the write, and keeps its old bytes", async (t) => {
  const folder = tempFolder();
  const { array } = await counting({ shape: [2] }, folder);
  useModel(t, windows, { folder, platform: "win32", only: "rename", failures: Infinity });
  await refuses(array.set(null, 5), "STORE_FAILED", /c\/0: EPERM/);
  assert.deepEqual(await values(array), [0, 1]);
  assert.deepEqual(locksIn(folder), []);
});

test("Windows: a writer that loses a lock while it waits for a file tries no more", async (t) => {
  const folder = tempFolder();
  const { array } = await counting({ shape: [2] }, folder);
  useModel(t, () => {}, { folder, platform: "win32" });
  const rename = t.mock.method(fs.promises, "rename", async () => {
    fs.rmSync(join(folder, ".zarr.json.zarr-wasm-lock"), { recursive: true, force: true });
    throw Object.assign(new Error("EPERM"), { code: "EPERM" });
  });
  await refuses(array.set([0], 5), "STORE_FAILED", /taken over/);
  assert.equal(rename.mock.callCount(), 1);
});

test("elsewhere, a refused rename is not tried again", async (t) => {
  const folder = tempFolder();
  const { array } = await counting({ shape: [2] }, folder);
  const effects = useModel(t, windows, { folder, platform: "linux", only: "rename" });
  await refuses(array.set(null, 5), "STORE_FAILED", /EPERM/);
  assert.equal(effects().here, 1);
});
