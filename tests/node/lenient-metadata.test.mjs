// Metadata that departs from the specifications as other writers' does, and every spelling of
// NCZarr. tests/interop/netcdf.test.mjs runs whichever version of netCDF is installed.
import assert from "node:assert/strict";
import { test } from "node:test";
import * as zarr from "zarr-wasm";
import { decodeJson, encodeJson, refuses, values } from "../support/kit.mjs";

function v2Store(changes, { attrs = {}, chunks = {} } = {}) {
  const document = { zarr_format: 2, shape: [2], chunks: [2], dtype: "|u1", ...changes };
  return new Map([
    ["/.zarray", encodeJson(document)],
    ["/.zattrs", encodeJson(attrs)],
    ...Object.entries(chunks).map(([key, bytes]) => [`/${key}`, Uint8Array.from(bytes)]),
  ]);
}

/** Each makes a store as a range of netCDF's versions does, given the paths of its dimensions. */
const NCZARR_SPELLINGS = {
  "4.8.1 to 4.9.0": (paths, changes, chunks) => {
    const entry = { dimrefs: paths, storage: paths.length > 0 ? "chunked" : "scalar" };
    return v2Store({ ...changes, _NCZARR_ARRAY: entry }, { chunks });
  },
  "4.9.1 and 4.9.2": (paths, changes, chunks) => {
    const entry = { dimrefs: paths, storage: paths.length > 0 ? "chunked" : "scalar" };
    return v2Store({ ...changes, _nczarr_array: entry }, { chunks });
  },
  "4.9.3": (paths, changes, chunks) => {
    const entry = { dimension_references: paths, storage: "chunked" };
    if (paths.length === 0) entry.scalar = 1;
    return v2Store(changes, { attrs: { _nczarr_array: entry }, chunks });
  },
};

/** The array's copies as it is, in other chunks, and in the other format. */
function copiesOf(array) {
  const chunks = array.shape.map(() => 1);
  const options = [{}, { chunks }, { zarrFormat: 5 - array.zarrFormat }];
  return Promise.all(options.map((given) => zarr.copy(array, new Map(), given)));
}

for (const [versions, nczarr] of Object.entries(NCZARR_SPELLINGS)) {
  test(`netCDF ${versions}: dimension references name the axes, also in copies`, async () => {
    const store = nczarr(["/y", "/inner/x"], { shape: [2, 2], chunks: [2, 2] });
    const array = await zarr.openArray(store);
    for (const each of [array, ...(await copiesOf(array))]) {
      assert.deepEqual(each.dimensionNames, ["y", "x"]);
    }
    assert.deepEqual((await zarr.copy(array.transpose(), new Map())).dimensionNames, ["x", "y"]);
    const unnamed = await zarr.copy(array, new Map(), { dimensionNames: null });
    assert.equal(unnamed.dimensionNames, null);
  });

  test(`netCDF ${versions}: a scalar keeps the shape [1] and is marked by its name`, async () => {
    const array = await zarr.openArray(nczarr([], { shape: [1], chunks: [1] }, { 0: [7] }));
    for (const each of [array, ...(await copiesOf(array))]) {
      assert.deepEqual([each.dimensionNames, await values(each)], [["_scalar_"], [7]]);
    }
  });

  test(`netCDF ${versions}: the fill value of a string is text, though it looks like base64`, async () => {
    const array = await zarr.openArray(nczarr(["/x"], { dtype: "|S8", fill_value: "none" }));
    const renamed = await zarr.copy(array, new Map(), { dimensionNames: ["other"] });
    const alike = { shape: [2], dtype: "|S8", fillValue: "none", zarrFormat: 2 };
    const created = await zarr.createArray(new Map(), { ...alike, attrs: array.attrs });
    for (const each of [array, renamed, created, ...(await copiesOf(array))]) {
      assert.deepEqual(await values(each), ["none", "none"]);
    }
  });
}

test("xarray's dimension names come before netCDF's, and unfit references name nothing", async () => {
  const namesOf = async (dimrefs, attrs) =>
    (await zarr.openArray(v2Store({ _NCZARR_ARRAY: { dimrefs } }, { attrs }))).dimensionNames;
  assert.deepEqual(await namesOf(["/x"], { _ARRAY_DIMENSIONS: ["y"] }), ["y"]);
  for (const dimrefs of [[], ["/x", "/y"], [3], "/x"]) assert.equal(await namesOf(dimrefs), null);
});

