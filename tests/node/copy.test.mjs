import assert from "node:assert/strict";
import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import * as zarr from "zarr-wasm";
import {
  chunkKeys,
  count,
  counting,
  decodeText,
  encodeJson,
  isChunk,
  refuses,
  spyStore,
  tempFolder,
  values,
} from "../support/kit.mjs";
import { randomLayout, seeded } from "../support/random.mjs";
import { randomView } from "../support/views.mjs";
import { watchWorkers } from "../support/workers.mjs";

const { slice } = zarr;
const leastFor = (source, options) =>
  zarr.planRechunk(source, { ...options, maxMem: 0 }).then(
    () => 0,
    (error) => Number(/(\d+) bytes/.exec(error.message)[1]),
  );

test("any view copies to any layout, at the least budget too, with one write for each key", async () => {
  let staged = 0;
  for (let seed = 0; seed < 300; seed++) {
    const random = seeded(seed);
    const { view, cells, store } = await randomView(random, { maxSteps: 2 });
    const { shape: _, ...layout } =
      random.chance(0.2) || view.shape.length === 0
        ? {}
        : { zarrFormat: 3, ...randomLayout(random, view.shape.length) };
    const options = {
      ...layout,
      maxMem: (await leastFor(view, layout)) * random.pick([1, 1, 3, 1000]),
    };
    const target = spyStore();
    const temp = spyStore();
    const copy = await zarr.copy(view, target, { ...options, temp });
    assert.deepEqual(
      [copy.shape, await values(await zarr.openArray(target), "...")],
      [view.shape, cells.map(({ value }) => value)],
      `seed ${seed}`,
    );
    const written = target.calls("set").map(({ key }) => key);
    assert.equal(new Set(written).size, written.length);
    assert.ok(store.log.every(({ kind }) => kind.startsWith("get")));
    assert.deepEqual(
      [temp.map.size, [...target.map.keys()].filter((key) => key.includes("zarr-wasm"))],
      [0, []],
    );
    staged += temp.calls("set").length > 0;
  }
  assert.ok(staged > 10, `${staged} were staged`);
});

test("rows 0 and 9 of an array in (5, 10) chunks copy with no option", async () => {
  const { array } = await counting({ shape: [10, 10], chunks: [5, 10], shards: [10, 10] });
  const copy = await zarr.copy(array.view([[0, 9]]), new Map());
  assert.deepEqual([copy.chunks, copy.shards], [[2, 10], null]);
  assert.deepEqual(
    await values(copy),
    [...count(100)].filter((n) => n < 10 || n >= 90),
  );
});

test("a copy keeps type, fill value, attributes, names and codecs, in either format", async () => {
  const dtype = [
    ["id", "int16"],
    ["depth", "float32"],
  ];
  const fillValue = { id: -1, depth: Number.NaN };
  const store = new Map();
  const options = {
    shape: [4, 6],
    chunks: [2, 3],
    dtype,
    fillValue,
    dimensionNames: ["y", "x"],
    zarrFormat: 2,
  };
  await zarr.createArray(store, { ...options, compressor: { id: "gzip", level: 7 } });
  store.set("/.zattrs", encodeJson('{"_ARRAY_DIMENSIONS": ["y", "x"], "gain": 1.0, "gap": NaN}'));
  const source = await zarr.openArray(store);
  await source.set([1, 1], { id: 5, depth: 2.5 });
  const target = new Map();
  const v3 = await zarr.rechunk(source, target, {
    chunks: { x: -1 },
    zarrFormat: 3,
    attrs: { note: "new" },
  });
  assert.deepEqual(
    [v3.chunks, v3.dtype, v3.fillValue, v3.dimensionNames],
    [[2, 6], source.dtype, fillValue, ["y", "x"]],
  );
  assert.deepEqual(v3.attrs, { gain: 1, gap: Number.NaN, note: "new" });
  assert.match(decodeText(target.get("/zarr.json")), /"gain": 1\.0/);
  assert.deepEqual(v3.metadata.codecs.at(-1), { name: "gzip", configuration: { level: 7 } });
  assert.deepEqual(chunkKeys(target), ["/c/0/0"]);
  const back = await zarr.copy(v3.transpose(), new Map(), { zarrFormat: 2, compressor: null });
  assert.deepEqual([back.attrs._ARRAY_DIMENSIONS, back.metadata.compressor], [["x", "y"], null]);
  assert.deepEqual(
    [await back.get([1, 1]), await back.get([5, 3])],
    [{ id: 5, depth: 2.5 }, fillValue],
  );
});

