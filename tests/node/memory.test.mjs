// A process really stays near its budget. Each job would hold many times that if it were not bound.
import assert from "node:assert/strict";
import { test } from "node:test";
import * as zarr from "zarr-wasm";
import { counting, refuses, runProgram, tempFolder } from "../support/kit.mjs";

/** Every job has 64 MB. The rest is for the code, the workers and uncollected garbage. */
const MOST_GROWTH_MB = 250;

/** Left to itself, V8 lets about 100 MB more of the strings that a loop has dropped pile up. */
const NODE_FLAGS = { streamStrings: ["--max-old-space-size=96"] };

async function runJob(name, folder) {
  const args = [...(NODE_FLAGS[name] ?? []), "tests/support/memory-jobs.mjs", name, folder];
  return Number(await runProgram(process.execPath, args));
}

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

test("computing holds no intermediate of the input's size", () =>
  checkGrowth("largeShards", ["reduceFormula", "streamMeans"]));

test("a shard whose index does not fit maxMem is refused", async () => {
  const { array } = await counting({ shape: [1000, 1000], chunks: [1000, 1000] }, new Map());
  const options = { chunks: [1, 1], shards: [1000, 1000], maxMem: "64MB" };
  await refuses(zarr.rechunk(array, new Map(), options), "LIMIT_EXCEEDED", /fewer chunks/);
});

test("a shard of long strings on a store without ranges is read a part at a time", () =>
  checkGrowth("shardOfLongStrings", ["streamStringShard", "copyStringShard"]));

test("blocks cuts a shard of strings between its chunks, and only if they are long", async () => {
  const map = new Map();
  const layout = { shape: [20, 12], chunks: [3, 4], shards: [12, 12], dtype: "string" };
  const stored = await zarr.createArray(map, layout);
  const view = (await zarr.openArray({ get: (key) => map.get(key) })).view([zarr.slice(1, null)]);
  for (const length of [3, 5000]) {
    const textAt = (index) => String(index).padEnd(length);
    await stored.set(
      null,
      Array.from({ length: 240 }, (_, index) => textAt(index)),
    );
    const firstRows = [];
    let count = 0;
    for await (const { offset, shape, data } of view.blocks({ maxMem: 800_000 })) {
      assert.ok(data.length * length <= 200_000);
      for (const [index, text] of data.entries()) {
        const row = 1 + offset[0] + Math.floor(index / shape[1]);
        assert.equal(text, textAt(12 * row + offset[1] + (index % shape[1])));
      }
      firstRows.push(offset[0]);
      count += data.length;
    }
    assert.equal(count, 19 * 12);
    assert.deepEqual(firstRows, length === 3 ? [0, 11] : [0, 2, 5, 8, 11, 14, 17]);
  }
});
