// Moves, as xarray and other processes see them.
import assert from "node:assert/strict";
import { test } from "node:test";
import * as zarr from "zarr-wasm";
import { runXarray } from "../support/datasets.mjs";
import { pause, runNode, tempFolder, values } from "../support/kit.mjs";
import { arrayOf } from "../support/overwrite.mjs";

for (const zarrFormat of [2, 3]) {
  test(`xarray finds the moved nodes of its v${zarrFormat} tree, with or without consolidated metadata`, async () => {
    const folder = tempFolder();
    await runXarray(
      `
      leaf = xr.Dataset({"v": ("x", [1.5, 2.5])}, coords={"x": [10, 20]})
      xr.DataTree.from_dict({"/a/leaf": leaf}).to_zarr(path, mode="w", zarr_format=${zarrFormat})`,
      folder,
    );
    const root = await zarr.openGroup(folder);
    await root.move("a", "new/b");
    await (await zarr.openGroup(folder, { path: "new/b/leaf" })).move("v", "w");
    const found = await runXarray(
      `
      trees = [xr.open_datatree(path, engine="zarr", consolidated=c) for c in [True, False]]
      def contents(node): return {k: v.values.tolist() for k, v in node.variables.items()}
      print(json.dumps([{node.path: contents(node) for node in t.subtree} for t in trees]))`,
      folder,
    );
    const leaf = { w: [1.5, 2.5], x: [10, 20] };
    const wanted = { "/": {}, "/new": {}, "/new/b": {}, "/new/b/leaf": leaf };
    assert.deepEqual(found, [wanted, wanted]);
  });
}

test("every append that another process was told had landed is there after many moves", async () => {
  const folder = tempFolder();
  await arrayOf([0], folder, { path: "a/v" });
  const root = await zarr.openGroup(folder);
  await root.consolidate();
  let isAppending = true;
  const appending = runNode(
    `import * as zarr from "zarr-wasm";
    for (let value = 1, attempt = 0; value < 30; attempt++) {
      try {
        const path = attempt % 2 ? "a/v" : "b/v";
        await (await zarr.openArray(process.argv[1], { path })).append([value]);
        value++;
      } catch (error) {
        if (!["NOT_FOUND", "STORE_FAILED"].includes(error.code)) throw error;
      }
    }`,
    folder,
  ).finally(() => {
    isAppending = false;
  });
  while (isAppending) {
    await root.move("a", "b");
    await pause(20);
    await root.move("b", "a");
  }
  await appending;
  const array = await (await zarr.openGroup(folder)).openArray("a/v");
  assert.deepEqual(await values(array), [...Array(30).keys()]);
});
