// Labels and trees beside xarray, pandas and NumPy.
import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import * as zarr from "zarr-wasm";
import { describe, listed, runXarray, shortened } from "../support/datasets.mjs";
import { refuses, tempFolder } from "../support/kit.mjs";
import { onDisk, serveDuring } from "../support/server.mjs";

const NEAREST = { method: "nearest" };
const NOON = "2024-01-01T12:00:00";
const BIG = 2n ** 60n;
const UNITS = ["Y", "M", "W", "D", "h", "m", "s", "ms", "us", "ns", "10s", "3M", "ps"];

/** A dataset's name, our label and options, and the same for xarray. */
const SELECTIONS = [
  ["ns", `${NOON}.000000020`, {}, `"${NOON}.000000020"`],
  ["ns", `${NOON}.000000021`, {}, `"${NOON}.000000021"`],
  ["ns", `${NOON}.000000`, {}, `"${NOON}.000000"`],
  ["ns", `${NOON}.5`, {}, `"${NOON}.5"`],
  ["ns", new Date(`${NOON}Z`), {}, `np.datetime64("${NOON}")`],
  ["ns", `${NOON}.000000014`, NEAREST, `"${NOON}.000000014", method="nearest"`],
  ["ns", `${NOON}.000000015`, NEAREST, `"${NOON}.000000015", method="nearest"`],
  ...["3ns", "4ns"].map((tolerance) => [
    "ns",
    `${NOON}.000000014`,
    { ...NEAREST, tolerance },
    `"${NOON}.000000014", method="nearest", tolerance="${tolerance}"`,
  ]),
  [
    "ns",
    [`${NOON}.000000030`, `${NOON}.000000010`],
    {},
    `["${NOON}.000000030", "${NOON}.000000010"]`,
  ],
  [
    "ns",
    { start: `${NOON}.000000005`, stop: `${NOON}.000000020` },
    {},
    `slice("${NOON}.000000005", "${NOON}.000000020")`,
  ],
  ["ns", { stop: `${NOON}.5` }, {}, `slice(None, "${NOON}.5")`],
  ["ns", [true, false, false, true, false, true], {}, "[True, False, False, True, False, True]"],
  ["big", BIG + 2n, {}, "2**60 + 2"],
  ["big", BIG + 3n, {}, "2**60 + 3"],
  ["big", [BIG + 7n, BIG], {}, "[2**60 + 7, 2**60]"],
  ["big", { start: BIG + 1n, stop: BIG + 6n }, {}, "slice(2**60 + 1, 2**60 + 6)"],
  ["big", BIG + 4n, NEAREST, '2**60 + 4, method="nearest"'],
  ["big", BIG + 5n, NEAREST, '2**60 + 5, method="nearest"'],
  ["big", BIG + 5n, { ...NEAREST, tolerance: 1 }, '2**60 + 5, method="nearest", tolerance=1'],
  ["big", 1.6, {}, "1.6"],
  ["big", { start: 0.5, stop: 2.5 }, {}, "slice(0.5, 2.5)"],
  ["unsigned", 2n ** 64n - 2n, {}, "2**64 - 2"],
  ["unsigned", { start: 2n ** 64n - 2n }, {}, "slice(2**64 - 2, None)"],
  ["durations", BIG + 1n, {}, 'np.timedelta64(2**60 + 1, "ns")'],
  ["float-days", "2000-01-01T05", {}, '"2000-01-01T05"'],
  ["float-days", "2000-01-01T05:00:01", {}, '"2000-01-01T05:00:01"'],
];

const folder = tempFolder();
const expected = await runXarray(
  `
  def save(name, labels, **encoding):
      ds = xr.Dataset({"v": ("x", np.arange(len(labels)))}, {"x": labels})
      ds.to_zarr(f"{path}/{name}", encoding={"x": encoding})
      return ds
  offsets = np.array([0, 10, 20, 30, 500_000_000, 550_000_000], "m8[ns]")
  hours = np.datetime64("2000-01-01", "ns") + np.arange(8).astype("m8[h]")
  datasets = {
      "ns": save("ns", np.datetime64("${NOON}", "ns") + offsets),
      "big": save("big", np.array([0, 2, 2**60, 2**60 + 1, 2**60 + 2, 2**60 + 7])),
      "unsigned": save("unsigned", np.array([2**64 - 3, 2**64 - 2, 2**64 - 1], "u8")),
      "durations": save("durations", (2**60 + np.arange(3)).astype("m8[ns]")),
      "float-days": save("float-days", hours, dtype="f8", units="days since 1900-01-01"),
  }
  def rows(name, label, **options):
      try:
          return datasets[name].sel(x=label, **options).v.values.tolist()
      except KeyError:
          return None

  tree = xr.DataTree.from_dict({
      "/": xr.Dataset(coords={"depth": [2, 1, 0], "time": hours[:2]}),
      "/a": xr.Dataset(coords={"site": ["q", "p"]}),
      "/a/b": xr.Dataset({"v": (("time", "depth", "site"), np.arange(12.0).reshape(2, 3, 2))}),
  })
  for version in (2, 3):
      for consolidated in (True, False):
          tree.to_zarr(f"{path}/tree-{version}-{consolidated}.zarr", zarr_format=version,
                       consolidated=consolidated)
  child = tree["a/b"].to_dataset()
  counts = np.array([-1, 0, 7, 8])
  print(json.dumps({
      "rows": [${SELECTIONS.map(([name, , , code]) => `rows("${name}", ${code})`)}],
      "dates": np.datetime_as_string(datasets["ns"].x.values).tolist(),
      "child": describe(child),
      "picked": describe(child.sel(depth=[2], site="p", time="2000-01-01T01")),
      "units": {unit: np.datetime_as_string((counts * (1000 if unit == "ps" else 1))
                .astype(f"M8[{unit}]").astype("M8[ns]")).tolist()
                for unit in ${JSON.stringify(UNITS)}},
  }))`,
  folder,
);

