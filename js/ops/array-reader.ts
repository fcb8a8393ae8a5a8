// Reads the chunks that an evaluation needs from one array, and puts their elements in the sink.
//
// A batch of objects goes one of three ways: through the chunk cache, as a whole task that fetches
// for itself, or as served tasks that this thread fetches for. js/runtime/task.ts explains those.
import { alignedLength } from "../base/bytes.js";
import { allFinished } from "../base/concurrent.js";
import { settings } from "../base/settings.js";
import { product } from "../base/shape.js";
import { giveTurn, isTurnOver, paced } from "../base/turns.js";
import type { ByteInput } from "../core/core-array.js";
import {
  type ChunkProjection,
  type ObjectPlan,
  projectionsOf,
  runsOf,
  withSiblings,
} from "../core/packed.js";
import type { Reservation } from "../runtime/budget.js";
import { BufferReleaser } from "../runtime/buffer-releaser.js";
import { ChunkFetcher, sparseChunk } from "../runtime/chunk-fetcher.js";
import type { Job } from "../runtime/job.js";
import { StoreUnreachable } from "../runtime/messages.js";
import { pool } from "../runtime/pool.js";
import { readTask } from "../runtime/read-task.js";
import {
  COST_OF_OBJECT_BYTES,
  decodedBytesOf,
  LEAST_WORKER_BYTES,
  type LimitsByKind,
  MOST_WHOLE_TASK_BYTES,
  markUnreachable,
  poolLimitsFor,
  schedule,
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
import type { SourceRead } from "./evaluation.js";
import { mayHaveNestedKeys, NestedKeyFallback } from "./nested-keys.js";
import { type BatchOptions, ReadBatches } from "./read-batches.js";
import { type Fetched, servedInputs, type TaskInput } from "./served-inputs.js";
import type { Sink } from "./sink.js";

export interface ReaderOptions extends BatchOptions {
  cache: ChunkCache | undefined;
  /** Whether the whole evaluation reads just one object. */
  isOnlyObject: boolean;
  /** See `TaskArray.writtenByStage`. */
  writtenByStage: number | undefined;
  /** Set if it is known that only some keys can be stored. The others are not asked for. */
  mayBeStored: ((key: string) => boolean) | undefined;
  /** Set if the array is computed. It takes the place of a fetch. */
  computeChunk: ((key: string, signal: AbortSignal) => Promise<Uint8Array>) | undefined;
}

/** How many small calls are fetching or decoding. A tile viewer makes many at once. */
let smallCallCount = 0;
/**
 * Sending a small call to a worker takes a message, which is worth it only from about this size.
 */
const LEAST_OFFLOADED_CALL_BYTES = 256 << 10;

/** Reads from one array for one evaluation. Call `read` with each of its `batches`. */
export class ArrayReader {
  readonly #array: TaskArray;
  readonly #batches: ReadBatches;
  readonly #cache: ChunkCache | undefined;
  readonly #limits: LimitsByKind;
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
    this.#array = taskArrayOf(model, layout);
    this.#array.writtenByStage = writtenByStage;
    this.#batches = new ReadBatches(source, this.#array, options);
    const fitsCache = cache && product(model.chunks) * model.storedSize <= cache.maxBytes;
    this.#cache = fitsCache ? cache : undefined;
    this.#limits = poolLimitsFor(allowance);
    this.#taskLocation = this.#locationForWholeTasks();
    if (mayHaveNestedKeys(source.node)) this.#fallback = new NestedKeyFallback(source.node);
  }

  /** Where workers find the array, or undefined if the calling thread is to fetch the chunks. */
  #locationForWholeTasks(): TaskLocation | undefined {
    const { node, model, objectCount } = this.source;
    const { allowance, isOnlyObject, writtenByStage } = this.options;
    const cost = objectCount * (model.footprint.chunk + COST_OF_OBJECT_BYTES);
    // A copy's plan has settled that workers are worth it, however small this one block is.
    const isWorthWorkers = allowance !== undefined || (!isOnlyObject && cost > TASK_BYTES);
    if (this.#cache || !isWorthWorkers || this.options.mayBeStored) return undefined;
    if (pool.workerCountFor(this.#limits.whole) === 0) return undefined;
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
    return this.#batches.budgetedBytes(objects);
  }

  /** The objects in the groups that are read together. */
  batches(): Iterable<ObjectPlan[]> {
    const usesCache = this.#cache !== undefined;
    return this.#batches.batches({ usesCache, taskLocation: this.#taskLocation });
  }

  /** Reads shards of very many chunks a few chunks at a time, and fetches nothing twice. */
  async #readInPortions(objects: ObjectPlan[], reservation: Reservation, signal: AbortSignal) {
    const cache = this.#cache;
    for (const object of objects) {
      const { location } = this.source.node;
      const fetcher = new ChunkFetcher(location, this.#array, { keepsShard: true });
      for (const portion of this.#batches.portionsOf(object)) {
        if (cache) await this.#readThroughCache(portion, cache, signal, fetcher);
        else await this.#readByServedTasks([portion], reservation, signal, fetcher);
        if (isTurnOver()) await giveTurn(signal);
      }
    }
  }

  read(objects: ObjectPlan[], reservation: Reservation, signal: AbortSignal): Promise<void> {
    if (objects.some((object) => object.portions)) {
      return this.#readInPortions(objects, reservation, signal);
    }
    if (!this.#fallback) return this.#readObjects(objects, reservation, signal);
    const readObjects = (some: ObjectPlan[]) => this.#readObjects(some, reservation, signal);
    const reading = this.#fallback.read(objects, readObjects, signal);
    return reading.then((absent) => this.#fill(absent, signal));
  }

  #readObjects(
    objects: ObjectPlan[],
    reservation: Reservation,
    signal: AbortSignal,
  ): Promise<void> {
    const location = this.#taskLocation;
    const decodedBytes = decodedBytesOf(objects, this.#array);
    const { isOnlyObject, allowance } = this.options;
    this.#isSmallCall = isOnlyObject && !allowance && decodedBytes <= TASK_BYTES;
    if (this.#cache) return this.#readThroughCache(objects[0], this.#cache, signal);
    const fitsOneTask =
      decodedBytes <= MOST_WHOLE_TASK_BYTES ||
      objects.every(({ projections }) => projections.length === 1);
    if (!location || !fitsOneTask) return this.#readByServedTasks(objects, reservation, signal);
    return this.#readByWholeTask(objects, location, signal).then((isDone) =>
      isDone ? undefined : this.#readByServedTasks(objects, reservation, signal),
    );
  }

  /**
   * Has a worker fetch and decode. Returns false, having read nothing, if it cannot reach the
   * store.
   */
  async #readByWholeTask(objects: ObjectPlan[], taskLocation: TaskLocation, signal: AbortSignal) {
    const { node } = this.source;
    const run = async (): Promise<boolean> => {
      try {
        await this.#runIntoSink("read", { objects, location: taskLocation }, signal);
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

  #errorWithKey(key: string, signal: AbortSignal, error: unknown): unknown {
    // The key of a computed chunk would mean nothing to the user.
    if (signal.aborted || this.options.computeChunk) return error;
    return aboutReadKey(this.source.node.location, key, error);
  }

  async #withKeyInErrors<T>(key: string, signal: AbortSignal, step: Promise<T>): Promise<T> {
    try {
      return await step;
    } catch (error) {
      throw this.#errorWithKey(key, signal, error);
    }
  }

  /** Fetches the objects in turn, and sorts their chunks into the stored and the absent. */
  async #fetch(
    fetcher: ChunkFetcher,
    objects: ObjectPlan[],
    signal: AbortSignal,
  ): Promise<Fetched> {
    const { computeChunk, mayBeStored } = this.options;
    const fetched: Fetched = { objects: [], stored: [], absent: [] };
    for (const object of objects) {
      let chunks: (ByteInput | undefined)[];
      try {
        if (computeChunk) chunks = [await computeChunk(object.key, signal)];
        else if (mayBeStored?.(object.key) === false)
          chunks = object.projections.map(() => undefined);
        else chunks = await fetcher.fetch(object, signal);
      } catch (error) {
        throw this.#errorWithKey(object.key, signal, error);
      }
      const projections: ChunkProjection[] = [];
      for (let index = 0; index < chunks.length; index++) {
        const chunk = chunks[index];
        (chunk ? projections : fetched.absent).push(object.projections[index]);
        if (chunk) fetched.stored.push(chunk);
      }
      if (projections.length === chunks.length) fetched.objects.push(object);
      else if (projections.length > 0) fetched.objects.push({ ...object, projections });
    }
    return fetched;
  }

  /**
   * Throws the error of a served task with the key that caused it. Such a task cannot say which of
   * its objects is at fault, so each is decoded again alone.
   */
  async #throwForFaultyObject(
    { objects, stored }: Fetched,
    signal: AbortSignal,
    error: unknown,
  ): Promise<never> {
    if (objects.length === 1 || signal.aborted)
      throw this.#errorWithKey(objects[0].key, signal, error);
    let end = 0;
    for (const object of objects) {
      const start = end;
      end += object.projections.length;
      const input = { objects: [object], stored: stored.slice(start, end) };
      await this.#withKeyInErrors(object.key, signal, this.#runIntoSink("read", input, signal));
    }
    throw error;
  }

  /** Fetches the objects on this thread, and has tasks decode them. */
  async #readByServedTasks(
    objects: ObjectPlan[],
    reservation: Reservation,
    signal: AbortSignal,
    shardFetcher?: ChunkFetcher,
  ) {
    const { location } = this.source.node;
    const ownsBuffers = this.options.allowance && location.capabilities.givesAwayBuffers;
    const releaser = ownsBuffers ? new BufferReleaser() : undefined;
    const fetcher = shardFetcher ?? new ChunkFetcher(location, this.#array, { releaser });
    const isSmallCall = this.#isSmallCall;
    if (isSmallCall) smallCallCount++;
    try {
      const fetched = await this.#fetch(fetcher, objects, signal);
      reservation.growTo(fetched.stored.reduce((sum, chunk) => sum + chunk.length, 0));
      if (fetched.absent.length > 0) await this.#noteAbsent(fetched.absent, signal);
      const inputs = servedInputs(fetched, this.#array);
      try {
        await allFinished(inputs.map((input) => this.#runIntoSink("read", input, signal)));
      } catch (error) {
        await this.#throwForFaultyObject(fetched, signal, error);
      }
    } finally {
      if (isSmallCall) smallCallCount--;
      releaser?.releaseAll();
    }
  }

  async #readThroughCache(
    object: ObjectPlan,
    cache: ChunkCache,
    signal: AbortSignal,
    shardFetcher?: ChunkFetcher,
  ) {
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
      const touchesAllChunks = object.touchesAllChunks && decoded.size === 0;
      const wanted = { ...object, projections: missed, touchesAllChunks };
      const fetcher =
        shardFetcher ?? new ChunkFetcher(node.location, this.#array, { wholeChunks: true });
      await this.#decodeInto(decoded, wanted, fetcher, signal);
      // A fetcher that keeps a shard may give what it read for an earlier portion.
      const readAt = fetcher.createdAt;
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
      await this.#withKeyInErrors(
        object.key,
        signal,
        this.#runIntoSink("extract", { objects, stored }, signal),
      );
    }
  }

  /** Fetches the object's chunks, and adds those that are stored to `decoded`. */
  async #decodeInto(
    decoded: Map<ChunkProjection, Uint8Array | undefined>,
    object: ObjectPlan,
    fetcher: ChunkFetcher,
    signal: AbortSignal,
  ): Promise<void> {
    const fetched = await this.#fetch(fetcher, [object], signal);
    const decoding = servedInputs(fetched, this.#array).map((input) => {
      const [{ projections }] = input.objects;
      const consume: OutputConsumer = (index, chunk) => {
        decoded.set(projections[index], chunk?.slice());
      };
      const outputBytes = decodedBytesOf(input.objects, this.#array) + 8 * projections.length;
      return this.#run("decode", input, { consume, outputBytes, signal });
    });
    await this.#withKeyInErrors(object.key, signal, allFinished(decoding));
  }

  /**
   * The fill value as the sink takes it. It is converted only once a chunk is absent, since it may
   * not fit the type that is being read.
   */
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
  #runIntoSink(
    operation: "read" | "extract",
    input: TaskInput,
    signal: AbortSignal,
  ): Promise<void> {
    const { sink } = this;
    const { shared } = sink;
    const firsts = projectionsOf(input.objects);
    const projections = firsts.some((first) => first.siblings)
      ? firsts.flatMap(withSiblings)
      : firsts;
    const runs = shared ? [] : projections.map(runsOf);
    const consume: OutputConsumer = (index, elements) => {
      if (elements) {
        const count = projections[index].selectedCount;
        this.options.strings?.noteSize({ bytes: elements.length, count });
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
    return this.#run(operation, input, { consume, outputBytes, signal });
  }

  #run(
    operation: Task["operation"],
    { objects, stored, location }: TaskInput,
    { consume, outputBytes, signal }: Pick<Job, "consume" | "outputBytes" | "signal">,
  ): Promise<void> {
    const array = this.#array;
    const shared = operation === "decode" ? undefined : this.sink.shared;
    const reservedChunkBytes = this.options.allowance?.chunkBytes;
    const decodedBytes = decodedBytesOf(objects, array);
    // Several small calls together are worth the workers, as one large call is.
    const isOneOfMany = smallCallCount > 1 && decodedBytes >= LEAST_OFFLOADED_CALL_BYTES;
    return schedule({
      task: { operation, array, objects, stored, location, shared, reservedChunkBytes },
      perform: readTask,
      consume,
      outputBytes,
      signal,
      decodedBytes,
      limits: location ? this.#limits.whole : this.#limits.served,
      location: this.source.node.location,
      isSmallCall: this.#isSmallCall && !isOneOfMany,
    });
  }
}
