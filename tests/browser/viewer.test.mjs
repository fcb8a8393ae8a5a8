// The viewer's everyday use: images, plots, tables and pyramids, from any kind of source.
import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import * as zarr from "zarr-wasm";
import { runXarray } from "../support/datasets.mjs";
import { tempFolder } from "../support/kit.mjs";
import { serveDuring } from "../support/server.mjs";
import { startViewer } from "../support/viewer.mjs";
import {
  act,
  addressOf,
  BRIGHTEST,
  button,
  cells,
  DARKEST,
  drag,
  pixelAt,
  placeOf,
  plotted,
  readoutAt,
  startViewing,
  text,
} from "../support/viewer-page.mjs";

const MARKUP = "<img src=x onerror=alert(1)>";
const folder = tempFolder();
// heat[t, y, x] is 100 t + 10 y + x, but for a NaN at [0, 0, 0].
await runXarray(
  `
  import shutil
  t, y, x = np.ogrid[:6, :5, :8]
  heat = (100 * t + 10 * y + x).astype("f8")
  heat[0, 0, 0] = np.nan
  ds = xr.Dataset({"heat": (("time", "lat", "lon"), heat, {"units": "K", "note": "${MARKUP}"})},
                  {"time": xr.date_range("2001-02-28", periods=6, calendar="360_day",
                                         use_cftime=True),
                   "lat": np.arange(5) * 10.0, "lon": np.arange(8) * 2.5})
  ds.to_zarr(f"{path}/weather.zarr", zarr_format=2,
      encoding={"heat": {"dtype": "i2", "scale_factor": 0.5, "_FillValue": -1,
      "chunks": (2, 3, 4)}})
  shutil.make_archive(f"{path}/weather", "zip", f"{path}/weather.zarr")

  group = zarr.open_group(f"{path}/plain.zarr")
  records = np.zeros((300, 200), [("id", "i4"), ("name", "U4"), ("half", "f4")])
  records["id"] = np.arange(60000).reshape(300, 200)
  records["name"] = "ab"
  records["half"] = records["id"] / 2
  group.create_array("records", data=records, chunks=(50, 200))
  group.create_array("${MARKUP}", shape=(2,), dtype=str)[:] = ["${MARKUP}", "plain"]
  group.create_array("line", data=np.arange(11.0) ** 2)
  levels = [{"path": str(n),
             "coordinateTransformations": [{"type": "scale", "scale": [2**n, 2**n]}]}
            for n in range(3)]
  image = group.create_group(
      "image", attributes={"multiscales": [{"axes": ["y", "x"], "datasets": levels}]})
  for n in range(3):
      image.create_array(str(n), data=np.full((4096 >> n,) * 2, n + 1, "u1"),
          chunks=(256, 256), shards=(512, 512))`,
  folder,
);
const viewing = await startViewing();
const { visit } = viewing;

const served = (t, name, view) => viewing.served(t, join(folder, name), view);

test("it opens on a synthetic demo in IndexedDB, and asks nobody else for anything", async (t) => {
  const url = await startViewer(t, []);
  const page = await visit(t, url);
  assert.match(await text(page, "main"), /Synthetic/);
  assert.deepEqual(
    await page.evaluate(async () => (await indexedDB.databases()).map(({ name }) => name)),
    ["zarr-viewer-demo-2"],
  );
  assert.match(await readoutAt(page, 0.7, 0.53), /^lon 7\d\.5, lat -\d\.5: 2\d\.\d+$/);
  assert.equal((await pixelAt(page, 0.52, 0.67))[3], 0);
  await act(page, button(page, "microscopy").click());
  assert.match(await text(page, ".details"), /MULTISCALE IMAGE.*3 × 7 × 768 × 768.*in 27 shards/s);
  assert.match(await readoutAt(page, 0.5, 0.5), /Nuclei \d+, Membrane \d+, Mitochondria \d+/);
  assert.equal(await page.getByRole("combobox", { name: "Labels" }).inputValue(), "1");
  await act(page, button(page, /^survey/).click());
  assert.deepEqual((await cells(page, 1)).slice(0, 5), ["0", "1", "Petrel", "431025", "6347994"]);
  await act(page, page.goBack());
  assert.equal(await text(page, "h1"), "microscopy");
  const asked = await page.evaluate(() =>
    performance.getEntriesByType("resource").map(({ name }) => name),
  );
  assert.ok(asked.every((name) => name.replace("blob:", "").startsWith(url)));
});

