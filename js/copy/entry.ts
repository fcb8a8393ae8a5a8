// The functions that copy. Their bodies load on first use.
import type { ZarrArray } from "../array/array.js";
import type { DataTypeName } from "../array/dtype.js";
import type { CreateArrayOptions } from "../hierarchy/create.js";
import type { ZarrGroup } from "../hierarchy/group.js";
import { loadDeferred } from "../load-deferred.js";
import type { Source } from "../stores/source.js";
import type { ZarrView } from "../view/view.js";
import type { RechunkPlan } from "./job.js";
import type { CopyOptions } from "./options.js";

/** An open node or view, or where to open one. */
export type Copyable = ZarrArray | ZarrView | ZarrGroup | Source;

/** An array that need not exist. */
export type Outline = Pick<
  CreateArrayOptions,
  "shape" | "chunks" | "shards" | "dtype" | "dimensionNames"
>;

export type CopyOf<From> = From extends ZarrGroup
  ? ZarrGroup
  : From extends { dtype: { name: infer Name extends DataTypeName } }
    ? ZarrArray<Name>
    : ZarrArray | ZarrGroup;

/**
 * Copies an array, a view or a group, and returns the copy. It opens only once it is whole.
 *
 * @example
 * await zarr.copy(array.view([[0, 9]]), "rows.zarr", { zarrFormat: 2 });
 */
export async function copy<From extends Copyable>(
  source: From,
  target: Source,
  options?: CopyOptions,
): Promise<CopyOf<From>> {
  return (await loadDeferred()).copy(source, target, options ?? {}) as Promise<CopyOf<From>>;
}

/**
 * A `copy` in other chunks or shards.
 *
 * @example
 * await zarr.rechunk(array, "series.zarr", { chunks: { time: -1, lat: 8, lon: 8 }, maxMem: "512MB" });
 */
export async function rechunk<From extends Copyable>(
  source: From,
  target: Source,
  options: CopyOptions,
): Promise<CopyOf<From>> {
  return (await loadDeferred()).rechunk(source, target, options ?? {}) as Promise<CopyOf<From>>;
}

/**
 * What `rechunk` would do with these options. Nothing is read but metadata, and nothing is written.
 *
 * @example
 * const source = { shape: [1e6, 1e6], chunks: [1e6, 1], dtype: "float32" };
 * const { stages, tempBytes } = await zarr.planRechunk(source, { chunks: [1, 1e6], maxMem: "1GB" });
 */
export async function planRechunk(
  source: Copyable | Outline,
  options?: CopyOptions,
): Promise<RechunkPlan> {
  return (await loadDeferred()).planRechunk(source, options ?? {});
}

export type RechunkJobOptions = Pick<CopyOptions, "path" | "temp" | "overwrite" | "resume">;

/** One program starts it, any run its tasks, stage after stage, and one finishes it. */
export interface RechunkJob {
  /** Makes way in the target, and marks it as unfinished. */
  start(options?: { signal?: AbortSignal }): Promise<void>;
  /** A stage's tasks can run in any order, at once and more than once, after all those of the stage before. */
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
  return (await loadDeferred()).rechunkJob(plan, source, target, options ?? {});
}
