// The pool's side of one worker. It sends tasks in buffers that can be transferred, and matches
// the replies with their jobs.
import { onAbort } from "../base/abort.js";
import { settings } from "../base/settings.js";
import { currentBuild } from "../core/builds.js";
import { loadedPlugins } from "../core/codec-registry.js";
import { deflateModule } from "../core/deflate-plugin.js";
import type { Job } from "./job.js";
import {
  fromErrorReport,
  type Reply,
  StoreUnreachable,
  type TaskReply,
  type TransferBuffers,
} from "./messages.js";
import { waitsForServer } from "./task.js";
import { packedBytesOf, packTask } from "./task-message.js";
import { startThread, type Thread } from "./thread.js";
import { Watchdog } from "./watchdog.js";

export interface QueuedJob extends Job {
  resolve(): void;
  reject(error: unknown): void;
}

export interface WorkerListeners {
  /** The worker can take another task. */
  onFree(): void;
  onDeath(worker: PoolWorker): void;
}

/** Larger buffers are kept for reuse only under a budget, which has allowed for them. */
const MOST_SPARE_BYTES = 16 << 20;
/** A new buffer is this much larger than needed, so that the next task is likely to fit too. */
const BUFFER_SLACK = 1.125;
const START_TIMEOUT_MS = 10_000;
const LEAST_TASK_TIMEOUT_MS = 2000;
const TIMEOUT_MS_PER_MB = { decoding: 500, encoding: 2000 };

function timeoutOf({ task, decodedBytes }: Job): number {
  const perMegabyte = task.write ? TIMEOUT_MS_PER_MB.encoding : TIMEOUT_MS_PER_MB.decoding;
  return LEAST_TASK_TIMEOUT_MS + (decodedBytes / 1e6) * perMegabyte;
}

export class PoolWorker {
  isReady = false;
  /** The jobs that have been sent and not yet answered, by id. */
  readonly pending = new Map<number, { job: QueuedJob; unsubscribe(): void }>();
  readonly #thread: Thread;
  readonly #watchdog = new Watchdog(() => this.listeners.onDeath(this));
  readonly #sentModules = new WeakSet<WebAssembly.Module>();
  readonly #spareBuffers: TransferBuffers[] = [];
  #nextId = 0;

  constructor(
    source: string,
    private readonly listeners: WorkerListeners,
  ) {
    this.#thread = startThread(source, {
      onMessage: (reply) => this.#receive(reply),
      onDeath: () => listeners.onDeath(this),
    });
    this.#watchdog.expect(START_TIMEOUT_MS);
  }

  /** The cost of the jobs that it has. */
  get pendingBytes(): number {
    let bytes = 0;
    for (const { job } of this.pending.values()) bytes += job.decodedBytes;
    return bytes;
  }

  #watch(): void {
    this.#watchdog.stop();
    if (this.#thread.reportsDeath || this.pending.size === 0) return;
    const timeouts = Array.from(this.pending.values(), ({ job }) => timeoutOf(job));
    this.#watchdog.expect(Math.max(...timeouts));
  }

  #buffersFor({ task, outputBytes }: Job): TransferBuffers {
    const spare = this.#spareBuffers.pop();
    const atLeast = (buffer: ArrayBuffer | undefined, length: number): ArrayBuffer =>
      buffer && buffer.byteLength >= length
        ? buffer
        : new ArrayBuffer(Math.ceil(length * BUFFER_SLACK));
    return {
      inputs: atLeast(spare?.inputs, packedBytesOf(task)),
      outputs: atLeast(spare?.outputs, outputBytes),
    };
  }

  /** The module, unless this worker has been sent it before. */
  #unlessSent(module: WebAssembly.Module | undefined): WebAssembly.Module | undefined {
    if (!module || this.#sentModules.has(module)) return undefined;
    this.#sentModules.add(module);
    return module;
  }

  send(job: QueuedJob): void {
    const id = this.#nextId++;
    const buffers = this.#buffersFor(job);
    const task = packTask(job.task, buffers.inputs);
    const build = this.#unlessSent(currentBuild());
    const plugins: Record<string, WebAssembly.Module> = {};
    for (const name of task.array.pluginCodecs) {
      const module = this.#unlessSent(loadedPlugins.get(name)?.module);
      if (module) plugins[name] = module;
    }
    // Any Blosc chunk may need this one, whatever its array's metadata says.
    const deflate = this.#unlessSent(deflateModule());
    if (deflate) plugins.deflate = deflate;
    const { concurrency } = settings;
    this.#thread.post({ kind: "task", id, task, buffers, concurrency, build, plugins }, [
      buffers.inputs,
      buffers.outputs,
    ]);

    // Any other task is over before a worker would get to the message.
    const abortSignal = waitsForServer(job.task) ? job.signal : undefined;
    const unsubscribe = onAbort(abortSignal, () => this.#thread.post({ kind: "abort", id }));
    this.pending.set(id, { job, unsubscribe });
    if (this.pending.size === 1) {
      this.#thread.setBusy(true);
      this.#watch();
    }
  }

  #settle(job: QueuedJob, reply: TaskReply): void {
    try {
      job.signal.throwIfAborted();
      if (reply.isStoreUnreachable) throw new StoreUnreachable();
      if (reply.error) throw fromErrorReport(reply.error);
      for (const [position, output] of reply.outputs.entries()) {
        job.consume(reply.indexes[position], output);
      }
      job.resolve();
    } catch (error) {
      job.reject(error);
    }
  }

  #receive(reply: Reply): void {
    this.isReady = true;
    const entry = reply.kind === "reply" ? this.pending.get(reply.id) : undefined;
    if (reply.kind !== "reply" || !entry) {
      this.#watch();
      this.listeners.onFree();
      return;
    }
    const { job } = entry;
    entry.unsubscribe();
    this.pending.delete(reply.id);
    this.#thread.setBusy(this.pending.size > 0);
    this.#watch();

    // The worker gets its next task before this thread deals with the last one's outputs. Under a
    // budget that must wait, so that the next task travels in the same buffers.
    if (!job.limits.isStrict) this.listeners.onFree();
    this.#settle(job, reply);
    const { inputs, outputs } = reply.buffers;
    const isSmall = Math.max(inputs.byteLength, outputs.byteLength) <= MOST_SPARE_BYTES;
    if (isSmall || job.limits.isStrict) this.#spareBuffers.push(reply.buffers);
    if (job.limits.isStrict) this.listeners.onFree();
  }

  /** Gives back the memory that tasks under a budget have reserved. */
  releaseMemory(): void {
    this.#spareBuffers.length = 0;
    if (this.isReady) this.#thread.post({ kind: "release" });
  }

  /** Ends the worker, and returns the jobs that it had not answered. */
  stop(): QueuedJob[] {
    this.#watchdog.stop();
    this.#thread.stop();
    const entries = [...this.pending.values()];
    this.pending.clear();
    for (const { unsubscribe } of entries) unsubscribe();
    return entries.map(({ job }) => job);
  }
}
