// Runs the blocks of one stage, within what src/plan/rechunk/memory.rs allows for.
//
// A block is filled by tasks that read the source, and then emptied by tasks that write the target.
// All threads work on the same block, so that it can be as large as the budget allows.
import { forEachConcurrent } from "../base/concurrent.js";
import { ZarrError } from "../base/errors.js";
import { type Box, product } from "../base/shape.js";
import { blockAt } from "../core/copy-planner.js";
import { Cover, type ObjectPlan } from "../core/packed.js";
import { SelectionPlan } from "../core/selection-plan.js";
import { modelOf } from "../model/array-model.js";
import { slicesOf, toCoreSelection } from "../model/selection.js";
import type { Elements } from "../model/value.js";
import { hasNestedKeys, nestedKey } from "../ops/nested-keys.js";
import { ObjectWriter, type WriterOptions } from "../ops/object-writer.js";
import { Budget } from "../runtime/budget.js";
import { releaseBuffer } from "../runtime/buffer-releaser.js";
import { ComputeBudget, DEFAULT_COMPUTE_BYTES } from "../runtime/compute-budget.js";
import { pool } from "../runtime/pool.js";
import type { Allowance } from "../runtime/scheduler.js";
import type { StoredNode } from "../storage/node.js";
import type { Transaction } from "../storage/transaction.js";
import {
  type BlockMemory,
  BlockSink,
  blockBytesOf,
  type ElementSizes,
  elementSizesOf,
} from "./block.js";
import type { Stage } from "./plan.js";
import { blockLayoutOf, type CopySource, readBox } from "./source.js";
import { type OnHeld, StringBlocks } from "./string-blocks.js";

export type HasKey = (key: string, signal: AbortSignal) => Promise<boolean>;

/** Where a stage's blocks go. */
export interface StageTarget {
  node: StoredNode;
  /** Where the source starts in the array. */
  origin: number[];
  /** See `WriterOptions`. Without it, others may be writing the array too. */
  inNewArray?: WriterOptions["inNewArray"];
  /** Whether an earlier run has written an object. */
  isWritten?: HasKey;
}

export interface StageContext {
  memory: BlockMemory;
  transaction: Transaction;
  onWritten(count: number): void;
  /** The copy's `maxMem` in bytes, if that is known. Long strings may use what the plan left. */
  budget?: number;
}

/** Of the budget, what strings may hold. The rest is for their chunks, and for their garbage. */
const STRING_SHARE = 1 / 4;

interface Reading {
  signal: AbortSignal;
  onHeld: OnHeld | undefined;
}

function* numbersBelow(count: number): Iterable<number> {
  for (let number = 0; number < count; number++) yield number;
}

function allowanceOf(stage: Stage, source: CopySource): Allowance {
  const models = source.sources.map(({ node }) => modelOf(node));
  const fixedModels = models.filter(({ dtype }) => dtype.size !== null);
  return {
    budget: new Budget(stage.transferBytes),
    limits: { workers: stage.workers, tasksPerWorker: stage.jobsPerWorker, isStrict: true },
    chunkBytes: fixedModels.reduce((most, { footprint }) => Math.max(most, footprint.chunk), 0),
  };
}

export class StageRun {
  /** How much of the source has been read so far, and how much of that was not stored. */
  readonly tally = { elements: 0, absentElements: 0, absentChunks: 0 };
  readonly #allowance: Allowance;
  readonly #computeBudget: ComputeBudget;
  readonly #writer: ObjectWriter;
  readonly #elementSizes: ElementSizes;
  readonly #blockBytes: ElementSizes;
  /** The offsets in the blocks' memory that no block is using. */
  readonly #freeOffsets: number[];
  /** Set if the source has strings of variable length. */
  readonly #strings: StringBlocks | undefined;
  /** Of the source, if its objects are copied as they are. */
  #hasNestedKeys: Promise<boolean> | undefined;

