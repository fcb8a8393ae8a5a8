// Runs one rechunk in several processes:
//
//   node rechunk-in-processes.mjs SOURCE TARGET 80,60,365 512MB
//
// Any job queue can stand in for `fork` and its messages, given stores that all its machines reach.
import { fork } from "node:child_process";
import { once } from "node:events";
import { fileURLToPath } from "node:url";
import * as zarr from "zarr-wasm";

/** @typedef {import("node:child_process").ChildProcess} ChildProcess */
/** @typedef {{ plan: zarr.RechunkPlan, stage: number, task: number }} TaskMessage */

const PROCESS_COUNT = 3;
const args = process.argv.slice(2);
const [source, target, chunkLengths, maxMem] = args;

/**
 * A plan is plain data, and every process makes the same job from it.
 * @param {zarr.RechunkPlan} plan
 */
function openJob(plan) {
  return zarr.rechunkJob(plan, source, target, { temp: `${target}.temp` });
}

/**
 * Runs one task in a child, and tells the parent when it is done.
 * @param {TaskMessage} message
 */
async function runTask({ plan, stage, task }) {
  const job = await openJob(plan);
  await job.runTask(stage, task);
  process.send?.("done");
}

/** Starts this script again as a child. If the child fails, so does the whole run. */
function startChild() {
  const child = fork(fileURLToPath(import.meta.url), args);
  child.once("exit", (exitCode) => {
    if (exitCode) process.exit(exitCode);
  });
  return child;
}

/**
 * Gives each task of a stage to the next child that is free, and waits for them all.
 * @param {zarr.RechunkPlan} plan
 * @param {number} stage
 * @param {ChildProcess[]} children
 */
async function runStage(plan, stage, children) {
  const taskCount = plan.stages[stage].tasks;
  let nextTask = 0;

  /** @param {ChildProcess} child */
  async function keepBusy(child) {
    while (nextTask < taskCount) {
      child.send({ plan, stage, task: nextTask });
      nextTask++;
      await once(child, "message");
    }
  }

  await Promise.all(children.map(keepBusy));
  console.log(`stage ${stage}: ${taskCount} tasks`);
}

/** Plans the rechunk, has the children run its stages in order, and finishes the target. */
async function runParent() {
  // Each process has a core and `maxMem` to itself.
  zarr.configure({ workers: 0 });
  const chunks = chunkLengths.split(",").map(Number);
  const plan = await zarr.planRechunk(source, { chunks, maxMem });
  const job = await openJob(plan);
  await job.start();

  const children = Array.from({ length: PROCESS_COUNT }, startChild);
  for (const stage of plan.stages.keys()) await runStage(plan, stage, children);
  for (const child of children) child.disconnect();

  const result = await job.finish();
  console.log(`${target} has chunks of ${result.chunks}`);
}

const isChild = process.send !== undefined;
if (isChild) process.on("message", runTask);
else await runParent();
