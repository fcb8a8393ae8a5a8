// The parts of the API that need no chunks, and the errors, beside zarrita's.
import assert from "node:assert/strict";
import { test } from "node:test";
import * as ours from "zarr-wasm/zarrita";
import { decodeJson, encodeJson, runNode } from "../support/kit.mjs";
import {
  agree,
  agreeWithLatest,
  agreeWithOlder,
  BYTES,
  codec,
  createArray,
  failureOf,
  smallArray,
  VERSIONS,
} from "./differential.mjs";

test("the exports are those of zarrita 0.5, 0.6 and 0.7 together", () => {
  const theirs = new Set(Object.values(VERSIONS).flatMap(Object.keys));
  assert.deepEqual(Object.keys(ours), [...theirs].sort());
});

test("each class has every member of zarrita's", async () => {
  const instancesOf = async (zarr) => [
    zarr.root(),
    await zarr.create(zarr.root()),
    await smallArray(zarr),
    new zarr.FetchStore("http://127.0.0.1/"),
    new zarr.BoolArray(1),
    new zarr.ByteStringArray(1, 1),
    new zarr.UnicodeStringArray(1, 1),
  ];
  const own = await instancesOf(ours);
  for (const zarr of Object.values(VERSIONS)) {
    for (const [index, instance] of (await instancesOf(zarr)).entries()) {
      const inherited = Object.getOwnPropertyNames(Object.getPrototypeOf(instance));
      const members = [...Object.keys(instance), ...inherited];
      assert.deepEqual(
        members.filter((name) => !(name in own[index])),
        [],
      );
    }
  }
});

test("importing the entry compiles no wasm, and adds no global", async () => {
  const printed = await runNode(`
    const before = Object.getOwnPropertyNames(globalThis).length;
    WebAssembly.Module = WebAssembly.compile = () => console.log("compiled");
    await import("zarr-wasm/zarrita");
    console.log(Object.getOwnPropertyNames(globalThis).length - before);`);
  assert.equal(printed, "0\n");
});

test("paths resolve as in zarrita", () => {
  const paths = ["a", "/b", "../c", "./d/", "a b", "é", "a%20b", "", ".", "..", "../../..", "a//b"];
  return agree((zarr) =>
    ["/", "x/y", "x/y/"].flatMap((base) =>
      paths.map((path) => zarr.root().resolve(base).resolve(path).path),
    ),
  );
});

test("slices, their indices and strides are zarrita's", async () => {
  await agree((zarr) => [
    zarr.slice(3),
    zarr.slice(null),
    zarr.slice(1, 2),
    zarr.slice(1, null, 2),
  ]);
  await agreeWithLatest((zarr) => zarr.slice(1n, 5n, 2n));
  const bounds = [null, -9, -2, 0, 3, 9];
  await agree((zarr) => {
    const indicesOf = zarr._zarrita_internal_sliceIndices ?? zarr._zarrita_internal_slice_indices;
    const stridesOf = zarr._zarrita_internal_getStrides ?? zarr._zarrita_internal_get_strides;
    const slices = bounds.flatMap((start) =>
      bounds.flatMap((stop) => [null, 2, -1].map((step) => zarr.slice(start, stop, step))),
    );
    const strides = ["C", "F", [1, 2, 0]].map((order) => stridesOf([2, 3, 4], order));
    return [slices.map((slice) => indicesOf(slice, 5)), strides];
  });
});

test("select orders a selection by the names of dimensions", () =>
  agreeWithLatest(async (zarr) => {
    const named = await smallArray(zarr, { dimensionNames: ["y", "x"] });
    const unknown = await failureOf(() => zarr.select(named, { z: 0 }));
    const unnamed = await failureOf(async () => zarr.select(await smallArray(zarr), { x: 0 }));
    return [zarr.select(named, { x: zarr.slice(2) }), unknown.name, unnamed.name];
  }));

test("the arrays of booleans and strings hold the same bytes as zarrita's", () =>
  agreeWithLatest((zarr) => {
    const arrays = [
      new zarr.BoolArray([true, false, true]),
      new zarr.BoolArray(new ArrayBuffer(8), 2, 3),
      new zarr.ByteStringArray(3, ["abc", "é", ""]),
      new zarr.ByteStringArray(2, new ArrayBuffer(16), 4, 3),
      new zarr.UnicodeStringArray(2, ["ab", "é", ""]),
      new zarr.UnicodeStringArray(2, 3),
    ];
    return arrays.map((array) => {
      const before = [...array];
      const isBoolean = array instanceof zarr.BoolArray;
      array.fill(isBoolean ? true : "xyz".slice(0, array.chars));
      array.set(1, isBoolean ? false : "z");
      const { buffer, byteOffset, byteLength, length, chars, BYTES_PER_ELEMENT } = array;
      const bytes = new Uint8Array(buffer, byteOffset, byteLength);
      return [before, array, bytes, byteOffset, length, chars, BYTES_PER_ELEMENT];
    });
  }));

test("groups and arrays are locations, and keep their attributes", () =>
  agree(async (zarr) => {
    const top = zarr.root();
    await zarr.create(top, { attributes: { title: "Survey" } });
    await smallArray(zarr, { attributes: { units: ["K"] } }, top.resolve("a/b"));
    const group = await zarr.open(top.store, { kind: "group" });
    const array = await zarr.open.v3(group.resolve("a/b"));
    const classes = [zarr.Location, zarr.Group, zarr.Array];
    const describe = (node) => [
      node.kind,
      node.path,
      node.attrs,
      classes.map((Class) => node instanceof Class),
    ];
    return [describe(group), describe(array), [...top.store.keys()].sort()];
  }));

