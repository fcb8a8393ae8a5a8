import assert from "node:assert/strict";
import { test } from "node:test";
import * as zarr from "zarr-wasm";
import { count, counting, pause, refuses, spyStore, values } from "../support/kit.mjs";
import { everyPoint, toSelection } from "../support/model.mjs";
import { randomSelection, seeded } from "../support/random.mjs";
import { flatten, randomView, select, sizeOf } from "../support/views.mjs";
import { watchWorkers } from "../support/workers.mjs";

const { slice } = zarr;
const valuesOf = ({ cells }) => cells.map(({ value }) => value);
const fetched = (store) =>
  [...store.calls("get"), ...store.calls("getRange")].map(({ key }) => key);
const asKey = (key) => key.replace(/^\/(\w+)\/(c\/?)?/, "$1 ").replaceAll(/[./]/g, ",");

let decodes = 0;
zarr.registerCodec("tally", { encode: (bytes) => bytes, decode: (bytes) => ++decodes && bytes });

/** Checks that the blocks hold every element once, and returns them. */
async function stream(view, expected, options) {
  const seen = [];
  const all = [];
  for await (const block of view.blocks(options)) {
    all.push(block);
    for (const [at, point] of everyPoint(block.shape).entries()) {
      const flat = flatten(
        point.map((index, axis) => index + block.offset[axis]),
        view.shape,
      );
      assert.equal(seen[flat], undefined);
      seen[flat] = block.data[at];
    }
  }
  assert.deepEqual(seen, expected);
  return all;
}

test("any chain of views reads what a naive model does, and fetches only the objects that hold it", async () => {
  for (let seed = 0; seed < 700; seed++) {
    const random = seeded(seed);
    const model = await randomView(random);
    assert.deepEqual(model.view.shape, model.shape, `seed ${seed}`);
    assert.ok(
      model.view.chunks.every(
        (length, axis) => length >= 1 && length <= Math.max(model.shape[axis], 1),
      ),
    );
    assert.equal(model.store.log.length, 0);
    assert.deepEqual(await values(model.view, "..."), valuesOf(model), `seed ${seed}`);

    const entries = randomSelection(random, model.shape);
    const part = select(model, entries);
    model.store.log.length = 0;
    assert.deepEqual(
      await values(model.view, [...toSelection(entries), "..."]),
      valuesOf(part),
      `seed ${seed}`,
    );
    assert.deepEqual(
      new Set(fetched(model.store).map(asKey)),
      new Set(part.cells.map(({ key }) => key)),
      `seed ${seed}`,
    );
    const whole = model.store.calls("get").map(({ key }) => key);
    assert.equal(new Set(whole).size, whole.length, `seed ${seed}`);
  }
});

test("views of long rows, which stay boxes rather than lists, read what the model does", async () => {
  for (let seed = 0; seed < 40; seed++) {
    const random = seeded(seed);
    const layout = {
      shape: [3, 4, 600],
      chunks: [2, 3, random.pick([64, 250])],
      compressor: random.pick([null, "lz4"]),
    };
    const model = await randomView(random, {
      layout,
      steps: ["reshape", "reshape", "slice", "transpose"],
    });
    assert.deepEqual(await values(model.view), valuesOf(model), `seed ${seed}`);
    const part = select(
      model,
      model.shape.map(() => ({
        slice: [random.pick([null, 1]), null, random.pick([1, 2, 3, -1, -3])],
      })),
    );
    assert.deepEqual(await values(part.view), valuesOf(part), `seed ${seed}`);
  }
});

/** The smallest `maxMem` that `blocks` takes for a view, as its refusal of one byte names it. */
async function leastMaxMem(view) {
  const refusal = await view
    .blocks({ maxMem: 1 })
    .next()
    .catch((error) => error);
  assert.equal(refusal.code, "LIMIT_EXCEEDED");
  return Number(/(\d+) bytes/.exec(refusal.message)[1]);
}

test("the blocks of any view hold each element once, within maxMem", async () => {
  let viewsAboveMaxMem = 0;
  for (let seed = 0; seed < 150; seed++) {
    const model = await randomView(seeded(seed));
    for (const maxMem of [undefined, 250_000])
      await stream(model.view, valuesOf(model), { maxMem });
    if (model.cells.length === 0) continue;

    // These views are small, so only budgets near the least can bind.
    const least = await leastMaxMem(model.view);
    for (const maxMem of [least, 3 * least]) {
      for (const { data } of await stream(model.view, valuesOf(model), { maxMem })) {
        assert.ok(data.byteLength <= maxMem, `seed ${seed}: ${data.byteLength} of ${maxMem} bytes`);
      }
    }
    if (model.cells.length * Int32Array.BYTES_PER_ELEMENT > least) viewsAboveMaxMem++;
  }
  assert.ok(viewsAboveMaxMem > 20, `only ${viewsAboveMaxMem} views exceeded their budget`);
});

