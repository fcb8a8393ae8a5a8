// A coordinate as numbers ("keys") that sort as its labels do, so that the core can search them.
import { show } from "../base/errors.js";
import { formatTimes, type KeySpan, parseDuration, parsePeriod } from "../core/cf.js";
import type { TypedArray } from "../model/dtype.js";
import { refuseSelection } from "../model/selection.js";
import { readAll } from "../ops/read.js";
import { type Times, timesOf } from "./conventions.js";
import type { VariableData } from "./dataset-data.js";

export interface LabelSpan extends KeySpan {
  /** Whether it is a period that may hold several labels, such as a month among days. */
  isPeriod?: boolean;
}

/** Its errors continue a sentence that starts with the coordinate's name. */
export interface LabelIndex {
  keys: Float64Array;
  spanOf(label: unknown): LabelSpan;
  /** A tolerance as a difference of keys. Undefined where the keys only give an order. */
  distanceOf?(tolerance: number | string): number;
  /** The labels at these positions, for a message. */
  describe(positions: Uint32Array): string[];
}

/** Those of a day, an hour, a minute, a second and a millisecond. */
const TIME_STEPS_MS = [86_400_000, 3_600_000, 60_000, 1000, 1];

function exactly(key: number): LabelSpan {
  return { low: key, high: key };
}

function numberIndex(values: TypedArray): LabelIndex {
  // 48.1 is meant to find the float32 that was written as 48.1.
  const round = values instanceof Float32Array ? Math.fround : Number;
  const shortest = (value: number): number => {
    const candidates = [7, 8, 9].map((digits) => Number(value.toPrecision(digits)));
    return candidates.find((candidate) => round(candidate) === value) ?? value;
  };
  const keys = Float64Array.from(values as Float64Array, Number);
  return {
    keys,
    spanOf(label) {
      if (!["number", "bigint", "boolean"].includes(typeof label)) {
        refuseSelection(`holds numbers, so it has no ${show(label)}`);
      }
      return exactly(round(Number(label)));
    },
    distanceOf: Number,
    describe: (positions) => Array.from(positions, (position) => String(shortest(keys[position]))),
  };
}

/**
 * For strings, and integers beyond 2^53. Each key is a rank, and an absent label lies between two.
 */
function rankIndex(values: ArrayLike<string | bigint>): LabelIndex {
  const sorted = [...new Set(Array.from(values))].sort((a, b) => (a < b ? -1 : 1));
  const ranks = new Map(sorted.map((value, rank) => [value, rank]));
  const type = typeof sorted[0];
  return {
    keys: Float64Array.from(values, (value) => ranks.get(value) as number),
    spanOf(given) {
      const isInteger = type === "bigint" && Number.isInteger(given);
      const label = isInteger ? BigInt(given as number) : (given as string);
      if (sorted.length > 0 && typeof label !== type) {
        refuseSelection(`holds ${type}s, so it has no ${show(label)}`);
      }
      return exactly(ranks.get(label) ?? sorted.findLastIndex((value) => value < label) + 0.5);
    },
    describe: (positions) => Array.from(positions, (position) => show(values[position])),
  };
}

function timeIndex({ values, calendar, areRealDates }: Times): LabelIndex {
  /** The coarsest step that all the times are whole multiples of. */
  const step = TIME_STEPS_MS.find((length) => values.every((time) => !(time % length))) ?? 0;
  const spanOfText = (text: string): LabelSpan => {
    const { start, length } = parsePeriod(text, calendar);
    // The period ends just before the next starts, by a margin that a float of this size can hold.
    const margin = Math.min(length, Math.max(1e-4, Math.abs(start) * 2 ** -51));
    return { low: start, high: Math.max(start + length - margin, start), isPeriod: length > step };
  };
  return {
    keys: values,
    spanOf(label) {
      if (typeof label === "string") return spanOfText(label);
      if (!(label instanceof Date)) return exactly(Number(label));
      if (Number.isNaN(label.getTime())) refuseSelection("has no invalid Date");
      // In a model's calendar, a Date stands for the day and time that it shows.
      return exactly(areRealDates ? label.getTime() : spanOfText(label.toISOString()).low);
    },
    distanceOf: (tolerance) =>
      typeof tolerance === "string" ? parseDuration(tolerance, calendar) : tolerance,
    describe(positions) {
      const times = Float64Array.from(positions, (position) => values[position]);
      return formatTimes(times, calendar);
    },
  };
}

function isUnsafeInteger(value: unknown): boolean {
  return typeof value === "bigint" && !Number.isSafeInteger(Number(value));
}

/**
 * Reads a coordinate. Times that `get` leaves as numbers are decoded if `labels` look like times.
 */
export async function labelIndexOf(
  coordinate: VariableData,
  { labels, signal }: { labels: unknown[]; signal?: AbortSignal },
): Promise<LabelIndex> {
  const asksForTimes = labels.some((label) => typeof label === "string" || label instanceof Date);
  const times =
    coordinate.encoding.units || asksForTimes ? await timesOf(coordinate, signal) : undefined;
  if (times) return timeIndex(times);
  const { kind, name } = coordinate.dtype;
  if (kind === "struct" || kind === "bytes" || kind === "complex") {
    refuseSelection(`holds ${name}, which cannot be a label`);
  }
  const values = (await readAll(coordinate.expression, { signal })) as TypedArray | string[];
  if (Array.isArray(values)) return rankIndex(values);
  const integers = values as BigInt64Array;
  return integers.some(isUnsafeInteger) ? rankIndex(integers) : numberIndex(values);
}
