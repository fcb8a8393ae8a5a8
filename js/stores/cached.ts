import { ZarrError } from "../base/errors.js";
import { once } from "../base/once.js";
import { parseSize, type Size } from "../base/settings.js";
import { loadDeferred } from "../load-deferred.js";
import type { ReadThrough } from "./read-through.js";
import { type ByteRange, canList, type ReadOptions, type Store } from "./store.js";

export interface CachedStoreOptions {
  maxBytes?: Size;
  /** Tells this data from other data in the same cache store. The default follows the URL's query. */
  name?: string;
}

/**
 * Keeps what is read from `store` in `cacheStore`, so that data seen once is quick and works offline.
 * Metadata is checked whenever `store` can be reached; chunks are kept until their array's metadata changes.
 *
 * @example
 * const store = new zarr.CachedStore(new zarr.FetchStore(url), new zarr.IndexedDBStore("cache"), { maxBytes: "1GB" });
 */
export class CachedStore implements Store {
  readonly #cache: () => Promise<ReadThrough>;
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
    const limit = parseSize(maxBytes, "maxBytes");
    if (!store?.get || !cacheStore?.set || !cacheStore.delete || !canList(cacheStore)) {
      throw new ZarrError(
        "INVALID_VALUE",
        "a CachedStore needs a store, and a store for the cache that has set, delete and list",
      );
    }
    const cache = once(async () =>
      (await loadDeferred()).ReadThrough.open(store, cacheStore, limit, name),
    );
    const writing = <Args extends unknown[], T>(write?: (key: string, ...args: Args) => T) =>
      write &&
      (async (key: string, ...args: Args): Promise<Awaited<T>> =>
        (await cache()).write(key, () => write.call(store, key, ...args)));
    this.#cache = cache;
    this.list = canList(store)
      ? async (prefix, options) => (await cache()).list(prefix, options)
      : undefined;
    this.set = writing(store.set);
    this.delete = writing(store.delete);
    this.setIf = writing(store.setIf);
    this.lock = store.lock?.bind(store);
    this.locate = store.locate?.bind(store);
    this.parent = store.parent?.bind(store);
  }

  async get(key: string, options?: ReadOptions): Promise<Uint8Array | undefined> {
    return (await this.#cache()).read(key, undefined, options);
  }

  async getRange(
    key: string,
    range: ByteRange,
    options?: ReadOptions,
  ): Promise<Uint8Array | undefined> {
    return (await this.#cache()).read(key, range, options);
  }

  /** Empties the cache, for when chunks have been rewritten in place by someone else. */
  async clear(): Promise<void> {
    await (await this.#cache()).drop();
  }
}