test("blocks are read ahead of a slow consumer, but only within maxMem", async () => {
  const chunkBytes = 16 * 16 * Int32Array.BYTES_PER_ELEMENT;
  const layout = { shape: [96, 64], chunks: [16, 16], compressor: "lz4" };
  const { array, store } = await counting({ ...layout, path: "a" });
  const { array: other } = await counting({ ...layout, path: "b" }, store);
  const views = {
    array,
    transposed: array.transpose(),
    flattened: array.reshape([-1]),
    concatenated: zarr.concat([array, other], 1),
  };
  for (const [name, view] of Object.entries(views)) {
    for (const maxMem of [4 * chunkBytes, 8 * chunkBytes, 20 * chunkBytes]) {
      const where = `${name} within ${maxMem}`;
      store.log.length = 0;
      let consumedBytes = 0;
      let hasReadAhead = false;
      for await (const { data } of view.blocks({ maxMem })) {
        // The pause lets reading run as far ahead as it will.
        await pause(2);
        // These views use all of every chunk, so what is fetched and not yet consumed is held.
        const heldBytes = new Set(fetched(store)).size * chunkBytes - consumedBytes;
        assert.ok(heldBytes <= maxMem, `${where}: ${heldBytes} bytes are held`);
        if (heldBytes > data.byteLength) hasReadAhead = true;
        consumedBytes += data.byteLength;
      }
      assert.equal(consumedBytes, sizeOf(view.shape) * Int32Array.BYTES_PER_ELEMENT, where);
      if (maxMem === 20 * chunkBytes) assert.ok(hasReadAhead, `${where}: nothing was read ahead`);
    }
  }
});

test("blocks decode each chunk once, even where a band of chunks is above maxMem", async () => {
  const { array } = await counting(
    { shape: [12, 20, 6], chunks: [4, 5, 3], compressor: "tally" },
    new Map(),
  );
  const other = (
    await counting({ shape: [12, 7, 6], chunks: [5, 7, 2], compressor: "tally" }, new Map())
  ).array;
  const views = [
    [array, 24],
    [array.view([slice(1, 11), slice(null, null, -3)]), 24],
    [array.view([[9, 0, 5, 1, 10], 3]), 6],
    [array.transpose([2, 0, 1]), 24],
    [array.reshape([-1]), 24],
    [array.reshape([240, 6]), 24],
    [
      array
        .transpose([2, 0, 1])
        .reshape([6, 240])
        .view([null, slice(7, 200)]),
      24,
    ],
    [array.reshape([6, 2, 4, 5, 6]), 24],
    [array.reshape([4, 3, 20, 6]), 24],
    [zarr.concat([array, other], 1), 33],
    [zarr.concat([other, array], 1).transpose(), 33],
  ];
  for (const [at, [view, chunks]] of views.entries()) {
    const expected = await values(view);
    for (const maxMem of [undefined, 600]) {
      decodes = 0;
      const blocks = await stream(view, expected, { maxMem });
      assert.equal(decodes, chunks, `view ${at} within ${maxMem}`);
      assert.ok(blocks.every(({ data }) => data.byteLength <= (maxMem ?? Infinity)));
    }
  }
  assert.equal((await stream(array, await values(array))).length, 24);
  await refuses(array.blocks({ maxMem: 100 }).next(), "LIMIT_EXCEEDED", /240 bytes/);
});

test("a chunk that a view needs in several places is fetched once, on workers too", async (t) => {
  const { array, store } = await counting({
    shape: [600, 600],
    chunks: [300, 600],
    compressor: "lz4",
  });
  const { data } = await array.reshape([-1]).get([slice(100, 359_900)]);
  assert.deepEqual(data, count(360_000).subarray(100, 359_900));
  assert.equal(fetched(store).length, 2);

  // Only chunks of several megabytes are sure to wait for a worker.
  const workers = watchWorkers(t);
  const large = await counting({ shape: [1600, 1600], chunks: [800, 1600], compressor: "lz4" });
  const end = 1600 * 1600 - 100;
  workers.messages = 0;
  const read = await large.array.reshape([-1]).get([slice(100, end)]);
  assert.ok(workers.messages > 0, "no worker was used");
  assert.deepEqual(read.data, count(end).subarray(100));
  assert.equal(fetched(large.store).length, 2);
});

