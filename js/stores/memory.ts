import { type Capabilities, DECLARE_CAPABILITIES } from "./capabilities.js";
import { type ByteRange, type ReadOptions, type Store, sliceRange } from "./store.js";

/**
 * A store that keeps its keys in memory. It starts empty, or with the entries that you give.
 *
 * @example
 * const array = await zarr.createArray(new zarr.MemoryStore(), { shape: [4], dtype: "uint8" });
 */
export class MemoryStore implements Store {
  readonly #entries = new Map<string, { bytes: Uint8Array; tag: string }>();
  #writeCount = 0;

  constructor(entries: Iterable<readonly [string, Uint8Array]> = []) {
    for (const [key, bytes] of entries) this.#put(key, bytes);
  }

  /** @internal */
  [DECLARE_CAPABILITIES](): Capabilities {
    // A subclass may take its time.
    return { isInMemory: this.get === MemoryStore.prototype.get };
  }

  #put(key: string, bytes: Uint8Array): void {
    this.#entries.set(key, { bytes, tag: String(this.#writeCount++) });
  }

  #find(key: string, options?: ReadOptions): Uint8Array | undefined {
    const entry = this.#entries.get(key);
    if (entry) options?.onVersion?.({ tag: entry.tag, strong: true });
    return entry?.bytes;
  }

  get(key: string, options?: ReadOptions): Uint8Array | undefined {
    return this.#find(key, options);
  }

  getRange(key: string, range: ByteRange, options?: ReadOptions): Uint8Array | undefined {
    const bytes = this.#find(key, options);
    return bytes && sliceRange(bytes, range);
  }

  set(key: string, bytes: Uint8Array): void {
    this.#put(key, bytes);
  }

  delete(key: string): void {
    this.#entries.delete(key);
  }

  list(prefix = "/"): string[] {
    return [...this.#entries.keys()].filter((key) => key.startsWith(prefix));
  }
}
