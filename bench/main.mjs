// Runs the benchmark, and prints its tables as Markdown.
//
//   npm run bench -- [SECTION...] [--only PATTERN] [--rounds N] [--chart]
//   npm run bench -- release --against PATH [--only PATTERN] [--rounds N]
//
// With no section it runs all but `release`, which needs the folder of another built checkout.
// --only is a regular expression for the names of rows, as in `small --only "Node, write"`.
import { writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { parseArgs } from "node:util";
import { root } from "../scripts/shell.mjs";
import { inChromium } from "./browser.mjs";
import { chart } from "./chart.mjs";
import { downloadSection } from "./download.mjs";
import { dropInSections } from "./drop-in.mjs";
import { memorySection, startSection } from "./footprint.mjs";
import { chromiumJobsSection, jobsSection } from "./jobs.mjs";
import { largeMeanSection } from "./large-mean.mjs";
import { MAX_LONG_ROUNDS } from "./measure.mjs";
import { besideTensorStore } from "./native.mjs";
import { chromiumPyramidSection, pyramidSection } from "./pyramid.mjs";
import { queueSection } from "./queue.mjs";
import { rechunkerSection, rechunkFullSection } from "./rechunk.mjs";
import { releaseSection } from "./release.mjs";
import { printRace, printTable, speedUps } from "./report.mjs";
import { scaleSection } from "./scale.mjs";
import { smallSection } from "./small.mjs";
import { stackSection } from "./stack.mjs";
import { reads, writes } from "./suites.mjs";
import { viewerSection } from "./viewer.mjs";
import { listWorkloads, loadStore } from "./workloads.mjs";

const { values: flags, positionals } = parseArgs({
  options: {
    only: { type: "string", default: "" },
    rounds: { type: "string", default: "5" },
    chart: { type: "boolean" },
    against: { type: "string" },
  },
  allowPositionals: true,
});
const only = new RegExp(flags.only);
const workloads = listWorkloads().filter(({ store, read }) => only.test(`${store} ${read}`));
const rounds = Number(flags.rounds);
const options = { workloads, loadStore, rounds };

/** The groups of results that the chart shows, with their labels there. */
const CHART_LABELS = new Map([
  ["whole", "whole reads"],
  ["partial", "partial reads"],
  ["uncompressed", "uncompressed reads"],
  ["write", "writes"],
]);

/** @type {import("./chart.mjs").ChartRow[]} */
const chartRows = [];

/**
 * Prints a race with zarrita, and adds its summaries to the chart.
 * @param {string} runtime
 * @param {string} title
 * @param {import("./measure.mjs").Row[]} rows
 */
function report(runtime, title, rows) {
  printRace(`${title} in ${runtime}`, rows);
  for (const { group, ratios } of speedUps(rows)) {
    const label = CHART_LABELS.get(group);
    if (label) chartRows.push({ label: `${runtime}, ${label}`, ratios });
  }
}

/** @type {Record<string, () => unknown>} */
const DEFAULT_SECTIONS = {
  reads: async () => report("Node", "Reads", await reads(options)),
  writes: async () => report("Node", "Writes", await writes(options)),
  "chromium-reads": async () => report("Chromium", "Reads", await inChromium("reads", options)),
  "chromium-writes": async () => report("Chromium", "Writes", await inChromium("writes", options)),
  small: () => smallSection({ only, rounds }),
  ...dropInSections(options),
  jobs: () => jobsSection({ only, rounds }),
  "chromium-jobs": () => chromiumJobsSection({ only, rounds }),
  "large-mean": largeMeanSection,
  async latency() {
    printRace("HTTP with 20 ms added in Chromium", await inChromium("latency", options));
  },
  async tensorstore() {
    printRace("Reads from disk beside TensorStore", await besideTensorStore(workloads, rounds));
  },
  async blocking() {
    const title = "Longest main-thread task of a whole read in Chromium";
    printTable(title, ["", "zarr-wasm", "zarrita"], await inChromium("blocking", options));
  },
  "rechunk-full": rechunkFullSection,
  stack: stackSection,
  scale: scaleSection,
  rechunker: () => rechunkerSection({ only, rounds: Math.min(rounds, MAX_LONG_ROUNDS) }),
  async "chromium-rechunk"() {
    const title = "A staged rechunk from HTTP into IndexedDB in Chromium";
    const row = await inChromium("rechunk", options);
    printTable(title, ["chunks", "maxMem", "planned", "time"], [row]);
  },
  pyramid: () => pyramidSection({ only, rounds: Math.min(rounds, MAX_LONG_ROUNDS) }),
  "chromium-pyramid": chromiumPyramidSection,
  queue: () => queueSection({ only, rounds: Math.min(rounds, MAX_LONG_ROUNDS) }),
  viewer: () => viewerSection({ rounds }),
  memory: memorySection,
  start: () => startSection(rounds),
  download: downloadSection,
};

/** @type {Record<string, () => unknown>} */
const SECTIONS = {
  ...DEFAULT_SECTIONS,
  release() {
    if (!flags.against) throw new Error("release needs --against PATH, another built checkout");
    // npm runs scripts in the project's root, and records where it was called from.
    const against = resolve(process.env.INIT_CWD ?? "", flags.against);
    return releaseSection(against, { workloads, only, rounds });
  },
};

const sectionNames = positionals.length > 0 ? positionals : Object.keys(DEFAULT_SECTIONS);
for (const name of sectionNames) {
  if (!SECTIONS[name]) {
    const known = Object.keys(SECTIONS).join(", ");
    throw new Error(`There is no section ${name}. The sections are: ${known}`);
  }
  await SECTIONS[name]();
}
if (flags.chart) writeFileSync(join(root, "docs", "performance.svg"), chart(chartRows));
