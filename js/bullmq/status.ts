// What a submitter is told of a job.
import type { Progress, ZarrError } from "../api/index.js";
import { CANCELLED, fromReason, type ParentJob, progressOf } from "./protocol.js";
import type { JobRequest } from "./request.js";

/**
 * The state of a job. It is `waiting` until a worker takes it. After `cancel`, it is `cancelling`
 * until a worker has noticed. `done`, `failed` and `cancelled` are final.
 */
export type JobState = "waiting" | "running" | "cancelling" | "done" | "failed" | "cancelled";

/** A snapshot of a job's state and progress. */
export interface JobStatus {
  /** The id to give to `findJob`. */
  id: string;
  /** The request that was submitted, with its paths made absolute. */
  request: JobRequest;
  submittedAt: Date;
  state: JobState;
  /**
   * How many objects (chunks, shards or files) have been written, and how many there are in all. It
   * is absent until a worker has planned the job.
   */
  progress?: Progress;
  /** The reason for the failure, if the job has failed. */
  error?: ZarrError;
}

function stateOf(parent: ParentJob, bullState: string): JobState {
  if (bullState === "completed") return "done";
  if (bullState === "failed") return parent.failedReason === CANCELLED ? "cancelled" : "failed";
  if (parent.data.isCancelled) return "cancelling";
  return progressOf(parent) ? "running" : "waiting";
}

async function writesOf(parent: ParentJob): Promise<Progress | undefined> {
  const progress = progressOf(parent);
  if (!progress || progress.totalWrites === 0) return undefined;
  const { childrenBefore, children, writesBefore, writes, totalWrites } = progress;
  const { processed = 0 } = await parent.getDependenciesCount({ processed: true });
  const share = Math.min(1, Math.max(0, processed - childrenBefore) / children);
  return { done: writesBefore + Math.floor(share * writes), total: totalWrites };
}

export async function statusOf(parent: ParentJob): Promise<JobStatus> {
  // The state is asked for only once the job has ended, so that it cannot be newer than the job.
  const state = stateOf(parent, parent.finishedOn ? await parent.getState() : "unfinished");
  return {
    id: parent.id as string,
    request: parent.data.request,
    submittedAt: new Date(parent.timestamp),
    state,
    progress: await writesOf(parent),
    error: state === "failed" ? fromReason(parent.failedReason) : undefined,
  };
}
