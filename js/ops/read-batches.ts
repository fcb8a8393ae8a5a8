// Cuts one array's share of a read into batches, and says how much memory each will hold.
import { inBatches } from "../base/concurrent.js";
import { settings } from "../base/settings.js";
import { product } from "../base/shape.js";
import { chunkElementsOf, inPortions, type ObjectPlan, PORTION_CHUNKS } from "../core/packed.js";
import {
  type Allowance,
  COST_OF_OBJECT_BYTES,
  LEAST_WORKER_BYTES,
  splitObject,
  TASK_BYTES,
} from "../runtime/scheduler.js";
import type { StringSizes } from "../runtime/string-sizes.js";
import type { TaskArray, TaskLocation } from "../runtime/task.js";
import type { SourceRead } from "./evaluation.js";

/** Small chunks are read in batches, as long as each request in flight has this many to do. */
const BATCHES_PER_REQUEST = 2;

export interface BatchOptions {
  allowance: Allowance | undefined;
  /** Set if the elements are strings of variable length. It is told the sizes that are found. */
  strings: StringSizes | undefined;
}

/** How the batches will be read. */
export interface ReadRoute {
  usesCache: boolean;
  /** Set if workers fetch the chunks. */
  taskLocation: TaskLocation | undefined;
}

export class ReadBatches {
  constructor(
    private readonly source: SourceRead,
    private readonly array: TaskArray,
    private readonly options: BatchOptions,
  ) {}

  /** What an element is expected to take once it is decoded. */
  get #elementBytes(): number {
    const { element } = this.source.model.footprint;
    return this.options.strings?.bytesEach(element) ?? element;
  }

  get #chunkBytes(): number {
    const { chunk, element } = this.source.model.footprint;
    return (chunk / element) * this.#elementBytes;
  }

  /** Each thread's share of the allowance. */
  get #shareBytes(): number {
    const { allowance } = this.options;
    return allowance ? allowance.budget.bytes / (allowance.limits.workers + 1) : Infinity;
  }

  get #portionChunks(): number {
    const bytes = this.options.allowance?.budget.bytes ?? Infinity;
    return Math.min(Math.max(Math.floor(bytes / this.#chunkBytes), 1), PORTION_CHUNKS);
  }

  /** Whether a shard that is read in portions is fetched whole, although the store has ranges. */
  #isFetchedWhole(object: ObjectPlan): boolean {
    return object.touchesAllChunks && !this.options.allowance;
  }

  /** How many of an object's elements are held at once. */
  #heldElements(object: ObjectPlan): number {
    const { node, model } = this.source;
    if (model.isSharded && !node.location.hasRanges) return product(object.shape);
    if (!object.portions) return chunkElementsOf(object.projections);
    if (this.#isFetchedWhole(object)) return product(object.shape);
    return this.#portionChunks * product(model.chunks);
  }

  /** What reading these objects holds at once. */
  budgetedBytes(objects: ObjectPlan[]): number {
    let elements = 0;
    for (const object of objects) elements += this.#heldElements(object);
    return elements * this.#elementBytes + objects.length * this.source.model.footprint.index;
  }

  /** A shard of very many chunks, as plans of a few chunks each. */
  *portionsOf(object: ObjectPlan): Iterable<ObjectPlan> {
    const touchesAllChunks = this.#isFetchedWhole(object);
    for (const portion of inPortions(object, this.#portionChunks)) {
      yield { ...portion, touchesAllChunks };
    }
  }

  /** The weight at which a batch is full. With 0, each object is a batch of its own. */
  #batchBytes({ usesCache, taskLocation }: ReadRoute): number {
    const { model, objectCount } = this.source;
    const mostBytes = Math.min(TASK_BYTES, this.#shareBytes / 2);
    if (taskLocation?.store.kind === "folder") return mostBytes;
    const isSmall = model.footprint.object < LEAST_WORKER_BYTES;
    if (usesCache || taskLocation || !isSmall) return 0;
    // A batch fetches its objects in turn, so there must be enough batches to keep requests going.
    const mostObjects = Math.floor(objectCount / (BATCHES_PER_REQUEST * settings.concurrency));
    return Math.min(mostBytes, mostObjects * COST_OF_OBJECT_BYTES);
  }

  /** The objects, with each shard cut into parts that fit a thread's share of the allowance. */
  *#splitShards(): Iterable<ObjectPlan> {
    const { footprint, storedSize } = this.source.model;
    for (const object of this.source.objects) {
      const chunkCount = Math.max(Math.floor(this.#shareBytes / this.#chunkBytes), 1);
      const decodedBytes = (chunkCount * footprint.chunk * storedSize) / footprint.element;
      yield* object.portions ? [object] : splitObject(object, this.array, decodedBytes);
    }
  }

  /** The objects in the groups that are read together. */
  batches(route: ReadRoute): Iterable<ObjectPlan[]> {
    const { node, objects } = this.source;
    const { allowance, strings } = this.options;
    const parts = allowance && node.location.hasRanges ? this.#splitShards() : objects;
    // Until the length of the strings is known, one object fills a batch.
    const weigh = (part: ObjectPlan): number =>
      strings?.isMeasured === false ? Infinity : this.budgetedBytes([part]) + COST_OF_OBJECT_BYTES;
    return inBatches(parts, this.#batchBytes(route), weigh);
  }
}
