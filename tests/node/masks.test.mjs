// A copy or a save keeps what the stored elements mean, wherever the format holds their mask.
import assert from "node:assert/strict";
import { test } from "node:test";
import * as zarr from "zarr-wasm";
import { chunkKeys, decodeJson, refuses, values } from "../support/kit.mjs";

const base64Of = (number) => Buffer.from(Float64Array.of(number).buffer).toString("base64");

/** The array "v" of a group. It has chunks of two: `data` fills the first, and one is absent. */
async function variable(data, options) {
  const store = new Map();
  const layout = { path: "v", shape: [4], chunks: [2], dimensionNames: ["x"], dtype: "int16" };
  const array = await zarr.createArray(store, { ...layout, ...options });
  await array.set([zarr.slice(0, 2)], data);
  return { store, array };
}

async function decodedValues(store) {
  return values((await zarr.openDataset(store)).variable("v"));
}

async function copied(source, options) {
  const store = new Map();
  await zarr.copy(source, store, { onWarning: assert.fail, ...options });
  return { store, array: await zarr.openArray(store, { path: "v" }) };
}

async function saved(dataset, options) {
  const store = new Map();
  await dataset.save(store, { onWarning: assert.fail, ...options });
  return { store, array: await zarr.openArray(store, { path: "v" }) };
}

test("absent chunks of a variable read the same under its new fill value", async () => {
  const cases = [
    [{ fillValue: 0, attrs: { _FillValue: -1 } }, [NaN, 0, 0, 0], -1],
    [{ fillValue: 7 }, [-1, 0, 7, 7], null],
    [{ fillValue: 0 }, [-1, 0, 0, 0], null],
    [{ fillValue: NaN, dtype: "float32" }, [-1, 0, NaN, NaN], NaN],
    [{ fillValue: 5, dtype: "float32", attrs: { _FillValue: base64Of(-1) } }, [NaN, 0, 5, 5], -1],
  ];
  for (const [options, expected, fillValue] of cases) {
    const source = await variable([-1, 0], options);
    const inV2 = await copied(source.store, { zarrFormat: 2 });
    assert.deepEqual(await decodedValues(inV2.store), expected);
    assert.deepEqual(await values(inV2.array), await values(source.array));
    assert.equal(inV2.array.fillValue, fillValue);
    assert.equal(inV2.array.attrs._FillValue, undefined);
    const inV3 = await copied(inV2.store, { zarrFormat: 3 });
    assert.deepEqual(await decodedValues(inV3.store), expected);
  }
});

test("an array that is no variable keeps its fill value, attributes and absent chunks", async () => {
  for (const zarrFormat of [2, 3]) {
    const options = { zarrFormat, fillValue: 7, dimensionNames: null, attrs: { a: 1 } };
    const source = await variable([7, 0], options);
    await zarr.createArray(source.store, { ...options, path: "s", shape: [], dtype: "int8" });
    const { array, store } = await copied(source.store, { zarrFormat: 5 - zarrFormat });
    const scalar = await zarr.openArray(store, { path: "s" });
    for (const { fillValue, attrs } of [array, scalar]) {
      assert.deepEqual({ fillValue, attrs }, { fillValue: 7, attrs: { a: 1 } });
    }
    assert.deepEqual(await values(array), [7, 0, 7, 7]);
    assert.equal(chunkKeys(store).length, 1);
  }
});

test("a view and a shared job move the mask as a group's copy does", async () => {
  const { array } = await variable([-1, 0], { fillValue: 0, attrs: { _FillValue: -1 } });
  const view = array.view([zarr.slice(null, null, -1)]);
  const direct = await copied(view, { zarrFormat: 2, path: "v" });
  assert.deepEqual(await decodedValues(direct.store), [0, 0, 0, NaN]);

  const plan = await zarr.planRechunk(view, { zarrFormat: 2, chunks: [1] });
  const store = new Map();
  const job = await zarr.rechunkJob(JSON.parse(JSON.stringify(plan)), view, store, { path: "v" });
  await job.start();
  for (let task = 0; task < plan.stages[0].tasks; task++) await job.runTask(0, task);
  await job.finish();
  assert.deepEqual(await decodedValues(store), [0, 0, 0, NaN]);
});

test("a fill value that is asked for in v2 does not unmask what was missing", async () => {
  const { store } = await variable([-1, 0], { zarrFormat: 2, fillValue: -1 });
  for (const fillValue of [99, null, -1]) {
    const copy = await copied(store, { fillValue });
    assert.equal(copy.array.fillValue, fillValue);
    assert.deepEqual(await decodedValues(copy.store), [NaN, 0, NaN, NaN]);
  }
});

