// Datasets beside real xarray, in both directions.
import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import * as zarr from "zarr-wasm";
import { describe, listed, runXarray, shortened } from "../support/datasets.mjs";
import { count, filesIn, tempFolder } from "../support/kit.mjs";

const { slice } = zarr;
const folder = tempFolder();
const SELECTIONS = [
  [{ time: "2020-03" }, 'sel(time="2020-03")'],
  [{ time: "2020-02-29" }, 'sel(time="2020-02-29")'],
  [{ time: "2020-02-29T12" }, 'sel(time="2020-02-29T12")'],
  [
    { time: new Date("2020-03-01T00:00Z"), lon: [10, 0] },
    'sel(time=np.datetime64("2020-03-01"), lon=[10, 0])',
  ],
  [
    { time: { start: "2020-02-28", stop: "2020-03-01" } },
    'sel(time=slice("2020-02-28", "2020-03-01"))',
  ],
  [{ lat: 48.1 }, "sel(lat=48.1)"],
  [
    { lat: { start: 48.25, stop: 48.05 }, lon: { stop: 5 } },
    "sel(lat=slice(48.25, 48.05), lon=slice(None, 5))",
  ],
  [{ lat: { start: 48, stop: 49 } }, "sel(lat=slice(48, 49))"],
  [
    { lon: [3.75, -4, 6], lat: 48.16 },
    'sel(lon=[3.75, -4, 6], lat=48.16, method="nearest")',
    { method: "nearest" },
  ],
  [
    { time: "2020-02-27T10" },
    'sel(time="2020-02-27T10", method="nearest", tolerance="3h")',
    { method: "nearest", tolerance: "3h" },
  ],
  [
    { site: ["e", "bé"], code: "NE" },
    'set_xindex("site").set_xindex("code").sel(site=["e", "bé"], code="NE")',
  ],
  [{ edge: 1, member: 20 }, "sel(edge=1, member=20)"],
];
const STACKED = 'stack(px=("lat", "lon"))';
const expected = await runXarray(
  `
  ds, encoding = weather()
  for version in (2, 3):
      for consolidated in (True, False):
          ds.to_zarr(f"{path}/{version}-{consolidated}", zarr_format=version,
              encoding=encoding, consolidated=consolidated)
  ds = xr.open_zarr(f"{path}/3-True")
  stacked = ds.${STACKED}
  cfx.encode_multi_index_as_compress(
      stacked.isel(px=[7, 0, 3, 4, 12, 19, 11, 6]), "px").to_zarr(f"{path}/gathered")
  print(json.dumps({
      "whole": describe(ds),
      "coords": sorted(ds.coords),
      "dtypes": {name: ds[name].dtype.name
                 for name in ["heat", "rain", "count", "cloud", "gaps", "land", "wave"]},
      "selections": [describe(part) for part in (${SELECTIONS.map(([, code]) => `ds.${code}`)})],
      "stacked": describe(stacked, ["px"]),
      "row": describe(stacked.sel(lat=np.float32(48.2))),
      "point": describe(stacked.sel(lat=np.float32(48.2), lon=5), ["px"]),
      "gathered": describe(stacked.isel(px=[7, 0, 3, 4, 12, 19, 11, 6]), ["px"]),
  }))`,
  folder,
);
const weather = (name = "3-True") => zarr.openDataset(join(folder, name));

for (const name of ["2-True", "2-False", "3-True", "3-False"]) {
  test(`what xarray wrote opens as xarray opens it (${name})`, async () => {
    const ds = await weather(name);
    assert.deepEqual(await describe(ds), expected.whole);
    assert.deepEqual(
      [ds.coordNames, ds.attrs],
      [expected.coords, { title: "Weather", version: 1, gap: Number.NaN }],
    );
    assert.deepEqual(ds.variable("heat").attrs, { units: "K", valid_range: [0, Infinity] });
    for (const [variable, dtype] of Object.entries(expected.dtypes))
      assert.equal(ds.variable(variable).dtype.name, dtype, variable);
  });
}

