// What a submitter is told of a job.
import type { Progress, ZarrError } from "../api/index.js";
import { CANCELLED, fromReason, type ParentJob, progressOf } from "./protocol.js";
import type { JobRequest } from "./request.js";

/**
 * A job is `waiting` until a worker takes it, and `cancelling` until a worker has seen that it was
 * cancelled. The last three states are final.
 */
export type JobState = "waiting" | "running" | "cancelling" | "done" | "failed" | "cancelled";

/** A job as it stood when Redis was asked. */
export interface JobStatus {
  id: string;
  request: JobRequest;
  submittedAt: Date;
  state: JobState;
  /** It counts the objects written, over all steps. It is absent until the job has been planned. */
  progress?: Progress;
  /** The cause, if the job has failed. */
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
