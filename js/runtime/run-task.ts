import { releaseCoreMemory } from "../core/builds.js";
import { reserveStoredBuffer } from "../core/core-array.js";
import { computeTask } from "./compute-task.js";
import { readServed, readWhole } from "./read-task.js";
import type { Task } from "./task.js";
import type { TaskHost } from "./task-host.js";
import { writeServed, writeWhole } from "./write-task.js";

/** The one runner: fetches, decodes, converts, encodes and stores, as far as the task asks. */
export async function runTask(task: Task, host: TaskHost): Promise<void> {
  const isWriting = task.operation === "write" || task.operation === "trim";
  if (task.reservedChunkBytes && !isWriting) reserveStoredBuffer(task.reservedChunkBytes);
  try {
    if (task.compute) await computeTask(task, host);
    else if (isWriting) await (task.location ? writeWhole(task, host) : writeServed(task, host));
    else await (task.location ? readWhole(task, host) : readServed(task, host));
  } finally {
    if (task.reservedChunkBytes === undefined) releaseCoreMemory();
  }
}
