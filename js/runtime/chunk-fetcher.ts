// Gets the stored bytes of an object's chunks in few requests, and never mixes two versions of it.
import { ZarrError } from "../base/errors.js";
import { Lru } from "../base/lru.js";
import { type ByteInput, CoreArray } from "../core/core-array.js";
import {
  type ChunkProjection,
  coalesceRanges,
  type ObjectPlan,
  type Range,
  type ShardIndex,
} from "../core/packed.js";
import type { Location } from "../storage/location.js";
import { getRangesShared } from "../storage/shared-reads.js";
import { isWrittenSince, now } from "../storage/writes-log.js";
import type { ByteRange, Version, VersionedBytes } from "../stores/store.js";
import type { BufferReleaser } from "./buffer-releaser.js";
import { type Extent, innerChunk, ShardFormat } from "./shard-format.js";
import type { TaskArray } from "./task.js";

/** One for each projection. Undefined for a chunk that is not stored. */
export type FetchedChunks = (ByteInput | undefined)[];

type Answers = (VersionedBytes | undefined)[];

export interface FetchOptions {
  /** Whole chunks are wanted, for a cache, even where a few ranges of them would do. */
  wholeChunks?: boolean;
  /** Given the buffers that are fetched, which are then shared with no other reader. */
  releaser?: BufferReleaser;
  /**
   * It is asked only for portions of one shard, and keeps that or its index between them. If the
   * shard is rewritten meanwhile, the later portions are of the new one.
   */
  keepsShard?: boolean;
}

interface KnownIndex {
  index: ShardIndex;
  version: Version | undefined;
  layoutJson: string;
  readAt: number;
}

/** An uncompressed chunk below this size is fetched whole, which also checks its length. */
const LEAST_RANGED_BYTES = 16 << 10;
/** An uncompressed chunk is also fetched whole if more than this share of it is needed. */
const MOST_RANGED_SHARE = 0.75;
const MOST_KEPT_INDEX_BYTES = 16 << 20;
const INDEX_OVERHEAD_BYTES = 256;

const indexesByStore = new WeakMap<object, Lru<KnownIndex>>();

/** The last of the extents, which are in order, that starts at or before `position`. */
function extentAt(extents: Extent[], position: number): Extent {
  return extents.findLast(({ offset }) => offset <= position) as Extent;
}

/** A chunk of which only the `needed` ranges are copied into wasm. None means all of it. */
export function sparseChunk(length: number, needed: Range[], extents: Extent[]): ByteInput {
  if (needed.length === 0) return extents[0].bytes;
  const writeTo = (target: Uint8Array): void => {
    for (const { start, end } of needed) {
      const { offset, bytes } = extentAt(extents, start);
      target.set(bytes.subarray(start - offset, end - offset), start);
    }
  };
  const subarray = (start: number, end: number): Uint8Array | undefined => {
    const { offset, bytes } = extentAt(extents, start);
    return end - offset <= bytes.length ? bytes.subarray(start - offset, end - offset) : undefined;
  };
  return { length, writeTo, subarray };
}

/** The answers as extents, if they are all complete and all of the given version. */
function consistentExtents(
  requests: Range[],
  answers: Answers,
  version: Version | undefined,
): Extent[] | undefined {
  const extents: Extent[] = [];
  for (const [index, { start, end }] of requests.entries()) {
    const answer = answers[index];
    const isRight = answer?.bytes.length === end - start && answer.version?.tag === version?.tag;
    if (!isRight) return undefined;
    extents.push({ offset: start, bytes: answer.bytes });
  }
  return extents;
}

function toByteRange({ start, end }: Range): ByteRange {
  return { offset: start, length: end - start };
}

export class ChunkFetcher {
  /**
   * When it was made, in the time of the log of writes. All that it returns was read after that.
   */
  readonly createdAt = now();
  /** Whether it shares requests with other readers. That costs more than a read from memory. */
  readonly #sharesRequests: boolean;
  #keptIndex: KnownIndex | undefined;
  #keptChunks: ((slot: number) => Uint8Array | undefined) | undefined;

  constructor(
    private readonly location: Location,
    private readonly array: TaskArray,
    private readonly options: FetchOptions = {},
  ) {
    this.#sharesRequests = !options.releaser && !location.capabilities.isInMemory;
  }

