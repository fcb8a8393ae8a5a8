// Stores that netCDF and GDAL write, and what those tools read after this library has edited them.
import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import * as zarr from "zarr-wasm";
import { describe, runXarray } from "../support/datasets.mjs";
import { runProgram, runPython, tempFolder, values } from "../support/kit.mjs";
import { ncdump, netcdfFile, netcdfStore, netcdfUrl } from "../support/netcdf.mjs";

const STATIONS = `netcdf stations {
  dimensions: site = 3 ; letter = 4 ;
  variables:
    int site(site) ;
    float heat(site) ; heat:_FillValue = -9.f ; heat:units = "K" ; heat:level = 2 ;
      heat:_ChunkSizes = 2 ;
    char name(site, letter) ; name:_ChunkSizes = 2, 4 ;
  data: site = 1, 2, 3 ; heat = 1.5, _, 3 ; name = "up", "low", "peak" ;
  group: inner {
    dimensions: z = 2 ;
    variables: short depth(site, z) ; depth:_ChunkSizes = 2, 1 ;
    data: depth = 1, 2, 3, 4, 5, 6 ;
  }
}`;

/** It stands apart, because the ncdump of version 4.9.0 crashes on its own scalars. */
const SCALAR = "netcdf scalar { variables: double height ; data: height = 7 ; }";

const letters = (...words) => words.flatMap((word) => [0, 1, 2, 3].map((at) => word[at] ?? ""));

/** The dimension names, type and values of each array, as the CDL above gives them. */
const ARRAYS = {
  site: [["site"], "int32", [1, 2, 3]],
  heat: [["site"], "float32", [1.5, -9, 3]],
  name: [["site", "letter"], "null_terminated_bytes", letters("up", "low", "peak")],
  "inner/depth": [["site", "z"], "int16", [1, 2, 3, 4, 5, 6]],
};

async function assertHoldsStations(source) {
  for (const [path, expected] of Object.entries(ARRAYS)) {
    const array = await zarr.openArray(source, { path });
    assert.deepEqual([array.dimensionNames, array.dtype.name, await values(array)], expected, path);
  }
}

function assertIncludes(cdl, ...pieces) {
  for (const piece of pieces) assert.ok(cdl.includes(piece), `${piece} is not in ${cdl}`);
}

const newPath = () => join(tempFolder(), "out.zarr");

test("the arrays that ncgen and nccopy write have their names, types and values", async () => {
  await assertHoldsStations(await netcdfStore(STATIONS));
  const copied = newPath();
  await runProgram("nccopy", [await netcdfFile(STATIONS), netcdfUrl(copied)]);
  await assertHoldsStations(copied);
});

test("a scalar opens with the shape [1], also without NCZarr's entries", async () => {
  for (const mode of ["nczarr", "zarr"]) {
    const height = await zarr.openArray(await netcdfStore(SCALAR, mode), { path: "height" });
    assert.deepEqual([height.shape, height.dimensionNames], [[1], ["_scalar_"]]);
    assert.equal(await height.get([0]), 7);
  }
});

test("netCDF reads the values and attributes that are written into its store", async () => {
  const path = await netcdfStore(STATIONS);
  const root = await zarr.openGroup(path);
  await (await root.openArray("name")).set([1], ["s", "e", "a", ""]);
  const heat = await root.openArray("heat");
  await heat.set(null, [-9, -9, 4]);
  await heat.updateAttrs({ level: 2.5, units: "degC", note: "new" });
  assertIncludes(
    await ncdump(path),
    'name = "up", "sea", "peak" ;',
    "heat = _, _, 4 ;",
    "heat:level = 2.5",
    'heat:units = "degC"',
    'heat:note = "new"',
  );
});

test("netCDF reads a store whose arrays have been resized and appended to", async () => {
  const path = await netcdfStore(STATIONS);
  const open = (name) => zarr.openArray(join(path, name));
  await (await open("site")).append([4]);
  await (await open("heat")).resize([4]);
  await (await open("name")).append(letters("bay"));
  await (await open("inner/depth")).resize([4, 1]);
  assertIncludes(
    await ncdump(path),
    "site = 4 ; letter = 4 ;",
    "z = 1 ;",
    "site = 1, 2, 3, 4 ;",
    "heat = 1.5, _, 3, _ ;",
    'name = "up", "low", "peak", "bay" ;',
    "depth = 1, 3, 5, _ ;",
  );
});

test("netCDF reads a dataset that has been appended to", async () => {
  const path = await netcdfStore(`netcdf series {
    dimensions: step = 2 ;
    variables: int step(step) ; float rain(step) ;
    data: step = 1, 2 ; rain = 0.5, 1.5 ;
  }`);
  const rain = { dims: ["step"], data: Float32Array.of(2.5) };
  const more = zarr.dataset({ coords: { step: Int32Array.of(3) }, variables: { rain } });
  await more.save(path, { appendDim: "step" });
  assertIncludes(await ncdump(path), "step = 1, 2, 3 ;", "rain = 0.5, 1.5, 2.5 ;");
  assert.deepEqual(await values((await zarr.openDataset(path)).variable("rain")), [0.5, 1.5, 2.5]);
});

