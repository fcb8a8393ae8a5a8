// Saving in the viewer: what a part keeps, and what a failure leaves.
import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { build } from "esbuild";
import { root } from "../../scripts/shell.mjs";
import { runXarray } from "../support/datasets.mjs";
import { counting, isChunk, tempFolder } from "../support/kit.mjs";
import { onDisk, serveDuring } from "../support/server.mjs";
import { settled } from "../support/viewer.mjs";
import {
  act,
  button,
  labelled,
  readoutAt,
  startViewing,
  text,
  texts,
} from "../support/viewer-page.mjs";

const folder = tempFolder();
await runXarray(
  `
  t, y, x = np.ogrid[:3, :5, :8]
  northing = 5e6 - 10.0 * np.arange(5) - 5
  ds = xr.Dataset(
      {"heat": (("time", "y", "x"), 100.0 * t + 10 * y + x, {"units": "K", "grid_mapping": "crs"}),
       "y_edges": (("y", "side"), np.stack([northing + 5, northing - 5], 1)),
       "crs": ((), 0, {"GeoTransform": "400000 10 0 5000000 0 -10", "crs_wkt": "PROJCRS[]"}),
       "level": ((), 287.45, {"units": "K"}), "other": ("time", [1, 2, 3])},
      {"time": xr.date_range("2001-02-28", periods=3, calendar="360_day", use_cftime=True),
       "y": ("y", northing, {"bounds": "y_edges"}), "x": 400005 + 10.0 * np.arange(8),
       "height": 2.0})
  packing = {"dtype": "i2", "scale_factor": 0.05, "add_offset": 200.0, "_FillValue": -9999}
  for version in (2, 3):
      ds.to_zarr(f"{path}/map{version}", zarr_format=version, consolidated=False,
                 encoding={"heat": {**packing, "chunks": (2, 3, 4)}, "level": packing})
      zarr.create_array(f"{path}/plain{version}", data=np.eye(3, dtype="u1"), zarr_format=version)`,
  folder,
);
const { viewer, visit } = await startViewing();

const databasesOf = (page) =>
  page.evaluate(async () =>
    (await indexedDB.databases()).map(({ name }) => name.replace(/\d+-\d+/, "ID")),
  );

async function startSaving(
  page,
  { name = "kept", to = "browser", replace = false, chunks = "" } = {},
) {
  if ((await page.getByRole("dialog").count()) === 0) await button(page, "Save…").click();
  await page.locator("[name=name]").fill(name);
  await page.locator("[name=to]").selectOption(to);
  await page.locator("[name=replace]").setChecked(replace);
  await labelled(page, "Chunks").fill(chunks);
  await button(page, "Save").click();
}

async function save(page, options) {
  await startSaving(page, options);
  await button(page, "Open the copy").waitFor();
  await button(page, "Close").click();
}

async function saveZip(page, name, options) {
  const [download] = await Promise.all([
    page.waitForEvent("download"),
    startSaving(page, { ...options, to: "zip" }),
  ]);
  await download.saveAs(join(folder, `${name}.zip`));
}

/** Another tab of the same profile. */
async function tabBeside(page, fragment) {
  const tab = await page.context().newPage();
  await act(tab, tab.goto(viewer + fragment));
  return tab;
}

const cornerOf = async (page) => (await readoutAt(page, 0.9, 0.9)).split(": ")[1];

async function servedSquare(t) {
  const files = new Map();
  const { array } = await counting({ shape: [4, 4], chunks: [2, 2] }, files);
  const server = await serveDuring(t, files);
  return { array, server, page: await visit(t, `#src=${server.url}`) };
}

for (const version of [2, 3]) {
  test(`a saved part of v${version} keeps its packing, bounds and grid mapping in xarray`, async (t) => {
    const { url } = await serveDuring(t, onDisk({ "/": folder }));
    const page = await visit(t, `#src=${url}/map${version}&path=heat&box=5,1,7,3`);
    await button(page, "Save…").click();
    await page.getByLabel("through all of time").check();
    await saveZip(page, "part", { chunks: "-1, 1, 1" });
    await saveZip(await visit(t, `#src=${url}/map${version}/level`), "scalar");
    await saveZip(await visit(t, `#src=${url}/plain${version}`), "plain");
    await saveZip(
      await visit(t, `#src=${url}/map${version}&path=heat&expr=heat*other&at=2`),
      "result",
    );
    assert.deepEqual(await databasesOf(page), []);
    await runXarray(
      `
      def unzip(name):
          return xr.open_zarr(zarr.storage.ZipStore(f"{path}/{name}.zip"))
      whole = xr.open_zarr(f"{path}/map${version}", consolidated=False)
      wanted = whole[["heat", "y_edges", "crs"]].isel(y=slice(1, 3), x=slice(5, 7))
      wanted.crs.attrs["GeoTransform"] = "400050 10 0 4999990 0 -10"
      part = unzip("part")
      xr.testing.assert_identical(part, wanted)
      assert (part.heat.encoding["chunks"], part.heat.encoding["scale_factor"]) == ((3, 1, 1), 0.05)
      xr.testing.assert_identical(unzip("scalar").level, whole.level)
      assert unzip("plain").plain${version}.values.tolist() == np.eye(3).tolist()
      xr.testing.assert_equal(unzip("result").result, (whole.heat * whole.other).isel(time=[2]))`,
      folder,
    );
  });
}

