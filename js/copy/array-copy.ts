// One array's way through its stages.
//
// An intermediate array has no metadata in its store, and has a key for every chunk: an empty one
// where the chunk holds only the fill value. So the keys say how far a stage has come, and a chunk
// that has gone missing is an error rather than fill values. Only the blocks that a sparse copy
// passes over leave no keys, and the next stage is told which those are.

import { sameBytes } from "../base/bytes.js";
import { hasCode } from "../base/errors.js";
import type { Box } from "../base/shape.js";
import { blockAt } from "../core/copy-planner.js";
import { SelectionPlan } from "../core/selection-plan.js";
import { modelOf, modelOfMetadata } from "../model/array-model.js";
import { compile } from "../model/compile.js";
import { arrayExpression } from "../model/expression.js";
import { slicesOf, toCoreSelection } from "../model/selection.js";
import { chunkKeys } from "../ops/hierarchy/keys.js";
import { newArrayMetadata } from "../ops/hierarchy/new-metadata.js";
import { deleteKeys } from "../ops/hierarchy/remove.js";
import type { Location } from "../storage/location.js";
import { neverStored, type StoredNode } from "../storage/node.js";
import { digest } from "./digest.js";
import { type PlannedArray, writeCountOf } from "./plan.js";
import type { CopySource } from "./source.js";
import { SparseStages } from "./sparse-stages.js";
import { type HasKey, type StageContext, StageRun, type StageTarget } from "./stage.js";
import type { TempStore } from "./temp-store.js";
import { whileUnchanged } from "./watch-sources.js";

/**
 * This keeps a sparse or repetitive array from filling the disk. There is no shuffle, so that LZ4
 * gives up at once on noisy floats, where it would spend much time to save little.
 */
const INTERMEDIATE_CODECS = [{ id: "blosc", cname: "lz4", clevel: 1, shuffle: 0 }];

/** Asks whether a key is there: of a listing that is made once, or else of the store each time. */
export async function keyLookUp(location: Location, signal?: AbortSignal): Promise<HasKey> {
  const listed = await location.list({ signal });
  if (listed) {
    const keys = new Set(listed);
    return async (key) => keys.has(key);
  }
  const range = location.hasRanges ? { offset: 0, length: 1 } : undefined;
  return async (key, keySignal) => {
    const [stored] = await location.getRanges(key, [range], { signal: keySignal, fresh: true });
    return stored !== undefined;
  };
}

export interface StageOptions {
  /** Whether to keep what an earlier run has written of intermediate arrays. */
  resume?: boolean;
  signal?: AbortSignal;
}

export class ArrayCopy {
  readonly #sparseStages = new SparseStages();

  constructor(
    private readonly array: PlannedArray,
    private readonly target: StageTarget,
    private readonly context: StageContext & { temp: TempStore },
  ) {}

