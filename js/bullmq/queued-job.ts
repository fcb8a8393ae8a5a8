// A submitter's handle on a job. The job does not depend on it, so the submitter may leave.
import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import type { Queue } from "bullmq";
import { type Progress, ZarrError } from "../api/index.js";
import { type QueueOptions, warnOnConsole, withQueue } from "./connection.js";
import { CANCELLED, type ParentJob, readParent, readStarted } from "./protocol.js";
import { type JobStatus, statusOf } from "./status.js";

/** The options of `QueuedJob.wait`. */
export interface WaitOptions {
  /** Is called with the number of objects (chunks, shards or files) that the job has written. */
  onProgress?: (progress: Progress) => void;
  /** Stops the waiting, but not the job. Use `cancel` to stop the job. */
  signal?: AbortSignal;
}

/** Redis is asked, not listened to, so that nothing is missed while the connection is lost. */
const POLL_MS = 100;

export async function requireParent(queue: Queue, id: string): Promise<ParentJob> {
  const parent = typeof id === "string" && id !== "" ? await readParent(queue, id) : undefined;
  if (parent) return parent;
  const message = `there is no job ${JSON.stringify(id)} in the queue "${queue.name}"`;
  throw new ZarrError("NOT_FOUND", message);
}

/** Rejects once the signal is aborted, even if Redis never answers. */
async function abortable(work: Promise<void>, signal: AbortSignal | undefined): Promise<void> {
  if (!signal) return work;
  const ended = new AbortController();
  const aborted = signal.aborted ? undefined : once(signal, "abort", { signal: ended.signal });
  try {
    await Promise.race([work, aborted]);
  } finally {
    ended.abort();
  }
  signal.throwIfAborted();
}

/**
 * A handle on a job in the queue, with which to watch it or cancel it. The job goes on even if this
 * program exits. The handle holds no connection between calls, so there is nothing to close.
 */
export class QueuedJob {
  readonly #options: QueueOptions;

  /** Do not call this yourself. Get a job from `submit` or `findJob`. */
  constructor(
    /** The id to give to `findJob`, which works until 30 days after the job has ended. */
    readonly id: string,
    options: QueueOptions,
  ) {
    this.#options = options;
  }

  /** Returns the job's current state and progress. */
  status(): Promise<JobStatus> {
    return withQueue(this.#options, async (queue) => statusOf(await requireParent(queue, this.id)));
  }

  async #poll(queue: Queue, { onProgress, signal }: WaitOptions): Promise<void> {
    const { onWarning = warnOnConsole } = this.#options;
    let hasWarned = false;
    let doneCount = -1;
    while (!signal?.aborted) {
      const { state, progress, error } = await statusOf(await requireParent(queue, this.id));
      if (!hasWarned) {
        const started = await readStarted(queue, this.id);
        for (const warning of started?.warnings ?? []) onWarning(warning);
        hasWarned = started !== undefined;
      }
      if (error) throw error;
      if (state === "cancelled") throw new DOMException(CANCELLED, "AbortError");
      if (progress && progress.done > doneCount) {
        doneCount = progress.done;
        onProgress?.(progress);
      }
      if (state === "done") return;
      await sleep(POLL_MS);
    }
  }

  /**
   * Waits until the job is done and its target is complete. It rejects with the `ZarrError` that
   * made the job fail, or with an `AbortError` if the job is cancelled.
   */
  wait(options: WaitOptions = {}): Promise<void> {
    return withQueue(this.#options, (queue) =>
      abortable(this.#poll(queue, options), options.signal),
    );
  }

  /**
   * Cancels the job. Tasks that have not begun are removed, and the job ends when the running ones
   * have ended. Its target is left unfinished. This does nothing to a job that has already ended.
   */
  cancel(): Promise<void> {
    return withQueue(this.#options, async (queue) => {
      const parent = await requireParent(queue, this.id);
      if (parent.finishedOn) return;
      await parent.updateData({ ...parent.data, isCancelled: true });
      await parent.removeUnprocessedChildren();
    });
  }
}
