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
import { toPyramidRequest } from "./pyramid-source.js";
import { locateTarget, withTempOpened } from "./source.js";

/**
 * A copy that is divided into tasks, so that many programs can share the work. One program calls
 * `start`. Any programs then call `runTask` for every task of every step in `plan.steps`, and
 * finally one program calls `finish`.
 */
export interface CopyJob {
  /** The job's plan, as plain JSON. Send it to the other programs, for their option `plan`. */
  readonly plan: JobPlan;
  /**
   * Prepares the target. Call it once, before any task. With the option `resume`, the target may
   * turn out to be complete already. `isFinished` is then true, and there is nothing more to do.
   *
   * Pass `confirm` if your queue may hand a stalled start to another program. It is awaited before
   * each change to the target, and must reject if the start has been handed on. Otherwise the
   * stalled program could wake up and erase what the others have written since.
   */
  start(options?: {
    signal?: AbortSignal;
    confirm?: () => Promise<void>;
  }): Promise<{ isFinished: boolean }>;
  /**
   * Runs one task. Steps and tasks are numbered from 0. All tasks of a step must have ended before
   * the next step begins. Within a step, tasks may run in any order, in parallel and more than
   * once. A task that has already been completed returns immediately.
   */
  runTask(step: number, task: number, options?: { signal?: AbortSignal }): Promise<void>;
  /**
   * Checks that every task has run, writes the target's metadata, removes temporary data, and
   * returns the target. Set `isRepeat` when retrying a call that was interrupted, so that a target
   * which that call completed counts as success.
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
 * Divides a `copy`, or a dataset's `save`, into tasks for your own job queue. Every program calls
 * this with the same arguments. The first call makes the plan, and the others pass that as the
 * option `plan`.
 *
 * Intermediate arrays are kept inside the target, unless `temp` names another store that all the
 * programs can reach. `zarr-wasm/bullmq` is a ready-made queue for such jobs.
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
 * Divides a `pyramid` into tasks for your own job queue. It is used in the same way as `copyJob`.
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
  const request = await toPyramidRequest(source, pyramidOptions);
  const location = await locateTarget(target, options);
  const { blueprint, complete } = await preparePyramid(request, location);
  return openJob({ target: location, blueprint }, options, complete);
}
