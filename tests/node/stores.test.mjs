import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import * as theirs from "@zarrita/storage";
import * as zarr from "zarr-wasm";
import { CONTENT, checkStore } from "../support/conformance.mjs";
import { counting, refuses, tempFolder, values } from "../support/kit.mjs";
import { serveDuring } from "../support/server.mjs";

const zipped = async (source) => new Response(await zarr.exportZip(source)).blob();

function references(url) {
  const pieces = [Buffer.alloc(3)];
  const entry = ([key, bytes]) => {
    if (bytes.length < 3) return [key.slice(1), `base64:${Buffer.from(bytes).toString("base64")}`];
    const offset = Buffer.concat(pieces).length;
    pieces.push(bytes);
    return [key.slice(1), [url, offset, bytes.length]];
  };
  return { refs: Object.fromEntries([...CONTENT].map(entry)), file: Buffer.concat(pieces) };
}

const WRITABLE = {
  MemoryStore: () => new zarr.MemoryStore(),
  FileSystemStore: () => new zarr.FileSystemStore(join(tempFolder(), "new")),
  FetchStore: async (t) => new zarr.FetchStore(`${(await serveDuring(t)).url}/data`),
  CachedStore: () =>
    new zarr.CachedStore(new zarr.MemoryStore(), new zarr.FileSystemStore(tempFolder())),
};

const READ_ONLY = {
  "ZipStore on a Blob": async () => new zarr.ZipStore(await zipped(CONTENT)),
  "ZipStore on a URL": async (t) => {
    const server = await serveDuring(
      t,
      new Map([["/a b.zip", await (await zipped(CONTENT)).bytes()]]),
    );
    return new zarr.ZipStore(`${server.url}/a b.zip?token=1`);
  },
  "DirectoryStore on files": () =>
    new zarr.DirectoryStore(
      [...CONTENT].map(([key, bytes]) =>
        Object.assign(new File([bytes], "x"), { webkitRelativePath: `picked.zarr${key}` }),
      ),
    ),
  "ReferenceStore over HTTP": async (t) => {
    const server = await serveDuring(t);
    const { refs, file } = references(`${server.url}/all.bin`);
    server.files.set("/all.bin", file);
    return new zarr.ReferenceStore({ version: 1, refs });
  },
  "ReferenceStore on disk": () => {
    const folder = tempFolder();
    const { refs, file } = references("all.bin");
    writeFileSync(join(folder, "all.bin"), file);
    writeFileSync(join(folder, "refs.json"), `\ufeff${JSON.stringify(refs)}`);
    return new zarr.ReferenceStore(join(folder, "refs.json"));
  },
};

for (const [name, make] of Object.entries({ ...WRITABLE, ...READ_ONLY })) {
  test(`${name} conforms`, async (t) =>
    checkStore(await make(t), { writable: name in WRITABLE, lists: name !== "FetchStore" }));
}

test("a key cannot leave its store", async (t) => {
  for (const store of [
    new zarr.FileSystemStore(tempFolder()),
    new zarr.FetchStore(`${(await serveDuring(t)).url}/in`),
  ]) {
    await refuses(store.set("/a/../../out", new Uint8Array()), "INVALID_VALUE", /leave the store/);
  }
});

test("@zarrita/storage's stores work unchanged", async (t) => {
  const layout = { shape: [8], chunks: [2], shards: [4] };
  const { store } = await counting(layout);
  const server = await serveDuring(t, store.map);
  const files = new theirs.FileSystemStore(tempFolder());
  await counting(layout, files);
  const refs = Object.fromEntries(
    [...store.map.keys()].map((key) => [
      key.slice(1),
      [server.url + key, 0, store.map.get(key).length],
    ]),
  );
  for (const source of [
    files,
    new theirs.FetchStore(server.url),
    theirs.ZipFileStore.fromBlob(await zipped(store)),
    await theirs.ReferenceStore.fromSpec({ version: 1, refs }),
  ]) {
    const array = await zarr.openArray(source);
    assert.deepEqual(
      [await values(array, [[7, 2]]), await values(array)],
      [
        [7, 2],
        [0, 1, 2, 3, 4, 5, 6, 7],
      ],
      source.constructor.name,
    );
  }
});