test("strings and narrow floats are rechunked through stages", async () => {
  for (const [dtype, make] of [
    ["string", (at) => "é".repeat(at % 7)],
    ["float16", (at) => at % 1000],
    ["<U3", (at) => `${at % 1000}`],
  ]) {
    const source = await zarr.createArray(new Map(), { shape: [60, 60], chunks: [60, 1], dtype });
    const data = Array.from(count(3600), make);
    await source.set(null, data);
    const options = { chunks: [1, 60], maxMem: 2 * (await leastFor(source, { chunks: [1, 60] })) };
    assert.ok((await zarr.planRechunk(source, options)).stages.length > 1);
    assert.deepEqual(await values(await zarr.rechunk(source, new Map(), options)), data);
  }
});

test("absent and all-fill chunks stay absent, unless the fill value changes", async () => {
  const source = await zarr.createArray(new Map(), {
    shape: [8, 8],
    chunks: [4, 4],
    dtype: "int8",
    fillValue: 3,
    writeEmptyChunks: true,
  });
  await source.set([slice(4)], 3);
  await source.set([7, 7], 1);
  const stores = [new Map(), new Map(), new Map()];
  await zarr.rechunk(source, stores[0], { chunks: [2, 2] });
  assert.deepEqual(chunkKeys(stores[0]), ["/c/3/3"]);
  assert.deepEqual(
    await values(await zarr.copy(source, stores[1], { fillValue: 0 })),
    await values(source),
  );
  await zarr.copy(source, stores[2], { writeEmptyChunks: true });
  assert.equal(chunkKeys(stores[2]).length, 4);
});

test("where the encoding is unchanged, bytes are copied without decoding", async () => {
  for (const [layout, options, select] of [
    [{}, {}],
    [{ shards: [4, 4] }, {}],
    [{}, { chunks: [2, 2], compressor: "zstd", separator: "." }],
    [{ zarrFormat: 2, compressor: "blosc" }, { zarrFormat: 3 }],
    [{ order: "F" }, { zarrFormat: 2 }],
    [{}, {}, [slice(0, 4)]],
  ]) {
    const { array, store } = await counting({ shape: [7, 4], chunks: [2, 2], ...layout });
    const intact = await values(array, select);
    const target = new Map();
    const damaged = new Map();
    assert.deepEqual(await values(await zarr.copy(array.view(select), target, options)), intact);
    for (const key of chunkKeys(store.map)) store.map.set(key, Uint8Array.of(1, 2, 3));
    await zarr.copy(array.view(select), damaged, options);
    assert.deepEqual(
      chunkKeys(damaged).map((key) => damaged.get(key)),
      chunkKeys(target).map(() => Uint8Array.of(1, 2, 3)),
    );
  }
});

test("a delta filter on floats is not carried into other chunks, where it would round differently", async () => {
  const source = await zarr.createArray(new Map(), {
    shape: [6],
    chunks: [2],
    dtype: "float32",
    filters: ["delta"],
  });
  await source.set(null, [1e8, 1e8, 0.5, 0.25, 3, 4]);
  assert.deepEqual(
    await values(await zarr.rechunk(source, new Map(), { chunks: [6] })),
    await values(source),
  );
});

test("byte order stays in v2, and chunks that a view makes absurd are chosen afresh", async () => {
  const { array } = await counting(
    { shape: [2000, 8, 8], chunks: [1, 8, 8], dtype: ">i4", zarrFormat: 2, filters: ["delta"] },
    new Map(),
  );
  const series = await zarr.copy(array.view([null, 0, 0]), new Map());
  assert.deepEqual(
    [series.metadata.dtype, series.chunks, await series.get([-1])],
    [">i4", [2000], 1999 * 64],
  );
  const v3 = await zarr.copy(array.view([0]), new Map(), { zarrFormat: 3, dtype: "<i4" });
  assert.deepEqual(
    v3.metadata.codecs.map(({ name }) => name),
    ["bytes", "zstd"],
  );
});

