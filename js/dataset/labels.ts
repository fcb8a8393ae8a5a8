// Turns labels into positions along one coordinate. src/cf/lookup.rs does the searching.
import { isList, type TypedArray } from "../array/dtype.js";
import { refuse, type Slice, slice } from "../array/selection.js";
import { show, withContext, ZarrError } from "../base/errors.js";
import { loadViews } from "../view/views-core.js";
import type { Column } from "./column.js";
import { formatTimes, timesOf, valuesOf } from "./decode.js";

/** A time is a Date, ISO text of any precision, or the number that `get` gives for it. */
export type Label = number | bigint | string | boolean | Date;

/** One label, which drops the dimension; a list; or a range with both ends included, in the coordinate's direction. */
export type Labels =
  Label | ArrayLike<Label> | { start?: Label | null; stop?: Label | null; step?: number | null };

export interface SelOptions {
  /** Ranges are not affected. With `"nearest"`, text such as `"2020-03"` is the instant at which it starts. */
  method?: "exact" | "nearest";
  /** How far the nearest may be. For times it is in milliseconds, or text such as `"6h"`. */
  tolerance?: number | string;
  signal?: AbortSignal;
}

/** A coordinate as numbers that sort as its labels do. */
interface Ruler {
  keys: Float64Array;
  /** The least and greatest key that a label stands for, and whether it is a period of several steps. */
  span(label: unknown): [low: number, high: number, isPeriod?: boolean];
  /** Undefined where the keys only give an order. */
  distance?(given: number | string): number;
  describe(positions: Uint32Array): Promise<string[]>;
}

const DAY = 86_400_000;

function numberRuler(values: TypedArray): Ruler {
  // 48.1 is meant to find the float32 that was written as 48.1.
  const round = values instanceof Float32Array ? Math.fround : Number;
  const shortest = (value: number): number =>
    [7, 8, 9]
      .map((digits) => Number(value.toPrecision(digits)))
      .find((short) => round(short) === value) ?? value;
  const keys = Float64Array.from(values as Float64Array, Number);
  return {
    keys,
    span(label) {
      if (!["number", "bigint", "boolean"].includes(typeof label))
        refuse(`holds numbers, so it has no ${show(label)}`);
      return [round(Number(label)), round(Number(label))];
    },
    distance: Number,
    describe: async (positions) => Array.from(positions, (at) => `${shortest(keys[at])}`),
  };
}

/** For strings, and integers beyond 2^53: each key is a rank, and a label that is absent falls between two. */
function rankRuler(values: ArrayLike<string | bigint>): Ruler {
  const sorted = [...new Set(Array.from(values))].sort((a, b) => (a < b ? -1 : 1));
  const ranks = new Map(sorted.map((value, rank) => [value, rank]));
  return {
    keys: Float64Array.from(values, (value) => ranks.get(value) as number),
    span(given) {
      const label =
        typeof sorted[0] === "bigint" && Number.isInteger(given)
          ? BigInt(given as number)
          : (given as string);
      if (sorted.length > 0 && typeof label !== typeof sorted[0])
        refuse(`holds ${typeof sorted[0]}s, so it has no ${show(label)}`);
      const key = ranks.get(label) ?? sorted.findLastIndex((value) => value < label) + 0.5;
      return [key, key];
    },
    describe: async (positions) => Array.from(positions, (at) => show(values[at])),
  };
}

async function timeRuler({
  times,
  calendar,
  isReal,
}: NonNullable<Awaited<ReturnType<typeof timesOf>>>): Promise<Ruler> {
  const views = await loadViews();
  const step =
    [DAY, 3_600_000, 60_000, 1000, 1].find((length) => times.every((time) => !(time % length))) ??
    0;
  return {
    keys: times,
    span(label) {
      if (label instanceof Date && Number.isNaN(label.getTime())) refuse("has no invalid Date");
      if (typeof label !== "string" && (isReal || !(label instanceof Date)))
        return [Number(label), Number(label)];
      const text = label instanceof Date ? label.toISOString() : label;
      const [start, length] = views.call((wasm) => wasm.period(text, calendar));
      const last = start + length - Math.min(length, Math.max(1e-4, Math.abs(start) * 2 ** -51));
      return label instanceof Date ? [start, start] : [start, Math.max(last, start), length > step];
    },
    distance: (given) =>
      typeof given === "string" ? views.call((wasm) => wasm.duration(given, calendar)) : given,
    describe: (positions) =>
      formatTimes(
        Float64Array.from(positions, (at) => times[at]),
        calendar,
      ),
  };
}

