// A long list is encoded a slab at a time, so that timers run meanwhile.
import assert from "node:assert/strict";
import { test } from "node:test";
import * as zarr from "zarr-wasm";
import { chunkKeys, refuses } from "../support/kit.mjs";

/** Several slabs, and a part of one. */
const LENGTH = 20_001;
const listOf = (item, length = LENGTH) => Array.from({ length }, (_, index) => item(index));
const create = (dtype, store = new Map(), length = LENGTH) =>
  zarr.createArray(store, { shape: [length], chunks: [5000], dtype });

test("a long list of any kind reads back as it was written", async () => {
  const numbers = listOf((index) => index % 2000);
  const texts = listOf(String);
  const parts = listOf((index) => index, 2 * LENGTH);
  for (const [dtype, value, expected] of [
    ["int16", numbers, numbers],
    ["int16", Float64Array.from(numbers), numbers],
    ["float16", { data: Float32Array.from(numbers), shape: [LENGTH] }, numbers],
    ["string", texts, texts],
    ["<U5", texts, texts],
    ["complex64", parts, parts],
    ["complex64", listOf((index) => [2 * index, 2 * index + 1]), parts],
  ]) {
    const array = await create(dtype);
    await array.set(null, value);
    assert.deepEqual(Array.from((await array.get()).data), expected, dtype);
  }
});

test("a misfit at the end of a long list is refused before anything is stored", async () => {
  const store = new Map();
  const array = await create("int8", store);
  const value = listOf(() => 1).with(-1, 300);
  await refuses(array.set(null, value), "INVALID_VALUE", /300/);
  await refuses(array.append(value), "INVALID_VALUE", /300/);
  assert.deepEqual(chunkKeys(store), []);
  assert.deepEqual((await zarr.openArray(store)).shape, [LENGTH]);
});

test("a timer can abort a write while its value is being encoded", async () => {
  // Only a write that misses the abort comes to the last item, which does not fit.
  const value = new Array(3_000_000).fill("text").with(-1, 0);
  const array = await create("string", new Map(), value.length);
  await array.set([0], "the code for writing has been loaded");
  for (const write of [
    (signal) => array.set(null, value, { signal }),
    (signal) => array.append(value, { signal }),
  ]) {
    await assert.rejects(write(AbortSignal.timeout(20)), { name: "TimeoutError" });
  }
});

test("a short append does not overtake a long one", async () => {
  const array = await create("string", new Map(), 0);
  await Promise.all([array.append(new Array(100_000).fill("long")), array.append(["short"])]);
  assert.equal(await array.get([100_000]), "short");
});
