// Decides where a job runs.

import { nextTurn } from "../base/platform.js";
import { runWithCustomCodecs } from "./custom-codecs.js";
import { runJob } from "./jobs.js";
import { pool as sharedPool } from "./pool.js";
import type { Work } from "./pool-worker.js";
import type { Part } from "./tasks.js";

/** Below this, a message to a worker costs about as much as the job. */
const SMALL_JOB_BYTES = 64 << 10;
/** The chunks of a shard travel in jobs of about this size. */
const BATCH_BYTES = 1 << 20;
/** The longest that jobs run on the calling thread before it gets back to its own work. */
const SLICE_MS = 10;

let slice: { start: number; end: Promise<void> } | undefined;

/** Runs `step` now, or in a later turn if this one has had its share. */
export async function paced(step: () => void, signal: AbortSignal): Promise<void> {
  while (slice && performance.now() - slice.start > SLICE_MS) await slice.end;
  slice ??= {
    start: performance.now(),
    end: new Promise((resolve) =>
      nextTurn(() => {
        slice = undefined;
        resolve();
      }),
    ),
  };
  signal.throwIfAborted();
  step();
}

export interface Placement {
  /** The array has a codec that exists only on this thread. */
  custom: boolean;
  /** A worker would not help: the job is only a copy, or it is small and the call's only one. */
  local: boolean;
}

export type Execute = (work: Work, placement: Placement) => Promise<void>;

export function execute(
  work: Work,
  { custom, local }: Placement,
  pool = sharedPool,
): Promise<void> {
  if (custom) return runWithCustomCodecs(work, (step) => paced(step, work.signal));
  if (!local && work.bytes >= SMALL_JOB_BYTES && pool.size > 0) return pool.submit(work);
  return paced(() => runJob(work.core, work.job, work.consume), work.signal);
}

/** Whether a call whose chunks decode to `bytes` in all is done sooner without workers. */
export function isSmallCall(bytes: number): boolean {
  return bytes <= BATCH_BYTES;
}

/** Groups items into jobs. `size` is the bytes per element of a decoded chunk. */
export function batches<T extends { part: Part }>(items: T[], size: number): T[][] {
  const all: T[][] = [];
  let bytes = Number.POSITIVE_INFINITY;
  for (const item of items) {
    if (bytes >= BATCH_BYTES) {
      all.push([]);
      bytes = 0;
    }
    all[all.length - 1].push(item);
    bytes += item.part.chunkCount * size;
  }
  return all;
}