test("labels select what they select in xarray", async () => {
  const ds = await weather();
  for (const [at, [labels, code, options]] of SELECTIONS.entries())
    assert.deepEqual(await describe(await ds.sel(labels, options)), expected.selections[at], code);
});

test("stacking gives xarray's order, and its levels select as there", async () => {
  const stacked = (await weather()).stack({ px: ["lat", "lon"] });
  assert.deepEqual(await describe(stacked, ["px"]), expected.stacked);
  assert.deepEqual(await describe(await stacked.sel({ lat: 48.2 })), expected.row);
  assert.deepEqual(await describe(await stacked.sel({ lat: 48.2, lon: 5 })), expected.point);
  assert.deepEqual(await describe(await weather("gathered"), ["px"]), expected.gathered);
});

test("xarray finds what we save identical, from either format to either", async () => {
  const out = tempFolder();
  for (const from of [2, 3]) {
    for (const zarrFormat of [2, 3]) {
      const ds = await weather(`${from}-True`);
      await ds.save(join(out, `${from}-${zarrFormat}`), { zarrFormat });
      await ds
        .isel({ time: [0, 9], lon: slice(null, null, -2) })
        .transpose()
        .save(join(out, `${from}-${zarrFormat}-part`), { zarrFormat });
      await (await zarr.openDataset(join(folder, `${from}-True`), { decode: false })).save(
        join(out, `${from}-${zarrFormat}-raw`),
        { zarrFormat },
      );
    }
  }
  await runXarray(
    `
    for old in (2, 3):
        original = xr.open_zarr(f"${folder}/{old}-True")
        for new in (2, 3):
            saved = xr.open_zarr(f"{path}/{old}-{new}", consolidated=True, zarr_format=new)
            xr.testing.assert_identical(saved, original)
            xr.testing.assert_identical(xr.open_zarr(f"{path}/{old}-{new}-raw"), original)
            for name in original.variables:
                assert saved[name].dtype == original[name].dtype, name
                for key in ("dtype", "scale_factor", "add_offset", "_FillValue", "units", "chunks"):
                    np.testing.assert_equal(
                        saved[name].encoding.get(key), original[name].encoding.get(key),
                        f"{old} {new} {name} {key}")
            part = original.isel(time=[0, 9], lon=slice(None, None, -2)).transpose()
            xr.testing.assert_identical(
                xr.open_zarr(f"{path}/{old}-{new}-part").transpose(*part.dims),
                part.transpose(*part.dims))`,
    out,
  );
});

test("a dataset from memory is what xarray would have built, with its encoding", async () => {
  const out = tempFolder();
  const ds = zarr.dataset({
    variables: {
      heat: {
        dims: ["time", "site"],
        data: Float64Array.of(270.25, Number.NaN, 280.5, 290, 300, 310),
        attrs: { units: "K" },
      },
      count: { dims: ["site"], data: Int32Array.of(0, 1, 2) },
      open: { dims: ["site"], data: [true, false, true] },
      gain: { dims: [], data: 1.5 },
    },
    coords: {
      time: [new Date("2020-01-01"), new Date("2020-01-01T06:00Z")],
      site: ["a", "", "c"],
      height: { dims: ["site"], data: Float32Array.of(1, 2, 3) },
    },
    attrs: { title: "Sites" },
  });
  for (const zarrFormat of [2, 3]) {
    const heat = {
      dtype: "int16",
      scaleFactor: 0.25,
      addOffset: 280,
      fillValue: -999,
      chunks: { time: 1 },
      compressor: "gzip",
      ...(zarrFormat === 3 && { shards: [2, 3] }),
    };
    await ds.save(join(out, `${zarrFormat}`), {
      zarrFormat,
      encoding: { heat, time: { units: "hours since 2019-12-31", dtype: "int32" } },
    });
  }
  await runXarray(
    `
    built = xr.Dataset(
        {"heat": (("time", "site"), [[270.25, np.nan, 280.5], [290, 300, 310]], {"units": "K"}),
         "count": ("site", np.arange(3, dtype="i4")), "open": ("site", [True, False, True]),
         "gain": 1.5},
        {"time": np.array(["2020-01-01T00", "2020-01-01T06"], "M8[ns]"), "site": ["a", "", "c"],
         "height": ("site", np.array([1, 2, 3], "f4"))},
        {"title": "Sites"})
    for version in (2, 3):
        saved = xr.open_zarr(f"{path}/{version}", consolidated=True)
        xr.testing.assert_identical(saved.assign_coords(site=saved.site.values.tolist()), built)
        assert saved["count"].dtype == "i4" and saved.open.dtype == bool
        group = zarr.open_group(f"{path}/{version}")
        assert group["heat"][:].tolist() == [[-39, -999, 2], [40, 80, 120]]
        assert group["time"][:].tolist() == [24, 30]
        assert "gzip" in repr(group["heat"].compressors).lower()
        assert group["heat"].chunks == (1, 3)
        assert group["heat"].shards == (None if version == 2 else (2, 3))`,
    out,
  );
});

