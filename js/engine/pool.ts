// Shares jobs between workers and the calling thread, which takes one whenever all workers are busy.

import { coreCount, inBackground, nextTurn } from "../base/platform.js";
import { settings } from "../base/settings.js";
import { runJob } from "./jobs.js";
import { PoolWorker, type Queued, type Work } from "./pool-worker.js";

/** A worker always has its next job to hand, and more small ones, as the calling thread may be busy for a while. */
const JOBS_PER_WORKER = 2;
const QUEUED_BYTES_PER_WORKER = 8 << 20;
/** A larger job would hold up the calling thread for too long, so it waits for a worker. */
const MOST_LOCAL_BYTES = 4 << 20;
const MOST_DEATHS = 4;
/** Idle workers are stopped after this long, to give back their memory. */
const IDLE_MS = 30_000;

/** A pool that keeps to a budget: so many workers with so many jobs each, and no help from the calling thread. */
export interface Ration {
  workers: number;
  jobsPerWorker: number;
}

let source: string | undefined;

export class Pool {
  readonly #queue: Queued[] = [];
  readonly #workers = new Set<PoolWorker>();
  #loadingSource = false;
  /** Deaths since a worker last answered. Where workers are forbidden, this ends the attempts. */
  #deaths = 0;
  #localTurnPlanned = false;
  /** Stops idle workers; or keeps Node alive while large jobs wait for a worker that is starting. */
  #timer: ReturnType<typeof setTimeout> | undefined;

  constructor(private readonly ration?: Ration) {}

  get size(): number {
    if (this.#deaths >= MOST_DEATHS) return 0;
    return this.ration?.workers ?? settings.workers ?? Math.max(1, Math.min(coreCount() - 1, 8));
  }

  #retire(worker: PoolWorker): void {
    if (this.#workers.delete(worker)) this.#queue.unshift(...worker.stop());
  }

  readonly #bury = (worker: PoolWorker): void => {
    if (!this.#workers.has(worker)) return;
    this.#deaths += worker.ready ? 1 : MOST_DEATHS;
    this.#retire(worker);
    this.#dispatch();
  };

  #startWorkers(): void {
    if (source === undefined) {
      if (this.#loadingSource) return;
      this.#loadingSource = true;
      import("../generated/worker-source.js")
        .then((module) => (source = module.default))
        .catch(() => (this.#deaths = MOST_DEATHS))
        .finally(() => {
          this.#loadingSource = false;
          if (this.#workers.size === 0) this.#startWorkers();
          this.#dispatch();
        });
      return;
    }
    try {
      while (
        this.#workers.size <
        Math.min(this.size, this.ration?.workers ?? Math.max(this.#queue.length, 1))
      )
        this.#workers.add(new PoolWorker(source, this.#dispatch, this.#bury));
    } catch {
      this.#deaths = MOST_DEATHS;
    }
  }

  #freestWorker(): PoolWorker | undefined {
    let freest: PoolWorker | undefined;
    for (const worker of this.#workers) {
      if (worker.ready && worker.sent.length < (freest?.sent.length ?? Infinity)) freest = worker;
    }
    const sent = freest?.sent ?? [];
    // Near the end, a long queue on one worker would leave the other threads idle.
    const hasRoom =
      !this.ration &&
      sent.length * this.#workers.size < this.#queue.length &&
      sent.reduce((sum, work) => sum + work.bytes, 0) < QUEUED_BYTES_PER_WORKER;
    return sent.length < (this.ration?.jobsPerWorker ?? JOBS_PER_WORKER) || hasRoom
      ? freest
      : undefined;
  }

  readonly #dispatch = (): void => {
    const queue = this.#queue;
    for (
      let worker = this.#freestWorker();
      worker && queue.length > 0;
      worker = this.#freestWorker()
    ) {
      // The last job is left to the calling thread rather than put behind another.
      if (queue.length === 1 && worker.sent.length > 0 && this.#isLocal(queue[0])) break;
      const work = queue.shift() as Queued;
      try {
        if (work.signal.aborted) work.reject(work.signal.reason);
        else worker.send(work);
      } catch {
        queue.unshift(work);
        this.#bury(worker);
      }
    }
    clearTimeout(this.#timer);
    if (queue.length === 0) {
      this.#timer = inBackground(setTimeout(() => this.stopIdle(), IDLE_MS));
      return;
    }
    if (this.#workers.size < this.size) this.#startWorkers();
    if (!this.#localTurnPlanned && queue.some(this.#isLocal)) {
      this.#localTurnPlanned = true;
      nextTurn(() => this.#localTurn());
    } else {
      this.#timer = setTimeout(this.#dispatch, 1000);
    }
  };

  stopIdle(): void {
    for (const worker of this.#workers) if (worker.sent.length === 0) this.#retire(worker);
  }

  readonly #isLocal = (work: Work): boolean => {
    const weight = work.job.action === "write" ? 2 : 1;
    return (
      (!this.ration && work.bytes * weight <= MOST_LOCAL_BYTES) ||
      this.size === 0 ||
      work.signal.aborted
    );
  };

  #localTurn(): void {
    this.#localTurnPlanned = false;
    const at = this.#queue.findIndex(this.#isLocal);
    for (const work of at < 0 ? [] : this.#queue.splice(at, 1)) {
      try {
        work.signal.throwIfAborted();
        runJob(work.core, work.job, work.consume);
        work.resolve();
      } catch (error) {
        work.reject(error);
      }
    }
    this.#dispatch();
  }

  /** Settles only once no thread can touch the job's result any more. */
  submit(work: Work): Promise<void> {
    return new Promise((resolve, reject) => {
      const answered = (): void => {
        if (this.#deaths < MOST_DEATHS) this.#deaths = 0;
        resolve();
      };
      this.#queue.push({ ...work, resolve: answered, reject });
      this.#dispatch();
    });
  }

  /** Follows a change of settings, which also gives workers that failed another chance. */
  resize(): void {
    this.#deaths = 0;
    for (const worker of [...this.#workers].slice(this.size)) this.#retire(worker);
    if (this.#queue.length > 0) this.#dispatch();
  }
}

/** The pool of ordinary reads and writes. */
export const pool: Pool = /* @__PURE__ */ new Pool();
