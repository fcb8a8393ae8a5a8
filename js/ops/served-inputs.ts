// Divides the chunks that the calling thread has fetched into the inputs of tasks.
import type { ByteInput } from "../core/core-array.js";
import type { ChunkProjection, ObjectPlan } from "../core/packed.js";
import { splitObject, TASK_BYTES } from "../runtime/scheduler.js";
import type { Task, TaskArray } from "../runtime/task.js";

/** What fetching some objects has given. */
export interface Fetched {
  /** The objects with only the projections whose chunks are stored. */
  objects: ObjectPlan[];
  /** The chunk of each of those. */
  stored: ByteInput[];
  absent: ChunkProjection[];
}

/** Objects whose chunks the calling thread has, or one that a task fetches itself. */
export type TaskInput = Pick<Task, "objects" | "stored" | "location">;

/**
 * Divides the fetched chunks between tasks. A large shard is split into several. A batch of many
 * objects is already the right size for one.
 */
export function servedInputs({ objects, stored }: Fetched, array: TaskArray): TaskInput[] {
  if (objects.length === 0) return [];
  if (objects.length > 1 || stored.length === 1) return [{ objects, stored }];
  let end = 0;
  return splitObject(objects[0], array, TASK_BYTES).map((part) => {
    const start = end;
    end += part.projections.length;
    return { objects: [part], stored: stored.slice(start, end) };
  });
}