test("a group is copied whole, with chunks by dimension name or by array", async () => {
  const root = await zarr.createGroup(new Map(), { attrs: { title: "t" }, zarrFormat: 2 });
  const make = async (path, shape, dimensionNames) =>
    (
      await root.createArray(path, {
        shape,
        chunks: shape.map(() => 2),
        dtype: "int32",
        dimensionNames,
      })
    ).set(null, count(shape.reduce((a, b) => a * b, 1)));
  await make("t", [6], ["time"]);
  await make("x", [4], ["x"]);
  await make("one", [], []);
  await make("deep/field", [6, 4], ["time", "x"]);
  await root.createGroup("empty", { attrs: { a: 1 } });
  await root.consolidate();
  const outer = await zarr.createGroup(spyStore());
  const progress = [];
  await outer.consolidate();
  const options = {
    path: "copy",
    zarrFormat: 3,
    chunks: { time: 3, x: [4] },
    onProgress: (step) => progress.push(step),
  };
  const copy = await zarr.rechunk(root, outer.store, options);
  assert.deepEqual([copy.attrs, (await copy.openGroup("empty")).attrs], [{ title: "t" }, { a: 1 }]);
  assert.deepEqual(progress.at(-1), { done: 8, total: 8 });
  const reopened = await zarr.openGroup(outer.store);
  outer.store.log.length = 0;
  const arrays = await Promise.all(
    ["t", "x", "one", "deep/field"].map((path) => reopened.openArray(`copy/${path}`)),
  );
  assert.deepEqual(
    [arrays.map(({ chunks }) => chunks), outer.store.log],
    [[[3], [4], [], [3, 2]], []],
  );
  assert.deepEqual(await values(arrays[3]), [...count(24)]);
  assert.deepEqual(Object.keys((await zarr.planRechunk(root, { chunks: { time: 3 } })).arrays), [
    "deep/field",
    "one",
    "t",
    "x",
  ]);
});

test("a budget that is too small is refused before any write, naming the least that works", async () => {
  const { array } = await counting({ shape: [40, 40], chunks: [40, 2] });
  const target = spyStore();
  const options = { chunks: [2, 40] };
  const least = await leastFor(array, options);
  await refuses(
    zarr.rechunk(array, target, { ...options, maxMem: least - 1 }),
    "LIMIT_EXCEEDED",
    new RegExp(`${least} bytes`),
  );
  assert.deepEqual(target.log, []);
  assert.deepEqual(await values(await zarr.rechunk(array, target, { ...options, maxMem: least })), [
    ...count(1600),
  ]);
});

test("the stored bytes in flight keep to the plan", async () => {
  const { array, store } = await counting({
    shape: [64, 4096],
    chunks: [64, 64],
    compressor: null,
  });
  const options = { chunks: [16, 4096], maxMem: 2_000_000 };
  let held = 0;
  let most = 0;
  const slow =
    (bytes) =>
    async ({ key }) => {
      if (!key.startsWith("/c/")) return;
      held += bytes;
      most = Math.max(most, held);
      await new Promise((resolve) => setTimeout(resolve, 2));
      held -= bytes;
    };
  store.before = slow(64 * 64 * 4);
  const { stages } = await zarr.planRechunk(array, options);
  await zarr.rechunk(array, spyStore(new Map(), slow(16 * 4096 * 4)), options);
  assert.ok(
    most > 64 * 64 * 4 && most <= Math.max(...stages.map((stage) => stage.transferBytes)),
    `${most}`,
  );
});

test("large copies use workers, directly and through stages", async (t) => {
  const workers = watchWorkers(t);
  const side = 6000;
  const data = new Int32Array(side * side).map((_, index) => index);
  const source = await zarr.createArray(new Map(), {
    shape: [side, side],
    chunks: [side, 30],
    dtype: "int32",
    compressor: "lz4",
  });
  await source.set(null, data);

  for (const { options, stageCount } of [
    { options: { chunks: [100, 300], shards: [200, side] }, stageCount: 1 },
    { options: { chunks: [8, side], maxMem: "64MB" }, stageCount: 2 },
  ]) {
    const { stages } = await zarr.planRechunk(source, options);
    assert.equal(stages.length, stageCount);

    // The second stage begins when an intermediate chunk is first read.
    let messagesOfFirstStage;
    const temp = spyStore(new Map(), ({ kind, key }) => {
      if (kind.startsWith("get") && isChunk(key)) messagesOfFirstStage ??= workers.messages;
    });
    workers.messages = 0;
    const copy = await zarr.rechunk(source, new Map(), { ...options, temp });
    assert.ok(workers.messages > 0, "no worker was used");
    if (stageCount === 2) {
      assert.ok(messagesOfFirstStage > 0, "the first stage used no worker");
      assert.ok(workers.messages > messagesOfFirstStage, "the second stage used no worker");
    }
    const copied = (await copy.get(null, { raw: true })).data;
    assert.ok(Buffer.from(data.buffer).equals(copied), "the copy has wrong values");
  }
});

