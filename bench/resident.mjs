// Time and resident memory, measured in a process that does nothing else.
import { execFileSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { median } from "./measure.mjs";
import { megabytes } from "./report.mjs";

/**
 * A call to make in a fresh process.
 * @typedef {object} Job
 * @property {string} module The URL of a module.
 * @property {string} name A function that it exports, which takes the library and then `args`.
 * @property {unknown[]} args
 * @property {string} [libraryUrl] The build of the library to use, by default this checkout's.
 */

/**
 * @typedef {object} Usage
 * @property {number} seconds
 * @property {number} peak The most resident bytes at any time.
 * @property {number} growth The peak less the resident bytes at the start.
 */

const thisFile = fileURLToPath(import.meta.url);

/**
 * The most bytes that this process has had resident. On Linux, `maxRSS` starts from the size of the
 * parent process, so the kernel's own figure is used there.
 */
export function peakResident() {
  const status = existsSync("/proc/self/status") ? readFileSync("/proc/self/status", "utf8") : "";
  const kibibytes = /VmHWM:\s*(\d+)/.exec(status)?.[1] ?? process.resourceUsage().maxRSS;
  return Number(kibibytes) * 1024;
}

/**
 * Runs a job in a fresh Node, with no flags. Importing the library is not part of the time.
 * @param {Job} job
 * @returns {Usage}
 */
export function measureAlone(job) {
  const args = [thisFile, JSON.stringify(job)];
  return JSON.parse(execFileSync(process.execPath, args, { encoding: "utf8" }));
}

/**
 * @param {Usage[]} runs
 * @returns {Usage}
 */
export const medianUsage = (runs) => ({
  seconds: median(runs.map(({ seconds }) => seconds)),
  peak: median(runs.map(({ peak }) => peak)),
  growth: median(runs.map(({ growth }) => growth)),
});

/**
 * The cells for time, peak and growth. With a `baseline`, each also has its ratio to that.
 * @param {Usage} usage
 * @param {Usage} [baseline]
 */
export function usageCells(usage, baseline) {
  /** @param {keyof Usage} figure */
  const ratio = (figure) => (baseline ? ` (${(usage[figure] / baseline[figure]).toFixed(2)})` : "");
  return [
    `${usage.seconds.toFixed(1)} s${ratio("seconds")}`,
    megabytes(usage.peak) + ratio("peak"),
    megabytes(usage.growth) + ratio("growth"),
  ];
}

/**
 * The fresh process's side of `measureAlone`.
 * @param {Job} job
 */
async function runAndPrintUsage({ module, name, args, libraryUrl = "zarr-wasm" }) {
  const library = await import(libraryUrl);
  const { [name]: run } = await import(module);
  const residentBefore = process.memoryUsage.rss();
  const start = performance.now();
  await run(library, ...args);
  const seconds = (performance.now() - start) / 1000;
  const peak = peakResident();
  console.log(JSON.stringify({ seconds, peak, growth: peak - residentBefore }));
}

// This is not awaited, since the job's module imports this one and would wait for it forever.
if (process.argv[1] === thisFile) void runAndPrintUsage(JSON.parse(process.argv[2]));
