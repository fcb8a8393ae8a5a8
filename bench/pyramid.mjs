// A pyramid of a 1 GB image, on disk beside ngff-zarr, and in Chromium into IndexedDB.
import { execFileSync } from "node:child_process";
import { rmSync } from "node:fs";
import { join } from "node:path";
import * as zarr from "zarr-wasm";
import { IMAGING_REQUIREMENTS, python } from "../scripts/python.mjs";
import { root } from "../scripts/shell.mjs";
import { inChromium } from "./browser.mjs";
import { PYRAMID_OPTIONS } from "./job-list.mjs";
import { sha256Of, takeTurns } from "./measure.mjs";
import { megabytes, printTable } from "./report.mjs";
import { measureAlone, medianUsage, usageCells } from "./resident.mjs";
import { imageFolder, storedBytes } from "./workloads.mjs";

const scratchFolder = join(root, ".cache", "pyramids");
const ourPath = join(scratchFolder, "ours.zarr");
const theirPath = join(scratchFolder, "theirs.zarr");

/**
 * The work that is measured in a fresh process.
 * @param {import("./measure.mjs").Library} library
 * @param {string} source
 */
export async function buildPyramid(library, source) {
  await library.pyramid(source, ourPath, PYRAMID_OPTIONS);
}

/** @param {string} source */
function measureOurs(source) {
  rmSync(ourPath, { recursive: true, force: true });
  return measureAlone({ module: import.meta.url, name: "buildPyramid", args: [source] });
}

/**
 * @param {string} source
 * @returns {import("./resident.mjs").Usage}
 */
function measureTheirs(source) {
  rmSync(theirPath, { recursive: true, force: true });
  const args = [join(root, "bench/run_ngff.py"), source, theirPath];
  return JSON.parse(execFileSync(python(IMAGING_REQUIREMENTS), args, { encoding: "utf8" }));
}

/** The two may round each level's means differently, and so drift apart by one for each level. */
async function checkPyramidsAgree() {
  const ours = await zarr.openMultiscale(ourPath);
  const theirs = await zarr.openMultiscale(theirPath);
  if (ours.levels.length !== theirs.levels.length) throw new Error("the levels differ in number");
  for (const [index, { array }] of ours.levels.entries()) {
    const operands = { a: array.astype("int32"), b: theirs.levels[index].array };
    const difference = await zarr.expr("abs(a - b)", operands).max().get();
    if (Number(difference) > index) throw new Error(`level ${index} differs by ${difference}`);
  }
}

/** @param {{ only: RegExp, rounds: number }} options `only` picks sources, such as "zstd". */
export async function pyramidSection({ only, rounds }) {
  const rows = [];
  for (const name of ["zstd", "raw"].filter((own) => only.test(own))) {
    const source = join(imageFolder(), `${name}.zarr`);
    const sides = { theirs: () => measureTheirs(source), ours: () => measureOurs(source) };
    const runs = await takeTurns(sides, rounds);
    await checkPyramidsAgree();
    const theirs = medianUsage(runs.theirs);
    const ours = medianUsage(runs.ours);
    const speedUp = (theirs.seconds / ours.seconds).toFixed(2);
    const [theirSize, ourSize] = [theirPath, ourPath].map((path) => megabytes(storedBytes(path)));
    rows.push([name, "ngff-zarr", ...usageCells(theirs), theirSize, ""]);
    rows.push([name, "zarr-wasm", ...usageCells(ours, theirs), ourSize, speedUp]);
  }
  rmSync(scratchFolder, { recursive: true, force: true });
  const heading = ["source", "", "time", "peak resident", "resident growth", "stored"];
  printTable("A pyramid of 1 GB beside ngff-zarr", [...heading, "times as fast"], rows);
}

export async function chromiumPyramidSection() {
  const dataFolder = imageFolder();
  const inPage = await inChromium("pyramid", { workloads: [], rounds: 1, dataFolder });
  const inNode = measureOurs(join(dataFolder, "zstd.zarr"));
  const { levels } = await zarr.openMultiscale(ourPath);
  const { data } = await levels[levels.length - 1].array.get(null, { raw: true });
  if ((await sha256Of(data)) !== inPage.sha256) throw new Error("the page's pyramid differs");
  rmSync(scratchFolder, { recursive: true });
  const row = [inPage, inNode].map(({ seconds }) => `${seconds.toFixed(1)} s`);
  printTable("A pyramid of 1 GB", ["Chromium, HTTP to IndexedDB", "Node, on disk"], [row]);
}