test("netCDF reads the same from a store whose arrays have been replaced by copies", async () => {
  const path = await netcdfStore(STATIONS);
  const before = await ncdump(path);
  for (const name of Object.keys(ARRAYS)) {
    const aside = await zarr.copy(join(path, name), new Map());
    const chunks = aside.shape.map(() => 1);
    await zarr.rechunk(aside, join(path, name), { chunks, overwrite: true });
  }
  await assertHoldsStations(path);
  assert.equal(await ncdump(path), before);
});

test("copies of a store keep its names, types and values, also for netCDF", async () => {
  const source = await netcdfStore(STATIONS);
  for (const options of [{}, { chunks: { site: 1 } }, { zarrFormat: 3 }]) {
    const path = newPath();
    await zarr.copy(source, path, { onWarning() {}, ...options });
    await assertHoldsStations(path);
    if (options.zarrFormat === 3) continue;
    const cdl = await ncdump(path);
    assertIncludes(cdl, "heat = 1.5, _, 3 ;", "depth = 1, 2, 3, 4, 5, 6 ;");
  }
});

test("zarr-python reads the characters in a copy that is no longer netCDF's", async () => {
  const name = await zarr.openArray(await netcdfStore(STATIONS), { path: "name" });
  const folder = tempFolder();
  await zarr.copy(name, join(folder, "v3"), { zarrFormat: 3, onWarning() {} });
  await zarr.copy(name, join(folder, "renamed"), { dimensionNames: ["a", "b"] });
  const read = await runPython(
    `
    print(json.dumps([zarr.open_array(f"{path}/{name}")[:].astype("U1").ravel().tolist()
                      for name in ["v3", "renamed"]]))`,
    folder,
  );
  assert.deepEqual(read, Array(2).fill(letters("up", "low", "peak")));
});

test("a store opens as the dataset that its CDL describes, and xarray reads it once saved", async () => {
  const dataset = await zarr.openDataset(
    await netcdfStore(`netcdf survey {
      dimensions: site = 2 ; letter = 4 ;
      variables:
        float heat(site) ; heat:_FillValue = -9.f ; heat:units = "K" ;
        double height ;
        char name(site, letter) ;
        :title = "survey" ;
      data: heat = 1.5, _ ; height = 7 ; name = "up", "peak" ;
    }`),
  );
  const expected = {
    heat: { dims: ["site"], values: [1.5, null] },
    height: { dims: [], values: [7] },
    name: { dims: ["site"], values: ["up", "peak"] },
  };
  assert.deepEqual(await describe(dataset), expected);
  assert.deepEqual(dataset.attrs, { title: "survey" });
  assert.deepEqual(dataset.variable("heat").attrs, { units: "K" });

  const folder = tempFolder();
  for (const zarrFormat of [2, 3]) {
    const saved = await dataset.save(join(folder, `${zarrFormat}`), { zarrFormat });
    assert.deepEqual(await describe(await zarr.openDataset(saved)), expected);
  }
  const read = await runXarray(
    `
    datasets = [xr.open_zarr(f"{path}/{version}", chunks=None) for version in (2, 3)]
    print(json.dumps([[ds.heat.fillna(0).values.tolist(), ds.height.values.tolist(),
                       ds["name"].values.astype(str).tolist()] for ds in datasets]))`,
    folder,
  );
  assert.deepEqual(read, Array(2).fill([[1.5, 0], 7, ["up", "peak"]]));
});

const GRID = `netcdf grid {
  dimensions: y = 2 ; x = 3 ;
  variables:
    double y(y) ; y:axis = "Y" ; double x(x) ; x:axis = "X" ;
    short height(y, x) ; height:_FillValue = -1s ;
  data: y = 20, 10 ; x = 1, 2, 3 ; height = 1, 2, 3, 4, _, 6 ;
}`;

test("the arrays that GDAL writes are read, and GDAL reads what is written into them", async () => {
  const file = await netcdfFile(GRID);
  for (const options of [[], ["COMPRESS=ZLIB", "CHUNK_MEMORY_LAYOUT=F", "DIM_SEPARATOR=/"]]) {
    const path = newPath();
    const flags = options.flatMap((option) => ["-co", `ARRAY:${option}`]);
    await runProgram("gdalmdimtranslate", ["-of", "Zarr", ...flags, file, path]);
    const height = await zarr.openArray(path, { path: "height" });
    assert.deepEqual([height.dimensionNames, height.fillValue], [["y", "x"], -1]);
    assert.deepEqual(await values(height), [1, 2, 3, 4, -1, 6]);

    await height.set([1, 1], 50);
    const info = JSON.parse(await runProgram("gdalmdiminfo", ["-detailed", path]));
    assert.deepEqual(info.arrays.height.values.flat(), [1, 2, 3, 4, 50, 6]);
  }
});

test("a raster that GDAL writes opens as a dataset", async () => {
  const path = newPath();
  const source = `NETCDF:${await netcdfFile(GRID)}:height`;
  await runProgram("gdal_translate", ["-of", "Zarr", source, path]);
  const dataset = await zarr.openDataset(path);
  const [name] = dataset.variableNames;
  assert.deepEqual(await values(dataset.variable(name)), [1, 2, 3, 4, Number.NaN, 6]);
  assert.deepEqual(await values(dataset.variable("X")), [1, 2, 3]);
});
