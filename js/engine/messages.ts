// What the pool and its workers say to each other.
import type { ErrorCode } from "../base/errors.js";
import type { Build } from "./core-types.js";
import type { Job, Output } from "./jobs.js";

/** A result in shared memory, for workers to write into. */
export interface SharedResult {
  bytes: Uint8Array;
  size: number;
}

export interface Request {
  build: Build;
  /** Sent the first time that a worker needs the build. */
  module?: WebAssembly.Module;
  job: Job;
  /** The buffer that the job's inputs lie in, and one for its outputs. Both come back to be used again. */
  buffers: [ArrayBuffer, ArrayBuffer];
  shared?: SharedResult;
}

/** A worker first sends `"ready"`, then one reply for each request, in order. */
export interface Reply {
  outputs: Output[];
  buffers: ArrayBuffer[];
  error?: [ErrorCode, string];
}

/** Room for `length` bytes, such that what follows stays aligned. */
export const padded = (length: number): number => Math.ceil(length / 8) * 8;
