import { ZarrError } from "../../base/errors.js";
import { once } from "../../base/once.js";
import { parseSize, type Size } from "../../base/settings.js";
import type { ReadThroughCache } from "../../stores/cached/read-through.js";
import {
  type Capabilities,
  capabilitiesOf,
  DECLARE_CAPABILITIES,
} from "../../stores/capabilities.js";
import {
  type ByteRange,
  canList,
  type ListOptions,
  type ReadOptions,
  type Store,
} from "../../stores/store.js";

/** The options of a `CachedStore`. */
export interface CachedStoreOptions {
  /**
   * The most that the cache may hold. The default is 256 MB. When it is full, the least recently
   * used chunks are removed.
   */
  maxBytes?: Size;
  /**
   * Keeps this data apart from other data in the same cache store. By default the store's URL does
   * that, query included. Give a name if the query is a token that changes, or if there is no URL.
   */
  name?: string;
}

/**
 * Wraps `store` and keeps a copy of what is read from it in `cacheStore`, so that data which has
 * been read once is quick to read again, also offline.
 *
 * Metadata is fetched afresh whenever `store` can be reached. Chunks come from the cache until
 * their array's metadata changes. The optional methods, such as `set` and `list`, exist only if
 * `store` has them.
 *
 * @example
 * const cache = new zarr.IndexedDBStore("cache");
 * const store = new zarr.CachedStore(new zarr.FetchStore(url), cache, { maxBytes: "1GB" });
 */
export class CachedStore implements Store {
  /** Loads the code for caching and opens the cache, on first use. */
  readonly #openCache: () => Promise<ReadThroughCache>;
  readonly #store: Store;
  // Each of these exists if `store` has it.
  readonly list?: Store["list"];
  readonly set?: Store["set"];
  readonly delete?: Store["delete"];
  readonly setIf?: Store["setIf"];
  readonly lock?: Store["lock"];
  readonly locate?: Store["locate"];
  readonly parent?: Store["parent"];

  constructor(
    store: Store,
    cacheStore: Store,
    { maxBytes = "256MB", name }: CachedStoreOptions = {},
  ) {
    const cacheOptions = { maxBytes: parseSize(maxBytes, "maxBytes"), name };
    if (!store?.get || !cacheStore?.set || !cacheStore.delete || !canList(cacheStore)) {
      throw new ZarrError(
        "INVALID_VALUE",
        "a CachedStore needs a store, and a store for the cache that has set, delete and list",
      );
    }
    this.#openCache = once(async () => {
      const { ReadThroughCache } = await import("../../stores/cached/read-through.js");
      return ReadThroughCache.open(store, cacheStore, cacheOptions);
    });
    this.#store = store;
    if (canList(store)) this.list = (prefix, options) => this.#list(prefix, options);
    this.set = this.#wrapWrite(store.set?.bind(store));
    this.delete = this.#wrapWrite(store.delete?.bind(store));
    this.setIf = this.#wrapWrite(store.setIf?.bind(store));
    this.lock = store.lock?.bind(store);
    this.locate = store.locate?.bind(store);
    this.parent = store.parent?.bind(store);
  }

  /** @internal */
  [DECLARE_CAPABILITIES](): Capabilities {
    const inner = capabilitiesOf(this.#store);
    const forget = async (keys: string[]): Promise<void> => {
      await inner.forget?.(keys);
      const cache = await this.#openCache();
      for (const key of keys) await cache.write(key, () => {});
    };
    const { root, backingFiles, requiresConditions } = inner;
    return { root, backingFiles, requiresConditions, forget };
  }

  /** Reads the bytes of a key. The result is undefined if the key does not exist. */
  async get(key: string, options?: ReadOptions): Promise<Uint8Array | undefined> {
    const cache = await this.#openCache();
    return cache.read(key, undefined, options);
  }

  /** Reads a range of a key's bytes. The result is undefined if the key does not exist. */
  async getRange(
    key: string,
    range: ByteRange,
    options?: ReadOptions,
  ): Promise<Uint8Array | undefined> {
    const cache = await this.#openCache();
    return cache.read(key, range, options);
  }

  /** Empties the cache. Call it if another program has rewritten chunks in the original store. */
  async clear(): Promise<void> {
    const cache = await this.#openCache();
    await cache.clear();
  }

  async #list(prefix: string, options?: ListOptions): Promise<string[]> {
    const cache = await this.#openCache();
    return cache.list(prefix, options);
  }

  /** Wraps a writing method of the store, if it has it, so that the key leaves the cache. */
  #wrapWrite<Args extends unknown[], Result>(
    write: ((key: string, ...args: Args) => Result) | undefined,
  ): ((key: string, ...args: Args) => Promise<Awaited<Result>>) | undefined {
    if (!write) return undefined;
    return async (key, ...args): Promise<Awaited<Result>> => {
      const cache = await this.#openCache();
      return cache.write(key, () => write(key, ...args));
    };
  }
}
