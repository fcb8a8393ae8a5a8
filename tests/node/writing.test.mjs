import assert from "node:assert/strict";
import { existsSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import * as zarr from "zarr-wasm";
import {
  chunkKeys,
  count,
  counting,
  filesIn,
  isChunk,
  pause,
  refuses,
  runPython,
  spyStore,
  tempFolder,
  values,
} from "../support/kit.mjs";
import { everyPoint, Model, resolve, toSelection } from "../support/model.mjs";
import { randomLayout, randomSelection, seeded } from "../support/random.mjs";

test("random sequences of set, resize and append match a naive model", async () => {
  for (let seed = 0; seed < 200; seed++) {
    const random = seeded(seed);
    const layout = randomLayout(random, random.int(1, 3));
    const [dtype, fill, make] = random.pick([
      ["int16", -1, (n) => n],
      ["float16", 0, (n) => n / 2],
      ["string", "-", (n) => "é".repeat(n % 5)],
    ]);
    const store = new Map();
    const array = await zarr.createArray(store, { ...layout, dtype, fillValue: fill });
    const model = new Model(layout.shape, fill);
    const some = (length) =>
      random.list(length, () => (random.chance(0.3) ? fill : make(random.int(1, 999))));
    for (let step = 0; step < 15; step++) {
      const action = random.pick(["set", "set", "scalar", "resize", "append"]);
      if (action === "resize") {
        model.resize(model.shape.map(() => random.int(0, 9)));
        await array.resize(model.shape);
      } else if (action === "append") {
        const axis = random.int(0, model.shape.length - 1);
        const shape = model.shape.with(axis, random.int(0, 3));
        const points = everyPoint(shape).map((point) =>
          point.with(axis, point[axis] + model.shape[axis]),
        );
        const data = some(points.length);
        model.resize(model.shape.with(axis, model.shape[axis] + shape[axis]));
        model.set(points, data);
        assert.deepEqual(await array.append({ data, shape }, { axis }), model.shape);
      } else {
        const entries = randomSelection(random, model.shape);
        const { points } = resolve(entries, model.shape);
        const data = action === "set" ? some(points.length) : Array(points.length).fill(some(1)[0]);
        model.set(points, data);
        await array.set(toSelection(entries), action === "set" ? data : (data[0] ?? fill));
      }
      const where = JSON.stringify({ seed, step, action, layout });
      assert.deepEqual(await values(await zarr.openArray(store)), model.get(), where);
      const unit = array.shards ?? array.chunks;
      const holding = everyPoint(model.shape).filter((point) => model.get([point])[0] !== fill);
      const expected = new Set(
        holding.map((point) => point.map((at, axis) => Math.floor(at / unit[axis])).join()),
      );
      assert.deepEqual(
        new Set(chunkKeys(store).map((key) => key.match(/\d+/g).join())),
        expected,
        where,
      );
    }
  }
});

test("values broadcast as in NumPy", async () => {
  const { array } = await counting({ shape: [2, 3], chunks: [1, 2] });
  for (const [value, expected] of [
    [7, [7, 7, 7, 7, 7, 7]],
    [
      [1, 2, 3],
      [1, 2, 3, 1, 2, 3],
    ],
    [{ data: Float64Array.of(1, 2), shape: [2, 1] }, [1, 1, 1, 2, 2, 2]],
    [{ data: [4n, 5n, 6n], shape: [1, 1, 3] }, [4, 5, 6, 4, 5, 6]],
  ]) {
    await array.set(null, value);
    assert.deepEqual(await values(array), expected);
  }
});

test("a value that does not fit is refused before anything is written", async () => {
  const scaled = { filters: [{ id: "fixedscaleoffset", scale: 10, offset: 0, astype: "|u1" }] };
  for (const [dtype, value, message, more] of [
    ["uint8", [1, 2, 3, 300], /300 does not fit in uint8/],
    ["uint8", Int8Array.of(1, 2, 3, -1), /-1/],
    ["int32", [1, 2, 3, 1.5], /1\.5/],
    ["int32", Number.NaN, /NaN/],
    ["int64", 2n ** 63n, /9223372036854775808/],
    ["bool", Uint8Array.of(0, 1, 1, 2), /2 does not fit in bool/],
    ["float32", 1e39, /float32/],
    ["float8_e4m3fn", 500, /float8_e4m3fn/],
    ["float64", [1, 2, 3, "4"], /"4"/],
    ["float64", undefined, /undefined/],
    [
      "float64",
      [
        [1, 2],
        [3, 4],
      ],
      /\[1, 2\]/,
    ],
    ["<U2", ["a", "b", "c", "abc"], /"abc".*2 characters/],
    ["|S2", "é!", /2 bytes/],
    ["string", ["a", "b", "c", "\ud800"], /surrogate/],
    ["|V2", Uint8Array.of(1), /2 bytes/],
    ["<M8[D]", new Date(1000), /whole number/],
    ["uint8", [1, 2, 3], /shape \[3\] does not fit a selection of shape \[4\]/],
    ["uint8", { data: [1, 2, 3], shape: [4] }, /has 3 elements/],
    ["uint8", { data: [1, 2, 3, 4], shape: [2, 2] }, /\[2, 2\]/],
    ["float32", [1, 2, 3, 26], /260.* does not fit in uint8/, scaled],
    ["float32", [1, 2, Number.NaN, 4], /4\.0 would read back as NaN/, { filters: ["delta"] }],
    [
      "float32",
      [1, 2, 1e36, 4],
      /4\.0 would read back as 0/,
      { filters: ["delta"], fillValue: 1e36 },
    ],
  ]) {
    const store = new Map();
    const array = await zarr.createArray(store, { shape: [4], chunks: [2], dtype, ...more });
    await refuses(array.set(null, value), "INVALID_VALUE", message);
    assert.deepEqual(chunkKeys(store), [], dtype);
  }
});

test("creating writes only metadata, and bad options write nothing", async () => {
  const store = new Map();
  for (const [options, code, message] of [
    [{ chunks: [0] }, "INVALID_VALUE", /chunks/],
    [{ chunks: [3], shards: [4] }, "INVALID_VALUE", /does not divide/],
    [{ chunkShape: [2] }, "INVALID_VALUE", /no option "chunkShape"/],
    [{ fillValue: 256 }, "INVALID_VALUE", /fillValue: 256/],
    [{ dimensionNames: ["a", "b"] }, "INVALID_VALUE", /dimensionNames/],
    [{ compressor: { id: "zstd", level: 99 } }, "INVALID_VALUE", /level/],
    [{ compressor: { id: "blosc", level: 3 } }, "INVALID_VALUE", /no setting "level".*clevel/],
    [
      { dtype: "float32", fillValue: Number.NaN, filters: [{ id: "astype", encode_dtype: "<i2" }] },
      "INVALID_VALUE",
      /fill value NaN/,
    ],
    [{ compressor: "bz2" }, "UNSUPPORTED", /not written/],
    [{ compressor: "squeeze" }, "UNSUPPORTED", /squeeze/],
    [{ dtype: "int128" }, "UNSUPPORTED", /int128/],
    [{ shards: [4], zarrFormat: 2 }, "UNSUPPORTED", /no shards/],
    [{ path: "a/zarr.json" }, "INVALID_VALUE", /own files/],
    [{ path: "a/../../b" }, "INVALID_VALUE", /cannot leave/],
    [
      { shape: [1e5, 1e5], chunks: [5e4, 5e4], compressor: "blosc" },
      "LIMIT_EXCEEDED",
      /chunks of \[25000, 25000\] would fit/,
    ],
  ]) {
    await refuses(
      zarr.createArray(store, { shape: [8], dtype: "uint8", ...options }),
      code,
      message,
    );
  }
  assert.equal(store.size, 0);
  await zarr.createArray(store, { path: "a/b", shape: [8], dtype: "uint8", fillValue: 3 });
  assert.deepEqual([...store.keys()].sort(), ["/a/b/zarr.json", "/a/zarr.json", "/zarr.json"]);
  await refuses(zarr.createGroup(store, { path: "a/b/c" }), "ALREADY_EXISTS", /is an array/);
  await refuses(zarr.createGroup({ get() {} }), "READ_ONLY");
});

test("an existing node needs overwrite, which leaves none of its data behind", async () => {
  const { store } = await counting({ shape: [4], chunks: [2], attrs: { a: 1 }, zarrFormat: 2 });
  const options = { shape: [4], chunks: [2], dtype: "int32", zarrFormat: 2 };
  await refuses(
    zarr.createArray(store, { ...options, zarrFormat: 3 }),
    "ALREADY_EXISTS",
    /overwrite/,
  );
  store.map.delete("/.zarray");
  await refuses(zarr.createArray(store, options), "ALREADY_EXISTS", /chunks such as/);
  const array = await zarr.createArray(store, { ...options, overwrite: true });
  assert.deepEqual([await values(array), array.attrs], [[0, 0, 0, 0], {}]);
  await array.set(null, 1);
  await zarr.createGroup(store, { overwrite: true });
  assert.deepEqual([...store.map.keys()], ["/zarr.json"]);
  await refuses(array.set(null, 1), "NOT_FOUND");

  const racers = await Promise.allSettled(
    [1, 2, 3].map(() => zarr.createArray(store, { ...options, path: "x/y" })),
  );
  assert.equal(racers.filter(({ status }) => status === "fulfilled").length, 1);
});

test("overwrite does not empty a folder that is not Zarr's", async () => {
  const folder = tempFolder();
  writeFileSync(join(folder, "thesis.txt"), "years of work");
  await zarr.createArray(folder, { shape: [1], dtype: "bool", overwrite: true });
  assert.deepEqual(filesIn(folder), ["thesis.txt", "zarr.json"]);
});

test("delete removes a node and its folders, and nothing beside it", async () => {
  const folder = tempFolder();
  const root = await zarr.createGroup(folder);
  for (const path of ["a/x", "ab"])
    await (await root.createArray(path, { shape: [1], dtype: "int8" })).set(null, 1);
  await refuses(root.delete("ab/c"), "NOT_FOUND", /inside an array/);
  await root.delete("a");
  assert.deepEqual(
    [filesIn(folder), existsSync(join(folder, "a"))],
    [["ab/c/0", "ab/zarr.json", "zarr.json"], false],
  );
  await refuses(root.delete("a"), "NOT_FOUND");
  await refuses(root.delete("/"), "INVALID_VALUE", /group itself/);
});

test("a chunk that is fully overwritten is not read, and a shard is written once", async () => {
  for (const layout of [{ chunks: [2, 2] }, { chunks: [2, 2], shards: [4, 4] }]) {
    const { array, store } = await counting({ shape: [7, 5], ...layout });
    await array.set([zarr.slice(null, null, -1), [4, 3, 2, 1, 0]], count(35));
    assert.deepEqual([store.calls("get"), store.calls("getRange")], [[], []]);
    assert.deepEqual(
      store
        .calls("set")
        .map(({ key }) => key)
        .sort(),
      chunkKeys(store.map),
    );
    store.log.length = 0;
    await array.set([[0, 0], zarr.slice(2)], 5);
    assert.deepEqual([store.calls("get").length, store.calls("set").length], [1, 1]);
  }
});

test("chunks of only the fill value are left out or removed, by their bits", async () => {
  for (const [dtype, fillValue, other] of [
    ["float32", Number.NaN, 0],
    ["float64", 0, -0],
    [[["a", "<f2"]], { a: 1 }, { a: 2 }],
  ]) {
    const store = new Map();
    const array = await zarr.createArray(store, { shape: [4], chunks: [2], dtype, fillValue });
    await array.set(null, [other, fillValue, fillValue, fillValue]);
    assert.deepEqual(chunkKeys(store), ["/c/0"]);
    await array.set([0], fillValue);
    assert.deepEqual(chunkKeys(store), []);
    await (await zarr.openArray(store, { writeEmptyChunks: true })).set([3], fillValue);
    assert.deepEqual(chunkKeys(store), ["/c/1"]);
  }
});

test("a store without delete gets fill values written instead", async () => {
  const store = { ...spyStore(), delete: undefined };
  const { array } = await counting({ shape: [2] }, store);
  await array.set(null, -1);
  assert.deepEqual(await values(array), [-1, -1]);
});

test("stored bytes are not views of the value or of wasm memory", async () => {
  const store = new Map();
  const data = count(4);
  const array = await zarr.createArray(store, {
    shape: [8],
    chunks: [4],
    dtype: "int32",
    compressor: null,
  });
  await array.set([zarr.slice(4)], data);
  data.fill(9);
  await array.set([zarr.slice(4, 8)], data);
  assert.deepEqual(await values(array), [0, 1, 2, 3, 9, 9, 9, 9]);
});

test("dates, complex numbers, byte strings and 0-d arrays round-trip", async () => {
  for (const [dtype, value, expected = value] of [
    ["<M8[s]", new Date("2020-01-01T00:00:01Z"), 1577836801n],
    ["<M8[M]", new Date("1969-11-01"), -2n],
    ["complex64", [1.5, -2]],
    ["bytes", Uint8Array.of(0, 255)],
    ["string", "\ufeffa\0"],
    ["uint64", 2n ** 64n - 1n],
    ["bool", true],
  ]) {
    const array = await zarr.createArray(new Map(), { shape: [], dtype });
    await array.set([], value);
    assert.deepEqual(await array.get(), expected);
  }
});

test("deleting a link leaves what it points at", async () => {
  const inside = tempFolder();
  const outside = tempFolder();
  await zarr.createGroup(outside);
  symlinkSync(outside, join(inside, "link"));
  await (await zarr.createGroup(inside)).delete("link");
  assert.deepEqual([filesIn(inside), filesIn(outside)], [["zarr.json"], ["zarr.json"]]);
});

test("deleting or overwriting a group waits for writes below it, and leaves no chunks", async () => {
  for (const remove of [
    (root) => root.delete("p"),
    (root) => root.createGroup("p", { overwrite: true }),
  ]) {
    const store = spyStore(new Map(), ({ key }) => pause(isChunk(key) ? 10 : 0));
    const root = await zarr.createGroup(store);
    const array = await root.createArray("p/a", { shape: [200], chunks: [1], dtype: "int8" });
    await Promise.all([array.set(null, 1), pause(5).then(() => remove(root))]);
    assert.deepEqual(chunkKeys(store.map), []);
  }
});

test("a handle on an array that has been replaced neither misreads nor miswrites it", async () => {
  const folder = tempFolder();
  const old = await zarr.createArray(folder, { shape: [4], chunks: [2], dtype: "int32" });
  await runPython(
    "zarr.create_array(path, shape=(4,), chunks=(4,), dtype='i4', overwrite=True)",
    folder,
  );
  await old.set(null, [1, 2, 3, 4]);
  assert.deepEqual(await values(await zarr.openArray(folder)), [1, 2, 3, 4]);
  await (
    await zarr.createArray(folder, { shape: [4], chunks: [2], dtype: "float32", overwrite: true })
  ).set(null, 1);
  for (const use of [() => old.get(), () => old.set(null, 2)])
    await refuses(use, "NOT_FOUND", /replaced/);
  await old.refresh();
  assert.deepEqual(await values(old), [1, 1, 1, 1]);
});

test("filters that round leave the fill value alone", async () => {
  for (const filter of [
    { id: "bitround", keepbits: 2 },
    { id: "quantize", digits: -2 },
  ]) {
    const array = await zarr.createArray(new Map(), {
      shape: [2],
      dtype: "float32",
      fillValue: -9999,
      filters: [filter],
    });
    await array.set([0], 1024);
    assert.deepEqual(await values(array), [1024, -9999]);
  }
});

test("a damaged .zmetadata does not fail an edit, and consolidate repairs it", async () => {
  const store = new Map();
  const array = await zarr.createArray(store, {
    path: "a",
    shape: [0],
    dtype: "int8",
    zarrFormat: 2,
  });
  store.set("/.zmetadata", new Uint8Array());
  await array.append(1);
  await (await zarr.openGroup(store, { consolidated: false })).consolidate();
  assert.deepEqual((await (await zarr.openGroup(store)).openArray("a")).shape, [1]);
});