async function rulerFor(column: Column, labels: unknown[], signal?: AbortSignal): Promise<Ruler> {
  const hasTimes =
    column.encoding.units ||
    labels.some((label) => typeof label === "string" || label instanceof Date);
  const times = hasTimes ? await timesOf(column, signal) : undefined;
  if (times) return timeRuler(times);
  const { kind } = column.dtype;
  if (kind === "struct" || kind === "bytes" || kind === "complex")
    refuse(`holds ${column.dtype.name}, which cannot be a label`);
  const values = (await valuesOf(column, signal)) as TypedArray | string[];
  const isLarge = (value: unknown): boolean =>
    typeof value === "bigint" && !Number.isSafeInteger(Number(value));
  return Array.isArray(values) || (values as BigInt64Array).some(isLarge)
    ? rankRuler(values as string[])
    : numberRuler(values);
}

async function search(
  column: Column,
  given: Labels,
  { method, tolerance, signal }: SelOptions,
): Promise<number | number[] | Slice> {
  const range =
    typeof given === "object" && !isList(given) && !(given instanceof Date)
      ? (given as Slice | null)
      : undefined;
  if (range === null || given === undefined) return slice();
  if (range && !Object.keys(range).every((key) => ["start", "stop", "step"].includes(key)))
    refuse(`takes a label, a list of them or { start, stop }, not ${show(given)}`);
  const labels = range ? [range.start, range.stop] : isList(given) ? Array.from(given) : [given];
  const [ruler, views] = [await rulerFor(column, labels, signal), await loadViews()];
  const [bindings, index] = views.call((wasm) => [wasm, new wasm.Labels(ruler.keys)] as const);
  try {
    if (range) {
      const step = range.step ?? 1;
      if (!(step > 0))
        refuse("takes a range only in its own direction; reverse it afterwards with isel");
      const [from, to] = labels.map((end) =>
        Float64Array.from(
          end === null || end === undefined ? [] : ruler.span(end).slice(0, 2),
          Number,
        ),
      );
      const [start, stop] = views.call(() => index.range(from, to));
      return slice(start, stop, step);
    }
    if (method === "nearest" && !ruler.distance)
      refuse("has no distances between its labels, so none is nearest");
    const limit = tolerance === undefined ? Infinity : (ruler.distance?.(tolerance) as number);
    if (!(limit >= 0)) refuse(`cannot have a tolerance of ${show(tolerance)}`);
    const found: number[] = [];
    let isOne = !isList(given);
    for (const label of labels) {
      const [low, high, isPeriod] = ruler.span(label);
      const isNearest = method === "nearest" && !Number.isNaN(low);
      const near = isNearest ? views.call(() => index.neighbours(low)).subarray(0, 1) : undefined;
      const matches =
        near?.filter((at) => Math.abs(ruler.keys[at] - low) <= limit) ??
        views.call(() => index.within(low, isPeriod ? high : low));
      if (matches.length === 0) {
        const [sides, name] = [
          views.call(() => index.neighbours(low)).sort(),
          label instanceof Date ? label.toISOString() : show(label),
        ];
        const nearest =
          sides.length > 0
            ? `the nearest ${sides.length > 1 ? "are" : "is"} ${(await ruler.describe(sides)).join(" and ")}`
            : "it is empty";
        refuse(
          `${name} is absent${isNearest ? `, and so is any label within ${tolerance}` : ""}; ${nearest}`,
        );
      }
      isOne &&= matches.length === 1 && (isNearest || !isPeriod);
      for (const position of matches) found.push(position);
    }
    if (isOne) return found[0];
    return found.length > 0 && found.every((position, at) => position === found[0] + at)
      ? slice(found[0], found[0] + found.length)
      : found;
  } finally {
    if (views.isCurrent(bindings)) index.free();
  }
}

/** The positions of labels in a one-dimensional coordinate. */
export function findLabels(
  name: string,
  column: Column,
  labels: Labels,
  options: SelOptions,
): Promise<number | number[] | Slice> {
  return search(column, labels, options).catch((error) => {
    const isLabel = error instanceof ZarrError && error.code === "INVALID_VALUE";
    throw withContext(
      `the coordinate ${show(name)}`,
      isLabel ? new ZarrError("INVALID_SELECTION", error.message) : error,
    );
  });
}
