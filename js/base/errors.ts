// The library's one error class, and helpers for writing its messages.
import { isA } from "./realms.js";

/**
 * The kind of failure that a `ZarrError` reports.
 *
 * - `NOT_FOUND`: there is no such array or group, or it has changed since it was opened.
 * - `ALREADY_EXISTS`: an array, a group or another file is in the way.
 * - `INVALID_METADATA`: a stored metadata document is not valid.
 * - `INVALID_SELECTION`: a selection is malformed, or its index, dimension or field does not exist.
 * - `INVALID_VALUE`: a value or an option cannot be used.
 * - `UNSUPPORTED`: this library, the store or the runtime lacks a feature.
 * - `CORRUPT_CHUNK`: stored bytes do not decode, have the wrong size, or fail their checksum.
 * - `LIMIT_EXCEEDED`: something is larger than a limit allows. The message names the limit.
 * - `STORE_FAILED`: the store or the network failed, or the storage quota is full.
 * - `READ_ONLY`: the store cannot be written.
 * - `UNSAFE_WRITE`: an `aligned` write covers only part of a chunk or shard, or the server could
 *   lose writes.
 */
export type ErrorCode =
  | "NOT_FOUND"
  | "ALREADY_EXISTS"
  | "INVALID_METADATA"
  | "INVALID_SELECTION"
  | "INVALID_VALUE"
  | "UNSUPPORTED"
  | "CORRUPT_CHUNK"
  | "LIMIT_EXCEEDED"
  | "STORE_FAILED"
  | "READ_ONLY"
  | "UNSAFE_WRITE";

/**
 * The error that this library throws. Its `code` says what kind of failure it is. A call that is
 * aborted rejects with the signal's reason instead.
 *
 * @example
 * const array = await zarr.openArray(url).catch((error) => {
 *   if (error.code !== "NOT_FOUND") throw error;
 * });
 */
export class ZarrError extends Error {
  override readonly name = "ZarrError";
  readonly code: ErrorCode;

  constructor(code: ErrorCode, message: string, options?: { cause?: unknown }) {
    super(message, options?.cause === undefined ? undefined : { cause: options.cause });
    this.code = code;
  }
}

/**
 * A store could not read a metadata key, in a way that on some servers only means that the key is
 * absent. Opening goes on with the other keys, and throws this only if none of them holds a node.
 */
export class PerhapsAbsent extends ZarrError {}

/**
 * Puts the place where it happened in front of a `ZarrError`'s message. Any other error, such as
 * the reason of an abort, is returned as it is.
 */
export function withContext(place: string, error: unknown): unknown {
  if (!(error instanceof ZarrError)) return error;
  return new ZarrError(error.code, `${place}: ${error.message}`, { cause: error.cause });
}

/** Whether an error of this library or of Node has one of these codes. */
export function hasCode(error: unknown, ...codes: string[]): boolean {
  const code = (error as { code?: string } | undefined)?.code;
  return code !== undefined && codes.includes(code);
}

/** Gives undefined if `promise` fails with one of these codes, and lets other failures through. */
export async function unlessCode<T>(
  promise: Promise<T>,
  ...codes: string[]
): Promise<T | undefined> {
  try {
    return await promise;
  } catch (error) {
    if (hasCode(error, ...codes)) return undefined;
    throw error;
  }
}

/** A `DOMException` inherits from `Error`, but names a class of its own. */
export function isError(value: unknown): value is Error {
  return value instanceof Error || isA(value, "Error");
}

export function messageOf(error: unknown): string {
  return isError(error) ? error.message : String(error);
}

const MOST_SHOWN_CHARACTERS = 60;
const MOST_SHOWN_ITEMS = 8;
/** Lists within lists are shown this deep, which also ends a circular one. */
const MOST_SHOWN_DEPTH = 3;

function showItems<Item>(items: Item[], showItem: (item: Item) => string): string {
  const shown = items.slice(0, MOST_SHOWN_ITEMS).map(showItem).join(", ");
  return items.length > MOST_SHOWN_ITEMS ? `${shown}, \u2026` : shown;
}

function showNested(value: unknown, depth: number): string {
  if (typeof value === "string") {
    const isLong = value.length > MOST_SHOWN_CHARACTERS;
    return JSON.stringify(isLong ? `${value.slice(0, MOST_SHOWN_CHARACTERS)}\u2026` : value);
  }
  if (typeof value === "function") return "a function";
  if (typeof value !== "object" || value === null) return String(value);
  if (Array.isArray(value)) {
    if (depth === MOST_SHOWN_DEPTH) return "[\u2026]";
    return `[${showItems(value, (item) => showNested(item, depth + 1))}]`;
  }
  const className = value.constructor?.name ?? "Object";
  if (className === "Object") return `{${showItems(Object.keys(value), show)}}`;
  return `${/^[AEIO]/.test(className) ? "an" : "a"} ${className}`;
}

/**
 * Describes any value briefly, for a message: `"text"`, `[[1, 2], [3]]`, `{"start", "end"}` or
 * `a Map`. Of an object it shows only the keys, since a value may be a secret such as a header.
 */
export function show(value: unknown): string {
  return showNested(value, 1);
}

/** Throws for an argument or a value that cannot be used. */
export function refuse(message: string): never {
  throw new ZarrError("INVALID_VALUE", message);
}
