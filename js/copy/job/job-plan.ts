// A job's plan as plain JSON. One program makes it, and the others follow it, since a plan of their
// own would depend on their number of cores.
import { refuse, show } from "../../base/errors.js";
import { parseSize, type Size } from "../../base/settings.js";
import { pathOfKey } from "../../stores/file-system/files.js";
import { identityOnDisk } from "../../stores/file-system/identity.js";
import type { Blueprint } from "../blueprint.js";
import { digest } from "../digest.js";
import type { RunSettings } from "../options.js";
import { type PlannedArray, type Stage, tempBytesOf } from "../plan.js";
import { planArraysToRun } from "../plan-strings.js";
import { rootOf } from "../publish.js";
import { recordOf } from "../record.js";
import type { CopyRequest } from "../run.js";
import { divideIntoSteps, type Step } from "./steps.js";

/**
 * How a `copyJob` or a `pyramidJob` is divided into tasks. All the programs that share the job must
 * follow the same plan. It is plain JSON, and holds no URL or path of a store.
 */
export interface JobPlan {
  /**
   * The steps, which must run one after another. Each gives its number of tasks, and the number of
   * objects (chunks, shards or files) that they write.
   */
  steps: { tasks: number; writes: number }[];
  /** The most memory, in bytes, that one task uses at once. */
  peakBytes: number;
  /** The most bytes that the intermediate arrays take at once, before compression. */
  tempBytes: number;
  /** Details that `copyJob` and `pyramidJob` need. Pass them on unchanged. */
  details: {
    version: number;
    /** A digest of what is read, what is written, and what each task does. */
    digest: string;
    taskBytes: number;
    arrays: { stages: Stage[]; budget?: number }[];
    /** A group's keys other than chunks, so that only one program lists the source. */
    sourceKeys?: string[];
    /** On disk, identifies the metadata file that was in the target when the job was planned. */
    replaces?: string;
  };
}

/** The options that `copyJob` and `pyramidJob` take in addition to those of a copy or a pyramid. */
export interface JobOptions {
  /**
   * The `plan` of the job in the program that started it. If it is left out, a new plan is made.
   */
  plan?: JobPlan;
  /** Roughly how much uncompressed data each task handles. The default is 256 MB. */
  taskSize?: Size;
}

export interface PlannedJob {
  plan: JobPlan;
  arrays: PlannedArray[];
  steps: Step[];
}

const VERSION = 1;
const DEFAULT_TASK_BYTES = 256e6;

function plannedJob(blueprint: Blueprint, arrays: PlannedArray[], taskBytes: number): PlannedJob {
  const sideFileCount = blueprint.sideFiles?.keys.length ?? 0;
  const steps = divideIntoSteps(arrays, { sideFileCount, taskBytes });
  const grids = arrays.map(({ stages }) => stages.map(({ chunks, block }) => [chunks, block]));
  const { job, files } = recordOf(blueprint, "");
  const stages = arrays.flatMap((array) => array.stages);
  const plan: JobPlan = {
    steps: steps.map(({ tasks, writes }) => ({ tasks: tasks.length, writes })),
    peakBytes: stages.reduce((most, { peakBytes }) => Math.max(most, peakBytes), 0),
    tempBytes: arrays.reduce((sum, array) => sum + tempBytesOf(array), 0),
    details: {
      version: VERSION,
      digest: digest(job, JSON.stringify([files, grids, steps])),
      taskBytes,
      arrays: arrays.map(({ stages, budget }) => ({ stages, budget })),
      sourceKeys: blueprint.sourceKeys,
    },
  };
  return { plan, arrays, steps };
}

/** Undefined unless the target is on disk, and has the main file that the copy will have. */
export async function identityOfTarget({
  target,
  blueprint,
}: CopyRequest): Promise<string | undefined> {
  const { root } = target.capabilities;
  if (root === undefined) return undefined;
  return identityOnDisk(pathOfKey(root, target.prefix + rootOf(blueprint).mainFile));
}

function followPlan(blueprint: Blueprint, plan: JobPlan): PlannedJob {
  const details = plan?.details;
  if (details?.version !== VERSION) refuse(`${show(plan)} is not this version's plan of a job`);
  if (details.arrays.length === blueprint.arrays.length) {
    const arrays = blueprint.arrays.map((array, index) => {
      const origin = array.source.view.shape.map(() => 0);
      return { ...array, origin, ...details.arrays[index] };
    });
    const job = plannedJob(blueprint, arrays, details.taskBytes);
    if (job.plan.details.digest === details.digest) return { ...job, plan };
  }
  return refuse(
    "the source has changed since the job was planned, or the plan was made for another source, " +
      "other options or another version of zarr-wasm",
  );
}

/** Follows the given plan, or makes one. */
export async function planJob(
  request: CopyRequest,
  settings: RunSettings & JobOptions,
): Promise<PlannedJob> {
  const { blueprint } = request;
  const { plan, taskSize = DEFAULT_TASK_BYTES } = settings;
  if (plan !== undefined) return followPlan(blueprint, plan);
  const taskBytes = Math.max(1, parseSize(taskSize, "taskSize"));
  const job = plannedJob(blueprint, await planArraysToRun(blueprint.arrays, settings), taskBytes);
  const replaces = await identityOfTarget(request);
  if (replaces !== undefined) job.plan.details.replaces = replaces;
  return job;
}
