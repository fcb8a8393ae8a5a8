// The viewer never shows a wrong value: not raw, rounded, cut, outdated or upside down.
import assert from "node:assert/strict";
import { cpSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { test } from "node:test";
import { runXarray } from "../support/datasets.mjs";
import { tempFolder } from "../support/kit.mjs";
import { onDisk, serveDuring } from "../support/server.mjs";
import { settled, startViewer } from "../support/viewer.mjs";
import {
  act,
  addressOf,
  BRIGHTEST,
  button,
  cells,
  choose,
  DARKEST,
  labelled,
  NARROW,
  pixelAt,
  plotted,
  readoutAt,
  select,
  startViewing,
  text,
  texts,
} from "../support/viewer-page.mjs";

const folder = tempFolder();
await runXarray(
  `
  rows, columns = np.ogrid[:4, :6]
  heat = 265.1 + 10 * rows + columns + np.arange(3)[:, None, None] / 10
  packed = xr.Dataset(
      {"heat": (("time", "lat", "lon"), heat, {"units": "K"}),
       "level": ((), 287.45, {"units": "K"})},
      {"time": xr.date_range("2020-01-01", periods=3), "lat": [10.0, 20, 30, 40],
       "lon": np.arange(6) * 2.0})
  packing = {"dtype": "i2", "scale_factor": 0.01, "add_offset": 270.0, "_FillValue": -32768}
  for version in (2, 3):
      packed.to_zarr(f"{path}/packed{version}", zarr_format=version, consolidated=False,
                     encoding={"heat": {**packing, "chunks": (1, 4, 6)}, "level": packing})

  large = np.array([[-2**63, 2**63 - 1], [2**53 + 1, 7]])
  times = np.array([["2020-01-02T03:04:05.000000001", "NaT"],
                    ["1969-12-31", "2020-01-01"]], "M8[ns]")
  grid = ("y", "x")
  exact = xr.Dataset(
      {"large": (grid, large), "masked": (grid, large), "when": (grid, times),
       "lag": (grid, np.array([[90, "NaT"], [0, 1]], "m8[s]")),
       "double": (grid, [[4512345.678, 0.1 + 0.2], [1e-7, -0.0]]),
       "single": (grid, np.array([[0.1, 16777216], [3.1415927, np.nan]], "f4")),
       "half": (grid, np.array([[0.9, 1024], [6e-8, -3.14]], "f2")),
       "close": (("north", "east"), 1e6 + np.arange(12).reshape(3, 4) * 1e-4),
       "names": ("id", ["  two  spaces ", "line\\nbreak", "x" * 400])},
      {"north": 4512345.001 + np.arange(3) * 0.001, "east": 0.1 * np.arange(4),
       "id": 2**60 + np.arange(3)})
  exact.to_zarr(f"{path}/exact", encoding={"masked": {"_FillValue": 7}, "id": {"_FillValue": -1}})
  records = np.array([("2021-03-04T05:06", 2**63 - 1, 0.1), ("NaT", -2**63, 2)],
                     [("at", "M8[s]"), ("id", "i8"), ("gain", "f4")])
  plain = zarr.open_group(f"{path}/plain", zarr_format=2)
  # zarr-python makes no chunk of records with dates, so NumPy does.
  plain.create_array("records", shape=(2,), dtype=records.dtype, compressors=None)
  records.tofile(f"{path}/plain/records/0")
  plain.create_array("bytes", data=np.array([[255, 0], [1, 2]], "u1"), fill_value=255)

  ramp = np.arange(12.0).reshape(3, 4)
  rising = np.array([1.0, 2, 3])
  def north(name, dims, coords):
      xr.Dataset({"v": (dims, ramp)}, coords).to_zarr(f"{path}/north/{name}")
  north("projected", grid, {"y": 4e6 + rising})
  north("rotated", ("rlat", "rlon"), {"rlat": rising})
  north("labelled", ("row", "column"), {"lat": ("row", rising)})
  north("curved", ("j", "i"), {"lat": (("j", "i"), ramp)})
  north("sideways", ("lon", "lat"), {"lat": np.arange(4.0)})
  north("section", ("level", "lat"), {"lat": np.arange(4.0)})
  north("falling", grid, {"y": 4e6 - rising})
  north("picture", grid, {"y": ("y", rising, {"units": "um"})})
  parent = xr.Dataset(coords={"lat": rising * 10, "lon": np.arange(4) + 0.5})
  child = xr.Dataset({"v": (("lat", "lon"), ramp)})
  xr.DataTree.from_dict({"/": parent, "/child": child}).to_zarr(f"{path}/tree")

  weekly = np.where(np.arange(700) % 7 == 3, 5.0 + np.arange(700) % 3, np.nan)
  uneven = np.array(["2020-01-01", "2020-01-02", "2020-01-03", "2020-04-10"], "M8[ns]")
  series = xr.Dataset({"weekly": ("day", weekly), "uneven": ("time", [1.0, 2, 3, 4])},
                      {"day": xr.date_range("2020-01-01", periods=700), "time": uneven})
  series.to_zarr(f"{path}/series")`,
  folder,
);
const { visit, served } = await startViewing();
const server = await serveDuring(test, onDisk({ "/": folder }));
const at = (path, view = "") => `#src=${server.url}/${path}${view}`;

/** The values in the four quarters of a 2 by 2 image. */
async function quarters(page) {
  const values = [];
  for (const down of [0.25, 0.75]) {
    for (const across of [0.25, 0.75]) {
      values.push((await readoutAt(page, across, down)).split(": ")[1]);
    }
  }
  return values;
}

function copyOf(name) {
  const copy = join(tempFolder(), name);
  cpSync(join(folder, name), copy, { recursive: true });
  return copy;
}

for (const version of [2, 3]) {
  test(`a packed v${version} variable is decoded with no listing, and at its own URL`, async (t) => {
    for (const url of [at(`packed${version}`, "&path=heat"), at(`packed${version}/heat`)]) {
      const page = await visit(t, url);
      assert.equal(await readoutAt(page, 0.05, 0.95), "lon 0, lat 10: 265.1");
      assert.equal(await labelled(page, "Highest value").inputValue(), "300.1");
      assert.match(await text(page, ".slider .label"), /^2020-01-01/);
    }
    const boxed = await visit(t, at(`packed${version}/heat`, "&box=0,0,2,2&reduce=max"));
    assert.deepEqual((await texts(boxed, ".statistics dd")).slice(-2), ["265.3", "276.3"]);
    const scalar = await visit(t, at(`packed${version}/level`));
    assert.equal(await text(scalar, ".scalar"), "287.45 K");
  });
}

test("an odd sibling changes nothing, and a damaged coordinate is reported", async (t) => {
  const store = copyOf("packed3");
  cpSync(join(folder, "exact/names"), join(store, "odd"), { recursive: true });
  writeFileSync(join(store, "odd/zarr.json"), "{ not JSON");
  const page = await served(t, store);
  assert.equal(await readoutAt(page, 0.05, 0.95), "lon 0, lat 10: 265.1");
  assert.match(await text(page, "nav"), /odd\s+unreadable/);
  assert.equal(await page.getByRole("alert").count(), 0);

  for (const damaged of ["lat/c/0", "lat/zarr.json"]) {
    writeFileSync(join(store, damaged), "damaged");
    await act(page, page.reload());
    assert.match(await text(page, ".problem"), /“lat” cannot be read.*store\/lat\//s);
    assert.equal(await readoutAt(page, 0.05, 0.05), "lon 0, lat #0: 265.1");
  }
});

test("readouts are exact for every type", async (t) => {
  const page = await visit(t, at("exact"));
  const large = ["-9223372036854775808", "9223372036854775807", "9007199254740993"];
  const expected = {
    large: [...large, "7"],
    masked: [...large, "NaN"],
    when: ["2020-01-02 03:04:05.000000001", "NaT", "1969-12-31 00:00", "2020-01-01 00:00"],
    lag: ["90", "NaT", "0", "1"],
    double: ["4512345.678", "0.30000000000000004", "1e-7", "-0"],
    half: ["0.9", "1024", "6e-8", "-3.14"],
    single: ["0.1", "16777216", "3.1415927", "NaN"],
  };
  for (const [name, values] of Object.entries(expected)) {
    await select(page, name);
    assert.deepEqual(await quarters(page), values, name);
    await choose(page, "Show", "table");
    assert.deepEqual(await texts(page, ".table td"), values, name);
  }
  await select(page, "large");
  assert.deepEqual(await pixelAt(page, 0.25, 0.25), DARKEST);
  await select(page, "when");
  assert.equal(await labelled(page, "Lowest value").inputValue(), "1969-12-31");
});

test("records and strings are exact in a table, and a fill value is a value", async (t) => {
  const page = await visit(t, at("plain/records"));
  assert.deepEqual(await cells(page, 0), ["0", "2021-03-04 05:06", "9223372036854775807", "0.1"]);
  assert.deepEqual(await cells(page, 1), ["1", "NaT", "-9223372036854775808", "2"]);
  assert.deepEqual(await quarters(await visit(t, at("plain/bytes"))), ["255", "0", "1", "2"]);

  const names = await visit(t, at("exact/names"));
  assert.deepEqual(await cells(names, 0), ["1152921504606846976", "  two  spaces "]);
  assert.deepEqual(await cells(names, 1), ["1152921504606846977", "line↵break"]);
  assert.equal((await cells(names, 2))[1], `${"x".repeat(300)}…`);
  assert.equal(await names.locator("td[title]").last().getAttribute("title"), "x".repeat(400));
});

test("ticks and limits have enough digits to differ, and at 360 px nothing is cut", async (t) => {
  const page = await visit(t, at("exact", "&path=close"), NARROW);
  assert.deepEqual(await texts(page, ".ticks.down span"), [
    "4512345.001",
    "4512345.002",
    "4512345.003",
  ]);
  assert.deepEqual(await texts(page, ".ticks.across span"), ["0", "0.2"]);
  const limits = await page
    .locator(".limit")
    .evaluateAll((inputs) => inputs.map(({ value }) => value));
  assert.deepEqual(limits, ["1000000", "1000000.0011"]);
  const clipped = () =>
    page.evaluate(() => {
      const shown = document.querySelectorAll(
        ".readout, .limit, .ticks span, .slider .label, html",
      );
      return [...shown]
        .filter((own) => own.scrollWidth > own.clientWidth)
        .map((own) => own.outerHTML);
    });
  assert.match(
    await readoutAt(page, 0.9, 0.9),
    /^east 0.30000000000000004, north 4512345.0030000005: 1000000.0011$/,
  );
  assert.deepEqual(await clipped(), []);
  await select(page, "when");
  assert.match(await readoutAt(page, 0.25, 0.25), /05\.000000001$/);
  assert.deepEqual(await clipped(), []);
});

test("while another date or place loads, what was there is dimmed and reads out nothing", async (t) => {
  const slow = await serveDuring(t, onDisk({ "/": folder }));
  const page = await visit(t, `#src=${slow.url}/packed3&path=heat&range=265.1,300.1`);
  assert.deepEqual(await pixelAt(page, 0.95, 0.05), BRIGHTEST);
  slow.quirk = ({ key }) => (key.includes("heat/c/") ? null : undefined);
  await page.getByRole("slider", { name: "time" }).fill("1");
  await page.locator(".frame canvas").focus();
  await page.keyboard.press("0");
  await page.getByText("not loaded").waitFor();
  const [red, , blue] = await pixelAt(page, 0.95, 0.05);
  assert.ok(red < 230 && blue > 120, `${red}, ${blue}`);

  const series = await visit(t, `#src=${slow.url}/packed3&path=lat`);
  slow.quirk = undefined;
  await act(series, series.goto(series.url().replace("path=lat", "path=heat&pick=0,0&along=2")));
  assert.deepEqual(await plotted(series, 0), ["0", "265.1"]);
  slow.quirk = ({ key }) => (key.includes("heat/c/") ? null : undefined);
  await series.getByRole("slider", { name: "time" }).fill("2");
  await series.getByText("At time 2020-01-03").waitFor();
  assert.equal(
    await series.locator(".uplot").evaluate((plot) => getComputedStyle(plot).opacity),
    "0.3",
  );
  assert.equal(await text(series, ".plot-readout"), "");
});

async function freePort() {
  const probe = createServer().listen(0, "127.0.0.1");
  await new Promise((resolve) => probe.once("listening", resolve));
  const { port } = probe.address();
  await new Promise((resolve) => probe.close(resolve));
  return String(port);
}

test("a viewer that is restarted on another store shows that one", async (t) => {
  const port = await freePort();
  const stops = [];
  const first = await startViewer({ after: (stop) => stops.push(stop) }, [
    join(folder, "packed3"),
    "--port",
    port,
  ]);
  const page = await visit(t, `${first}&path=heat`);
  assert.match(await text(page, "nav"), /^packed3/);
  stops[0]();
  await page.getByText("The viewer's server has stopped").waitFor();
  await startViewer(t, [join(folder, "tree"), "--port", port]);
  await page.locator("nav").getByTitle("child").waitFor();
  await settled(page);
  assert.equal(await readoutAt(page, 0.1, 0.1), "lon 0.5, lat 30: 8");
});

test("a store that was replaced behind its URL is opened afresh when the user comes back", async (t) => {
  const store = copyOf("north");
  const lasting = (_, usual) => {
    const answer = usual();
    return { ...answer, headers: { ...answer.headers, "cache-control": "max-age=3600" } };
  };
  const { url } = await serveDuring(t, onDisk({ "/": store }), lasting);
  const page = await visit(t, `#src=${url}/projected`);
  rmSync(join(store, "projected"), { recursive: true });
  cpSync(join(store, "rotated"), join(store, "projected"), { recursive: true });
  await page.evaluate(() => dispatchEvent(new Event("focus")));
  await page.locator("nav").getByTitle("rlat").waitFor();
  await settled(page);
  assert.equal(await readoutAt(page, 0.1, 0.1), "rlon 0, rlat 3: 8");
});

test("north is up on every kind of grid, and a button turns the image over", async (t) => {
  const topLeft = {
    projected: "x 0, y 4000003: 8",
    rotated: "rlon 0, rlat 3: 8",
    labelled: "column 0, lat 3: 8",
    curved: "i 0, j 2: 8",
    sideways: "lon 0, lat 3: 3",
    section: "lat 0, level 0: 0",
    falling: "x 0, y 3999999: 0",
    picture: "x 0, y 1: 0",
  };
  const page = await visit(t, at("north/picture"));
  for (const [name, expected] of Object.entries(topLeft)) {
    await act(page, page.goto(page.url().replace(/north.*/, `north/${name}`)));
    assert.equal(await readoutAt(page, 0.1, 0.1), expected);
  }
  await act(page, button(page, "Flip").click());
  assert.deepEqual(await pixelAt(page, 0.9, 0.1), BRIGHTEST);
  assert.equal(await readoutAt(await visit(t, await addressOf(page)), 0.1, 0.1), "x 0, y 3: 8");
});

test("a DataTree's child has the coordinates that it inherits", async (t) => {
  for (const url of [at("tree"), at("tree/child"), at("tree/child/v")]) {
    assert.equal(await readoutAt(await visit(t, url), 0.1, 0.1), "lon 0.5, lat 30: 8");
  }
});

test("values with gaps on both sides are drawn, and uneven dates are spaced by time", async (t) => {
  const page = await visit(t, at("series", "&path=weekly"));
  const markCount = await page.locator(".uplot canvas").evaluate((canvas) => {
    const { width, height } = canvas;
    const { data } = canvas.getContext("2d").getImageData(0, 0, width, height);
    const isLine = (pixel) =>
      data[4 * pixel + 3] === 255 && data[4 * pixel + 2] - data[4 * pixel] > 120;
    const hasLine = (x) => Array.from({ length: height }, (_, y) => y * width + x).some(isLine);
    const columns = Array.from({ length: width }, (_, x) => hasLine(x));
    return columns.filter((has, x) => has && !columns[x - 1]).length;
  });
  assert.equal(markCount, 100);
  await select(page, "uneven");
  assert.deepEqual(await plotted(page, 0.4), ["2020-01-03", "3"]);
  assert.deepEqual(await plotted(page, 0.6), ["2020-04-10", "4"]);
});
