// Takes shards apart and puts them together.
import { concatBytes } from "../base/bytes.js";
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

/** The inner chunk in this slot, which lies at `range` in the shard. */
export function innerChunk({ offset, bytes }: Extent, range: Range, slot: number): Uint8Array {
  if (range.end - offset > bytes.length) {
    throw new ZarrError("CORRUPT_CHUNK", `inner chunk ${slot} lies past the end of the shard`);
  }
  return bytes.subarray(range.start - offset, range.end - offset);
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

  /** Every inner chunk of a whole shard, by slot. */
  split(shard: Uint8Array | undefined): (Uint8Array | undefined)[] {
    const chunkAt = this.chunksOf(shard);
    return Array.from({ length: this.#index.slotCount }, (_, slot) => chunkAt(slot));
  }

  /** A new shard that holds these chunks, or null if there are none. It needs the full build. */
  join(chunks: (Uint8Array | undefined)[]): Uint8Array | null {
    const present = chunks.filter((chunk) => chunk !== undefined);
    if (present.length === 0) return null;
    const index = this.#array.encodeShardIndex(this.shardShape, chunks);
    try {
      return concatBytes(this.#index.isAtStart ? [index, ...present] : [...present, index]);
    } catch (cause) {
      const message = "there is no memory to assemble the shard; use smaller shards";
      throw new ZarrError("LIMIT_EXCEEDED", message, { cause });
    }
  }
}
