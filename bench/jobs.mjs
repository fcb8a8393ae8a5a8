// Whole jobs on disk beside xarray and dask. Each side has a long-lived process, and times itself.
import { createHash } from "node:crypto";
import { mkdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { root } from "../scripts/shell.mjs";
import { startChild } from "./child.mjs";
import { COMPUTING_JOBS, JOBS } from "./job-list.mjs";
import { startJobPage } from "./job-page-host.mjs";
import { mapValues, median, settle, takeTurns } from "./measure.mjs";
import { printDuels } from "./report.mjs";
import { jobStoreFolder, storedBytes, xarrayPython } from "./workloads.mjs";

/** @typedef {Record<"xarray" | "zarr-wasm", ReturnType<typeof startChild>>} Processes */

/** A pause before each run, in which the other side's threads come to rest. */
const PAUSE_MS = 100;

const scratchFolder = join(root, ".cache", "jobs");
const outPaths = {
  xarray: join(scratchFolder, "theirs"),
  "zarr-wasm": join(scratchFolder, "ours"),
};

/** @returns {Processes} */
function startProcesses() {
  const stores = jobStoreFolder();
  const pythonArgs = [join(root, "bench/python_jobs.py"), stores, outPaths.xarray];
  const nodeArgs = [join(root, "bench/job-runner.mjs"), stores, outPaths["zarr-wasm"]];
  return {
    xarray: startChild(xarrayPython(), pythonArgs),
    "zarr-wasm": startChild(process.execPath, ["--expose-gc", ...nodeArgs]),
  };
}

/**
 * Times one job after an untimed run. xarray checks the first and the last result against its own.
 * @param {Processes} processes
 * @param {string} name
 * @param {number} rounds
 * @returns {Promise<import("./measure.mjs").Duel>}
 */
async function raceJob(processes, name, rounds) {
  const job = JOBS[name];
  const sides = mapValues(processes, (side) => async () => {
    await settle(PAUSE_MS);
    return Number(await side.ask({ run: name }));
  });
  async function checkResult() {
    const result = JSON.parse(await processes["zarr-wasm"].ask("result"));
    const tolerance = "tolerance" in job ? job.tolerance : 0;
    await processes.xarray.ask({ check: result, tolerance });
  }

  await takeTurns(sides, 1);
  await checkResult();
  const times = await takeTurns(sides, rounds);
  await checkResult();
  const bytes = "save" in job ? mapValues(outPaths, storedBytes) : undefined;
  return { name, ms: mapValues(times, median), bytes };
}

/**
 * Times one job in a page. Its result must have the very bytes of Node's, which xarray checks.
 * @param {Processes & { page: Awaited<ReturnType<typeof startJobPage>> }} sides
 * @param {string} name
 * @param {number} rounds
 * @returns {Promise<import("./measure.mjs").Duel>}
 */
async function raceJobInPage({ page, ...processes }, name, rounds) {
  await raceJob(processes, name, 0);
  const sha256 = createHash("sha256").update(readFileSync(outPaths["zarr-wasm"])).digest("hex");
  const sides = {
    xarray: async () => Number(await processes.xarray.ask({ run: name })),
    "zarr-wasm": () => page.timeJob(name, sha256),
  };
  const rested = mapValues(sides, (run) => () => settle(PAUSE_MS).then(run));
  await rested["zarr-wasm"]();
  return { name, ms: mapValues(await takeTurns(rested, rounds), median) };
}

/**
 * Gives a row for each of the jobs whose names match `only`.
 * @param {object} jobs
 * @param {RegExp} only
 * @param {(processes: Processes, name: string) => Promise<import("./measure.mjs").Duel>} race
 */
async function raceEach(jobs, only, race) {
  const names = Object.keys(jobs).filter((name) => only.test(name));
  if (names.length === 0) return [];
  const rows = [];
  mkdirSync(scratchFolder, { recursive: true });
  const processes = startProcesses();
  try {
    for (const name of names) rows.push(await race(processes, name));
  } finally {
    for (const side of Object.values(processes)) side.stop();
  }
  rmSync(scratchFolder, { recursive: true });
  return rows;
}

/** @param {{ only: RegExp, rounds: number }} options */
export async function jobsSection({ only, rounds }) {
  const rows = await raceEach(JOBS, only, (processes, name) => raceJob(processes, name, rounds));
  printDuels("Whole jobs on disk beside xarray and dask", "xarray", rows);
}

/** @param {{ only: RegExp, rounds: number }} options */
export async function chromiumJobsSection({ only, rounds }) {
  const page = await startJobPage(jobStoreFolder());
  try {
    const rows = await raceEach(COMPUTING_JOBS, only, (processes, name) =>
      raceJobInPage({ ...processes, page }, name, rounds),
    );
    printDuels("Computing over HTTP in Chromium, beside xarray on disk", "xarray", rows);
  } finally {
    await page.stop();
  }
}
