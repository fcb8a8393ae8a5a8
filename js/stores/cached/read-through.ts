// Decides when a CachedStore asks its store, and when its cache.
import { sameBytes } from "../../base/bytes.js";
import { hasCode, PerhapsAbsent, ZarrError } from "../../base/errors.js";
import { isMetadataKey } from "../../base/metadata-files.js";
import { decodeUtf8, encodeUtf8 } from "../../base/text.js";
import { capabilitiesOf } from "../capabilities.js";
import {
  type ByteRange,
  type ListOptions,
  listKeys,
  type ReadOptions,
  type Store,
  sliceRange,
  type Version,
} from "../store.js";
import { ItemCache } from "./item-cache.js";
import { type CacheItem, offsetOfSlot, SLOT, slotOfRange } from "./items.js";

/** What a read found. It has no bytes if the key does not exist. */
interface ReadResult {
  bytes?: Uint8Array;
  version?: Version;
}

/**
 * The version of cached bytes that came without one. It differs from what a store without versions
 * reports, so that cached and fetched ranges are never combined.
 */
const UNVERSIONED: Version = { tag: "cached", strong: false };

const FNV_OFFSET_BASIS = 0xcbf29ce484222325n;
const FNV_PRIME = 0x100000001b3n;

/** The 64-bit FNV-1a hash, in base 36. */
function hashText(text: string): string {
  let hash = FNV_OFFSET_BASIS;
  for (const character of text) {
    hash = BigInt.asUintN(64, (hash ^ BigInt(character.charCodeAt(0))) * FNV_PRIME);
  }
  return hash.toString(36);
}

/** A URL's query may choose the data, so it names the data. It is hashed, as it may be a secret. */
function defaultName(store: Store): string {
  const { query } = capabilitiesOf(store);
  return query ? hashText(query) : "";
}

/**
 * Where a range of a key lies in an item, or undefined if the item does not hold it. In both
 * places, a range that is undefined stands for all the bytes.
 */
function findInItem(
  item: CacheItem,
  range: ByteRange | undefined,
): { rangeInItem?: ByteRange } | undefined {
  if (item.slot === SLOT.whole || item.slot === SLOT.absent) return { rangeInItem: range };
  if (!range) return undefined;
  if (item.slot === slotOfRange(range)) return {};
  const itemOffset = offsetOfSlot(item.slot);
  if (itemOffset === undefined || !("offset" in range)) return undefined;
  const offset = range.offset - itemOffset;
  const isInside = offset >= 0 && offset + range.length <= item.size;
  return isInside ? { rangeInItem: { offset, length: range.length } } : undefined;
}

function slotOfResult({ bytes }: ReadResult, range: ByteRange | undefined): string {
  if (!bytes) return SLOT.absent;
  return range ? slotOfRange(range) : SLOT.whole;
}

/** Reads a range, or with none the whole key, and takes note of the version that is reported. */
async function readWithVersion(
  store: Store,
  key: string,
  range: ByteRange | undefined,
  options: ReadOptions,
): Promise<ReadResult> {
  let version: Version | undefined;
  const onVersion = (reported: Version): void => {
    version = reported;
  };
  const bytes = range
    ? await store.getRange?.(key, range, { ...options, onVersion })
    : await store.get(key, { ...options, onVersion });
  return { bytes: bytes ?? undefined, version };
}

/**
 * A store with a cache in front of it. Chunks come from the cache if they can. Metadata comes from
 * the store, and from the cache only if the store cannot be reached.
 */
export class ReadThroughCache {
  readonly #store: Store;
  readonly #cache: ItemCache;
  readonly #name: string;
  /** Counts the starts and ends of writes, so that a read that overlaps one is not kept. */
  #writeEvents = 0;
  /** Counts the times that chunks were dropped, so that a chunk read meanwhile is not kept. */
  #invalidations = 0;

  private constructor(store: Store, cache: ItemCache, name: string) {
    this.#store = store;
    this.#cache = cache;
    this.#name = name;
  }

  /** `name` tells this data from other data in the same cache store. */
  static async open(
    store: Store,
    cacheStore: Store,
    { maxBytes, name = defaultName(store) }: { maxBytes: number; name?: string },
  ): Promise<ReadThroughCache> {
    return new ReadThroughCache(store, await ItemCache.open(cacheStore, maxBytes), name);
  }

  /** Reads a range, or with none the whole key. Returns undefined if the key does not exist. */
  async read(
    key: string,
    range: ByteRange | undefined,
    options: ReadOptions = {},
  ): Promise<Uint8Array | undefined> {
    if (options.fresh) return this.#fetchAndKeep(key, range, options);
    let cached: ReadResult | undefined;
    if (isMetadataKey(key)) {
      try {
        return await this.#fetchAndKeep(key, range, options);
      } catch (error) {
        if (options.signal?.aborted) throw error;
        cached = await this.#readMetadataOffline(key, range, error);
      }
    } else {
      cached = await this.#readCached(key, range);
      if (!cached) return this.#fetchAndKeep(key, range, options);
    }
    if (cached.version) options.onVersion?.(cached.version);
    return cached.bytes;
  }

