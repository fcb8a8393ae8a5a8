// What a store is, and helpers for writing one.

import { hasCode } from "../base/errors.js";
import { isA } from "../base/realms.js";

/**
 * `length` bytes from `offset`, or the last `suffixLength`. A range that runs past the end gives
 * what there is.
 */
export type ByteRange = { offset: number; length: number } | { suffixLength: number };

/** Tells one content of a key from another. */
export interface Version {
  tag: string;
  /** Whether every change gives a new tag, as with a strong ETag but not with a date. */
  strong: boolean;
}

/** What a key held when it was read. */
export interface VersionedBytes {
  bytes: Uint8Array;
  version?: Version;
}

export interface StoreOptions {
  signal?: AbortSignal;
}

export interface ReadOptions extends StoreOptions {
  /** A store that knows the version of the bytes it returns reports it here. */
  onVersion?: (version: Version) => void;
  /** The bytes are about to be changed and written back, so they must not come from a cache. */
  fresh?: boolean;
}

/** A link that leads in a circle or to nothing, or a pipe, socket or device. */
export type UnreadableEntry = "loop" | "dangling" | "special";

export interface ListOptions extends StoreOptions {
  /** Only the first level is needed: the store may give each folder once, with a trailing `/`. */
  shallow?: boolean;
  /**
   * With `shallow`: a listing that may leave keys out will do, such as a web server's folder index.
   * The caller takes no key to be absent because it is not listed.
   */
  allowIncomplete?: boolean;
  /** Includes the keys behind symbolic links, but for links that lead in a circle. */
  followLinks?: boolean;
  /** Any this many keys are enough: the store may stop there. */
  limit?: number;
  /**
   * With `followLinks`, is told of each entry that has no bytes to read.
   * @internal
   */
  onUnreadable?(key: string, kind: UnreadableEntry): void;
}

export interface LockOptions extends StoreOptions {
  /** Other shared holders are allowed. A store may treat it as exclusive. */
  shared?: boolean;
}

export type MaybePromise<T> = T | Promise<T>;

/**
 * Keys and their bytes. Keys start with `/`. Only `get` is required, so a `Map` and zarrita's
 * stores are stores. Buffers that a store returns are never changed.
 */
export interface Store {
  /** Undefined only if the key does not exist. Any other failure must throw. */
  get(key: string, options?: ReadOptions): MaybePromise<Uint8Array | undefined>;
  getRange?(
    key: string,
    range: ByteRange,
    options?: ReadOptions,
  ): MaybePromise<Uint8Array | undefined>;
  /** Replaces the key's bytes, all at once. */
  set?(key: string, bytes: Uint8Array, options?: StoreOptions): unknown;
  /** For a key that does not exist, it does nothing, or throws an error whose `code` is ENOENT. */
  delete?(key: string, options?: StoreOptions): unknown;
  /** The keys that start with `prefix`, which starts and ends with `/`. */
  list?(
    prefix: string,
    options?: ListOptions,
  ): MaybePromise<Iterable<string>> | AsyncIterable<string>;
  /** Runs `task` while holding a lock on the key against other programs. */
  lock?<T>(key: string, task: () => Promise<T>, options?: LockOptions): Promise<T>;
  /**
   * Sets the key, or with null deletes it, only if its version's tag is `expected` (null: only if
   * it does not exist). Returns false if it is not.
   */
  setIf?(
    key: string,
    bytes: Uint8Array | null,
    expected: string | null,
    options?: StoreOptions,
  ): MaybePromise<boolean>;
  /**
   * A URL for the key. Two stores on the same data share locks and caches by it, and errors name
   * the key by it.
   */
  locate?(key: string): string;
  /**
   * The store one folder up and this one's name in it. Consolidated metadata there may need
   * updating.
   */
  parent?(): [Store, string] | undefined;
}

/** The range of a whole object. */
export const ALL: ByteRange = { offset: 0, length: Infinity };

/** The start and end of a range in an object of `size` bytes. */
export function bounds(range: ByteRange, size: number): [start: number, end: number] {
  if ("suffixLength" in range) return [Math.max(size - range.suffixLength, 0), size];
  return [Math.min(range.offset, size), Math.min(range.offset + range.length, size)];
}

export function sliceRange(bytes: Uint8Array, range: ByteRange): Uint8Array {
  return bytes.subarray(...bounds(range, bytes.length));
}

export async function readBlob(blob: Blob, range: ByteRange): Promise<Uint8Array> {
  return new Uint8Array(await blob.slice(...bounds(range, blob.size)).arrayBuffer());
}

/** Deletes a key, which need not exist. A store that just calls `unlink` throws if it does not. */
export async function deleteKey(store: Store, key: string, options?: StoreOptions): Promise<void> {
  try {
    await store.delete?.(key, options);
  } catch (error) {
    if (!hasCode(error, "ENOENT")) throw error;
  }
}

/** A plain `Map` has no `list`, but has its keys. */
export function canList(store: Store): boolean {
  return Boolean(store.list) || isA(store, "Map");
}

/** The keys that start with `prefix`, of a store that `canList`. */
export async function listKeys(
  store: Store,
  prefix: string,
  options?: ListOptions,
): Promise<string[]> {
  const listed = store.list
    ? await store.list(prefix, options)
    : (store as unknown as Map<string, Uint8Array>).keys();
  const keys: string[] = [];
  if (Symbol.iterator in listed) {
    // Awaiting each key of a large Map would be slow.
    for (const key of listed) keys.push(key);
  } else {
    for await (const key of listed) {
      if (keys.push(key) === options?.limit) break;
    }
  }
  // Icechunk's store lists its keys without the slash that its `get` takes.
  const withSlash = store.list ? keys.map((key) => (key[0] === "/" ? key : `/${key}`)) : keys;
  return withSlash.filter((key) => key.startsWith(prefix));
}

/** Like `listKeys`, but as the store gives them, for a caller that may stop before the end. */
export async function streamKeys(
  store: Store,
  prefix: string,
  options: ListOptions,
): Promise<Iterable<string> | AsyncIterable<string>> {
  return store.list?.(prefix, options) ?? listKeys(store, prefix);
}
