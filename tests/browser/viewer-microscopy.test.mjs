// Images in the viewer, as ome-zarr-py and topozarr write them.
import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import * as zarr from "zarr-wasm";
import { runImaging } from "../support/imaging.mjs";
import { tempFolder, values } from "../support/kit.mjs";
import { onDisk, serveDuring } from "../support/server.mjs";
import {
  act,
  addressOf,
  BRIGHTEST,
  button,
  choose,
  DARKEST,
  downloadBy,
  enter,
  labelled,
  pixelAt,
  readoutAt,
  select,
  startViewing,
  text,
  texts,
} from "../support/viewer-page.mjs";

const folder = tempFolder();
await runImaging(
  `
  from ome_zarr.format import FormatV04, FormatV05
  from ome_zarr.writer import (add_metadata, write_image, write_labels, write_plate_metadata,
                               write_well_metadata)

  def group_at(name, fmt=FormatV05()):
      return zarr.open_group(f"{path}/{name}", mode="w", zarr_format=fmt.zarr_format)

  # The left half has the first stain, the top half the second, and the second plane twice as much.
  stains = np.zeros((1, 3, 2, 64, 64), "u2")
  stains[0, 0, :, :, :32] = 300
  stains[0, 1, :, :32, :] = 500
  stains[0, 2] = 1000
  stains[:, :2, 1] *= 2
  ids = np.zeros((1, 1, 2, 64, 64), "u8")
  ids[..., 40:56, 40:56] = 2**53 + 1
  ids[..., 40:56, 8:24] = 5
  def channel(label, color, start, end, active=True):
      window = {"start": start, "end": end, "min": 0, "max": 65535}
      return {"label": label, "color": color, "active": active, "window": window}
  channels = [channel("DAPI", "0000FF", 100, 1100), channel("GFP", "00FF00", 0, 1000),
              channel("Bright", "FFFFFF", 0, 1000, active=False)]
  for name, fmt in (("v4", FormatV04()), ("v5", FormatV05())):
      group = group_at(name, fmt)
      options = {"axes": "tczyx", "fmt": fmt, "scale_factors": [2], "method": "nearest"}
      write_image(stains, group, scale={"z": 2, "y": 0.5, "x": 0.5},
                  axes_units=dict.fromkeys("zyx", "micrometer"), **options)
      add_metadata(group, {"omero": {"channels": channels}}, fmt=fmt)
      colors = [{"label-value": 5, "rgba": [255, 0, 0, 255]}]
      write_labels(ids, group, "cells", label_metadata={"colors": colors}, **options)

  photo = np.zeros((32, 32, 3), "u1") + np.array([200, 120, 40], "u1")
  write_image(photo.transpose(2, 0, 1), group_at("photo"), axes="cyx", scale_factors=[2])
  zarr.create_array(f"{path}/plain-photo", data=photo)
  hot = np.tile(np.arange(100, dtype="u2"), (100, 1))
  hot[50, 50] = 65535
  write_image(hot, group_at("hot"), axes="yx", scale_factors=[2])

  plate = group_at("plate")
  write_plate_metadata(plate, ["A", "B"], ["1", "2", "3"], ["A/2", "B/1"], name="screen")
  for well, value in (("A/2", 10), ("B/1", 200)):
      group = plate.require_group(well[0]).require_group(well[2])
      write_well_metadata(group, ["0", "1"])
      for field in (0, 1):
          pixels = np.full((3, 16, 16), value + field, "u1")
          write_image(pixels, group.require_group(str(field)), axes="cyx", scale_factors=[2])

  import topozarr, xproj
  side = 2048
  height = (np.arange(side)[:, None] >= side // 2) * 100.5 + np.zeros(side)
  land = xr.Dataset({"height": (("y", "x"), height, {"units": "m"}),
                     "depth": (("y", "x"), -height)},
                    {"y": 5e6 + 10.0 * np.arange(side), "x": 10.0 * np.arange(side)})
  for name in land.data_vars:
      land[name].encoding = {"dtype": "i2", "scale_factor": 0.5, "_FillValue": -32768}
  placed = land.proj.assign_crs(spatial_ref="EPSG:32633")
  topozarr.create_pyramid(placed, levels=3).write(f"{path}/map")
  zarr.consolidate_metadata(f"{path}/map")`,
  folder,
);
const { visit } = await startViewing();
const server = await serveDuring(test, onDisk({ "/": folder }));
const at = (path, view = "") => `#src=${server.url}/${path}${view}`;
const BLACK = [0, 0, 0, 255];

