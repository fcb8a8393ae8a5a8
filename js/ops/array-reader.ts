// Reads one array's share of an evaluation into the sink.
import { alignedLength } from "../base/bytes.js";
import { allFinished, inBatches } from "../base/concurrent.js";
import { settings } from "../base/settings.js";
import { product } from "../base/shape.js";
import type { ByteInput } from "../core/core-array.js";
import {
  type ChunkProjection,
  chunkElementsOf,
  type ObjectPlan,
  runsOf,
  withSiblings,
} from "../core/packed.js";
import type { Reservation } from "../runtime/budget.js";
import { BufferReleaser } from "../runtime/buffer-releaser.js";
import { ChunkFetcher, sparseChunk } from "../runtime/chunk-fetcher.js";
import type { PoolLimits } from "../runtime/job.js";
import { StoreUnreachable } from "../runtime/messages.js";
import { paced } from "../runtime/pacing.js";
import { pool } from "../runtime/pool.js";
import {
  type Allowance,
  COST_OF_OBJECT_BYTES,
  decodedBytesOf,
  LEAST_WORKER_BYTES,
  MOST_WHOLE_TASK_BYTES,
  markUnreachable,
  schedule,
  splitObject,
  TASK_BYTES,
  taskLocationOf,
} from "../runtime/scheduler.js";
import {
  type OutputConsumer,
  type Task,
  type TaskArray,
  type TaskLocation,
  taskArrayOf,
} from "../runtime/task.js";
import { aboutReadKey } from "../runtime/task-host.js";
import type { ChunkCache } from "../storage/chunk-cache.js";
import { now } from "../storage/writes-log.js";
import type { SourceRead } from "./evaluation.js";
import { mayHaveNestedKeys, NestedKeyFallback } from "./nested-keys.js";
import type { Sink } from "./sink.js";

export interface ReaderOptions {
  cache: ChunkCache | undefined;
  allowance: Allowance | undefined;
  /** Whether the whole evaluation reads just one object. */
  isOnlyObject: boolean;
  /** See `TaskArray.writtenByStage`. */
  writtenByStage: number | undefined;
}

/** The chunks that were fetched from one object, and the projections that they are for. */
interface Fetched {
  object: ObjectPlan;
  chunks: Map<ChunkProjection, ByteInput>;
}

/** Objects whose chunks the calling thread has, or one that a task fetches itself. */
type TaskInput = Pick<Task, "objects" | "stored" | "location">;

export class ArrayReader {
  readonly #array: TaskArray;
  readonly #cache: ChunkCache | undefined;
  readonly #servedLimits: PoolLimits;
  readonly #wholeLimits: PoolLimits;
  #taskLocation: TaskLocation | undefined;
  #fillElement: Uint8Array | undefined;
  #isSmallCall = false;
  readonly #fallback: NestedKeyFallback | undefined;

  constructor(
    private readonly source: SourceRead,
    private readonly sink: Sink,
    private readonly options: ReaderOptions,
  ) {
    const { model, layout } = source;
    const { cache, allowance, writtenByStage } = options;
    this.#array = { ...taskArrayOf(model, layout), writtenByStage };
    const fitsCache = cache && product(model.chunks) * model.storedSize <= cache.maxBytes;
    this.#cache = fitsCache ? cache : undefined;
    this.#servedLimits = allowance?.limits ?? pool.defaultLimits({ areTasksWhole: false });
    this.#wholeLimits = allowance?.limits ?? pool.defaultLimits({ areTasksWhole: true });
    this.#taskLocation = this.#locationForWholeTasks();
    if (mayHaveNestedKeys(source.node)) this.#fallback = new NestedKeyFallback(source.node);
  }

