// Runs an array's stages, and passes over the blocks in which nothing is stored.
//
// A copy starts by visiting every block, so a small or dense array is never listed. Once most of
// what it reads has proved absent, it lists the source. From then on each stage halves its grid of
// blocks again and again, and drops each half that no stored object reaches into.
import { type Box, positionOf, stridesOf } from "../base/shape.js";
import { giveTurn, isTurnOver } from "../base/turns.js";
import { type BlockGrid, blockAt } from "../core/copy-planner.js";
import { modelOf } from "../model/array-model.js";
import type { StoredNode } from "../storage/node.js";
import {
  listSource,
  listWindows,
  MOST_LISTED_KEYS,
  type Occupancy,
  type SourceListing,
  withTargetObjects,
} from "./occupancy.js";
import type { Stage } from "./plan.js";
import type { CopySource } from "./source.js";
import { type StageContext, StageRun, type StageTarget } from "./stage.js";
import { listStoredObjects } from "./stored-objects.js";

/** A source is listed once this many chunks, and this share of all that was read, were absent. */
const LEAST_ABSENT_CHUNKS = 256;
const LEAST_ABSENT_SHARE = 0.75;
/** A key in a listing costs far less than a request does. */
const KEYS_PER_REQUEST = 100;
const BLOCKS_PER_BATCH = 1024;

/** Numbers a stage's blocks as the core does. */
class BlockNumbers {
  readonly shape: number[];
  readonly #strides: number[];

  constructor(private readonly grid: BlockGrid) {
    const { shape, origin, block } = grid;
    this.shape = block.map((length, axis) =>
      Math.ceil(((origin[axis] % length) + shape[axis]) / length),
    );
    this.#strides = stridesOf(this.shape);
  }

  at(place: number[]): number {
    return positionOf(place, this.#strides);
  }

  /** The box from the block with the number `first` to the one with the number `last`. */
  #boxOf(first: number, last: number): Box {
    const { offset } = blockAt(this.grid, first) as Box;
    const end = blockAt(this.grid, last) as Box;
    const shape = offset.map((start, axis) => end.offset[axis] + end.shape[axis] - start);
    return { offset, shape };
  }

  /** The numbers from `least` on of the blocks that may need writing, in ascending batches. */
  async *occupied(whole: Occupancy, least: number, signal?: AbortSignal): AsyncIterable<number[]> {
    const pending = [{ first: 0, shape: this.shape, around: whole }];
    let batch: number[] = [];
    for (let part = pending.pop(); part; part = pending.pop()) {
      if (isTurnOver()) await giveTurn(signal);
      const { first, shape } = part;
      const last = first + this.at(shape.map((length) => length - 1));
      if (last < least) continue;
      const around = part.around.within(this.#boxOf(first, last));
      if (around.isEmpty) continue;
      const axis = shape.findIndex((length) => length > 1);
      if (axis >= 0) {
        const half = Math.floor(shape[axis] / 2);
        const middle = first + half * this.#strides[axis];
        pending.push({ first: middle, shape: shape.with(axis, shape[axis] - half), around });
        pending.push({ first, shape: shape.with(axis, half), around });
      } else if (batch.push(first) === BLOCKS_PER_BATCH) {
        yield batch;
        batch = [];
      }
    }
    yield batch;
  }
}

/** Whether an object that would hold only the fill value may be absent from the target. */
function mayPassOver(source: CopySource, { node, inNewArray }: StageTarget): boolean {
  if (source.verbatimOrigin || inNewArray === "mark") return true;
  if (node.options.writeEmptyChunks) return false;
  return modelOf(node).hasFill || (inNewArray !== undefined && !source.cast);
}

export interface StageParts {
  stage: Stage;
  source: CopySource;
  target: StageTarget;
  context: StageContext;
}

export class SparseStages {
  #listing: SourceListing | undefined;
  /** Set if the stage before has passed over blocks: whether it has written this key. */
  #wasWritten: ((key: string) => boolean) | undefined;

  /** Runs the next stage. */
  async run(parts: StageParts, signal: AbortSignal | undefined): Promise<void> {
    const { stage, source, target, context } = parts;
    const wasWritten = this.#wasWritten;
    this.#wasWritten = undefined;
    const storedKeysOf: CopySource["storedKeysOf"] = (location) => {
      const objects = this.#listing?.objectsByLocation.get(location);
      return objects ? (key) => objects.has(key) : wasWritten;
    };
    let writtenCount = 0;
    const onWritten = (count: number): void => {
      writtenCount += count;
      context.onWritten(count);
    };
    const run = new StageRun(stage, { ...source, storedKeysOf }, target, { ...context, onWritten });

    let next = 0;
    function* blocksUntil(shouldStop: () => boolean): Iterable<number> {
      while (next < stage.tasks && !shouldStop()) yield next++;
    }
    const canPassOver = mayPassOver(source, target) && stage.tasks < Number.MAX_SAFE_INTEGER;
    if (canPassOver) this.#listing ??= await listWindows(source, signal);
    const isWorthListing = (): boolean => {
      const { absentChunks, absentElements, elements } = run.tally;
      const looksSparse =
        absentChunks >= LEAST_ABSENT_CHUNKS && absentElements >= LEAST_ABSENT_SHARE * elements;
      return looksSparse && source.writtenByStage === undefined && next < stage.tasks / 2;
    };
    const isTimeToPassOver = () => canPassOver && (this.#listing !== undefined || isWorthListing());
    await run.run(signal, blocksUntil(isTimeToPassOver));
    if (next === stage.tasks) return;

    const occupancy = await this.#occupancy(parts, signal);
    if (!occupancy) {
      const remaining = blocksUntil(() => false);
      return run.run(signal, remaining);
    }
    const { origin, node, inNewArray } = target;
    const blocks = new BlockNumbers({ shape: source.view.shape, origin, block: stage.block });
    const laterNumbers = new Set<number>();
    for await (const numbers of blocks.occupied(occupancy, next, signal)) {
      await run.run(signal, numbers);
      for (const number of inNewArray === "mark" ? numbers : []) laterNumbers.add(number);
    }
    context.onWritten(stage.writes - writtenCount);
    this.#wasWritten = (key) => {
      const number = blocks.at(blockOfChunk(node, key, stage));
      return number < next || laterNumbers.has(number);
    };
  }

  async #occupancy(
    { stage, source, target }: StageParts,
    signal: AbortSignal | undefined,
  ): Promise<Occupancy | undefined> {
    const mostKeys = Math.min(KEYS_PER_REQUEST * stage.reads, MOST_LISTED_KEYS);
    this.#listing ??= await listSource(source, modelOf(target.node), { mostKeys, signal });
    const occupancy = this.#listing?.occupancy;
    if (!occupancy || target.inNewArray) return occupancy;
    const replaced = await listStoredObjects(target.node, { mostKeys, signal });
    return replaced && withTargetObjects(occupancy, replaced, target.origin);
  }
}

/** The place in the stage's grid of the block that writes this key of an intermediate array. */
function blockOfChunk(node: StoredNode, key: string, { chunks, block }: Stage): number[] {
  const place = modelOf(node).stored.coreArray.chunkCoords(key) as number[];
  return place.map((index, axis) => Math.floor((index * chunks[axis]) / block[axis]));
}
