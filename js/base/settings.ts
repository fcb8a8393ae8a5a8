// The settings of the whole program, and the checks of arguments that resemble them.
import { show, ZarrError } from "./errors.js";
import { isMetadataKey } from "./metadata-files.js";

/** An amount of memory: a number of bytes, or a string such as `"256MB"` or `"1.5 GiB"`. */
export type Size = number | string;

/**
 * Upper limits that keep a damaged or very large store from using up memory. Going past one fails
 * with `LIMIT_EXCEEDED`. Change them with `configure`. docs/errors.md says how far each can be
 * raised.
 */
export interface Limits {
  /** The largest result of one read. The default is 4 GiB. */
  maxResultBytes?: Size;
  /**
   * The largest decoded chunk, shard index or inflated zip entry. The default is just under 2 GiB.
   */
  maxChunkBytes?: Size;
  /** The largest element, such as a record or a fixed-length string. The default is 64 MiB. */
  maxElementBytes?: Size;
  /** The largest metadata file. The default is 128 MiB. */
  maxMetadataBytes?: Size;
  /** How deeply the JSON of a metadata file may nest. The default is 128. */
  maxMetadataDepth?: number;
  /** The most axes that an array may have. The default is 64. */
  maxRank?: number;
  /** How deeply records may nest inside each other. The default is 32. */
  maxRecordDepth?: number;
  /** The most entries that a zip may have. The default is 5 million. */
  maxZipEntries?: number;
}

/** The settings that `configure` changes. They apply to the whole program. */
export interface Configuration {
  /**
   * How many worker threads decode, encode and compute. With 0, the calling thread does all the
   * work. The default depends on the number of cores, and is at most 8.
   */
  workers?: number;
  /**
   * How many requests to stores may be in flight at once. Reads and writes share this limit. The
   * default is 32.
   */
  concurrency?: number;
  /** The limits to change. Those that are left out keep their values. */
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
