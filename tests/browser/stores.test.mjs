import assert from "node:assert/strict";
import { test } from "node:test";
import * as zarr from "zarr-wasm";
import { startBrowser } from "../support/browser.mjs";
import { CONTENT } from "../support/conformance.mjs";
import { counting, tempFolder } from "../support/kit.mjs";
import { serveDuring } from "../support/server.mjs";

const { open, load, context } = await startBrowser();
const page = await open();

const check = (make, options, argument) =>
  page.evaluate(`import("/tests/support/conformance.mjs").then(async ({ checkStore, CONTENT }) =>
    checkStore(await (${make})(${JSON.stringify(argument)}, CONTENT),
        ${JSON.stringify(options)}))`);

const onDisk = new zarr.FileSystemStore(tempFolder());
for (const [key, bytes] of CONTENT) await onDisk.set(key, bytes);

test("IndexedDBStore conforms", () =>
  check(() => new zarr.IndexedDBStore("conform"), { writable: true }));

test("DirectoryStore on OPFS conforms", () =>
  check(
    async () =>
      new zarr.DirectoryStore(
        await (await navigator.storage.getDirectory()).getDirectoryHandle("conform", {
          create: true,
        }),
      ),
    { writable: true },
  ));

test("FetchStore across origins conforms", async (t) =>
  check(
    (url) => new zarr.FetchStore(url),
    { writable: true, lists: false },
    (await serveDuring(t)).url,
  ));

test("ZipStore conforms", () =>
  check(
    async (_, content) =>
      new zarr.ZipStore(await new Response(await zarr.exportZip(content)).blob()),
    {
      writable: false,
    },
  ));

test("DirectoryStore on a picked folder conforms", async () => {
  await page.evaluate(() =>
    document.body.append(
      Object.assign(document.createElement("input"), { type: "file", webkitdirectory: true }),
    ),
  );
  await page.setInputFiles("input", onDisk.root);
  await check(() => new zarr.DirectoryStore(document.querySelector("input").files), {
    writable: false,
  });
});

test("DirectoryStore on a dropped folder conforms", async () => {
  await page.evaluate(() => {
    addEventListener("dragover", (event) => event.preventDefault());
    addEventListener("drop", (event) => {
      event.preventDefault();
      globalThis.dropped = event.dataTransfer.items[0].webkitGetAsEntry();
    });
  });
  const session = await context.newCDPSession(page);
  const data = { items: [], files: [onDisk.root], dragOperationsMask: 1 };
  for (const type of ["dragEnter", "dragOver", "drop"])
    await session.send("Input.dispatchDragEvent", { type, x: 400, y: 300, data });
  await page.waitForFunction(() => globalThis.dropped);
  await check(() => new zarr.DirectoryStore(globalThis.dropped), { writable: false });
});

test("two tabs writing one chunk on OPFS lose nothing", async () => {
  const write = async (first) => {
    const store = new zarr.DirectoryStore(await navigator.storage.getDirectory());
    if (first < 0)
      return void (await zarr.createArray(store, { path: "shared", shape: [20], dtype: "int8" }));
    const array = await zarr.openArray(store, { path: "shared" });
    for (let at = first; at < 20; at += 2) await array.set([at], 1);
    return (await array.get()).data.reduce((sum, value) => sum + value);
  };
  await page.evaluate(write, -1);
  assert.equal(
    Math.max(
      ...(await Promise.all([page, await open()].map((tab, first) => tab.evaluate(write, first)))),
    ),
    20,
  );
});

test("IndexedDB in front of HTTP works offline after a reload", async (t) => {
  const server = await serveDuring(
    t,
    (await counting({ shape: [4], chunks: [2], zarrFormat: 2 })).store.map,
  );
  const read = async (url) => [
    ...(
      await (
        await zarr.openArray(
          new zarr.CachedStore(new zarr.FetchStore(url), new zarr.IndexedDBStore("offline")),
        )
      ).get()
    ).data,
  ];
  await page.evaluate(read, server.url);
  server.close();
  await page.reload();
  await load(page);
  assert.deepEqual(await page.evaluate(read, server.url), [0, 1, 2, 3]);
});

test("a group moves there and back, in IndexedDB and in OPFS", async () => {
  const outcomes = await page.evaluate(async () => {
    const { createArray, openGroup, DirectoryStore, IndexedDBStore } = await import("zarr-wasm");
    const opfs = await navigator.storage.getDirectory();
    const folder = await opfs.getDirectoryHandle("move", { create: true });
    const found = [];
    for (const store of [new IndexedDBStore("move"), new DirectoryStore(folder)]) {
      await (await createArray(store, { path: "a/v", shape: [2], dtype: "int8" })).set(null, 7);
      const root = await openGroup(store);
      await root.move("a", "b");
      await root.move("b", "a");
      const names = (await root.members()).map(({ name }) => name);
      found.push([names, await (await root.openArray("a/v")).get([1])]);
    }
    return found;
  });
  assert.deepEqual(outcomes, Array(2).fill([["a"], 7]));
});
