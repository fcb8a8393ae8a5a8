// A coordinate as numbers ("keys") that sort as its labels do, so that the core can search them.

import { show } from "../base/errors.js";
import { isA } from "../base/realms.js";
import {
  ExactKeys,
  type Key,
  KeySearch,
  type KeySpan,
  packingSlack,
  parseDuration,
  parsePeriod,
} from "../core/labels.js";
import { attributeNumber, isPacked } from "../model/cf-attributes.js";
import { type DataType, NOT_A_TIME, type TypedArray } from "../model/dtype.js";
import { refuseSelection } from "../model/selection.js";
import { readAll } from "../ops/read.js";
import { holdsMarkedDurations, type VariableData } from "./dataset-data.js";
import {
  durationsOf,
  integersOf,
  NANOSECONDS_PER_UNIT,
  type Times,
  textOfTimes,
  timesOf,
} from "./exact-values.js";

export interface LabelSpan extends KeySpan {
  /** Whether it is a period that may hold several labels, such as a month among days. */
  isPeriod?: boolean;
  /** If the label is a rounded number, the keys that may have been meant by it. */
  unrounded?: KeySpan;
  /** Whether `get` gives this number for all of those, so that an exact match settles nothing. */
  isReadForAll?: boolean;
}

/** Its errors continue a sentence that starts with the coordinate's name. */
export interface LabelIndex {
  /** It must be closed. */
  search: KeySearch;
  /** For a position that the search has given. */
  keyAt(position: number): Key;
  spanOf(label: unknown): LabelSpan;
  /** Whether the keys are the labels themselves. */
  holdsNumbers?: boolean;
  /** Whether the keys are times. A missing time then has no key. */
  holdsTimes?: boolean;
  /**
   * A tolerance as a difference of keys, or NaN if it is none. Undefined where the keys only give
   * an order.
   */
  distanceOf?(tolerance: number | string): Key;
  /** The labels at these positions, for a message. */
  describe(positions: number[]): string[];
}

/** The resolutions that pandas finds in times, from the coarsest. */
const TIME_RESOLUTIONS = ["D", "h", "m", "s", "ms", "us", "ns"];
/** The keys of large integers are this far apart, which leaves room for labels with fractions. */
const KEYS_PER_INTEGER = 2n ** 32n;
const FRACTION_BITS: Record<string, number> = { float16: 10, bfloat16: 7 };
/** No coordinate has an exact key so large, and the core can still hold it. */
export const BEYOND_ALL_KEYS = 2n ** 126n;

export function exactly(key: Key): LabelSpan {
  return { low: key, high: key };
}

function clamped(key: bigint): bigint {
  if (key > BEYOND_ALL_KEYS) return BEYOND_ALL_KEYS;
  return key < -BEYOND_ALL_KEYS ? -BEYOND_ALL_KEYS : key;
}

/** The exact key of a number that is not NaN. A fraction never becomes a whole number. */
function scaledKey(value: Key, keysPerUnit: bigint): bigint {
  if (typeof value === "bigint") return clamped(value * keysPerUnit);
  if (!Number.isFinite(value)) return BEYOND_ALL_KEYS * BigInt(Math.sign(value));
  const whole = Math.floor(value);
  if (whole === value) return scaledKey(BigInt(whole), keysPerUnit);
  const keyCount = Number(keysPerUnit);
  const fraction = Math.min(Math.max(Math.round((value - whole) * keyCount), 1), keyCount - 1);
  return BigInt(whole) * keysPerUnit + BigInt(fraction);
}

function scaledDistance(tolerance: number | string, keysPerUnit: bigint): Key {
  const distance = Number(tolerance);
  return distance >= 0 ? scaledKey(distance, keysPerUnit) : Number.NaN;
}

function checkNumber(label: unknown, holds: string): asserts label is Key {
  const isNumber = typeof label === "bigint" || (typeof label === "number" && !Number.isNaN(label));
  if (!isNumber) refuseSelection(`holds ${holds}, so it has no ${show(label)}`);
}

/** What a coordinate of numbers holds, for a message. */
function describeNumbers({ attrs }: VariableData): string {
  if (!/ since /i.test(String(attrs.units))) return "numbers";
  return `numbers, as ${show(attrs.units)} in its calendar cannot be read as times`;
}

/** Undefined unless unpacking gives floats that are not quite the labels that were packed. */
function packingOf({ encoding }: VariableData, stored: DataType) {
  const { scale_factor, add_offset } = encoding;
  if (!isPacked(encoding) || stored.name === "float64") return undefined;
  return {
    scale: Number(attributeNumber(scale_factor ?? 1, "scale_factor")),
    offset: Number(attributeNumber(add_offset ?? 0, "add_offset")),
  };
}

/** How far storing it in a float of 16 bits may have moved a label. For other types it is 0. */
function narrowingSlack(label: number, stored: DataType): number {
  const bits = FRACTION_BITS[stored.name];
  return bits ? 2 ** (Math.floor(Math.log2(Math.abs(label))) - bits - 1) : 0;
}

