// A task together with what stays on the calling thread: where its outputs go, and its signal.

import { paced } from "../base/turns.js";
import { loadDeflate } from "../core/plugins.js";
import type { Location } from "../storage/location.js";
import type { Transaction } from "../storage/transaction.js";
import { type Performer, runTask } from "./run-task.js";
import type { OutputConsumer, Task } from "./task.js";

/** How much of the pool one call may use. */
export interface PoolLimits {
  workers: number;
  /** How many tasks a worker is given before it has answered the first. */
  tasksPerWorker: number;
  /**
   * Whether these come from a memory budget. If not, the calling thread takes tasks too, and
   * workers may be given more small ones.
   */
  isStrict: boolean;
}

export interface Job {
  task: Task;
  /** Runs it, if the calling thread is to. */
  perform: Performer;
  consume: OutputConsumer;
  signal: AbortSignal;
  limits: PoolLimits;
  /** The decoded size of its chunks, which is the measure of its cost. */
  decodedBytes: number;
  /** The expected size of its outputs, or 0 if that is not known. */
  outputBytes: number;
  /** The whole call is so small that it is over before a worker would answer. */
  isSmallCall?: boolean;
  /** For a whole task: its folder, and the transaction that it writes in. */
  location?: Location;
  transaction?: Transaction;
  /** See `TaskHost.sourceLocations`. */
  sourceLocations?: (Location | undefined)[];
}

export function runOnThisThread(job: Job): Promise<void> {
  const { task, perform, consume, signal, location, sourceLocations, transaction } = job;
  return runTask(task, perform, {
    signal,
    location,
    sourceLocations,
    emit: consume,
    compute: (step) => paced(step, signal),
    loadDeflate,
    put: (key, bytes) =>
      transaction?.put(location as Location, key, bytes?.slice() ?? null, { signal }),
  });
}
