import { Lru } from "../base/lru.js";
import { parseSize, type Size } from "../base/settings.js";
import { changedSince } from "./changes.js";

interface Cached {
  /** The decoded chunk, or undefined for one that is not stored. */
  chunk: Uint8Array | undefined;
  /** The array that it was decoded as. */
  essence: string;
  readAt: number;
}

/** What an absent chunk counts for, so that those are bounded too. */
const ABSENT_BYTES = 64;

/**
 * Decoded chunks, least recently used first out. One cache can serve many arrays. Writes by this
 * program invalidate it; for those of other programs, call `clear`.
 *
 * @example
 * const cache = new zarr.ChunkCache({ maxBytes: "256MB" });
 * const array = await zarr.openArray(url, { cache });
 */
export class ChunkCache {
  readonly #entries: Lru<Cached>;

  constructor({ maxBytes = "256MB" }: { maxBytes?: Size } = {}) {
    this.#entries = new Lru(parseSize(maxBytes, "maxBytes"));
  }

  get maxBytes(): number {
    return this.#entries.maxBytes;
  }

  /** The size of the chunks held now. */
  get bytes(): number {
    return this.#entries.bytes;
  }

  clear(): void {
    this.#entries.clear();
  }

  /** @internal */
  find(id: string, slot: number, essence: string): Cached | undefined {
    const found = this.#entries.get(`${slot} ${id}`);
    return found?.essence === essence && !changedSince(id, found.readAt) ? found : undefined;
  }

  /** @internal */
  keep(id: string, slot: number, entry: Cached): void {
    this.#entries.set(`${slot} ${id}`, entry, entry.chunk?.length ?? ABSENT_BYTES);
  }
}