/** For floats, and for integers that floats hold exactly. */
function numberIndex(keys: Float64Array, coordinate: VariableData, stored: DataType): LabelIndex {
  const { dtype } = coordinate;
  // 48.1 is meant to find the float32 that was written as 48.1. Masked integers are only read as
  // float32.
  const round = stored.kind === "float" && dtype.name !== "float64" ? Math.fround : Number;
  const shortest = (value: number): number => {
    const candidates = [7, 8, 9].map((digits) => Number(value.toPrecision(digits)));
    return candidates.find((candidate) => round(candidate) === value) ?? value;
  };
  const packing = packingOf(coordinate, stored);
  const holds = describeNumbers(coordinate);
  return {
    search: new KeySearch(keys),
    keyAt: (position) => keys[position],
    spanOf(given) {
      const label = dtype.kind === "bool" && typeof given === "boolean" ? Number(given) : given;
      checkNumber(label, holds);
      const key = round(Number(label));
      const slack = packing ? packingSlack(key, packing) : narrowingSlack(key, stored);
      if (slack === 0 || !Number.isFinite(key)) return exactly(key);
      return { ...exactly(key), unrounded: { low: key - slack, high: key + slack } };
    },
    holdsNumbers: true,
    distanceOf: Number,
    describe: (positions) => positions.map((position) => String(shortest(keys[position]))),
  };
}

/** The integers whose nearest float64 is this one, which lies beyond 2^53. */
function integersReadAs(float: number): { first: bigint; last: bigint } {
  const farthest = (direction: bigint): bigint => {
    let integer = BigInt(float);
    // Floats below 2^64 are at most 2048 apart.
    for (let step = 1024n; step > 0n; step /= 2n) {
      if (Number(integer + direction * step) === float) integer += direction * step;
    }
    return integer;
  };
  return { first: farthest(-1n), last: farthest(1n) };
}

/** For integers beyond 2^53. */
function integerIndex(integers: ExactKeys, coordinate: VariableData): LabelIndex {
  const keys = integers.map((integer) => integer * KEYS_PER_INTEGER);
  const holds = describeNumbers(coordinate);
  return {
    search: new KeySearch(keys),
    keyAt: (position) => keys.at(position) as bigint,
    spanOf(label) {
      checkNumber(label, holds);
      const span = exactly(scaledKey(label, KEYS_PER_INTEGER));
      const isLargeFloat = Number.isInteger(label) && !Number.isSafeInteger(label);
      if (!isLargeFloat || coordinate.dtype.kind !== "float") return span;
      // A mask makes `get` round the integers.
      const { first, last } = integersReadAs(label as number);
      const unrounded = {
        low: scaledKey(first, KEYS_PER_INTEGER),
        high: scaledKey(last, KEYS_PER_INTEGER),
      };
      return { ...span, unrounded, isReadForAll: true };
    },
    distanceOf: (tolerance) => scaledDistance(tolerance, KEYS_PER_INTEGER),
    describe: (positions) => positions.map((position) => show(integers.at(position))),
  };
}

/** Each key is a rank, and an absent label lies between two. */
function stringIndex(values: string[]): LabelIndex {
  const sorted = [...new Set(values)].sort();
  const ranks = new Map(sorted.map((value, rank) => [value, rank]));
  const keys = Float64Array.from(values, (value) => ranks.get(value) as number);
  return {
    search: new KeySearch(keys),
    keyAt: (position) => keys[position],
    spanOf(label) {
      if (typeof label !== "string") refuseSelection(`holds strings, so it has no ${show(label)}`);
      return exactly(ranks.get(label) ?? sorted.findLastIndex((value) => value < label) + 0.5);
    },
    describe: (positions) => positions.map((position) => show(values[position])),
  };
}

/** `readsAsMilliseconds` says whether that is what `get` gives for the times. */
function timeIndex(
  times: Times,
  { readsAsMilliseconds }: { readsAsMilliseconds: boolean },
): LabelIndex {
  const { keys, keysPerNanosecond, calendar } = times;
  const search = new KeySearch(keys);
  const keysPerMillisecond = NANOSECONDS_PER_UNIT.ms * keysPerNanosecond;
  const steps = TIME_RESOLUTIONS.map((unit) => NANOSECONDS_PER_UNIT[unit] * keysPerNanosecond);
  let resolution: bigint | undefined;

  const spanOfText = (text: string): LabelSpan => {
    const { start, end } = parsePeriod(text, calendar);
    resolution ??= steps.find((step) => search.areMultiplesOf(step)) ?? 1n;
    const low = start * keysPerNanosecond;
    const after = end * keysPerNanosecond;
    return { low, high: after - 1n, isPeriod: after - low > resolution };
  };
  const spanOfDate = (date: Date): LabelSpan => {
    if (Number.isNaN(date.getTime())) refuseSelection("has no invalid Date");
    if (times.areRealDates) return exactly(scaledKey(date.getTime(), keysPerMillisecond));
    // In a model's calendar, a Date stands for the day and time that it shows.
    return exactly(spanOfText(date.toISOString()).low);
  };
  const spanOfMilliseconds = (milliseconds: Key): LabelSpan => {
    const key = scaledKey(milliseconds, keysPerMillisecond);
    if (typeof milliseconds === "bigint") return exactly(key);
    // `get` gives the nearest float64, which is off by at most one part in 2^53.
    const error = (key < 0n ? -key : key) >> 53n;
    const unrounded = { low: key - error, high: key + error };
    return { ...exactly(key), unrounded, isReadForAll: true };
  };

  return {
    search,
    keyAt: (position) => keys.at(position) as bigint,
    holdsTimes: true,
    spanOf(label) {
      if (typeof label === "string") return spanOfText(label);
      if (isA(label, "Date")) return spanOfDate(label);
      checkNumber(label, "times");
      if (!readsAsMilliseconds) {
        refuseSelection(`takes either dates or its stored numbers, such as ${label}, but not both`);
      }
      return spanOfMilliseconds(label);
    },
    distanceOf: (tolerance) =>
      typeof tolerance === "string"
        ? parseDuration(tolerance, calendar) * keysPerNanosecond
        : scaledDistance(tolerance, keysPerMillisecond),
    describe(positions) {
      const chosen = ExactKeys.from(positions.map((position) => keys.at(position)));
      return textOfTimes({ ...times, keys: chosen });
    },
  };
}

