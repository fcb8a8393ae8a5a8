// Leads a job from round to round. It touches no store, and holds a worker only for moments.
import { type JobsOptions, type Queue, UnrecoverableError, WaitingChildrenError } from "bullmq";
import {
  type ChildData,
  childId,
  KEEP_OUTCOME,
  type ParentJob,
  type ParentProgress,
  PROTOCOL_VERSION,
  progressOf,
  readParent,
  readStarted,
  reasonToStop,
  toReason,
} from "./protocol.js";

interface Round {
  children: ChildData[];
  writes: number;
  totalWrites: number;
}

/** A child is tried after 0, 1, 3 and 7 seconds. Each HTTP request has retries of its own. */
const CHILD_ATTEMPTS: JobsOptions = { attempts: 4, backoff: { type: "exponential", delay: 1000 } };
/** BullMQ takes jobs that have no priority first, so that no parent waits behind tasks. */
const TASK_PRIORITY = 1;
const CHILDREN_ADDED_AT_ONCE = 1000;

const BEFORE_FIRST_ROUND: ParentProgress = {
  round: 0,
  childrenBefore: 0,
  children: 0,
  writesBefore: 0,
  writes: 0,
  totalWrites: 0,
};

/** The round with this index, or undefined if the job has no more. */
async function roundAt(queue: Queue, parentId: string, index: number): Promise<Round | undefined> {
  if (index === 0) return { children: [{ action: "start" }], writes: 0, totalWrites: 0 };
  const started = await readStarted(queue, parentId);
  if (!started) throw new UnrecoverableError(toReason("NOT_FOUND", "Redis has lost the plan"));
  const { steps } = started.plan;
  const step = index - 1;
  if (started.isFinished || step > steps.length) return undefined;
  const totalWrites = steps.reduce((sum, { writes }) => sum + writes, 0);
  if (step === steps.length) return { children: [{ action: "finish" }], writes: 0, totalWrites };
  const { tasks: length, writes } = steps[step];
  const children = Array.from({ length }, (_, task): ChildData => ({ action: "task", step, task }));
  return { children, writes, totalWrites };
}

/** Adding a child again does no harm: BullMQ ignores a known id, and a done task is skipped. */
async function addChildren(queue: Queue, parentId: string, children: ChildData[]): Promise<void> {
  const toJob = (child: ChildData) => {
    const isTask = child.action === "task";
    const opts: JobsOptions = {
      ...CHILD_ATTEMPTS,
      jobId: childId(parentId, child),
      parent: { id: parentId, queue: queue.qualifiedName },
      continueParentOnFailure: true,
      priority: isTask ? TASK_PRIORITY : 0,
      removeOnComplete: isTask || KEEP_OUTCOME,
      removeOnFail: KEEP_OUTCOME,
    };
    return { name: child.action, data: child, opts };
  };
  for (let start = 0; start < children.length; start += CHILDREN_ADDED_AT_ONCE) {
    await queue.addBulk(children.slice(start, start + CHILDREN_ADDED_AT_ONCE).map(toJob));
  }
}

async function hasFinished(queue: Queue, parentId: string): Promise<boolean> {
  const finish = await queue.getJob(childId(parentId, { action: "finish" }));
  return finish?.returnvalue === true;
}

/** Ends the job if it is not to go on. A cancellation that came too late changes nothing. */
async function checkMayGoOn(queue: Queue, parentId: string): Promise<void> {
  const parent = await readParent(queue, parentId);
  if (!parent) throw new UnrecoverableError(toReason("NOT_FOUND", "Redis has lost the job"));
  const reason = await reasonToStop(parent);
  if (reason === undefined || (await hasFinished(queue, parentId))) return;
  await parent.removeUnprocessedChildren();
  throw new UnrecoverableError(reason);
}

/** BullMQ calls it again each time that the children are done, or that one has failed for good. */
export async function runParent(queue: Queue, parent: ParentJob, token: string): Promise<void> {
  const id = parent.id as string;
  if (parent.data.version !== PROTOCOL_VERSION) {
    const message = "the job was submitted by another version of zarr-wasm than the worker has";
    throw new UnrecoverableError(toReason("UNSUPPORTED", message));
  }
  let progress = progressOf(parent) ?? BEFORE_FIRST_ROUND;
  for (;;) {
    await checkMayGoOn(queue, id);
    if (await parent.moveToWaitingChildren(token)) throw new WaitingChildrenError();
    // The last child may have failed, or been cancelled, since the check above.
    await checkMayGoOn(queue, id);
    const round = await roundAt(queue, id, progress.round);
    if (!round) return;
    await addChildren(queue, id, round.children);
    progress = {
      round: progress.round + 1,
      childrenBefore: progress.childrenBefore + progress.children,
      children: round.children.length,
      writesBefore: progress.writesBefore + progress.writes,
      writes: round.writes,
      totalWrites: round.totalWrites,
    };
    await parent.updateProgress(progress);
  }
}
