// What a store is, and helpers for writing one.

import { hasCode } from "../base/errors.js";
import { isA } from "../base/realms.js";

/**
 * A part of a key's bytes: either `length` bytes from `offset`, or the last `suffixLength` bytes.
 * For a range that runs past the end, a store returns the bytes that exist.
 */
export type ByteRange = { offset: number; length: number } | { suffixLength: number };

/** Identifies what a key held when it was read, so that a later change can be noticed. */
export interface Version {
  /** Text that changes when the key's bytes do, such as an ETag. */
  tag: string;
  /** Whether every change is sure to give a new tag, as with a strong ETag but not with a date. */
  strong: boolean;
}

/** What a key held when it was read. */
export interface VersionedBytes {
  bytes: Uint8Array;
  version?: Version;
}

/** The options that a store's methods have in common. */
export interface StoreOptions {
  signal?: AbortSignal;
}

/**
 * The options of a store's `get` and `getRange`. A store may ignore those that do not apply to it.
 */
export interface ReadOptions extends StoreOptions {
  /** A store that knows the version of the bytes that it returns passes it to this function. */
  onVersion?: (version: Version) => void;
  /**
   * The bytes must not come from a cache, for example because they are about to be changed and
   * written back.
   */
  fresh?: boolean;
}

/** A link that leads in a circle or to nothing, or a pipe, socket or device. */
export type UnreadableEntry = "loop" | "dangling" | "special";

/** The options of a store's `list`. */
export interface ListOptions extends StoreOptions {
  /**
   * The caller needs only what lies directly in the folder. The store may then list each subfolder
   * once, with a trailing `/`, in place of the keys inside it.
   */
  shallow?: boolean;
  /**
   * Together with `shallow`, allows a listing that may leave keys out, such as a web server's
   * folder index. The caller will not assume that an unlisted key is absent.
   */
  allowIncomplete?: boolean;
  /** Includes the keys behind symbolic links, except for links that lead in a circle. */
  followLinks?: boolean;
  /** The caller needs only this many keys, and any will do. The store may stop after them. */
  limit?: number;
  /**
   * With `followLinks`, is told of each entry that has no bytes to read.
   * @internal
   */
  onUnreadable?(key: string, kind: UnreadableEntry): void;
}

/** The options of a store's `lock`. */
export interface LockOptions extends StoreOptions {
  /**
   * Lets others hold a shared lock on the key at the same time. A store may ignore this and make
   * every lock exclusive.
   */
  shared?: boolean;
}

/** A value, or a promise of one. */
export type MaybePromise<T> = T | Promise<T>;

/**
 * Where the bytes of arrays and groups are kept. A store maps keys, which start with `/`, to bytes.
 * Only `get` is required, so a `Map` and zarrita's stores work as they are. This library never
 * changes a buffer that a store returns.
 */
export interface Store {
  /**
   * Returns the key's bytes, or undefined if the key does not exist. Any other failure must throw,
   * because a missing chunk is read as the fill value.
   */
  get(key: string, options?: ReadOptions): MaybePromise<Uint8Array | undefined>;
  /** Like `get`, for part of the key's bytes. Without it, shards are always fetched whole. */
  getRange?(
    key: string,
    range: ByteRange,
    options?: ReadOptions,
  ): MaybePromise<Uint8Array | undefined>;
  /** Replaces the key's bytes, all at once. Without it, the store is read-only. */
  set?(key: string, bytes: Uint8Array, options?: StoreOptions): unknown;
  /**
   * Deletes the key. If the key does not exist, it must either do nothing or throw an error whose
   * `code` is `ENOENT`.
   */
  delete?(key: string, options?: StoreOptions): unknown;
  /** Lists the keys that start with `prefix`. The prefix starts and ends with `/`. */
  list?(
    prefix: string,
    options?: ListOptions,
  ): MaybePromise<Iterable<string>> | AsyncIterable<string>;
  /** Runs `task` while holding a lock on the key, which keeps other programs waiting. */
  lock?<T>(key: string, task: () => Promise<T>, options?: LockOptions): Promise<T>;
  /**
   * Writes the key only if the tag of its version is `expected`, and returns whether it did. If
   * `expected` is null, the key must not exist. If `bytes` is null, the key is deleted.
   */
  setIf?(
    key: string,
    bytes: Uint8Array | null,
    expected: string | null,
    options?: StoreOptions,
  ): MaybePromise<boolean>;
  /**
   * Returns a URL for the key. Error messages show it, and two stores that give the same URL share
   * their locks and cached chunks.
   */
  locate?(key: string): string;
  /**
   * Returns the store of the folder above, and this store's name in that folder. It lets a change
   * to an array update the consolidated metadata of a group outside this store.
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

/** Some stores, such as Icechunk's, list their keys without the slash that their `get` takes. */
export function withLeadingSlash(key: string): string {
  return key[0] === "/" ? key : `/${key}`;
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
  const withSlash = store.list ? keys.map(withLeadingSlash) : keys;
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
