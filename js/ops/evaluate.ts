// The one evaluator. It serves `get`, `blocks`, `copy` and `save`, which differ only in their sink.

import { neverAborted } from "../base/abort.js";
import { forEachConcurrent, type Progress, progressCounter } from "../base/concurrent.js";
import { paced } from "../base/turns.js";
import type { ObjectPlan } from "../core/packed.js";
import { Budget, type Reservation } from "../runtime/budget.js";
import { pool } from "../runtime/pool.js";
import type { Location } from "../storage/location.js";
import { ArrayReader, type ReaderOptions } from "./array-reader.js";
import { computationOf, type InputOptions } from "./computation.js";
import type { Evaluation, Hole, SourceRead } from "./evaluation.js";
import type { Sink } from "./sink.js";

export interface EvaluateOptions extends InputOptions {
  /** Counts stored objects. */
  onProgress?: (progress: Progress) => void;
  /** Set if what is read is a copy's intermediate array. */
  writtenByStage?: number;
  /** For an array of which only some keys can be stored: gives the test of a key. */
  storedKeysOf?(location: Location): ((key: string) => boolean) | undefined;
}

interface Batch {
  reader: ArrayReader;
  objects: ObjectPlan[];
}

const UNLIMITED: Reservation = { growTo() {} };

async function fillHole({ element, runs }: Hole, sink: Sink, signal: AbortSignal): Promise<void> {
  if (sink.isFilledWith(element)) return;
  for (const pieceRuns of runs) await paced(() => sink.fill(element, pieceRuns), signal);
}

function defaultBudget({ reads }: Evaluation): Budget {
  const stepBytes = reads.reduce((most, { model }) => Math.max(most, model.footprint.object), 0);
  const { workers } = pool.defaultLimits({ areTasksWhole: false });
  return Budget.byDefault({ stepBytes, threads: Math.max(workers, 1) + 1 });
}

/** Undefined for an array that is stored. */
function chunkComputerOf(
  { node }: SourceRead,
  { cache, allowance }: InputOptions,
  budget: Budget | undefined,
): ReaderOptions["computeChunk"] {
  const computation = computationOf(node);
  if (!computation) return undefined;
  const inputOptions = {
    cache: cache === null ? null : undefined,
    allowance: allowance && { ...allowance, budget: allowance.budget.forInputs },
    budget: budget?.forInputs,
  };
  return (key, signal) => computation.chunkAt(key, { ...inputOptions, signal });
}

/** Fills the sink with the evaluation's elements. */
export async function evaluate(
  evaluation: Evaluation,
  sink: Sink,
  options: EvaluateOptions,
): Promise<void> {
  const { signal, allowance } = options;
  const objectCount = evaluation.reads.reduce((sum, read) => sum + read.objectCount, 0);
  const advance = progressCounter(objectCount, options.onProgress);
  const isOnlyObject = objectCount === 1;
  // A lone object has no others to wait for or to cancel, and setting that up would double the
  // cost of reading a small one.
  const isAlone = isOnlyObject && !allowance && evaluation.reads.length === 1;
  const budget =
    allowance?.budget ?? options.budget ?? (isAlone ? undefined : defaultBudget(evaluation));
  const strings = evaluation.layout.dtype.size === null ? budget?.strings : undefined;
  const readerOf = (read: SourceRead): ArrayReader => {
    const cache =
      (options.cache === undefined ? read.node.options.cache : options.cache) ?? undefined;
    const { writtenByStage } = options;
    const mayBeStored = options.storedKeysOf?.(read.node.location);
    return new ArrayReader(read, sink, {
      cache,
      allowance,
      writtenByStage,
      isOnlyObject,
      strings,
      mayBeStored,
      computeChunk: chunkComputerOf(read, options, budget),
    });
  };
  function* batches(): Iterable<Batch> {
    for (const read of evaluation.reads) {
      const reader = readerOf(read);
      for (const objects of reader.batches()) yield { reader, objects };
    }
  }

  if (evaluation.holes.length > 0) {
    await forEachConcurrent(evaluation.holes, { signal, limit: 1 }, (hole, holeSignal) =>
      fillHole(hole, sink, holeSignal),
    );
  }
  if (isAlone || !budget) {
    const [read] = evaluation.reads;
    const reader = readerOf(read);
    const objects = [...read.objects];
    const ownSignal = signal ?? neverAborted();
    const step = (reservation: Reservation) => reader.read(objects, reservation, ownSignal);
    await (budget?.reserve(reader.budgetedBytes(objects), ownSignal, step) ?? step(UNLIMITED));
    strings?.noteStepEnded();
    signal?.throwIfAborted();
    advance();
    return;
  }
  const concurrency = {
    signal,
    get limit() {
      return strings?.mostSteps;
    },
  };
  await forEachConcurrent(batches(), concurrency, ({ reader, objects }, batchSignal) =>
    budget.reserve(reader.budgetedBytes(objects), batchSignal, async (reservation) => {
      await reader.read(objects, reservation, batchSignal);
      strings?.noteStepEnded();
      for (const _ of objects) {
        if (!batchSignal.aborted) advance();
      }
    }),
  );
}
