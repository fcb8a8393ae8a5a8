// Whole jobs on disk beside xarray and dask. Each side has a long-lived process, and times itself.
import { mkdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { root } from "../scripts/shell.mjs";
import { startChild } from "./child.mjs";
import { JOBS } from "./job-list.mjs";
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
 * Prints the times of the jobs whose names match `only`.
 * @param {{ only: RegExp, rounds: number }} options
 */
export async function jobsSection({ only, rounds }) {
  const names = Object.keys(JOBS).filter((name) => only.test(name));
  const rows = [];
  if (names.length > 0) {
    mkdirSync(scratchFolder, { recursive: true });
    const processes = startProcesses();
    try {
      for (const name of names) rows.push(await raceJob(processes, name, rounds));
    } finally {
      for (const side of Object.values(processes)) side.stop();
    }
    rmSync(scratchFolder, { recursive: true });
  }
  printDuels("Whole jobs on disk beside xarray and dask", "xarray", rows);
}
