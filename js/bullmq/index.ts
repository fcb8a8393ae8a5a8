// The entry `zarr-wasm/bullmq`: copies and pyramids on many machines. It needs the packages
// `bullmq` and `ioredis`.
export type { Subset } from "../sources/subset.js";
export type { QueueOptions } from "./connection.js";
export { QueuedJob, type WaitOptions } from "./queued-job.js";
export type {
  CopyRequest,
  JobAddresses,
  JobRequest,
  PlainOptions,
  PyramidRequest,
} from "./request.js";
export type { JobState, JobStatus } from "./status.js";
export { findJob, listJobs, submit } from "./submit.js";
export { type RunningWorker, startWorker, type WorkerOptions } from "./worker.js";
