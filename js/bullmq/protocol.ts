// What the queue holds. docs/formats.md describes it.
//
// Each of the user's jobs is one BullMQ job, the parent, which only adds children and waits for
// them: first `start`, then the tasks of each step in turn, and last `finish`.
import type { Job, Queue } from "bullmq";
import { type ErrorCode, type JobPlan, ZarrError } from "../api/index.js";
import type { JobRequest } from "./request.js";

/** A worker refuses a job of any other version. */
export const PROTOCOL_VERSION = 1;

export const PARENT_NAME = "job";

export interface ParentData {
  version: number;
  request: JobRequest;
  isCancelled?: boolean;
}

/** How far a parent has come. BullMQ keeps it as the job's progress. */
export interface ParentProgress {
  /** How many rounds of children it has added. The first round is `start`. */
  round: number;
  /** How many children the earlier rounds had, and how many this one has. */
  childrenBefore: number;
  children: number;
  /** How many objects the earlier rounds wrote, how many this one writes, and all of them. */
  writesBefore: number;
  writes: number;
  totalWrites: number;
}

export type ChildData =
  { action: "start" } | { action: "task"; step: number; task: number } | { action: "finish" };

/** What the child `start` returns. */
export interface Started {
  plan: JobPlan;
  warnings: string[];
  /** Set if the target proved to be finished already. */
  isFinished: boolean;
}

export type ParentJob = Job<ParentData>;

/** How long Redis keeps the outcome of a job, for a submitter that comes back. */
export const KEEP_OUTCOME = { age: 30 * 24 * 60 * 60 };

export const CANCELLED = "the job was cancelled";

export function childId(parentId: string, child: ChildData): string {
  const name = child.action === "task" ? `${child.step}-${child.task}` : child.action;
  return `${parentId}-${name}`;
}

/** Undefined if there is no such job, or it is too old to be kept. */
export async function readParent(queue: Queue, id: string): Promise<ParentJob | undefined> {
  const job = await queue.getJob(id);
  return job?.name === PARENT_NAME ? job : undefined;
}

/** Undefined until the child `start` has run to its end. */
export async function readStarted(queue: Queue, parentId: string): Promise<Started | undefined> {
  const child = await queue.getJob(childId(parentId, { action: "start" }));
  return child?.returnvalue ?? undefined;
}

/** Undefined until a worker has taken the job. */
export function progressOf({ progress }: ParentJob): ParentProgress | undefined {
  return typeof progress === "object" ? (progress as ParentProgress) : undefined;
}

/** Why the job is not to go on, if it has been cancelled or one of its children has failed. */
export async function reasonToStop(parent: ParentJob): Promise<string | undefined> {
  if (parent.data.isCancelled) return CANCELLED;
  const [firstFailure] = Object.values(await parent.getIgnoredChildrenFailures());
  return firstFailure;
}

/** BullMQ keeps only the text of a failure, so the text starts with the error's code. */
export function toReason(code: ErrorCode, message: string): string {
  return `${code}: ${message}`;
}

export function fromReason(reason: string): ZarrError {
  const { code, message } = /^(?<code>[A-Z_]+): (?<message>.*)$/s.exec(reason)?.groups ?? {};
  if (code) return new ZarrError(code as ErrorCode, message);
  const isStall = reason.includes("stalled");
  const advice =
    "; workers keep dying or losing Redis while they run it, perhaps for lack of memory";
  return new ZarrError("STORE_FAILED", isStall ? `a task was given up${advice}` : reason);
}
