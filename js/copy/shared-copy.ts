// A plan's tasks one at a time, for programs that share a copy between them.

import { forEachConcurrent } from "../base/concurrent.js";
import { ZarrError } from "../base/errors.js";
import { Semaphore } from "../base/semaphore.js";
import { wholeNumber } from "../base/settings.js";
import { compile } from "../model/compile.js";
import type { Expression } from "../model/expression.js";
import { COPY_RECORD, DONE_MARK_PREFIX } from "../ops/hierarchy/marks.js";
import { deleteKeys } from "../ops/hierarchy/remove.js";
import { recoverSwapsDownTo } from "../ops/hierarchy/replace.js";
import { inTransaction } from "../storage/coordinator.js";
import type { Location } from "../storage/location.js";
import type { NodeMetadata } from "../storage/node.js";
import type { Transaction } from "../storage/transaction.js";
import { ArrayCopy } from "./array-copy.js";
import { type BlockMemory, blockMemoryFor } from "./block.js";
import type { Blueprint } from "./blueprint.js";
import type { RunSettings } from "./options.js";
import type { PlannedArray } from "./plan.js";
import { fromPlanJson, type RechunkPlan } from "./plan-json.js";
import { publish, publishedMetadata } from "./publish.js";
import { isSameJob, recordOf } from "./record.js";
import { guardedByRecord } from "./record-guard.js";
import { rehearse } from "./rehearsal.js";
import { checkCopy, newArrayTarget, sourcesOf } from "./run.js";
import { closeTarget, openTarget, startedCopies } from "./target.js";
import { type TempStore, tempStoreFor } from "./temp-store.js";
import { whileUnchanged } from "./watch-sources.js";

export class SharedCopy {
  readonly #blueprint: Blueprint;
  readonly #memory: BlockMemory;
  /** The tasks of one job take turns, since the budget is for one at a time. */
  readonly #turns = new Semaphore(() => 1);

  private constructor(
    private readonly target: Location,
    private readonly array: PlannedArray,
    private readonly settings: RunSettings,
  ) {
    this.#blueprint = { groups: [], arrays: [array], isConsolidated: false };
    this.#memory = blockMemoryFor([array]);
  }

  static async open(
    plan: RechunkPlan,
    source: Expression,
    target: Location,
    settings: RunSettings,
  ): Promise<SharedCopy> {
    const array = fromPlanJson(plan, await compile(source));
    const stageCount = array.stages.length;
    if (stageCount > 1 && settings.temp === undefined) {
      throw new ZarrError(
        "INVALID_VALUE",
        `a plan of ${stageCount} stages needs a temp store that all its tasks can reach`,
      );
    }
    const writeEmptyChunks = plan.job?.writeEmptyChunks;
    const copy = new SharedCopy(target, array, { ...settings, writeEmptyChunks });
    await checkCopy({ target, blueprint: copy.#blueprint }, settings);
    return copy;
  }

  /** Each task of the last stage leaves one, since an absent chunk does not say whether it ran. */
  #doneMarks(): string[] {
    const length = this.array.stages.at(-1)?.tasks ?? 0;
    return Array.from({ length }, (_, task) => DONE_MARK_PREFIX + task);
  }

  async start(signal?: AbortSignal): Promise<void> {
    const { target } = this;
    // Nothing in the target is given up for a source that is gone.
    await whileUnchanged(this.array.source.sources, signal, async () => {});
    const { overwrite, resume, temp } = this.settings;
    return inTransaction(target, COPY_RECORD, { signal }, async (transaction) => {
      const blueprint = this.#blueprint;
      // The whole array may be far more than one machine can read.
      const trial = { memory: this.#memory, transaction, temp, signal, checksAllValues: false };
      const { workplace, replaced } = await openTarget(target, blueprint, {
        transaction,
        overwrite,
        resume,
        signal,
        sources: sourcesOf({ target, blueprint }),
        rehearse: () => rehearse([this.array], trial),
      });
      if (replaced.length === 0) return;
      for (const { id } of replaced) await tempStoreFor(temp, id).discard(transaction);
      await deleteKeys(workplace, this.#doneMarks(), { transaction, signal });
    });
  }

  /** Throws unless this very copy has been started in the target. */
  async #underWay(
    transaction: Transaction,
    signal: AbortSignal | undefined,
  ): Promise<{ copy: ArrayCopy; temp: TempStore; workplace: Location; guarded: Transaction }> {
    const { target, array, settings } = this;
    const started = (await startedCopies(target, signal)).find(({ record }) =>
      isSameJob(record, recordOf(this.#blueprint, record.id)),
    );
    if (!started) {
      throw new ZarrError(
        "NOT_FOUND",
        `this copy is not under way at ${target.label()}: it has not been started, or has finished`,
      );
    }
    const { record, workplace } = started;
    const temp = tempStoreFor(settings.temp, record.id);
    const guarded = guardedByRecord(transaction, workplace, record);
    const context = { memory: this.#memory, transaction: guarded, temp, onWritten() {} };
    const copy = new ArrayCopy(array, newArrayTarget(workplace, array, settings), context);
    return { copy, temp, workplace, guarded };
  }

  async runTask(stage: number, task: number, signal?: AbortSignal): Promise<void> {
    const { target } = this;
    const stageCount = this.array.stages.length;
    if (wholeNumber(stage, 0, "stage") >= stageCount) {
      throw new ZarrError(
        "INVALID_VALUE",
        `there is no stage ${stage}: the plan has ${stageCount}`,
      );
    }
    const run = async (transaction: Transaction): Promise<void> => {
      const { copy, workplace, guarded } = await this.#underWay(transaction, signal);
      await copy.runStage(stage, { signal, blocks: [wholeNumber(task, 0, "task")] });
      if (stage < stageCount - 1) return;
      await guarded.set(workplace, DONE_MARK_PREFIX + task, new Uint8Array(1), { signal });
    };
    // Every key has one task, which writes the same bytes each time. So none locks out another,
    // but one that stalls until the job has been finished or replaced loses its right to write.
    await this.#turns.run(1, signal, () =>
      inTransaction(target, COPY_RECORD, { scope: "shared", signal }, run),
    );
  }

  async #checkAllDone(workplace: Location, signal: AbortSignal | undefined): Promise<void> {
    // A finish that was cut short may have deleted some marks, but only after it had published.
    if (await workplace.get(this.array.metadata.mainFile, { signal, fresh: true })) return;
    await forEachConcurrent(this.#doneMarks().entries(), { signal }, async ([task, key], own) => {
      if (await workplace.get(key, { signal: own, fresh: true })) return;
      throw new ZarrError(
        "NOT_FOUND",
        `task ${task} of the last stage has not run, so the copy cannot be finished`,
      );
    });
  }

  /** Returns the target's metadata. */
  finish(signal?: AbortSignal): Promise<NodeMetadata> {
    const { target } = this;
    return inTransaction(target, COPY_RECORD, { signal }, async (transaction) => {
      await recoverSwapsDownTo(target, { outer: transaction, signal });
      const { copy, temp, workplace } = await this.#underWay(transaction, signal);
      await this.#checkAllDone(workplace, signal);
      await publish(workplace, this.#blueprint, { transaction, signal });
      await copy.deleteIntermediates();
      await temp.discard(transaction);
      if (target.canDelete) await deleteKeys(workplace, this.#doneMarks(), { transaction });
      await closeTarget({ target, workplace }, this.#blueprint, { transaction, signal });
      return publishedMetadata(this.#blueprint);
    });
  }
}