  /**
   * The array that a stage before the last writes. Its place follows from its chunks, so a resumed
   * copy with another plan finds none.
   */
  async #intermediate(stageIndex: number): Promise<StoredNode> {
    const { source, metadata: like, releasedMetadata, path, stages } = this.array;
    const { chunks } = stages[stageIndex];
    const metadata = newArrayMetadata(
      {
        shape: source.view.shape,
        chunks,
        codecs: INTERMEDIATE_CODECS,
        separator: ".",
        attrs: {},
        zarrFormat: like.format,
      },
      { like },
    );
    const temp = await this.context.temp.open();
    // Empty chunks that version 0.1.0 left there may stand for another fill value.
    const { fill } = modelOfMetadata(like);
    const isRefilled = !sameBytes(fill, modelOfMetadata(releasedMetadata ?? like).fill);
    const name = [path, stageIndex, chunks, ...(isRefilled ? ["refilled"] : [])].join();
    const location = temp.child(digest(name));
    return { location, metadata: neverStored(metadata), options: {} };
  }

  async #sourceOf(stageIndex: number): Promise<CopySource> {
    if (stageIndex === 0) return this.array.source;
    const writtenByStage = stageIndex - 1;
    const compiled = await compile(arrayExpression(await this.#intermediate(writtenByStage)));
    return { ...compiled, writtenByStage };
  }

  async #targetOf(stageIndex: number, { resume, signal }: StageOptions): Promise<StageTarget> {
    if (stageIndex === this.array.stages.length - 1) return this.target;
    const node = await this.#intermediate(stageIndex);
    return {
      node,
      origin: this.array.source.view.shape.map(() => 0),
      inNewArray: "mark",
      isWritten: resume ? await keyLookUp(node.location, signal) : undefined,
    };
  }

  /** Runs the blocks of a stage that have these numbers, or all. */
  async runStage(
    index: number,
    options: StageOptions & { blocks?: Iterable<number> },
  ): Promise<void> {
    const source = await this.#sourceOf(index);
    const target = await this.#targetOf(index, options);
    const stage = this.array.stages[index];
    const context = { ...this.context, budget: this.array.budget };
    const { signal, blocks } = options;
    const run = (): Promise<void> =>
      blocks
        ? new StageRun(stage, source, target, context).run(signal, blocks)
        : this.#sparseStages.run({ stage, source, target, context }, signal);
    try {
      await whileUnchanged(source.sources, signal, run);
    } catch (error) {
      // What was copied may be of two arrays, and a resumed copy would keep it.
      const isSpoilt = index === 0 && hasCode(error, "NOT_FOUND") && target.inNewArray && !blocks;
      if (isSpoilt && target.node.location.canDelete) await this.#deleteChunks(target.node);
      throw error;
    }
  }

  /** The last stage whose input an earlier run has completed. */
  async #stageToResumeAt(signal: AbortSignal | undefined): Promise<number> {
    const { stages } = this.array;
    for (let index = stages.length - 1; index > 0; index--) {
      const { location } = await this.#intermediate(index - 1);
      const keys = await location.list({ signal });
      if (keys?.length === stages[index - 1].writes) return index;
    }
    return 0;
  }

  async run(options: StageOptions): Promise<void> {
    const { stages } = this.array;
    const first = options.resume ? await this.#stageToResumeAt(options.signal) : 0;
    this.context.onWritten(writeCountOf([{ stages: stages.slice(0, first) }]));
    for (let index = first; index < stages.length; index++) {
      await this.runStage(index, options);
      // The last is kept until the array has its metadata, as a resumed copy would need it again.
      const isLast = index === stages.length - 1;
      if (index > 0 && !isLast) await this.#deleteIntermediate(index - 1);
    }
  }

  async #deleteChunks(node: StoredNode): Promise<void> {
    const keys = await chunkKeys(node, {});
    await deleteKeys(node.location, keys, { transaction: this.context.transaction });
  }

  async #deleteIntermediate(stageIndex: number): Promise<void> {
    const node = await this.#intermediate(stageIndex);
    const keys = (await node.location.list()) ?? (await chunkKeys(node, {}));
    await deleteKeys(node.location, keys, { transaction: this.context.transaction });
  }

  /** Deletes the intermediate chunks that these blocks of a stage wrote. It needs no listing. */
  async deleteBlocks(
    stageIndex: number,
    { blocks, signal }: { blocks: Iterable<number>; signal?: AbortSignal },
  ): Promise<void> {
    const node = await this.#intermediate(stageIndex);
    const { shape, stored } = modelOf(node);
    const grid = { shape, origin: shape.map(() => 0), block: this.array.stages[stageIndex].block };
    function* keys(): Iterable<string> {
      for (const number of blocks) {
        const selection = toCoreSelection(slicesOf(blockAt(grid, number) as Box), null);
        const plan = SelectionPlan.of(stored.coreArray, selection, shape);
        try {
          for (const { key } of plan) yield key;
        } finally {
          plan.close();
        }
      }
    }
    await deleteKeys(node.location, keys(), { transaction: this.context.transaction, signal });
  }

  /** Deletes the intermediate arrays, also from a store that cannot list them. */
  async deleteIntermediates(): Promise<void> {
    for (let index = 0; index < this.array.stages.length - 1; index++) {
      await this.#deleteIntermediate(index);
    }
  }

  /** Cleans up after a failure. The cause matters more than a failure to clean up after it. */
  async abandon(): Promise<void> {
    await this.deleteIntermediates().catch(() => {});
    await this.context.temp.discard(this.context.transaction).catch(() => {});
  }
}
