import assert from "node:assert/strict";
import { test } from "node:test";
import { startBrowser } from "../support/browser.mjs";
import { counting, isChunk, tempFolder } from "../support/kit.mjs";

const folder = tempFolder();
const { open, server } = await startBrowser({ "/data/": folder });

test("a staged rechunk from HTTP goes through a temporary database into IndexedDB, and resumes after a reload", async () => {
  await counting({ shape: [300, 300], chunks: [300, 2] }, folder);
  const run = (page, stopAt) =>
    page.evaluate(async (stop) => {
      const names = async () =>
        (await indexedDB.databases()).map(({ name }) => name.replace(/-\w+$/, "")).sort();
      const options = { chunks: [2, 300], maxMem: "60KB", resume: true };
      const source = await zarr.openArray(`${location.origin}/data`);
      const { promise: stopped, resolve } = Promise.withResolvers();
      const onProgress = ({ done, total }) => done > stop * total && resolve(names());
      const copying = zarr.rechunk(source, new zarr.IndexedDBStore("target"), {
        ...options,
        onProgress,
      });
      const finished = copying.then(async (copy) => [
        (await copy.get()).data.every((value, at) => value === at),
        await names(),
      ]);
      return Promise.race([stopped, finished]);
    }, stopAt);
  const first = await open();
  assert.ok((await run(first, 0.2)).includes("zarr-wasm-temp"));
  await first.close();
  server.log.length = 0;
  assert.deepEqual(await run(await open(), 2), [true, ["target"]]);
  // A copy that started again would fetch all 150 chunks of the source.
  const fetched = new Set(server.log.map(({ key }) => key).filter(isChunk));
  assert.ok(fetched.size < 150, `${fetched.size} chunks were fetched after the reload`);
});
