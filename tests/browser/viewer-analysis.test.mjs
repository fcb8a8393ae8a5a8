// Computing in the viewer, exporting from it, and working it by keyboard.
import assert from "node:assert/strict";
import { test } from "node:test";
import { runXarray } from "../support/datasets.mjs";
import { tempFolder } from "../support/kit.mjs";
import { onDisk, serveDuring } from "../support/server.mjs";
import { settled } from "../support/viewer.mjs";
import {
  act,
  addressOf,
  BRIGHTEST,
  button,
  cells,
  choose,
  downloadBy,
  drag,
  enter,
  pixelAt,
  plotted,
  readoutAt,
  select,
  startViewing,
  text,
  texts,
} from "../support/viewer-page.mjs";

const folder = tempFolder();
// xarray prints what the page should show.
const expected = await runXarray(
  `
  t, y, x = np.ogrid[:4, :5, :8]
  u = (100 * t**2 + 10 * y + x).astype("f8")
  u[0, 4, 1] = np.nan
  dims = ("time", "lat", "lon")
  ds = xr.Dataset(
      {"u": (dims, u, {"units": "m/s"}), "v": (dims, 0 * u + 3),
       "=note": ("site", ["=1+1", "-x", 'say "hi", then', "007", "café"]),
       "gappy": ("step", [np.nan, -1.5, np.nan, 2.5, 3.5])},
      {"time": xr.date_range("2020-01-01", periods=4), "lat": np.arange(5) * 10.0,
       "lon": np.arange(8) * 2.5})
  packing = {"dtype": "i2", "scale_factor": 0.5, "_FillValue": -1, "chunks": (1, 3, 4)}
  ds.to_zarr(f"{path}/wind", consolidated=False, encoding={"u": packing})
  zarr.create_array(f"{path}/long", shape=(10**9,), chunks=(10**4,), dtype="i2")

  box = ds.u.isel(lat=slice(3, 5), lon=slice(1, 4))
  first = box.isel(time=0)
  place = {"lat": 4, "lon": 1}
  print(json.dumps({
      "reduced": {name: float(getattr(ds.u, name)("time").isel(place))
                  for name in ("mean", "max", "min")},
      "statistics": [float(getattr(first, name)())
                     for name in ("count", "mean", "std", "min", "max")],
      "series": box.mean(("lat", "lon")).values.tolist(),
      "speed": float(np.hypot(ds.u, ds.v).max("time").isel(place) + 40)}))`,
  folder,
);
const { visit } = await startViewing();
const server = await serveDuring(test, onDisk({ "/": folder }));
const at = (view) => `#src=${server.url}/wind&${view}`;
const valueAt = async (page, across, down) =>
  Number((await readoutAt(page, across, down)).split(": ")[1]);
const csvBy = async (page, name) => (await downloadBy(page, name)).toString("utf8");

function assertClose(actual, wanted) {
  const areClose = wanted.every((value, index) => Math.abs(actual[index] - value) <= 1e-12 * value);
  assert.ok(areClose && actual.length === wanted.length, `${actual} is not ${wanted}`);
}

test("a mean, maximum or minimum takes a slider's place, in the image and its table", async (t) => {
  const page = await visit(t, at("path=u"));
  for (const [name, label] of Object.entries({ mean: "Mean", min: "Minimum", max: "Maximum" })) {
    await choose(page, "Reduce time", label);
    assert.equal(await valueAt(page, 0.2, 0.1), expected.reduced[name]);
  }
  assert.equal(await page.getByRole("slider").count(), 0);
  assert.deepEqual(await pixelAt(page, 0.95, 0.05), BRIGHTEST);
  const shared = await visit(t, await addressOf(page));
  await choose(shared, "Show", "table");
  assert.deepEqual(await texts(shared, "thead th"), ["lat", "lon", "u (m/s), max over time"]);
  assert.deepEqual(await cells(shared, 9), ["10", "2.5", "911"]);
});

test("a box that is dragged has its statistics and its mean series", async (t) => {
  const page = await visit(t, at("path=u"));
  await button(page, "Box").click();
  await act(page, drag(page, [0.45, 0.05], [0.2, 0.3]));
  for (const shown of [page, await visit(t, await addressOf(page))]) {
    assert.equal(
      await text(shown, ".profile h2"),
      "In lon 2.5 to 7.5, lat 30 to 40, time 2020-01-01",
    );
    assertClose((await texts(shown, ".statistics dd")).map(Number), expected.statistics);
    assert.deepEqual(await plotted(shown, 1), ["2020-01-04", String(expected.series[3])]);
  }
  const rows = expected.series.map((mean, day) => `2020-01-0${day + 1},${mean}\n`);
  const csv = await csvBy(page, "Export the plot as CSV");
  assert.equal(csv, `\ufefftime,mean of u (m/s)\n${rows.join("")}`);
});

test("an expression of variables and coordinates is shown, and a mistake is pointed at", async (t) => {
  const page = await visit(t, at("path=u"));
  await enter(page, "Expression", "hypot(u, v) + lat");
  await choose(page, "Reduce time", "Maximum");
  const shared = await visit(t, await addressOf(page));
  assertClose([await valueAt(shared, 0.2, 0.1)], [expected.speed]);
  assert.equal(await shared.locator(".unit").count(), 0);
  await enter(page, "Expression", "u + w");
  assert.match(await text(page, ".problem"), /cannot be worked out.*"w"/s);
  assert.equal(await page.locator(".frame").count(), 0);
  await enter(page, "Expression", "");
  assert.equal(await valueAt(page, 0.2, 0.1), expected.reduced.max);
});

