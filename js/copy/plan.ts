// Describes a copy to the core's planner, which divides it into stages.
import { withContext } from "../base/errors.js";
import { coreCount } from "../base/platform.js";
import { parseSize, type Size, settings } from "../base/settings.js";
import { product } from "../base/shape.js";
import { leastBudget, planStages } from "../core/copy-planner.js";
import type { CopyDescription } from "../core/types.js";
import { decodedShapeOf, modelOf, modelOfMetadata, objectShapeOf } from "../model/array-model.js";
import { computationOf } from "../ops/computation.js";
import { MOST_DEFAULT_WORKERS } from "../runtime/pool.js";
import type { ArrayBlueprint } from "./array-blueprint.js";

/**
 * One pass of a copy over the whole array. It writes an intermediate array, or the target if it is
 * the last stage. It is divided into tasks, each of which reads one block into memory and writes
 * it.
 */
export interface Stage {
  /**
   * The shape of what it writes: intermediate chunks, or in the last stage the target's chunks or
   * shards.
   */
  chunks: number[];
  /**
   * The shape of a block, which is a multiple of `chunks`. Task `n` copies the `n`th block in C
   * (row-major) order.
   */
  block: number[];
  /** The number of tasks, which are numbered from 0. */
  tasks: number;
  /** The number of chunk reads. A chunk that is read twice counts twice. */
  reads: number;
  /** The number of chunks or shards that it writes. */
  writes: number;
  /** The number of worker threads. With 0, the calling thread decodes and encodes. */
  workers: number;
  /** How many pieces of work each worker thread is given at a time. */
  jobsPerWorker: number;
  /** How many blocks are in memory at once. */
  concurrency: number;
  /** The memory, in bytes, for stored data that is being fetched or written. */
  transferBytes: number;
  /** The most memory, in bytes, that the stage uses at once. */
  peakBytes: number;
}

export interface PlannedArray extends ArrayBlueprint {
  stages: Stage[];
  origin: number[];
  /** Its share of the `maxMem` that it was planned for, in bytes. A plan from JSON does not say. */
  budget?: number;
}

const DEFAULT_BUDGET = 512e6;

function describeCopy({ source, metadata, origin }: PlannedArray): CopyDescription {
  const target = modelOfMetadata(metadata);
  const sources = source.sources.map(({ node }) => ({
    model: modelOf(node),
    hasRanges: node.location.hasRanges,
  }));
  const needsCallingThread = [target, ...sources.map(({ model }) => model)].some(
    (model) => model.needsCallingThread,
  );
  const workers = settings.workers ?? Math.min(coreCount(), MOST_DEFAULT_WORKERS);
  const { lengths: grain, phase } = source.view.grain();
  return {
    shape: source.view.shape,
    elementSize: source.sources.reduce(
      (most, { node }) => Math.max(most, modelOf(node).footprint.element),
      0,
    ),
    // Numbers are converted chunk by chunk, so this allows them more than they need. Allowing less
    // would change the plans of unfinished copies, which would lose their intermediate arrays.
    castsBlocks: source.cast !== undefined || source.sources.some((from) => from.conversion),
    sameEncoding: source.verbatimOrigin !== undefined,
    mostWorkers: needsCallingThread ? 0 : workers,
    sources: sources.map(({ model, hasRanges }) => ({
      footprint: model.footprint,
      codecCount: model.codecCount,
      hasRanges,
    })),
    grain,
    phase,
    targetChunks: decodedShapeOf(target),
    targetObjects: objectShapeOf(target),
    targetOrigin: origin,
    targetElementSize: target.footprint.element,
    targetCodecCount: target.codecCount,
  };
}

/**
 * The share of `maxMem` that the copy may use. If its source is computed, the computation gets
 * half.
 */
function shareOfBudget({ source }: PlannedArray): number {
  return source.sources.some(({ node }) => computationOf(node)) ? 0.5 : 1;
}

/** Plans each array for the whole budget, as they are copied one after another. */
export function planArrays(arrays: ArrayBlueprint[], maxMem: Size | undefined): PlannedArray[] {
  const planned = arrays.map((array): PlannedArray => {
    const origin = array.origin ?? array.source.view.shape.map(() => 0);
    return { ...array, origin, stages: [] };
  });
  const copies = planned
    .filter((array) => !array.isMetadataOnly)
    .map((array) => {
      const description = describeCopy(array);
      const least = (leastBudget(description) ?? Number.MAX_SAFE_INTEGER) / shareOfBudget(array);
      return { array, description, least };
    });
  // The most demanding comes first, so that an error names a budget that does for all.
  copies.sort((a, b) => b.least - a.least);
  for (const { array, description, least } of copies) {
    const budget =
      maxMem === undefined ? Math.max(DEFAULT_BUDGET, least) : parseSize(maxMem, "maxMem");
    try {
      array.budget = budget * shareOfBudget(array);
      array.stages = planStages(description, array.budget);
    } catch (cause) {
      const isShared = shareOfBudget(array) < 1;
      const context = `maxMem must be at least ${least} bytes, since computing takes half of it`;
      const error = isShared ? withContext(context, cause) : cause;
      throw array.path ? withContext(array.path, error) : error;
    }
  }
  return planned;
}

/** The array with a plan for strings `growth` times as large as was assumed. */
export function replannedFor(array: PlannedArray, growth: number): PlannedArray {
  const description = describeCopy(array);
  const budget = Math.max((array.budget ?? DEFAULT_BUDGET) / growth, leastBudget(description) ?? 0);
  const stages = planStages(description, budget).map((stage) => ({
    ...stage,
    transferBytes: stage.transferBytes * growth,
    peakBytes: stage.peakBytes * growth,
  }));
  return { ...array, stages };
}

/** How many objects these arrays' stages write in all. */
export function writeCountOf(arrays: { stages: Stage[] }[]): number {
  return arrays.flatMap(({ stages }) => stages).reduce((sum, { writes }) => sum + writes, 0);
}

/** The most that intermediate arrays hold at once, before compression. */
export function tempBytesOf({ stages, metadata }: PlannedArray): number {
  const elementBytes = modelOfMetadata(metadata).footprint.element;
  const sizes = stages
    .slice(0, -1)
    .map(({ writes, chunks }) => writes * product(chunks) * elementBytes);
  // A stage reads one while it writes the next.
  return Math.max(0, ...sizes.map((size, index) => size + (sizes[index + 1] ?? 0)));
}
