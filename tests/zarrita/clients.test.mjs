// Real clients of zarrita, unchanged, with an alias in its place.
import assert from "node:assert/strict";
import { mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { build } from "esbuild";
import { root } from "../../scripts/shell.mjs";
import { samplesOf } from "../package/samples.mjs";
import { startBrowser } from "../support/browser.mjs";
import { runProgram, runPython, tempFolder } from "../support/kit.mjs";

const folder = tempFolder();
/** The values of each level. Python writes them in OME-Zarr 0.4, in 0.5, and in 0.5 with shards. */
const levels = await runPython(
  `
  c, y, x = np.ogrid[0:2, 0:45, 0:70]
  full = ((c + 1) * (x * 7 + y * y) % 1000).astype("u2")
  levels = [full, full[:, ::2, ::2]]
  def dataset(level):
      scale = {"type": "scale", "scale": [1, 2**level, 2**level]}
      return {"path": str(level), "coordinateTransformations": [scale]}
  axes = [{"name": "c", "type": "channel"}] + [{"name": n, "type": "space"} for n in "yx"]
  window = {"min": 0, "max": 1000, "start": 0, "end": 900}
  channels = [{"color": color, "window": window, "active": True} for color in ("FF0000", "00FFFF")]
  image = {"axes": axes, "datasets": [dataset(0), dataset(1)]}
  v04 = {"multiscales": [image | {"version": "0.4"}], "omero": {"channels": channels}}
  v05 = {"ome": {"version": "0.5", "multiscales": [image], "omero": {"channels": channels}}}
  for name, version, attributes, options in [
      ("v2", 2, v04, {"compressors": numcodecs.Blosc()}),
      ("v3", 3, v05, {}),
      ("sharded", 3, v05, {"shards": (1, 32, 64)}),
  ]:
      group = zarr.create_group(f"{path}/{name}", zarr_format=version, attributes=attributes)
      for level, data in enumerate(levels):
          group.create_array(str(level), data=data, chunks=(1, 16, 32), **options)
  print(json.dumps([data.ravel().tolist() for data in levels]))`,
  folder,
);
const IMAGES = ["v2", "v3", "sharded"];

/** Bundles the page and the worker that ngff-zarr starts, and gives their folder. */
async function bundle(alias) {
  const outdir = tempFolder();
  await build({
    absWorkingDir: root,
    entryPoints: {
      page: "tests/zarrita/clients/page.mjs",
      "codec-worker": "@fideus-labs/fizarrita/codec-worker",
    },
    alias,
    bundle: true,
    splitting: true,
    format: "esm",
    external: ["node:*", "hyparquet"],
    outdir,
    logLevel: "error",
  });
  return outdir;
}

const browser = await startBrowser({
  "/images/": folder,
  "/ours/": await bundle({ zarrita: "zarr-wasm/zarrita" }),
  // Both clients were written for a zarrita before 0.7.
  "/theirs/": await bundle({ zarrita: "zarrita-0.6" }),
});
const tab = await browser.open();

/** Calls a function of clients/page.mjs on an image, in the bundle of one side. */
function callInPage(side, name, image) {
  return tab.evaluate(
    async (call) => {
      const page = await import(`/${call.side}/page.js`);
      if (page.isOurs !== (call.side === "ours")) throw new Error("the alias has not been applied");
      return page[call.name](`${location.origin}/images/${call.image}`);
    },
    { side, name, image },
  );
}

for (const image of IMAGES) {
  test(`ome-zarr.js renders the same pixels of the ${image} image as on zarrita`, async () => {
    const rendered = await callInPage("ours", "render", image);
    assert.deepEqual(rendered, await callInPage("theirs", "render", image));
    assert.deepEqual(
      rendered.levels.map(({ width }) => width),
      [70, 35],
    );
    assert.ok(new Set(rendered.levels[0].pixels).size > 200);
  });

  test(`ngff-zarr reads the ${image} image, and zarr-python reads what it writes`, async () => {
    const { levels: read, files } = await callInPage("ours", "readAndWrite", image);
    assert.deepEqual(read, levels);
    const written = tempFolder();
    for (const [key, bytes] of files) {
      mkdirSync(dirname(join(written, key)), { recursive: true });
      writeFileSync(join(written, key), Uint8Array.from(bytes));
    }
    const script = `
      group = zarr.open_group(path, mode="r")
      datasets = group.attrs["ome"]["multiscales"][0]["datasets"]
      print(json.dumps([group[d["path"]][...].ravel().tolist() for d in datasets]))`;
    assert.deepEqual(await runPython(script, written), levels);
  });
}

test("@zarrita/ndarray works in Node, through the alias that the manual gives", async () => {
  const app = tempFolder();
  mkdirSync(join(app, "node_modules"));
  symlinkSync(root, join(app, "node_modules/zarr-wasm"));
  const manual = readFileSync(join(root, "docs/zarrita.md"), "utf8");
  const [hook] = samplesOf(manual, "js alias-zarrita.mjs");
  writeFileSync(join(app, "alias-zarrita.mjs"), hook);
  const program = join(root, "tests/zarrita/clients/ndarray.mjs");
  const args = ["--import", "./alias-zarrita.mjs", program];
  const printed = await runProgram(process.execPath, args, { cwd: app });
  assert.deepEqual(JSON.parse(printed), [8, [5, 8, 3, 6, 9, 6, 7, 8, 9]]);
});