/** A number counts the coordinate's own units, as it does where no label is text. */
function durationIndex(keys: ExactKeys, { attrs, storedDtype }: VariableData): LabelIndex {
  const { unit, scaleFactor = 1 } = storedDtype;
  const step = unit
    ? NANOSECONDS_PER_UNIT[unit] * BigInt(scaleFactor)
    : parseDuration(`1 ${attrs.units}`, "");
  const keyOf = (label: unknown): bigint => {
    if (typeof label === "string") return parseDuration(label, "");
    checkNumber(label, "durations");
    return scaledKey(label, step);
  };
  const describe = (position: number): string =>
    `${Number(keys.at(position)) / Number(step)} ${unit ?? attrs.units}`;
  return {
    search: new KeySearch(keys),
    keyAt: (position) => keys.at(position) as bigint,
    spanOf: (label) => exactly(keyOf(label)),
    distanceOf: keyOf,
    describe: (positions) => positions.map(describe),
  };
}

async function indexOfNumbers(
  values: TypedArray,
  coordinate: VariableData,
  signal?: AbortSignal,
): Promise<LabelIndex> {
  const stored = coordinate.storedDtype;
  const isMissing = (value: Key): boolean =>
    stored.unit ? value === NOT_A_TIME : Number.isNaN(value);
  const floats = Float64Array.from(values as ArrayLike<Key>, (value) =>
    isMissing(value) ? Number.NaN : Number(value),
  );
  const areIntegers = stored.kind !== "float" && !packingOf(coordinate, stored);
  if (!areIntegers || !floats.some((value) => Math.abs(value) > Number.MAX_SAFE_INTEGER)) {
    return numberIndex(floats, coordinate, stored);
  }
  // A mask has made floats of the integers, so they are read again as they are.
  const integers =
    values instanceof Float64Array
      ? await integersOf(coordinate, signal)
      : ExactKeys.from(
          Array.from(values as BigInt64Array, (value) => (isMissing(value) ? undefined : value)),
        );
  return integerIndex(integers, coordinate);
}

/**
 * Reads a coordinate. Times and durations that `get` leaves as numbers are decoded if `labels` look
 * like them.
 */
export async function labelIndexOf(
  coordinate: VariableData,
  { labels, tolerance, signal }: { labels: unknown[]; tolerance?: unknown; signal?: AbortSignal },
): Promise<LabelIndex> {
  const asksForTimes = labels.some((label) => typeof label === "string" || isA(label, "Date"));
  const readsAsMilliseconds = Boolean(coordinate.encoding.units);
  const times = readsAsMilliseconds || asksForTimes ? await timesOf(coordinate, signal) : undefined;
  if (times) return timeIndex(times, { readsAsMilliseconds });
  const asksForDurations = asksForTimes || typeof tolerance === "string";
  const durations = asksForDurations ? await durationsOf(coordinate, signal) : undefined;
  if (durations) return durationIndex(durations, coordinate);
  const { kind, name } = coordinate.dtype;
  if (kind === "struct" || kind === "bytes" || kind === "complex") {
    refuseSelection(`holds ${name}, which cannot be a label`);
  }
  const values = (await readAll(coordinate.expression, { signal })) as TypedArray | string[];
  return Array.isArray(values) ? stringIndex(values) : indexOfNumbers(values, coordinate, signal);
}

/**
 * Reads a one-dimensional variable as keys that sort as its values do. The key of a missing value
 * is undefined or NaN.
 */
export async function sortKeysOf(
  variable: VariableData,
  signal?: AbortSignal,
): Promise<(Key | undefined)[]> {
  // Read as a plain number, a missing duration would be the least of all.
  const durations = holdsMarkedDurations(variable) && (await durationsOf(variable, signal));
  if (durations) return durations.toArray();
  const index = await labelIndexOf(variable, { labels: [], signal });
  index.search.close();
  const [{ length }] = variable.expression.axes;
  return Array.from({ length }, (_, position) => index.keyAt(position));
}
