// A save into a stored dataset costs in proportion to the number of its variables.
import assert from "node:assert/strict";
import { test } from "node:test";
import * as zarr from "zarr-wasm";
import { refuses, spyStore, values } from "../support/kit.mjs";

const COUNT = 60;
const WHOLE = { region: { x: zarr.slice() } };

/** A store with many variables that look alike, each of which holds `value`. */
async function storeHolding(value) {
  const variable = { dims: ["x"], data: Int8Array.of(value) };
  const entries = Array.from({ length: COUNT }, (_, index) => [`v${index}`, variable]);
  const store = spyStore();
  await zarr.dataset({ variables: Object.fromEntries(entries) }).save(store);
  return store;
}

test("a region save asks its source a few times for each variable", async () => {
  const source = await storeHolding(1);
  const target = await storeHolding(2);
  const keys = [...target.map.keys()];
  const dataset = await zarr.openDataset(source);
  source.log.length = 0;
  await dataset.save(target, WHOLE);
  assert.ok(source.log.length <= 5 * COUNT, `${source.log.length} requests`);
  assert.deepEqual([...target.map.keys()].sort(), keys.sort());
  assert.deepEqual(await values((await zarr.openDataset(target)).variable("v7")), [1]);
});

test("one variable among many that reads the target through a wrapper is refused", async () => {
  const target = await storeHolding(2);
  const wrapped = await zarr.openDataset(spyStore(target.map));
  const other = await zarr.openDataset(await storeHolding(1));
  const dataset = other.assign({ v3: wrapped.variable("v41") });
  await refuses(
    dataset.save(target, WHOLE),
    "INVALID_VALUE",
    /v41\/? overlaps the source at .*v41/,
  );
});
