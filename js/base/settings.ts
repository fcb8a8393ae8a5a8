// The settings of the whole program, and the checks of arguments that resemble them.
import { show, ZarrError } from "./errors.js";
import { isMetadataKey } from "./metadata-files.js";

/** A number of bytes, or a string such as `"256MB"` or `"1.5 GiB"`. */
export type Size = number | string;

/** docs/errors.md has the defaults, and how far each can be raised. */
export interface Limits {
  /** The result of one read. */
  maxResultBytes?: Size;
  /** A decoded chunk, a shard's index, or a zip entry that has to be inflated. */
  maxChunkBytes?: Size;
  /** One element, such as a record or a string of fixed length. */
  maxElementBytes?: Size;
  /** One metadata file. */
  maxMetadataBytes?: Size;
  /** How deep the JSON of a metadata file nests. */
  maxMetadataDepth?: number;
  /** The number of an array's axes. */
  maxRank?: number;
  /** How deep records nest. */
  maxRecordDepth?: number;
  maxZipEntries?: number;
}

export interface Configuration {
  /** How many workers run tasks. 0 keeps to the calling thread. The default follows the cores. */
  workers?: number;
  /** How many requests may be in flight, shared by all reads and writes. The default is 32. */
  concurrency?: number;
  limits?: Limits;
}

interface Settings {
  workers: number | undefined;
  concurrency: number;
  /**
   * Every change replaces this object, so what was derived from it can tell that it is outdated.
   */
  limits: Readonly<Record<keyof Limits, number>>;
}

export const settings: Settings = {
  workers: undefined,
  concurrency: 32,
  limits: {
    maxMetadataDepth: 128,
    maxRank: 64,
    maxRecordDepth: 32,
    maxElementBytes: 2 ** 26,
    maxChunkBytes: 2 ** 31 - 17,
    maxResultBytes: 2 ** 32,
    maxMetadataBytes: 2 ** 27,
    maxZipEntries: 5e6,
  },
};

/** Throws if `found` is above the limit of this name. `what` says what was measured. */
export function checkLimit(what: string, found: number, name: keyof Limits): void {
  const limit = settings.limits[name];
  if (found <= limit) return;
  throw new ZarrError(
    "LIMIT_EXCEEDED",
    `${what} is ${found}, above the limit of ${limit} (limits.${name})`,
  );
}

/** Stores call this as soon as they know a size, so that an outsize metadata file is never held. */
export function checkMetadataSize(key: string, size: number): void {
  if (isMetadataKey(key)) checkLimit(`the size of ${key}`, size, "maxMetadataBytes");
}

const SIZE_PATTERN = /^(?<amount>\d+(?:\.\d+)?) *(?:(?<prefix>[kmgt])(?<binary>i)?)?b?$/i;

/** NaN if the text is not a size. */
function bytesInText(text: string): number {
  const { amount, prefix, binary } = SIZE_PATTERN.exec(text.trim())?.groups ?? {};
  const power = prefix ? "kmgt".indexOf(prefix.toLowerCase()) + 1 : 0;
  return Number(amount) * (binary ? 1024 : 1000) ** power;
}

/** A size as a whole number of bytes. `what` names the argument in the error. */
export function parseSize(size: Size, what: string): number {
  const bytes = typeof size === "number" ? size : bytesInText(String(size));
  if (bytes >= 0) return Math.floor(bytes);
  throw new ZarrError(
    "INVALID_VALUE",
    `${what} must be a number of bytes or a size such as "256MB", not ${show(size)}`,
  );
}

/**
 * Returns `value` if it is an integer of `least` or more. `what` names the argument in the error.
 */
export function wholeNumber(value: unknown, least: number, what: string): number {
  if (Number.isSafeInteger(value) && (value as number) >= least) return value as number;
  throw new ZarrError(
    "INVALID_VALUE",
    `${what} must be a whole number of ${least} or more, not ${show(value)}`,
  );
}

function withLimits(given: Limits): Settings["limits"] {
  const limits = { ...settings.limits };
  for (const [name, size] of Object.entries(given)) {
    if (!Object.hasOwn(limits, name)) {
      throw new ZarrError("INVALID_VALUE", `there is no limit ${show(name)}`);
    }
    if (size !== undefined) limits[name as keyof Limits] = parseSize(size, name);
  }
  return limits;
}

/** Checks the whole configuration before it applies any of it. */
export function applySettings(configuration: Configuration): void {
  const { workers, concurrency, limits, ...others } = configuration;
  const next = { ...settings };
  if ("workers" in configuration) {
    next.workers = workers === undefined ? undefined : wholeNumber(workers, 0, "workers");
  }
  if (concurrency !== undefined) next.concurrency = wholeNumber(concurrency, 1, "concurrency");
  const [unknown] = Object.keys(others);
  if (unknown !== undefined) {
    throw new ZarrError("INVALID_VALUE", `there is no setting ${show(unknown)}`);
  }
  if (limits !== undefined) next.limits = withLimits(limits);
  Object.assign(settings, next);
}