for (const version of ["v4", "v5"]) {
  test(`the channels of ${version} are added up in their colours and windows`, async (t) => {
    const page = await visit(t, at(version));
    const corners = [
      [0.1, 0.1],
      [0.9, 0.1],
      [0.05, 0.95],
      [0.95, 0.95],
    ];
    const colours = await Promise.all(corners.map((corner) => pixelAt(page, ...corner)));
    assert.deepEqual(colours, [[0, 255, 128, 255], [0, 255, 0, 255], [0, 0, 128, 255], BLACK]);
    assert.equal(await readoutAt(page, 0.95, 0.95), "level 0 · x 30, y 30: DAPI 0, GFP 0");
    assert.deepEqual(await texts(page, ".slider .name"), ["z"]);
    assert.equal(await text(page, ".slider .label b"), "2 µm");
    // The tree comes from the attributes, as this server lists nothing.
    assert.deepEqual(await texts(page, "nav .node > span"), [version, "labels", "s0", "s1"]);
    await select(page, "s0");
    assert.match(await readoutAt(page, 0.95, 0.95), /: 0$/);
  });
}

test("each channel has a switch, a histogram and handles, and they are in the address", async (t) => {
  const page = await visit(t, at("v5"));
  await act(page, labelled(page, "GFP").uncheck());
  assert.deepEqual(await pixelAt(page, 0.1, 0.1), [0, 0, 128, 255]);
  // DAPI is 0 or 600, so its histogram has two bars.
  const outline = await labelled(page, "DAPI histogram").locator("path").getAttribute("d");
  assert.equal(outline.match(/V0H/g).length, 2);
  await act(page, labelled(page, "DAPI black point").press("Home"));
  assert.equal(await labelled(page, "DAPI lowest value").inputValue(), "0");
  await enter(page, "DAPI highest value", "2400");
  await act(page, labelled(page, "Bright").check());
  await enter(page, "Bright highest value", "5000");
  assert.deepEqual(await pixelAt(page, 0.1, 0.1), [51, 51, 115, 255]);
  assert.deepEqual(
    await pixelAt(await visit(t, await addressOf(page)), 0.1, 0.1),
    [51, 51, 115, 255],
  );
  await choose(page, "Show", "colour map");
  assert.deepEqual(await texts(page, ".slider .name"), ["c", "z"]);
  assert.deepEqual(await pixelAt(page, 0.1, 0.1), BRIGHTEST);
});

test("labels lie over the image, with the exact id under the pointer", async (t) => {
  const page = await visit(t, at("v5", "&show=1"));
  assert.match(await readoutAt(page, 0.75, 0.75), /: GFP 0, cells 9007199254740993$/);
  assert.match(await readoutAt(page, 0.25, 0.75), /: GFP 0, cells 5$/);
  assert.deepEqual(await pixelAt(page, 0.25, 0.75), [48, 0, 0, 255]);
  assert.deepEqual(await pixelAt(page, 0.25, 40.5 / 64), [255, 0, 0, 255]);
  await choose(page, "Labels", "none");
  assert.deepEqual(await pixelAt(page, 0.25, 0.75), BLACK);
  const labels = await visit(t, at("v5", "&path=labels/cells"));
  assert.deepEqual(await pixelAt(labels, 0.25, 0.75), [255, 0, 0, 255]);
  assert.equal(await labelled(labels, "Reduce z").count(), 0);
});

test("the scale bar is as long as it says, in the page and in the PNG", async (t) => {
  const page = await visit(t, at("v5", "&labels="));
  const plane = await page.locator(".plane").boundingBox();
  const bar = await page.locator(".scale-bar").boundingBox();
  const [micrometres, unit] = (await text(page, ".scale-bar")).split(" ");
  assert.deepEqual([Math.round((32 * bar.width) / plane.width), unit], [Number(micrometres), "µm"]);

  const png = await downloadBy(page, "Export the image as PNG");
  const exported = await page.evaluate(
    async (bytes) => {
      const picture = await createImageBitmap(new Blob([Uint8Array.from(bytes)]));
      const { width, height } = picture;
      const context = new OffscreenCanvas(width, height).getContext("2d");
      context.drawImage(picture, 0, 0);
      const barRow = context.getImageData(0, height - 14, width, 1).data;
      const barWidth = barRow.filter((red, index) => index % 4 === 0 && red > 127).length;
      return { width, barWidth, corner: [...context.getImageData(5, 5, 1, 1).data] };
    },
    [...png],
  );
  assert.deepEqual(exported.corner, [0, 255, 128, 255]);
  assert.ok(
    Math.abs(exported.width - plane.width) <= 1 && Math.abs(exported.barWidth - bar.width) <= 1,
  );
});

