// Everything that 0.1.0 exported is still there, and of the same kind. Later releases may add more.
import assert from "node:assert/strict";
import { test } from "node:test";
import * as zarr from "zarr-wasm";

const EXPORTS = { ...zarr };

const FUNCTIONS = [
  "concat",
  "configure",
  "copy",
  "createArray",
  "createGroup",
  "dataset",
  "exportZip",
  "mask",
  "open",
  "openArray",
  "openDataset",
  "openGroup",
  "planRechunk",
  "points",
  "rechunk",
  "rechunkJob",
  "registerCodec",
  "slice",
];

const NODE_PROPERTIES = {
  attrs: "object",
  kind: "string",
  metadata: "object",
  path: "string",
  store: "object",
  zarrFormat: "number",
};
const NODE_METHODS = ["refresh", "updateAttrs"];
const VIEW_PROPERTIES = {
  attrs: "object",
  chunks: "array",
  dimensionNames: "array",
  dtype: "object",
  fillValue: "number",
  kind: "string",
  shape: "array",
};
const VIEW_METHODS = ["blocks", "get", "reshape", "transpose", "view"];
const READ_METHODS = ["get", "getRange", "list"];
const WRITE_METHODS = ["delete", "set"];

/** No store made with this address is read, so nothing is requested. */
const UNUSED_URL = "http://unused.invalid/data.zarr";

function sampleArray() {
  return zarr.createArray(new Map(), {
    shape: [4],
    chunks: [2],
    shards: [4],
    dtype: "int32",
    dimensionNames: ["x"],
  });
}

function sampleDataset() {
  return zarr.dataset({ variables: { rain: { dims: ["x"], data: new Float32Array(2) } } });
}

async function sampleRecords() {
  const array = await zarr.createArray(new Map(), { shape: [2], dtype: [["id", "<i4"]] });
  return (await array.get()).data;
}

/** A CachedStore has each optional method only if the store behind it does. */
function storeWithEveryMethod() {
  const names = [...READ_METHODS, ...WRITE_METHODS, "locate", "lock", "parent", "setIf"];
  return Object.fromEntries(names.map((name) => [name, () => undefined]));
}

/**
 * For each class: how to get an instance, its methods, and the kind of value in each property.
 * Members that exist only in a browser are in browser.test.mjs.
 */
const CLASSES = {
  CachedStore: {
    create: () => new zarr.CachedStore(storeWithEveryMethod(), new zarr.MemoryStore()),
    methods: [...READ_METHODS, ...WRITE_METHODS, "clear", "locate", "lock", "parent", "setIf"],
  },
  ChunkCache: {
    create: () => new zarr.ChunkCache(),
    methods: ["clear"],
    properties: { bytes: "number", maxBytes: "number" },
  },
  Dataset: {
    create: sampleDataset,
    methods: [
      "isel",
      "pick",
      "save",
      "sel",
      "stack",
      "toString",
      "transpose",
      "unstack",
      "variable",
    ],
    properties: { attrs: "object", coordNames: "array", sizes: "object", variableNames: "array" },
  },
  DirectoryStore: {
    create: () => new zarr.DirectoryStore([]),
    methods: READ_METHODS,
  },
  FetchStore: {
    create: () => new zarr.FetchStore(UNUSED_URL),
    methods: [...READ_METHODS, ...WRITE_METHODS, "locate", "parent", "setIf"],
    properties: { url: "URL" },
  },
  FileSystemStore: {
    create: () => new zarr.FileSystemStore("unused.zarr"),
    methods: [...READ_METHODS, ...WRITE_METHODS, "locate", "lock", "parent"],
    properties: { root: "string" },
  },
  IndexedDBStore: {
    create: () => new zarr.IndexedDBStore("unused"),
    methods: [...READ_METHODS, ...WRITE_METHODS, "close", "locate", "setIf"],
    properties: { name: "string" },
  },
  MemoryStore: {
    create: () => new zarr.MemoryStore(),
    methods: [...READ_METHODS, ...WRITE_METHODS],
  },
  ReferenceStore: {
    create: () => new zarr.ReferenceStore({}),
    methods: READ_METHODS,
  },
  StructArray: {
    create: sampleRecords,
    methods: ["field", "get", Symbol.iterator],
    properties: { bytes: "Uint8Array", dtype: "object", length: "number" },
  },
  Variable: {
    create: () => sampleDataset().variable("rain"),
    methods: ["blocks", "dates", "get"],
    properties: {
      attrs: "object",
      chunks: "array",
      dims: "array",
      dtype: "object",
      encoding: "object",
      name: "string",
      shape: "array",
    },
  },
  ZarrArray: {
    create: sampleArray,
    methods: [
      ...NODE_METHODS,
      ...VIEW_METHODS,
      "append",
      "findConflicts",
      "is",
      "partition",
      "resize",
      "set",
    ],
    properties: { ...NODE_PROPERTIES, ...VIEW_PROPERTIES, shards: "array" },
  },
  ZarrError: {
    create: () => new zarr.ZarrError("NOT_FOUND", "nothing is there"),
    methods: [],
    properties: { code: "string", message: "string", name: "string" },
  },
  ZarrGroup: {
    create: () => zarr.createGroup(new Map()),
    methods: [
      ...NODE_METHODS,
      "consolidate",
      "createArray",
      "createGroup",
      "delete",
      "members",
      "open",
      "openArray",
      "openGroup",
    ],
    properties: NODE_PROPERTIES,
  },
  ZarrView: {
    create: async () => (await sampleArray()).view(),
    methods: VIEW_METHODS,
    properties: VIEW_PROPERTIES,
  },
  ZipStore: {
    create: () => new zarr.ZipStore(new Uint8Array()),
    methods: READ_METHODS,
  },
};

/** Like `typeof`, but it tells null, arrays, bytes and URLs from other objects. */
function kindOf(value) {
  if (value === null) return "null";
  if (Array.isArray(value)) return "array";
  if (value instanceof Uint8Array) return "Uint8Array";
  if (value instanceof URL) return "URL";
  return typeof value;
}

function isClass(value) {
  return /^class\b/.test(Function.prototype.toString.call(value));
}

test("every function of 0.1.0 is exported as a function", () => {
  for (const name of FUNCTIONS) {
    assert.equal(typeof EXPORTS[name], "function", name);
    assert.ok(!isClass(EXPORTS[name]), `${name} has become a class`);
  }
});

for (const [name, { create, methods, properties = {} }] of Object.entries(CLASSES)) {
  test(`${name} is a class with every member that it had in 0.1.0`, async () => {
    assert.ok(isClass(EXPORTS[name]));
    const instance = await create();
    assert.ok(instance instanceof EXPORTS[name]);
    for (const method of methods) {
      assert.equal(typeof instance[method], "function", String(method));
      assert.notEqual(instance[method], Object.prototype[method], String(method));
    }
    for (const [property, kind] of Object.entries(properties)) {
      assert.equal(kindOf(instance[property]), kind, property);
    }
  });
}

test("the values that tell objects apart are those of 0.1.0", async () => {
  const array = await sampleArray();
  const group = await zarr.createGroup(new Map());
  const error = new zarr.ZarrError("NOT_FOUND", "nothing is there");
  assert.equal(array.kind, "array");
  assert.equal(array.view().kind, "view");
  assert.equal(group.kind, "group");
  assert.equal(error.name, "ZarrError");
  assert.ok(error instanceof Error);
});

test("the package still exports its package.json", () => {
  assert.match(import.meta.resolve("zarr-wasm/package.json"), /package\.json$/);
});