test("an xarray variable is an image of decoded values, north up, with NaN transparent", async (t) => {
  const page = await served(t, "weather.zarr");
  assert.match(
    await text(page, ".details"),
    /6 × 5 × 8.*int16.*2 × 3 × 4.*blosc.*12 chunks \(3 × 2 × 2\)/s,
  );
  assert.equal(await readoutAt(page, 0.3, 0.3), "lon 5, lat 30: 32");
  assert.deepEqual(
    [
      await pixelAt(page, 0.05, 0.95),
      await pixelAt(page, 0.2, 0.95),
      await pixelAt(page, 0.95, 0.05),
    ],
    [[0, 0, 0, 0], DARKEST, BRIGHTEST],
  );
  assert.match(await text(page, "footer"), /^\d+ requests · [\d.]+\skB · \d/);

  await act(page, page.getByRole("slider", { name: "time" }).fill("2"));
  assert.deepEqual(
    [await text(page, ".slider .label"), await readoutAt(page, 0.3, 0.3)],
    ["2001-02-30 3/6", "lon 5, lat 30: 232"],
  );
  await page.getByLabel("Colour map").selectOption("grey");
  for (const [label, value] of [
    ["Highest value", "264"],
    ["Lowest value", "200"],
  ]) {
    await page.getByLabel(label).fill(value);
    await act(page, page.keyboard.press("Enter"));
  }
  assert.deepEqual(await pixelAt(page, 0.3, 0.3), [128, 128, 128, 255]);

  await act(page, page.mouse.click(...(await placeOf(page, 0.3, 0.3))));
  assert.deepEqual(
    [await text(page, ".profile h2"), await plotted(page, 1)],
    ["At lat 30, lon 5", ["2001-03-03", "532"]],
  );
  await act(page, page.getByRole("combobox", { name: "Along" }).selectOption("lon"));
  assert.deepEqual(await plotted(page, 0), ["0", "230"]);

  const shared = await visit(t, await addressOf(page));
  assert.deepEqual(
    [await pixelAt(shared, 0.3, 0.3), await plotted(shared, 0)],
    [
      [128, 128, 128, 255],
      ["0", "230"],
    ],
  );
  await act(page, page.getByLabel("Across").selectOption("time"));
  assert.equal(await readoutAt(page, 0.95, 0.05), "time 2001-03-03, lat 40: 540");
});

test("it plays, pans, zooms and plots by keyboard", async (t) => {
  const page = await served(t, "weather.zarr");
  await button(page, "Play time").press("Enter");
  await page.getByText("2001-03-01").waitFor();
  await button(page, "Pause time").press("Enter");
  await page.getByRole("slider").press("End");
  const canvas = page.locator(".frame canvas");
  for (const key of ["+", "+", "Shift+ArrowLeft", "Shift+ArrowUp", "ArrowLeft", "Enter"])
    await act(page, canvas.press(key));
  assert.equal(await text(page, ".profile h2"), "At lat 30, lon 5");
  await act(page, canvas.press("0"));
  assert.equal(await readoutAt(page, 0.05, 0.95), "lon 0, lat 0: 500");
});

test("records and strings are tables, a field is an image, and one axis is a plot", async (t) => {
  const page = await served(t, "plain.zarr", "&path=records");
  assert.deepEqual(await cells(page, 3), ["0", "3", "3", "ab", "1.5"]);
  await act(
    page,
    page.locator(".table").evaluate((table) => table.scrollTo(0, 1e9)),
  );
  assert.deepEqual(await cells(page, -1), ["299", "199", "59999", "ab", "29999.5"]);
  await page.getByLabel("Show").selectOption("image");
  await act(page, page.getByLabel("Field").selectOption("half"));
  const [, x, y, value] = /dim_1 (\d+), dim_0 (\d+): (.*)/
    .exec(await readoutAt(page, 0.4, 0.6))
    .map(Number);
  assert.deepEqual([value, await pixelAt(page, 0.5, 0.002)], [(200 * y + x) / 2, DARKEST]);
  await act(page, button(page, /^line/).click());
  assert.deepEqual(await plotted(page, 0.5), ["5", "25"]);

  await act(page, button(page, /^<img/).click());
  assert.deepEqual([await text(page, "h1"), await cells(page, 0)], [MARKUP, ["0", MARKUP]]);
  const weather = await served(t, "weather.zarr");
  assert.ok((await text(weather, ".details")).includes(MARKUP));
  for (const tab of [page, weather]) assert.equal(await tab.locator("img[onerror]").count(), 0);
});