  /** The keys below `prefix` whose bytes are in the cache, but for metadata. */
  #cachedChunkKeys(prefix: string): string[] {
    const folderId = this.#idOf(prefix);
    return this.#cache
      .itemsBelow(folderId)
      .filter(({ size }) => size > 0)
      .map(({ id }) => prefix + id.slice(folderId.length))
      .filter((key) => !isMetadataKey(key));
  }

  /** Lists the store. Shallow and limited listings are kept, so that they also work offline. */
  async list(prefix: string, options: ListOptions = {}): Promise<string[]> {
    const { shallow, limit } = options;
    if (!shallow && !limit) return listKeys(this.#store, prefix, options);
    // A part of a listing must not pass for the whole.
    const kind = limit ? "sample" : "list";
    const id = `${options.allowIncomplete ? "index" : kind} ${this.#idOf(prefix)}`;
    let keys: string[];
    try {
      keys = await listKeys(this.#store, prefix, options);
    } catch (error) {
      const [item] = this.#cache.itemsOf(id);
      if (options.signal?.aborted) throw error;
      const keptListing = item && (await this.#cache.read(item));
      if (keptListing) return JSON.parse(decodeUtf8(keptListing));
      // A folder index is kept only of a store that cannot list, and its caller must hear that.
      if (this.#cache.itemsOf(`index ${this.#idOf(prefix)}`).length > 0) {
        throw new ZarrError("UNSUPPORTED", "the store does not list its keys", { cause: error });
      }
      const cachedKeys = limit ? this.#cachedChunkKeys(prefix) : [];
      if (cachedKeys.length === 0) throw error;
      return cachedKeys;
    }
    const listing = encodeUtf8(JSON.stringify(keys));
    await this.#cache.put({ id, slot: SLOT.whole, size: listing.length }, listing);
    return keys;
  }

  /** Runs a change to a key of the store, and drops what the cache holds of that key. */
  async write<T>(key: string, change: () => T): Promise<Awaited<T>> {
    // It is dropped before as well, in case this program ends as soon as the write lands.
    await this.#dropWrittenKey(key);
    try {
      return await change();
    } finally {
      await this.#dropWrittenKey(key);
    }
  }

  /** Empties the cache. */
  clear(): Promise<void> {
    this.#invalidations++;
    return this.#cache.clear();
  }

  #idOf(key: string): string {
    return this.#name + (this.#store.locate?.(key) ?? key);
  }

  /** Returns undefined if the cache cannot answer. */
  async #readCached(key: string, range: ByteRange | undefined): Promise<ReadResult | undefined> {
    for (const item of this.#cache.itemsOf(this.#idOf(key))) {
      const found = findInItem(item, range);
      if (!found) continue;
      const itemBytes = await this.#cache.read(item);
      if (!itemBytes) continue;
      if (item.slot === SLOT.absent) return {};
      const bytes = found.rangeInItem ? sliceRange(itemBytes, found.rangeInItem) : itemBytes;
      return { bytes, version: item.version ?? UNVERSIONED };
    }
    return undefined;
  }

  /** Reads from the store, and puts the result in the cache in place of what it outdates. */
  async #fetchAndKeep(
    key: string,
    range: ByteRange | undefined,
    options: ReadOptions,
  ): Promise<Uint8Array | undefined> {
    const id = this.#idOf(key);
    const writeEventsBefore = this.#writeEvents;
    const invalidationsBefore = this.#invalidations;
    // A store that has no ranges gives the whole key.
    const fetchedRange = this.#store.getRange ? range : undefined;
    const result = await readWithVersion(this.#store, key, fetchedRange, options);
    const { bytes, version } = result;
    if (version) options.onVersion?.(version);
    if (isMetadataKey(key) && !fetchedRange) await this.#dropChunksIfChanged(key, bytes);

    let outdated = this.#cache.itemsOf(id);
    // Other ranges of the same version are still good.
    if (bytes && fetchedRange) {
      outdated = outdated.filter((item) => item.version?.tag !== version?.tag);
    }
    await this.#cache.remove(outdated);

    const overlappedWrite = this.#writeEvents !== writeEventsBefore;
    const wasInvalidated = this.#invalidations !== invalidationsBefore && !isMetadataKey(key);
    if (!overlappedWrite && !wasInvalidated) {
      const slot = slotOfResult(result, fetchedRange);
      const content = bytes ?? new Uint8Array();
      await this.#cache.put({ id, slot, size: content.length, version }, content);
    }
    return bytes && range && !fetchedRange ? sliceRange(bytes, range) : bytes;
  }

  /** An append or an overwrite shows in the metadata, and may have changed any chunk below it. */
  async #dropChunksIfChanged(metadataKey: string, bytes: Uint8Array | undefined): Promise<void> {
    const cached = await this.#readCached(metadataKey, undefined);
    if (!cached || sameBytes(cached.bytes, bytes)) return;
    this.#invalidations++;
    const folderId = this.#idOf(metadataKey).replace(/\/[^/]*$/, "");
    await this.#cache.removeChunksBelow(folderId);
  }

  /** Answers from the cache for metadata that the store failed to give, or else throws. */
  async #readMetadataOffline(
    key: string,
    range: ByteRange | undefined,
    error: unknown,
  ): Promise<ReadResult> {
    // NOT_FOUND means that the server did answer, so this is not being offline.
    if (!hasCode(error, "NOT_FOUND")) {
      const cached = await this.#readCached(key, range);
      if (cached) return cached;
    }
    const id = this.#idOf(key);
    if (error instanceof PerhapsAbsent) {
      await this.#cache.put({ id, slot: SLOT.perhapsAbsent, size: 0 }, new Uint8Array());
      throw error;
    }
    // Offline, a key that the server used to hide is as doubtful as it was, and no worse.
    if (this.#cache.itemsOf(id).some((item) => item.slot === SLOT.perhapsAbsent)) {
      throw new PerhapsAbsent("STORE_FAILED", (error as Error).message, { cause: error });
    }
    throw error;
  }

  async #dropWrittenKey(key: string): Promise<void> {
    this.#writeEvents++;
    const id = this.#idOf(key);
    await this.#cache.discover(id);
    await this.#cache.remove(this.#cache.itemsOf(id));
  }
}