test("a replacement counts even if the clock has been set back", async (t) => {
  const { array, page } = await servedSquare(t);
  await save(page);
  await array.set([3, 3], 99);
  await page.clock.setFixedTime(Date.now() - 3_600_000);
  await save(page, { replace: true });
  assert.equal(await cornerOf(await tabBeside(page, "#src=saved:kept")), "99");
});

test("a replacement that is cancelled or fails keeps the earlier copy", async (t) => {
  const { array, server, page } = await servedSquare(t);
  await save(page);
  await array.set([3, 3], 99);
  await startSaving(page);
  assert.match(await text(page, "dialog .problem"), /“kept” is taken.*tick “Replace”/s);

  server.quirk = ({ key }) => (isChunk(key) ? null : undefined);
  await startSaving(page, { replace: true });
  await page.getByRole("progressbar").waitFor();
  await button(page, "Cancel").click();
  await page.getByText("Nothing was kept").waitFor();
  server.quirk = ({ key }) => isChunk(key) && { status: 400 };
  await startSaving(page, { replace: true });
  await page.getByText("Nothing was saved").waitFor();
  const other = await tabBeside(page, "#src=saved:kept");
  assert.equal(await cornerOf(other), "15");

  // The tab that shows the copy follows it.
  server.quirk = undefined;
  await save(page, { replace: true });
  await other.locator(".ramp.higher").waitFor();
  await settled(other);
  assert.equal(await cornerOf(other), "99");
  await startSaving(other, { replace: true, chunks: "1, 4" });
  await other.getByText("1 × 4 (").waitFor();
  await act(page, page.reload());
  assert.deepEqual(await databasesOf(page), ["zarr-viewer-copy:ID:kept"]);
});

test("a copy can be deleted, and an interrupted one is cleaned up once its tab has gone", async (t) => {
  const { server, page } = await servedSquare(t);
  await save(page);
  const other = await tabBeside(page, `#src=${server.url}`);
  server.quirk = ({ key }) => (key === "/c/1/1" ? null : undefined);
  await startSaving(other, { name: "cut short" });
  await other.waitForFunction(() => document.querySelector("progress")?.value > 0);
  server.quirk = undefined;
  await act(page, page.reload());
  assert.equal((await databasesOf(page)).length, 2);
  await other.close();
  await act(page, page.reload());
  assert.deepEqual(await databasesOf(page), ["zarr-viewer-copy:ID:kept"]);

  await button(page, "Saved…").click();
  assert.deepEqual(await texts(page, ".saved .name"), ["kept"]);
  await button(page, "Delete kept").click();
  await button(page, "Really delete kept").click();
  await page.getByText("Nothing is saved.").waitFor();
  assert.deepEqual(await databasesOf(page), []);
});

test("saving a damaged chunk says which, and keeps nothing", async (t) => {
  const { server, page } = await servedSquare(t);
  server.files.set("/c/1/0", Uint8Array.of(1, 2, 3));
  await act(page, page.reload());
  for (const to of ["browser", "zip"]) {
    await startSaving(page, { to });
    assert.match(
      await text(page, "dialog .problem"),
      /damaged, so nothing was saved.*http:\S+\/c\/1\/0/s,
    );
    assert.deepEqual(await databasesOf(page), []);
  }
});

test("a copy that version 0.1.0 saved still opens, and can be replaced", async (t) => {
  const { page } = await servedSquare(t);
  const contents = `
    import * as zarr from "./dist/index.js";
    globalThis.saving = (async () => {
      const store = new zarr.IndexedDBStore("zarr-viewer-saved:old");
      await (await zarr.createArray(store, { shape: [2, 2], dtype: "uint8" })).set(null, 7);
      await new zarr.IndexedDBStore("zarr-viewer-saved:unfinished").set("/c/0", new Uint8Array(1));
    })();`;
  const stdin = { contents, resolveDir: root };
  const { outputFiles } = await build({
    stdin,
    bundle: true,
    write: false,
    external: ["hyparquet"],
    logLevel: "error",
  });
  await page.evaluate(`${outputFiles[0].text}; saving`);
  await act(page, page.reload());
  await button(page, "Saved…").click();
  await act(page, button(page, "old").click());
  assert.equal(await cornerOf(page), "7");
  assert.deepEqual(await databasesOf(page), ["zarr-viewer-saved:old"]);
  await act(page, page.goBack());
  await save(page, { name: "old", replace: true });
  assert.equal(await cornerOf(await tabBeside(page, "#src=saved:old")), "15");
});
