// Editing a dataset, its fields and rows, and putting new variables into a saved one.
import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import * as zarr from "zarr-wasm";
import { describe, listed } from "../support/datasets.mjs";
import { count, refuses, spyStore, tempFolder, values } from "../support/kit.mjs";

const { slice } = zarr;

function grid(lat = [10, 20]) {
  return zarr.dataset({
    variables: { t: { dims: ["lat", "lon"], data: count(6, Float32Array), attrs: { units: "K" } } },
    coords: { lat, lon: [0, 1, 2] },
  });
}

async function stored(ds, options, store = spyStore()) {
  await ds.save(store, options);
  if (store.log) store.log.length = 0;
  return { ds: await zarr.openDataset(store), store };
}

test("a dataset is the same in whatever order its variables are given", async () => {
  const variables = [
    ["cube", { dims: ["x", "y", "z"], data: count(24) }],
    ["plane", { dims: ["y", "z"], data: count(12) }],
    ["line", { dims: ["z"], data: count(4) }],
  ];
  for (const entries of [variables, variables.toReversed()]) {
    const ds = zarr.dataset({ variables: Object.fromEntries(entries) });
    assert.deepEqual(ds.variable("cube").shape, [2, 3, 4]);
  }
  const unsettled = { variables: Object.fromEntries(variables.slice(0, 2)) };
  await refuses(
    () => zarr.dataset(unsettled),
    "INVALID_VALUE",
    /"cube" needs dims, shape and data/,
  );
});

test("editing reads nothing, and leaves the dataset that it starts from as it was", async () => {
  const { ds, store } = await stored(grid());
  store.log.length = 0;
  const edited = ds
    .assign({ twin: ds.variable("t") })
    .assignCoords({ lon: [5, 6, 7], run: { dims: [], data: 3 } })
    .rename({ lat: "y", t: "heat" })
    .expandDims("run")
    .drop("twin");
  assert.deepEqual(store.log, []);
  assert.deepEqual(await describe(edited), {
    heat: { dims: ["run", "y", "lon"], values: [0, 1, 2, 3, 4, 5] },
    y: { dims: ["y"], values: [10, 20] },
    lon: { dims: ["lon"], values: [5, 6, 7] },
    run: { dims: ["run"], values: [3] },
  });
  assert.deepEqual(await describe(ds), await describe(grid()));
});

test("an edit that would make no dataset is refused", async () => {
  const ds = grid();
  const stacked = ds.stack({ px: ["lat", "lon"] });
  const cases = [
    [() => ds.assign({ u: { dims: ["lat"], data: [1, 2, 3] } }), /"u" needs dims, shape/],
    [
      () =>
        ds.assign({
          u: grid()
            .isel({ lon: [0] })
            .variable("t"),
        }),
      /"lon" differs.*shapes/,
    ],
    [() => ds.assign({ lat: { dims: ["lon"], data: [1, 2, 3] } }), /"lat" is a dimension/],
    [() => ds.assign([]), /assign takes an object/],
    [() => ds.rename({ lat: "lon" }), /would both be named "lon"/],
    [() => ds.rename({ t: "" }), /needs a new name/],
    [() => ds.expandDims("lat"), /cannot be a new dimension/],
    [() => stacked.drop("lat"), /can only be dropped together/],
    [() => stacked.assignCoords({ px: count(6) }), /unstack it first/],
  ];
  for (const [edit, message] of cases) await refuses(edit, "INVALID_VALUE", message);
  await refuses(() => ds.drop("u"), "INVALID_SELECTION", /no variable "u"/);
  await refuses(() => ds.rename({ u: "v" }), "INVALID_SELECTION", /no variable or dimension "u"/);
});

test("names may be swapped, and a renamed stack still unstacks and saves", async () => {
  const swapped = grid().rename({ lat: "lon", lon: "lat" });
  assert.deepEqual(
    [swapped.variable("t").dims, await listed(swapped, "lon")],
    [
      ["lon", "lat"],
      [10, 20],
    ],
  );
  const renamed = grid()
    .stack({ px: ["lat", "lon"] })
    .rename({ px: "cell", lat: "y" });
  const { ds } = await stored(renamed);
  assert.deepEqual(await describe(ds.unstack()), await describe(grid().rename({ lat: "y" })));
});

test("a variable from a dataset with other labels is refused when it is read or saved", async () => {
  const flipped = grid().assign({ u: grid([20, 10]).variable("t") });
  const message = /"lat" differs between the dataset and "t": its element 0 is 10 in one, and 20/;
  await refuses(flipped.variable("u").get(), "INVALID_VALUE", message);
  const target = new Map();
  await refuses(flipped.save(target), "INVALID_VALUE", message);
  assert.equal(target.size, 0);

  const sorted = await grid([20, 10]).sortBy("lat");
  assert.deepEqual(
    await listed(grid().assign({ u: sorted.variable("t") }), "u"),
    [3, 4, 5, 0, 1, 2],
  );
  const byPosition = { dims: ["lat", "lon"], data: grid([20, 10]).variable("t") };
  assert.deepEqual(await listed(grid().assign({ u: byPosition }), "u"), [0, 1, 2, 3, 4, 5]);
});

