// Opens the viewer in Chromium, and works its controls as a user would.
//
// A place in the image is given by `across` and `down`: shares, from 0 to 1, of the width and the
// height of the part of the image that shows.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { after } from "node:test";
import { launchChromium } from "../../scripts/chromium.mjs";
import { pause } from "./kit.mjs";
import { settled, startViewer } from "./viewer.mjs";

/** The ends of the colour map viridis. */
export const DARKEST = [68, 1, 84, 255];
export const BRIGHTEST = [253, 231, 37, 255];
export const NARROW = { viewport: { width: 360, height: 740 } };
/** The page changes its address a moment after its view. */
const ADDRESS_DELAY_MS = 250;

export const text = (page, selector) => page.locator(selector).innerText();
export const texts = (page, selector) => page.locator(selector).allInnerTexts();
export const button = (page, name) =>
  page.getByRole("button", { name, exact: typeof name === "string" });
export const labelled = (page, name) => page.getByLabel(name, { exact: true });
export const act = async (page, action) => action.then(() => settled(page));
export const cells = (page, row) =>
  page.locator(".table tbody tr").nth(row).locator("th, td").allInnerTexts();

/** The `[x, y]` in the window of a place in the image. */
export async function placeOf(page, across, down) {
  const { x, y, width, height } = await page.locator(".plane").boundingBox();
  return [x + across * width, y + down * height];
}

/** The red, green, blue and alpha that are drawn at a place in the image. */
export async function pixelAt(page, across, down) {
  const place = await placeOf(page, across, down);
  return page.locator(".frame canvas").evaluate((canvas, [x, y]) => {
    const { left, top } = canvas.getBoundingClientRect();
    return [...canvas.getContext("2d").getImageData(x - left, y - top, 1, 1).data];
  }, place);
}

/** Moves the pointer to a place in the image, and returns what the viewer says is there. */
export async function readoutAt(page, across, down) {
  const [x, y] = await placeOf(page, across, down);
  await page.mouse.move(x, y);
  await settled(page);
  return page.locator(".readout").innerText();
}

/** Types into a field, and presses Enter. */
export async function enter(page, label, typed) {
  await labelled(page, label).fill(typed);
  await act(page, page.keyboard.press("Enter"));
}

export function choose(page, label, option) {
  return act(page, page.getByRole("combobox", { name: label }).selectOption({ label: option }));
}

/** Selects a node in the tree. */
export function select(page, name) {
  return act(page, page.locator("nav").getByTitle(name, { exact: true }).click());
}

/** Drags from one place in the image to another. Each is `[across, down]`. */
export async function drag(page, from, to) {
  await page.mouse.move(...(await placeOf(page, ...from)));
  await page.mouse.down();
  await page.mouse.move(...(await placeOf(page, ...to)), { steps: 3 });
  await page.mouse.up();
}

/** The label and the values that the plot reads out at a share of its width. */
export async function plotted(page, share) {
  const { x, y, width, height } = await page.locator(".u-over").boundingBox();
  await act(page, page.mouse.move(x + 1 + share * (width - 2), y + height / 2));
  return texts(page, ".plot-readout b");
}

/** Clicks a button, and gives the bytes of the file that it downloads. */
export async function downloadBy(page, name) {
  const [download] = await Promise.all([page.waitForEvent("download"), button(page, name).click()]);
  return readFileSync(await download.path());
}

/** The address, for sharing. */
export async function addressOf(page) {
  await pause(ADDRESS_DELAY_MS);
  return page.url();
}

/**
 * Starts Chromium and a viewer with no store, which both stop after the file's tests. A test fails
 * if its page throws or opens a dialog.
 */
export async function startViewing() {
  const browser = await launchChromium();
  after(() => browser.close());
  const viewer = await startViewer({ after }, []);

  /** Opens an address in a new profile, and does not wait for the page to load. */
  async function arrive(test, url, options) {
    const viewport = { width: 1280, height: 900 };
    const context = await browser.newContext({ viewport, ...options });
    const page = await context.newPage();
    const faults = [];
    context.on("weberror", (fault) => faults.push(fault.error().stack));
    context.on("dialog", (dialog) => faults.push(dialog.message()));
    test.after(() => context.close().then(() => assert.deepEqual(faults, [])));
    await page.goto(url.startsWith("#") ? viewer + url : url);
    return page;
  }

  /** `url` may be only a fragment. */
  async function visit(test, url, options) {
    const page = await arrive(test, url, options);
    await settled(page);
    return page;
  }

  /** Serves a folder with `zarr-wasm view`. `view` is more of the fragment. */
  async function served(test, folder, view = "", options = undefined) {
    return visit(test, (await startViewer(test, [folder])) + view, options);
  }

  return { viewer, arrive, visit, served };
}
