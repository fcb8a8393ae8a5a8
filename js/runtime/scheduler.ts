// Decides how one call's work on an array is cut into tasks, and where each runs.
import { inBatches } from "../base/concurrent.js";
import { chunkElementsOf, type ObjectPlan } from "../core/packed.js";
import { retryWithDeflate } from "../core/plugins.js";
import type { StoredNode } from "../storage/node.js";
import type { Budget } from "./budget.js";
import { type Job, type PoolLimits, runOnThisThread } from "./job.js";
import { pool } from "./pool.js";
import type { TaskArray, TaskLocation } from "./task.js";

/** Small chunks travel together, in tasks of about this many decoded bytes. */
export const TASK_BYTES = 1 << 20;
/** Fetching or storing a file costs about as much as decoding this many bytes. */
export const COST_OF_OBJECT_BYTES = 16 << 10;
/** Below this, a message to a worker costs about as much as the task. */
export const LEAST_WORKER_BYTES = 64 << 10;
/**
 * The most that one whole task decodes of a shard. A larger share is split between served tasks.
 */
export const MOST_WHOLE_TASK_BYTES = 8 << 20;

/** What a copy's plan allows its tasks. A call without `maxMem` has none, and takes defaults. */
export interface Allowance {
  budget: Budget;
  limits: PoolLimits;
  /** The size of the largest chunk that is read; see `Task.reservedChunkBytes`. */
  chunkBytes: number;
}

/** How much of the pool a call may use for each kind of task; task.ts explains the two kinds. */
export type LimitsByKind = Record<"served" | "whole", PoolLimits>;

export function poolLimitsFor(allowance: Allowance | undefined): LimitsByKind {
  return {
    served: allowance?.limits ?? pool.defaultLimits({ areTasksWhole: false }),
    whole: allowance?.limits ?? pool.defaultLimits({ areTasksWhole: true }),
  };
}

/** The bytes of the chunks that these objects touch, once they are decoded. */
export function decodedBytesOf(objects: ObjectPlan[], array: TaskArray): number {
  const elements = objects.reduce((sum, object) => sum + chunkElementsOf(object.projections), 0);
  return elements * array.storedSize;
}

/** Cuts an object's plan into plans of a few of its chunks each. */
export function splitObject(object: ObjectPlan, array: TaskArray, bytes: number): ObjectPlan[] {
  if (object.projections.length === 1) return [object];
  const weigh = ({ chunkElementCount }: { chunkElementCount: number }): number =>
    chunkElementCount * array.storedSize;
  const batches = [...inBatches(object.projections, bytes, weigh)];
  if (batches.length === 1) return [object];
  return batches.map((projections) => ({ ...object, projections, touchesAllChunks: false }));
}

const unreachableStores = new WeakSet<object>();

/** From now on, the calling thread serves this store's bytes. */
export function markUnreachable({ location }: Pick<StoredNode, "location">): void {
  unreachableStores.add(location.store);
}

/**
 * How a worker finds the array, or undefined if only the calling thread can run its tasks whole.
 */
export function taskLocationOf(
  node: Pick<StoredNode, "location" | "metadata">,
  array: TaskArray,
): TaskLocation | undefined {
  const { location, metadata } = node;
  if (array.needsCallingThread || pool.size === 0) return undefined;
  const store = location.capabilities.description;
  if (!store || unreachableStores.has(location.store)) return undefined;
  return { store, segments: location.segments, knownKey: metadata.mainFile };
}

/** Whether a task is done sooner, or at all, only on the calling thread. */
function belongsOnCallingThread({ task, decodedBytes, limits, isSmallCall }: Job): boolean {
  if (isSmallCall) return true;
  if (task.location) return false;
  if (task.array.needsCallingThread || pool.workerCountFor(limits) === 0) return true;
  // Without codecs the task is only a copy, and sending it would be two more.
  const isOnlyCopy = task.array.isPlain || task.operation === "extract";
  return decodedBytes < LEAST_WORKER_BYTES || (isOnlyCopy && !limits.isStrict);
}

/** Runs a task on a worker or on the calling thread. */
export function schedule(job: Job): Promise<void> {
  if (belongsOnCallingThread(job)) return runOnThisThread(job);
  // No output of a task that fails on a worker is consumed, so it can simply run again.
  return retryWithDeflate(() => pool.submit(job));
}
