// A shard's index, and its chunks' bytes.

import { concatBytes } from "../base/bytes.js";
import { ZarrError } from "../base/errors.js";
import type { Core } from "../engine/core.js";
import type { ByteRange } from "../stores/store.js";

/** The start and end of each inner chunk, or -1 for both. */
export type ShardIndex = Float64Array;

export class ShardFormat {
  readonly #size: number;
  readonly #atStart: boolean;
  readonly slots: number;

  constructor(
    private readonly core: Core,
    private readonly recipe: string,
    private readonly shape: Float64Array,
  ) {
    const [size, atStart, slots] = core.withArray(recipe, (array) => array.indexLayout(shape));
    [this.#size, this.#atStart, this.slots] = [size, atStart === 1, slots];
  }

  get indexRange(): ByteRange {
    return this.#atStart ? { offset: 0, length: this.#size } : { suffixLength: this.#size };
  }

  /** `bytes` is the whole shard, or the end of it that holds the index. */
  decodeIndex(bytes: Uint8Array): ShardIndex {
    const encoded = this.#atStart
      ? bytes.subarray(0, this.#size)
      : bytes.subarray(Math.max(bytes.length - this.#size, 0));
    return this.core.withArray(
      this.recipe,
      (array, wasm) => {
        wasm.input(0, encoded.length).set(encoded);
        return array.decodeIndex(this.shape);
      },
      "CORRUPT_CHUNK",
    );
  }

  /** Every inner chunk of a whole shard, by slot. */
  split(shard: Uint8Array | undefined): (Uint8Array | undefined)[] {
    const index = shard && this.decodeIndex(shard);
    return Array.from({ length: this.slots }, (_, slot) =>
      shard && index && index[2 * slot] >= 0 ? cut(shard, 0, index, slot) : undefined,
    );
  }

  /** The shard that holds these chunks, or null if there are none. Needs the writing build. */
  join(chunks: (Uint8Array | undefined)[]): Uint8Array | null {
    const present = chunks.filter((chunk) => chunk !== undefined);
    if (present.length === 0) return null;
    const lengths = Float64Array.from(chunks, (chunk) => chunk?.length ?? -1);
    const index = this.core.withArray(this.recipe, (array) =>
      array.encodeIndex(this.shape, lengths),
    );
    try {
      return concatBytes(this.#atStart ? [index, ...present] : [...present, index]);
    } catch (cause) {
      throw new ZarrError(
        "LIMIT_EXCEEDED",
        "there is no memory to assemble the shard; use smaller shards",
        { cause },
      );
    }
  }
}

/** An inner chunk from `bytes`, which start at `offset` in the shard. */
export function cut(
  bytes: Uint8Array,
  offset: number,
  index: ShardIndex,
  slot: number,
): Uint8Array {
  const [start, end] = [index[2 * slot] - offset, index[2 * slot + 1] - offset];
  if (end > bytes.length)
    throw new ZarrError("CORRUPT_CHUNK", `inner chunk ${slot} lies past the end of the shard`);
  return bytes.subarray(start, end);
}