test("cf_xarray decodes our stacked datasets, in either order and with points dropped", async () => {
  const out = tempFolder();
  const ds = (await weather()).pick(["heat", "rain"]);
  for (const [order, zarrFormat] of [
    ["C", 2],
    ["chunks", 3],
  ]) {
    const stacked = ds.stack({ px: ["lat", "lon"] }, { order });
    await stacked.save(join(out, order), { zarrFormat, chunks: { px: 7 } });
    await stacked.isel({ px: slice(2, 17) }).save(join(out, `${order}-part`), { zarrFormat });
  }
  const spread = await runXarray(
    `
    original = xr.open_zarr("${folder}/3-True")
    decoded = {name: cfx.decode_compress_to_multi_index(xr.open_zarr(f"{path}/{name}"))
                   .unstack("px").reindex(lat=original.lat, lon=original.lon)
               for name in ("C", "chunks", "C-part", "chunks-part")}
    for order in ("C", "chunks"):
        for name in ("heat", "rain"):
            np.testing.assert_array_equal(
                decoded[order][name].transpose(*original[name].dims), original[name])
    print(json.dumps({name: as_json(ds.heat)["values"] for name, ds in decoded.items()}))`,
    out,
  );
  for (const [name, values] of Object.entries(spread))
    assert.deepEqual(
      await listed((await zarr.openDataset(join(out, name))).unstack("px"), "heat"),
      values,
      name,
    );
});

test("every calendar and usual spelling of units gives cftime's dates, and is selected by them", async () => {
  const units = [
    "days since 1500-2-27",
    "Hours since 1-1-1 00:00:0.0",
    "minutes since 2000-01-01T12:00:00Z",
    "s since 1970-01-01 00:00:00 UTC",
    "hr since 2010-06-15 03:00 +01:30",
    "msec since 1999-12-30 23:59:59.5",
  ];
  const numbers = [-1, 0, 3, 59, 60, 366, 30_500, 700_000];
  const cases = await runXarray(`
    print(json.dumps([[units, calendar, dates(${JSON.stringify(numbers)}, units, calendar)]
                      for units in ${JSON.stringify(units)} for calendar in CALENDARS
                      if not (units.startswith("Hours") and calendar in ("standard", "julian"))]
                     + [["hours since 1-1-1 00:00:0.0", "standard",
                         dates([17_000_000], "hours since 1-1-1 00:00:0.0", "standard")]]))`);
  for (const [unit, calendar, dates] of cases) {
    const store = new Map();
    const data = dates.length > 1 ? numbers : [17_000_000];
    await zarr
      .dataset({ coords: { time: { dims: ["time"], data, attrs: { units: unit, calendar } } } })
      .save(store);
    const ds = await zarr.openDataset(store);
    const ours = await ds.variable("time").dates();
    assert.deepEqual(ours.map(shortened), dates.map(shortened), `${unit} ${calendar}`);
    const last = await listed(await ds.sel({ time: [dates.at(-1)] }), "time");
    assert.deepEqual(last, [
      /standard|gregorian/.test(calendar) && dates.at(-1) > "1583"
        ? Date.parse(`${dates.at(-1)}Z`)
        : (await listed(ds, "time")).at(-1),
    ]);
    if (!/standard|gregorian/.test(calendar)) assert.deepEqual(await listed(ds, "time"), data);
  }
});