test("an OME-Zarr pyramid is read at the level that the zoom needs", async (t) => {
  const page = await served(t, "plain.zarr", "&path=image");
  assert.match(await readoutAt(page, 0.5, 0.5), /^level 2 .*: 3$/);
  await act(page, page.mouse.wheel(0, -1000));
  assert.match(await readoutAt(page, 0.5, 0.5), /^level 0 .*: 1$/);
});

test("of 100,000 x 100,000 elements it fetches what shows, and cancels what no longer does", async (t) => {
  const store = new Map();
  await zarr.createArray(store, {
    shape: [1e5, 1e5],
    chunks: [500, 500],
    dtype: "uint8",
    compressor: null,
  });
  const chunkAt = (key) => /^\/c\/(\d+)\/(\d+)/.exec(key)?.slice(1).map(Number);
  const files = {
    get: (key) => (chunkAt(key) ? new Uint8Array(250_000).fill(chunkAt(key)[1]) : store.get(key)),
  };
  const server = await serveDuring(t, files);
  const page = await visit(t, `${await startViewer(t, [])}#src=${server.url}&camera=50000,50000,1`);
  const fetched = () =>
    server.log.flatMap(({ key }) => (chunkAt(key) ? `${chunkAt(key)}` : [])).sort();
  assert.deepEqual(fetched(), ["100,100", "100,99", "99,100", "99,99"]);
  assert.match(await readoutAt(page, 0.25, 0.5), /: 99$/);

  server.quirk = ({ key }) => (chunkAt(key)?.[1] === 101 ? null : undefined);
  await drag(page, [0.9, 0.5], [0.1, 0.5]);
  await page.getByText("2 in flight").waitFor();
  await act(page, drag(page, [0.1, 0.5], [0.9, 0.5]));
  assert.match(await text(page, "footer"), /2 cancelled$/);

  server.quirk = undefined;
  await act(page, button(page, "Reset").click());
  assert.ok(fetched().length < 400, `${fetched().length} chunks`);
  assert.equal((await pixelAt(page, 0.02, 0.02))[3], 255);
});

test("a folder or a zip is picked or dropped", async (t) => {
  const page = await visit(t, `${await startViewer(t, [])}#src=local:gone`);
  assert.match(await text(page, ".problem"), /drop or pick it again/);
  const session = await page.context().newCDPSession(page);
  const drop = async (name) => {
    for (const type of ["dragEnter", "dragOver", "drop"])
      await session.send("Input.dispatchDragEvent", {
        type,
        x: 500,
        y: 400,
        data: { items: [], files: [join(folder, name)], dragOperationsMask: 1 },
      });
  };
  const pick = async (label, name) => {
    const [chooser] = await Promise.all([
      page.waitForEvent("filechooser"),
      button(page, label).click(),
    ]);
    await chooser.setFiles(join(folder, name));
  };
  for (const [open, title] of [
    [() => pick("Folder…", "weather.zarr"), "weather.zarr"],
    [() => pick("Zip…", "weather.zip"), "weather.zip"],
    [() => drop("weather.zarr"), "weather.zarr (2)"],
    [() => drop("weather.zip"), "weather.zip (2)"],
  ]) {
    await open();
    await act(page, button(page, title).waitFor());
    assert.equal(await readoutAt(page, 0.3, 0.3), "lon 5, lat 30: 32");
  }
});

test("it follows the dark setting, and fits a narrow window", async (t) => {
  const url = await startViewer(t, [join(folder, "weather.zarr")]);
  const page = await visit(t, `${url}&pick=1,1`, {
    viewport: { width: 360, height: 700 },
    colorScheme: "dark",
  });
  const look = () =>
    page.evaluate(() => [
      getComputedStyle(document.documentElement).backgroundColor,
      document.documentElement.scrollWidth,
    ]);
  assert.deepEqual(
    [await look(), await readoutAt(page, 0.3, 0.3)],
    [["rgb(20, 23, 28)", 360], "lon 5, lat 30: 32"],
  );
  await act(page, button(page, "Use the light theme").click());
  assert.deepEqual(await look(), ["rgb(255, 255, 255)", 360]);
});