test("create stores the document that zarrita 0.7 stores", () =>
  agreeWithLatest(async (zarr) => {
    const { store } = await zarr.create(zarr.root(), {
      shape: [5, 6],
      chunkShape: [2, 3],
      dtype: "float32",
      fillValue: Number.NaN,
      chunkSeparator: ".",
      dimensionNames: ["y", "x"],
      codecs: [BYTES, codec("gzip", { level: 1 })],
      attributes: { missing: Number.NaN },
    });
    return decodeJson(store.get("/zarr.json"));
  }));

test("create takes the older spelling alone", () =>
  agreeWithOlder(async (zarr) => {
    const options = {
      data_type: "uint8",
      chunk_shape: [1, 2],
      fill_value: 7,
      chunk_separator: ".",
    };
    const array = await zarr.create(zarr.root(), { shape: [2, 2], ...options });
    await zarr.set(array, [1, 0], 1);
    return [await zarr.get(array), [...array.store.keys()]];
  }));

test("an array that is constructed from metadata reads and writes, with none stored", () =>
  agree(async (zarr) => {
    const metadata = decodeJson((await smallArray(VERSIONS[0.7])).store.get("/zarr.json"));
    const array = new zarr.Array(new Map(), "/virtual", metadata);
    await zarr.set(array, [2, null], 5);
    return [await zarr.get(array), [...array.store.keys()].sort()];
  }));

async function failuresOf(zarr) {
  const array = await smallArray(zarr);
  const document = decodeJson(array.store.get("/zarr.json"));
  const exotic = new Map(array.store);
  exotic.set("/zarr.json", encodeJson({ ...document, codecs: [BYTES, codec("exotic")] }));
  const exoticArray = await zarr.open(exotic);
  const actions = {
    nothing: () => zarr.open(new Map()),
    noV2: () => zarr.open.v2(array.store, { kind: "array" }),
    otherKind: () => zarr.open.v3(array.store, { kind: "group" }),
    notJson: () => zarr.open(new Map([["/zarr.json", encodeJson("{")]])),
    outOfBounds: () => zarr.get(array, [3, 0]),
    tooMany: () => zarr.get(array, [0, 0, 0]),
    backwards: () => zarr.get(array, [zarr.slice(null, null, -1), 0]),
    unknownCodec: () => zarr.get(exoticArray),
    storeFails: () => zarr.open({ get: () => Promise.reject(new RangeError("no")) }),
  };
  const failures = {};
  for (const [name, action] of Object.entries(actions)) failures[name] = await failureOf(action);
  return failures;
}

test("failures have zarrita 0.7's classes and fields", () =>
  agreeWithLatest(async (zarr) => {
    const failures = Object.entries(await failuresOf(zarr));
    return failures.map(([name, error]) => ({
      [name]: [error.name, error._tag, error.found, error.codec],
      isTagged: [zarr.isZarritaError(error), zarr.isZarritaError(error, "NotFoundError")],
      notFound: error instanceof zarr.NotFoundError && [error.path, error.message],
    }));
  }));

test("failures are instances of the classes of zarrita 0.5 and 0.6", () =>
  agreeWithOlder(async (zarr) => {
    const { nothing, noV2, outOfBounds, tooMany, unknownCodec } = await failuresOf(zarr);
    const classes = [zarr.NodeNotFoundError, zarr.IndexError];
    const described = [nothing, noV2, outOfBounds, tooMany].map((error) => [
      classes.map((Class) => error instanceof Class),
      error.cause instanceof zarr.KeyError,
    ]);
    return [described, unknownCodec.message];
  }));

test("a damaged chunk is a CodecPipelineError that names its codec", () =>
  agreeWithLatest(async (zarr) => {
    const { store } = await smallArray(ours, { codecs: [BYTES, codec("gzip", { level: 1 })] });
    store.set("/c/0/0", new Uint8Array(30));
    const array = await zarr.open(store);
    const error = await failureOf(() => zarr.get(array));
    return [error.name, error.direction, error.codec, error.cause instanceof Error];
  }));

test("what a store throws for a chunk reaches the caller as it is", () =>
  agree(async (zarr) => {
    const { store: map } = await smallArray(zarr);
    const thrown = new RangeError("the disk is gone");
    const fail = () => Promise.reject(thrown);
    const store = {
      get: async (key) => (key.startsWith("/c/") ? fail() : map.get(key)),
      set: fail,
    };
    const array = await zarr.open(store);
    const actions = [
      () => zarr.get(array),
      () => array.getChunk([0, 0]),
      () => zarr.set(array, null, 1),
    ];
    return Promise.all(actions.map(async (action) => (await failureOf(action)) === thrown));
  }));

test("an aborted signal rejects with its reason, however it is given", () =>
  agreeWithLatest(async (zarr) => {
    const array = await createArray(zarr, new Map(), {
      shape: [2],
      chunkShape: [1],
      dtype: "int8",
    });
    const signal = AbortSignal.abort("enough");
    const actions = [
      () => zarr.open(array.store, { signal }),
      () => zarr.get(array, null, { signal }),
      () => zarr.get(array, null, { opts: { signal } }),
      () => zarr.set(array, null, 1, { signal }),
    ];
    return [await Promise.all(actions.map(failureOf)), array.store.size];
  }));
