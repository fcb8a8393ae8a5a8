// Turns the keys, ranges and listings of a store into HTTP replies.
import type { Stats } from "node:fs";
import { realpath, stat } from "node:fs/promises";
import { join, sep } from "node:path";
import { FileSystemStore, type Store, ZarrError } from "../api/index.js";

/** What the server sends back. */
export interface Reply {
  status: number;
  headers?: Record<string, string>;
  body?: Uint8Array | string;
}

/** A `Range` header: from `first` to `last` inclusive or to the end, or else a suffix. */
type RequestedRange = { first: number; last?: number } | { suffixLength: number };

interface Span {
  offset: number;
  length: number;
}

/** The reply for a key that does not exist. */
export const NOT_FOUND: Reply = { status: 404 };

/** Returns undefined for no header, and for one that is not a single range of bytes. */
function parseRange(header: string | undefined): RequestedRange | undefined {
  const [, first, last] = /^bytes=(\d*)-(\d*)$/.exec(header ?? "") ?? [];
  if (first) return { first: Number(first), last: last ? Number(last) : undefined };
  return last ? { suffixLength: Number(last) } : undefined;
}

function hasBothEnds(range: RequestedRange): boolean {
  return "first" in range && range.last !== undefined;
}

/** The part of an object that a range asks for. Its length is 0 if the range lies outside. */
function spanOf(range: RequestedRange, objectSize: number): Span {
  if ("suffixLength" in range) {
    const length = Math.min(range.suffixLength, objectSize);
    return { offset: objectSize - length, length };
  }
  const end = Math.min((range.last ?? Infinity) + 1, objectSize);
  return { offset: range.first, length: Math.max(end - range.first, 0) };
}

/** Any failure but absence is thrown, since an absent key would read as fill values. */
async function realPathIfPresent(path: string): Promise<string | undefined> {
  try {
    return await realpath(path);
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    if (code === "ENOENT" || code === "ENOTDIR") return undefined;
    throw error;
  }
}

/**
 * The status of a key's file, or undefined if there is none. A link that leads out of the store is
 * an error, since an absent key would read as fill values.
 */
async function statInside({ root }: FileSystemStore, key: string): Promise<Stats | undefined> {
  const [realFile, realRoot] = await Promise.all([
    realPathIfPresent(join(root, key)),
    realPathIfPresent(root),
  ]);
  if (!realFile || !realRoot) return undefined;
  const rootPrefix = realRoot.endsWith(sep) ? realRoot : realRoot + sep;
  if (realFile !== realRoot && !realFile.startsWith(rootPrefix)) {
    throw new ZarrError("READ_ONLY", `${key} is a link that leads out of the store`);
  }
  return stat(realFile);
}

/** The reply for bytes that start at `offset`. No bytes means that the range lay outside. */
function rangeReply(body: Uint8Array, offset: number, objectSize: number | undefined): Reply {
  if (body.length > 0) {
    const contentRange = `bytes ${offset}-${offset + body.length - 1}/${objectSize ?? "*"}`;
    return { status: 206, body, headers: { "content-range": contentRange } };
  }
  if (objectSize === undefined) return { status: 416 };
  return { status: 416, headers: { "content-range": `bytes */${objectSize}` } };
}

/** Replies with the bytes of a key, or with those that a `Range` header asks for. */
export async function serveKey(store: Store, key: string, rangeHeader?: string): Promise<Reply> {
  let fileSize: number | undefined;
  if (store instanceof FileSystemStore) {
    const file = await statInside(store, key);
    if (!file?.isFile()) return NOT_FOUND;
    fileSize = file.size;
  }
  const range = parseRange(rangeHeader);
  // Only a file's size is known beforehand. Without it, only a closed range can be passed on.
  if (range && store.getRange && (fileSize !== undefined || hasBothEnds(range))) {
    const span = spanOf(range, fileSize ?? Infinity);
    const body = span.length > 0 ? await store.getRange(key, span) : new Uint8Array();
    return body ? rangeReply(body, span.offset, fileSize) : NOT_FOUND;
  }
  const whole = await store.get(key);
  if (!whole) return NOT_FOUND;
  if (!range) return { status: 200, body: whole };
  const { offset, length } = spanOf(range, whole.length);
  return rangeReply(whole.subarray(offset, offset + length), offset, whole.length);
}

/** Replies with a JSON list of the keys and folders right below `prefix`. Folders end in `/`. */
export async function serveListing(
  store: Store,
  prefix: string,
  { allowIncomplete }: { allowIncomplete: boolean },
): Promise<Reply> {
  // This throws if the folder is a link that leads out of the store.
  if (store instanceof FileSystemStore) await statInside(store, prefix);
  const keys = (await store.list?.(prefix, { shallow: true, allowIncomplete })) ?? [];
  const children = new Set<string>();
  for await (const key of keys) {
    // A store may list deeper than it was asked to.
    const nextSlash = key.indexOf("/", prefix.length);
    children.add(nextSlash < 0 ? key : key.slice(0, nextSlash + 1));
  }
  return {
    status: 200,
    body: JSON.stringify([...children]),
    headers: { "content-type": "application/json" },
  };
}
