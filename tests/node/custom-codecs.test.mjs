// `registerCodec` with array-to-bytes codecs, and with modules that workers load.
import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import * as zarr from "zarr-wasm";
import * as columnsCodec from "../support/columns-codec.mjs";
import {
  count,
  counting,
  decodeJson,
  encodeJson,
  refuses,
  tempFolder,
  values,
} from "../support/kit.mjs";
import { watchTasks } from "../support/workers.mjs";

const COLUMNS_URL = new URL("../support/columns-codec.mjs", import.meta.url);
/** Chunks this large are never run on the calling thread while there may be workers. */
const LARGE = { shape: [4800, 1200], chunks: [1200, 1200] };
const LARGE_COUNT = 4800 * 1200;

zarr.registerCodec("columns", columnsCodec);
zarr.registerCodec("columns-module", { kind: "array-to-bytes", module: COLUMNS_URL });

const numbersIn = (bytes) => [...new Int32Array(bytes.slice().buffer)];
const codecNamesOf = (array) => array.metadata.codecs.map(({ name }) => name);

/** The URL of a new module with this code. */
function moduleWith(code) {
  const path = join(tempFolder(), "codec.mjs");
  writeFileSync(path, code);
  return pathToFileURL(path);
}

/** Opens a copy of a v3 array of 2 × 3 whose document names these codecs. */
async function openWithCodecs(codecs) {
  const { store } = await counting({ shape: [2, 3], codecs: ["columns"] });
  const document = decodeJson(store.map.get("/zarr.json"));
  return zarr.openArray(store.map.set("/zarr.json", encodeJson({ ...document, codecs })));
}

test("an array-to-bytes codec takes the place of bytes in v3", async () => {
  for (const options of [{ codecs: ["columns"] }, { compressor: "columns" }]) {
    const { array, store } = await counting({ shape: [2, 3], ...options });
    assert.deepEqual(codecNamesOf(array), ["columns"]);
    assert.deepEqual(numbersIn(store.map.get("/c/0/0")), [0, 0, 3, 1, 4, 2, 5]);
    assert.deepEqual(await values(await zarr.openArray(store)), [0, 1, 2, 3, 4, 5]);
  }
});

test("in v2 it is given little-endian elements, whatever the array's byte order", async () => {
  for (const dtype of ["<i4", ">i4"]) {
    const options = { shape: [2, 3], dtype, compressor: "columns", zarrFormat: 2 };
    const { array, store } = await counting(options);
    assert.equal(array.metadata.dtype, dtype);
    assert.deepEqual(numbersIn(store.map.get("/0.0")), [0, 0, 3, 1, 4, 2, 5]);
    assert.deepEqual(await values(array), [0, 1, 2, 3, 4, 5]);
  }
});

test("it works between other codecs and in shards, and is kept by a copy", async () => {
  for (const name of ["columns", "columns-module"]) {
    const inner = { chunk_shape: [2, 3], codecs: [name] };
    for (const layout of [
      { codecs: ["delta", name, "zstd", "crc32c"] },
      { codecs: [name], order: "F" },
      { codecs: [name, "gzip"], shards: [8, 6] },
      { codecs: [{ name: "sharding_indexed", configuration: inner }, "crc32c"] },
      { filters: [name], compressor: "zlib", zarrFormat: 2 },
    ]) {
      const { array } = await counting({ shape: [9, 7], chunks: [4, 6], ...layout });
      await array.set([1, 2], 99);
      const expected = [...count(63)].with(9, 99);
      assert.deepEqual(await values(array), expected);
      const copy = await zarr.copy(array, new Map(), { chunks: [2, 3] });
      assert.match(JSON.stringify(copy.metadata), /columns/);
      assert.deepEqual(await values(copy), expected);
    }
  }
});

test("a result of the wrong size or type of element is refused", async () => {
  const decodingTo = (elements) => {
    zarr.registerCodec("fixed", { kind: "array-to-bytes", decode: () => elements });
    return openWithCodecs(["fixed"]).then(values);
  };
  await refuses(decodingTo(new Int32Array(5)), "CORRUPT_CHUNK", /20 bytes where 24/);
  await refuses(decodingTo(new Float32Array(6)), "INVALID_VALUE", /Float32Array for .* int32/);
  assert.deepEqual(await decodingTo(Buffer.from(count(6).buffer)), [0, 1, 2, 3, 4, 5]);
});

test("a codec that cannot stand where it does is refused when the array opens", async () => {
  zarr.registerCodec("plain", { decode: (bytes) => bytes });
  const shardOf = (codecs) => ({
    name: "sharding_indexed",
    configuration: { chunk_shape: [2, 3], codecs },
  });
  for (const codecs of [["plain"], [shardOf(["plain"])], [shardOf(["plain"]), "crc32c"]]) {
    await refuses(openWithCodecs(codecs), "UNSUPPORTED", /"plain" .* kind "array-to-bytes"/);
  }
  await refuses(openWithCodecs(["unheard-of"]), "UNSUPPORTED", /add it with registerCodec/);
  await refuses(openWithCodecs(["columns", "bytes"]), "UNSUPPORTED", /array-to-array/);
  await refuses(openWithCodecs(["bytes", "zstd", "columns"]), "INVALID_METADATA", /cannot follow/);
  const strings = zarr.createArray(new Map(), { shape: [2], dtype: "string", codecs: ["columns"] });
  await refuses(strings, "UNSUPPORTED", /columns: needs elements of a fixed size/);
});

