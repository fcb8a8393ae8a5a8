import assert from "node:assert/strict";
import { test } from "node:test";
import * as zarr from "zarr-wasm";
import { startBrowser } from "../support/browser.mjs";
import { counting, tempFolder, values } from "../support/kit.mjs";

const folder = tempFolder();
const layout = { shape: [16, 500, 500], chunks: [2, 500, 500], compressor: "blosc" };
const { array } = await counting(layout, folder);
const { open } = await startBrowser({ "/cube/": folder });

test("a page computes in workers, and gets the very values that Node does", async () => {
  const inPage = await (await open()).evaluate(async () => {
    let posted = 0;
    const { postMessage } = Worker.prototype;
    Worker.prototype.postMessage = function (...args) {
      posted++;
      postMessage.apply(this, args);
    };
    const a = await zarr.openArray(`${location.origin}/cube/`);
    const { data } = await zarr.expr("sin(a)", { a }).mean([0, 1]).get();
    return { means: [...data], quartiles: await a.quantile([0.25]), usedWorkers: posted > 0 };
  });
  const means = await values(zarr.expr("sin(a)", { a: array }).mean([0, 1]));
  assert.deepEqual(inPage, { means, quartiles: [999_999.75], usedWorkers: true });
});
