// Opening and converting the pyramids that ome-zarr-py, ngff-zarr, topozarr and ndpyramid write.
import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import * as zarr from "zarr-wasm";
import { root } from "../../scripts/shell.mjs";
import { runImaging } from "../support/imaging.mjs";
import { filesIn, refuses, runProgram, tempFolder, values } from "../support/kit.mjs";
import { onDisk, serveDuring } from "../support/server.mjs";

const VERSIONS = ["0.4", "0.5"];

const folder = tempFolder();
const expected = await runImaging(
  `
  write_ome_stores(path)
  names = [f"{tool}-{version}" for tool in ("image", "ngff") for version in ("0.4", "0.5")]
  described = {name: describe_ome(f"{path}/{name}") for name in names}
  print(json.dumps({**described, **write_geo_stores(path)}))`,
  folder,
);

const sumOf = async (array) =>
  (await values(array)).reduce((sum, value) => sum + (Number.isNaN(value) ? 0 : value), 0);

function describeLevels(image) {
  const describe = async ({ path, array, scale, translation }) => {
    return { path, shape: array.shape, scale, translation, sum: await sumOf(array) };
  };
  return Promise.all(image.levels.map(describe));
}

/** The address of a server that has the folder's files, and cannot list them. */
async function plainServer(t) {
  return (await serveDuring(t, onDisk({ "/": folder }))).url;
}

for (const version of VERSIONS) {
  test(`an OME-Zarr ${version} image opens with its levels, channels and labels`, async (t) => {
    const image = await zarr.openMultiscale(`${await plainServer(t)}/image-${version}`);
    assert.deepEqual(await describeLevels(image), expected[`image-${version}`]);
    assert.deepEqual(image.axes, [
      { name: "c", type: "channel" },
      { name: "y", type: "space", unit: "micrometer" },
      { name: "x", type: "space", unit: "micrometer" },
    ]);
    const window = { start: 10, end: 900, min: 0, max: 65535 };
    assert.deepEqual(image.channels, [
      { label: "DAPI", color: "0000FF", window, active: true },
      { label: "GFP", color: "00FF00", window, active: false },
    ]);
    const { array } = image.levels[1];
    assert.deepEqual(array.dimensionNames, ["c", "y", "x"]);
    assert.equal(await array.get({ c: 1, y: 2, x: 3 }), await array.get([1, 2, 3]));
    assert.deepEqual(array.max("c").shape, [32, 24]);

    assert.deepEqual(image.labels, ["nuclei"]);
    const nuclei = await image.openLabel("nuclei");
    assert.deepEqual(nuclei.labelColors, [{ value: 1, rgba: [255, 0, 0, 128] }]);
    assert.deepEqual(nuclei.levels[2].array.shape, [1, 16, 12]);
  });

  test(`ngff-zarr's ${version} opens with its scales and translations`, async () => {
    const image = await zarr.openMultiscale(join(folder, `ngff-${version}`));
    assert.deepEqual(await describeLevels(image), expected[`ngff-${version}`]);
    assert.equal(image.levelFor({ x: 1.5 }), image.levels[1]);
  });

  test(`a ${version} plate gives its wells, and their fields open`, async (t) => {
    const url = `${await plainServer(t)}/plate-${version}`;
    assert.deepEqual(await zarr.openPlate(url), {
      name: "screen",
      rows: ["A", "B"],
      columns: ["1", "2"],
      wells: [
        { row: "A", column: "2", path: "A/2", fields: ["A/2/0", "A/2/1"] },
        { row: "B", column: "1", path: "B/1", fields: ["B/1/0"] },
      ],
    });
    const field = await zarr.openMultiscale(url, { path: "A/2/1" });
    assert.deepEqual(await describeLevels(field), expected[`image-${version}`]);
    assert.deepEqual((await zarr.openMultiscale(url, { path: "A/2" })).series, ["0", "1"]);
    await refuses(zarr.openMultiscale(url), "NOT_FOUND", /is a plate.*openPlate/);
  });

  test(`members, copy and info need no listing for ${version}`, async (t) => {
    const url = await plainServer(t);
    const info = (source) => runProgram(join(root, "dist/cli.js"), ["info", source, "--json"]);
    for (const name of ["image", "ngff", "plate"].map((kind) => `${kind}-${version}`)) {
      assert.equal(await info(`${url}/${name}`), await info(join(folder, name)));
      const [served, local] = [tempFolder(), tempFolder()];
      await zarr.copy(`${url}/${name}`, served, { onWarning() {} });
      await zarr.copy(join(folder, name), local);
      assert.deepEqual(filesIn(served), filesIn(local));
    }
  });
}

