// Puts a copy to the core's planner.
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

/** One pass over the array. Its tasks are numbered from 0, and each fills and writes one block. */
export interface Stage {
  /**
   * The shape of the objects that it writes: intermediate chunks, or at last the target's chunks or
   * shards.
   */
  chunks: number[];
  /** A multiple of `chunks`. Task `n` has the `n`th block in C order. */
  block: number[];
  tasks: number;
  /** Chunks read, counting those that are read again, and objects written. */
  reads: number;
  writes: number;
  /** With 0, the calling thread decodes and encodes. */
  workers: number;
  jobsPerWorker: number;
  /** How many blocks are held at once, and how many stored bytes on their way in or out. */
  concurrency: number;
  transferBytes: number;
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

/** Where the source is computed, the other half is for that. */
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
