// The job of `copyJob` and `pyramidJob`: any copy, in steps of tasks that any program can run.
//
// Each task leaves a mark, since an absent chunk does not say whether its task ran. The marks also
// let a job be resumed without a listing of its chunks.
import { forEachConcurrent } from "../../base/concurrent.js";
import { refuse, withContext, ZarrError } from "../../base/errors.js";
import { wholeNumber } from "../../base/settings.js";
import { deleteKeys } from "../../ops/hierarchy/remove.js";
import type { Location } from "../../storage/location.js";
import type { NodeMetadata } from "../../storage/node.js";
import { ArrayCopy, keyLookUp } from "../array-copy.js";
import { reportWarnings } from "../blueprint.js";
import { discardJobFolder } from "../leftovers.js";
import type { RunSettings } from "../options.js";
import {
  isPublished,
  isRootPublished,
  publish,
  publishedMetadata,
  publishMember,
} from "../publish.js";
import { writeRecord } from "../record.js";
import { type CopyRequest, checkCopy, newArrayTarget, withSourceIn } from "../run.js";
import { checkSideFiles, copySideFiles, type SideFiles } from "../side-files.js";
import { closeTarget } from "../target.js";
import { tempStoreFor } from "../temp-store.js";
import {
  identityOfTarget,
  type JobOptions,
  type JobPlan,
  type PlannedJob,
  planJob,
} from "./job-plan.js";
import { type CopyUnderWay, SharedTarget, type StartOptions } from "./shared-target.js";
import type { Piece } from "./steps.js";

export interface FinishOptions {
  signal?: AbortSignal;
  /** Accepts a target that is finished already, for when an earlier call may have got that far. */
  isRepeat?: boolean;
}

function* numbersOf({ start, stop }: Piece): Iterable<number> {
  for (let number = start; number < stop; number++) yield number;
}

function markName(step: number, task: number): string {
  return `${step}.${task}`;
}

export class SteppedJob {
  readonly #shared: SharedTarget;

  private constructor(
    private readonly request: CopyRequest,
    private readonly planned: PlannedJob,
    private readonly settings: RunSettings,
  ) {
    this.#shared = new SharedTarget(request, planned.arrays, settings);
  }

  static async open(request: CopyRequest, settings: RunSettings & JobOptions): Promise<SteppedJob> {
    await checkCopy(request, settings);
    request.target.checkDeletable();
    const planned = await planJob(request, settings);
    if (settings.plan === undefined) reportWarnings(request.blueprint, settings);
    return new SteppedJob(request, planned, settings);
  }

  get plan(): JobPlan {
    return this.planned.plan;
  }

