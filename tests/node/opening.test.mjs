// What a source and a path stand for.
import assert from "node:assert/strict";
import fs from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import * as zarr from "zarr-wasm";
import { counting, encodeJson, refuses, spyStore, tempFolder, values } from "../support/kit.mjs";
import { serveDuring } from "../support/server.mjs";

const METADATA_FILE = /\/(zarr\.json|\.zarray|\.zgroup|\.zattrs)$/;

/** A consolidated root, with the array `a/b/v`. */
async function hierarchy(zarrFormat) {
  const files = new Map();
  await counting({ path: "a/b/v", shape: [3], dimensionNames: ["x"], zarrFormat }, files);
  await (await zarr.openGroup(files)).consolidate();
  return files;
}

for (const zarrFormat of [2, 3]) {
  test(`a v${zarrFormat} group opened by path has its members from the root, on a server that cannot list`, async (t) => {
    const server = await serveDuring(t, await hierarchy(zarrFormat));
    for (const open of [zarr.open, zarr.openGroup]) {
      const group = await open(server.url, { path: "a" });
      server.log.length = 0;
      assert.deepEqual(await group.members(), [{ name: "b", kind: "group" }]);
      assert.deepEqual((await group.openArray("b/v")).shape, [3]);
      assert.deepEqual(server.log, []);
    }
    const ignoring = await zarr.openGroup(server.url, { path: "a", consolidated: false });
    await refuses(ignoring.members(), "UNSUPPORTED", /cannot list/);
  });

  test(`a v${zarrFormat} dataset, by path or as a group, reads no metadata of its arrays`, async () => {
    const store = spyStore(await hierarchy(zarrFormat));
    const root = await zarr.openGroup(store);
    for (const [source, path] of [[store, "a/b"], [root, "./a/b"], [await root.open("a/b")]]) {
      store.log.length = 0;
      assert.deepEqual((await zarr.openDataset(source, { path })).variableNames, ["v"]);
      const isNeedless = ({ kind, key }) => kind === "list" || key.includes("/v/");
      assert.deepEqual(store.log.filter(isNeedless), []);
    }
  });

  test(`a v${zarrFormat} node with no metadata files opens by the root's copy`, async (t) => {
    const files = await hierarchy(zarrFormat);
    for (const key of files.keys()) {
      if (key.startsWith("/a/") && METADATA_FILE.test(key)) files.delete(key);
    }
    for (const source of [files, (await serveDuring(t, files)).url]) {
      assert.deepEqual(await values(await zarr.openArray(source, { path: "a/b/v" })), [0, 1, 2]);
      assert.deepEqual((await zarr.openDataset(source, { path: "a/b" })).variableNames, ["v"]);
      await refuses(zarr.open(source, { path: "a/b/v", consolidated: false }), "NOT_FOUND");
      await refuses(zarr.open(source, { path: "a/other" }), "NOT_FOUND", /a\/other/);
    }
  });

  test(`a stale v${zarrFormat} root neither hides a new shape nor revives a deleted array`, async () => {
    const files = await hierarchy(zarrFormat);
    const rootKey = zarrFormat === 2 ? "/.zmetadata" : "/zarr.json";
    const stale = files.get(rootKey);
    await (await zarr.openArray(files, { path: "a/b/v" })).resize([5]);
    files.set(rootKey, stale);
    assert.deepEqual((await zarr.openArray(files, { path: "a/b/v" })).shape, [5]);
    await (await zarr.openGroup(files)).delete("a/b/v");
    files.set(rootKey, stale);
    await refuses(zarr.openArray(files, { path: "a/b/v" }), "NOT_FOUND");
  });

  test(`a v${zarrFormat} group opened by path sees this program's edits, and needs no readable root`, async () => {
    const store = spyStore(await hierarchy(zarrFormat));
    const group = await zarr.openGroup(store, { path: "a" });
    await group.createGroup("c");
    assert.equal((await group.members()).length, 2);
    store.before = ({ key }) => assert.ok(key.startsWith("/a/"), "access denied");
    assert.equal((await (await zarr.openGroup(store, { path: "a" })).members()).length, 2);
  });
}