test("every mask of a list stays one, in a copy and in a save", async () => {
  const attrs = { _FillValue: [1, 2], missing_value: 9 };
  const { store } = await variable([1, 2], { zarrFormat: 2, fillValue: null, attrs });
  const dataset = await zarr.openDataset(store);
  const results = [
    await copied(store, { zarrFormat: 3 }),
    await saved(dataset, { zarrFormat: 3 }),
    await saved(dataset, { zarrFormat: 2 }),
  ];
  for (const { store, array } of results) {
    assert.deepEqual(await decodedValues(store), [NaN, NaN, 0, 0]);
    assert.equal(array.zarrFormat === 2 ? array.fillValue : array.attrs._FillValue, 1);
    assert.deepEqual(array.attrs.missing_value, [9, 2]);
  }
});

test("a mask of each type is spelled as xarray reads it, by a copy and a save alike", async () => {
  const cases = [
    ["int64", -(2n ** 63n) + 2n, { _FillValue: -(2n ** 63n) + 2n }],
    ["uint64", 2n ** 64n - 2n, { _FillValue: 2n ** 64n - 2n }],
    ["float64", -Infinity, { _FillValue: base64Of(-Infinity) }],
    ["complex64", [1, -2], { _FillValue: [base64Of(1), base64Of(-2)] }],
    ["bool", true, { _FillValue: true }],
    ["|S2", "NA", { _FillValue: "NA" }],
    ["<U2", "NA", { missing_value: "NA" }],
    ["string", "NA", { missing_value: "NA" }],
  ];
  for (const [dtype, fillValue, attrs] of cases) {
    const store = new Map();
    const layout = { path: "v", shape: [2], dimensionNames: ["x"], zarrFormat: 2 };
    const source = await zarr.createArray(store, { ...layout, dtype, fillValue });
    const copy = await copied(store, { zarrFormat: 3 });
    for (const { array } of [copy, await saved(await zarr.openDataset(store))]) {
      assert.deepEqual(array.attrs, attrs, dtype);
      assert.deepEqual(await values(array), await values(source), dtype);
    }
    const back = await copied(copy.store, { zarrFormat: 2 });
    assert.deepEqual(back.array.fillValue, "_FillValue" in attrs ? source.fillValue : null, dtype);
    assert.deepEqual(await values(back.array), await values(source), dtype);
  }
});

test("NumPy's times keep their fill value, which masks nothing", async () => {
  const source = await variable([1n, 0n], { zarrFormat: 2, dtype: "<M8[s]", fillValue: 5n });
  const { array } = await copied(source.store, { zarrFormat: 3 });
  assert.deepEqual(array.attrs, {});
  assert.deepEqual(await values(array), [1n, 0n, 5n, 5n]);
});

test("a mask that v3 has no place for is reported", async () => {
  const fillValue = Uint8Array.of(0xff);
  const source = await variable(["a", "b"], { zarrFormat: 2, dtype: "|S2", fillValue });
  const warnings = [];
  const options = { zarrFormat: 3, onWarning: (message) => warnings.push(message) };
  const { store } = await copied(source.store, options);
  await saved(await zarr.openDataset(source.store), options);
  assert.equal(decodeJson(store.get("/v/zarr.json")).fill_value, "/w==");
  assert.equal(warnings.length, 2);
  for (const warning of warnings) assert.match(warning, /^v: xarray will not mask/);
});

test("a v2 array given to dataset() brings its mask, but a plain one's zero is none", async () => {
  const cases = [
    [{ fillValue: -1 }, [NaN, 0, NaN, NaN]],
    [{ fillValue: 0 }, [-1, NaN, NaN, NaN]],
    [{ fillValue: -1, dimensionNames: null }, [NaN, 0, NaN, NaN]],
    [{ fillValue: 0, dimensionNames: null }, [-1, 0, 0, 0]],
  ];
  for (const [options, expected] of cases) {
    const { array } = await variable([-1, 0], { zarrFormat: 2, ...options });
    const dataset = zarr.dataset({ variables: { v: { dims: ["y"], data: array } } });
    for (const zarrFormat of [2, 3]) {
      assert.deepEqual(await decodedValues((await saved(dataset, { zarrFormat })).store), expected);
    }
  }
});

test("a variable, an array or a view given bare to dataset() brings its values", async () => {
  const { store, array } = await variable([2, -1], { attrs: { scale_factor: 2, _FillValue: -1 } });
  const plain = (await variable([5, 6], { dimensionNames: null })).array;
  for (const v of [(await zarr.openDataset(store)).variable("v"), array, array.view()]) {
    const result = await saved(zarr.dataset({ variables: { v }, coords: { x: plain } }));
    assert.deepEqual(await decodedValues(result.store), [4, NaN, 0, 0]);
    assert.deepEqual(await values(await zarr.openArray(result.store, { path: "x" })), [5, 6, 0, 0]);
  }
  await refuses(() => zarr.dataset({ variables: { plain } }), "INVALID_VALUE", /"plain".*dims/);
  const spread = { ...(await zarr.openDataset(store)).variable("v") };
  await refuses(() => zarr.dataset({ variables: { spread } }), "INVALID_VALUE", /as data/);
});