test("a large copy is planned with workers, or with more reads in a small budget", async (t) => {
  zarr.configure({ workers: 2 });
  t.after(() => zarr.configure({ workers: undefined }));
  const { array } = await counting(
    { shape: [2000, 3000], chunks: [2000, 30], compressor: "lz4" },
    new Map(),
  );
  for (const [options, staged] of [
    [{ chunks: [100, 300], shards: [200, 3000] }, false],
    [{ chunks: [8, 3000], maxMem: "24MB" }, true],
  ]) {
    const { stages } = await zarr.planRechunk(array, options);
    assert.ok(staged ? stages.length > 1 || stages[0].reads > 100 : stages[0].workers > 0);
    assert.deepEqual(
      (await (await zarr.rechunk(array, new Map(), options)).get()).data,
      count(6e6),
    );
  }
});

test("a bare shape is planned, however large, within every limit", async () => {
  for (const [shape, from, chunks, maxMem] of [
    [[176, 226, 55115], [20, 20, 55115], [80, 60, 365], 1e13],
    [[1e6, 1e6], [1e6, 1], [1, 1e6], 256e6],
    [[25_000, 1e5, 1e5], [1, 2000, 2000], [25_000, 10, 10], 2e9],
  ]) {
    const plan = await zarr.planRechunk(
      { shape, chunks: from, dtype: "float32" },
      { chunks, maxMem },
    );
    assert.deepEqual(JSON.parse(JSON.stringify(plan)), plan);
    assert.ok(plan.peakBytes <= maxMem && plan.tempBytes > 0 === plan.stages.length > 1);
    const bytes = (lengths) =>
      lengths.reduce((all, length, axis) => all * Math.min(length, shape[axis]), 4);
    assert.ok(
      plan.stages.every((stage) => bytes(stage.block) < 2 ** 31 && bytes(stage.chunks) > 1e5),
      JSON.stringify(plan.stages),
    );
  }
  const source = { shape: [1e5, 1e5], chunks: [100, 100], dtype: "float32" };
  await refuses(
    zarr.planRechunk(source, { shards: [1e5, 1e5], maxMem: 1e13 }),
    "LIMIT_EXCEEDED",
    /smaller chunks or shards/,
  );
});

test("a copy onto its own source is refused, under any name", async () => {
  const folder = tempFolder();
  const group = await zarr.createGroup(join(folder, "g"));
  const { array } = await counting({ shape: [4], chunks: [2], path: "a" }, group.store);
  symlinkSync(join(folder, "g"), join(folder, "link"));
  const wrapper = spyStore();
  for (const method of ["get", "set", "delete", "list"])
    wrapper[method] = group.store[method].bind(group.store);
  for (const [source, target, path] of [
    [array, join(folder, "g/a/")],
    [array.view([slice(2)]), join(folder, "g")],
    [array, join(folder, "link"), "a"],
    [array, join(folder, "g/a/c")],
    [group, group.store, "inner"],
    [array, wrapper, "a"],
    [array, wrapper],
  ])
    await refuses(
      zarr.copy(source, target, { path, overwrite: true }),
      "INVALID_VALUE",
      /overlaps the source/,
    );
  await refuses(
    zarr.copy(group, new Map(), { temp: join(folder, "g/temp") }),
    "INVALID_VALUE",
    /overlaps/,
  );
  assert.deepEqual(
    await values(await zarr.copy(array, group.store, { path: "ab" })),
    await values(array),
  );
});

test("what is in the way, or makes no sense, is refused", async () => {
  const { array } = await counting({ shape: [4], chunks: [2], dimensionNames: ["x"] });
  const { store } = await counting({ shape: [9], chunks: [1] });
  await refuses(zarr.copy(array, store), "ALREADY_EXISTS");
  await refuses(zarr.copy(array, store, { resume: true }), "ALREADY_EXISTS");
  await refuses(zarr.rechunk(array, new Map(), {}), "INVALID_VALUE", /needs chunks/);
  await refuses(zarr.rechunk(array, new Map(), { chunks: { y: 1 } }), "INVALID_VALUE", /"y"/);
  await refuses(zarr.rechunk(array, new Map(), { chunks: [0] }), "INVALID_VALUE", /chunks/);
  await refuses(zarr.copy(array, new Map(), { chunk: [1] }), "INVALID_VALUE", /no option "chunk"/);
  await refuses(zarr.copy(array, new Map(), { compressor: "nonsense" }), "UNSUPPORTED", /nonsense/);
  await refuses(
    zarr.copy(array, new Map(), { dtype: "int8" }),
    "INVALID_VALUE",
    /keeps its shape and dtype/,
  );
  await refuses(zarr.copy(array, { get() {} }), "READ_ONLY");
  await zarr.copy(array, store, { overwrite: true });
  assert.deepEqual(chunkKeys(store.map), ["/c/0", "/c/1"]);
});
