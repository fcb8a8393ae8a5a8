// What the queue costs: the same command on one machine, alone and through Redis with one worker.
import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { root } from "../scripts/shell.mjs";
import { freePort, redisPath } from "../scripts/test-servers.mjs";
import { median, takeTurns } from "./measure.mjs";
import { printTable } from "./report.mjs";
import { imageFolder } from "./workloads.mjs";

const CLI = join(root, "dist/cli.js");
const scratchFolder = join(root, ".cache", "queue");

/** Each command, and its flags, by the name of its row. The source is the image of 1 GB. */
const JOBS = {
  "rechunk in one stage": "rechunk --chunks 2,512,2048",
  "rechunk in two stages": "rechunk --chunks 2,16,-1 --max-mem 20MB",
  "copy to Blosc": "copy --compressor blosc",
  "copy of the bytes as they are": "copy",
  pyramid: "pyramid --convention ome",
};

/** @param {string[]} args */
function zarrWasm(args) {
  return promisify(execFile)(process.execPath, [CLI, ...args]);
}

/**
 * Starts a program, and returns what stops it, once it has printed its sign of being ready.
 * @param {string} program
 * @param {string[]} args
 * @param {RegExp} readySign
 */
async function start(program, args, readySign) {
  const child = spawn(program, args, { stdio: ["ignore", "pipe", "ignore"] });
  const exited = once(child, "exit");
  await new Promise((resolve, reject) => {
    child.stdout.on("data", (text) => readySign.test(text) && resolve(undefined));
    exited.then(() => reject(new Error(`${program} did not start`)));
  });
  return async () => {
    child.kill();
    await exited;
  };
}

/**
 * The seconds from the start of the command to its exit.
 * @param {string} job
 * @param {{ target: string, flags?: string[] }} options
 */
async function timeCommand(job, { target, flags = [] }) {
  const [command, ...ownFlags] = job.split(" ");
  const source = join(imageFolder(), "zstd.zarr");
  rmSync(target, { recursive: true, force: true });
  const startTime = performance.now();
  await zarrWasm([command, source, target, ...ownFlags, ...flags, "--quiet"]);
  return (performance.now() - startTime) / 1000;
}

/**
 * Each run has a new worker, which like the local command has yet to load its codecs and threads.
 * @param {string} job
 * @param {{ target: string, redis: string }} options
 */
async function timeThroughQueue(job, { target, redis }) {
  const flags = ["--redis", redis];
  const stopWorker = await start(process.execPath, [CLI, "worker", ...flags], /waiting for jobs/);
  try {
    return await timeCommand(job, { target, flags });
  } finally {
    await stopWorker();
  }
}

/**
 * @param {string} job
 * @param {{ redis: string, rounds: number }} options
 */
async function measureJob(job, { redis, rounds }) {
  const localTarget = join(scratchFolder, "local.zarr");
  const queuedTarget = join(scratchFolder, "queued.zarr");
  const sides = {
    local: () => timeCommand(job, { target: localTarget }),
    queued: () => timeThroughQueue(job, { target: queuedTarget, redis }),
  };
  const runs = await takeTurns(sides, rounds);
  // It fails if they differ.
  await zarrWasm(["diff", localTarget, queuedTarget]);
  const local = median(runs.local);
  const queued = median(runs.queued);
  const overhead = 100 * (queued / local - 1);
  return [`${local.toFixed(1)} s`, `${queued.toFixed(1)} s`, `${overhead.toFixed(0)}%`];
}

/** @param {{ only: RegExp, rounds: number }} options */
export async function queueSection({ only, rounds }) {
  mkdirSync(scratchFolder, { recursive: true });
  const port = String(await freePort());
  const redisArgs = ["--bind", "127.0.0.1", "--port", port, "--save", ""];
  const stopRedis = await start(redisPath(), redisArgs, /Ready to accept connections/);
  const redis = `redis://127.0.0.1:${port}`;
  const rows = [];
  try {
    for (const [name, job] of Object.entries(JOBS)) {
      if (only.test(name)) rows.push([name, ...(await measureJob(job, { redis, rounds }))]);
    }
  } finally {
    await stopRedis();
    rmSync(scratchFolder, { recursive: true });
  }
  printTable("The queue's overhead on 1 GB", ["", "local", "through the queue", "overhead"], rows);
}