test("views of an array of 10^15 elements cost what their corner costs", async () => {
  const store = spyStore();
  const array = await zarr.createArray(store, {
    shape: [1e5, 1e5, 1e5],
    chunks: [10, 10, 10],
    dtype: "uint8",
  });
  await array.set([-1, -1, -1], 7);
  store.log.length = 0;
  const flat = zarr
    .concat([array.transpose().reshape([-1]), array.reshape([1e15])])
    .view([slice(null, null, -1)]);
  assert.deepEqual(
    [flat.shape, await values(flat, [slice(2)]), await flat.get([1e15])],
    [[2e15], [7, 0], 7],
  );
  assert.deepEqual(fetched(store), ["/c/9999/9999/9999", "/c/9999/9999/9999"]);
  store.log.length = 0;
  for await (const { offset, shape } of array.transpose().blocks()) {
    assert.deepEqual(
      [offset, shape],
      [
        [0, 0, 0],
        [10, 10, 10],
      ],
    );
    break;
  }
  // The first block costs no more than it and those that were read ahead.
  assert.ok(fetched(store).length < 100, `${fetched(store).length} chunks`);
});

test("a view has its array's type, names and options", async () => {
  const dtype = [
    ["id", "int16"],
    ["half", "float16"],
  ];
  const options = {
    shape: [2, 3],
    chunks: [1, 2],
    dimensionNames: ["y", "x"],
    attrs: { units: "K" },
  };
  const records = await zarr.createArray(new Map(), { ...options, dtype });
  await records.set(
    null,
    Array.from(count(6), (id) => ({ id, half: id / 2 })),
  );
  const turned = records.transpose(["x", "y"]);
  assert.deepEqual(
    [turned.dimensionNames, turned.attrs, turned.dtype],
    [["x", "y"], { units: "K" }, records.dtype],
  );
  assert.deepEqual(await turned.get({ x: 2, y: 1 }), { id: 5, half: 2.5 });
  assert.deepEqual(await values(turned, null, { fields: "half" }), [0, 1.5, 0.5, 2, 1, 2.5]);
  const out = new Int16Array(2);
  assert.equal((await turned.get({ x: -1 }, { fields: "id", out })).data, out);
  assert.deepEqual([...out], [2, 5]);
  assert.deepEqual(records.reshape([2, 1, 3]).dimensionNames, ["y", null, "x"]);

  const words = await zarr.createArray(new Map(), { ...options, dtype: "string", fillValue: "-" });
  await words.set([0], ["a", "bb", "ccc"]);
  assert.deepEqual(await values(words.transpose().reshape([-1])), [
    "a",
    "-",
    "bb",
    "-",
    "ccc",
    "-",
  ]);
});

test("a view that makes no sense is refused when it is made", async () => {
  const { array } = await counting({ shape: [4, 6], chunks: [2, 2], dimensionNames: ["y", "x"] });
  await refuses(() => array.view([4]), "INVALID_SELECTION", /index 4 is out of bounds/);
  await refuses(() => array.view([0, 0, 0]), "INVALID_SELECTION", /3 axes/);
  await refuses(() => array.view({ z: 0 }), "INVALID_SELECTION", /"z"/);
  await refuses(() => array.view([slice(0, 1, 0)]), "INVALID_SELECTION", /step/);
  await refuses(() => array.view(["...", "..."]), "INVALID_SELECTION", /only one/);
  await refuses(() => array.view([[true]]), "INVALID_SELECTION", /mask/);
  await refuses(() => array.transpose([0, 0]), "INVALID_SELECTION", /once/);
  await refuses(() => array.reshape([5, -1]), "INVALID_VALUE", /cannot reshape/);
  await refuses(() => zarr.concat([array, array.transpose()], 0), "INVALID_VALUE", /must match/);
  await refuses(() => zarr.concat([]), "INVALID_VALUE");
  const floats = await zarr.createArray(new Map(), { shape: [4, 6], dtype: "float32" });
  await refuses(() => zarr.concat([array, floats]), "INVALID_VALUE", /data types/);
  const view = array.view([slice(2, 4)]);
  await array.resize([3, 6]);
  await refuses(view.get(), "INVALID_SELECTION", /resized/);
  assert.equal(sizeOf(view.shape), 12);
});
