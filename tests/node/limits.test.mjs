import assert from "node:assert/strict";
import { truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { gzipSync } from "node:zlib";
import * as zarr from "zarr-wasm";
import {
  counting,
  encodeJson,
  refuses,
  runProgram,
  runPython,
  tempFolder,
  values,
} from "../support/kit.mjs";
import { serveDuring } from "../support/server.mjs";

const v2 = (members) =>
  JSON.stringify({ zarr_format: 2, shape: [1], chunks: [1], dtype: "|u1", ...members });
const nested = (depth) => (depth === 0 ? "|u1" : [["a", nested(depth - 1)]]);
const stored = (document) => new Map([["/.zarray", encodeJson(document)]]);

test("past each default limit, the error comes within a memory cap", async (t) => {
  const sharded = {
    name: "sharding_indexed",
    configuration: { chunk_shape: [1], codecs: ["bytes"], index_codecs: ["bytes"] },
  };
  const grid = { name: "regular", configuration: { chunk_shape: [1e9] } };
  const cases = [
    ["maxMetadataDepth", ".zarray", `{"a": ${"[".repeat(1e6)}`],
    ["maxRank", ".zarray", v2({ shape: Array(65).fill(1), chunks: Array(65).fill(1) })],
    ["maxRecordDepth", ".zarray", v2({ dtype: nested(33) })],
    ["maxElementBytes", ".zarray", v2({ dtype: "|V1000000000" })],
    ["maxChunkBytes", ".zarray", v2({ shape: [1e6, 1e6], chunks: [1e6, 1e6] })],
    [
      "shard index",
      "zarr.json",
      JSON.stringify({
        zarr_format: 3,
        node_type: "array",
        shape: [1],
        data_type: "int8",
        chunk_grid: grid,
        codecs: [sharded],
      }),
    ],
    ["maxResultBytes", ".zarray", v2({ shape: [1e6, 1e6], chunks: [1, 1] })],
    ["maxMetadataBytes", "zarr.json", ""],
  ].map(([limit, name, text]) => {
    const folder = tempFolder();
    writeFileSync(join(folder, name), text);
    if (!text) truncateSync(join(folder, name), 3e9);
    return [limit, folder];
  });
  // A zip whose end record claims four billion entries, and metadata that never ends.
  const zip = join(tempFolder(), "many.zip");
  const end = Buffer.alloc(98);
  for (const [at, word] of [
    [0, 0x06064b50],
    [32, 4e9],
    [56, 0x07064b50],
    [76, 0x06054b50],
  ])
    end.writeUInt32LE(word, at);
  writeFileSync(zip, end);
  const member = gzipSync(Buffer.alloc(1 << 24, " "));
  const endless = await serveDuring(
    t,
    new Map(),
    ({ key }) =>
      key === "/zarr.json" && {
        status: 200,
        headers: { "content-encoding": "gzip" },
        body: Buffer.concat(Array(200).fill(member)),
      },
  );
  cases.push(["maxZipEntries", zip], ["maxMetadataBytes", endless.url]);

  const script = `
    import * as zarr from "zarr-wasm";
    for (const source of process.argv.slice(1))
      await zarr
        .openArray(source)
        .then((array) => array.get())
        .catch(({ code, message }) => console.log(code, message));`;
  const node = [
    process.execPath,
    "--max-old-space-size=64",
    "--wasm-max-mem-pages=1024",
    "--input-type=module",
    "-e",
    script,
  ];
  const printed = await runProgram("sh", [
    "-c",
    'ulimit -d 800000 && exec "$@"',
    "sh",
    ...node,
    ...cases.map(([, source]) => source),
  ]);
  const lines = printed.trim().split("\n");
  assert.equal(lines.length, cases.length);
  for (const [at, [limit]] of cases.entries())
    assert.match(lines[at], new RegExp(`^LIMIT_EXCEEDED .*${limit}`));
});

test("each limit can be lowered and raised", async () => {
  const folder = tempFolder();
  await runPython(
    `
    import shutil
    zarr.create_array(f"{path}/a", data=np.zeros(5000, "u1") + 1, chunks=(1000,), compressors=None)
    shutil.make_archive(f"{path}/a", "zip", f"{path}/a")`,
    folder,
  );
  const words = await zarr.createArray(new Map(), { shape: [1], dtype: "string" });
  await words.set([0], "a".repeat(200_000));
  const read = (source) => async () => (await zarr.openArray(source)).get();
  for (const [name, [low, high], action] of [
    ["maxMetadataBytes", [50, "1KB"], read(stored(v2()))],
    [
      "maxMetadataDepth",
      [128, 300],
      read(stored(v2().replace("{", `{"a": ${"[".repeat(200)}${"]".repeat(200)},`))),
    ],
    [
      "maxRank",
      [64, 100],
      read(stored(v2({ shape: Array(100).fill(1), chunks: Array(100).fill(1) }))),
    ],
    ["maxRecordDepth", [32, 40], read(stored(v2({ dtype: nested(40) })))],
    ["maxElementBytes", [99, 100], read(stored(v2({ dtype: "|V100" })))],
    ["maxChunkBytes", [99, 100], read(stored(v2({ chunks: [100] })))],
    ["maxChunkBytes", ["100KB", "1MB"], () => words.get()],
    ["maxResultBytes", [99, "1MB"], read(stored(v2({ shape: [100] })))],
    ["maxZipEntries", [5, 7], read(join(folder, "a.zip"))],
  ]) {
    zarr.configure({ limits: { [name]: low } });
    await refuses(action, "LIMIT_EXCEEDED", new RegExp(`limits.${name}`));
    zarr.configure({ limits: { [name]: high } });
    await action();
    zarr.configure({ limits: { [name]: 2 ** 31 } });
  }
});

test("names such as __proto__ are only data, as members, dimensions, fields and attributes", async () => {
  for (const name of ["__proto__", "constructor", "toString"]) {
    const own = (value) => Object.fromEntries([[name, value]]);
    const store = new Map();
    const copied = new Map();
    const saved = new Map();
    await counting(
      { path: name, shape: [4], chunks: [2], dimensionNames: [name], attrs: own({ polluted: 1 }) },
      store,
    );
    await (
      await zarr.createArray(store, {
        path: "r",
        shape: [4],
        dtype: [[name, "int8"]],
        dimensionNames: [name],
      })
    ).set(null, own(7));
    await zarr.rechunk(store, copied, { chunks: own(1) });
    const ds = await (await zarr.openDataset(copied)).sel(own([1, 3]));
    await ds.save(saved, { encoding: own({ chunks: [2] }) });
    const reopened = await zarr.openDataset(saved);
    assert.deepEqual(
      [Object.entries(reopened.sizes), Object.keys(reopened.variable(name).attrs)],
      [[[name, 2]], [name]],
    );
    assert.deepEqual(
      [
        await values(reopened.variable(name)),
        Object.entries(await reopened.variable("r").get(own(0))),
      ],
      [[1, 3], [[name, 7]]],
    );
    assert.deepEqual(
      zarr
        .dataset({ coords: own([1]) })
        .stack({ p: [name] })
        .unstack().coordNames,
      [name],
    );
    await refuses(ds.save(new Map(), { encoding: { r: own(1) } }), "INVALID_VALUE", /no encoding/);
    assert.equal({}.polluted, undefined);
  }
});

test("a time unit's scale ends where NumPy's does, in either format", async () => {
  const named = (scale) => ({
    name: "numpy.datetime64",
    configuration: { unit: "s", scale_factor: scale },
  });
  const array = await zarr.createArray(new Map(), { shape: [1], dtype: "<M8[2147483647s]" });
  assert.equal(array.dtype.scaleFactor, 2 ** 31 - 1);
  for (const scale of ["2147483648", "11111111111111111111"])
    await refuses(
      zarr.open(stored(v2({ dtype: `<M8[${scale}s]` }))),
      "INVALID_METADATA",
      /unit of time/,
    );
  const v3 = new Map([
    ["/zarr.json", encodeJson({ ...array.metadata, fill_value: 0, data_type: named(2 ** 31) })],
  ]);
  await refuses(zarr.open(v3), "INVALID_METADATA", /unit of time/);
});
