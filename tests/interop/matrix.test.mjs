import assert from "node:assert/strict";
import { cpSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import * as zarr from "zarr-wasm";
import { corpus } from "../corpus/corpus.mjs";
import { runPythonFile, tempFolder } from "../support/kit.mjs";

const { folder, cases } = await corpus("make_corpus.py");
const stored = (name) => join(folder, `${name}.zarr`);

async function expectReadBack(written, least) {
  const file = join(tempFolder(), "cases.json");
  writeFileSync(file, JSON.stringify(written));
  const { failures, read } = JSON.parse(await runPythonFile("tests/interop/reference.py", file));
  assert.deepEqual(failures, []);
  for (const [library, count] of Object.entries(least))
    assert.ok(read[library] >= count, `${library} read only ${read[library]}`);
}

/** Writes the values of a store that Python wrote into a new one. */
async function rewrite(like, name, options, readers) {
  const source = await zarr.openArray(like);
  const path = join(tempFolder(), "a.zarr");
  const array = await zarr.createArray(path, {
    shape: source.shape,
    dtype: source.dtype,
    fillValue: source.fillValue,
    ...options,
  });
  await array.set(null, await source.get());
  return { name, path, like, readers };
}

const blosc = (cname, shuffle, clevel = 5) => ({ id: "blosc", cname, shuffle, clevel });
const LAYOUTS = {
  "v2 C": { zarrFormat: 2 },
  "v2 F": { zarrFormat: 2, order: "F", separator: "/" },
  v3: {},
  "v3 F": { order: "F", separator: "." },
  "v3 shards": { shards: [6, 8, 5] },
};

test("Python reads every data type in every layout and format", async () => {
  const written = [];
  const compressors = [
    null,
    "zstd",
    "gzip",
    blosc("lz4", 1),
    blosc("zstd", 2),
    blosc("blosclz", 0),
    undefined,
  ];
  const names = cases
    .map(({ name }) => name)
    .filter((name) => /^dtype\/v3-(?!big)|struct\/v3-zarr|layout\/v3-fill/.test(name));
  for (const name of names) {
    for (const [layout, options] of Object.entries(LAYOUTS)) {
      const exotic = /bfloat|float8/.test(name);
      const numeric = /(bool|int\d+|float\d+|complex\d+|fill-..)$/.test(name);
      const readers = exotic
        ? ["tensorstore"]
        : numeric
          ? ["zarr-python", "tensorstore"]
          : ["zarr-python"];
      const compressor = compressors[written.length % compressors.length];
      written.push(
        await rewrite(
          stored(name),
          `${name} as ${layout}`,
          { chunks: [3, 4, 5], compressor, ...options },
          readers,
        ),
      );
    }
  }
  for (const zarrFormat of [2, 3]) {
    written.push(
      await rewrite(stored("dtype/v3-float64"), "big-endian", { dtype: ">f8", zarrFormat }, [
        "zarr-python",
        "tensorstore",
      ]),
    );
  }
  await expectReadBack(written, { "zarr-python": 130, tensorstore: 110 });
});

test("Python reads every codec in both formats", async () => {
  const written = [];
  const both = ["zarr-python", "tensorstore"];
  const add = async (like, options, readers) => {
    for (const zarrFormat of [2, 3]) {
      const name = `${JSON.stringify(options)} v${zarrFormat}`;
      written.push(
        await rewrite(
          stored(like),
          name,
          { chunks: like.includes("gzip") ? [33, 41, 30] : [3, 4, 5], zarrFormat, ...options },
          readers,
        ),
      );
    }
  };
  for (const cname of ["blosclz", "lz4", "lz4hc", "zlib", "zstd", "snappy"]) {
    for (const shuffle of [0, 1, 2])
      await add(
        "codec/v3-gzip",
        { compressor: blosc(cname, shuffle, 4 * shuffle + 1) },
        cname === "snappy" ? ["tensorstore"] : both,
      );
  }
  for (const compressor of [
    blosc("lz4", 1, 0),
    { ...blosc("zstd", 2), blocksize: 1000 },
    ...[-5, 1, 9, 19].map((level) => ({ id: "zstd", level })),
    { id: "gzip", level: 9 },
  ]) {
    await add("codec/v3-gzip", { compressor }, both);
  }
  for (const compressor of [
    "lz4",
    "zlib",
    { id: "zstd", checksum: true },
    ["shuffle", "zlib", "fletcher32"],
    ["crc32", "adler32", "crc32c"],
  ]) {
    await add("codec/v3-gzip", { compressor }, ["zarr-python"]);
  }
  for (const filter of ["delta", { id: "astype", encode_dtype: "<f8" }])
    await add("codec/v3-gzip", { filters: [filter] }, ["zarr-python"]);
  await add("dtype/v3-bool", { filters: ["packbits"] }, ["zarr-python"]);
  await expectReadBack(written, { "zarr-python": 60, tensorstore: 50 });
});

test("arrays that Python wrote can be modified", async () => {
  const written = [];
  for (const source of [{ folder, cases }, await corpus("make_combinations.py")]) {
    // Python's own result is not exact where a filter rounds or accumulates floats.
    for (const { name } of source.cases.filter(
      (one) => !one.error && !/delta-float|v2-delta|scale-f4|scale_offset$|float8/.test(one.name),
    )) {
      const like = join(source.folder, `${name}.zarr`);
      const path = join(tempFolder(), "a.zarr");
      cpSync(like, path, { recursive: true });
      const array = await zarr.openArray(path);
      if (array.shape.length !== 3 || /bz2|lzma|pcodec|rectilinear|everything/.test(name)) continue;
      const everyOther = zarr.slice(null, null, 2);
      await array.set(
        [zarr.slice(1, 5), everyOther],
        await array.get([zarr.slice(2, 6), everyOther]),
      );
      written.push({ name, path, like, shifted: true });
    }
  }
  await expectReadBack(written, { "zarr-python": 190, tensorstore: 90 });
});
