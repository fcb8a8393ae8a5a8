import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import * as zarr from "zarr-wasm";
import {
  decodeText,
  encodeJson,
  refuses,
  runPython,
  spyStore,
  tempFolder,
  values,
} from "../support/kit.mjs";

const V2 = { zarr_format: 2, shape: [2], chunks: [2], dtype: "<i4" };
const V3 = {
  zarr_format: 3,
  node_type: "array",
  shape: [2],
  data_type: "int32",
  chunk_grid: { name: "regular", configuration: { chunk_shape: [2] } },
  codecs: ["bytes"],
};
const openV2 = (changes) =>
  zarr.openArray(new Map([["/.zarray", encodeJson({ ...V2, ...changes })]]));
const openV3 = (changes) =>
  zarr.openArray(new Map([["/zarr.json", encodeJson({ ...V3, ...changes })]]));

test("every spelling of a fill value", async () => {
  const legacy = {
    name: "structured",
    configuration: {
      fields: [
        ["x", "int16"],
        ["y", "uint8"],
      ],
    },
  };
  const big = [{ name: "bytes", configuration: { endian: "big" } }];
  for (const [open, changes, expected] of [
    [openV2, { dtype: "<u8", fill_value: "18446744073709551615" }, 2n ** 64n - 1n],
    [openV2, { dtype: "<f4", fill_value: "-Infinity" }, Number.NEGATIVE_INFINITY],
    [openV2, { dtype: "<f8", fill_value: "nan" }, Number.NaN],
    [openV2, { dtype: "<c8", fill_value: 2 }, [2, 0]],
    [openV2, { dtype: "<U2", fill_value: 0 }, ""],
    [openV2, { dtype: "|S3", fill_value: "YWI=" }, "ab"],
    [openV2, { dtype: [["a", ">i2"]], fill_value: "AQI=" }, { a: 258 }],
    [openV3, { data_type: "float16", fill_value: "0x3c00" }, 1],
    [openV3, { data_type: "bool", fill_value: true }, true],
    [openV3, { data_type: "r16", fill_value: [1, 2] }, Uint8Array.of(1, 2)],
    [
      openV3,
      { data_type: "bytes", fill_value: "AQID", codecs: ["vlen-bytes"] },
      Uint8Array.of(1, 2, 3),
    ],
    [
      openV3,
      { data_type: { name: "numpy.datetime64", configuration: { unit: "s" } }, fill_value: "NaT" },
      -(2n ** 63n),
    ],
    [openV3, { data_type: legacy, fill_value: "AQID" }, { x: 513, y: 3 }],
    [openV3, { data_type: legacy, fill_value: "AQID", codecs: big }, { x: 258, y: 3 }],
    [openV3, { data_type: legacy, fill_value: { x: -1, y: 2 }, codecs: big }, { x: -1, y: 2 }],
  ]) {
    const array = await open(changes);
    assert.deepEqual(
      [array.fillValue, await array.get([1])],
      [expected, expected],
      JSON.stringify(changes),
    );
  }
  const unfilled = await openV2({ fill_value: null });
  assert.deepEqual([unfilled.fillValue, await values(unfilled)], [null, [0, 0]]);
});

test("metadata that is wrong or not understood is refused with its cause", async () => {
  for (const [open, changes, code, message] of [
    [openV2, { dtype: "|u1", fill_value: 300 }, "INVALID_METADATA", /\.zarray: fill_value 300/],
    [openV2, { fill_value: 1.5 }, "INVALID_METADATA", /fill_value/],
    [openV2, { shape: [-1] }, "INVALID_METADATA", /shape/],
    [openV2, { order: "K" }, "INVALID_METADATA", /order/],
    [
      openV2,
      {
        dtype: [
          ["a", "<i4"],
          ["a", "<i4"],
        ],
      },
      "INVALID_METADATA",
      /used twice/,
    ],
    [openV2, { dtype: "<f16" }, "UNSUPPORTED", /<f16/],
    [openV2, { dtype: "|O", filters: [{ id: "msgpack2" }] }, "UNSUPPORTED", /msgpack2/],
    [openV2, { compressor: { id: "pickle" } }, "UNSUPPORTED", /pickle.*refused/],
    [openV3, { zarr_format: 4 }, "UNSUPPORTED", /zarr_format 4/],
    [openV3, { data_type: "decimal" }, "UNSUPPORTED", /decimal/],
    [openV3, { chunk_grid: { name: "hexagonal" } }, "UNSUPPORTED", /hexagonal/],
    [openV3, { chunk_key_encoding: "hashed" }, "UNSUPPORTED", /hashed/],
    [openV3, { storage_transformers: [{ name: "vault" }] }, "UNSUPPORTED", /vault/],
    [openV3, { codecs: ["zfp", "gzip"] }, "UNSUPPORTED", /zfp/],
    [openV3, { codecs: ["gzip", "bytes"] }, "INVALID_METADATA", /gzip.*must follow/],
    [
      openV3,
      { codecs: [{ name: "transpose", configuration: { order: [0] } }] },
      "INVALID_METADATA",
      /array-to-bytes/,
    ],
    [openV3, { data_type: "string" }, "INVALID_METADATA", /vlen-utf8/],
    [openV3, { dimension_names: ["a", "b"] }, "INVALID_METADATA", /dimension_names/],
    [
      openV3,
      { codecs: [{ name: "sharding_indexed", configuration: { chunk_shape: [3] } }] },
      "INVALID_METADATA",
      /does not divide/,
    ],
    [
      openV3,
      { chunk_grid: { name: "rectilinear", configuration: { chunk_shapes: [[1]] } } },
      "INVALID_METADATA",
      /add up to 1/,
    ],
  ]) {
    await refuses(open(changes), code, message);
  }
  await refuses(zarr.open(new Map()), "NOT_FOUND", /zarr\.json, \.zarray/);
  await refuses(
    zarr.openGroup(new Map([["/.zarray", encodeJson(V2)]])),
    "NOT_FOUND",
    /use openArray/,
  );
  await refuses(zarr.open(42), "INVALID_VALUE", /source/);
});