  async #getRanges(
    key: string,
    ranges: (ByteRange | undefined)[],
    signal: AbortSignal,
  ): Promise<Answers> {
    const { location } = this;
    const { releaser } = this.options;
    if (this.#sharesRequests) {
      return getRangesShared(location, key, ranges, { layoutJson: this.array.layoutJson, signal });
    }
    const answers = await location.getRanges(key, ranges, { signal });
    for (const answer of answers) {
      if (answer) releaser?.add(answer.bytes);
    }
    return answers;
  }

  /** All the bytes of a key, or undefined if it is not stored. */
  async fetchWhole(key: string, signal: AbortSignal): Promise<Uint8Array | undefined> {
    if (this.#sharesRequests) return (await this.#getRanges(key, [undefined], signal))[0]?.bytes;
    const answer = await this.location.get(key, { signal });
    if (answer) this.options.releaser?.add(answer.bytes);
    return answer?.bytes;
  }

  async #fetchUncompressed(
    key: string,
    projection: ChunkProjection,
    signal: AbortSignal,
  ): Promise<ByteInput | undefined> {
    const length = projection.chunkElementCount * this.array.storedSize;
    const needed = new CoreArray(this.array.specJson).neededRanges(projection);
    // A store in memory hands over a whole chunk without copying it, so ranges would save nothing.
    const savesByRanges = this.location.hasRanges && !this.location.capabilities.isInMemory;
    if (savesByRanges && length >= LEAST_RANGED_BYTES && needed.length > 0) {
      const requests = coalesceRanges(needed);
      const requestedBytes = requests.reduce((sum, { start, end }) => sum + end - start, 0);
      if (requestedBytes < MOST_RANGED_SHARE * length) {
        const readAt = now();
        const answers = await this.#getRanges(key, requests.map(toByteRange), signal);
        if (answers.every((answer) => !answer)) return undefined;
        const extents = consistentExtents(requests, answers, answers[0]?.version);
        if (extents && !isWrittenSince(this.location.id(key), readAt)) {
          return sparseChunk(length, needed, extents);
        }
      }
    }
    const bytes = await this.fetchWhole(key, signal);
    // One of another length goes to the core as it is, which says what is wrong with it.
    if (bytes?.length !== length) return bytes;
    return sparseChunk(length, needed, [{ offset: 0, bytes }]);
  }

  /** Undefined if the shard turns out not to be the one that `known` is the index of. */
  async #fetchByIndex(
    { key, projections }: ObjectPlan,
    known: KnownIndex,
    signal: AbortSignal,
  ): Promise<FetchedChunks | undefined> {
    const ranges = projections.map(({ slot }) => known.index.rangeOf(slot));
    const requests = coalesceRanges(ranges.filter((range) => range !== undefined));
    if (requests.length === 0) return projections.map(() => undefined);
    if (requests.some(({ start, end }) => start === end)) {
      throw new ZarrError("CORRUPT_CHUNK", "the shard index lists an inner chunk of 0 bytes");
    }
    const answers = await this.#getRanges(key, requests.map(toByteRange), signal);
    const extents = consistentExtents(requests, answers, known.version);
    if (!extents || isWrittenSince(this.location.id(key), known.readAt)) return undefined;
    return ranges.map(
      (range, index) =>
        range && innerChunk(extentAt(extents, range.start), range, projections[index].slot),
    );
  }

  /** Undefined if the shard changes between the request for its index and those for its chunks. */
  async #fetchPartOfShard(
    object: ObjectPlan,
    format: ShardFormat,
    signal: AbortSignal,
  ): Promise<FetchedChunks | undefined> {
    if (this.#keptIndex) return this.#fetchByIndex(object, this.#keptIndex, signal);
    const { store } = this.location;
    const { layoutJson } = this.array;
    const objectId = this.location.id(object.key);
    const indexes = indexesByStore.get(store) ?? new Lru<KnownIndex>(MOST_KEPT_INDEX_BYTES);
    indexesByStore.set(store, indexes);

    const kept = indexes.get(objectId);
    if (kept?.layoutJson === layoutJson && !isWrittenSince(objectId, kept.readAt)) {
      const chunks = await this.#fetchByIndex(object, kept, signal);
      // If no data was fetched, nothing has shown that the index is still right.
      if (chunks?.some((chunk) => chunk !== undefined)) return chunks;
    }
    indexes.delete(objectId);

    const readAt = now();
    const [stored] = await this.#getRanges(object.key, [format.indexRange], signal);
    if (!stored) {
      if (this.options.keepsShard) this.#keptChunks = () => undefined;
      return object.projections.map(() => undefined);
    }
    const { version } = stored;
    const known = { index: format.decodeIndex(stored.bytes), version, layoutJson, readAt };
    if (this.options.keepsShard) this.#keptIndex = known;
    if (version?.strong) {
      indexes.set(objectId, known, known.index.byteLength + INDEX_OVERHEAD_BYTES);
    }
    return this.#fetchByIndex(object, known, signal);
  }

  async #fetchFromShard(object: ObjectPlan, signal: AbortSignal): Promise<FetchedChunks> {
    const format = new ShardFormat(this.array, object.shape);
    if (this.location.hasRanges && !object.touchesAllChunks && !this.#keptChunks) {
      const chunks = await this.#fetchPartOfShard(object, format, signal);
      if (chunks) return chunks;
    }
    // One request cannot see two versions, so this also gets past a shard that is being rewritten.
    const chunkAt = this.#keptChunks ?? format.chunksOf(await this.fetchWhole(object.key, signal));
    if (this.options.keepsShard) this.#keptChunks = chunkAt;
    return object.projections.map(({ slot }) => chunkAt(slot));
  }

  async #fetchIntermediate(key: string, signal: AbortSignal): Promise<Uint8Array | undefined> {
    const bytes = await this.fetchWhole(key, signal);
    if (bytes) return bytes.length > 0 ? bytes : undefined;
    throw new ZarrError(
      "STORE_FAILED",
      `the intermediate chunk ${this.location.label(key)} is missing: ` +
        `stage ${this.array.writtenByStage} has not written it, or it has been deleted since`,
    );
  }

  /** The stored bytes of the chunk of each of the object's projections. */
  async fetch(object: ObjectPlan, signal: AbortSignal): Promise<FetchedChunks> {
    if (this.array.writtenByStage !== undefined) {
      return [await this.#fetchIntermediate(object.key, signal)];
    }
    if (this.array.isSharded) return this.#fetchFromShard(object, signal);
    if (this.array.isPlain && !this.options.wholeChunks) {
      return [await this.#fetchUncompressed(object.key, object.projections[0], signal)];
    }
    return [await this.fetchWhole(object.key, signal)];
  }
}
