// The index of a shard, and the chunks that it points at.
import { ZarrError } from "../base/errors.js";
import { CoreArray } from "../core/core-array.js";
import type { Range, ShardIndex } from "../core/packed.js";
import type { ByteRange } from "../stores/store.js";
import type { TaskArray } from "./task.js";

/** Some bytes of an object, and where in it they start. */
export interface Extent {
  offset: number;
  bytes: Uint8Array;
}

/** Where in the extent the inner chunk in this slot is, which lies at `range` in the shard. */
export function chunkRange({ offset, bytes }: Extent, range: Range, slot: number): Range {
  if (range.end - offset > bytes.length) {
    throw new ZarrError("CORRUPT_CHUNK", `inner chunk ${slot} lies past the end of the shard`);
  }
  return { start: range.start - offset, end: range.end - offset };
}

export function innerChunk(extent: Extent, range: Range, slot: number): Uint8Array {
  const { start, end } = chunkRange(extent, range, slot);
  return extent.bytes.subarray(start, end);
}

export class ShardFormat {
  readonly #array: CoreArray;
  readonly #index: ReturnType<CoreArray["shardIndexLayout"]>;

  constructor(
    array: TaskArray,
    private readonly shardShape: Float64Array,
  ) {
    this.#array = new CoreArray(array.specJson);
    this.#index = this.#array.shardIndexLayout(shardShape);
  }

  get slotCount(): number {
    return this.#index.slotCount;
  }

  get isIndexAtStart(): boolean {
    return this.#index.isAtStart;
  }

  get indexRange(): ByteRange {
    const { isAtStart, byteLength } = this.#index;
    return isAtStart ? { offset: 0, length: byteLength } : { suffixLength: byteLength };
  }

  /** `bytes` is the whole shard, or the end of it that holds the index. */
  decodeIndex(bytes: Uint8Array): ShardIndex {
    const { isAtStart, byteLength } = this.#index;
    const start = isAtStart ? 0 : Math.max(bytes.length - byteLength, 0);
    return this.#array.decodeShardIndex(this.shardShape, bytes.subarray(start, start + byteLength));
  }

  /** Gives a function that finds an inner chunk of a whole shard, if it is stored. */
  chunksOf(shard: Uint8Array | undefined): (slot: number) => Uint8Array | undefined {
    if (!shard) return () => undefined;
    const index = this.decodeIndex(shard);
    return (slot) => {
      const range = index.rangeOf(slot);
      return range && innerChunk({ offset: 0, bytes: shard }, range, slot);
    };
  }

  /** The index for chunks of these lengths, where -1 is none. It needs the full build. */
  encodeIndex(lengths: Float64Array): Uint8Array {
    return this.#array.encodeShardIndex(this.shardShape, lengths);
  }
}
