import assert from "node:assert/strict";
import { test } from "node:test";
import * as zarr from "zarr-wasm";
import { count, counting, isChunk, pause, refuses, values } from "../support/kit.mjs";
import { everyPoint, Model, resolve, toSelection } from "../support/model.mjs";
import { randomLayout, randomSelection, seeded } from "../support/random.mjs";

test("cached reads match the model through writes and resizes by another handle", async () => {
  const cache = new zarr.ChunkCache({ maxBytes: "2KB" });
  for (let seed = 0; seed < 80; seed++) {
    const random = seeded(seed);
    const { array: writer, store } = await counting(randomLayout(random));
    const reader = await zarr.openArray(store, { cache });
    const model = new Model(writer.shape, -1);
    model.set(everyPoint(model.shape), await values(writer));
    for (let step = 0; step < 12; step++) {
      const entries = randomSelection(random, model.shape);
      const { points } = resolve(entries, model.shape);
      if (step === 7) {
        for (const shape of [model.shape.map(() => 1), model.shape])
          await writer.resize(shape).then(() => model.resize(shape));
      } else if (step % 3 === 2) {
        await writer.set(toSelection(entries), -step);
        model.set(
          points,
          points.map(() => -step),
        );
      }
      assert.deepEqual(
        await values(reader, [...toSelection(entries), "..."]),
        model.get(points),
        `seed ${seed}, step ${step}`,
      );
      assert.ok(cache.bytes <= 2000);
    }
  }
});

test("stepping through planes fetches once, and a result is never the cache's own memory", async () => {
  const { store } = await counting({ shape: [4, 4], chunks: [4, 2] });
  const array = await zarr.openArray(store, { cache: new zarr.ChunkCache({ maxBytes: 1000 }) });
  for (const row of [0, 1, 2, 3]) await array.get([row]);
  (await array.get([null, zarr.slice(2)])).data.fill(0);
  assert.deepEqual([(await array.get()).data, store.calls("get").length], [count(16), 2]);
});

test("the least recently used chunk goes first, across arrays", async () => {
  const cache = new zarr.ChunkCache({ maxBytes: 8 });
  const stores = [
    (await counting({ shape: [2], chunks: [1] })).store,
    (await counting({ shape: [2], chunks: [1] })).store,
  ];
  const arrays = await Promise.all(stores.map((store) => zarr.openArray(store, { cache })));
  for (const [which, index] of [
    [0, 0],
    [1, 0],
    [0, 0],
    [0, 1],
    [0, 0],
    [1, 0],
  ])
    await arrays[which].get([index]);
  assert.deepEqual(
    stores.map((store) => store.calls("get").map(({ key }) => key)),
    [
      ["/c/0", "/c/1"],
      ["/c/0", "/c/0"],
    ],
  );
  await refuses(() => new zarr.ChunkCache({ maxBytes: "lots" }), "INVALID_VALUE", /"256MB"/);
});

test("a slow read does not put old values in the cache after a write", async () => {
  const { store } = await counting({ shape: [2] });
  const get = store.get;
  store.get = (...args) =>
    get(...args).then((bytes) => pause(isChunk(args[0]) ? 40 : 0).then(() => bytes));
  const array = await zarr.openArray(store, { cache: new zarr.ChunkCache() });
  const slow = array.get();
  await pause(5);
  await array.set(null, 9);
  await slow;
  assert.deepEqual(await values(array), [9, 9]);
});