for (const zarrFormat of [2, 3]) {
  test(`we append to what xarray wrote, and it to what we wrote (v${zarrFormat})`, async () => {
    const out = tempFolder();
    await runXarray(
      `
      ds, encoding = weather()
      ds.isel(time=slice(5)).to_zarr(
          f"{path}/theirs", zarr_format=${zarrFormat}, encoding=encoding)`,
      out,
    );
    const ds = await weather();
    await ds.save(join(out, "recoded"), {
      encoding: { time: { units: "minutes since 2020-01-01" }, heat: { dtype: "float64" } },
    });
    await (await zarr.openDataset(join(out, "recoded")))
      .isel({ time: slice(5, null) })
      .save(join(out, "theirs"), { appendDim: "time" });
    await ds.isel({ time: slice(5) }).save(join(out, "ours"), { zarrFormat });
    await runXarray(
      `
      original = xr.open_zarr("${folder}/3-True")
      original[["heat", "seen", "time_bounds"]].isel(time=slice(5, None)).drop_vars(
          ["site", "code", "area", "height"]).drop_encoding().to_zarr(
          f"{path}/ours", append_dim="time")
      for name in ("theirs", "ours"):
          xr.testing.assert_equal(
              xr.open_zarr(f"{path}/{name}").reset_coords(), original.reset_coords())`,
      out,
    );
  });

  test(`headers and traces are laid out, then filled by regions in parallel (v${zarrFormat})`, async () => {
    const out = tempFolder();
    const dtype = [
      ["cdp_x", "<i4"],
      ["elevation", "<f2"],
    ];
    const coords = (rows, columns) => ({
      inline: Int32Array.from(rows),
      crossline: Int32Array.from(columns),
      depth: [0, 4],
    });
    const template = zarr.dataset({
      variables: {
        headers: { dims: ["inline", "crossline"], dtype },
        traces: { dims: ["inline", "crossline", "depth"], dtype: "float32" },
      },
      coords: coords(count(4), count(6)),
    });
    const encoding = {
      headers: {
        chunks: [2, 4],
        fillValue: zarrFormat === 3 ? { cdp_x: -1, elevation: 0.5 } : undefined,
      },
      traces: { chunks: [2, 4, 2] },
    };
    await template.save(out, { zarrFormat, metadataOnly: true, encoding });
    assert.deepEqual(
      filesIn(out).filter((name) => /^(headers|traces).*\d$/.test(name)),
      [],
    );
    const fill = (row, from) => {
      const columns = [from, from + 1, from + 2];
      const headers = {
        dims: ["inline", "crossline"],
        dtype,
        data: columns.map((column) => ({ cdp_x: 10 * row + column, elevation: row })),
      };
      const traces = {
        dims: ["inline", "crossline", "depth"],
        data: Float32Array.from(columns.flatMap((column) => [row, column])),
      };
      const region =
        from === 0 ? "auto" : { inline: slice(row, row + 1), crossline: slice(from, from + 3) };
      return zarr
        .dataset({ variables: { headers, traces }, coords: coords([row], columns) })
        .save(out, { region });
    };
    await Promise.all([0, 1, 2].flatMap((row) => [fill(row, 0), fill(row, 3)]));
    assert.deepEqual(await (await zarr.openDataset(out)).variable("headers").get([2, 5]), {
      cdp_x: 25,
      elevation: 2,
    });
    await runXarray(
      `
      ds = xr.open_zarr(path, consolidated=True, chunks=None)
      rows, columns = np.mgrid[:3, :6]
      np.testing.assert_array_equal(ds.headers.values["cdp_x"],
          np.vstack([10 * rows + columns, [${zarrFormat === 3 ? -1 : 0}] * 6]))
      np.testing.assert_array_equal(ds.traces[:3], np.stack([rows, columns], -1))
      assert ds.traces[3].isnull().all()`,
      out,
    );
  });
}
