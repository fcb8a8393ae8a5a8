// The one evaluator. It serves `get`, `blocks`, `copy` and `save`, which differ only in their sink.

import { neverAborted } from "../base/abort.js";
import { forEachConcurrent, type Progress, progressCounter } from "../base/concurrent.js";
import { paced } from "../base/turns.js";
import type { ObjectPlan } from "../core/packed.js";
import { Budget, type Reservation } from "../runtime/budget.js";
import { ComputeBudget, DEFAULT_COMPUTE_BYTES } from "../runtime/compute-budget.js";
import { pool } from "../runtime/pool.js";
import type { Allowance } from "../runtime/scheduler.js";
import type { ChunkCache } from "../storage/chunk-cache.js";
import type { Location } from "../storage/location.js";
import { ArrayReader, type ReaderOptions } from "./array-reader.js";
import { type Computation, computationOf } from "./computation.js";
import type { Evaluation, Hole, SourceRead } from "./evaluation.js";
import type { Sink } from "./sink.js";

export interface EvaluateOptions {
  signal?: AbortSignal;
  /** In place of the arrays' own. Null is none. */
  cache?: ChunkCache | null;
  allowance?: Allowance;
  /** One that several evaluations share, where there is no allowance. */
  budget?: Budget;
  /** For computed arrays. Without it, the evaluation has one of its own, of `maxMem` bytes. */
  computeBudget?: ComputeBudget;
  maxMem?: number;
  /** Counts stored objects, and the steps of computed chunks. */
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

function stepCountOf({ node, objectCount }: SourceRead): number {
  return objectCount * (computationOf(node)?.stepsPerChunk ?? 1);
}

/** A budget for the computed arrays of an evaluation that was given none, if it has any. */
function ownComputeBudget({ reads }: Evaluation, maxMem?: number): ComputeBudget | undefined {
  const computations = reads.flatMap(({ node }) => computationOf(node) ?? []);
  if (computations.length === 0) return undefined;
  const bytes = maxMem ?? computations[0].maxMem ?? DEFAULT_COMPUTE_BYTES;
  return new ComputeBudget(bytes, { mayRepeat: false });
}

/**
 * Gives a function that computes a chunk and reports its progress. The chunk's last step is left
 * for `evaluate` to report, once the chunk is in the sink.
 */
function chunkComputerOf(
  { chunkAt, stepsPerChunk }: Computation,
  options: Omit<Parameters<Computation["chunkAt"]>[1], "signal">,
): ReaderOptions["computeChunk"] {
  return async (key, signal) => {
    let stepsLeft = stepsPerChunk - 1;
    const onSteps = (count: number): void => {
      const reported = Math.min(count, stepsLeft);
      stepsLeft -= reported;
      if (!signal.aborted) options.onSteps?.(reported);
    };
    const bytes = await chunkAt(key, { ...options, signal, onSteps });
    onSteps(stepsLeft);
    return bytes;
  };
}

/** Fills the sink with the evaluation's elements. */
export async function evaluate(
  evaluation: Evaluation,
  sink: Sink,
  options: EvaluateOptions,
): Promise<void> {
  const { signal, allowance } = options;
  const objectCount = evaluation.reads.reduce((sum, read) => sum + read.objectCount, 0);
  const stepCount = evaluation.reads.reduce((sum, read) => sum + stepCountOf(read), 0);
  const advance = progressCounter(stepCount, options.onProgress);
  const computeBudget = options.computeBudget ?? ownComputeBudget(evaluation, options.maxMem);
  const isOnlyObject = objectCount === 1;
  // A lone object has no others to wait for or to cancel, and setting that up would double the
  // cost of reading a small one.
  const isAlone = isOnlyObject && !allowance && evaluation.reads.length === 1;
  const budget =
    allowance?.budget ??
    options.budget ??
    computeBudget?.outputs ??
    (isAlone ? undefined : defaultBudget(evaluation));
  const strings = evaluation.layout.dtype.size === null ? budget?.strings : undefined;
  const readerOf = (read: SourceRead): ArrayReader => {
    const computation = computationOf(read.node);
    const cache = options.cache === undefined ? read.node.options.cache : options.cache;
    const { writtenByStage } = options;
    const mayBeStored = options.storedKeysOf?.(read.node.location);
    return new ArrayReader(read, sink, {
      // Only part of a computed chunk may be right, so no other reader can be given it.
      cache: computation ? undefined : (cache ?? undefined),
      allowance,
      writtenByStage,
      isOnlyObject,
      strings,
      mayBeStored,
      computeChunk:
        computation &&
        chunkComputerOf(computation, {
          pieces: read.pieces,
          computeBudget: computeBudget as ComputeBudget,
          cache: cache === null ? null : undefined,
          onSteps: advance,
        }),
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