test("attributes keep big integers, bare NaN, and names such as __proto__", async () => {
  const text =
    '{"big": 9007199254740993, "huge": -123456789012345678901234567890, "f": 1e300, ' +
    '"n": [NaN, -Infinity], "s": "\\" NaN", "__proto__": {"x": 1}}';
  const { attrs } = await zarr.open(
    new Map([
      ["/.zgroup", encodeJson({ zarr_format: 2 })],
      ["/.zattrs", encodeJson(text)],
    ]),
  );
  assert.deepEqual(Object.entries(attrs), [
    ["big", 9007199254740993n],
    ["huge", -123456789012345678901234567890n],
    ["f", 1e300],
    ["n", [Number.NaN, Number.NEGATIVE_INFINITY]],
    ["s", '" NaN'],
    ["__proto__", { x: 1 }],
  ]);
  assert.equal(Object.getPrototypeOf(attrs), Object.prototype);
});

test("metadata saved as UTF-16 reads the same, and as Latin-1 is named as the cause", async () => {
  const text = JSON.stringify({ ...V3, attributes: { place: "Zürich" } });
  const open = (bytes) => zarr.open(new Map([["/zarr.json", bytes]]));
  assert.equal((await open(Buffer.from(`\ufeff${text}`, "utf16le"))).attrs.place, "Zürich");
  await refuses(open(Buffer.from(text, "latin1")), "INVALID_METADATA", /zarr\.json is not UTF-8/);
});

for (const format of [2, 3]) {
  test(`a v${format} hierarchy from zarr-python, listed and consolidated`, async () => {
    const folder = tempFolder();
    await runPython(
      `
      for name in ("listed", "consolidated"):
          root = zarr.create_group(
              f"{path}/{name}", zarr_format=${format}, attributes={"title": "t"})
          names = ({"dimension_names": ["x"]} if ${format} == 3
                   else {"attributes": {"_ARRAY_DIMENSIONS": ["x"]}})
          root.create_array("sub/deep/a", data=np.arange(3, dtype="i2"), **names)
          root.create_array("b", shape=(), dtype="f4")
          root.create_group("empty")
      zarr.consolidate_metadata(f"{path}/consolidated")`,
      folder,
    );
    for (const name of ["listed", "consolidated"]) {
      const files = new zarr.FileSystemStore(join(folder, name));
      const store = name === "listed" ? files : spyStore({ get: (key) => files.get(key) });
      const root = await zarr.openGroup(store);
      const requests = store.log?.length;
      assert.deepEqual([root.zarrFormat, root.attrs], [format, { title: "t" }]);
      assert.deepEqual(await root.members(), [
        { name: "b", kind: "array" },
        { name: "empty", kind: "group" },
        { name: "sub", kind: "group" },
      ]);
      assert.deepEqual(await (await root.openGroup("empty")).members(), []);
      const array = await (await root.openGroup("sub")).openArray("/deep/a/");
      assert.equal(store.log?.length, requests, "a consolidated hierarchy needs no more requests");
      assert.deepEqual(
        [array.path, array.dimensionNames, await values(array, { x: [2, 0] })],
        ["/sub/deep/a", ["x"], [2, 0]],
      );
      await refuses(root.open("absent"), "NOT_FOUND", /absent/);
      await refuses(root.open("../listed"), "INVALID_VALUE", /cannot leave/);
    }
    const array = join(folder, "listed/b");
    const file = format === 2 ? ".zarray" : "zarr.json";
    for (const source of [`${array}/`, join(array, file), pathToFileURL(array)])
      assert.equal((await zarr.open(source)).kind, "array");
    await refuses(
      zarr.open(array, { zarrFormat: 5 - format }),
      "NOT_FOUND",
      new RegExp(`v${5 - format}`),
    );
  });
}

test("one unsupported member does not hide the others", async () => {
  const store = new Map([
    ["/zarr.json", encodeJson({ zarr_format: 3, node_type: "group" })],
    ["/odd/zarr.json", encodeJson({ ...V3, data_type: "decimal" })],
  ]);
  assert.deepEqual(await (await zarr.openGroup(store)).members(), [{ name: "odd", kind: "array" }]);
  await refuses(
    (await zarr.openGroup({ get: (key) => store.get(key) })).members(),
    "UNSUPPORTED",
    /no listing/,
  );
});

test("an edit leaves unknown fields, floats, big integers and bare NaN as they were", async () => {
  const head = JSON.stringify({ ...V3, note: { must_understand: false } }).slice(0, -1);
  const store = new Map([
    [
      "/zarr.json",
      encodeJson(
        `${head}, "attributes": {"one": 1.0, "id": 18446744073709551617, "n": NaN, "old": 1}}`,
      ),
    ],
  ]);
  const array = await zarr.openArray(store);
  await array.updateAttrs({ ...array.attrs, old: undefined, added: [2n ** 60n, 1e21] });
  await array.resize([3]);
  const text = decodeText(store.get("/zarr.json")).replace(/\s/g, "");
  assert.match(
    text,
    /"note":\{"must_understand":false\},"attributes":\{"one":1\.0,"id":18446744073709551617,"n":NaN,"added":\[1152921504606846976,1e\+?21\]\}/,
  );
  await refuses(array.updateAttrs({ fresh: Number.NaN }), "INVALID_VALUE", /"fresh" holds NaN/);
  await refuses(array.updateAttrs({ map: new Map() }), "INVALID_VALUE", /a Map/);
});
