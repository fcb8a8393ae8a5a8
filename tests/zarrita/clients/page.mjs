// What clients.test.mjs runs in Chromium. Its bundler decides what "zarrita" is, here and in each
// client.
import * as ngff from "@fideus-labs/ngff-zarr/browser";
import { NgffImage, renderThumbnail } from "ome-zarr.js";
import * as zarr from "zarrita";

/** Only our entry has the names of both the older and the latest zarrita. */
export const isOurs = ["withConsolidated", "select"].every((name) => name in { ...zarr });

/** ome-zarr.js's pixels of each level of an image, and its thumbnail. */
export async function render(url) {
  const image = await NgffImage.load(url);
  const levels = [];
  for (const arrayPathOrIndex of image.paths) {
    const { data, width, height } = await image.renderRgba({ arrayPathOrIndex });
    levels.push({ width, height, pixels: Array.from(data) });
  }
  return { levels, thumbnail: await renderThumbnail(url) };
}

/** Has ngff-zarr read an image and write it again. Gives the values and the new store's files. */
export async function readAndWrite(url) {
  const multiscales = await ngff.fromNgffZarr(url);
  const levels = [];
  for (const image of multiscales.images) {
    levels.push(Array.from((await ngff.zarrGet(image.data)).data));
  }
  const store = new Map();
  await ngff.toNgffZarr(store, multiscales, { version: "0.5" });
  ngff.terminateWorkerPool();
  return { levels, files: Array.from(store, ([key, bytes]) => [key, Array.from(bytes)]) };
}
