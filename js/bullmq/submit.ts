// Puts jobs into the queue, and finds them again.
import { createHash, randomBytes } from "node:crypto";
import { isDeepStrictEqual } from "node:util";
import { ZarrError } from "../api/index.js";
import { type QueueOptions, withQueue } from "./connection.js";
import { KEEP_OUTCOME, PARENT_NAME, type ParentData, PROTOCOL_VERSION } from "./protocol.js";
import { QueuedJob, requireParent } from "./queued-job.js";
import { checkedRequest, type JobRequest } from "./request.js";
import { type JobStatus, statusOf } from "./status.js";

/** The parent does nothing but talk to Redis, so only a lost connection makes it fail. */
const PARENT_ATTEMPTS = 10;

/** BullMQ lets one unfinished job at a time have this name. */
function targetName({ target, options }: JobRequest): string {
  const place = [target.replace(/\/+$/, ""), options?.path];
  return createHash("sha256").update(JSON.stringify(place)).digest("hex");
}

/**
 * Adds a copy, a rechunk or a pyramid to the queue, and returns without waiting for it to run. The
 * workers do all the reading and writing, so this program needs no access to the stores.
 *
 * If an identical job is already under way, that job is returned. If a different job is writing to
 * the same target, this rejects with `ALREADY_EXISTS`.
 *
 * @example
 * const options = { chunks: { time: -1, lat: 32, lon: 32 }, maxMem: "2GB" };
 * const addresses = { source: "s3://climate/maps.zarr", target: "s3://climate/series.zarr" };
 * const request = { command: "rechunk", ...addresses, options };
 * const job = await submit(request, { redis: "redis://queue.internal:6379" });
 * await job.wait({ onProgress: console.log });
 */
export async function submit(given: JobRequest, options: QueueOptions): Promise<QueuedJob> {
  const request = checkedRequest(given);
  const data: ParentData = { version: PROTOCOL_VERSION, request };
  return withQueue(options, async (queue) => {
    const { id } = await queue.add(PARENT_NAME, data, {
      jobId: `job-${randomBytes(6).toString("hex")}`,
      deduplication: { id: targetName(request) },
      attempts: PARENT_ATTEMPTS,
      removeOnComplete: KEEP_OUTCOME,
      removeOnFail: KEEP_OUTCOME,
    });
    const { data: found } = await requireParent(queue, id as string);
    if (isDeepStrictEqual(found, data)) return new QueuedJob(id as string, options);
    const advice = found.isCancelled
      ? "it has been cancelled, and ends once a worker has seen that"
      : "wait for it, or cancel it";
    throw new ZarrError("ALREADY_EXISTS", `${id} is writing ${request.target} already; ${advice}`);
  });
}

/**
 * Finds a job by its id, even one that another program submitted. It rejects with `NOT_FOUND` if
 * the queue has no such job.
 */
export async function findJob(id: string, options: QueueOptions): Promise<QueuedJob> {
  await withQueue(options, (queue) => requireParent(queue, id));
  return new QueuedJob(id, options);
}

/** Lists the jobs that are waiting or running, or that ended in the last 30 days, oldest first. */
export function listJobs(options: QueueOptions): Promise<JobStatus[]> {
  return withQueue(options, async (queue) => {
    // Tasks that wait are `prioritized`, and so are not among these.
    const states = [
      "wait",
      "active",
      "delayed",
      "waiting-children",
      "completed",
      "failed",
    ] as const;
    const jobs = await queue.getJobs([...states]);
    const parents = jobs.filter((job) => job?.name === PARENT_NAME);
    return Promise.all(parents.sort((a, b) => a.timestamp - b.timestamp).map(statusOf));
  });
}
