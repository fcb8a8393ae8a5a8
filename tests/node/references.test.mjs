import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import * as zarr from "zarr-wasm";
import { encodeJson, refuses, tempFolder, values } from "../support/kit.mjs";
import { serveDuring } from "../support/server.mjs";

const ZARRAY = { zarr_format: 2, shape: [8], chunks: [2], dtype: "|u1", fill_value: 99 };
const BYTES = Uint8Array.of(0, 1, 2, 3, 4, 5, 6, 7);
const read = async (...args) => values(await zarr.openArray(new zarr.ReferenceStore(...args)));

test("version 1 templates and generators expand", async (t) => {
  const { url } = await serveDuring(t, new Map([["/data_a.bin", BYTES]]));
  const json = {
    version: 1,
    templates: { host: url, file: "data_{{name}}.bin" },
    gen: [
      {
        key: "{{ i }}",
        url: "{{host}}/{{ file(name='a') }}",
        offset: "{{ (i + 1) * 2 }}",
        length: "2",
        dimensions: { i: { stop: 2 } },
      },
    ],
    refs: { ".zarray": ZARRAY, 3: ["{{host}}/data_a.bin", 0, 2] },
  };
  for (const source of [json, JSON.stringify(json)])
    assert.deepEqual(await read(source), [2, 3, 4, 5, 99, 99, 0, 1]);
  await refuses(
    read({ ...json, gen: [{ ...json.gen[0], key: "{{ i | upper }}" }] }),
    "UNSUPPORTED",
    /upper/,
  );
  await refuses(read("{ cut"), "INVALID_METADATA", /not JSON/);
});

test("a target that is missing or too short is never read as fill values", async (t) => {
  const { url } = await serveDuring(t, new Map([["/data.bin", BYTES]]));
  await refuses(
    read({ ".zarray": ZARRAY, 0: [`${url}/gone.bin`, 0, 2] }),
    "STORE_FAILED",
    /missing/,
  );
  await refuses(
    read({ ".zarray": ZARRAY, 0: [`${url}/data.bin`, 7, 2] }),
    "STORE_FAILED",
    /too short/,
  );
});

test("references may name local files only if they are local, or that is allowed", async (t) => {
  const server = await serveDuring(t);
  const file = join(tempFolder(), "private.bin");
  writeFileSync(file, BYTES);
  for (const target of [file, pathToFileURL(file).href, `FILE://${file}`]) {
    const json = { ".zarray": ZARRAY, 0: [target, 4, 2] };
    server.files.set("/refs.json", encodeJson(json));
    await refuses(
      read(`${server.url}/refs.json`, { allowLocalFiles: true }),
      "STORE_FAILED",
      /remote reference file may not/,
    );
    await refuses(read(json), "STORE_FAILED", /allowLocalFiles/);
    assert.deepEqual((await read(json, { allowLocalFiles: true })).slice(0, 3), [4, 5, 99]);
  }
});

test("a remote file's relative references resolve beside it, and headers stay on its origin", async (t) => {
  const home = await serveDuring(t, new Map([["/set/data.bin", BYTES]]));
  const away = await serveDuring(t, new Map([["/data.bin", BYTES]]));
  home.files.set(
    "/set/refs.json",
    encodeJson({ ".zarray": ZARRAY, 0: ["data.bin", 0, 2], 1: [`${away.url}/data.bin`, 6, 2] }),
  );
  assert.deepEqual(
    (await read(`${home.url}/set/refs.json`, { headers: { authorization: "t" } })).slice(0, 4),
    [0, 1, 6, 7],
  );
  assert.deepEqual(
    [home, away].map(({ log }) => log.map(({ headers }) => headers.authorization)),
    [["t", "t"], [undefined]],
  );
});

test("metadata that is held as objects keeps its 64-bit integers and its NaN", async () => {
  const entries = String.raw`{
    ".zarray": {"zarr_format": 2, "shape": [1], "chunks": [1], "dtype": "<u8",
                "fill_value": 18446744073709551613},
    ".zattrs": {"text": "} \" {\\", "nested": {"id": -9007199254740993}, "missing": NaN}}`;
  const expected = { text: '} " {\\', nested: { id: -9007199254740993n }, missing: Number.NaN };
  const parsed = {
    ".zarray": { ...ZARRAY, shape: [1], dtype: "<u8", fill_value: 2n ** 64n - 3n },
    ".zattrs": expected,
  };
  for (const source of [entries, `{"refs": ${entries}, "templates": {}, "version": 1}`, parsed]) {
    const array = await zarr.openArray(new zarr.ReferenceStore(source));
    assert.deepEqual([await array.get([0]), array.attrs], [2n ** 64n - 3n, expected]);
  }
});

test("a 64-bit integer in a generator names its own file, and is refused in arithmetic", async (t) => {
  const { url } = await serveDuring(t, new Map([["/1600000000000000001", BYTES]]));
  const generating = (expression) => `{
    "version": 1, "refs": {".zarray": ${JSON.stringify(ZARRAY)}},
    "gen": [{"key": "0", "url": "${url}/{{${expression}}}", "offset": "4", "length": "2",
             "dimensions": {"t": [1600000000000000001]}}]}`;
  assert.deepEqual((await read(generating("t"))).slice(0, 3), [4, 5, 99]);
  await refuses(read(generating("t + 1")), "UNSUPPORTED", /2\^53/);
});
