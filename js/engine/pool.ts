// Shares jobs between the workers and the calling thread, which takes one whenever all workers are busy.
import { settings } from "../settings.js";
import { runJob } from "./jobs.js";
import { PoolWorker, type Queued, type Work } from "./pool-worker.js";
import { cores, inBackground, nextTurn } from "./runtime.js";

/** A worker always has its next job to hand, and more small ones, as the calling thread may be busy for a while. */
const JOBS_PER_WORKER = 2;
const QUEUED_BYTES_PER_WORKER = 8 << 20;
/** A larger job would hold up the calling thread for too long, so it waits for a worker. */
const MOST_LOCAL_BYTES = 4 << 20;
const MOST_DEATHS = 4;
/** Idle workers are stopped after this long, to give back their memory. */
const IDLE_MS = 30_000;

const queue: Queued[] = [];
const workers = new Set<PoolWorker>();
let source: string | undefined;
let loadingSource = false;
/** Deaths since a worker last answered. Where workers are forbidden, this ends the attempts. */
let deaths = 0;
let localTurnPlanned = false;
let idleTimer: ReturnType<typeof setTimeout> | undefined;

export function poolSize(): number {
  return deaths >= MOST_DEATHS ? 0 : (settings.workers ?? Math.max(1, Math.min(cores() - 1, 8)));
}

function retire(worker: PoolWorker): void {
  if (workers.delete(worker)) queue.unshift(...worker.stop());
}

function bury(worker: PoolWorker): void {
  if (!workers.has(worker)) return;
  deaths += worker.ready ? 1 : MOST_DEATHS;
  retire(worker);
  dispatch();
}

function startWorkers(): void {
  if (source === undefined) {
    if (loadingSource) return;
    loadingSource = true;
    import("../generated/worker-source.js")
      .then((module) => (source = module.default))
      .catch(() => (deaths = MOST_DEATHS))
      .finally(() => {
        loadingSource = false;
        if (workers.size === 0) startWorkers();
        dispatch();
      });
    return;
  }
  try {
    while (workers.size < Math.min(poolSize(), Math.max(queue.length, 1)))
      workers.add(new PoolWorker(source, dispatch, bury));
  } catch {
    deaths = MOST_DEATHS;
  }
}

function freestWorker(): PoolWorker | undefined {
  let freest: PoolWorker | undefined;
  for (const worker of workers) {
    if (worker.ready && worker.sent.length < (freest?.sent.length ?? Infinity)) freest = worker;
  }
  const sent = freest?.sent ?? [];
  // Near the end, a long queue on one worker would leave the other threads idle.
  const hasRoom =
    sent.length * workers.size < queue.length &&
    sent.reduce((sum, work) => sum + work.bytes, 0) < QUEUED_BYTES_PER_WORKER;
  return sent.length < JOBS_PER_WORKER || hasRoom ? freest : undefined;
}

/** Large jobs wait for a worker that is starting, which alone must not let Node exit. */
let keepAlive: ReturnType<typeof setTimeout> | undefined;

function dispatch(): void {
  for (let worker = freestWorker(); worker && queue.length > 0; worker = freestWorker()) {
    // The last job is left to the calling thread rather than put behind another.
    if (queue.length === 1 && worker.sent.length > 0 && isLocal(queue[0])) break;
    const work = queue.shift() as Queued;
    try {
      if (work.signal.aborted) work.reject(work.signal.reason);
      else worker.send(work);
    } catch {
      queue.unshift(work);
      bury(worker);
    }
  }
  clearTimeout(keepAlive);
  clearTimeout(idleTimer);
  if (queue.length === 0) {
    idleTimer = inBackground(setTimeout(retireIdle, IDLE_MS));
    return;
  }
  if (workers.size < poolSize()) startWorkers();
  if (!localTurnPlanned && queue.some(isLocal)) {
    localTurnPlanned = true;
    nextTurn(localTurn);
  } else {
    keepAlive = setTimeout(dispatch, 1000);
  }
}

function retireIdle(): void {
  for (const worker of workers) if (worker.sent.length === 0) retire(worker);
}

function isLocal(work: Work): boolean {
  const weight = work.job.action === "write" ? 2 : 1;
  return work.bytes * weight <= MOST_LOCAL_BYTES || poolSize() === 0 || work.signal.aborted;
}

function localTurn(): void {
  localTurnPlanned = false;
  const at = queue.findIndex(isLocal);
  for (const work of at < 0 ? [] : queue.splice(at, 1)) {
    try {
      work.signal.throwIfAborted();
      runJob(work.core, work.job, work.consume);
      work.resolve();
    } catch (error) {
      work.reject(error);
    }
  }
  dispatch();
}

/** Settles only once no thread can touch the job's result any more. */
export function submit(work: Work): Promise<void> {
  return new Promise((resolve, reject) => {
    const answered = (): void => {
      if (deaths < MOST_DEATHS) deaths = 0;
      resolve();
    };
    queue.push({ ...work, resolve: answered, reject });
    dispatch();
  });
}

/** Follows a change of settings, which also gives workers that failed another chance. */
export function resizePool(): void {
  deaths = 0;
  for (const worker of [...workers].slice(poolSize())) retire(worker);
  if (queue.length > 0) dispatch();
}
