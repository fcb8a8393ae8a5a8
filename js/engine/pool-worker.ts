// The pool's side of one worker: packs jobs into transferable buffers and matches up the replies.
import { ZarrError } from "../base/errors.js";
import { inBackground } from "../base/platform.js";
import type { Core } from "./core.js";
import type { Build } from "./core-types.js";
import { type Consume, type Input, type Job, writeInput } from "./jobs.js";
import { padded, type Reply, type SharedResult } from "./messages.js";
import { startThread, type Thread } from "./thread.js";

export interface Work {
  core: Core;
  job: Job;
  consume: Consume;
  /** The decoded size of the job's chunks: the measure of its cost. */
  bytes: number;
  /** The expected size of its outputs, or 0 if that is not known. */
  outputBytes: number;
  /** If given, a worker writes here and `consume` is not called. */
  shared?: SharedResult;
  signal: AbortSignal;
}

export interface Queued extends Work {
  resolve(): void;
  reject(error: unknown): void;
}

/** Larger transfer buffers are not kept for reuse. */
const MOST_SPARE_BYTES = 16 << 20;
/** Doubles whenever a worker is given up on, in case it was only slow. */
let patience = 1;

export class PoolWorker {
  ready = false;
  /** Sent and not yet answered, in order. */
  readonly sent: Queued[] = [];
  readonly #thread: Thread;
  readonly #builds = new Set<Build>();
  readonly #spare: [ArrayBuffer[], ArrayBuffer[]] = [[], []];
  #watchdog: ReturnType<typeof setTimeout> | undefined;

  constructor(
    source: string,
    private readonly onFree: () => void,
    private readonly onDeath: (worker: PoolWorker) => void,
  ) {
    this.#thread = startThread(
      source,
      (message) => this.#receive(message),
      () => onDeath(this),
    );
    this.#watch();
  }

  /** A browser does not report a worker that was killed, so silence has to count as death. */
  #watch(): void {
    clearTimeout(this.#watchdog);
    const [next] = this.sent;
    if (this.ready && !next) return;
    const millisecondsPerMB =
      next?.job.action === "write" || next?.job.action === "trim" ? 2000 : 500;
    const wait = next ? 2000 + (next.bytes / 1e6) * millisecondsPerMB : 10_000;
    const giveUp = (): void => {
      patience *= 2;
      this.onDeath(this);
    };
    // The second timer lets a reply arrive that was only held up by a busy calling thread.
    const after = (delay: number, then: () => void): void => {
      this.#watchdog = inBackground(setTimeout(then, Math.min(delay, 2 ** 30)));
    };
    after(wait * patience, () => after(200, giveUp));
  }

  #buffer(which: 0 | 1, length: number): ArrayBuffer {
    const spare = this.#spare[which].pop();
    return spare && spare.byteLength >= length ? spare : new ArrayBuffer(Math.ceil(length * 1.125));
  }

  send(work: Queued): void {
    const { core, job, shared } = work;
    const room = (input?: Input): number => padded(input?.length ?? 0);
    const inputs = this.#buffer(
      0,
      job.items.reduce((sum, item) => sum + room(item.chunk) + room(item.values), 0),
    );
    const outputs = this.#buffer(1, shared ? 0 : work.outputBytes + 8 * job.items.length);
    let used = 0;
    // Copied, because a store's buffers must not be transferred and the job may have to run again.
    const pack = (input?: Input): Uint8Array | undefined => {
      used += room(input);
      return input && writeInput(input, new Uint8Array(inputs, used - room(input), input.length));
    };
    const items = job.items.map(({ part, chunk, values }) => ({
      part: part.slice(),
      chunk: pack(chunk),
      values: pack(values),
    }));
    const module = this.#builds.has(core.build) ? undefined : core.module;
    this.#thread.post({
      build: core.build,
      module,
      job: { ...job, items },
      buffers: [inputs, outputs],
      shared,
    });
    this.#builds.add(core.build);
    if (this.sent.push(work) === 1) {
      this.#thread.setBusy(true);
      this.#watch();
    }
  }

  #receive(message: Reply | "ready"): void {
    this.ready = true;
    const work = this.sent.shift();
    this.#thread.setBusy(this.sent.length > 0);
    this.#watch();
    // First, so that the worker has its next job while this thread deals with the last. Under a budget the
    // next job waits for these buffers.
    if (work?.job.reserve === undefined) this.onFree();
    if (message === "ready" || !work) return;
    try {
      if (message.error) throw new ZarrError(...message.error);
      if (!work.signal.aborted) message.outputs.forEach(work.consume);
      work.resolve();
    } catch (error) {
      work.reject(error);
    }
    message.buffers.forEach((buffer, which) => {
      if (buffer.byteLength <= MOST_SPARE_BYTES || work.job.reserve !== undefined)
        this.#spare[which].push(buffer);
    });
    if (work.job.reserve !== undefined) this.onFree();
  }

  /** Ends the worker, and returns the jobs that it had not answered. */
  stop(): Queued[] {
    clearTimeout(this.#watchdog);
    this.#thread.stop();
    return this.sent.splice(0);
  }
}
