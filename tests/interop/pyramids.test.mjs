// The pyramids that we build, as ome-zarr-models, ome-zarr-py, NumPy and xarray see them.
import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import * as zarr from "zarr-wasm";
import { runImaging } from "../support/imaging.mjs";
import { tempFolder } from "../support/kit.mjs";

const folder = tempFolder();
await runImaging(
  `
  def save(name, values, chunks, **options):
      zarr.create_array(f"{path}/{name}", data=values, chunks=chunks, **options)

  for dtype in ("uint8", "int8", "uint16", "int32", "uint32", "uint64"):
      save(dtype, cells((2, 37, 51), dtype), (1, 8, 16), dimension_names=["c", "y", "x"])
  save("labels", cells((37, 51), "uint64") % 3 + 2**63, (8, 8), zarr_format=2)
  save("volume", cells((2, 1, 11, 20, 23)), (1, 1, 1, 8, 8), zarr_format=2, fill_value=9)
  save("photo", cells((21, 30, 3), "uint8"), (8, 8, 3))
  save("floats", terrain().height.values, (1, 37, 51))
  for zarr_format in (2, 3):
      terrain().to_zarr(f"{path}/terrain{zarr_format}", zarr_format=zarr_format)`,
  folder,
);

/** Builds an OME-Zarr image from a source in the folder, and returns where it is. */
async function buildOme(name, options) {
  const target = join(tempFolder(), "image.zarr");
  await zarr.pyramid(join(folder, name), target, { convention: "ome", ...options });
  return target;
}

test("OME-Zarr 0.4 and 0.5 validate, and their levels are NumPy's", async () => {
  const channels = ["DAPI", { label: "GFP", color: "#00ff00", window: { start: 5, end: 90 } }];
  const cases = [
    ["uint8", [1, 2, 2], { channels }],
    ["int8", [1, 2, 2], { zarrFormat: 2, channels }],
    ["uint16", [1, 2, 2], { chunks: { y: 4, x: 4 }, shards: { y: 8, x: 16 } }],
    ["uint16", [1, 3, 3], { factor: 3, method: "max", compressor: "blosc" }],
    ["uint16", [1, 1, 4], { factor: { y: 1, x: 4 }, method: "first", levels: 3 }],
    ["int32", [1, 2, 2], { method: "min", zarrFormat: 2 }],
    ["int32", [1, 2, 2], {}],
    ["uint32", [1, 2, 2], {}],
    ["labels", [2, 2], { method: "mode" }],
    ["volume", [1, 1, 2, 2, 2], { dims: ["z", "y", "x"], zarrFormat: 2 }],
    ["floats", [1, 2, 2], { chunks: [1, 10, 10], axes: ["t", "y", "x"] }],
  ];
  const built = [];
  for (const [name, widths, options] of cases) {
    built.push([await buildOme(name, options), name, widths, options.method ?? "mean"]);
  }
  const lastShapes = await runImaging(
    `
    print(json.dumps([
        check_ome(target, zarr.open_array(f"{path}/{name}")[:], widths, method)[-1]
        for target, name, widths, method in ${JSON.stringify(built)}
    ]))`,
    folder,
  );
  assert.deepEqual(lastShapes, [
    [2, 5, 7],
    [2, 5, 7],
    [2, 3, 4],
    [2, 5, 6],
    [2, 37, 4],
    [2, 5, 7],
    [2, 5, 7],
    [2, 5, 7],
    [5, 7],
    [2, 1, 1, 2, 2],
    [2, 5, 7],
  ]);
});

test("colours that come last are moved in front, and label images join their image", async () => {
  for (const zarrFormat of [2, 3]) {
    const axes = ["y", "x", "c"];
    const photo = await buildOme("photo", { axes, zarrFormat });
    const image = await buildOme("uint16", { zarrFormat, scale: { y: 0.5, x: 0.25 } });
    const options = { convention: "ome" };
    await Promise.all([
      zarr.pyramid(join(folder, "labels"), image, { ...options, path: "labels/cells" }),
      zarr.pyramid(join(folder, "labels"), join(image, "labels/nuclei"), options),
    ]);
    const opened = await zarr.openMultiscale(image);
    assert.deepEqual(opened.labels.toSorted(), ["cells", "nuclei"]);
    const placements = ({ levels }) =>
      levels.map(({ scale, translation }) => [scale.slice(-2), translation.slice(-2)]);
    assert.deepEqual(placements(await opened.openLabel("nuclei")), placements(opened));
    const nodeCount = await runImaging(
      `
      check_ome("${photo}", np.moveaxis(zarr.open_array(f"{path}/photo")[:], -1, 0), [1, 2, 2])
      ome_model("${image}/labels/cells", "ImageLabel")
      check_ome("${image}/labels/cells", zarr.open_array(f"{path}/labels")[:], [2, 2], "mode")
      ome_model("${image}")
      print(len(ome_nodes("${image}")))`,
      folder,
    );
    assert.equal(nodeCount, 3);
  }
});

for (const [sourceFormat, zarrFormat] of [
  [3, 3],
  [2, 3],
  [3, 2],
]) {
  test(`each level of a GeoZarr from v${sourceFormat} to v${zarrFormat} is xarray's`, async () => {
    const source = join(folder, `terrain${sourceFormat}`);
    const target = tempFolder();
    const options = { chunks: { y: 8, x: 8 }, method: { cover: "mode" }, zarrFormat };
    const image = await zarr.pyramid(await zarr.openDataset(source), target, {
      convention: "geozarr",
      ...options,
    });
    assert.deepEqual(image.levels[2].scale, [-120, 120]);
    assert.deepEqual(image.levels[2].translation, [3999940, 500060]);
    const found = await runImaging(
      `
      import pyproj, rasterio
      tree = xr.open_datatree(path, engine="zarr")
      expected = xr.open_zarr("${source}").load()
      found = []
      for entry in tree.attrs["multiscales"]["layout"]:
          level = xr.open_zarr(f"{path}/{entry['asset']}", consolidated=True).load()
          xr.testing.assert_allclose(level.height, expected.height)
          xr.testing.assert_allclose(level.packed, expected.packed, rtol=0, atol=0.00501)
          np.testing.assert_array_equal(level.cover, expected.cover)
          assert level.packed.encoding["dtype"] == "int16"
          assert level.height.attrs == {"units": "m", "grid_mapping": "crs"}
          assert pyproj.CRS.from_cf(level.crs.attrs).to_epsg() == 32633

          affine = rasterio.Affine(*entry["spatial:transform"])
          assert affine.to_gdal() == tuple(map(float, level.crs.GeoTransform.split()))
          centres = [(affine * (column + 0.5, 0))[0] for column in range(level.sizes["x"])]
          np.testing.assert_array_equal(level.x[:-1], centres[:-1])
          edges = [(affine * (column, 0))[0] for column in range(level.sizes["x"])] + [501530]
          np.testing.assert_array_equal(level.x_bounds, np.stack([edges[:-1], edges[1:]], axis=1))
          found.append([entry["spatial:shape"], level.attrs["proj:code"], level.attrs["title"]])

          expected = level[["height", "packed"]].coarsen(y=2, x=2, boundary="pad").mean()
          expected["cover"] = (("y", "x"), downsample(level.cover.values, [2, 2], "mode"))
      print(json.dumps(found))`,
      target,
    );
    const shapes = [
      [37, 51],
      [19, 26],
      [10, 13],
      [5, 7],
    ];
    assert.deepEqual(
      found,
      shapes.map((shape) => [shape, "EPSG:32633", "Terrain"]),
    );
  });
}
