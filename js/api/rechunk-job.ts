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

export type RechunkJobOptions = Pick<CopyOptions, "path" | "temp" | "overwrite" | "resume">;

/** One program starts it, any run its tasks, stage after stage, and one finishes it. */
export interface RechunkJob {
  /** Prepares the target. On disk, a node that is overwritten stays until `finish`. */
  start(options?: { signal?: AbortSignal }): Promise<void>;
  /**
   * A stage's tasks can run in any order, at once and more than once, after all those of the stage
   * before.
   */
  runTask(stage: number, task: number, options?: { signal?: AbortSignal }): Promise<void>;
  /** Checks that every task has run, writes the metadata and cleans up. */
  finish(options?: { signal?: AbortSignal }): Promise<ZarrArray>;
}

/**
 * A plan's tasks, for a job queue. Every program passes the same arguments.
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
