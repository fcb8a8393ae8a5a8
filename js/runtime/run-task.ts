import { releaseCoreMemory } from "../core/builds.js";
import { reserveStoredBuffer } from "../core/core-array.js";
import { isWriting, type Task } from "./task.js";
import type { TaskHost } from "./task-host.js";

/**
 * The code for one kind of task: `readTask`, `writeTask` or `computeTask`. Whoever has a task
 * brings this along, so that a page which only reads does not download the other two.
 */
export type Performer = (task: Task, host: TaskHost) => Promise<void>;

/** The one runner: fetches, decodes, converts, encodes and stores, as far as the task asks. */
export async function runTask(task: Task, perform: Performer, host: TaskHost): Promise<void> {
  if (task.reservedChunkBytes && !isWriting(task)) reserveStoredBuffer(task.reservedChunkBytes);
  try {
    await perform(task, host);
  } finally {
    if (task.reservedChunkBytes === undefined) releaseCoreMemory();
  }
}
