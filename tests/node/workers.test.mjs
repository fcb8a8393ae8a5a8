import assert from "node:assert/strict";
import { beforeEach, test } from "node:test";
import threads from "node:worker_threads";
import * as zarr from "zarr-wasm";
import { count, counting, pause, refuses, runNode } from "../support/kit.mjs";

// Real workers, watched.
const RealWorker = threads.Worker;
let started = [];
let posted = 0;
let onPost = () => {};
class WatchedWorker extends RealWorker {
  constructor(...args) {
    super(...args);
    started.push(this);
  }

  postMessage(...args) {
    posted++;
    super.postMessage(...args);
    onPost(this);
  }
}

// Chunks of this size always wait for a worker.
const SIDE = 1100;
const LARGE = { shape: [8, SIDE, SIDE], chunks: [1, SIDE, SIDE], compressor: "blosc" };
const EXPECTED = count(8 * SIDE * SIDE);
zarr.configure({ workers: 0 });
const { array, store } = await counting(LARGE);

beforeEach(() => {
  zarr.configure({ workers: 0 });
  zarr.configure({ workers: 2 });
  threads.Worker = WatchedWorker;
  started = [];
  posted = 0;
  onPost = () => {};
  store.before = () => {};
});

test("workers start only for large jobs, and give the same values as the calling thread", async () => {
  const small = await counting({ shape: [100, 100], chunks: [10, 10] });
  await small.array.get();
  assert.equal(started.length, 0);
  assert.deepEqual((await array.get()).data, EXPECTED);
  assert.deepEqual([started.length, posted], [2, 8]);
  assert.deepEqual((await counting(LARGE)).store.map, store.map);
  assert.equal(posted, 16);
});

test("a worker sends back only the elements selected", async () => {
  const lengths = [];
  onPost = (worker) => worker.once("message", ({ outputs }) => lengths.push(outputs[0].length));
  assert.deepEqual(
    (await array.get([[0, 7], 1, zarr.slice(2)])).data,
    Int32Array.of(SIDE, SIDE + 1, 7 * SIDE * SIDE + SIDE, 7 * SIDE * SIDE + SIDE + 1),
  );
  assert.deepEqual(lengths, [8, 8]);
});

test("workers write straight into shared memory", async () => {
  const outputs = [];
  onPost = (worker) => worker.once("message", (reply) => outputs.push(...reply.outputs));
  const out = new Int32Array(new SharedArrayBuffer(EXPECTED.byteLength + 4), 4);
  await array.get(null, { out });
  assert.deepEqual([out.slice(), outputs, posted], [EXPECTED, [], 8]);
});

test("strings, records and shards pass through workers", async () => {
  for (const [dtype, make] of [
    ["string", (n) => `é${n}`],
    [
      [
        ["a", "float16"],
        ["b", "<U2"],
      ],
      (n) => ({ a: n % 99, b: `${n % 99}` }),
    ],
  ]) {
    const data = Array.from({ length: 300_000 }, (_, n) => make(n));
    const target = await zarr.createArray(new Map(), {
      shape: [data.length],
      chunks: [20_000],
      shards: [100_000],
      dtype,
    });
    await array.get([zarr.slice(2)]);
    posted = 0;
    await target.set(null, data);
    assert.deepEqual(
      [...(await target.get([zarr.slice(null, null, -7)])).data],
      data.toReversed().filter((_, n) => n % 7 === 0),
    );
    assert.ok(posted > 0);
  }
});

test("a read survives the death of a worker, or of every one", async () => {
  onPost = (worker) => posted === 3 && worker.terminate();
  assert.deepEqual((await array.get()).data, EXPECTED);
  onPost = (worker) => worker.terminate();
  assert.deepEqual((await array.get()).data, EXPECTED);
});

test("where workers are forbidden, the calling thread does the work", async () => {
  threads.Worker = class {
    constructor() {
      throw new Error("forbidden");
    }
  };
  assert.deepEqual((await array.get()).data, EXPECTED);
});

test("a worker's error names the chunk, and the next read works", async (t) => {
  const good = store.map.get("/c/3/0/0");
  t.after(() => store.map.set("/c/3/0/0", good));
  store.map.set("/c/3/0/0", good.subarray(0, 99));
  await refuses(array.get(), "CORRUPT_CHUNK", /c\/3\/0\/0: blosc/);
  assert.equal(await array.get([2, 0, 0]), 2 * SIDE * SIDE);
});

test("a cancelled read drops its queued decodes", async () => {
  zarr.configure({ workers: 1 });
  const controller = new AbortController();
  onPost = () => queueMicrotask(() => controller.abort());
  await assert.rejects(array.get(null, { signal: controller.signal }), { name: "AbortError" });
  await pause(100);
  assert.ok(posted <= 2, `${posted} jobs were sent`);
});

test("fetching waits for decoding", async () => {
  const metadata = JSON.stringify({ ...array.metadata, shape: [60, SIDE, SIDE] });
  let fetched = 0;
  let done = 0;
  let ahead = 0;
  const get = (key) => {
    if (!key.startsWith("/c/")) return key === "/zarr.json" ? Buffer.from(metadata) : undefined;
    ahead = Math.max(ahead, ++fetched - done);
    return store.map.get("/c/0/0/0");
  };
  await (await zarr.openArray({ get })).get([null, 0, 0], {
    onProgress: (progress) => ({ done } = progress),
  });
  assert.deepEqual([fetched, ahead], [60, Math.floor(2 ** 26 / (4 * SIDE * SIDE))]);
});

test("idle workers do not keep Node alive, and busy ones do", async () => {
  const code = `
    import * as zarr from "zarr-wasm";
    const options = { ...${JSON.stringify(LARGE)}, dtype: "int32" };
    const array = await zarr.createArray(new Map(), options);
    array.set(null, 5).then(() => array.get()).then(({ data }) => console.log(data.at(-1)));
    setTimeout(() => console.log("still alive"), 20_000).unref();`;
  assert.equal(await runNode(code), "5\n");
});
