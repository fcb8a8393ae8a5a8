import { Lru } from "../base/lru.js";
import { parseSize, type Size } from "../base/settings.js";
import { isWrittenSince } from "./writes-log.js";

/** Which chunk: its object's `Location.id`, its slot there, and the array it is decoded as. */
export interface ChunkAddress {
  objectId: string;
  slot: number;
  layoutJson: string;
}

export interface CachedChunk {
  /** Undefined for a chunk that is not stored. */
  decoded: Uint8Array | undefined;
  /** The moment before it was fetched. */
  readAt: number;
}

/** What an absent chunk counts for, so that the number of those is bounded too. */
const ABSENT_CHUNK_BYTES = 64;

/**
 * Keeps decoded chunks in memory, so that reading them again needs no request and no decoding. When
 * it is full, it drops the chunks that were used longest ago. One cache can serve many arrays. It
 * notices this program's writes. After another program has written, call `clear`.
 *
 * @example
 * const cache = new zarr.ChunkCache({ maxBytes: "256MB" });
 * const array = await zarr.openArray(url, { cache });
 */
export class ChunkCache {
  readonly #entries: Lru<CachedChunk & { layoutJson: string }>;

  constructor({ maxBytes = "256MB" }: { maxBytes?: Size } = {}) {
    this.#entries = new Lru(parseSize(maxBytes, "maxBytes"));
  }

  /** The most bytes that the cache holds. The default is 256 MB. */
  get maxBytes(): number {
    return this.#entries.maxBytes;
  }

  /** How many bytes the cache holds now. */
  get bytes(): number {
    return this.#entries.bytes;
  }

  /** Empties the cache. */
  clear(): void {
    this.#entries.clear();
  }

  /** @internal */
  find({ objectId, slot, layoutJson }: ChunkAddress): CachedChunk | undefined {
    const entry = this.#entries.get(`${slot} ${objectId}`);
    const isCurrent = entry?.layoutJson === layoutJson && !isWrittenSince(objectId, entry.readAt);
    return isCurrent ? entry : undefined;
  }

  /** @internal */
  keep({ objectId, slot, layoutJson }: ChunkAddress, chunk: CachedChunk): void {
    const bytes = chunk.decoded?.length ?? ABSENT_CHUNK_BYTES;
    this.#entries.set(`${slot} ${objectId}`, { ...chunk, layoutJson }, bytes);
  }
}
