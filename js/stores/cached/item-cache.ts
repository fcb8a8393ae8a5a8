// Holds the items of a CachedStore in its cache store, within its size limit.
import { isMetadataKey } from "../../base/metadata-files.js";
import { deleteKey, listKeys, type Store } from "../store.js";
import { CACHE_ROOT, type CacheItem, folderOfId, itemOfKey, keyOfItem } from "./items.js";

/** An empty item still costs something. */
const MIN_ITEM_BYTES = 16;

function costOf(item: CacheItem): number {
  return Math.max(item.size, MIN_ITEM_BYTES);
}

/** The items in a cache store. Other tabs may add and remove items there at any time. */
export class ItemCache {
  readonly #store: Store;
  readonly #maxBytes: number;
  /** All the items that are known, the least recently used first. */
  readonly #itemsByAge = new Set<CacheItem>();
  readonly #itemsById = new Map<string, CacheItem[]>();
  #usedBytes = 0;

  private constructor(store: Store, maxBytes: number) {
    this.#store = store;
    this.#maxBytes = maxBytes;
  }

  /** Finds what the cache store already holds, and evicts what is over the limit. */
  static async open(store: Store, maxBytes: number): Promise<ItemCache> {
    const cache = new ItemCache(store, maxBytes);
    await cache.discover();
    await cache.#evictExcess();
    return cache;
  }

  /** Takes note of items that other tabs have added: at or below an id, or anywhere. */
  async discover(id?: string): Promise<void> {
    const folder = id === undefined ? CACHE_ROOT : folderOfId(id);
    for (const key of await listKeys(this.#store, folder)) {
      const item = itemOfKey(key);
      if (!this.#isTracked(item.id, key)) this.#track(item);
    }
  }

  /** The items that are known for an id. Later changes to the cache do not change the list. */
  itemsOf(id: string): CacheItem[] {
    return this.#itemsById.get(id) ?? [];
  }

  /** The items whose ids start like this. */
  itemsBelow(idPrefix: string): CacheItem[] {
    return [...this.#itemsByAge].filter(({ id }) => id.startsWith(idPrefix));
  }

  /** An item's bytes, or undefined if it has gone, as when another tab has evicted it. */
  async read(item: CacheItem): Promise<Uint8Array | undefined> {
    const isTracked = this.#itemsByAge.delete(item);
    if (isTracked) this.#itemsByAge.add(item);
    try {
      const bytes = await this.#store.get(keyOfItem(item));
      return bytes?.length === item.size ? bytes : undefined;
    } catch {
      return undefined;
    }
  }

  /**
   * Adds an item in place of any other in its slot. This never fails, since a cache that is full
   * or broken only means that the next read is slower.
   */
  async put(item: CacheItem, bytes: Uint8Array): Promise<void> {
    if (costOf(item) > this.#maxBytes) return;
    try {
      const replaced = this.itemsOf(item.id).filter((other) => other.slot === item.slot);
      const removing = this.remove(replaced);
      this.#track(item);
      await Promise.all([removing, this.#evictExcess()]);
      const key = keyOfItem(item);
      if (this.#itemsByAge.has(item)) await this.#store.set?.(key, bytes.slice());
      // It may have been evicted or outdated while it was being written.
      if (!this.#isTracked(item.id, key)) await deleteKey(this.#store, key);
    } catch {
      await this.remove([item]).catch(() => {});
    }
  }

  /** Forgets the items at once, and then deletes them from the cache store. */
  async remove(items: CacheItem[]): Promise<void> {
    const tracked = items.filter((item) => this.#itemsByAge.has(item));
    for (const item of tracked) this.#untrack(item);
    await Promise.all(tracked.map((item) => deleteKey(this.#store, keyOfItem(item))));
  }

  /** Removes every item below an id that is not metadata. */
  async removeChunksBelow(id: string): Promise<void> {
    await this.discover(id);
    const itemsBelow = [...this.#itemsByAge].filter((item) => item.id.startsWith(`${id}/`));
    await this.remove(itemsBelow.filter((item) => !isMetadataKey(item.id)));
  }

  /** Removes every item. */
  async clear(): Promise<void> {
    await this.discover();
    await this.remove([...this.#itemsByAge]);
  }

  #isTracked(id: string, key: string): boolean {
    return this.itemsOf(id).some((item) => keyOfItem(item) === key);
  }

  #track(item: CacheItem): void {
    this.#itemsByAge.add(item);
    this.#itemsById.set(item.id, [...this.itemsOf(item.id), item]);
    this.#usedBytes += costOf(item);
  }

  #untrack(item: CacheItem): void {
    this.#itemsByAge.delete(item);
    const others = this.itemsOf(item.id).filter((other) => other !== item);
    if (others.length > 0) this.#itemsById.set(item.id, others);
    else this.#itemsById.delete(item.id);
    this.#usedBytes -= costOf(item);
  }

  /** The oldest go first, but metadata goes last, as no chunk can be read offline without it. */
  *#evictionOrder(): Iterable<CacheItem> {
    for (const item of this.#itemsByAge) {
      if (!isMetadataKey(item.id)) yield item;
    }
    for (const item of this.#itemsByAge) {
      if (isMetadataKey(item.id)) yield item;
    }
  }

  async #evictExcess(): Promise<void> {
    let excessBytes = this.#usedBytes - this.#maxBytes;
    if (excessBytes <= 0) return;
    const evicted: CacheItem[] = [];
    for (const item of this.#evictionOrder()) {
      evicted.push(item);
      excessBytes -= costOf(item);
      if (excessBytes <= 0) break;
    }
    await this.remove(evicted);
  }
}
