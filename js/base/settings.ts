import { show, ZarrError } from "./errors.js";
import { isMetadataKey } from "./stores/store.js";

/** A number of bytes, or a string such as `"256MB"` or `"1.5 GiB"`. */
export type Size = number | string;

/** docs/errors.md has the defaults, and how far each can be raised. */
export interface Limits {
  /** The result of one read. */
  maxResultBytes?: Size;
  /** A decoded chunk, a shard's index, or a zip entry that has to be inflated. */
  maxChunkBytes?: Size;
  maxElementBytes?: Size;
  /** One metadata file, and how deep its JSON nests. */
  maxMetadataBytes?: Size;
  maxMetadataDepth?: number;
  maxRank?: number;
  /** How deep records nest. */
  maxRecordDepth?: number;
  maxZipEntries?: number;
}

export interface Configuration {
  /** How many workers decode and encode. 0 keeps to the calling thread. The default follows the cores. */
  workers?: number;
  /** How many requests may be in flight, shared by all reads and writes. The default is 32. */
  concurrency?: number;
  limits?: Limits;
}

export const settings = {
  workers: undefined as number | undefined,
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

/** The first five, which the core enforces; see `to_limits` in src/wasm/values.rs. */
export const coreLimits = (): number[] =>
  Object.values(settings.limits)
    .slice(0, 5)
    .map((limit) => Math.min(limit, 2 ** 32));

export function checkLimit(what: string, found: number, name: keyof Limits): void {
  const limit = settings.limits[name];
  if (found > limit)
    throw new ZarrError(
      "LIMIT_EXCEEDED",
      `${what} is ${found}, above the limit of ${limit} (limits.${name})`,
    );
}

/** Stores call it as soon as they know a size, so that an outsize metadata file is never held. */
export function checkMetadataSize(key: string, size: number): void {
  if (isMetadataKey(key)) checkLimit(`the size of ${key}`, size, "maxMetadataBytes");
}

export function parseSize(size: Size, what: string): number {
  const [, number, prefix = "", binary] =
    /^(\d+(?:\.\d+)?) *(?:([kmgt])(i)?)?b?$/i.exec(String(size).trim()) ?? [];
  const power = prefix ? "kmgt".indexOf(prefix.toLowerCase()) + 1 : 0;
  const bytes = typeof size === "number" ? size : Number(number) * (binary ? 1024 : 1000) ** power;
  if (bytes >= 0) return Math.floor(bytes);
  throw new ZarrError(
    "INVALID_VALUE",
    `${what} must be a number of bytes or a size such as "256MB", not ${show(size)}`,
  );
}

export function wholeNumber(value: unknown, least: number, what: string): number {
  if (Number.isSafeInteger(value) && (value as number) >= least) return value as number;
  throw new ZarrError(
    "INVALID_VALUE",
    `${what} must be a whole number of ${least} or more, not ${show(value)}`,
  );
}

/** Checks the whole configuration, then applies it. */
export function applySettings(configuration: Configuration): void {
  const { workers, concurrency, limits = {}, ...unknown } = configuration;
  const next = { ...settings, limits: { ...settings.limits } };
  if ("workers" in configuration)
    next.workers = workers === undefined ? undefined : wholeNumber(workers, 0, "workers");
  if (concurrency !== undefined) next.concurrency = wholeNumber(concurrency, 1, "concurrency");
  for (const name of Object.keys(unknown))
    throw new ZarrError("INVALID_VALUE", `there is no setting ${show(name)}`);
  for (const [name, size] of Object.entries(limits)) {
    if (!Object.hasOwn(next.limits, name))
      throw new ZarrError("INVALID_VALUE", `there is no limit ${show(name)}`);
    if (size !== undefined) next.limits[name as keyof Limits] = parseSize(size, name);
  }
  Object.assign(settings, next);
}
