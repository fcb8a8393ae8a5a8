// The DEFLATE plug-in of the `read` build. Each test has a fresh page, which has not loaded it.
import assert from "node:assert/strict";
import { test } from "node:test";
import { startBrowser } from "../support/browser.mjs";
import { DEFLATE_CASES, readCounting, writeDeflateStores } from "../support/deflate-stores.mjs";

const { open, server } = await startBrowser({ "/data/": await writeDeflateStores() });

async function freshPage(t) {
  server.log.length = 0;
  const page = await open();
  t.after(() => page.close());
  return page;
}

function read(page, name, { workers = 0, how } = {}) {
  const options = { url: `${server.url}/data/${name}`, workers, how };
  return page.evaluate(`(${readCounting})(zarr, ${JSON.stringify(options)})`);
}

function downloadedWasm() {
  return server.log.flatMap(({ key }) => /\/(full|deflate)-wasm/.exec(key)?.[1] ?? []);
}

function countPluginsSent() {
  globalThis.sentCount = 0;
  const { postMessage } = Worker.prototype;
  Worker.prototype.postMessage = function (request, ...rest) {
    if (request.plugins?.deflate) globalThis.sentCount++;
    postMessage.call(this, request, ...rest);
  };
}

for (const { title, name, how, workers, outcome, needsPlugin } of DEFLATE_CASES) {
  test(`${title} downloads ${needsPlugin ? "only the plug-in" : "no plug-in"}`, async (t) => {
    const page = await freshPage(t);
    await page.evaluate(countPluginsSent);
    assert.match(await read(page, name, { workers, how }), outcome);
    assert.deepEqual(downloadedWasm(), needsPlugin ? ["deflate"] : []);
    const sentCount = await page.evaluate(() => globalThis.sentCount);
    assert.ok(sentCount <= workers && sentCount >= Math.min(workers, 1), `sent ${sentCount}`);
  });
}

for (const name of ["gzip", "blosc-zlib", "sharded-gzip"]) {
  test(`the metadata of ${name} loads the plug-in before a chunk is fetched`, async (t) => {
    await read(await freshPage(t), name);
    const keys = server.log.map(({ key }) => key);
    const firstChunk = keys.findIndex((key) => /^\/data\/.*\/\d$/.test(key));
    assert.ok(keys.slice(0, Math.max(firstChunk, 0)).some((key) => key.includes("deflate-wasm")));
  });
}

test("a page that has the full build needs no plug-in", async (t) => {
  const page = await freshPage(t);
  await page.evaluate(async () => {
    await zarr.createArray(new Map(), { shape: [1], dtype: "int8" });
  });
  for (const name of ["gzip", "mixed", "deflated.zip"]) {
    assert.equal(await read(page, name), "right");
  }
  assert.deepEqual(downloadedWasm(), ["full"]);
});

test("a read fails with UNSUPPORTED if the plug-in cannot be downloaded", async (t) => {
  const page = await freshPage(t);
  await page.route(/deflate-wasm/, (route) => route.abort());
  for (const name of ["gzip", "mixed", "deflated.zip", "large-mixed"]) {
    assert.match(await read(page, name, { workers: 2 }), /^UNSUPPORTED: .*did not load/);
  }
});
