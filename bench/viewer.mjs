// Pans and zooms a large image in the viewer, and watches for tasks that hold up its main thread.
import { rmSync } from "node:fs";
import { join } from "node:path";
import * as zarr from "zarr-wasm";
import { launchWholeChromium } from "../scripts/chromium.mjs";
import { root } from "../scripts/shell.mjs";
import { settled, startViewer } from "../tests/support/viewer.mjs";
import { printTable } from "./report.mjs";

const SIDE = 4096;
const CHANNEL_COUNT = 3;
const CHUNK_SIDES = [256, 1024];
const VIEWPORT = { width: 1440, height: 900 };
/** Each drag takes this many frames, and the image is dragged round this square of directions. */
const MOVES_PER_DRAG = 20;
const DIRECTIONS = [
  [-1, 0],
  [-1, 0],
  [0, -1],
  [0, -1],
  [1, 0],
  [1, 0],
  [1, 0],
  [0, 1],
  [0, 1],
  [0, 1],
];
const DRAG_PIXELS = 400;
const folder = join(root, ".cache", "bench", "viewer.zarr");

/**
 * Smooth waves with noise, which compress about as a microscope's images do.
 * @param {number} chunkSide
 */
async function writeImage(chunkSide) {
  const data = new Uint16Array(CHANNEL_COUNT * SIDE * SIDE);
  for (let index = 0; index < data.length; index++) {
    const wave = Math.sin((index % SIDE) / 37) * Math.cos(index / SIDE / 53);
    data[index] = 1200 + 900 * wave + (Math.imul(index, 0x9e3779b1) >>> 26);
  }
  const image = { dims: ["c", "y", "x"], shape: [CHANNEL_COUNT, SIDE, SIDE], data };
  const source = zarr.dataset({ variables: { image } }).variable("image");
  const chunks = { c: 1, y: chunkSide, x: chunkSide };
  await zarr.pyramid(source, folder, { convention: "ome", chunks, overwrite: true });
}

/** Runs in the page. Chromium reports only tasks of 50 ms or more, so frames are timed as well. */
function startWatching() {
  const watched = { longTasks: /** @type {number[]} */ ([]), frames: /** @type {number[]} */ ([]) };
  const observer = new PerformanceObserver((list) => {
    for (const { duration } of list.getEntries()) watched.longTasks.push(duration);
  });
  observer.observe({ type: "longtask" });
  let last = performance.now();
  requestAnimationFrame(function onFrame() {
    watched.frames.push(performance.now() - last);
    last = performance.now();
    requestAnimationFrame(onFrame);
  });
  return watched;
}

/**
 * Drags at full resolution, so that each drag needs new chunks, and then does so at half of it.
 * @param {import("playwright-core").Page} page
 */
async function pan(page) {
  const frame = await page.locator(".frame").boundingBox();
  if (!frame) throw new Error("the viewer shows no image");
  const x = frame.x + frame.width / 2;
  const y = frame.y + frame.height / 2;
  for (const zoomsOut of [false, true]) {
    if (zoomsOut) await page.getByRole("button", { name: "Zoom out" }).click();
    for (const [across, down] of DIRECTIONS) {
      await page.mouse.move(x, y);
      await page.mouse.down();
      await page.mouse.move(x + across * DRAG_PIXELS, y + down * DRAG_PIXELS, {
        steps: MOVES_PER_DRAG,
      });
      await page.mouse.up();
    }
    await settled(page);
  }
}

async function measure() {
  /** @type {(() => void)[]} */
  const stops = [];
  const url = await startViewer({ after: (stop) => stops.push(stop) }, [folder]);
  const browser = await launchWholeChromium();
  try {
    const page = await browser.newPage({ viewport: VIEWPORT });
    await page.goto(`${url}&camera=${SIDE / 2},${SIDE / 2},1`);
    await settled(page);
    const watching = await page.evaluateHandle(startWatching);
    await pan(page);
    return await watching.jsonValue();
  } finally {
    await browser.close();
    for (const stop of stops) stop();
  }
}

/** @param {{ rounds: number }} options */
export async function viewerSection({ rounds }) {
  const rows = [];
  for (const chunkSide of CHUNK_SIDES) {
    await writeImage(chunkSide);
    const runs = [];
    for (let round = 0; round < rounds; round++) runs.push(await measure());
    const longTasks = runs.flatMap((run) => run.longTasks);
    const frames = runs.flatMap((run) => run.frames).sort((a, b) => a - b);
    const frameTimes = [0.5, 0.99].map((share) => frames[Math.floor(share * frames.length)]);
    rows.push([
      `${chunkSide} × ${chunkSide}`,
      runs.map((run) => run.longTasks.length).join(", "),
      longTasks.length > 0 ? `${Math.max(...longTasks)} ms` : "under 50 ms",
      ...frameTimes.map((milliseconds) => `${milliseconds.toFixed(0)} ms`),
    ]);
  }
  rmSync(folder, { recursive: true });
  const tasks = ["tasks over 50 ms in each run", "longest task"];
  const heading = ["chunks", ...tasks, "median frame", "99th percentile"];
  printTable("Panning a 4096 × 4096 image of three channels in the viewer", heading, rows);
}