test("red, green and blue make a photograph", async (t) => {
  for (const name of ["photo", "plain-photo"]) {
    const page = await visit(t, at(name));
    assert.deepEqual(await pixelAt(page, 0.3, 0.3), [200, 120, 40, 255]);
    assert.match(await readoutAt(page, 0.3, 0.3), /: Red 200, Green 120, Blue 40$/);
  }
});

test("one hot pixel does not flatten the picture", async (t) => {
  const page = await visit(t, at("hot"));
  assert.deepEqual(await pixelAt(page, 0.335, 0.2), [85, 85, 85, 255]);
  await choose(page, "Show", "colour map");
  assert.deepEqual(
    [await pixelAt(page, 0.005, 0.2), await pixelAt(page, 0.995, 0.2)],
    [DARKEST, BRIGHTEST],
  );
  assert.equal(await labelled(page, "Colour bar").getAttribute("class"), "ramp higher");
});

test("a plate is a grid of wells, which open", async (t) => {
  const page = await visit(t, at("plate"));
  assert.equal(await text(page, "h1"), "screen 2 wells");
  const rows = page.getByRole("table", { name: "Wells" }).locator("tbody tr");
  assert.deepEqual(await rows.nth(0).locator("td").allInnerTexts(), ["", "A2", ""]);
  const thumbnail = await button(page, "Well B1")
    .locator("canvas")
    .evaluate((canvas) => [...canvas.getContext("2d").getImageData(1, 1, 1, 1).data]);
  assert.deepEqual(thumbnail, [200, 200, 200, 255]);
  await act(page, button(page, "Well A2").click());
  assert.match(await readoutAt(page, 0.5, 0.5), /Red 10,/);
  await choose(page, "Image", "1");
  assert.match(await readoutAt(page, 0.5, 0.5), /Red 11,/);
});

test("a GeoZarr pyramid is decoded at the level that the zoom needs, with north up", async (t) => {
  const page = await visit(t, at("map", "&member=height"));
  server.log.length = 0;
  assert.match(await readoutAt(page, 0.5, 0.45), /^level 1 · x \d+, y 501\d+: 100.5$/);
  assert.deepEqual(await pixelAt(page, 0.5, 0.9), DARKEST);
  await act(page, page.mouse.wheel(0, -1000));
  assert.match(await readoutAt(page, 0.5, 0.45), /^level 0 .*: 100.5$/);
  await choose(page, "Variable", "depth");
  assert.match(await readoutAt(page, 0.5, 0.45), /: -100.5$/);
  await enter(page, "Expression", "height - depth");
  await act(page, button(page, "Reset").click());
  assert.match(await readoutAt(page, 0.5, 0.45), /^level 1 .*: 201$/);
});

test("a maximum projection has every plane, and black counts in a mean", async (t) => {
  const page = await visit(t, at("v4", "&at=0,0,0,0,0&box=0,0,64,64"));
  await choose(page, "Reduce z", "Maximum");
  assert.match(await readoutAt(page, 0.1, 0.1), /DAPI 600, GFP 1000$/);
  assert.deepEqual(await texts(page, ".statistics dl:first-child dd"), [
    "4096",
    "300",
    "300",
    "0",
    "600",
  ]);
});

test("a saved part of an image keeps its scale, place and channels, and opens in xarray", async (t) => {
  const page = await visit(t, at("v4", "&box=30,4,34,6"));
  await button(page, "Save…").click();
  await page.locator("[name=to]").selectOption("zip");
  const [download] = await Promise.all([
    page.waitForEvent("download"),
    button(page, "Save").click(),
  ]);
  const zip = join(folder, "part.zip");
  await download.saveAs(zip);
  const {
    levels: [level],
    channels,
    axes,
  } = await zarr.openMultiscale(zip);
  assert.deepEqual(
    [level.scale, level.translation],
    [
      [1, 1, 2, 0.5, 0.5],
      [0, 0, 2, 2, 15],
    ],
  );
  assert.deepEqual(
    [channels[1].label, channels[1].color, axes[4].unit],
    ["GFP", "00FF00", "micrometer"],
  );
  assert.deepEqual(await values(level.array.view({ c: 0, y: 0 })), [600, 600, 0, 0]);
  await runImaging(
    `
    part = xr.open_zarr(zarr.storage.ZipStore(path), consolidated=False)
    assert part["0"].isel(t=0, c=0, z=0, y=0).values.tolist() == [600, 600, 0, 0]`,
    zip,
  );
});
