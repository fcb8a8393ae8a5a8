import assert from "node:assert/strict";
import { test } from "node:test";
import * as zarr from "zarr-wasm";
import { count, counting, pause, refuses, spyStore, values } from "../support/kit.mjs";
import { everyPoint, Model, resolve, toSelection } from "../support/model.mjs";
import { randomLayout, randomSelection, seeded } from "../support/random.mjs";

test("random selections match a naive model, and fetch only the objects that they touch", async () => {
  for (let seed = 0; seed < 250; seed++) {
    const random = seeded(seed);
    const layout = randomLayout(random);
    const { array, store } = await counting(layout);
    const model = new Model(layout.shape);
    const all = everyPoint(layout.shape);
    model.set(all, count(all.length));
    for (let round = 0; round < 12; round++) {
      const entries = randomSelection(random, layout.shape);
      const { points, shape } = resolve(entries, layout.shape);
      const where = JSON.stringify({ seed, layout, entries });
      store.log.length = 0;
      const got = await array.get(toSelection(entries));
      assert.deepEqual(
        shape.length ? [got.shape, [...got.data]] : [[], [got]],
        [shape, model.get(points)],
        where,
      );
      const unit = array.shards ?? array.chunks;
      const touched = new Set(
        points.map((point) => point.map((at, axis) => Math.floor(at / unit[axis])).join()),
      );
      assert.deepEqual(
        new Set(store.log.map(({ key }) => key.match(/\d+/g).join())),
        touched,
        where,
      );
    }
  }
});

test("selections by dimension name, with an ellipsis, and with missing entries", async () => {
  const { array } = await counting({
    shape: [2, 3, 4],
    chunks: [1, 2, 3],
    dimensionNames: ["step", "y", "x"],
  });
  assert.deepEqual(await values(array, { x: -1, step: 1 }), [15, 19, 23]);
  assert.deepEqual((await array.get({ step: 1 })).shape, [3, 4]);
  assert.deepEqual(
    await values(array, {
      y: zarr.points([
        [0, 1],
        [2, 3],
      ]),
    }),
    [1, 11, 13, 23],
  );
  assert.deepEqual(await values(array, ["...", 0]), [0, 4, 8, 12, 16, 20]);
  assert.deepEqual(await values(array, [1, zarr.slice(1)]), [12, 13, 14, 15]);
  assert.deepEqual(await array.get([1, 2, 3, "..."]), {
    data: Int32Array.of(23),
    shape: [],
    stride: [],
  });
  assert.deepEqual(
    await values(
      array,
      zarr.points([
        [1, 2, 3],
        [0, 0, -1],
      ]),
    ),
    [23, 3],
  );
  assert.deepEqual((await array.get(zarr.points([]))).shape, [0]);
  assert.deepEqual((await array.get(zarr.mask([1, 0, 0, 0, 0, 1], [2, 3]))).stride, [4, 1]);
  assert.equal(await array.get([1n, 0, 0]), 12);
});

test("a bad selection is refused with its cause", async () => {
  const { array } = await counting({ shape: [2, 3], dimensionNames: ["y", "x"] });
  for (const [selection, message] of [
    [[2], /index 2 is out of bounds for axis 0 of length 2/],
    [[0, [-4]], /index -4 .* axis 1/],
    [[0, 0, 0], /indexes 3 axes/],
    [["...", "..."], /only one/],
    [[1.5], /must be an integer, not 1.5/],
    [[Number.NaN], /NaN/],
    [["0"], /"0" is not an index/],
    [[true], /true is not an index/],
    [[zarr.slice(0, 1, 0)], /step/],
    [[[true]], /mask of shape \[1\]/],
    [[[true, 1]], /only integers or only booleans/],
    [zarr.mask(new Uint8Array(6), [3, 2]), /\[3, 2\] does not match \[2, 3\]/],
    [zarr.points([[0, 3]]), /axis 1/],
    [{ z: 0 }, /no dimension "z".*"y","x"/],
    [{ y: zarr.points([[0, 0]]), x: 0 }, /already selected/],
    [new Set([0]), /a Set/],
  ]) {
    await refuses(array.get(selection), "INVALID_SELECTION", message);
  }
  await refuses(() => zarr.mask([1, 0], [3]), "INVALID_SELECTION", /needs 3 values/);
  await refuses(() => zarr.points([[0, 1], [2]]), "INVALID_SELECTION", /point 1/);
});

