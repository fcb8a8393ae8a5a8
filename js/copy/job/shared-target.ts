// The target of a copy that several programs write: one starts it, any run its tasks, one ends it.
import { ZarrError } from "../../base/errors.js";
import { Semaphore } from "../../base/semaphore.js";
import { COPY_RECORD } from "../../ops/hierarchy/marks.js";
import { recoverSwapsDownTo } from "../../ops/hierarchy/replace.js";
import { inTransaction } from "../../storage/coordinator.js";
import type { Transaction } from "../../storage/transaction.js";
import { type BlockMemory, blockMemoryFor } from "../block.js";
import { discardReplaced } from "../leftovers.js";
import type { RunSettings } from "../options.js";
import type { PlannedArray } from "../plan.js";
import { type CopyRecord, isSameJob, recordOf } from "../record.js";
import { guardedByRecord } from "../record-guard.js";
import { type CopyRequest, openTargetFor } from "../run.js";
import { type OpenedTarget, type StartedCopy, startedCopies } from "../target.js";
import { whileUnchanged } from "../watch-sources.js";

/** A copy that has been found under way, and the right to write to it. */
export interface CopyUnderWay extends StartedCopy {
  transaction: Transaction;
}

/** What starting a job takes. */
export interface StartOptions {
  signal?: AbortSignal;
  /** Is awaited before each change, and rejects if the start has been given to another program. */
  confirm?: () => Promise<void>;
}

export class SharedTarget {
  readonly memory: BlockMemory;
  /** What this copy's record says, apart from the name that each run of it is given. */
  readonly record: CopyRecord;
  /** The tasks of one program take turns, since the budget is for one at a time. */
  readonly #turns = new Semaphore(() => 1);

  constructor(
    private readonly request: CopyRequest,
    private readonly arrays: PlannedArray[],
    private readonly settings: RunSettings,
  ) {
    this.memory = blockMemoryFor(arrays);
    this.record = recordOf(request.blueprint, "");
  }

  /** Makes way in the target and marks it as unfinished. `prepare` then runs under its lock. */
  async start<T>(
    { signal, confirm }: StartOptions,
    prepare: (opened: OpenedTarget, transaction: Transaction) => Promise<T>,
  ): Promise<T> {
    const { request, arrays, memory, settings } = this;
    const { target } = request;
    const { temp } = settings;
    const sources = arrays.flatMap(({ source, derivation }) => (derivation ? [] : source.sources));
    // Nothing in the target is given up for a source that is gone.
    await whileUnchanged(sources, signal, async () => {});
    return inTransaction(target, COPY_RECORD, { signal }, async (locked) => {
      // Whole folders on disk are moved without confirming, but from here on the lock guards those.
      await confirm?.();
      const transaction = confirm ? locked.confirmedBy(confirm) : locked;
      // A whole array may be far more than one machine can read.
      const options = { ...settings, memory, transaction, signal, checksAllValues: false };
      const opened = await openTargetFor(request, arrays, options);
      await discardReplaced(opened.replaced, { target, temp, transaction });
      return prepare(opened, transaction);
    });
  }

  /** Undefined unless this very copy has been started in the target, and has not finished. */
  async #findUnderWay(
    transaction: Transaction,
    signal: AbortSignal | undefined,
  ): Promise<CopyUnderWay | undefined> {
    const copies = await startedCopies(this.request.target, signal);
    const started = copies.find(({ record }) => isSameJob(record, this.record));
    if (!started) return undefined;
    const { record, workplace } = started;
    return { record, workplace, transaction: guardedByRecord(transaction, workplace, record) };
  }

  notUnderWay(): ZarrError {
    const place = this.request.target.label();
    return new ZarrError(
      "NOT_FOUND",
      `this copy is not under way at ${place}: it has not been started, or has finished`,
    );
  }

  /**
   * Every key has one task, which writes the same bytes each time. So no task locks out another,
   * but one that stalls until the copy has been finished or replaced loses its right to write.
   */
  asTask(
    signal: AbortSignal | undefined,
    work: (underWay: CopyUnderWay) => Promise<void>,
  ): Promise<void> {
    const run = async (transaction: Transaction): Promise<void> => {
      const underWay = await this.#findUnderWay(transaction, signal);
      if (!underWay) throw this.notUnderWay();
      await work(underWay);
    };
    return this.#turns.run(1, signal, () =>
      inTransaction(this.request.target, COPY_RECORD, { scope: "shared", signal }, run),
    );
  }

  /** Runs `work` with all tasks locked out. It is given nothing if the copy is not under way. */
  asOwner(
    signal: AbortSignal | undefined,
    work: (underWay: CopyUnderWay | undefined) => Promise<void>,
  ): Promise<void> {
    const { target } = this.request;
    return inTransaction(target, COPY_RECORD, { signal }, async (transaction) => {
      await recoverSwapsDownTo(target, { outer: transaction, signal });
      await work(await this.#findUnderWay(transaction, signal));
    });
  }
}
