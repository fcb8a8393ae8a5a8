// The job of `rechunkJob`: one array, whose tasks are the single blocks of a `RechunkPlan`.
import { forEachConcurrent } from "../../base/concurrent.js";
import { ZarrError } from "../../base/errors.js";
import { wholeNumber } from "../../base/settings.js";
import { compile } from "../../model/compile.js";
import type { Expression } from "../../model/expression.js";
import { DONE_MARK_PREFIX } from "../../ops/hierarchy/marks.js";
import { deleteKeys } from "../../ops/hierarchy/remove.js";
import type { Location } from "../../storage/location.js";
import type { NodeMetadata } from "../../storage/node.js";
import { ArrayCopy } from "../array-copy.js";
import type { Blueprint } from "../blueprint.js";
import type { RunSettings } from "../options.js";
import type { PlannedArray } from "../plan.js";
import { fromPlanJson, type RechunkPlan } from "../plan-json.js";
import { publish, publishedMetadata } from "../publish.js";
import { checkCopy, newArrayTarget } from "../run.js";
import { closeTarget } from "../target.js";
import { tempStoreFor } from "../temp-store.js";
import { type CopyUnderWay, SharedTarget } from "./shared-target.js";

export class ArrayJob {
  readonly #blueprint: Blueprint;
  readonly #shared: SharedTarget;

  private constructor(
    private readonly target: Location,
    private readonly array: PlannedArray,
    private readonly settings: RunSettings,
  ) {
    this.#blueprint = { groups: [], arrays: [array], isConsolidated: false };
    this.#shared = new SharedTarget({ target, blueprint: this.#blueprint }, [array], settings);
  }

  static async open(
    plan: RechunkPlan,
    source: Expression,
    target: Location,
    settings: RunSettings,
  ): Promise<ArrayJob> {
    const array = fromPlanJson(plan, await compile(source));
    const stageCount = array.stages.length;
    if (stageCount > 1 && settings.temp === undefined) {
      throw new ZarrError(
        "INVALID_VALUE",
        `a plan of ${stageCount} stages needs a temp store that all its tasks can reach`,
      );
    }
    const writeEmptyChunks = plan.job?.writeEmptyChunks;
    const job = new ArrayJob(target, array, { ...settings, writeEmptyChunks });
    await checkCopy({ target, blueprint: job.#blueprint }, settings);
    return job;
  }

  /** Each task of the last stage leaves one, since an absent chunk does not say whether it ran. */
  #doneMarks(): string[] {
    const length = this.array.stages.at(-1)?.tasks ?? 0;
    return Array.from({ length }, (_, task) => DONE_MARK_PREFIX + task);
  }

  start(signal?: AbortSignal): Promise<void> {
    return this.#shared.start({ signal }, async ({ workplace, replaced }, transaction) => {
      if (replaced.length === 0) return;
      await deleteKeys(workplace, this.#doneMarks(), { transaction, signal });
    });
  }

  #arrayCopy({ record, workplace, transaction }: CopyUnderWay): ArrayCopy {
    const { array, settings } = this;
    const temp = tempStoreFor(settings.temp, record.id);
    const context = { memory: this.#shared.memory, transaction, temp, onWritten() {} };
    return new ArrayCopy(array, newArrayTarget(workplace, array, settings), context);
  }

  async runTask(stage: number, task: number, signal?: AbortSignal): Promise<void> {
    const stageCount = this.array.stages.length;
    if (wholeNumber(stage, 0, "stage") >= stageCount) {
      throw new ZarrError(
        "INVALID_VALUE",
        `there is no stage ${stage}: the plan has ${stageCount}`,
      );
    }
    await this.#shared.asTask(signal, async (underWay) => {
      const { workplace, transaction } = underWay;
      const blocks = [wholeNumber(task, 0, "task")];
      await this.#arrayCopy(underWay).runStage(stage, { signal, blocks });
      if (stage < stageCount - 1) return;
      await transaction.set(workplace, DONE_MARK_PREFIX + task, new Uint8Array(1), { signal });
    });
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
  async finish(signal?: AbortSignal): Promise<NodeMetadata> {
    const { target } = this;
    await this.#shared.asOwner(signal, async (underWay) => {
      if (!underWay) throw this.#shared.notUnderWay();
      const { record, workplace, transaction } = underWay;
      await this.#checkAllDone(workplace, signal);
      await publish(workplace, this.#blueprint, { transaction, signal });
      await this.#arrayCopy(underWay).deleteIntermediates();
      await tempStoreFor(this.settings.temp, record.id).discard(transaction);
      if (target.canDelete) await deleteKeys(workplace, this.#doneMarks(), { transaction });
      await closeTarget({ target, workplace }, this.#blueprint, { transaction, signal });
    });
    return publishedMetadata(this.#blueprint);
  }
}
