// The names of the dimensions in the copy of a variable.
import assert from "node:assert/strict";
import { test } from "node:test";
import * as zarr from "zarr-wasm";

test("a variable that has one dimension twice is copied under a name for each axis", async () => {
  const covariance = { dims: ["x", "x"], shape: [2, 2], data: Float64Array.of(1, 2, 3, 4) };
  const dataset = await zarr.dataset({ variables: { covariance } });
  const dimensionNames = ["row", "column"];
  const copy = await zarr.copy(dataset.variable("covariance"), new Map(), { dimensionNames });
  assert.deepEqual(copy.dimensionNames, dimensionNames);
  assert.deepEqual([...(await copy.get()).data], [1, 2, 3, 4]);
});
