import assert from "node:assert/strict";
import { test } from "node:test";
import * as zarr from "zarr-wasm";
import { startBrowser } from "../support/browser.mjs";
import { counting, tempFolder, values } from "../support/kit.mjs";

const folder = tempFolder();
const { open } = await startBrowser({ "/data/": folder });

test("a pyramid from HTTP into IndexedDB is Node's, and opens in another page", async () => {
  const { array } = await counting({ shape: [1501, 1203], chunks: [512, 512] }, folder);
  const options = { convention: "ome", chunks: [256, 256], maxMem: "32MB" };
  const builder = await open();
  await builder.evaluate(async (given) => {
    await zarr.pyramid(`${location.origin}/data`, new zarr.IndexedDBStore("image"), given);
  }, options);
  await builder.close();

  const reader = await open();
  const found = await reader.evaluate(async () => {
    const { levels } = await zarr.openMultiscale(new zarr.IndexedDBStore("image"));
    return Array.from((await levels[3].array.get()).data);
  });
  const { levels } = await zarr.pyramid(array, new Map(), options);
  assert.deepEqual(found, await values(levels[3].array));
});
