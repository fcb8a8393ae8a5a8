// Jobs whose memory is measured. Each runs in a process of its own, and prints its growth in MB.
// Usage: node memory-jobs.mjs JOB FOLDER
import assert from "node:assert/strict";
import { join } from "node:path";
import * as zarr from "zarr-wasm";
import { peakResident } from "../../bench/resident.mjs";

const [name, folder] = process.argv.slice(2);
const source = join(folder, "source");
const target = join(folder, "target");

/** A store that has no ranges, and so gives a whole shard for any part of it. */
function withoutRanges(path) {
  const files = new zarr.FileSystemStore(path);
  return { get: (key) => files.get(key) };
}

const JOBS = {
  async oneChunk() {
    const options = { shape: [1000, 1000], chunks: [1000, 1000], dtype: "int8" };
    await (await zarr.createArray(source, options)).set(null, 1);
  },

  async intoShardOfManyChunks() {
    const options = { chunks: [1, 4], shards: [1000, 1000], compressor: null, maxMem: "64MB" };
    const copy = await zarr.rechunk(source, target, options);
    assert.equal(await copy.get([999, 999]), 1);
  },

  /** 600 MB of strings, of 100 KB each. */
  async longStrings() {
    const options = { shape: [6000], chunks: [10], dtype: "string" };
    await (await zarr.createArray(source, options)).set(null, "a".repeat(100_000));
  },

  async rechunkStrings() {
    const copy = await zarr.rechunk(source, target, { chunks: [15], maxMem: "64MB" });
    assert.equal((await copy.get([5999])).length, 100_000);
  },

  async streamStrings() {
    let count = 0;
    const array = await zarr.openArray(source);
    for await (const { data } of array.blocks({ maxMem: "64MB" })) count += data.length;
    assert.equal(count, 6000);
  },

  /** 400 MB of strings in one shard, which is small as it is stored. */
  async shardOfLongStrings() {
    const options = { shape: [4000], chunks: [10], shards: [4000], dtype: "string" };
    await (await zarr.createArray(source, options)).set(null, "a".repeat(100_000));
  },

  async streamStringShard() {
    let count = 0;
    const array = await zarr.openArray(withoutRanges(source));
    for await (const { data } of array.blocks({ maxMem: "64MB" })) count += data.length;
    assert.equal(count, 4000);
  },

  async copyStringShard() {
    const array = await zarr.openArray(withoutRanges(source));
    const copy = await zarr.rechunk(array, target, { chunks: [20], shards: null, maxMem: "64MB" });
    assert.equal((await copy.get([3999])).length, 100_000);
  },

  /** 40 uncompressed shards of 16 MB. */
  async largeShards() {
    const layout = { shape: [40, 4000, 4000], chunks: [1, 500, 500], shards: [1, 4000, 4000] };
    const array = await zarr.createArray(source, { ...layout, dtype: "int8", compressor: null });
    await array.set(null, 1);
  },

  /** As float64, the formula's values would take 5 GB. */
  async reduceFormula() {
    const halves = zarr.expr("x / 2", { x: await zarr.openArray(source) });
    assert.equal(await halves.sum(null, { maxMem: "64MB" }).get(), 320e6);
  },

  /** The running totals alone would take 256 MB. */
  async streamMeans() {
    const means = (await zarr.openArray(source)).view([zarr.slice(0, 8)]).mean(0);
    let count = 0;
    for await (const { data } of means.blocks({ maxMem: "64MB" })) {
      assert.equal(data.at(-1), 1);
      count += data.length;
    }
    assert.equal(count, 16e6);
  },

  async getAcrossShards() {
    const array = await zarr.openArray(withoutRanges(source));
    assert.deepEqual((await array.get([null, 7, 7])).data, new Int8Array(40).fill(1));
  },

  async streamAcrossShards() {
    let sum = 0;
    const thin = (await zarr.openArray(withoutRanges(source))).view([null, 7, 7]);
    for await (const { data } of thin.blocks({ maxMem: "64MB" })) sum += data[0];
    assert.equal(sum, 40);
  },
};

const residentBefore = process.memoryUsage.rss();
await JOBS[name]();
console.log((peakResident() - residentBefore) / 1e6);
