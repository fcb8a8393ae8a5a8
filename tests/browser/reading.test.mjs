import assert from "node:assert/strict";
import { test } from "node:test";
import { corpus } from "../corpus/corpus.mjs";
import { startBrowser } from "../support/browser.mjs";

const corpora = {
  "/corpus/": await corpus("make_corpus.py"),
  "/combinations/": await corpus("make_combinations.py"),
};
const { open, server } = await startBrowser(
  Object.fromEntries(Object.entries(corpora).map(([mount, { folder }]) => [mount, folder])),
);

for (const [mount, { cases }] of Object.entries(corpora)) {
  test(`${mount} reads over HTTP as Python reads it`, async () => {
    const outcome = await (await open()).evaluate(async (base) => {
      const { checkCorpus } = await import("/tests/corpus/check.mjs");
      return checkCorpus(
        await (await fetch(`${base}cases.json`)).json(),
        (store) => base + store.split("/").map(encodeURIComponent).join("/"),
      );
    }, mount);
    assert.deepEqual(outcome, { checked: cases.length, failures: [] });
  });
}

test("a reader downloads neither the encoders nor a plug-in that it does not need", async () => {
  server.log.length = 0;
  const page = await open();
  const downloaded = () =>
    server.log.flatMap(({ key }) => /\/(full|bz2|lzma|pcodec)-wasm/.exec(key)?.[1] ?? []);
  const read = (path) =>
    page.evaluate(async (url) => void (await (await zarr.open(url)).get()), path);
  await read("/corpus/codec/v2-blosc-zstd-1.zarr");
  assert.deepEqual(downloaded(), []);
  await read("/corpus/codec/v2-bz2.zarr");
  assert.deepEqual(downloaded(), ["bz2"]);
});

/** Writes and reads chunks that are large enough to wait for a worker. */
async function roundTrip({ shared, kill }) {
  let posted = 0;
  const { postMessage } = Worker.prototype;
  Worker.prototype.postMessage = function (...args) {
    postMessage.apply(this, args);
    if (++posted === kill) this.terminate();
  };
  const data = Int32Array.from({ length: 4 << 21 }, (_, at) => at);
  const array = await zarr.createArray(new Map(), {
    shape: [4, 1 << 21],
    chunks: [1, 1 << 21],
    dtype: "int32",
    compressor: "blosc",
  });
  await array.set(null, data);
  const out = shared ? new Int32Array(new SharedArrayBuffer(data.byteLength)) : undefined;
  const got = await array.get(null, { out });
  return {
    right: got.data.every((value, at) => value === at),
    posted,
    isolated: crossOriginIsolated,
  };
}

test("workers run with no set-up and no cross-origin isolation", async () => {
  assert.deepEqual(await (await open()).evaluate(roundTrip, {}), {
    right: true,
    posted: 8,
    isolated: false,
  });
});

test("workers write into shared memory on an isolated page", async () => {
  const page = await open({
    headers: {
      "cross-origin-opener-policy": "same-origin",
      "cross-origin-embedder-policy": "require-corp",
    },
  });
  assert.deepEqual(await page.evaluate(roundTrip, { shared: true }), {
    right: true,
    posted: 8,
    isolated: true,
  });
});

test("a worker that is killed in silence is replaced", async () => {
  const { right, posted } = await (await open()).evaluate(roundTrip, { kill: 6 });
  assert.ok(right && posted > 8);
});

test("where a policy forbids workers, the page does the work", async () => {
  const page = await open({ headers: { "content-security-policy": "worker-src 'none'" } });
  assert.deepEqual(await page.evaluate(roundTrip, {}), { right: true, posted: 0, isolated: false });
});