  /** Undefined if the calling thread is to fetch the chunks. */
  #locationForWholeTasks(): TaskLocation | undefined {
    const { node, model, objectCount } = this.source;
    const { allowance, isOnlyObject, writtenByStage } = this.options;
    const cost = objectCount * (model.footprint.chunk + COST_OF_OBJECT_BYTES);
    // A copy's plan has settled that workers are worth it, however small this one block is.
    const isWorthWorkers = allowance !== undefined || (!isOnlyObject && cost > TASK_BYTES);
    if (this.#cache || !isWorthWorkers) return undefined;
    if (pool.workerCountFor(this.#wholeLimits) === 0) return undefined;
    // A worker would only copy a large uncompressed chunk, for this thread to copy again.
    const isLargeAndPlain = model.isPlain && model.footprint.chunk >= LEAST_WORKER_BYTES;
    if (isLargeAndPlain && !this.sink.shared) return undefined;
    const location = taskLocationOf(node, this.#array);
    if (location?.store.kind !== "url") return location;
    // Reads share their requests with each other, which only one thread can arrange. Copies do not.
    const suitsWorker = !model.isPlain && model.footprint.chunk >= LEAST_WORKER_BYTES;
    return allowance && suitsWorker && writtenByStage === undefined ? location : undefined;
  }

  /** What reading these objects holds at once. */
  budgetedBytes(objects: ObjectPlan[]): number {
    const { node, model } = this.source;
    const fetchesWholeShards = model.isSharded && !node.location.hasRanges;
    let elements = 0;
    for (const { shape, projections } of objects) {
      elements += fetchesWholeShards ? product(shape) : chunkElementsOf(projections);
    }
    return elements * model.footprint.element;
  }

  /** The objects in the groups that are read together. Under an allowance, shards may be cut up. */
  *batches(): Iterable<ObjectPlan[]> {
    const { node, objects } = this.source;
    const { allowance } = this.options;
    const share = allowance ? allowance.budget.bytes / (allowance.limits.workers + 1) : Infinity;
    const parts = allowance && node.location.hasRanges ? this.#splitShards(share) : objects;
    // Objects that are fetched asynchronously each take their own time, so they are not grouped.
    const batchBytes =
      this.#taskLocation?.store.kind === "folder" ? Math.min(TASK_BYTES, share / 2) : 0;
    yield* inBatches(
      parts,
      batchBytes,
      (part) => this.budgetedBytes([part]) + COST_OF_OBJECT_BYTES,
    );
  }

  *#splitShards(budgetedBytes: number): Iterable<ObjectPlan> {
    const { footprint, storedSize } = this.source.model;
    const chunkCount = Math.max(Math.floor(budgetedBytes / footprint.chunk), 1);
    const decodedBytes = (chunkCount * footprint.chunk * storedSize) / footprint.element;
    for (const object of this.source.objects) yield* splitObject(object, this.#array, decodedBytes);
  }

  async read(objects: ObjectPlan[], reservation: Reservation, signal: AbortSignal): Promise<void> {
    const readObjects = (some: ObjectPlan[]) => this.#readObjects(some, reservation, signal);
    if (!this.#fallback) return readObjects(objects);
    await this.#fill(await this.#fallback.read(objects, readObjects, signal), signal);
  }

  async #readObjects(objects: ObjectPlan[], reservation: Reservation, signal: AbortSignal) {
    const location = this.#taskLocation;
    const decodedBytes = decodedBytesOf(objects, this.#array);
    const { isOnlyObject, allowance } = this.options;
    this.#isSmallCall = isOnlyObject && !allowance && decodedBytes <= TASK_BYTES;
    const fitsOneTask =
      decodedBytes <= MOST_WHOLE_TASK_BYTES ||
      objects.every(({ projections }) => projections.length === 1);
    if (location && fitsOneTask && (await this.#readWhole(objects, location, signal))) return;
    if (this.#cache) await this.#readThroughCache(objects[0], this.#cache, signal);
    else await this.#readServed(objects, reservation, signal);
  }

  /** Returns false, having read nothing, if workers cannot reach the store. */
  async #readWhole(objects: ObjectPlan[], taskLocation: TaskLocation, signal: AbortSignal) {
    const { node } = this.source;
    const run = async (): Promise<boolean> => {
      try {
        await this.#place("read", { objects, location: taskLocation }, signal);
        return true;
      } catch (error) {
        if (!(error instanceof StoreUnreachable)) throw error;
        markUnreachable(node);
        this.#taskLocation = undefined;
        return false;
      }
    };
    if (taskLocation.store.kind === "folder") return run();
    // The worker's requests count against the limit that all of this program's share.
    const [{ key, projections, touchesAllChunks }] = objects;
    const count = touchesAllChunks ? 1 : Math.min(projections.length, settings.concurrency);
    return node.location.request({ verb: "read", name: key, signal, count }, run);
  }

  async #naming<T>(key: string, signal: AbortSignal, step: Promise<T>): Promise<T> {
    try {
      return await step;
    } catch (error) {
      throw signal.aborted ? error : aboutReadKey(this.source.node.location, key, error);
    }
  }

  async #fetch(fetcher: ChunkFetcher, object: ObjectPlan, signal: AbortSignal): Promise<Fetched> {
    const stored = await this.#naming(object.key, signal, fetcher.fetch(object, signal));
    const chunks = new Map<ChunkProjection, ByteInput>();
    for (const [index, chunk] of stored.entries()) {
      if (chunk) chunks.set(object.projections[index], chunk);
    }
    return { object, chunks };
  }

  /** The object's stored chunks, as the inputs of tasks of a good size. */
  #servedInputs({ object, chunks }: Fetched): TaskInput[] {
    if (chunks.size === 0) return [];
    const present = { ...object, projections: [...chunks.keys()] };
    return splitObject(present, this.#array, TASK_BYTES).map((part) => ({
      objects: [part],
      stored: part.projections.map((projection) => chunks.get(projection)),
    }));
  }

  async #readServed(objects: ObjectPlan[], reservation: Reservation, signal: AbortSignal) {
    const { location } = this.source.node;
    const ownsBuffers = this.options.allowance && location.capabilities.givesAwayBuffers;
    const releaser = ownsBuffers ? new BufferReleaser() : undefined;
    const fetcher = new ChunkFetcher(location, this.#array, { releaser });
    let fetchedBytes = 0;
    const readObject = async (object: ObjectPlan): Promise<void> => {
      const fetched = await this.#fetch(fetcher, object, signal);
      for (const chunk of fetched.chunks.values()) fetchedBytes += chunk.length;
      reservation.growTo(fetchedBytes);
      if (fetched.chunks.size < object.projections.length) {
        const absent = object.projections.filter((projection) => !fetched.chunks.has(projection));
        await this.#noteAbsent(absent, signal);
      }
      const placing = this.#servedInputs(fetched).map((input) =>
        this.#place("read", input, signal),
      );
      await this.#naming(object.key, signal, allFinished(placing));
    };
    try {
      await allFinished(objects.map(readObject));
    } finally {
      releaser?.releaseAll();
    }
  }

