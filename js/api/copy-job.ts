// Copies and pyramids as jobs, whose tasks many programs can share.
import type { JobOptions, JobPlan } from "../copy/job/job-plan.js";
import type { CopyOptions } from "../copy/options.js";
import type { CopyRequest } from "../copy/run.js";
import type { SaveOptions } from "../dataset/save/options.js";
import type { PyramidOptions } from "../multiscale/build/options.js";
import { standalone } from "../ops/hierarchy/group.js";
import type { Source } from "../stores/source.js";
import type { ZarrArray } from "./array.js";
import { type Copyable, prepareCopy } from "./copy.js";
import { Dataset } from "./dataset.js";
import { toHandle, type ZarrGroup } from "./group.js";
import { loadCopying, loadPyramids } from "./lazy.js";
import type { Multiscale } from "./multiscale.js";
import { toPyramidSource } from "./pyramid-source.js";
import { locateTarget, withTempOpened } from "./source.js";

/** One program starts it, any run its tasks, step after step, and one finishes it. */
export interface CopyJob {
  /** Give it to the other programs, which pass it as the option `plan`. */
  readonly plan: JobPlan;
  /**
   * Prepares the target. With `resume`, that may prove to be finished, and then nothing more is to
   * be done. If your queue may give a stalled start to another program, pass `confirm`. It is
   * awaited before each change, and must reject once this program has lost the start, which would
   * otherwise undo all that has been written since.
   */
  start(options?: {
    signal?: AbortSignal;
    confirm?: () => Promise<void>;
  }): Promise<{ isFinished: boolean }>;
  /**
   * A step's tasks can run in any order, at once and more than once, after all those of the step
   * before. One that has already run to its end returns at once.
   */
  runTask(step: number, task: number, options?: { signal?: AbortSignal }): Promise<void>;
  /**
   * Checks that every task has run, writes the metadata and cleans up. Set `isRepeat` if an earlier
   * call was cut short, since it may have finished the target.
   */
  finish(options?: { signal?: AbortSignal; isRepeat?: boolean }): Promise<ZarrArray | ZarrGroup>;
}

async function openJob(
  request: CopyRequest,
  options: (CopyOptions | SaveOptions | PyramidOptions) & JobOptions,
  complete?: (signal: AbortSignal | undefined) => Promise<void>,
): Promise<CopyJob> {
  const { SteppedJob } = await loadCopying();
  const job = await SteppedJob.open(request, withTempOpened(options));
  return {
    plan: job.plan,
    async start(how) {
      const started = await job.start({ ...how });
      if (started.isFinished) await complete?.(how?.signal);
      return started;
    },
    runTask: (step, task, how) => job.runTask(step, task, how?.signal),
    async finish(how) {
      const metadata = await job.finish({ ...how });
      await complete?.(how?.signal);
      return toHandle(standalone({ location: request.target, metadata, options: {} }));
    },
  };
}

/**
 * A `copy`, or a dataset's `save`, as a job for a queue. Every program passes the same arguments,
 * and all but the first also pass its `plan`. Intermediate arrays go inside the target, unless
 * `temp` names another store that all the programs can reach.
 *
 * @example
 * const job = await zarr.copyJob("in.zarr", "out.zarr", { chunks, plan: JSON.parse(text) });
 * await job.runTask(0, 17);
 */
export async function copyJob<From extends Copyable | Dataset>(
  source: From,
  target: Source,
  options?: (From extends Dataset ? SaveOptions : CopyOptions) & JobOptions,
): Promise<CopyJob> {
  const given: (CopyOptions | SaveOptions) & JobOptions = options ?? {};
  const { plan, taskSize, ...copyOptions } = given;
  const location = await locateTarget(target, given);
  if (source instanceof Dataset) {
    const { datasetBlueprint } = await loadCopying();
    const settings = withTempOpened(copyOptions as SaveOptions);
    const blueprint = await datasetBlueprint(source.datasetData, settings);
    return openJob({ target: location, blueprint }, given);
  }
  const prepared = await prepareCopy(source, copyOptions, plan?.details?.sourceKeys);
  return openJob({ target: location, ...prepared }, given);
}

/**
 * A `pyramid` as a job for a queue, in the manner of `copyJob`.
 *
 * @example
 * const job = await zarr.pyramidJob("image.zarr", "pyramid.zarr", { convention: "ome" });
 */
export async function pyramidJob(
  source: Copyable | Dataset | Multiscale,
  target: Source,
  options: PyramidOptions & JobOptions,
): Promise<CopyJob> {
  const { plan, taskSize, ...pyramidOptions } = { ...options };
  const { preparePyramid } = await loadPyramids();
  const request = await toPyramidSource(source, pyramidOptions);
  const location = await locateTarget(target, options);
  const { blueprint, complete } = await preparePyramid(request, location);
  return openJob({ target: location, blueprint }, options, complete);
}
