// Many small chunks are read in batches, and on disk are written under one lock.
import assert from "node:assert/strict";
import { mkdirSync, readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import * as zarr from "zarr-wasm";
import { count, filesIn, pause, refuses, runNode, tempFolder, values } from "../support/kit.mjs";
import { watchTasks } from "../support/workers.mjs";

const DEFAULT_CONCURRENCY = 32;
const MANY = { shape: [400, 512], chunks: [1, 256] };
const GRID = { shape: [64, 64], chunks: [4, 4], dtype: "int32" };

async function countingIn(store) {
  const array = await zarr.createArray(store, { ...MANY, dtype: "int32", fillValue: -1 });
  await array.set(null, count(400 * 512));
  return array;
}

test("a batch reads stored and absent chunks alike, and reports each as progress", async () => {
  const map = new Map();
  const array = await countingIn(map);
  const expected = count(400 * 512);
  for (let row = 0; row < 400; row += 7) {
    map.delete(`/c/${row}/1`);
    expected.fill(-1, row * 512 + 256, (row + 1) * 512);
  }
  const reported = [];
  const { data } = await array.get(null, { onProgress: ({ done }) => reported.push(done) });
  assert.deepEqual(data, expected);
  assert.deepEqual(
    reported,
    Array.from(count(800), (index) => index + 1),
  );
});

test("a damaged chunk in a batch is named", async () => {
  const map = new Map();
  const array = await countingIn(map);
  map.set("/c/123/1", Uint8Array.of(1, 2, 3));
  await refuses(() => array.get(), "CORRUPT_CHUNK", /c\/123\/1/);
});

test("batches keep as many requests in flight as single chunks do", async () => {
  const map = new Map();
  await countingIn(map);
  let inFlight = 0;
  let most = 0;
  const array = await zarr.openArray({
    async get(key) {
      most = Math.max(most, ++inFlight);
      await pause(1);
      inFlight--;
      return map.get(key);
    },
  });
  await array.get();
  assert.equal(most, DEFAULT_CONCURRENCY);
});

test("uncompressed chunks that skip the core read the same from any offset and order", async () => {
  const options = { shape: [6, 10], chunks: [3, 10], dtype: "float64", compressor: null };
  const map = new Map();
  await (await zarr.createArray(map, options)).set(null, count(60, Float64Array));
  for (const [key, bytes] of map) map.set(key, Uint8Array.of(0, ...bytes).subarray(1));
  const array = await zarr.openArray(map);
  assert.deepEqual(await values(array), Array.from(count(60)));
  assert.deepEqual(await values(array, [4, zarr.slice(2, 5)]), [42, 43, 44]);
  assert.deepEqual(await values(array, [4, zarr.slice(4, 1, -1)]), [44, 43, 42]);
  map.set("/c/1/0", map.get("/c/1/0").subarray(8));
  await refuses(() => array.get([3]), "CORRUPT_CHUNK", /c\/1\/0/);
});

test("workers write small chunks to disk in batches, and leave no empty folder", async (t) => {
  const { whole } = watchTasks(t);
  const folder = tempFolder();
  const array = await countingIn(folder);
  while (!whole("write").some(({ task }) => task.keys.length > 1)) await array.set(null, 5);
  await array.set(null, count(400 * 512));
  assert.deepEqual((await array.get()).data, count(400 * 512));
  await array.set(null, -1);
  assert.deepEqual(readdirSync(folder), ["zarr.json"]);
});

/** Holds a claim as a live process would. Its name is what other writers go by. */
function claimIn(folder, kind, ranges) {
  const name = [kind, "elsewhere", 1, "random", ...ranges].join("-");
  const claim = join(folder, ".zarr.json.zarr-wasm-lock", name);
  mkdirSync(claim, { recursive: true });
  return () => rmSync(claim, { recursive: true });
}

async function waitsFor(release, write) {
  let isDone = false;
  const writing = write().then(() => {
    isDone = true;
  });
  await pause(300);
  const hasWaited = !isDone;
  release();
  await writing;
  return hasWaited;
}

test("a write of many chunks waits only for writers whose region it overlaps", async () => {
  const folder = tempFolder();
  const array = await zarr.createArray(folder, GRID);
  // Bounds are in base 36, so these are the rows 0 to 32.
  const top = ["0_w", "0_1s"];
  const writeTop = () => array.set([zarr.slice(0, 32)], 1);
  assert.ok(await waitsFor(claimIn(folder, "r", top), writeTop));
  assert.ok(await waitsFor(claimIn(folder, "s", top), writeTop));
  assert.ok(await waitsFor(claimIn(folder, "s", []), writeTop));
  assert.ok(await waitsFor(claimIn(folder, "r", top), () => array.set([31, 0], 2)));

  // Were these to wait, the claim would expire, and could not be removed afterwards.
  const release = claimIn(folder, "r", top);
  await array.set([zarr.slice(32, 64)], 3);
  await array.set([32, 0], 4);
  release();
});

test("processes that write many and few cells of the same chunks lose nothing", async () => {
  const folder = tempFolder();
  const array = await zarr.createArray(folder, GRID);
  // Each owns every fourth column, and so a part of every chunk.
  const program = `
    import * as zarr from "zarr-wasm";
    const array = await zarr.openArray(process.argv[1]);
    const writer = Number(process.argv[2]);
    const columns = zarr.slice(writer, 64, 4);
    if (writer < 2) {
      for (let row = 0; row < 64; row += 8) {
        await array.set([zarr.slice(row, row + 8), columns], writer + 1);
      }
    } else {
      for (let column = writer; column < 64; column += 4) {
        for (const row of [0, 32]) await array.set([zarr.slice(row, row + 32), column], writer + 1);
      }
    }`;
  await Promise.all(["0", "1", "2", "3"].map((writer) => runNode(program, folder, writer)));
  assert.deepEqual(
    await values(array),
    Array.from(count(64 * 64), (index) => (index % 4) + 1),
  );
  assert.ok(filesIn(folder).every((name) => !name.includes("zarr-wasm")));
});

test("a handle whose array has been rechunked since still writes the right cells", async () => {
  const folder = tempFolder();
  const stale = await zarr.createArray(folder, GRID);
  const array = await zarr.createArray(folder, { ...GRID, chunks: [5, 7], overwrite: true });
  await stale.set([zarr.slice(0, 32)], 9);
  const expected = Array.from(count(64 * 64), (index) => (index < 32 * 64 ? 9 : 0));
  assert.deepEqual(await values(array), expected);
});
