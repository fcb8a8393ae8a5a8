// The one pool of workers, which serves reads, writes and copies.

import { once } from "../base/once.js";
import { coreCount, inBackground, nextTurn } from "../base/platform.js";
import { settings } from "../base/settings.js";
import { decodeUtf8Lossy } from "../base/text.js";
import { IS_WORKERD } from "../base/workerd.js";
import { releaseCoreMemory } from "../core/builds.js";
import { unpack } from "../core/unpack.js";
import { type Job, type PoolLimits, runOnThisThread } from "./job.js";
import { KEPT_BYTES_AFTER_COPY, StoreUnreachable } from "./messages.js";
import { PoolWorker, type QueuedJob } from "./pool-worker.js";
import { waitsForServer } from "./task.js";

export const MOST_DEFAULT_WORKERS = 8;
/** With two, a worker that finishes a task already has its next one. */
const TASKS_PER_WORKER = 2;
/** A worker may be sent further small tasks up to this size, in case the calling thread is busy. */
const MOST_QUEUED_BYTES_PER_WORKER = 8 << 20;
/** A larger task would hold up the calling thread for too long, so it waits for a worker. */
const MOST_LOCAL_BYTES = 4 << 20;
/** After this many deaths in a row, workers are taken to be forbidden. */
const MOST_DEATHS = 4;
/** Idle workers are stopped after this long, to give back their memory. */
const IDLE_MS = 30_000;
const STARTING_POLL_MS = 1000;

const loadWorkerSource = /* @__PURE__ */ once(async () => {
  const { default: packed } = await import("./generated/worker-source.js");
  return decodeUtf8Lossy(unpack(packed));
});

class WorkerPool {
  readonly #queue: QueuedJob[] = [];
  #workers: PoolWorker[] = [];
  #source: string | undefined;
  #isLoadingSource = false;
  /** Deaths since a task last succeeded. */
  #deathCount = 0;
  #isRunningOneHere = false;
  /** Stops idle workers, or keeps Node alive while jobs wait for a worker that is starting. */
  #timer: ReturnType<typeof setTimeout> | undefined;

  /** The most workers that any call gets. */
  get size(): number {
    if (IS_WORKERD || this.#deathCount >= MOST_DEATHS) return 0;
    return settings.workers ?? Math.min(coreCount(), MOST_DEFAULT_WORKERS);
  }

  /** The limits of a call without a budget. Served tasks leave a core to the calling thread. */
  defaultLimits({ areTasksWhole }: { areTasksWhole: boolean }): PoolLimits {
    const allButOneCore = Math.max(Math.min(coreCount() - 1, MOST_DEFAULT_WORKERS), 1);
    const leavesCore = !areTasksWhole && settings.workers === undefined;
    const workers = leavesCore ? Math.min(allButOneCore, this.size) : this.size;
    return { workers, tasksPerWorker: TASKS_PER_WORKER, isStrict: false };
  }

  /** How many workers may take a job. They are the first ones, so that the others stay small. */
  workerCountFor({ workers }: PoolLimits): number {
    return Math.min(workers, this.size);
  }

  #retire(worker: PoolWorker): void {
    this.#workers = this.#workers.filter((other) => other !== worker);
    this.#queue.unshift(...worker.stop());
  }

  #onDeath(worker: PoolWorker): void {
    if (!this.#workers.includes(worker)) return;
    // One that never started will not start the next time either.
    this.#deathCount += worker.isReady ? 1 : MOST_DEATHS;
    this.#retire(worker);
    this.#dispatch();
  }

  #loadSource(): void {
    if (this.#isLoadingSource) return;
    this.#isLoadingSource = true;
    const loaded = (source: string): void => {
      this.#source = source;
      // Even if this thread has done all the jobs meanwhile, the next call finds a worker.
      this.#startWorkers(Math.min(1, this.size));
    };
    const failed = (): void => {
      this.#deathCount = MOST_DEATHS;
    };
    loadWorkerSource()
      .then(loaded, failed)
      .finally(() => {
        this.#isLoadingSource = false;
        this.#dispatch();
      });
  }

  #startWorkers(count: number): void {
    if (this.#workers.length >= count) return;
    if (this.#source === undefined) {
      this.#loadSource();
      return;
    }
    const listeners = {
      onFree: () => this.#dispatch(),
      onDeath: (worker: PoolWorker) => this.#onDeath(worker),
    };
    try {
      while (this.#workers.length < count) {
        this.#workers.push(new PoolWorker(this.#source, listeners));
      }
    } catch {
      // Workers are forbidden here, so the calling thread does everything.
      this.#deathCount = MOST_DEATHS;
    }
  }