  async start(options: StartOptions): Promise<{ isFinished: boolean }> {
    const { target, blueprint } = this.request;
    const { signal } = options;
    await checkSideFiles(target, blueprint, { maxMem: this.settings.maxMem, signal });
    return this.#shared.start(options, async ({ record, workplace, holds }, transaction) => {
      if (holds === "all") return { isFinished: true };
      await writeRecord(workplace, { ...record, hasJobFolder: true }, { transaction, signal });
      // Credentials that may not delete would otherwise fail the job only after all its work.
      const marks = await this.#marksFolder({ record, workplace, transaction });
      await transaction.set(marks, "probe", new Uint8Array(1), { signal });
      await transaction.delete(marks, "probe", { signal });
      return { isFinished: false };
    });
  }

  /** Those of another plan, or of a run that was given up, are in other folders. */
  async #marksFolder({ record, workplace }: CopyUnderWay): Promise<Location> {
    const jobFolder = await tempStoreFor(workplace, record.id).open();
    return jobFolder.child(`done-${this.plan.details.digest}`);
  }

  async #runPiece(piece: Piece, underWay: CopyUnderWay, signal?: AbortSignal): Promise<void> {
    const { work, start, stop } = piece;
    const { record, workplace, transaction } = underWay;
    const { settings } = this;
    if (work.action === "files") {
      const { source, keys } = this.request.blueprint.sideFiles as SideFiles;
      const sideFiles = { source, keys: keys.slice(start, stop) };
      const { maxMem } = settings;
      const run = { maxMem, signal, transaction, isResumed: false, onWritten() {} };
      return copySideFiles(workplace, { sideFiles }, run);
    }

    const array = this.planned.arrays[work.arrayIndex];
    const location = workplace.child(array.path);
    if (work.action === "publish") {
      // Tasks that read the array by now would take a second write for a change of their source.
      if (await isPublished(location, array.metadata, signal)) return;
      return publishMember(location, array.metadata, { transaction, signal });
    }

    const temp = tempStoreFor(settings.temp ?? workplace, record.id);
    const copy = new ArrayCopy(
      await withSourceIn(workplace, array),
      newArrayTarget(location, array, settings),
      { memory: this.#shared.memory, transaction, temp, onWritten() {} },
    );
    const blocks = numbersOf(piece);
    if (work.action === "write") return copy.runStage(work.stage, { signal, blocks });
    return copy.deleteBlocks(work.stage, { signal, blocks });
  }

  async runTask(step: number, task: number, signal?: AbortSignal): Promise<void> {
    const { steps } = this.planned;
    const tasks = steps[wholeNumber(step, 0, "step")]?.tasks;
    if (!tasks) refuse(`there is no step ${step}: the plan has ${steps.length}`);
    const pieces = tasks[wholeNumber(task, 0, "task")];
    if (!pieces) refuse(`there is no task ${task}: step ${step} has ${tasks.length}`);

    await this.#shared.asTask(signal, async (underWay) => {
      const marks = await this.#marksFolder(underWay);
      const mark = markName(step, task);
      if (await marks.get(mark, { signal, fresh: true })) return;
      for (const piece of pieces) await this.#runPiece(piece, underWay, signal);
      await underWay.transaction.set(marks, mark, new Uint8Array(1), { signal });
    });
  }

  #allTasks(): { step: number; task: number }[] {
    return this.planned.steps.flatMap(({ tasks }, step) =>
      tasks.map((_, task) => ({ step, task })),
    );
  }

  async #checkAllDone(marks: Location, signal: AbortSignal | undefined): Promise<void> {
    const hasMark = await keyLookUp(marks, signal);
    await forEachConcurrent(this.#allTasks(), { signal }, async ({ step, task }, taskSignal) => {
      if (await hasMark(markName(step, task), taskSignal)) return;
      throw new ZarrError(
        "NOT_FOUND",
        `task ${task} of step ${step} has not run, so the copy cannot be finished`,
      );
    });
  }

  async #cleanUp(underWay: CopyUnderWay, signal: AbortSignal | undefined): Promise<void> {
    const { record, workplace, transaction } = underWay;
    // By name, so that a store which cannot list is left clean too.
    const markNames = this.#allTasks().map(({ step, task }) => markName(step, task));
    await deleteKeys(await this.#marksFolder(underWay), markNames, { transaction, signal });
    await discardJobFolder(workplace, record, transaction);
    const { temp } = this.settings;
    if (temp) await tempStoreFor(temp, record.id).discard(transaction);
  }

  async #close(underWay: CopyUnderWay, signal: AbortSignal | undefined): Promise<void> {
    const { target, blueprint } = this.request;
    const { workplace, transaction } = underWay;
    // A finish that was cut short may have deleted some marks, but only after it had published.
    if (!(await isRootPublished(workplace, blueprint, signal))) {
      await this.#checkAllDone(await this.#marksFolder(underWay), signal);
    }
    await publish(workplace, blueprint, { transaction, signal });
    try {
      await this.#cleanUp(underWay, signal);
      await closeTarget({ target, workplace }, blueprint, { transaction, signal });
    } catch (error) {
      if (workplace !== target) throw error;
      throw withContext("the target is whole, but the job's own files are still in it", error);
    }
  }

  /** The node that the job was to replace may have the same metadata, but not the same file. */
  async #hasFinished(signal: AbortSignal | undefined): Promise<boolean> {
    const { target, blueprint } = this.request;
    if (!(await isRootPublished(target, blueprint, signal))) return false;
    const { replaces } = this.plan.details;
    return replaces === undefined || replaces !== (await identityOfTarget(this.request));
  }

  /** Returns the target's metadata. */
  async finish({ signal, isRepeat }: FinishOptions): Promise<NodeMetadata> {
    await this.#shared.asOwner(signal, async (underWay) => {
      if (underWay) return this.#close(underWay, signal);
      const isFinished = isRepeat && (await this.#hasFinished(signal));
      if (!isFinished) throw this.#shared.notUnderWay();
    });
    return publishedMetadata(this.request.blueprint);
  }
}