  constructor(
    private readonly stage: Stage,
    private readonly source: CopySource,
    private readonly target: StageTarget,
    private readonly context: StageContext,
  ) {
    const { inNewArray } = target;
    this.#allowance = allowanceOf(stage, source);
    const computeBytes = context.budget ?? DEFAULT_COMPUTE_BYTES / 2;
    this.#computeBudget = new ComputeBudget(computeBytes, { mayRepeat: true });
    this.#writer = new ObjectWriter(target.node, {
      inNewArray,
      // In an array that exists, someone may have appended into the rest of an edge chunk.
      replacesFrom: inNewArray ? Cover.inBounds : Cover.whole,
      objectCount: stage.writes,
      allowance: this.#allowance,
    });
    this.#elementSizes = elementSizesOf(source, this.#writer.model.dtype.size);
    this.#blockBytes = blockBytesOf(stage, source.view.shape, this.#elementSizes);
    const stride = this.#blockBytes.read + this.#blockBytes.cast;
    // The lowest are used first, so that memory which is never needed is never touched.
    this.#freeOffsets = Array.from(numbersBelow(stage.concurrency), (n) => n * stride).reverse();
    const { dtype, budgetedSize } = blockLayoutOf(source);
    if (dtype.size !== null) return;
    const { read: blockBytes } = blockBytesOf(stage, source.view.shape, {
      read: budgetedSize,
      cast: 0,
    });
    this.#strings = new StringBlocks({
      bytes: Math.max(blockBytes, STRING_SHARE * (context.budget ?? stage.peakBytes)),
      nominalBytes: budgetedSize,
      objectShape: stage.chunks,
      origin: target.origin,
    });
  }

  /** Runs the blocks with these numbers, or all. */
  async run(signal: AbortSignal | undefined, numbers?: Iterable<number>): Promise<void> {
    const { tasks, concurrency } = this.stage;
    const strings = this.#strings;
    const options = {
      signal,
      get limit() {
        return Math.min(concurrency, strings?.mostBlocks ?? Infinity);
      },
    };
    try {
      await forEachConcurrent(numbers ?? numbersBelow(tasks), options, (number, blockSignal) =>
        this.#runBlock(number, blockSignal),
      );
    } finally {
      pool.releaseReservedMemory(this.#allowance.limits);
    }
  }

  async #runBlock(number: number, signal: AbortSignal): Promise<void> {
    const { source, stage } = this;
    const { origin } = this.target;
    const box = blockAt({ shape: source.view.shape, origin, block: stage.block }, number);
    if (!box) {
      throw new ZarrError(
        "INVALID_VALUE",
        `there is no task ${number}: the stage has ${stage.tasks}`,
      );
    }
    if (!this.#strings) return this.#runBox(box, signal);
    return this.#strings.run(box, signal, (...args) => this.#runBox(...args));
  }

  /** Fills and writes a block, or a part of one that holds whole objects. */
  async #runBox(box: Box, signal: AbortSignal, onHeld?: OnHeld): Promise<void> {
    const { origin } = this.target;
    const { verbatimOrigin } = this.source;
    if (verbatimOrigin) return this.#copyObject(box, verbatimOrigin, { signal, onHeld });

    const { layout, model } = this.#writer;
    const offset = box.offset.map((start, axis) => start + origin[axis]);
    const selection = toCoreSelection(slicesOf({ offset, shape: box.shape }), null);
    const plan = SelectionPlan.of(layout.coreArray, selection, model.shape);
    const memoryOffset = this.#freeOffsets.pop() as number;
    try {
      const writtenKeys = await this.#writtenKeys(plan, signal);
      const isWritten = writtenKeys.size === plan.summary.objectCount;
      const elements = isWritten
        ? undefined
        : await this.#readBlock(box, memoryOffset, { signal, onHeld });
      // Only now, since a block of strings may be read more than once.
      this.context.onWritten(writtenKeys.size);
      if (isWritten) return;
      function* unwritten(): Iterable<ObjectPlan> {
        for (const object of plan) {
          if (!writtenKeys.has(object.key)) yield object;
        }
      }
      if (elements) await this.#writeObjects(unwritten(), elements, signal);
      else await this.#passOverEmptyObjects(unwritten(), signal);
    } finally {
      this.#freeOffsets.push(memoryOffset);
      plan.close();
    }
  }

  /** The keys among the plan's that an earlier run has written. */
  async #writtenKeys(plan: SelectionPlan, signal: AbortSignal): Promise<Set<string>> {
    const keys = new Set<string>();
    const { isWritten } = this.target;
    if (!isWritten) return keys;
    await forEachConcurrent(plan, { signal }, async ({ key }, keySignal) => {
      if (await isWritten(key, keySignal)) keys.add(key);
    });
    plan.close();
    return keys;
  }

  /** Undefined if nothing of the block is stored, and it may stay so. */
  async #readBlock(
    box: Box,
    offset: number,
    { signal, onHeld }: Reading,
  ): Promise<Elements | undefined> {
    const { source, target } = this;
    const { memory } = this.context;
    const count = product(box.shape);
    const sizes = this.#elementSizes;
    const sink = new BlockSink(
      count,
      sizes.read > 0 ? memory.take(offset, count * sizes.read) : undefined,
      onHeld,
    );
    await readBox(source, box, sink, {
      signal,
      allowance: this.#allowance,
      computeBudget: this.#computeBudget,
    });
    this.tally.elements += count;
    this.tally.absentElements += sink.absent.elements;
    this.tally.absentChunks += sink.absent.chunks;
    const mayStayAbsent =
      target.inNewArray && !target.node.options.writeEmptyChunks && !source.cast;
    if (mayStayAbsent && sink.holdsOnly(this.#writer.model.fill)) return undefined;
    if (!source.cast) return sink.finish();
    return source.cast(
      sink.finish(),
      memory.take(offset + this.#blockBytes.read, count * sizes.cast),
    );
  }

  #writeObjects(objects: Iterable<ObjectPlan>, elements: Elements, signal: AbortSignal) {
    const { transaction, onWritten } = this.context;
    const batches = this.#writer.batches(objects, elements, transaction);
    return forEachConcurrent(batches, { signal }, async (batch, batchSignal) => {
      await this.#writer.write(batch, elements, { transaction, signal: batchSignal });
      for (const _ of batch) onWritten(1);
    });
  }

  #passOverEmptyObjects(objects: Iterable<ObjectPlan>, signal: AbortSignal): Promise<void> {
    const { node, inNewArray } = this.target;
    const { transaction, onWritten } = this.context;
    return forEachConcurrent(objects, { signal }, async ({ key }, keySignal) => {
      if (inNewArray === "mark") {
        await transaction.set(node.location, key, new Uint8Array(), { signal: keySignal });
      }
      onWritten(1);
    });
  }

  /** Copies a stored object as it is. Its box in the source's array starts at `sourceOrigin`. */
  async #copyObject(box: Box, sourceOrigin: number[], { signal, onHeld }: Reading): Promise<void> {
    const { location } = this.target.node;
    const key = this.#writer.layout.coreArray.keyAt(box.offset);
    if (!(await this.target.isWritten?.(key, signal))) {
      const [{ node }] = this.source.sources;
      const point = box.offset.map((start, axis) => start + sourceOrigin[axis]);
      const sourceKey = modelOf(node).stored.coreArray.keyAt(point);
      this.#hasNestedKeys ??= hasNestedKeys(node, signal);
      const storedKey = (await this.#hasNestedKeys) ? nestedKey(sourceKey) : sourceKey;
      const stored = await node.location.get(storedKey, { signal });
      const count = product(box.shape);
      this.tally.elements += count;
      if (!stored) {
        this.tally.absentElements += count;
        this.tally.absentChunks++;
      } else {
        onHeld?.({ bytes: stored.bytes.length, count });
        signal.throwIfAborted();
        // The target may keep or transfer what it is given, so it must not be the source's own.
        const isOwn = node.location.capabilities.givesAwayBuffers;
        const bytes = isOwn ? stored.bytes : stored.bytes.slice();
        await this.context.transaction.set(location, key, bytes, { signal });
        if (location.capabilities.givesAwayBuffers) releaseBuffer(bytes);
      }
    }
    this.context.onWritten(1);
  }
}
