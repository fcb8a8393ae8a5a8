// Times this build beside that of another checkout, to find what has become slower.
import { join } from "node:path";
import { root } from "../scripts/shell.mjs";
import { inChromium } from "./browser.mjs";
import { libraryUrlOf } from "./builds.mjs";
import { START_STORE, timeStartUp } from "./footprint.mjs";
import { MAX_LONG_ROUNDS, mapValues, median, SHORT_RUN_FACTOR, takeTurns } from "./measure.mjs";
import { measureRechunk, rechunkSource, TARGET_CHUNKS } from "./rechunk.mjs";
import { compareReads, compareWrites, importLibraries } from "./release-suites.mjs";
import { milliseconds, printTable } from "./report.mjs";
import { measureStack, stackJobs } from "./stack.mjs";
import { loadStore, workloadFolder } from "./workloads.mjs";

/** @import { Library, Row, Workload } from "./measure.mjs" */

/**
 * @typedef {object} Comparison
 * @property {Record<string, string>} libraryUrls The two builds, by name.
 * @property {Record<string, string>} browserUrls Their entries for browsers.
 * @property {Record<string, Library>} libraries The same builds, imported.
 * @property {Workload[]} workloads Those that `only` has kept.
 * @property {RegExp} only Picks the jobs that are not workloads, by their names.
 * @property {number} rounds
 */

/** @typedef {Pick<Row, "name" | "ms">} Result */

const BASELINE = "baseline";
const THIS_BUILD = "this build";
const ALLOWED_RATIO = 1.1;

// The whole jobs are scaled down to take a few seconds each, with budgets to match.
const RECHUNK_DAYS = 2190;
const RECHUNKS = [
  { name: "rechunk in one stage", maxMem: 300e6, isStaged: false },
  { name: "rechunk through stages", maxMem: 48e6, isStaged: true },
];
const STACKS = stackJobs([128, 512, 100], "32MB");

/**
 * @param {string} place
 * @param {Row[]} rows
 * @returns {Result[]}
 */
const labelled = (place, rows) =>
  rows.map(({ group, name, ms }) => ({ name: `${place}, ${group} ${name}`, ms }));

/**
 * Every read and write in memory, and the whole reads from disk and on one thread.
 * @param {Comparison} comparison
 */
async function inNode({ libraries, workloads, rounds }) {
  const everything = { workloads, loadStore, rounds };
  const wholeArrays = { ...everything, workloads: workloads.filter(({ read }) => read === "all") };
  /** @param {string} store */
  const pathOf = (store) => join(workloadFolder, store);
  /** @param {number | undefined} workers */
  const setWorkers = (workers) => {
    for (const library of Object.values(libraries)) library.configure({ workers });
  };

  setWorkers(0);
  const onOneThread = [
    ...labelled("Node, one thread", await compareReads(libraries, wholeArrays)),
    ...labelled("Node, one thread", await compareWrites(libraries, wholeArrays)),
  ];
  setWorkers(undefined);
  return [
    ...labelled("Node", await compareReads(libraries, everything)),
    ...labelled("Node", await compareWrites(libraries, everything)),
    ...labelled("Node, disk", await compareReads(libraries, wholeArrays, pathOf)),
    ...onOneThread,
  ];
}

/** @param {Comparison} comparison */
async function inBrowser({ browserUrls: libraryUrls, workloads, rounds }) {
  if (workloads.length === 0) return [];
  return labelled("Chromium", await inChromium("release", { workloads, rounds, libraryUrls }));
}

/**
 * The median milliseconds of each build at a job that runs in a fresh process.
 * @param {Comparison} comparison
 * @param {(libraryUrl: string) => Promise<{ seconds: number }>} measure
 */
async function timeWholeJob({ libraryUrls, rounds }, measure) {
  const sides = mapValues(libraryUrls, (url) => () => measure(url));
  const runs = await takeTurns(sides, Math.min(rounds, MAX_LONG_ROUNDS));
  return mapValues(runs, (usages) => 1000 * median(usages.map(({ seconds }) => seconds)));
}

/** @param {Comparison} comparison */
async function rechunks(comparison) {
  /** @type {Result[]} */
  const results = [];
  for (const { name, maxMem, isStaged } of RECHUNKS) {
    if (!comparison.only.test(name)) continue;
    const source = await rechunkSource(RECHUNK_DAYS);
    // Each build makes its own plan, so the row says if one is not of the kind that it names.
    let label = name;
    for (const [build, library] of Object.entries(comparison.libraries)) {
      const { stages } = await library.planRechunk(source, { chunks: TARGET_CHUNKS, maxMem });
      const plansStages = stages.length > 1;
      if (plansStages !== isStaged) label += ` (${build} plans ${stages.length})`;
    }
    const ms = await timeWholeJob(comparison, (url) => measureRechunk(source, maxMem, url));
    results.push({ name: label, ms });
  }
  return results;
}

/** @param {Comparison} comparison */
async function stacks(comparison) {
  /** @type {Result[]} */
  const results = [];
  for (const job of STACKS) {
    const name = `stack and save in ${job.name}`;
    if (!comparison.only.test(name)) continue;
    results.push({ name, ms: await timeWholeJob(comparison, (url) => measureStack(job, url)) });
  }
  return results;
}

/** @param {Comparison} comparison */
async function startUp({ libraryUrls, only, rounds }) {
  const name = `start-up with ${START_STORE}`;
  if (!only.test(name)) return [];
  return [{ name, ms: await timeStartUp(libraryUrls, SHORT_RUN_FACTOR * rounds) }];
}

/** @param {Result} result */
const ratioOf = ({ ms }) => ms[THIS_BUILD] / ms[BASELINE];

/**
 * @param {string} title
 * @param {Result[]} results
 */
function printResults(title, results) {
  const rows = results.map((result) => [
    result.name,
    milliseconds(result.ms[BASELINE]),
    milliseconds(result.ms[THIS_BUILD]),
    ratioOf(result).toFixed(2),
  ]);
  printTable(title, ["", BASELINE, THIS_BUILD, `${THIS_BUILD} / ${BASELINE}`], rows);
}

/**
 * Prints both builds' median times and their ratio, and then the rows that are over 10% slower.
 * @param {string} against The folder of the other checkout, which must be built.
 * @param {Pick<Comparison, "workloads" | "only" | "rounds">} options
 */
export async function releaseSection(against, options) {
  const checkouts = { [BASELINE]: against, [THIS_BUILD]: root };
  const libraryUrls = mapValues(checkouts, (checkout) => libraryUrlOf(checkout, "node"));
  const browserUrls = mapValues(checkouts, (checkout) => libraryUrlOf(checkout, "browser"));
  const libraries = await importLibraries(libraryUrls);
  const comparison = { ...options, libraryUrls, browserUrls, libraries };
  /** @type {Result[]} */
  const results = [];
  for (const part of [inNode, inBrowser, rechunks, stacks, startUp]) {
    results.push(...(await part(comparison)));
  }
  if (results.length === 0) throw new Error(`Nothing matches --only ${options.only.source}`);

  printResults(`This build beside ${against}`, results);
  const slower = results.filter((result) => ratioOf(result) > ALLOWED_RATIO);
  if (slower.length > 0) printResults("More than 10% slower", slower);
  else console.log("No row is more than 10% slower.\n");
}