test("a variable brings the coordinates that the dataset lacks", async () => {
  const ds = zarr.dataset().assign({ u: grid().variable("t") });
  assert.deepEqual(
    [ds.coordNames, ds.variable("u").coordNames],
    [
      ["lat", "lon"],
      ["lat", "lon"],
    ],
  );
  assert.deepEqual(await values(ds.variable("u").coord("lat")), [10, 20]);
});

test("sorting is stable, puts missing values last, and orders times and strings", async () => {
  const ds = zarr.dataset({
    variables: { id: { dims: ["x"], data: count(4) }, key: { dims: ["x"], data: [2, NaN, 1, 2] } },
    coords: {
      x: ["b", "a", "d", "c"],
      seen: { dims: ["x"], data: [3, 1, 4, 2].map((day) => new Date(2020, 0, day)) },
    },
  });
  const order = async (...args) => listed(await ds.sortBy(...args), "id");
  assert.deepEqual(await order("key"), [2, 0, 3, 1]);
  assert.deepEqual(await order(["key", "seen"]), [2, 3, 0, 1]);
  assert.deepEqual(await order("x", { descending: true }), [2, 3, 0, 1]);
  await refuses(grid().sortBy("t"), "INVALID_SELECTION", /2 dimensions/);
});

test("sorting puts a missing duration last, when it is stored as xarray stores one", async () => {
  const data = BigInt64Array.of(6n, -(2n ** 63n), 1n);
  const attrs = { units: "hours", dtype: "timedelta64[ns]" };
  const ds = zarr.dataset({
    variables: { id: { dims: ["lead"], data: count(3) } },
    coords: { lead: { dims: ["lead"], data, attrs } },
  });
  assert.deepEqual(await listed(await ds.sortBy("lead"), "id"), [2, 0, 1]);
});

test("rows give positions for a dimension without labels, and stop at an abort", async () => {
  const ds = grid().drop("lon").isel({ lat: 1 });
  const rows = [];
  for await (const row of ds.rows()) rows.push(row);
  assert.deepEqual(
    rows,
    [0, 1, 2].map((lon) => ({ lon, lat: 20, t: 3 + lon })),
  );

  const controller = new AbortController();
  const reading = grid().rows({ signal: controller.signal });
  await reading.next();
  controller.abort(new Error("enough"));
  await assert.rejects(reading.next(), /enough/);
});

async function headers(store = spyStore()) {
  const dtype = [
    ["depth", "<i2"],
    ["pair", "<f4", [2]],
    ["place", [["x", "|u1"]]],
  ];
  const layout = { shape: [5], chunks: [2], dtype, zarrFormat: 2, dimensionNames: ["trace"] };
  const array = await zarr.createArray(store, { ...layout, path: "headers" });
  const record = (index) => ({ depth: -index, pair: [index, index / 2], place: { x: 10 + index } });
  await array.set(null, [0, 1, 2, 3, 4].map(record));
  return { array, store };
}

test("a field is a view like any other, and fetches only the chunks that it needs", async () => {
  const { array, store } = await headers();
  const pair = array.view([slice(1, null)]).field("pair");
  assert.deepEqual([pair.shape, pair.dtype.name], [[4, 2], "float32"]);
  assert.deepEqual(await values(pair.transpose()), [1, 2, 3, 4, 0.5, 1, 1.5, 2]);
  assert.deepEqual(await values(array.field("place").field("x")), [10, 11, 12, 13, 14]);
  store.log.length = 0;
  assert.equal(await pair.get([2, 1]), 1.5);
  assert.deepEqual(
    store.calls("get").map(({ key }) => key),
    ["/headers/1"],
  );
  await refuses(() => array.field("dept"), "INVALID_SELECTION", /the fields are "depth", "pair"/);
  await refuses(() => pair.field("x"), "INVALID_SELECTION", /float32 has none/);
});

test("the copy of a field is compressed, masks nothing, and cannot replace its source", async () => {
  const { array, store } = await headers();
  const copy = await zarr.copy(array.field("depth"), new Map());
  assert.deepEqual(await values(copy), [0, -1, -2, -3, -4]);
  assert.deepEqual(
    [copy.zarrFormat, copy.fillValue, copy.metadata.compressor.id],
    [2, null, "zstd"],
  );
  const overwriting = zarr.copy(array.field("depth"), store, { path: "headers", overwrite: true });
  await refuses(overwriting, "INVALID_VALUE");
  assert.equal((await array.get([4])).depth, -4);
});

test("a variable's field keeps its coordinates, and is saved like any variable", async () => {
  const { store } = await headers();
  const opened = (await zarr.openDataset(store)).assignCoords({ trace: [5, 6, 7, 8, 9] });
  const pair = opened.variable("headers").field("pair");
  assert.deepEqual(
    [pair.name, pair.dims, pair.coordNames],
    ["pair", ["trace", "pair_dim_0"], ["trace"]],
  );
  const { ds } = await stored(opened.assign({ pair }).drop("headers"));
  assert.deepEqual(await listed(await ds.sel({ trace: 8 }), "pair"), [3, 1.5]);
});

