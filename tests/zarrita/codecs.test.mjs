// The registry: an application's codecs, and the built-in ones run on their own.
import assert from "node:assert/strict";
import { test } from "node:test";
import * as library from "zarr-wasm";
import * as ours from "zarr-wasm/zarrita";
import * as zarrita from "zarrita";
import { count, encodeJson, refuses, spyStore } from "../support/kit.mjs";
import {
  agree,
  agreeWithLatest,
  BYTES,
  chunkOf,
  codec,
  failureOf,
  smallArray,
  snapshot,
  VERSIONS,
} from "./differential.mjs";

test("the registry has zarrita's names", () => {
  const theirs = new Set(Object.values(VERSIONS).flatMap((zarr) => [...zarr.registry.keys()]));
  assert.deepEqual([...ours.registry.keys()].sort(), [...theirs].sort());
});

const mapData = (chunk, change) => ({ ...chunk, data: chunk.data.map(change) });

/** One codec of each kind. */
const CUSTOM = {
  xor: ({ mask }) => ({
    encode: (bytes) => bytes.map((byte) => byte ^ mask),
    decode: async (bytes) => bytes.map((byte) => byte ^ mask),
  }),
  plus: ({ amount }) => ({
    kind: "array_to_array",
    encode: (chunk) => mapData(chunk, (value) => value + amount),
    decode: (chunk) => mapData(chunk, (value) => value - amount),
  }),
  text: (_, { shape }) => ({
    kind: "array_to_bytes",
    encode: ({ data }) => encodeJson([...data]),
    decode: (bytes) => chunkOf(Int16Array.from(JSON.parse(Buffer.from(bytes))), shape),
  }),
};

function register(zarr, name, fromConfig) {
  zarr.registry.set(name, async () => ({ fromConfig }));
}

for (const zarr of [ours, ...Object.values(VERSIONS)]) {
  for (const [name, fromConfig] of Object.entries(CUSTOM)) register(zarr, name, fromConfig);
}

const XOR = codec("xor", { mask: 5 });
const PLUS = codec("plus", { amount: 100 });

test("registered codecs of each kind store the same bytes as in zarrita", async () => {
  for (const codecs of [[BYTES, XOR], [PLUS, BYTES], [codec("text")], [PLUS, codec("text"), XOR]]) {
    await agree(async (zarr) => {
      const { store } = await smallArray(zarr, { codecs });
      const array = await zarr.open(store);
      await zarr.set(array, [0, 1], 50);
      return [await zarr.get(array), store.get("/c/0/0")];
    });
  }
});

test("a registered codec works within shards, and beside a built-in compressor", async () => {
  const inner = [PLUS, BYTES, XOR, codec("zstd", { level: 1 })];
  const sharding = { chunk_shape: [1, 3], codecs: inner, index_codecs: [BYTES, codec("crc32c")] };
  const store = spyStore();
  await smallArray(ours, { codecs: [codec("sharding_indexed", sharding)] }, store);
  const { data } = await zarrita.get(await zarrita.open(store));
  assert.deepEqual(data, count(12, Int16Array));
});

function v2Store(compressor, chunk) {
  const layout = { zarr_format: 2, shape: [2], chunks: [2], dtype: "|u1", order: "C" };
  const document = { ...layout, fill_value: 0, filters: null, compressor };
  return new Map([
    ["/.zarray", encodeJson(document)],
    ["/0", chunk],
  ]);
}

test("a v2 codec is found under the name that each version of zarrita uses", async () => {
  const read = (id, name) => async (zarr) => {
    register(zarr, name, CUSTOM.xor);
    return zarr.get(await zarr.open(v2Store({ id, mask: 1 }, Uint8Array.of(2, 5))));
  };
  await agreeWithLatest(read("newer", "numcodecs.newer"));
  await agree(read("older", "older"), { versions: ["0.5", "0.6"] });
});

test("an open array can be read once its codec has been registered", async () => {
  const array = await ours.open(v2Store({ id: "late", mask: 1 }, Uint8Array.of(2, 5)));
  const expected = { name: "UnknownCodecError", codec: "numcodecs.late" };
  await assert.rejects(ours.get(array), expected);
  register(ours, "numcodecs.late", CUSTOM.xor);
  assert.deepEqual((await ours.get(array)).data, Uint8Array.of(3, 4));
  await refuses(library.openArray(array.store), "UNSUPPORTED");
});

test("a registered codec replaces a built-in one, and its failure is the cause", () =>
  agreeWithLatest(async (zarr) => {
    const builtIn = zarr.registry.get("numcodecs.lz4");
    const thrown = new RangeError("no");
    register(zarr, "numcodecs.lz4", () => ({ decode: () => Promise.reject(thrown) }));
    const array = await zarr.open(v2Store({ id: "lz4" }, new Uint8Array(9)));
    const error = await failureOf(() => zarr.get(array));
    zarr.registry.set("numcodecs.lz4", builtIn);
    return [error.name, error.codec, error.direction, error.cause === thrown];
  }));

test("a registered codec of arrays is refused beside a transposition", async () => {
  const codecs = [codec("transpose", { order: [1, 0] }), codec("text")];
  await assert.rejects(smallArray(ours, { codecs }), ours.UnsupportedError);
});

async function builtIn(zarr, { name, configuration }, chunk) {
  const entry = await zarr.registry.get(name)();
  return entry.fromConfig(configuration, { shape: [2, 3], codecs: [], fillValue: 0, ...chunk });
}

test("built-in compressors run on their own, on bytes of any length", async () => {
  const blosc = { cname: "lz4", clevel: 5, shuffle: 1, blocksize: 0 };
  const compressors = [
    codec("blosc", blosc),
    codec("zstd"),
    codec("numcodecs.lz4"),
    codec("gzip"),
    codec("zlib"),
  ];
  for (const metadata of compressors) {
    const own = await builtIn(ours, metadata, { dataType: "int16" });
    const theirs = await builtIn(zarrita, metadata, { dataType: "int16" });
    for (const bytes of [count(12, Uint8Array), count(100_001, Uint8Array)]) {
      const encoded = await own.encode(bytes);
      assert.deepEqual(new Uint8Array(await theirs.decode(encoded)), bytes, metadata.name);
      assert.deepEqual(await own.decode(encoded), bytes, metadata.name);
    }
  }
});

test("built-in codecs of arrays run on their own, and decode as zarrita's do", async () => {
  const numbers = chunkOf(Float32Array.of(1, 2, 4, 8, 16, 32), [2, 3]);
  const cases = [
    [codec("bytes", { endian: "big" }), numbers],
    [codec("bitround", { keepbits: 3 }), numbers],
    [codec("numcodecs.delta", { dtype: "<f4" }), numbers],
    [codec("scale_offset", { scale: 2, offset: 1 }), numbers],
    [codec("cast_value", { data_type: "uint8" }), numbers],
    [codec("transpose", { order: [1, 0] }), { ...numbers, stride: [1, 2] }],
    [codec("vlen-utf8"), chunkOf([..."abcdéf"], [2, 3]), { dataType: "string" }],
  ];
  for (const [metadata, chunk, changes] of cases) {
    const description = { dataType: "float32", ...changes };
    const own = await builtIn(ours, metadata, description);
    const theirs = await builtIn(zarrita, metadata, description);
    const encoded = await own.encode(chunk);
    assert.equal(own.kind, theirs.kind);
    assert.deepEqual(snapshot(await own.decode(encoded)), snapshot(chunk), metadata.name);
    assert.deepEqual(snapshot(await theirs.decode(encoded)), snapshot(chunk), metadata.name);
  }
});