  async #readThroughCache(object: ObjectPlan, cache: ChunkCache, signal: AbortSignal) {
    const { node, model, layout } = this.source;
    const objectId = node.location.id(object.key);
    const addressOf = ({ slot }: ChunkProjection) => ({
      objectId,
      slot,
      layoutJson: model.layoutJson,
    });
    const decoded = new Map<ChunkProjection, Uint8Array | undefined>();
    const missed: ChunkProjection[] = [];
    for (const projection of object.projections) {
      const cached = cache.find(addressOf(projection));
      if (cached) decoded.set(projection, cached.decoded);
      else missed.push(projection);
    }

    if (missed.length > 0) {
      const readAt = now();
      const touchesAllChunks = object.touchesAllChunks && decoded.size === 0;
      const wanted = { ...object, projections: missed, touchesAllChunks };
      await this.#decodeInto(decoded, wanted, signal);
      for (const projection of missed) {
        cache.keep(addressOf(projection), { decoded: decoded.get(projection), readAt });
      }
    }

    const absent = object.projections.filter((projection) => !decoded.get(projection));
    await this.#noteAbsent(absent, signal);
    for (const [projection, bytes] of decoded) {
      if (!bytes) continue;
      const needed = layout.coreArray.neededRanges(projection);
      const stored = [sparseChunk(bytes.length, needed, [{ offset: 0, bytes }])];
      const objects = [{ ...object, projections: [projection] }];
      await this.#naming(object.key, signal, this.#place("extract", { objects, stored }, signal));
    }
  }

  /** Fetches the object's chunks, and adds those that are stored to `decoded`. */
  async #decodeInto(
    decoded: Map<ChunkProjection, Uint8Array | undefined>,
    object: ObjectPlan,
    signal: AbortSignal,
  ): Promise<void> {
    const fetcher = new ChunkFetcher(this.source.node.location, this.#array, { wholeChunks: true });
    const fetched = await this.#fetch(fetcher, object, signal);
    const decoding = this.#servedInputs(fetched).map((input) => {
      const [{ projections }] = input.objects;
      const consume: OutputConsumer = (index, chunk) => {
        decoded.set(projections[index], chunk?.slice());
      };
      const outputBytes = decodedBytesOf(input.objects, this.#array) + 8 * projections.length;
      return this.#run({ operation: "decode", ...input }, { consume, outputBytes, signal });
    });
    await this.#naming(object.key, signal, allFinished(decoding));
  }

  /** Converted only when a chunk is absent, since the target's type may have no place for it. */
  get #fillValue(): Uint8Array {
    this.#fillElement ??= this.source.layout.coreArray.presentElement(this.source.model.fill);
    return this.#fillElement;
  }

  async #noteAbsent(projections: ChunkProjection[], signal: AbortSignal): Promise<void> {
    if (!this.#fallback) return this.#fill(projections, signal);
    for (const projection of projections) this.#fallback.missed.add(projection);
  }

  async #fill(projections: ChunkProjection[], signal: AbortSignal): Promise<void> {
    if (projections.length === 0 || this.sink.isFilledWith(this.#fillValue)) return;
    for (const projection of projections.flatMap(withSiblings)) {
      await paced(() => this.sink.fill(this.#fillValue, runsOf(projection)), signal);
    }
  }

  /** Runs a task whose outputs are elements, and puts them in the sink. */
  #place(operation: "read" | "extract", input: TaskInput, signal: AbortSignal): Promise<void> {
    const { sink } = this;
    const { shared } = sink;
    const projections = input.objects.flatMap((object) => object.projections.flatMap(withSiblings));
    const runs = shared ? [] : projections.map(runsOf);
    const consume: OutputConsumer = (index, elements) => {
      if (elements) {
        sink.place(elements, runs[index]);
      } else if (this.#fallback) {
        this.#fallback.missed.add(projections[index]);
      } else if (!sink.isFilledWith(this.#fillValue)) {
        sink.fill(this.#fillValue, runs[index] ?? runsOf(projections[index]));
      }
    };
    let outputBytes = 0;
    for (const { selectedCount } of shared ? [] : projections) {
      outputBytes += alignedLength(selectedCount * this.#array.elementSize);
    }
    return this.#run({ operation, ...input, shared }, { consume, outputBytes, signal });
  }

  #run(
    task: Omit<Task, "array">,
    job: { consume: OutputConsumer; outputBytes: number; signal: AbortSignal },
  ): Promise<void> {
    const { allowance } = this.options;
    const array = this.#array;
    return schedule({
      ...job,
      task: { ...task, array, reservedChunkBytes: allowance?.chunkBytes },
      limits: task.location ? this.#wholeLimits : this.#servedLimits,
      location: this.source.node.location,
      isSmallCall: this.#isSmallCall,
    });
  }
}