test("the copy of a variable holds the values that its get gives", async () => {
  const source = zarr.dataset({
    variables: { t: { dims: ["time"], data: [1.5, NaN, 0], attrs: { units: "K" } } },
    coords: { time: [1, 2, 3].map((day) => new Date(Date.UTC(2020, 0, day))) },
  });
  const encoding = {
    t: { dtype: "int16", scaleFactor: 0.5, fillValue: -1 },
    time: { dtype: "int32", units: "days since 2020-01-01" },
  };
  const { ds } = await stored(source, { encoding });
  for (const zarrFormat of [2, 3]) {
    const target = new Map();
    await zarr.createGroup(target, { zarrFormat });
    for (const name of ["t", "time"]) {
      const copy = await zarr.rechunk(ds.variable(name), target, {
        path: name,
        zarrFormat,
        chunks: { time: 2 },
      });
      assert.deepEqual([await values(copy), copy.chunks], [await values(ds.variable(name)), [2]]);
    }
    const reopened = await zarr.openDataset(target);
    assert.deepEqual(await describe(reopened), await describe(source));
    assert.deepEqual(
      [reopened.variable("t").attrs, (await reopened.variable("time").dates())[2]],
      [{ units: "K" }, "2020-01-03"],
    );
  }
});

const TARGETS = { "a Map": () => new Map(), "a folder": () => join(tempFolder(), "grid.zarr") };

for (const [kind, makeTarget] of Object.entries(TARGETS)) {
  for (const zarrFormat of [2, 3]) {
    test(`new variables and coordinates are added to a v${zarrFormat} dataset in ${kind}`, async () => {
      const { ds, store } = await stored(grid(), { zarrFormat }, makeTarget());
      const extended = ds
        .assign({ u: ds.transpose().variable("t"), band: { dims: ["k"], data: [NaN, 2] } })
        .assignCoords({ k: [7, 8], zone: { dims: ["z"], data: ["a"] } });
      const encoding = { band: { dtype: "int8", fillValue: -1 } };
      await extended.save(store, { mode: "add", encoding });
      const reopened = await zarr.openDataset(store);
      assert.deepEqual(await describe(reopened), await describe(extended));
      assert.deepEqual(reopened.coordNames, ["k", "lat", "lon", "zone"]);
    });
  }
}

test("an add that does not fit the saved dataset changes nothing", async () => {
  const { store } = await stored(grid());
  const before = new Map(store.map);
  const add = (ds) => ds.save(store, { mode: "add" });
  await refuses(add(grid([20, 10]).rename({ t: "u" })), "INVALID_VALUE", /"lat" differs/);
  const short = zarr.dataset({ variables: { u: { dims: ["lon"], data: [1, 2] } } });
  await refuses(add(short), "INVALID_VALUE", /"lon" has length 2, but is stored with 3/);
  const clashing = grid().assign({ a: grid().variable("t") });
  await refuses(add(clashing), "ALREADY_EXISTS", /already has "t", and nothing was added/);
  await refuses(grid().save(store), "ALREADY_EXISTS", /mode: "add".*to delete all that it holds/);
  await refuses(grid().save(store, { mode: "a" }), "INVALID_VALUE", /only mode/);
  await refuses(grid().save(store, { mode: "add", overwrite: true }), "INVALID_VALUE", /overwrite/);
  assert.deepEqual(store.map, before);
  await refuses(grid().save(new Map(), { mode: "add" }), "NOT_FOUND");
});

test("an add and an append at once leave every variable of one length", async () => {
  for (const startsWithAdd of [true, false]) {
    const { ds, store } = await stored(grid());
    const add = () => ds.assign({ u: ds.variable("t") }).save(store, { mode: "add" });
    const append = () => grid([30, 40]).save(store, { appendDim: "lat" });
    const jobs = startsWithAdd ? [add(), append()] : [append(), add()];
    const outcomes = await Promise.allSettled(jobs);
    assert.equal(outcomes.filter(({ status }) => status === "fulfilled").length, 1);
    const { sizes, variableNames } = await zarr.openDataset(store, { consolidated: false });
    assert.equal(sizes.lat, variableNames.includes("u") ? 2 : 4);
  }
});

test("an added variable and a dimension share a name only as its coordinate", async () => {
  const { ds, store } = await stored(grid().drop("lon"));
  const keys = [...(await zarr.openDataset(store)).coordNames, ...ds.variableNames];
  const clashes = [
    grid().isel({ lon: 1 }).rename({ t: "column" }),
    zarr.dataset({ variables: { lon: { dims: ["lat"], data: [7, 8] } } }),
    zarr.dataset({ variables: { along: { dims: ["t"], data: [7, 8] } } }),
  ];
  for (const clash of clashes) {
    await refuses(clash.save(store, { mode: "add" }), "INVALID_VALUE", /is a dimension, so/);
  }
  const after = await zarr.openDataset(store);
  assert.deepEqual([...after.coordNames, ...after.variableNames], keys);
  assert.throws(() => ds.assign({ along: { dims: ["t"], data: [7, 8] } }), /"t" is a dimension/);
});