/** The rows that a label selects: a number if it drops the dimension, and null if it is absent. */
async function rowsAt(dataset, label, options) {
  try {
    const found = await dataset.sel({ x: label }, options);
    const rows = await listed(found, "v");
    return found.sizes.x === undefined ? rows[0] : rows;
  } catch (error) {
    assert.match(error.message, /is absent/);
    return null;
  }
}

test("nanoseconds and 64-bit integers select the rows that they do in xarray", async () => {
  for (const [index, [name, label, options, code]] of SELECTIONS.entries()) {
    const dataset = await zarr.openDataset(join(folder, name));
    assert.deepEqual(await rowsAt(dataset, label, options), expected.rows[index], code);
  }
});

test("a mask on 64-bit integers changes nothing that their labels select", async () => {
  const store = new zarr.MemoryStore();
  await zarr.copy(await zarr.openGroup(join(folder, "big")), store);
  await (await zarr.openArray(store, { path: "x" })).updateAttrs({ _FillValue: -1 });
  const dataset = await zarr.openDataset(store);
  assert.equal(dataset.variable("x").dtype.name, "float64");
  for (const [index, [name, label, options, code]] of SELECTIONS.entries()) {
    if (name !== "big") continue;
    assert.deepEqual(await rowsAt(dataset, label, options), expected.rows[index], code);
  }
});

test("dates gives every nanosecond", async () => {
  const dataset = await zarr.openDataset(join(folder, "ns"));
  const dates = await dataset.variable("x").dates();
  assert.deepEqual(dates.map(shortened), expected.dates.map(shortened));
  for (const [row, text] of dates.entries()) assert.equal(await rowsAt(dataset, text), row, text);
});

test("a datetime64 of any unit has NumPy's dates, and is selected by them", async () => {
  for (const unit of UNITS) {
    const counts = [-1n, 0n, 7n, 8n].map((count) => (unit === "ps" ? 1000n * count : count));
    const dataset = zarr.dataset({
      variables: { v: { dims: ["x"], data: [0, 1, 2, 3, 4] } },
      coords: { x: { dims: ["x"], dtype: `<M8[${unit}]`, data: [...counts, "NaT"] } },
    });
    const texts = expected.units[unit];
    const dates = await dataset.variable("x").dates();
    assert.deepEqual(dates.map(shortened), [...texts.map(shortened), "NaT"], unit);
    assert.deepEqual(await rowsAt(dataset, texts.toReversed()), [3, 2, 1, 0], unit);
    assert.equal(await rowsAt(dataset, new Date(0)), 1, unit);
    assert.equal(await rowsAt(dataset, "2262", NEAREST), 3, unit);
    assert.equal(await rowsAt(dataset, await dataset.variable("x").get([2])), 2, unit);
  }
});

for (const name of ["2-True", "2-False", "3-True", "3-False"]) {
  test(`a tree's child has its ancestors' coordinates, however it opens (${name})`, async (t) => {
    const root = join(folder, `tree-${name}.zarr`);
    const ways = [
      [root, { path: "a/b" }],
      [join(root, "a/b")],
      [await (await zarr.openGroup(root)).openGroup("a/b")],
      [await zarr.openGroup(root), { path: "a/b" }],
    ];
    if (name.endsWith("True")) {
      const { url } = await serveDuring(t, onDisk({ "/": folder }));
      ways.push([`${url}/tree-${name}.zarr/a/b`], [`${url}/tree-${name}.zarr`, { path: "a/b" }]);
    }
    for (const way of ways) {
      const child = await zarr.openDataset(...way);
      assert.deepEqual(await describe(child), expected.child);
      const picked = await child.sel({ depth: [2], site: "p", time: "2000-01-01T01" });
      assert.deepEqual(await describe(picked), expected.picked);
    }
  });
}

test("a child saves with those coordinates, and goes back into its tree by them", async () => {
  const out = tempFolder();
  const tree = join(out, "tree");
  await zarr.copy(await zarr.openGroup(join(folder, "tree-3-True.zarr")), tree);
  const child = await zarr.openDataset(tree, { path: "a/b" });
  await child.save(join(out, "alone"));
  const partAt = (depth) =>
    zarr.dataset({
      coords: { depth: [depth] },
      variables: { v: { dims: ["time", "depth", "site"], shape: [2, 1, 2], data: [9, 9, 9, 9] } },
    });
  await partAt(2).save(tree, { path: "a/b", region: "auto" });
  await refuses(
    partAt(1).save(tree, { path: "a/b", region: { depth: zarr.slice(2, 3) } }),
    "INVALID_VALUE",
    /"depth" differs from the stored one/,
  );
  await refuses(
    partAt(-1).save(tree, { path: "a/b", appendDim: "depth" }),
    "INVALID_VALUE",
    /coordinate in a group above/,
  );
  await runXarray(
    `
    original = xr.open_datatree("${folder}/tree-3-True.zarr", engine="zarr")["a/b"].to_dataset()
    xr.testing.assert_identical(xr.open_zarr(f"{path}/alone"), original.load())
    original.v.loc[{"depth": 2}] = 9
    written = xr.open_datatree(f"{path}/tree", engine="zarr")["a/b"]
    xr.testing.assert_identical(written.to_dataset(), original)`,
    out,
  );
});