test("joined arrays that encode their values differently are refused", async () => {
  const pairs = [
    [{ attrs: { scale_factor: 2 } }, { attrs: { scale_factor: 3 } }, /scale_factor 2 and 3/],
    [{}, { attrs: { add_offset: 1 } }, /add_offset/],
    [{ attrs: { missing_value: 1 } }, {}, /missing_value/],
    [{ zarrFormat: 2, fillValue: 1 }, { zarrFormat: 2, fillValue: 2 }, /_FillValue 1 and 2/],
    [{ attrs: { units: "days" } }, { attrs: { units: "hours" } }, /units/],
    [
      { attrs: { units: "days since 2000-01-01" } },
      { attrs: { units: "days since 2000-01-01", calendar: "noleap" } },
      /calendar/,
    ],
  ];
  for (const [first, second, cause] of pairs) {
    const parts = [await variable([1, 2], first), await variable([1, 2], second)];
    const v = zarr.concat(parts.map(({ array }) => array)).view([zarr.slice(1, 7)]);
    const target = new Map();
    await refuses(zarr.copy(v, target), "INVALID_VALUE", cause);
    await refuses(zarr.planRechunk(v, { chunks: [1] }), "INVALID_VALUE", cause);
    await refuses(() => zarr.dataset({ variables: { v } }), "INVALID_VALUE", cause);
    assert.equal(target.size, 0);
  }
});

test("joined arrays may spell one encoding differently, or be given one", async () => {
  const inV2 = await variable([-1, 2], { zarrFormat: 2, fillValue: -1 });
  const inV3 = await variable([3, -1], { attrs: { missing_value: [-1], scale_factor: 1 } });
  const v = zarr.concat([inV2.array, inV3.array]);
  const expected = [NaN, 2, NaN, NaN, 3, NaN, 0, 0];
  assert.deepEqual(await decodedValues((await copied(v, { path: "v" })).store), expected);
  assert.deepEqual(
    await decodedValues((await saved(zarr.dataset({ variables: { v } }))).store),
    expected,
  );

  const scaled = await variable([1, 2], { attrs: { scale_factor: 5 } });
  const joined = zarr.concat([(await variable([3, 4])).array, scaled.array]);
  const { store } = await copied(joined, { path: "v", attrs: { scale_factor: 5 } });
  assert.deepEqual(await decodedValues(store), [15, 20, 0, 0, 5, 10, 0, 0]);
});

test("joined arrays may spell the same times differently", async () => {
  const join = async (first, second) => {
    const parts = [
      await variable([1, 2], { attrs: first }),
      await variable([3, 4], { attrs: second }),
    ];
    return zarr.concat(parts.map(({ array }) => array));
  };
  const units = "days since 2000-01-01";
  for (const [first, second] of [
    [{ units }, { units: "day since 2000-1-1 00:00:00" }],
    [{ units }, { units: "days since 2000-01-01T01:00:00+01:00" }],
    [{ units }, { units, calendar: "proleptic_gregorian" }],
    [
      { units, calendar: "noleap" },
      { units, calendar: "365_day" },
    ],
    [{ units: "hours" }, { units: "hour" }],
  ]) {
    const v = await join(first, second);
    const { array } = await copied(v, { path: "v" });
    assert.deepEqual([await values(array), array.attrs], [[1, 2, 0, 0, 3, 4, 0, 0], first]);
    assert.deepEqual(zarr.dataset({ variables: { v } }).variable("v").shape, [8]);
  }
  const ancient = "days since 1000-01-01";
  for (const [first, second] of [
    [{ units }, { units: "days since 2000-01-01 00:00:01" }],
    [{ units: ancient }, { units: ancient, calendar: "proleptic_gregorian" }],
    [{ units: "days" }, { units: "days since 1970-01-01" }],
    [{ units: "days" }, {}],
    [{ units: "days since then" }, { units: "days since now" }],
  ]) {
    await refuses(zarr.copy(await join(first, second), new Map()), "INVALID_VALUE", /differently/);
  }
});

test("a v3 scalar that is copied as a v2 variable keeps its zero", async () => {
  const scalar = await zarr.createArray(new Map(), { shape: [], dtype: "int16" });
  const { store } = await copied(scalar, { path: "v", zarrFormat: 2, dimensionNames: [] });
  assert.equal(await (await zarr.openDataset(store)).variable("v").get([]), 0);
});
