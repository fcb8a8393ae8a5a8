// The two names of v3 records, against the zarr-python that knows only the older one.
import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import * as zarr from "zarr-wasm";
import { python } from "../../scripts/python.mjs";
import { root } from "../../scripts/shell.mjs";
import { refuses, runProgram, runPython, tempFolder, values } from "../support/kit.mjs";

const oldPython = python(join(root, "tests", "zarr-3.1.txt"));
const runOldZarr = (code, path) => runProgram(oldPython, ["-W", "ignore", "-c", code, path]);

const WRITE = `
import sys, numpy as np, zarr
dtype = np.dtype([("id", "<i2"), ("at", [("x", "<f4"), ("y", "<f4")])])
group = zarr.create_group(sys.argv[-1])
options = {"shape": (3,), "chunks": (2,), "dimension_names": ["row"]}
fill = np.array((-1, (0.5, 0.25)), dtype)[()]
records = group.create_array("records", dtype=dtype, fill_value=fill, **options)
records[:2] = np.array([(1, (2, 3)), (4, (5, 6))], dtype)
group.create_array("plain", dtype="i4", **options)
zarr.consolidate_metadata(sys.argv[-1])`;

/** Prints the records in each group of a folder, or null where the group does not open. */
const READ = `
import json, os, sys, zarr
def read(path):
    try:
        return zarr.open_group(path, mode="r")["records"][:].tolist()
    except ValueError:
        return None
print(json.dumps({name: read(f"{sys.argv[-1]}/{name}") for name in os.listdir(sys.argv[-1])}))`;

const ROWS = [
  [1, [2, 3]],
  [4, [5, 6]],
  [-1, [0.5, 0.25]],
];
const RECORDS = ROWS.map(([id, [x, y]]) => ({ id, at: { x, y } }));
const STRUCTURED = { name: "structured" };

const source = join(tempFolder(), "in.zarr");
await runOldZarr(WRITE, source);

test("zarr-python 3.1 opens copies of its records, and those that ask for its spelling", async () => {
  const out = tempFolder();
  const at = (name) => join(out, name);
  await zarr.copy(source, at("copied"));
  await zarr.rechunk(source, at("rechunked"), { chunks: [1] });
  await (await zarr.openDataset(source)).save(at("saved"), { chunks: { row: 1 } });
  await zarr.copy(source, at("struct"), { dtype: { name: "struct" } });
  await zarr.copy(at("struct"), at("respelled"), { dtype: STRUCTURED });
  const v2 = await zarr.copy(source, new Map(), { zarrFormat: 2 });
  await zarr.copy(v2, at("converted"), { zarrFormat: 3, dtype: STRUCTURED });

  const { dtype } = await zarr.openArray(source, { path: "records" });
  const options = { path: "records", shape: [3], chunks: [2], fillValue: RECORDS[2] };
  const structured = { ...dtype, ...STRUCTURED };
  const created = await zarr.createArray(at("created"), { ...options, dtype: structured });
  await created.set(null, RECORDS);

  const { struct, ...others } = JSON.parse(await runOldZarr(READ, out));
  assert.equal(struct, null);
  assert.deepEqual(Object.values(others), Array(6).fill(ROWS));
  assert.deepEqual(Object.values(await runPython(READ, out)), Array(7).fill(ROWS));
});

test("a dataset's encoding asks for the older spelling", async () => {
  const struct = await zarr.copy(source, new Map(), { dtype: { name: "struct" } });
  const out = tempFolder();
  const dataset = await zarr.openDataset(struct);
  await dataset.save(join(out, "kept"));
  await dataset.save(join(out, "asked"), { encoding: { records: { dtype: STRUCTURED } } });
  assert.deepEqual(JSON.parse(await runOldZarr(READ, out)), { kept: null, asked: ROWS });
});

test("the fill value of big-endian structured records reads back as it was given", async () => {
  const { dtype } = await zarr.openArray(source, { path: "records" });
  const array = await zarr.createArray(new Map(), {
    shape: [1],
    dtype: { ...dtype, ...STRUCTURED },
    fillValue: RECORDS[2],
    codecs: [{ name: "bytes", configuration: { endian: "big" } }],
  });
  assert.deepEqual(await values(array), [RECORDS[2]]);
});

test("the name alone is refused where there are no fields to take", async () => {
  const plain = await zarr.openArray(source, { path: "plain" });
  await refuses(zarr.copy(plain, new Map(), { dtype: STRUCTURED }), "INVALID_VALUE", /keeps its/);
  const options = { shape: [1], dtype: STRUCTURED };
  await refuses(zarr.createArray(new Map(), options), "INVALID_VALUE", /fields/);
});
