// Creating an array where there is one already, and the keys that an array's path leads to.
import assert from "node:assert/strict";
import { test } from "node:test";
import * as library from "zarr-wasm";
import * as ours from "zarr-wasm/zarrita";
import * as zarrita from "zarrita";
import { encodeJson, spyStore, tempFolder } from "../support/kit.mjs";
import {
  agree,
  agreeWithLatest,
  BYTES,
  codec,
  createArray,
  smallArray,
  VERSIONS,
} from "./differential.mjs";

const LAYOUT = { shape: [3, 4], chunkShape: [2, 3], dtype: "int16", fillValue: -1 };

test("creating zarrita's array again with the same options keeps its chunks", async () => {
  const chains = [
    [codec("transpose", { order: "F" }), BYTES],
    [codec("transpose", { order: "C" }), BYTES],
    [codec("delta"), BYTES],
    [codec("scale_offset", { scale: 2, offset: 0 }), BYTES],
    [BYTES, codec("shuffle")],
  ];
  for (const codecs of chains) {
    await agreeWithLatest(async (zarr) => {
      const store = new Map();
      await zarrita.create(store, { ...LAYOUT, codecs });
      store.set("/c/0/0", new Uint8Array(12));
      await zarr.create(store, { ...LAYOUT, codecs, shape: [9, 4] });
      return store.has("/c/0/0");
    }, codecs[0].name);
  }
});

test("shards whose index has other codecs are deleted", async () => {
  const sharded = (indexCodecs) => {
    const configuration = { chunk_shape: [1, 3], codecs: [BYTES], index_codecs: indexCodecs };
    return { ...LAYOUT, codecs: [codec("sharding_indexed", configuration)] };
  };
  const { store } = await smallArray(ours, sharded([BYTES, codec("crc32c")]));
  assert.equal(await ours.get(await ours.create(store, sharded([BYTES])), [1, 1]), -1);
});

test("replacing an array deletes its chunks, and changes nothing outside its folder", async () => {
  for (const store of [new Map(), spyStore(), new library.FileSystemStore(tempFolder())]) {
    const place = ours.root(store).resolve("g/a");
    await smallArray(ours, {}, place);
    const sibling = await smallArray(ours, {}, place.resolve("../ab"));
    const metadata = { "g/a": JSON.parse(Buffer.from(await store.get("/g/a/zarr.json"))) };
    const consolidated = { kind: "inline", must_understand: false, metadata };
    const top = { zarr_format: 3, node_type: "group", consolidated_metadata: consolidated };
    await store.set("/zarr.json", encodeJson(top));

    await ours.create(place, { ...LAYOUT, dtype: "float32" });
    assert.equal(await store.get("/g/a/c/1/1"), undefined);
    assert.equal(await store.get("/g/zarr.json"), undefined);
    assert.deepEqual(JSON.parse(Buffer.from(await store.get("/zarr.json"))), top);
    assert.equal(await ours.get(sibling, [1, 1]), 5);
  }
});

test("a path with a doubled slash is a place of its own", () =>
  agree(async (zarr) => {
    const top = zarr.root(new Map());
    const plain = await smallArray(zarr, {}, top.resolve("a/b"));
    await smallArray(zarrita, {}, zarrita.root(top.store).resolve("a//b"));
    const doubled = await zarr.open(top.resolve("a//b"));
    await zarr.set(doubled, [1, 1], 99);
    const values = await zarr.get(doubled);
    await createArray(zarr, top.resolve("a//b"), { ...LAYOUT, dtype: "float32" });
    return [values, await zarr.get(plain)];
  }));

test("a write through an older handle keeps what was appended to its edge chunk", () =>
  agreeWithLatest(async (zarr) => {
    const store = new Map();
    // Without a serializer, the library is given other metadata than is stored.
    const options = { chunkShape: [2], dtype: "int16", fillValue: 0, codecs: [] };
    await createArray(VERSIONS[0.5], store, { ...options, shape: [3] });
    const older = await zarr.open(store);
    const grown = await zarr.create(store, { ...options, shape: [4] });
    await zarr.set(grown, [3], 7);
    await zarr.set(older, [2], 5);
    return zarr.get(grown);
  }));
