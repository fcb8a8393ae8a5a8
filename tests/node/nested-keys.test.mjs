// v2 arrays whose chunks are nested, although their metadata declares no separator.
import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";
import * as zarr from "zarr-wasm";
import { root } from "../../scripts/shell.mjs";
import { chunkKeys, count, encodeJson, spyStore, tempFolder, values } from "../support/kit.mjs";

/** A 4 × 4 array of fill value 9, of whose four chunks the last two are stored. */
function legacyFiles(separator, { prefix = "/", ...metadata } = {}) {
  const layout = { zarr_format: 2, shape: [4, 4], chunks: [2, 2], dtype: "|u1", fill_value: 9 };
  return new Map([
    [`${prefix}.zarray`, encodeJson({ ...layout, order: "C", compressor: null, ...metadata })],
    [`${prefix}.zattrs`, encodeJson({ _ARRAY_DIMENSIONS: ["y", "x"] })],
    [`${prefix}1${separator}0`, Uint8Array.of(1, 2, 5, 6)],
    [`${prefix}1${separator}1`, Uint8Array.of(3, 4, 7, 8)],
  ]);
}
const CELLS = [9, 9, 9, 9, 9, 9, 9, 9, 1, 2, 3, 4, 5, 6, 7, 8];

function inFolder(files) {
  const folder = tempFolder();
  for (const [key, bytes] of files) {
    mkdirSync(dirname(join(folder, key)), { recursive: true });
    writeFileSync(join(folder, key), bytes);
  }
  return folder;
}

const listings = (store) => store.log.filter(({ kind }) => kind === "list").length;
const verify = (source) =>
  new Promise((resolve) => {
    const done = (error, out) => resolve({ code: error?.code ?? 0, out });
    execFile(join(root, "dist/cli.js"), ["verify", source], done);
  });

test("nested chunks are read from any store that can list, by every kind of read", async () => {
  const files = legacyFiles("/");
  const withNull = legacyFiles("/", { dimension_separator: null });
  for (const source of [files, withNull, spyStore(files), inFolder(files)]) {
    const open = (options) => zarr.openArray(source, options);
    assert.deepEqual(await values(await open()), CELLS);
    assert.equal(await (await open()).get([3, 3]), 8);
    assert.deepEqual(await values((await open()).transpose(), [0]), [9, 9, 1, 5]);
    const cached = await open({ cache: new zarr.ChunkCache({ maxBytes: 1000 }) });
    assert.deepEqual([await values(cached), await values(cached)], [CELLS, CELLS]);
    const sparse = await open();
    assert.equal(await sparse.get([0, 0]), 9);
    assert.deepEqual(await values(sparse), CELLS);
  }
});

test("workers that fetch for themselves find nested chunks too", async () => {
  const length = 1 << 20;
  const layout = { shape: [4, length], chunks: [1, length], dtype: "int32", zarrFormat: 2 };
  const folder = tempFolder();
  const written = await zarr.createArray(folder, { ...layout, separator: "/", fillValue: -1 });
  await written.set([zarr.slice(1, 4)], count(3 * length));
  const document = { ...written.metadata, dimension_separator: undefined };
  writeFileSync(join(folder, ".zarray"), encodeJson(document));
  const array = await zarr.openArray(folder);
  assert.deepEqual(await values(array, [null, 5]), [-1, 5, length + 5, 2 * length + 5]);
});

test("a flat array is listed once, and only on a miss before any chunk is found", async () => {
  const store = spyStore(legacyFiles("."));
  const array = await zarr.openArray(store);
  assert.equal(await array.get([3, 3]), 8);
  assert.deepEqual(await values(array), CELLS);
  assert.deepEqual([listings(store), store.calls("get").length], [0, 5]);
  const other = await zarr.openArray(store);
  assert.deepEqual([await other.get([0, 0]), await other.get([0, 3])], [9, 9]);
  assert.equal(listings(store), 1);

  const declared = spyStore(legacyFiles("/", { dimension_separator: "." }));
  assert.equal(await (await zarr.openArray(declared)).get([3, 3]), 9);
  assert.equal(listings(declared), 0);
});

test("set, append and resize keep to the keys that the array has", async () => {
  for (const separator of ["/", "."]) {
    const files = legacyFiles(separator);
    const open = () => zarr.openArray(files);
    await (await open()).set([zarr.slice(1, 3), 0], 0);
    await (await open()).append([1, 1, 1, 1]);
    await (await open()).resize([5, 1]);
    await (await open()).resize([5, 3]);
    assert.deepEqual(
      await values(await open()),
      [9, 0, 0, 5, 1].flatMap((cell) => [cell, 9, 9]),
    );
    assert.deepEqual(
      chunkKeys(files),
      [0, 1, 2].map((row) => `/${row}${separator}0`),
    );
  }
});

test("copies and saves take the nested chunks, and a dataset is written among them", async () => {
  for (const options of [{}, { zarrFormat: 3 }, { chunks: [4, 1] }]) {
    const target = new Map();
    await zarr.copy(await zarr.openArray(legacyFiles("/")), target, options);
    assert.deepEqual(await values(await zarr.openArray(target)), CELLS);
  }
  const files = legacyFiles("/", { prefix: "/v/" }).set("/.zgroup", encodeJson({ zarr_format: 2 }));
  const warnings = [];
  const onWarning = (warning) => warnings.push(warning);
  const copied = await zarr.copy(await zarr.openGroup(files), new Map(), { onWarning });
  assert.deepEqual([await values(await copied.openArray("v")), warnings], [CELLS, []]);
  const saved = await (await zarr.openDataset(files)).save(new Map());
  assert.deepEqual(await values(await saved.openArray("v")), CELLS);

  const row = zarr.dataset({
    variables: { v: { dims: ["y", "x"], shape: [1, 4], data: count(4) } },
  });
  await row.save(files, { region: { y: zarr.slice(2, 3) } });
  await row.save(files, { appendDim: "y" });
  const cells = await values(await zarr.openArray(files, { path: "v" }));
  assert.deepEqual(cells.slice(8), [0, 1, 2, 3, 5, 6, 7, 8, 0, 1, 2, 3]);
  assert.deepEqual(chunkKeys(files), ["/v/1/0", "/v/1/1", "/v/2/0", "/v/2/1"]);
});