  #hasRoom(worker: PoolWorker, job: Job): boolean {
    const pendingCount = worker.pending.size;
    // The call's budget bounds how many of these there are.
    if (waitsForServer(job.task)) return true;
    // The last job is left to the calling thread rather than put behind another.
    if (this.#queue.length === 1 && pendingCount > 0 && this.#mayRunHere(job)) return false;
    if (pendingCount < job.limits.tasksPerWorker) return true;
    // Near the end, a long queue on one worker would leave the other threads idle.
    const isFarFromEnd = pendingCount * this.#workers.length < this.#queue.length;
    return (
      !job.limits.isStrict && isFarFromEnd && worker.pendingBytes < MOST_QUEUED_BYTES_PER_WORKER
    );
  }

  #workerFor(job: Job): PoolWorker | undefined {
    let freest: PoolWorker | undefined;
    for (const worker of this.#workers.slice(0, this.workerCountFor(job.limits))) {
      const isFreer = !freest || worker.pending.size < freest.pending.size;
      if (worker.isReady && isFreer) freest = worker;
    }
    return freest && this.#hasRoom(freest, job) ? freest : undefined;
  }

  #mayRunHere(job: Job): boolean {
    if (job.signal.aborted || this.workerCountFor(job.limits) === 0) return true;
    const cost = job.decodedBytes * (job.task.write ? 2 : 1);
    if (job.limits.isStrict || cost > MOST_LOCAL_BYTES || waitsForServer(job.task)) return false;
    // Whole tasks have a worker for every core, so this thread only helps until one has started.
    return !job.task.location || !this.#workers.some((worker) => worker.isReady);
  }

  /** Sends jobs in order, passing over those of calls whose workers are all busy. */
  #sendJobs(): void {
    const waitingCalls = new Set<PoolLimits>();
    for (let index = 0; index < this.#queue.length; ) {
      const job = this.#queue[index];
      const worker = waitingCalls.has(job.limits) ? undefined : this.#workerFor(job);
      if (!worker) {
        waitingCalls.add(job.limits);
        index++;
        continue;
      }
      this.#queue.splice(index, 1);
      try {
        job.signal.throwIfAborted();
        worker.send(job);
      } catch (error) {
        job.reject(error);
      }
    }
  }

  #dispatch(): void {
    this.#sendJobs();
    clearTimeout(this.#timer);
    const queue = this.#queue;
    if (queue.length === 0) {
      this.#timer = inBackground(setTimeout(() => this.#stopIdleWorkers(), IDLE_MS));
      return;
    }
    const allowed = queue.reduce((most, job) => Math.max(most, this.workerCountFor(job.limits)), 0);
    const busyCount = this.#workers.filter((worker) => worker.pending.size > 0).length;
    this.#startWorkers(Math.min(allowed, busyCount + queue.length));
    if (!this.#isRunningOneHere && queue.some((job) => this.#mayRunHere(job))) {
      this.#isRunningOneHere = true;
      nextTurn(() => void this.#runOneHere());
    } else {
      this.#timer = setTimeout(() => this.#dispatch(), STARTING_POLL_MS);
    }
  }

  /** Runs one waiting job on the calling thread. */
  async #runOneHere(): Promise<void> {
    const index = this.#queue.findIndex((job) => this.#mayRunHere(job));
    if (index >= 0) {
      const [job] = this.#queue.splice(index, 1);
      // Such a job holds a share of the limit on requests, for which it would now wait itself.
      if (waitsForServer(job.task)) job.reject(job.signal.reason ?? new StoreUnreachable());
      else await runOnThisThread(job).then(job.resolve, job.reject);
    }
    this.#isRunningOneHere = false;
    this.#dispatch();
  }

  #stopIdleWorkers(): void {
    for (const worker of this.#workers) {
      if (worker.pending.size === 0) this.#retire(worker);
    }
  }

  /** Settles only once no thread can touch the job's outputs any more. */
  submit(job: Job): Promise<void> {
    return new Promise((resolve, reject) => {
      const succeed = (): void => {
        if (this.#deathCount < MOST_DEATHS) this.#deathCount = 0;
        resolve();
      };
      this.#queue.push(Object.assign(job, { resolve: succeed, reject }));
      this.#dispatch();
    });
  }

  /** Gives back the memory that a copy's tasks have reserved, on every thread. */
  releaseReservedMemory(limits: PoolLimits): void {
    releaseCoreMemory({ keptBytes: KEPT_BYTES_AFTER_COPY });
    for (const worker of this.#workers.slice(0, limits.workers)) worker.releaseMemory();
  }

  /** Follows a change of the settings, which also gives workers that failed another chance. */
  applySettings(): void {
    this.#deathCount = 0;
    for (const worker of this.#workers.slice(this.size)) this.#retire(worker);
    if (this.#queue.length > 0) this.#dispatch();
  }
}

export const pool: WorkerPool = /* @__PURE__ */ new WorkerPool();
