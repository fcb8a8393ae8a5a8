// A long call lets timers run, and stops when one aborts it, even if its store never waits.
import assert from "node:assert/strict";
import { test } from "node:test";
import * as zarr from "zarr-wasm";

/** No call could visit all of its chunks before the test's time ran out. */
const ENDLESS = { shape: [1e6, 1e6], chunks: [10, 10], dtype: "int8" };
const WIDE = [zarr.slice(0, 20_000), zarr.slice(0, 20_000)];

/** A store that answers at once, keeps only metadata, and cannot list. */
function forgetfulStore() {
  const map = new Map();
  return {
    get: (key) => map.get(key),
    set: (key, bytes) => /\d$/.test(key) || map.set(key, bytes),
    delete: (key) => map.delete(key),
  };
}

const CALLS = {
  get: (array, signal) => array.get(WIDE, { signal }),
  "get of a view": (array, signal) => array.transpose().get(WIDE, { signal }),
  set: (array, signal) => array.set(null, 1, { signal }),
  "an aligned set": (array, signal) => array.set(null, 1, { aligned: true, signal }),
  copy: (array, signal) => zarr.copy(array, new Map(), { signal }),
  rechunk: (array, signal) => zarr.rechunk(array, new Map(), { chunks: [20, 5], signal }),
  async blocks(array, signal) {
    for await (const { data } of array.blocks({ signal })) assert.equal(data[0], 0);
  },
  save: (array, signal) => zarr.dataset({ variables: { v: array } }).save(new Map(), { signal }),
};

for (const [name, call] of Object.entries(CALLS)) {
  test(`a timer can abort ${name}`, async () => {
    const options = { ...ENDLESS, dimensionNames: ["y", "x"] };
    const array = await zarr.createArray(forgetfulStore(), options);
    const controller = new AbortController();
    const reason = new Error("the timer ran");
    setTimeout(() => controller.abort(reason), 200);
    await assert.rejects(call(array, controller.signal), reason);
  });
}
