// One plan, run by several processes: node rechunk-in-processes.mjs SOURCE TARGET 80,60,365 512MB
// Any job queue can stand in for `fork` and its messages, given stores that all its machines reach.
import { fork } from "node:child_process";
import { once } from "node:events";
import { fileURLToPath } from "node:url";
import * as zarr from "zarr-wasm";

const PROCESSES = 3;
const [source, target, chunks, maxMem] = process.argv.slice(2);
const jobOf = (/** @type {zarr.RechunkPlan} */ plan) =>
  zarr.rechunkJob(plan, source, target, { temp: `${target}.temp` });

if (process.send) {
  process.on(
    "message",
    async (/** @type {{ plan: zarr.RechunkPlan, stage: number, task: number }} */ message) => {
      await (await jobOf(message.plan)).runTask(message.stage, message.task);
      process.send?.("done");
    },
  );
} else {
  // Each process has a core and `maxMem` to itself.
  zarr.configure({ workers: 0 });
  const plan = await zarr.planRechunk(source, { chunks: chunks.split(",").map(Number), maxMem });
  const job = await jobOf(plan);
  await job.start();
  const children = Array.from({ length: PROCESSES }, () =>
    fork(fileURLToPath(import.meta.url), process.argv.slice(2)),
  );
  for (const [stage, { tasks }] of plan.stages.entries()) {
    let next = 0;
    const work = async (/** @type {import("node:child_process").ChildProcess} */ child) => {
      while (next < tasks) {
        child.send({ plan, stage, task: next++ });
        await once(child, "message");
      }
    };
    for (const child of children) child.once("exit", (code) => code && process.exit(code));
    await Promise.all(children.map(work));
    console.log(`stage ${stage}: ${tasks} tasks`);
  }
  for (const child of children) child.disconnect();
  console.log(`${target} has chunks of ${(await job.finish()).chunks}`);
}