for (const workers of [2, 0]) {
  test(`with ${workers} workers, a module encodes and decodes ${workers ? "in them" : "here"}`, async (t) => {
    watchTasks(t);
    zarr.configure({ workers });
    const inWorker = Math.min(workers, 1);
    const folder = tempFolder();
    const map = new Map();
    for (const store of [folder, map]) {
      const { array } = await counting({ ...LARGE, codecs: ["columns-module"] }, store);
      assert.deepEqual((await array.get()).data, count(LARGE_COUNT));
      const chunk = store === map ? map.get("/c/1/0") : readFileSync(join(folder, "c/1/0"));
      assert.equal(chunk[0], inWorker);
    }
    const codecs = [{ name: "columns-module", configuration: { tellsThread: true } }];
    const { array } = await counting({ ...LARGE, codecs }, new Map());
    assert.deepEqual(new Set((await array.get()).data), new Set([inWorker]));
  });
}

test("a copy under a budget runs a module in workers", async (t) => {
  watchTasks(t);
  const { array } = await counting(LARGE, new Map());
  const store = new Map();
  const copy = await zarr.copy(array, store, { codecs: ["columns-module"], maxMem: "512MB" });
  assert.equal(store.get("/c/0/0")[0], 1);
  assert.deepEqual((await copy.get()).data, count(LARGE_COUNT));
});

test("an array that also has a codec given as an object stays on the calling thread", async (t) => {
  const { answered } = watchTasks(t);
  zarr.registerCodec("same", { decode: (bytes) => bytes, encode: (bytes) => bytes });
  const { array } = await counting({ ...LARGE, codecs: ["columns-module", "same"] }, tempFolder());
  assert.deepEqual((await array.get()).data, count(LARGE_COUNT));
  assert.deepEqual(answered, []);
});

test("a module may export a bytes-to-bytes codec as its default, and be replaced", async (t) => {
  const { answered } = watchTasks(t);
  const store = new Map();
  for (const key of [1, 2]) {
    const module = moduleWith(`
      const flip = (bytes) => bytes.map((byte) => byte ^ ${key});
      export default class { static fromConfig = () => ({ decode: flip, encode: flip }) }`);
    zarr.registerCodec("flip", { module: module.href });
    const { array } = await counting({ ...LARGE, compressor: "flip", overwrite: true }, store);
    assert.equal(store.get("/c/0/0")[0], key);
    assert.deepEqual((await array.get()).data, count(LARGE_COUNT));
  }
  assert.ok(answered.length > 0);
});

for (const workers of [2, 0]) {
  test(`with ${workers} workers, a module's faults are named`, async (t) => {
    watchTasks(t);
    zarr.configure({ workers });
    const store = new Map();
    zarr.registerCodec("faulty", { kind: "array-to-bytes", module: COLUMNS_URL });
    await counting({ ...LARGE, codecs: ["faulty"] }, store);
    const openWith = (module) => {
      zarr.registerCodec("faulty", { kind: "array-to-bytes", module });
      return zarr.openArray(store);
    };
    for (const [module, code, message] of [
      [new URL("absent.mjs", COLUMNS_URL), "UNSUPPORTED", /"faulty" could not be loaded.*absent/],
      [moduleWith("export {"), "UNSUPPORTED", /could not be loaded/],
      [moduleWith("throw new Error('no licence')"), "UNSUPPORTED", /loaded .*no licence/],
      [moduleWith("export const inflate = 1"), "INVALID_VALUE", /exports no decode function/],
      [moduleWith("export function decode() { throw 'torn' }"), "CORRUPT_CHUNK", /faulty: torn/],
    ]) {
      await refuses((await openWith(module)).get(), code, message);
    }
    const readOnly = await openWith(moduleWith("export const decode = (bytes) => bytes"));
    await refuses(readOnly.set(null, 1), "UNSUPPORTED", /no encode function/);
  });
}

test("a module needs a URL, and the kind that it states itself", async () => {
  const register = (codec) => () => zarr.registerCodec("other", codec);
  await refuses(register({ module: "./codec.js" }), "INVALID_VALUE", /must be a URL, such as/);
  await refuses(register({ module: 1 }), "INVALID_VALUE", /decode function or a module's URL/);
  await refuses(register({ module: COLUMNS_URL, kind: "image" }), "INVALID_VALUE", /not "image"/);
  zarr.registerCodec("other", { module: COLUMNS_URL });
  const writing = counting({ shape: [2, 3], compressor: "other" });
  await refuses(writing, "INVALID_VALUE", /is array-to-bytes, so give registerCodec that kind/);
});