test("long work shows its progress, and can be cancelled", async (t) => {
  const slow = await serveDuring(t, onDisk({ "/": folder }));
  const page = await visit(t, `#src=${slow.url}/wind&path=u`);
  slow.quirk = ({ key }) => (key.includes("u/c/3/") ? null : undefined);
  await page.getByLabel("Reduce time").selectOption("mean");
  await page.getByRole("progressbar", { name: "Computing the image" }).waitFor();
  await act(page, button(page, "Cancel").click());
  assert.equal(await valueAt(page, 0.05, 0.1), 40);

  await page.keyboard.down("Shift");
  await drag(page, [0.1, 0.1], [0.9, 0.9]);
  await page.keyboard.up("Shift");
  const progress = page.getByRole("progressbar", { name: "Reading the plot" });
  await progress.waitFor();
  // The statistics have a button of their own, for as long as they take.
  await act(page, button(page.locator(".plot-area"), "Cancel").click());
  assert.equal(await page.locator(".profile").count(), 0);
  assert.doesNotMatch(await text(page, "footer"), /in flight/);
});

test("a table is exported whole, and its text stays text in a spreadsheet", async (t) => {
  const page = await visit(t, at("path=%3Dnote"));
  const notes = ["site,'=note", "0,'=1+1", "1,'-x", '2,"say ""hi"", then"', "3,'007", "4,café"];
  assert.equal(await csvBy(page, "Export the table as CSV"), `\ufeff${notes.join("\n")}\n`);

  const cube = await visit(t, at("path=u&mode=table"));
  const lines = (await csvBy(cube, "Export the table as CSV")).trim().split("\n");
  assert.deepEqual(
    [lines.length, lines[0], lines[34], lines.at(-1)],
    [161, "time,lat,lon,u (m/s)", "2020-01-01,40,2.5,NaN", "2020-01-04,40,17.5,947"],
  );
  await enter(cube, "Go to row", "37");
  assert.deepEqual(await cells(cube, 3), ["2020-01-02", "0", "0", "100"]);

  const long = await visit(t, `#src=${server.url}/long&mode=table`);
  await act(long, button(long, "Export the table as CSV").click());
  assert.match(await text(long, ".problem"), /at most 10,000,000 rows/);
});

test("a plot takes the focus, and its keys step through the values", async (t) => {
  const page = await visit(t, at("path=gappy"));
  await button(page, "Save…").focus();
  const readouts = [];
  for (const key of ["Tab", "ArrowRight", "End", "ArrowLeft", "Home"]) {
    await act(page, page.keyboard.press(key));
    readouts.push((await texts(page, ".plot-readout b")).join(": "));
  }
  assert.deepEqual(readouts, ["1: -1.5", "3: 2.5", "4: 3.5", "3: 2.5", "1: -1.5"]);
});

test("the readout follows the crosshair, which also draws a box", async (t) => {
  const page = await visit(t, at("path=u&camera=3.5,2.5,0.02"));
  await button(page, "Save…").focus();
  const readouts = [];
  for (const key of ["Tab", "b", "Shift+ArrowLeft", "Shift+ArrowUp", "b"]) {
    await act(page, page.keyboard.press(key));
    readouts.push((await text(page, ".readout")).split(": ")[1]);
  }
  assert.deepEqual(readouts, ["23", "23", "22", "32", "32"]);
  assert.match(await text(page, ".profile h2"), /^In lon 5 to 7.5, lat 20 to 30/);
});

test("a field keeps the focus after Enter", async (t) => {
  const page = await visit(t, at("path=u"));
  const typed = {
    "Highest value": "50",
    "Go to": "5, 20",
    Expression: "u * 2",
    "Name of a member": "v",
    "URL of a Zarr store": `${server.url}/long`,
  };
  for (const [label, value] of Object.entries(typed)) {
    await enter(page, label, value);
    assert.equal(await page.evaluate(() => document.activeElement.ariaLabel), label);
  }
});

test("PageDown moves a table by one page, however long it is", async (t) => {
  const page = await visit(t, `#src=${server.url}/long&mode=table`);
  const pageRows = await page.locator("tbody tr").count();
  const firstRows = [];
  for (const key of ["PageDown", "PageDown", "ArrowUp", "PageUp", "End"]) {
    await act(page, page.locator(".table").press(key));
    firstRows.push(Number((await cells(page, 0))[0]));
  }
  assert.deepEqual(firstRows, [
    pageRows,
    2 * pageRows,
    2 * pageRows - 1,
    pageRows - 1,
    1e9 - pageRows,
  ]);
});

test("clicking the chosen array leaves the view as it is", async (t) => {
  const page = await visit(t, at("path=u&at=2,0,0&pick=1,1"));
  const before = await addressOf(page);
  await select(page, "u");
  await settled(page);
  assert.deepEqual(
    [await addressOf(page), await text(page, ".profile h2")],
    [before, "At lat 10, lon 2.5"],
  );
});
