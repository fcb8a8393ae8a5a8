// A process really stays near its budget. Each job would hold many times that if it were not bound.
import assert from "node:assert/strict";
import { test } from "node:test";
import * as zarr from "zarr-wasm";
import { counting, refuses, runProgram, tempFolder } from "../support/kit.mjs";

/** Every job has 64 MB. The rest is for the code, the workers and uncollected garbage. */
const MOST_GROWTH_MB = 250;

const runJob = async (name, folder) =>
  Number(await runProgram(process.execPath, ["tests/support/memory-jobs.mjs", name, folder]));

async function checkGrowth(preparation, jobs) {
  const folder = tempFolder();
  await runJob(preparation, folder);
  for (const name of jobs) {
    const growth = await runJob(name, folder);
    assert.ok(growth < MOST_GROWTH_MB, `${name} grew by ${growth} MB`);
  }
}

test("a rechunk into a shard of 250,000 chunks stays near maxMem", () =>
  checkGrowth("oneChunk", ["intoShardOfManyChunks"]));

test("long strings count at their real size", () =>
  checkGrowth("longStrings", ["rechunkStrings", "streamStrings"]));

test("a thin read on a store without ranges holds few shards at once", () =>
  checkGrowth("largeShards", ["getAcrossShards", "streamAcrossShards"]));

test("a shard whose index does not fit maxMem is refused", async () => {
  const { array } = await counting({ shape: [1000, 1000], chunks: [1000, 1000] }, new Map());
  const options = { chunks: [1, 1], shards: [1000, 1000], maxMem: "64MB" };
  await refuses(zarr.rechunk(array, new Map(), options), "LIMIT_EXCEEDED", /fewer chunks/);
});
