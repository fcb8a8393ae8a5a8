import assert from "node:assert/strict";
import { test } from "node:test";
import { brotliCompressSync, brotliDecompressSync } from "node:zlib";
import * as zarr from "zarr-wasm";
import {
  count,
  counting,
  decodeJson,
  encodeJson,
  pause,
  refuses,
  values,
} from "../support/kit.mjs";

zarr.registerCodec("brotli", {
  encode: (bytes) => brotliCompressSync(bytes),
  decode: (bytes) => brotliDecompressSync(bytes),
});
const flip = async (bytes, { key }) => pause(1).then(() => bytes.map((byte) => byte ^ key));
zarr.registerCodec("xor", { encode: flip, decode: flip });

test("custom codecs work anywhere in a chain, asynchronous ones too", async () => {
  const xor = (key) => ({ name: "xor", configuration: { key } });
  const nested = {
    name: "sharding_indexed",
    configuration: { chunk_shape: [2], codecs: [xor(1), "zstd", xor(2)] },
  };
  for (const layout of [
    { compressor: "brotli", zarrFormat: 2 },
    { compressor: [xor(5), "brotli", "crc32c"], shards: [16] },
    { codecs: [nested, xor(3)] },
  ]) {
    const { array } = await counting({ shape: [20], chunks: [8], ...layout });
    await array.set([9], 99);
    assert.deepEqual(await values(array), [...count(20)].with(9, 99));
  }
  const { store } = await counting({
    shape: [1],
    compressor: { id: "xor", key: 7 },
    zarrFormat: 2,
  });
  assert.deepEqual(store.map.get("/0"), Uint8Array.of(7, 7, 7, 7));
});

test("a custom codec that fails, gives the wrong size or cannot encode is named", async () => {
  const { array, store } = await counting({ shape: [4], compressor: "brotli" });
  store.map.set("/c/0", Uint8Array.of(1, 2, 3));
  await refuses(array.get(), "CORRUPT_CHUNK", /c\/0: brotli/);
  store.map.set("/c/0", brotliCompressSync(new Uint8Array(15)));
  await refuses(array.get(), "CORRUPT_CHUNK", /15 bytes where 16/);
  zarr.registerCodec("one-way", { decode: (bytes) => bytes });
  await refuses(counting({ shape: [1], compressor: "one-way" }), "UNSUPPORTED", /no encode/);
  await refuses(() => zarr.registerCodec("x", {}), "INVALID_VALUE");
});

test("every checksum catches a flipped bit, also in a read of the first element alone", async () => {
  for (const compressor of [
    "crc32",
    "crc32c",
    "adler32",
    "fletcher32",
    "gzip",
    "zlib",
    { id: "zstd", checksum: true },
  ]) {
    const { array, store } = await counting({ shape: [200_000], chunks: [200_000], compressor });
    const bytes = store.map.get("/c/0");
    bytes[bytes.length - (compressor === "gzip" ? 6 : 2)] ^= 4;
    await refuses(array.get([0]), "CORRUPT_CHUNK", /c\/0.*check/);
  }
});

test("codecs are translated to the format being written", async () => {
  const v3 = {
    name: "blosc",
    configuration: { cname: "zstd", clevel: 3, shuffle: "bitshuffle", typesize: 2, blocksize: 0 },
  };
  const v2 = { id: "blosc", cname: "zstd", clevel: 3, shuffle: 2, blocksize: 0 };
  const create = async (options) =>
    (await zarr.createArray(new Map(), { shape: [4], dtype: "uint16", ...options })).metadata;
  assert.deepEqual((await create({ compressor: v3, zarrFormat: 2 })).compressor, v2);
  assert.deepEqual((await create({ compressor: v2, filters: ["delta"] })).codecs, [
    { name: "numcodecs.delta", configuration: { dtype: "<u2", astype: "<u2" } },
    { name: "bytes", configuration: { endian: "little" } },
    v3,
  ]);
});

test("v3 packbits stores the low bit first, as its specification says", async () => {
  const store = new Map();
  const codecs = [
    { name: "packbits", configuration: { padding_encoding: "last_byte", last_bit: 2 } },
  ];
  const array = await zarr.createArray(store, { shape: [3], dtype: "int8", codecs });
  await array.set(null, [1, -1, -4]);
  assert.deepEqual(
    [store.get("/c/0"), await values(array)],
    [Uint8Array.of(0b00111001, 0b1, 7), [1, -1, -4]],
  );
  await refuses(array.set([0], 4), "INVALID_VALUE", /3 bits/);
});

test("read-only codecs and grids say so", async () => {
  const { store } = await counting({ shape: [4], compressor: null });
  const document = decodeJson(store.map.get("/zarr.json"));
  for (const [change, message] of [
    [{ codecs: ["bytes", "numcodecs.bz2"] }, /bz2 can be read but not written/],
    [
      {
        chunk_grid: {
          name: "rectilinear",
          configuration: { kind: "inline", chunk_shapes: [[1, 3]] },
        },
      },
      /rectilinear/,
    ],
  ]) {
    store.map.set("/zarr.json", encodeJson({ ...document, ...change }));
    const array = await zarr.openArray(store);
    for (const action of [() => array.set(null, 1), () => array.resize([2]), () => array.append(1)])
      await refuses(action, "UNSUPPORTED", message);
  }
});