test("netCDF's characters marked <U1 are one byte each, in reads, writes and copies", async () => {
  const nczarr = NCZARR_SPELLINGS["4.8.1 to 4.9.0"];
  const filters = [{ id: "shuffle", elementsize: "0" }];
  const store = nczarr(["/x"], { dtype: "<U1", fill_value: "-", filters }, { 0: [97, 98] });
  const array = await zarr.openArray(store);
  assert.deepEqual(array.dtype, { name: "null_terminated_bytes", kind: "string", size: 1 });
  await array.set([1], "c");
  await array.resize([3]);
  assert.deepEqual([...store.get("/0")], [97, 99]);
  assert.equal(decodeJson(store.get("/.zarray")).dtype, "<U1");
  const renamed = await zarr.copy(array, new Map(), { dimensionNames: ["other"] });
  for (const each of [array, renamed, ...(await copiesOf(array))]) {
    assert.deepEqual([each.dtype, await values(each)], [array.dtype, ["a", "c", "-"]]);
  }
  const plain = await zarr.openArray(v2Store({ dtype: "<U1" }));
  assert.equal(plain.dtype.name, "fixed_length_utf32");
});

test("a resize is carried into netCDF's unlimited dimension, and its consolidated copy", async () => {
  const array = NCZARR_SPELLINGS["4.9.3"](["/x"], {});
  const store = new Map(Array.from(array, ([key, bytes]) => [`/v${key}`, bytes]));
  const attrsWith = (size) => ({
    _nczarr_superblock: { version: "2.0.0" },
    _nczarr_group: { dimensions: { x: { size, unlimited: 1 }, y: 9 }, arrays: ["v"] },
  });
  store.set("/.zgroup", encodeJson({ zarr_format: 2 })).set("/.zattrs", encodeJson(attrsWith(2)));
  await (await zarr.openGroup(store)).consolidate();
  await (await zarr.openArray(store, { path: "v" })).resize([5]);
  assert.deepEqual(decodeJson(store.get("/.zattrs")), attrsWith(5));
  assert.deepEqual(decodeJson(store.get("/.zmetadata")).metadata[".zattrs"], attrsWith(5));
});

test("a fill value in a list of one is that value, unless the list spells out bytes", async () => {
  for (const [dtype, fill_value, expected] of [
    ["<i4", [9], 9],
    ["<f8", ["NaN"], Number.NaN],
    ["|S1", ["x"], "x"],
    ["|S1", [65], "A"],
  ]) {
    const array = await zarr.openArray(v2Store({ dtype, fill_value }));
    for (const each of [array, ...(await copiesOf(array))]) {
      assert.deepEqual(await values(each), [expected, expected], dtype);
    }
  }
  for (const fill_value of [[], [1, 2], [256]]) {
    await refuses(zarr.openArray(v2Store({ fill_value })), "INVALID_METADATA", /fill_value/);
  }
});

test("a bare number is the shape, or the chunk shape, of one axis", async () => {
  const store = v2Store({ shape: 3, chunks: 2 }, { chunks: { 0: [1, 2], 1: [3, 0] } });
  const array = await zarr.openArray(store);
  await array.append([4]);
  for (const each of [array, ...(await copiesOf(array))]) {
    assert.deepEqual([each.shape, await values(each)], [[4], [1, 2, 3, 4]]);
  }
  await refuses(zarr.openArray(v2Store({ shape: 1.5 })), "INVALID_METADATA", /shape holds 1.5/);
  const twoAxes = v2Store({ shape: [2, 2], chunks: 2 });
  await refuses(zarr.openArray(twoAxes), "INVALID_METADATA", /2 axes/);
});

test("an empty list of codecs in v3 stores little-endian bytes", async () => {
  const store = new Map();
  await zarr.createArray(store, { shape: [2], dtype: "int16" });
  store.set("/zarr.json", encodeJson({ ...decodeJson(store.get("/zarr.json")), codecs: [] }));
  store.set("/c/0", Uint8Array.of(1, 0, 0, 1));
  const array = await zarr.openArray(store);
  await array.set([0], 2);
  assert.deepEqual([...store.get("/c/0")], [2, 0, 0, 1]);
  for (const each of [array, ...(await copiesOf(array))]) {
    assert.deepEqual(await values(each), [2, 256]);
  }
});

test("dataset() describes a dtype as createArray does", async () => {
  for (const dtype of ["bfloat16", "float8_e4m3", "complex_float16", "bytes", "|V4", "<m8[s]"]) {
    const dataset = zarr.dataset({ variables: { v: { dims: ["x"], shape: [2], dtype } } });
    const array = await zarr.createArray(new Map(), { shape: [2], dtype });
    assert.deepEqual(dataset.variable("v").dtype, array.dtype);
  }
});