test("a copy to the other format converts images, labels and plates", async () => {
  const target = tempFolder();
  for (const version of VERSIONS) {
    const zarrFormat = version === "0.4" ? 3 : 2;
    const layout = { chunks: { y: 8, x: 8 }, shards: zarrFormat === 3 ? { y: 16, x: 16 } : null };
    for (const name of ["image", "ngff", "plate"].map((kind) => `${kind}-${version}`)) {
      await zarr.copy(join(folder, name), join(target, name), { zarrFormat, ...layout });
    }
    const image = await zarr.openMultiscale(join(target, `image-${version}`));
    assert.deepEqual(await describeLevels(image), expected[`image-${version}`]);
    const { chunks, fillValue, attrs } = image.levels[0].array;
    assert.deepEqual([chunks, fillValue, attrs._FillValue], [[1, 8, 8], 0, undefined]);

    const back = await zarr.copy(image.group, new Map(), { zarrFormat: 5 - zarrFormat });
    const versions = JSON.stringify(back.attrs).match(/"version":"0\.[45]"/g);
    assert.deepEqual(new Set(versions), new Set([`"version":"${version}"`]));
  }
  const found = await runImaging(
    `
    found = []
    for version in ("0.4", "0.5"):
        image = f"{path}/image-{version}"
        assert ome_model(image).labels.attributes is not None
        ome_model(f"{image}/labels/nuclei", "ImageLabel")
        ome_model(f"{path}/ngff-{version}")
        assert len(list(ome_model(f"{path}/plate-{version}", "HCS").well_groups)) == 2
        ome_model(f"{path}/plate-{version}/A/2", "Well")
        nodes = ome_nodes(image)
        np.testing.assert_array_equal(nodes[0].data[0], cells((2, 64, 48)))
        np.testing.assert_array_equal(nodes[1].data[0], cells((1, 64, 48), "uint8") % 3)
        stitched = ome_nodes(f"{path}/plate-{version}")[0].data[0]
        found.append([nodes[0].metadata["channel_names"], stitched.shape])
    print(json.dumps(found))`,
    target,
  );
  const each = [
    ["DAPI", "GFP"],
    [2, 128, 96],
  ];
  assert.deepEqual(found, [each, each]);
});

for (const [name, convention] of [
  ["topozarr", "geozarr"],
  ["ndpyramid", "ndpyramid"],
]) {
  test(`${name}'s levels open finest first, with pixel centres at their coordinates`, async () => {
    const image = await zarr.openMultiscale(join(folder, name), { variable: "height" });
    assert.equal(image.convention, convention);
    assert.deepEqual(image.variables, ["cover", "height"]);
    assert.deepEqual(image.axes, [
      { name: "time", type: "time" },
      { name: "y", type: "space", unit: "m" },
      { name: "x", type: "space", unit: "m" },
    ]);
    assert.equal(image.levels.length, expected[name].length);
    for (const [index, { path, array, scale, translation }] of image.levels.entries()) {
      const centres = (axis) =>
        Array.from({ length: array.shape[axis] }, (_, at) => at * scale[axis] + translation[axis]);
      const { sum, ...wanted } = expected[name][index];
      assert.deepEqual({ path, y: centres(1), x: centres(2) }, wanted);
      assert.ok(Math.abs((await sumOf(array)) - sum) < 1e-6);
    }
  });
}