test("verify decodes nested chunks, and reports every key that it cannot place", async () => {
  const damaged = await verify(inFolder(legacyFiles("/").set("/0/1", Uint8Array.of(1))));
  assert.match(damaged.out, /^CORRUPT_CHUNK: \S+\/0\/1.*\nchecked 3 objects in 1 array: 1 damaged/);

  const extra = legacyFiles(".").set("/7.0", new Uint8Array(4)).set("/notes.txt", new Uint8Array());
  const noted = await verify(inFolder(extra));
  assert.equal(noted.code, 0);
  assert.match(noted.out, /^note: \S+\/7\.0 lies beyond.*\nnote: \S+\/notes\.txt is not a chunk\n/);

  for (const key of ["/0/0", "/0.0.0", "/c/0/0", "/00.0"]) {
    const { code, out } = await verify(inFolder(legacyFiles(".").set(key, new Uint8Array(4))));
    assert.equal(code, 1);
    assert.ok(out.includes(`${key} is named like a chunk`), out);
  }
});

/** A store with a chunk in each of a million rows, whose listing counts the keys that it gives. */
function hugeStore(separator) {
  const files = legacyFiles(separator, { shape: [2e6, 4] });
  const store = { listedCount: 0, get: (key) => files.get(key) };
  store.list = async function* (prefix) {
    for (let row = 1; row < (prefix === "/" ? 1e6 : 2); row++) {
      store.listedCount++;
      if (prefix !== "/") yield `${prefix}0`;
      else yield separator === "/" ? `/${row}/` : `/${row}.0`;
    }
  };
  return store;
}

test("only the first of a million chunks are listed, also through a cache", async () => {
  for (const separator of ["/", "."]) {
    for (const wrap of [(store) => store, (store) => new zarr.CachedStore(store, new Map())]) {
      const store = hugeStore(separator);
      const array = await zarr.openArray(wrap(store));
      assert.deepEqual([await array.get([0, 0]), await array.get([3, 3])], [9, 8]);
      assert.ok(store.listedCount <= 1001, `${store.listedCount} keys were listed`);
    }
  }
});

test("a read whose listing fails asks for the nested key instead", async () => {
  for (const separator of ["/", "."]) {
    const store = spyStore(legacyFiles(separator), ({ kind }) => {
      if (kind === "list") throw new Error("listing is forbidden");
    });
    const array = await zarr.openArray(store);
    assert.equal(await array.get([0, 0]), 9);
    assert.deepEqual(await values(array), CELLS);
  }
});

test("a sparse array that was cached without being listed reads offline", async () => {
  const store = spyStore(legacyFiles("."));
  const cached = new zarr.CachedStore(store, new Map());
  const online = await zarr.openArray(cached);
  await online.get([3, 3]);
  await online.get();
  assert.equal(listings(store), 0);
  store.before = () => {
    throw new Error("offline");
  };
  const offline = await zarr.openArray(cached);
  assert.equal(await offline.get([0, 0]), 9);
  assert.deepEqual(await values(offline), CELLS);
});

function datasetFiles(separator) {
  const files = new Map([
    ...legacyFiles(separator, { prefix: "/v/" }),
    ...legacyFiles(separator, { prefix: "/w/" }),
  ]);
  return files.set("/.zgroup", encodeJson({ zarr_format: 2 }));
}

const squareOf = (dims) => ({ dims, shape: [4, 4], data: count(16) });

test("a region lists only the arrays that it writes, and those once", async () => {
  const store = spyStore(datasetFiles("."));
  await zarr.dataset({ variables: { v: squareOf(["y", "x"]) } }).save(store, { region: "auto" });
  const listed = store.log.filter(({ kind, key }) => kind === "list" && key !== "/");
  assert.deepEqual(
    listed.map(({ key }) => key),
    ["/v/"],
  );
});

test("a cut-short append is completed under the keys that its arrays have", async () => {
  const files = datasetFiles("/").set("/v/.zattrs", encodeJson({ _ARRAY_DIMENSIONS: ["t", "x"] }));
  const variables = { v: squareOf(["t", "x"]), w: squareOf(["y", "x"]) };
  let cut;
  const store = spyStore(files, ({ kind, key }) => {
    if (kind === "set" && key.startsWith("/w/0")) cut ??= new Map(files);
  });
  await zarr.dataset({ variables }).save(store, { appendDim: "t" });
  await (await zarr.openGroup(cut)).consolidate();
  assert.deepEqual(await values(await zarr.openArray(cut, { path: "w" })), [...count(16)]);
});

test("nested keys are found in a store that lists its keys without the first slash", async () => {
  const metadata = { zarr_format: 2, shape: [1, 1], chunks: [1, 1], dtype: "|u1", fill_value: 0 };
  const entries = new Map([
    ["/.zarray", Buffer.from(JSON.stringify({ ...metadata, compressor: null }))],
    ["/0/0", Uint8Array.of(7)],
  ]);
  const store = {
    get: (key) => entries.get(key),
    list: (prefix) =>
      [...entries.keys()].filter((key) => key.startsWith(prefix)).map((key) => key.slice(1)),
  };
  const array = await zarr.openArray(store);
  assert.equal(await array.get([0, 0]), 7);
});
