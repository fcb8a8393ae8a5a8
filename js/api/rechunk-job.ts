// The tasks of one array's `RechunkPlan`, for a job queue.
import { hasCode, show, ZarrError } from "../base/errors.js";
import type { CopyOptions } from "../copy/options.js";
import type { RechunkPlan } from "../copy/plan-json.js";
import type { Expression } from "../model/expression.js";
import { standalone } from "../ops/hierarchy/group.js";
import type { Source } from "../stores/source.js";
import { ZarrArray } from "./array.js";
import { type Copyable, toCopyInput } from "./copy.js";
import { loadCopying } from "./lazy.js";
import { locateTarget, withTempOpened } from "./source.js";
import { ZarrView } from "./view.js";

/** The options of `rechunkJob`. The chunks and the memory limit come from the plan. */
export type RechunkJobOptions = Pick<CopyOptions, "path" | "temp" | "overwrite" | "resume">;

/**
 * The rechunking of one array, divided into tasks so that many programs can share the work. One
 * program calls `start`. Any programs then call `runTask` for every task of every stage in the
 * plan, and finally one program calls `finish`.
 */
export interface RechunkJob {
  /**
   * Prepares the target. Call it once, before any task. On disk, an array or group that is being
   * overwritten stays in place until `finish`.
   */
  start(options?: { signal?: AbortSignal }): Promise<void>;
  /**
   * Runs one task. Stages and tasks are numbered from 0. All tasks of a stage must have ended
   * before the next stage begins. Within a stage, tasks may run in any order, in parallel and more
   * than once.
   */
  runTask(stage: number, task: number, options?: { signal?: AbortSignal }): Promise<void>;
  /**
   * Checks that every task has run, writes the target's metadata, removes temporary data, and
   * returns the new array.
   */
  finish(options?: { signal?: AbortSignal }): Promise<ZarrArray>;
}

/**
 * Turns a plan that `planRechunk` made for one array into tasks for your own job queue. Every
 * program calls this with the same arguments. If the plan has several stages, `temp` must name a
 * store that all the programs can reach. For a group or a dataset, use `copyJob`.
 *
 * @example
 * const job = await zarr.rechunkJob(JSON.parse(text), "in.zarr", "out.zarr", { temp: "scratch" });
 * await job.runTask(0, 17);
 */
export async function rechunkJob(
  plan: RechunkPlan,
  source: Copyable,
  target: Source,
  options?: RechunkJobOptions,
): Promise<RechunkJob> {
  const given = options ?? {};
  const { ArrayJob } = await loadCopying();
  const input = await toCopyInput(source);
  if ("group" in input) {
    const path = `/${input.group.location.segments.join("/")}`;
    throw new ZarrError(
      "INVALID_VALUE",
      `a job copies one array, not the group ${show(path)}; make one for each of plan.arrays`,
    );
  }
  const location = await locateTarget(target, given);
  const openOn = (expression: Expression) =>
    ArrayJob.open(plan, expression, location, withTempOpened(given));
  const shared = await openOn(input.expression).catch((error) => {
    // The plan still fits a handle whose array has only grown. Each task checks that it has.
    const isHandle = source instanceof ZarrArray || source instanceof ZarrView;
    if (!isHandle || !hasCode(error, "INVALID_VALUE")) throw error;
    return openOn(source.view().expression);
  });
  return {
    start: (how) => shared.start(how?.signal),
    runTask: (stage, task, how) => shared.runTask(stage, task, how?.signal),
    async finish(how) {
      const metadata = await shared.finish(how?.signal);
      return new ZarrArray(standalone({ location, metadata, options: {} }));
    },
  };
}
