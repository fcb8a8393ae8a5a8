// A worker, which runs the tasks of any job in its queue, one at a time.
import { type Job, Worker } from "bullmq";
import { type Source, ZarrError } from "../api/index.js";
import { openStore } from "../sources/open-store.js";
import { ChildRunner, describeChild } from "./children.js";
import { connect, type QueueOptions, warnOnConsole } from "./connection.js";
import { runParent } from "./parent.js";
import { PARENT_NAME } from "./protocol.js";

/** The options of `startWorker`. */
export interface WorkerOptions extends QueueOptions {
  /**
   * Opens a job's source, target or temporary store, with this machine's credentials. By default,
   * `s3://` addresses are signed with the keys in the `AWS_*` variables.
   */
  openStore?: (address: string) => Source | Promise<Source>;
  /**
   * How many seconds a worker may be silent before it counts as dead and its task goes to another
   * worker. The handover can take up to twice this long. The default is 30.
   */
  stallSeconds?: number;
  /** Is called with a short description of each task that the worker begins, for logging. */
  onTask?: (message: string) => void;
}

/** A running worker, as `startWorker` returns it. */
export interface RunningWorker {
  /** Stops taking tasks, waits for the current one to end, and disconnects from Redis. */
  close(): Promise<void>;
}

const DEFAULT_STALL_SECONDS = 30;
const MOST_STALL_SECONDS = 24 * 60 * 60;
/** A task that outlives so many workers is more likely the cause of their deaths than not. */
const MOST_STALLS = 5;

/**
 * Starts a worker that runs tasks from the queue, one at a time, on all the cores of this machine.
 * It keeps the process alive until it is closed. Start one on each machine.
 *
 * @example
 * const worker = await startWorker({ redis: "redis://queue.internal:6379" });
 * process.once("SIGTERM", () => worker.close());
 */
export async function startWorker(options: WorkerOptions): Promise<RunningWorker> {
  const given = { ...options };
  const { stallSeconds = DEFAULT_STALL_SECONDS, onTask, onWarning = warnOnConsole } = given;
  if (!(stallSeconds >= 1 && stallSeconds <= MOST_STALL_SECONDS)) {
    const message = `stallSeconds must be from 1 to ${MOST_STALL_SECONDS}, not ${stallSeconds}`;
    throw new ZarrError("INVALID_VALUE", message);
  }
  const { client, queue, reportError, close } = await connect(given);
  const stallMs = Math.round(stallSeconds * 1000);
  const children = new ChildRunner(queue, given.openStore ?? openStore, stallMs);
  const run = (job: Job, token?: string): Promise<unknown> => {
    if (job.name === PARENT_NAME) return runParent(queue, job, token as string);
    onTask?.(`${job.parent?.id}: ${describeChild(job.data)}`);
    return children.run(job);
  };

  const worker = new Worker(queue.name, run, {
    connection: client,
    lockDuration: stallMs,
    stalledInterval: stallMs,
    maxStalledCount: MOST_STALLS,
  });
  worker.on("error", reportError);
  worker.on("failed", (job, error) => {
    if (job?.parent) onWarning(`${job.parent.id}: ${error.message}`);
  });
  await worker.waitUntilReady();
  return {
    async close() {
      // With Redis gone, there is nobody to hand a result to, and waiting for it would never end.
      client.options.retryStrategy = () => null;
      await worker.close(client.status !== "ready");
      await close();
    },
  };
}
