// zarrita's store over HTTP, on top of the library's.
import { FetchStore as LibraryFetchStore, type ReadOptions, type Store } from "../api/index.js";
import { withRangeCoalescing } from "./extensions/coalescing.js";
import { withOverrides } from "./extensions/proxy.js";
import type { AbsolutePath, AsyncReadable, RangeQuery } from "./types/stores.js";

/** How a `FetchStore` makes its requests. */
export interface FetchStoreOptions {
  /** Makes each request, in place of the global `fetch`. */
  fetch?: (request: Request) => Promise<Response>;
  /** Applies to every request. */
  overrides?: RequestInit;
  /** It has no effect, because the store finds out for itself how to ask for a suffix. */
  useSuffixRequest?: boolean;
}

/** Whether a request's options hold more than the library's own stores understand. */
export function hasOwnOptions(options: object | undefined): options is object {
  for (const [name, value] of Object.entries(options ?? {})) {
    if (name !== "signal" && name !== "fresh" && value !== undefined) return true;
  }
  return false;
}

/** Tiles that share a larger request would all have to wait for the last of them. */
const MOST_JOINED_BYTES = 1 << 20;

/**
 * The store as the library is to use it. A viewer asks for each chunk of a shard in a call of its
 * own, so the ranges of calls that are made together are joined.
 */
function forLibrary(store: LibraryFetchStore): Store {
  const joining = withRangeCoalescing(store, { mostBytes: MOST_JOINED_BYTES });
  return withOverrides(store, { getRange: joining.getRange, set: undefined, delete: undefined });
}

interface Opened {
  address: string;
  store: LibraryFetchStore;
  forLibrary: Store;
}

/** The request with these settings. Its own headers, such as `Range`, and its signal stay. */
function withSettings(request: Request, settings: RequestInit[]): Request {
  const headers = new Headers();
  for (const source of [...settings, request]) {
    new Headers(source.headers).forEach((value, name) => {
      headers.set(name, value);
    });
  }
  const { method, signal } = request;
  return new Request(request, Object.assign({}, ...settings, { method, headers, signal }));
}

/**
 * A read-only store over HTTP. Only "not found" counts as a missing key.
 *
 * @example
 * const array = await zarr.open(new zarr.FetchStore("https://example.org/data.zarr"));
 */
export class FetchStore implements AsyncReadable<RequestInit> {
  url: string | URL;
  readonly #options: FetchStoreOptions;
  #opened: Opened | undefined;

  constructor(url: string | URL, options: FetchStoreOptions = {}) {
    this.url = url;
    this.#options = options;
  }

  #open(settingsOfCall: RequestInit = {}): LibraryFetchStore {
    const { fetch: handler, overrides = {} } = this.#options;
    const settings = [overrides, settingsOfCall].filter(hasOwnOptions);
    if (settings.length === 0) return new LibraryFetchStore(this.url, { fetch: handler });
    return new LibraryFetchStore(this.url, {
      fetch: (request) => (handler ?? fetch)(withSettings(request, settings)),
    });
  }

  /** It is opened again if `url` has been changed. */
  get #current(): Opened {
    const address = String(this.url);
    if (this.#opened?.address !== address) {
      const store = this.#open();
      this.#opened = { address, store, forLibrary: forLibrary(store) };
    }
    return this.#opened;
  }

  /**
   * The library's store that reads just as this one does. There is none if a subclass or its owner
   * has replaced a method.
   * @internal
   */
  static unwrap(store: object): Store | undefined {
    if (!(#options in store) || store.#options.overrides?.signal) return undefined;
    const { get, getRange } = FetchStore.prototype;
    return store.get === get && store.getRange === getRange ? store.#current.forLibrary : undefined;
  }

  #storeFor(options: RequestInit): LibraryFetchStore {
    return hasOwnOptions(options) ? this.#open(options) : this.#current.store;
  }

  #readOptions({ signal, fresh }: RequestInit & { fresh?: boolean }): ReadOptions {
    return { signal: signal ?? this.#options.overrides?.signal ?? undefined, fresh };
  }

  /** The bytes of a key, or undefined if it does not exist. */
  async get(key: AbsolutePath, options: RequestInit = {}): Promise<Uint8Array | undefined> {
    return this.#storeFor(options).get(key, this.#readOptions(options));
  }

  /** Some of the bytes of a key, or undefined if it does not exist. */
  async getRange(
    key: AbsolutePath,
    range: RangeQuery,
    options: RequestInit = {},
  ): Promise<Uint8Array | undefined> {
    return this.#storeFor(options).getRange(key, range, this.#readOptions(options));
  }
}
