// The image plug-ins and codecs in modules. Each test has a fresh page, which has loaded none.
import assert from "node:assert/strict";
import { test } from "node:test";
import { startBrowser } from "../support/browser.mjs";
import { IMAGE_FORMATS, writeImages } from "../support/images.mjs";

const { folder } = await writeImages();
const { open, server } = await startBrowser({ "/data/": folder });

async function freshPage(t) {
  server.log.length = 0;
  const page = await open();
  t.after(() => page.close());
  return page;
}

/** Runs in the page. It gives the plug-ins that were sent to workers. */
async function readImage({ name, workers }) {
  const sent = new Set();
  const { postMessage } = Worker.prototype;
  Worker.prototype.postMessage = function (request, ...rest) {
    for (const plugin of Object.keys(request.plugins ?? {})) sent.add(plugin);
    postMessage.call(this, request, ...rest);
  };
  zarr.configure({ workers });
  const array = await zarr.openArray(`/data/${name}`);
  const { data } = await array.get();
  const expected = new Uint16Array(await (await fetch(`/data/${name}.bin`)).arrayBuffer());
  return { isEqual: data.join() === expected.join(), sent: [...sent] };
}

for (const format of IMAGE_FORMATS) {
  test(`reading ${format} downloads its plug-in and no other`, async (t) => {
    const page = await freshPage(t);
    const outcome = await page.evaluate(readImage, { name: `${format}-rgb-16-v3`, workers: 0 });
    assert.deepEqual(outcome, { isEqual: true, sent: [] });
    const downloads = server.log.flatMap(({ key }) => /\/(\w+)-wasm/.exec(key)?.[1] ?? []);
    assert.deepEqual(downloads, ["read", format]);
  });

  test(`workers decode ${format}`, async (t) => {
    const page = await freshPage(t);
    const outcome = await page.evaluate(readImage, { name: `${format}-large`, workers: 2 });
    assert.deepEqual(outcome, { isEqual: true, sent: [`imagecodecs_${format}`] });
  });
}

/** Runs in the page. It gives whether workers encoded and decoded, or else the error. */
async function useModule({ module, workers }) {
  zarr.configure({ workers });
  zarr.registerCodec("columns", { kind: "array-to-bytes", module });
  const shape = [1200, 1200];
  const elements = Int32Array.from({ length: 1200 * 1200 }, (_, index) => index);
  const roundTrip = async (configuration) => {
    const store = new Map();
    const codecs = [{ name: "columns", configuration }];
    const array = await zarr.createArray(store, { shape, chunks: shape, dtype: "int32", codecs });
    await array.set(null, elements);
    return { chunk: store.get("/c/0/0"), data: (await array.get()).data };
  };
  try {
    const { chunk, data } = await roundTrip({});
    return {
      isEqual: elements.every((value, index) => value === data[index]),
      encodedInWorker: chunk[0] === 1,
      decodedInWorker: (await roundTrip({ tellsThread: true })).data[0] === 1,
    };
  } catch (error) {
    return `${error.code} ${error.message}`;
  }
}

for (const workers of [2, 0]) {
  test(`with ${workers} workers, a module runs ${workers ? "in them" : "on the page"}`, async (t) => {
    const page = await freshPage(t);
    const module = "tests/support/columns-codec.mjs";
    assert.deepEqual(await page.evaluate(useModule, { module, workers }), {
      isEqual: true,
      encodedInWorker: workers > 0,
      decodedInWorker: workers > 0,
    });
  });

  test(`with ${workers} workers, a module that is not there is named`, async (t) => {
    const page = await freshPage(t);
    const outcome = await page.evaluate(useModule, { module: "/absent.js", workers });
    assert.match(outcome, /^UNSUPPORTED .*"columns" could not be loaded from http.*absent\.js/);
  });
}
