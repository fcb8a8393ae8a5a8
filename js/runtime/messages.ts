// What the pool and its workers say to each other.
import { type ErrorCode, ZarrError } from "../base/errors.js";
import type { TaskMessage } from "./task-message.js";

/** What an instance of the core may keep once a copy's stage is over. */
export const KEPT_BYTES_AFTER_COPY = 16 << 20;

/** Both travel with a task and come back with its reply, to be used again. */
export interface TransferBuffers {
  /** The task's plans, stored chunks and values lie in this. */
  inputs: ArrayBuffer;
  /** Its outputs lie in this, as far as they fit. */
  outputs: ArrayBuffer;
}

export interface TaskRequest {
  kind: "task";
  id: number;
  task: TaskMessage;
  buffers: TransferBuffers;
  /** The `concurrency` setting. */
  concurrency: number;
  /** Compiled modules are sent the first time that a worker needs them. */
  build?: WebAssembly.Module;
  plugins: Record<string, WebAssembly.Module>;
}

export type Request =
  | TaskRequest
  /** Ends the requests of a whole task. It is still answered. */
  | { kind: "abort"; id: number }
  /** Gives back the memory that a copy has reserved. */
  | { kind: "release" };

/** A `ZarrError`, which `postMessage` would strip of its code. */
export interface ErrorReport {
  code: ErrorCode;
  message: string;
  /** With the members that Node gives a failed system call, such as `code`. */
  cause?: { message: string };
}

export interface TaskReply {
  kind: "reply";
  id: number;
  outputs: (Uint8Array | null)[];
  /** The index of each output. */
  indexes: number[];
  buffers: TransferBuffers;
  error?: ErrorReport;
  /** The worker does not see the task's store as the calling thread does, and has done nothing. */
  isStoreUnreachable?: boolean;
}

/** A worker says that it is alive when it has started, and then while it waits for a server. */
export type Reply = TaskReply | { kind: "alive" };

export function toErrorReport({ code, message, cause }: ZarrError): ErrorReport {
  if (!(cause instanceof Error)) return { code, message };
  const members = Object.entries(cause).filter(([, value]) => Object(value) !== value);
  return { code, message, cause: { ...Object.fromEntries(members), message: cause.message } };
}

export function fromErrorReport({ code, message, cause }: ErrorReport): ZarrError {
  return new ZarrError(code, message, { cause: cause && Object.assign(new Error(), cause) });
}

/** A whole task could not run in a worker, and must be served instead. */
export class StoreUnreachable extends Error {}