test("a corner of a 10^15-element array costs one chunk, and all of it is refused", async () => {
  const store = spyStore();
  const array = await zarr.createArray(store, {
    shape: [1e5, 1e10],
    chunks: [2, 2],
    dtype: "uint8",
    fillValue: 9,
  });
  await array.set([-1, -1], 1);
  store.log.length = 0;
  assert.deepEqual(await values(array, [zarr.slice(-2, null), zarr.slice(-2, null)]), [9, 9, 9, 1]);
  assert.deepEqual(
    store.log.map(({ key }) => key),
    ["/c/49999/4999999999"],
  );
  assert.deepEqual(await values(array, [-1, zarr.slice(null, null, -4e9)]), [1, 9, 9]);
  await refuses(array.get(), "LIMIT_EXCEEDED", /maxResultBytes/);
});

test("raw gives little-endian bytes, and out is filled in place, absent chunks too", async () => {
  const array = await zarr.createArray(new Map(), {
    shape: [4],
    chunks: [2],
    dtype: ">f2",
    zarrFormat: 2,
  });
  await array.set([0], 1);
  assert.deepEqual(await array.get([zarr.slice(2)], { raw: true }), {
    data: Uint8Array.of(0, 0x3c, 0, 0),
    shape: [2],
    stride: [1],
  });
  const backing = new Float32Array(6).fill(7);
  const out = backing.subarray(1, 5);
  assert.equal((await array.get(null, { out })).data, out);
  assert.deepEqual([...backing], [7, 1, 0, 0, 0, 7]);
  await refuses(array.get(null, { out: new Float64Array(4) }), "INVALID_VALUE", /Float32Array/);
  await refuses(array.get(null, { out: backing }), "INVALID_VALUE", /length 6.*needs 4/);
});

test("a store's buffers may be unaligned, and are neither changed nor aliased", async () => {
  const { store } = await counting({ shape: [8], compressor: null });
  const padded = Uint8Array.from([0, ...store.map.get("/c/0")]);
  store.map.set("/c/0", padded.subarray(1));
  const before = padded.slice();
  const { data } = await (await zarr.openArray(store)).get();
  assert.deepEqual(data, count(8));
  data.fill(5);
  assert.deepEqual(padded, before);
});

test("progress counts objects, and requests are bounded across reads", async (t) => {
  t.after(() => zarr.configure({ concurrency: 32 }));
  const { array, store } = await counting({ shape: [40], chunks: [1] });
  let open = 0;
  let most = 0;
  store.before = async () => {
    most = Math.max(most, ++open);
    await pause(1);
    open--;
  };
  zarr.configure({ concurrency: 3 });
  const seen = [];
  await Promise.all([
    array.get([zarr.slice(20)], { onProgress: (progress) => seen.push(progress) }),
    array.get([zarr.slice(20, 40)]),
  ]);
  assert.equal(most, 3);
  assert.deepEqual(
    seen,
    Array.from(count(20), (at) => ({ done: at + 1, total: 20 })),
  );
});

test("an abort rejects with its reason and drops queued fetches, even if the store hangs", async () => {
  const { array, store } = await counting({ shape: [500], chunks: [1] });
  const controller = new AbortController();
  const reason = new Error("enough");
  store.before = () => new Promise(() => {});
  const reading = array.get(null, { signal: controller.signal });
  await pause(20);
  controller.abort(reason);
  await assert.rejects(reading, (error) => error === reason);
  assert.equal(store.log.length, 32);
  assert.ok(store.log.every(({ args }) => args[0].signal.aborted));
  await assert.rejects(array.get(null, { signal: controller.signal }), (error) => error === reason);
  store.before = () => {};
  assert.equal(await array.get([7]), 7);
});

test("a store's failure is never read as fill values", async () => {
  const { array, store } = await counting({ shape: [4], chunks: [2] });
  store.before = ({ key }) => key === "/c/1" && Promise.reject(new Error("disk on fire"));
  await refuses(array.get(), "STORE_FAILED", /\/c\/1: disk on fire/);
});