test('"./name" is the name of a member, and "." is never one', async () => {
  const files = await hierarchy(3);
  const root = await zarr.openGroup(files);
  assert.equal((await root.open("./a/./b")).path, "/a/b");
  assert.equal((await zarr.open(files, { path: "./a/b/v" })).path, "/a/b/v");
  assert.equal((await root.createGroup("./c")).path, "/c");
  await root.delete("./c");
  await refuses(root.delete("./"), "INVALID_VALUE", /the group itself/);
  await refuses(root.open("./../a"), "INVALID_VALUE", /cannot leave/);
  files.set("/./zarr.json", files.get("/a/zarr.json"));
  const listing = await zarr.openGroup(files, { consolidated: false });
  assert.deepEqual(await listing.members(), [{ name: "a", kind: "group" }]);
});

test("an .ozx is a zip, on disk and over HTTP", async (t) => {
  const zip = Buffer.from(
    await new Response(await zarr.exportZip(await hierarchy(3))).arrayBuffer(),
  );
  const file = join(tempFolder(), "image.OZX");
  fs.writeFileSync(file, zip);
  const { url } = await serveDuring(t, new Map([["/image.ozx", zip]]));
  for (const source of [file, `${url}/image.ozx?token=1`]) {
    assert.deepEqual(await values(await zarr.openArray(source, { path: "a/b/v" })), [0, 1, 2]);
  }
});

test("a .json is references, unless it is zarr.json or ends in a slash", async (t) => {
  const zarray = { zarr_format: 2, shape: [2], chunks: [2], dtype: "|u1" };
  const files = new Map([
    ["/refs.json", encodeJson({ ".zarray": zarray, 0: ["data.bin", 1, 2] })],
    ["/data.bin", Uint8Array.of(5, 6, 7)],
  ]);
  const { url } = await serveDuring(t, files);
  assert.deepEqual(await values(await zarr.openArray(`${url}/refs.json?token=1`)), [6, 7]);
  await refuses(zarr.open(`${url}/other.json`), "NOT_FOUND", /no reference file at .*other\.json/);
  const folder = join(tempFolder(), "named.json");
  await zarr.createGroup(`${folder}/`);
  assert.equal((await zarr.open(`${folder}/zarr.json`)).kind, "group");
  await refuses(zarr.open(folder, { path: "absent" }), "NOT_FOUND", /named\.json/);
});

for (const name of ["a.json", "a.ozx", "a.parq", "a.parquet"]) {
  test(`a Zarr folder named ${name} is made, opened and appended to like any other`, async (t) => {
    for (const zarrFormat of [2, 3]) {
      const array = join(tempFolder(), name);
      await counting({ path: "deep/v", shape: [3], zarrFormat }, array);
      const copy = join(tempFolder(), name);
      const source = await zarr.openArray(array, { path: "deep/v" });
      await zarr.copy(source, copy, { temp: join(tempFolder(), name) });
      assert.deepEqual(await values(await zarr.openArray(copy)), [0, 1, 2]);

      const saved = join(tempFolder(), name);
      await zarr.dataset({ coords: { x: [1] } }).save(saved, { zarrFormat });
      await zarr.dataset({ coords: { x: [2] } }).save(saved, { appendDim: "x" });
      const zip = await new Response(await zarr.exportZip(saved)).blob();
      const files = new Map();
      await zarr.copy(saved, files);
      const served = [...files].map(([key, bytes]) => [`/${name}${key}`, bytes]);
      const { url } = await serveDuring(t, new Map(served));
      for (const place of [saved, new zarr.ZipStore(zip), `${url}/${name}`]) {
        assert.deepEqual(await values((await zarr.openDataset(place)).variable("x")), [1, 2]);
      }
    }
  });
}

test("a file of references is not written over", async () => {
  const file = join(tempFolder(), "refs.json");
  fs.writeFileSync(file, encodeJson({ ".zgroup": { zarr_format: 2 } }));
  await refuses(zarr.createGroup(file, { overwrite: true }), "READ_ONLY");
});

test("a store that lists all its keys without a slash, as Icechunk's does, has members", async () => {
  const files = await hierarchy(3);
  const store = {
    get: async (key) => files.get(key) ?? null,
    list: async () => Array.from(files.keys(), (key) => key.slice(1)),
  };
  const group = await zarr.openGroup(store, { path: "a", consolidated: false });
  assert.deepEqual(await group.members(), [{ name: "b", kind: "group" }]);
});
