import { show, ZarrError } from "./errors.js";

/** A number of bytes, or a string such as `"256MB"` or `"1.5 GiB"`. */
export type Size = number | string;

export interface Limits {
  /** The largest result of one read. The default is 4 GiB. */
  maxResultBytes?: Size;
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
  limits: { maxResultBytes: 2 ** 32 },
};

export function parseSize(size: Size, what: string): number {
  const [, number, prefix = "", binary] = /^(\d+(?:\.\d+)?) *(?:([kmgt])(i)?)?b?$/i.exec(String(size).trim()) ?? [];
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
  throw new ZarrError("INVALID_VALUE", `${what} must be a whole number of ${least} or more, not ${show(value)}`);
}

/** Checks the whole configuration, then applies it. */
export function applySettings(configuration: Configuration): void {
  const { workers, concurrency, limits = {}, ...unknown } = configuration;
  const next = { ...settings, limits: { ...settings.limits } };
  if ("workers" in configuration) next.workers = workers === undefined ? undefined : wholeNumber(workers, 0, "workers");
  if (concurrency !== undefined) next.concurrency = wholeNumber(concurrency, 1, "concurrency");
  for (const name of Object.keys(unknown)) throw new ZarrError("INVALID_VALUE", `there is no setting ${show(name)}`);
  for (const [name, size] of Object.entries(limits)) {
    if (!Object.hasOwn(next.limits, name)) throw new ZarrError("INVALID_VALUE", `there is no limit ${show(name)}`);
    if (size !== undefined) next.limits[name as keyof Limits] = parseSize(size, name);
  }
  Object.assign(settings, next);
}
