// The one evaluator. It serves `get`, `blocks`, `copy` and `save`, which differ only in their sink.
import { forEachConcurrent, type Progress, progressCounter } from "../base/concurrent.js";
import type { ObjectPlan } from "../core/packed.js";
import { Budget } from "../runtime/budget.js";
import { paced } from "../runtime/pacing.js";
import { pool } from "../runtime/pool.js";
import type { Allowance } from "../runtime/scheduler.js";
import type { ChunkCache } from "../storage/chunk-cache.js";
import { ArrayReader } from "./array-reader.js";
import type { Evaluation, Hole } from "./evaluation.js";
import type { Sink } from "./sink.js";

export interface EvaluateOptions {
  signal?: AbortSignal;
  /** Counts stored objects. */
  onProgress?: (progress: Progress) => void;
  /** In place of the arrays' own. Null is none. */
  cache?: ChunkCache | null;
  allowance?: Allowance;
  /** Set if what is read is a copy's intermediate array. */
  writtenByStage?: number;
}

interface Batch {
  reader: ArrayReader;
  objects: ObjectPlan[];
}

async function fillHole({ element, runs }: Hole, sink: Sink, signal: AbortSignal): Promise<void> {
  if (sink.isFilledWith(element)) return;
  for (const pieceRuns of runs) await paced(() => sink.fill(element, pieceRuns), signal);
}

function defaultBudget({ reads }: Evaluation): Budget {
  const stepBytes = reads.reduce((most, { model }) => Math.max(most, model.footprint.object), 0);
  const { workers } = pool.defaultLimits({ areTasksWhole: false });
  return Budget.byDefault({ stepBytes, threads: Math.max(workers, 1) + 1 });
}

/** Fills the sink with the evaluation's elements. */
export async function evaluate(
  evaluation: Evaluation,
  sink: Sink,
  options: EvaluateOptions,
): Promise<void> {
  const { signal, allowance, writtenByStage } = options;
  const objectCount = evaluation.reads.reduce((sum, read) => sum + read.objectCount, 0);
  const advance = progressCounter(objectCount, options.onProgress);
  const budget = allowance?.budget ?? defaultBudget(evaluation);

  function* batches(): Iterable<Batch> {
    for (const read of evaluation.reads) {
      const cache = options.cache === undefined ? read.node.options.cache : options.cache;
      const reader = new ArrayReader(read, sink, {
        cache: cache ?? undefined,
        allowance,
        writtenByStage,
        isOnlyObject: objectCount === 1,
      });
      for (const objects of reader.batches()) yield { reader, objects };
    }
  }

  if (evaluation.holes.length > 0) {
    await forEachConcurrent(evaluation.holes, { signal, limit: 1 }, (hole, holeSignal) =>
      fillHole(hole, sink, holeSignal),
    );
  }
  await forEachConcurrent(batches(), { signal }, ({ reader, objects }, batchSignal) =>
    budget.reserve(reader.budgetedBytes(objects), batchSignal, async (reservation) => {
      await reader.read(objects, reservation, batchSignal);
      for (const _ of objects) {
        if (!batchSignal.aborted) advance();
      }
    }),
  );
}
