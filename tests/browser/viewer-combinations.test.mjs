// Where two of the viewer's features meet: expressions, pyramids, dates, boxes and saved parts.
import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { runXarray } from "../support/datasets.mjs";
import { tempFolder } from "../support/kit.mjs";
import { onDisk, serveDuring } from "../support/server.mjs";
import {
  act,
  button,
  enter,
  labelled,
  readoutAt,
  startViewing,
  text,
  texts,
} from "../support/viewer-page.mjs";

const folder = tempFolder();
await runXarray(
  `
  t, y, x = np.indices((2, 6, 8))
  dims = ("time", "lat", "lon")
  days = xr.date_range("2001-02-27", periods=96, calendar="360_day", use_cftime=True)
  xr.Dataset(
      {"heat": (dims, 100.0 * t + 10 * y + x), "wave": (dims, x + 1j * y),
       "red": (dims, (900 + 0 * x).astype("u2")), "nir": (dims, (100 + 0 * x).astype("u2")),
       "thaw": (dims, days.values.reshape(2, 6, 8))},
      {"time": xr.date_range("2020-01-01", periods=2), "lat": 10 * np.arange(6),
       "lon": 45.0 * np.arange(8)}).to_zarr(f"{path}/globe", encoding={"thaw": {"dtype": "i4"}})

  crs = ((), 0, {"GeoTransform": "400000 10 0 5000000 0 -10"})
  scene = (("y", "x", "band"), np.zeros((6, 8, 2)), {"grid_mapping": "crs"})
  xr.Dataset({"scene": scene, "crs": crs}).to_zarr(f"{path}/bands")

  # A square pyramid that only its transforms place. Its coarser level is 0.5 more.
  layout = []
  for level, side in enumerate((8, 4)):
      t, y, x = np.indices((2, side, side))
      size = 80 / side
      grid = {"spatial:transform": [size, 0, 1000, 0, -size, 5000], "spatial:shape": [side, side],
              "spatial:bbox": [1000, 4920, 1080, 5000]}
      variables = {"height": (("time", "y", "x"), 100 * t + 10 * y + x + level / 2),
                   "land": ("x", np.ones(side)), "snow": (("y", "x"), -1.0 * x[0])}
      xr.Dataset(variables, attrs=grid).to_zarr(f"{path}/map", group=str(level), mode="a")
      layout.append({"asset": str(level), **grid})
  zarr.open_group(f"{path}/map").attrs.update(
      {"multiscales": {"layout": layout}, "spatial:dimensions": ["y", "x"]})
  zarr.consolidate_metadata(f"{path}/map")`,
  folder,
);
const { visit } = await startViewing();
const server = await serveDuring(test, onDisk({ "/": folder }));
const at = (store, view) => `#src=${server.url}/${store}&${view}`;
const valueAt = async (page, across, down) => (await readoutAt(page, across, down)).split(": ")[1];

test("an expression keeps the order of the axes, and so the sliders and the levels", async (t) => {
  const page = await visit(t, at("globe", "path=heat&reduce=mean"));
  await enter(page, "Expression", "where(lat > 0, heat, nan)");
  assert.equal(await readoutAt(page, 0.2, 0.05), "lon 45, lat 50: 101");

  const map = await visit(t, at("map", "member=snow&expr=land*snow"));
  assert.equal(await readoutAt(map, 0.2, 0.95), "level 0 · x 1015, y 4925: -1");
});

test("small integers do not wrap round in an expression", async (t) => {
  const page = await visit(t, at("globe", "path=red"));
  await enter(page, "Expression", "(nir - red) / (nir + red)");
  assert.equal(await valueAt(page, 0.5, 0.5), "-0.8");
  await enter(page, "Expression", "(red & 255) * 1000");
  assert.equal(await valueAt(page, 0.5, 0.5), "132000");
});

test("numbers that stand for dates say what they count", async (t) => {
  const page = await visit(t, at("globe", "path=thaw&pick=0,0"));
  assert.match(await text(page, ".colour-bar .unit"), /^days since 2001-02-27/);
  assert.match(await text(page, ".plot-area .note"), /in days since 2001-02-27/);
  await enter(page, "Expression", "heat + time");
  assert.match(await text(page, "h1"), /time in milliseconds since 1970$/);
  await enter(page, "Expression", "thaw - time");
  assert.match(await text(page, ".problem"), /count time differently/);
});

test("a section along axes that no level shrinks comes from the finest", async (t) => {
  const page = await visit(t, at("map", "member=height&x=0&y=1&at=0,0,3"));
  assert.match(await readoutAt(page, 0.9, 0.95), /^level 0 .*: 173$/);
});

test("a box of complex numbers says that it has no statistics", async (t) => {
  const page = await visit(t, at("globe", "path=wave&box=1,1,3,3"));
  assert.match(await text(page, ".profile .note"), /no statistics/);
  assert.deepEqual(await texts(page, ".problem"), []);
});

test("Go to takes longitudes round the globe, and refuses a place off the map", async (t) => {
  const page = await visit(t, at("globe", "path=heat"));
  await enter(page, "Go to", "-50, 21");
  assert.equal(await text(page, ".profile h2"), "At lat 20, lon 315");
  await enter(page, "Go to", "0, -40");
  const complaint = await labelled(page, "Go to").evaluate((input) => input.validationMessage);
  assert.equal(complaint, "There is no lat -40.");
});

test("the list of a map's variables keeps the focus as it is stepped through", async (t) => {
  const page = await visit(t, at("map", "member=height"));
  const list = page.getByRole("combobox", { name: "Variable" });
  await act(page, list.press("End"));
  assert.equal(await valueAt(page, 0.2, 0.5), "-1");
  await act(page, page.keyboard.press("Home"));
  assert.equal(await valueAt(page, 0.2, 0.95), "71");
});

test("a saved part of a map says where it lies", async (t) => {
  const views = {
    bands: "path=scene&box=1,2,4,4",
    map: "member=height&box=1,2,4,4",
  };
  for (const [store, view] of Object.entries(views)) {
    const page = await visit(t, at(store, view));
    await button(page, "Save…").click();
    await page.locator("[name=to]").selectOption("zip");
    const downloading = page.waitForEvent("download");
    await button(page, "Save").click();
    await (await downloading).saveAs(join(folder, `${store}.zip`));
  }
  await runXarray(
    `
    bands, part = (xr.open_zarr(zarr.storage.ZipStore(f"{path}/{name}.zip"))
                   for name in ("bands", "map"))
    assert bands.crs.attrs["GeoTransform"] == "400010 10 0 4999980 0 -10"
    assert part.attrs == {"spatial:transform": [10, 0, 1010, 0, -10, 4980], "spatial:shape": [2, 3],
                          "spatial:bbox": [1010, 4960, 1040, 4980]}, part.attrs
    assert part.height.sel(x=1015, y=4975).item() == 21`,
    folder,
  );
});
