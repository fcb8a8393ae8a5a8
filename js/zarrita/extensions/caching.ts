// A store extension that remembers what has been read.
import type { AbsolutePath, AsyncReadable, RangeQuery } from "../types/stores.js";
import { noticingWrites, withOverrides } from "./proxy.js";

/** Holds the answers, as a `Map` or an LRU cache does. Undefined is kept for a missing key. */
export interface ByteCache {
  has(key: string): boolean;
  get(key: string): Uint8Array | undefined;
  set(key: string, value: Uint8Array | undefined): void;
}

/** Gives the key under which to keep the answer to a request, or undefined not to keep it. */
export type CacheKeyFor = (path: AbsolutePath, range?: RangeQuery) => string | undefined;

type Answer = Promise<Uint8Array | undefined>;

/** These are zarrita's keys, so that a cache which outlives a program stays of use. */
function defaultKeyFor(path: AbsolutePath, range?: RangeQuery): string {
  if (!range) return path;
  if ("suffixLength" in range) return `${path}\0s:${range.suffixLength}`;
  return `${path}\0r:${range.offset}:${range.length}`;
}

/**
 * Wraps a store so that it makes each request once. By default it keeps everything in a `Map`.
 *
 * @example
 * const store = zarr.withByteCaching(new zarr.FetchStore(url), { cache: new QuickLRU(limits) });
 */
export function withByteCaching<Store extends AsyncReadable>(
  store: Store,
  { cache = new Map(), keyFor = defaultKeyFor }: { cache?: ByteCache; keyFor?: CacheKeyFor } = {},
): Store {
  // A cache has no way to delete. So for each path that has been written, this holds the cache
  // keys that have been filled since, and only those are believed.
  const filledSinceWrite = new Map<string, Set<string>>();

  async function cached(
    request: { path: AbsolutePath; range?: RangeQuery; fresh?: boolean },
    read: () => Answer,
  ): Answer {
    const key = keyFor(request.path, request.range);
    if (key === undefined) return read();
    const filled = filledSinceWrite.get(request.path);
    const isCurrent = !request.fresh && (filled?.has(key) ?? true);
    if (isCurrent && cache.has(key)) return cache.get(key);
    const bytes = await read();
    if (filledSinceWrite.get(request.path) === filled) {
      cache.set(key, bytes);
      filled?.add(key);
    }
    return bytes;
  }

  const overrides: AsyncReadable = {
    get: (path, options) => cached({ path, fresh: options?.fresh }, () => store.get(path, options)),
  };
  const getRange = store.getRange?.bind(store);
  if (getRange) {
    overrides.getRange = (path, range, options) =>
      cached({ path, range, fresh: options?.fresh }, () => getRange(path, range, options));
  }
  return withOverrides(store, {
    ...overrides,
    ...noticingWrites(store, (path) => filledSinceWrite.set(path, new Set())),
  });
}
