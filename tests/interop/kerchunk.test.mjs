// References that kerchunk and fsspec write, and repositories that Icechunk writes.
import assert from "node:assert/strict";
import fs from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import * as zarr from "zarr-wasm";
import { KERCHUNK_REQUIREMENTS, python } from "../../scripts/python.mjs";
import { root } from "../../scripts/shell.mjs";
import { refuses, runNode, runProgram, tempFolder, values } from "../support/kit.mjs";
import { onDisk, serveDuring } from "../support/server.mjs";

const JSON_SETS = ["refs.json", "objects.json"];
const PARQUET_SETS = [
  "converted.parq",
  "fastparquet.parquet",
  "pyarrow.parquet/",
  "snappy.parq",
  "gzip.parq/.zmetadata",
];

const folder = tempFolder();
const script = join(root, "tests/interop/make_references.py");
const expected = JSON.parse(await runProgram(python(KERCHUNK_REQUIREMENTS), [script, folder]));

async function expectSameAsH5py(group) {
  for (const [path, wanted] of Object.entries(expected)) {
    const array = await group.openArray(path);
    const found = array.shape.length > 0 ? await values(array) : [await array.get()];
    assert.deepEqual(found.map(String), wanted, path);
  }
  assert.equal(group.attrs.serial, 2n ** 63n - 3n);
}

for (const name of [...JSON_SETS, ...PARQUET_SETS]) {
  const source = join(folder, name);

  test(`${name} opens, and copies, with the values that h5py reads`, async () => {
    await expectSameAsH5py(await zarr.openGroup(source));
    const target = join(tempFolder(), "copy.zarr");
    await expectSameAsH5py(await zarr.copy(source, target));
    await expectSameAsH5py(await zarr.copy(source, target, { zarrFormat: 3, overwrite: true }));
    const dataset = await zarr.openDataset(source, { path: "sub", decode: false });
    assert.deepEqual((await values(dataset.variable("deep"))).map(String), expected["sub/deep"]);
  });
}

test("the command line reads both forms of references", async () => {
  const cli = (...args) => runProgram(join(root, "dist/cli.js"), args);
  for (const source of [join(folder, "refs.json"), join(folder, "converted.parq")]) {
    assert.match(await cli("info", source), /grid/);
    await cli("verify", source);
    const target = join(tempFolder(), "out.zarr");
    await cli("rechunk", source, target, "--chunks", '{"grid":[9,5,5]}', "--quiet");
    await expectSameAsH5py(await zarr.openGroup(target));
  }
});

test("Parquet references list the same chunks as the JSON that they were made from", async () => {
  const keysOf = async (name) => (await new zarr.ReferenceStore(join(folder, name)).list()).sort();
  assert.deepEqual(await keysOf("converted.parq"), await keysOf("refs.json"));
});

test("over HTTP, only the record that holds a chunk is fetched, and only once", async (t) => {
  const server = await serveDuring(t, onDisk({ "/": folder }));
  const group = await zarr.openGroup(`${server.url}/converted.parq?token=1`);
  await group.members();
  const x = await group.openArray("x");
  assert.deepEqual((await Promise.all([values(x), values(x)]))[0].map(String), expected.x);
  assert.deepEqual(
    server.log.map(({ key, url }) => key + url.search),
    ["/converted.parq/.zmetadata?token=1", "/converted.parq/x/refs.0.parq?token=1"],
  );
  const grid = await group.openArray("grid");
  await refuses(grid.get([0, 0, 0]), "STORE_FAILED", /remote reference file may not/);
});

test("a Parquet folder of any name needs a ReferenceStore, and never reads as fill values", async () => {
  const source = join(folder, "unnamed");
  await expectSameAsH5py(await zarr.openGroup(new zarr.ReferenceStore(source)));
  const asFolder = new zarr.FileSystemStore(join(folder, "converted.parq"));
  for (const opening of [
    () => zarr.open(source),
    () => zarr.open(asFolder),
    () => zarr.openArray(source, { path: "grid" }),
    () => zarr.openDataset(source),
  ]) {
    await refuses(opening, "UNSUPPORTED", /Parquet references.*ReferenceStore/);
  }
});

test("a damaged record is an error that names it, and is read again once it is mended", async () => {
  const source = join(tempFolder(), "damaged.parq");
  fs.cpSync(join(folder, "converted.parq"), source, { recursive: true });
  const file = join(source, "x/refs.0.parq");
  const bytes = fs.readFileSync(file);
  const x = await zarr.openArray(source, { path: "x" });
  for (const damaged of [bytes.subarray(0, 100), Buffer.from(bytes).fill(7, 20, 60), ""]) {
    fs.writeFileSync(file, damaged);
    await refuses(x.get(), "INVALID_METADATA", /x\/refs\.0\.parq/);
  }
  fs.writeFileSync(file, bytes);
  assert.deepEqual((await values(x)).map(String), expected.x);
});

test("an Icechunk repository of either format is named as one, with the store to use", async (t) => {
  const { url } = await serveDuring(t, onDisk({ "/": folder }));
  for (const name of ["icechunk-1", "icechunk-2"]) {
    for (const source of [join(folder, name), `${url}/${name}`]) {
      for (const opening of [
        () => zarr.open(source),
        () => zarr.openArray(source, { path: "a" }),
        () => zarr.openDataset(source),
        () => zarr.copy(source, new Map()),
      ]) {
        await refuses(opening, "UNSUPPORTED", /Icechunk repository.*@earthmover\/icechunk/);
      }
    }
  }
  await refuses(zarr.open(new Map([["/repo", Buffer.from("notes")]])), "NOT_FOUND");
});

test("Parquet with gzip pages reads with the browsers' entry, in which DEFLATE is a plug-in", async () => {
  const printed = await runNode(`
    import * as zarr from "./dist/index.js";
    const store = new zarr.ReferenceStore(${JSON.stringify(join(folder, "gzip.parq"))});
    console.log((await (await zarr.openArray(store, { path: "x" })).get()).data.join());`);
  assert.equal(printed.trim(), expected.x.join());
});
