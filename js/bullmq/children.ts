// Runs a job's children: its start, its tasks and its finish.
import { hostname } from "node:os";
import { type Job, type Queue, UnrecoverableError } from "bullmq";
import { type CopyJob, type ErrorCode, ZarrError } from "../api/index.js";
import { type OpenAddress, openJob } from "./open-job.js";
import {
  type ChildData,
  type ParentJob,
  readParent,
  readStarted,
  reasonToStop,
  type Started,
  toReason,
} from "./protocol.js";

/** Another attempt, or another worker, would meet the same. */
const LASTING_FAILURES: ErrorCode[] = ["ALREADY_EXISTS", "INVALID_SELECTION", "INVALID_VALUE"];
/** A job that is not used for this long is dropped, and with it the memory of its blocks. */
const IDLE_MS = 60_000;

export function describeChild(child: ChildData): string {
  return child.action === "task"
    ? `task ${child.task} of step ${child.step}`
    : `the ${child.action}`;
}

/** The error as BullMQ is to record it. It names the machine, which may be the one at fault. */
function toFailure(error: unknown, child: ChildData): Error {
  const code = error instanceof ZarrError ? error.code : "STORE_FAILED";
  const cause = error instanceof Error ? error.message : String(error);
  const reason = toReason(code, `${cause} (in ${describeChild(child)}, on ${hostname()})`);
  return LASTING_FAILURES.includes(code) ? new UnrecoverableError(reason) : new Error(reason);
}

/** Whether an earlier attempt found the job under way, and may have got to its very end. */
function mayHaveFinished({ stalledCounter, failedReason }: Job): boolean {
  return failedReason ? !failedReason.startsWith("NOT_FOUND") : stalledCounter > 0;
}

export class ChildRunner {
  /** Opening a job reads the metadata of its source, so the last one is kept for its next task. */
  #last: { id: string; job: CopyJob } | undefined;
  #idleTimer: NodeJS.Timeout | undefined;

  constructor(
    private readonly queue: Queue,
    private readonly openAddress: OpenAddress,
    /** For how long a child stays this worker's after it has said that it is alive. */
    private readonly lockMs: number,
  ) {}

  async #start(parent: ParentJob, child: Job): Promise<Started> {
    const warnings: string[] = [];
    const onWarning = (message: string): void => void warnings.push(message);
    const job = await openJob(parent.data.request, { openAddress: this.openAddress, onWarning });
    const confirm = async (): Promise<void> => {
      if (await child.extendLock(child.token as string, this.lockMs)) return;
      throw new ZarrError("STORE_FAILED", "this worker stalled, and another has taken over");
    };
    // The job is not kept, since the queue may end up with another worker's plan.
    const { isFinished } = await job.start({ confirm });
    return { plan: job.plan, warnings, isFinished };
  }

  async #startedJob(parent: ParentJob): Promise<CopyJob> {
    const id = parent.id as string;
    if (this.#last?.id === id) return this.#last.job;
    this.#last = undefined;
    const started = await readStarted(this.queue, id);
    if (!started) throw new ZarrError("NOT_FOUND", "Redis has lost the plan");
    const { openAddress } = this;
    // The submitter was given the warnings when the job started.
    const options = { openAddress, plan: started.plan, onWarning() {} };
    this.#last = { id, job: await openJob(parent.data.request, options) };
    return this.#last.job;
  }

  async #runFor(parent: ParentJob, child: Job<ChildData>): Promise<Started | true> {
    const { data } = child;
    if (data.action === "start") return this.#start(parent, child);
    const job = await this.#startedJob(parent);
    if (data.action === "task") {
      await job.runTask(data.step, data.task);
      return true;
    }
    await job.finish({ isRepeat: mayHaveFinished(child) });
    this.#last = undefined;
    return true;
  }

  /** Returns null, having done nothing, if the child's job has been stopped. */
  async run(child: Job<ChildData>): Promise<Started | true | null> {
    const parent = await readParent(this.queue, child.parent?.id ?? "");
    if (!parent || parent.finishedOn || (await reasonToStop(parent))) return null;
    clearTimeout(this.#idleTimer);
    try {
      return await this.#runFor(parent, child);
    } catch (error) {
      // The next attempt looks at the source afresh.
      this.#last = undefined;
      throw toFailure(error, child.data);
    } finally {
      const drop = (): void => {
        this.#last = undefined;
      };
      this.#idleTimer = setTimeout(drop, IDLE_MS).unref();
    }
  }
}
