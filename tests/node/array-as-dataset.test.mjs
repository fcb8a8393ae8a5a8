// Opening one array as a dataset, and members of a group that cannot be read.
import assert from "node:assert/strict";
import { test } from "node:test";
import * as zarr from "zarr-wasm";
import { refuses, values } from "../support/kit.mjs";

async function survey(zarrFormat) {
  const files = new Map();
  const source = zarr.dataset({
    variables: {
      heat: { dims: ["y", "x"], data: [1.5, Number.NaN, 2, 3], attrs: { grid_mapping: "crs" } },
      ids: { dims: ["y"], data: BigInt64Array.of(2n ** 60n + 1n, -1n) },
      crs: { dims: [], data: 0 },
      edges: { dims: ["y", "side"], shape: [2, 2], data: [0, 1, 1, 2] },
    },
    coords: {
      y: { dims: ["y"], data: [0.5, 1.5], attrs: { bounds: "edges" } },
      height: { dims: ["x"], data: [7, 8] },
    },
  });
  const encoding = {
    heat: { dtype: "int16", scaleFactor: 0.5, fillValue: -1 },
    ids: { fillValue: -1 },
  };
  await source.save(files, { zarrFormat, encoding });
  return files;
}

/** The array as a server with no listing and no consolidated metadata gives it. */
function openUnlisted(files, path) {
  return zarr.openArray({ get: (key) => files.get(key) }, { path, consolidated: false });
}

for (const zarrFormat of [2, 3]) {
  test(`a v${zarrFormat} array is decoded, and brings what it names and nothing else`, async () => {
    const dataset = await zarr.openDataset(await openUnlisted(await survey(zarrFormat), "heat"));
    assert.deepEqual(dataset.variableNames, ["crs", "edges", "heat"]);
    assert.deepEqual(dataset.coordNames, ["height", "y"]);
    assert.deepEqual(await values(dataset.variable("heat")), [1.5, Number.NaN, 2, 3]);
  });

  test(`masked 64-bit integers of v${zarrFormat} can be had exactly`, async () => {
    const dataset = await zarr.openDataset(await survey(zarrFormat));
    const ids = dataset.variable("ids");
    assert.deepEqual(await ids.integers(), [2n ** 60n + 1n, null]);
    assert.deepEqual(await dataset.isel({ y: 0 }).variable("ids").integers(), [2n ** 60n + 1n]);
    for (const other of [dataset.variable("heat"), ids.mean(), zarr.expr("ids + 1", { ids })]) {
      assert.equal(await other.integers(), undefined);
    }
  });
}

test("a coordinate that is damaged, or has another length, is left out with the reason", async () => {
  const files = await survey(3);
  await (await zarr.openArray(files, { path: "height" })).resize([3]);
  files.set("/y/zarr.json", Uint8Array.of(1));
  const dataset = await zarr.openDataset(await openUnlisted(files, "heat"));
  assert.deepEqual(
    [dataset.coordNames, Object.keys(dataset.omitted).sort()],
    [[], ["height", "y"]],
  );
  assert.match(dataset.omitted.height, /length 3 along "x", where "heat" has 2/);

  const group = await zarr.openGroup(files, { consolidated: false });
  await refuses(group.members(), "INVALID_METADATA");
  const unreadable = [];
  const members = await group.members({
    onUnreadable: (name, { code }) => unreadable.push([name, code]),
  });
  assert.deepEqual([members.length, unreadable], [5, [["y", "INVALID_METADATA"]]]);
});

test("an array with no group and no names gets names, and its zeros stay zeros", async () => {
  const array = await zarr.createArray(new Map(), { shape: [1, 2], dtype: "uint8", zarrFormat: 2 });
  const variable = (await zarr.openDataset(array, { name: "ink" })).variable("ink");
  assert.deepEqual(
    [variable.dims, await values(variable)],
    [
      ["dim_0", "dim_1"],
      [0, 0],
    ],
  );
});
