// Selections as users write them. The core checks them against the array.

import { show, ZarrError } from "../base/errors.js";
import type { Entry } from "../engine/core-types.js";
import { bytesOf, isList, product, typedArrayName } from "./dtype.js";

export interface Slice {
  readonly start: number | null;
  readonly stop: number | null;
  readonly step: number | null;
}

export interface Mask {
  readonly bits: Uint8Array;
  readonly shape: readonly number[];
}

export interface Points {
  /** `rank` coordinates to a point. */
  readonly coordinates: Float64Array;
  readonly rank: number;
}

/** What is taken from one axis, or from several by a mask or points. */
export type Selector =
  | number
  | bigint
  | null
  | undefined
  | "..."
  | Slice
  | Mask
  | Points
  | ArrayLike<number>
  | ArrayLike<bigint>
  | ArrayLike<boolean>;

/** An entry for each axis (missing ones mean all), or entries by dimension name. */
export type Selection =
  | readonly Selector[]
  | { readonly [dimension: string]: Selector }
  | Slice
  | Mask
  | Points
  | null
  | undefined;

export function refuse(message: string): never {
  throw new ZarrError("INVALID_SELECTION", message);
}

function toIndex(value: unknown): number {
  const index = typeof value === "bigint" ? Number(value) : value;
  return Number.isInteger(index)
    ? (index as number)
    : refuse(`an index must be an integer, not ${show(value)}`);
}

function toBound(value: unknown): number | null {
  if (value === null || value === undefined) return null;
  return typeof value === "number" && Math.abs(value) === Number.POSITIVE_INFINITY
    ? value
    : toIndex(value);
}

type Bound = number | bigint | null;

/**
 * Python's `slice`: one argument means `stop`, and the step may be negative.
 *
 * @example
 * await array.get([zarr.slice(10), zarr.slice(null, null, -1)]);
 */
export function slice(
  ...bounds: [stop?: Bound] | [start: Bound | undefined, stop: Bound | undefined, step?: Bound]
): Slice {
  const [start, stop, step] = bounds.length === 1 ? [null, bounds[0]] : bounds;
  return { start: toBound(start), stop: toBound(stop), step: toBound(step) };
}

/**
 * The elements where `bits`, flat in C order, is true. It spans the axes of `shape` and yields one.
 *
 * @example
 * await array.get(zarr.mask([true, false, false, true], [2, 2]));
 */
export function mask(
  bits: ArrayLike<boolean | number>,
  shape: readonly number[] = [bits?.length],
): Mask {
  if (!isList(bits) || !isList(shape)) refuse("mask needs a flat list of booleans and its shape");
  const lengths = Array.from(shape, toIndex);
  if (product(lengths) !== bits.length)
    refuse(`a mask of shape ${show(lengths)} needs ${product(lengths)} values, not ${bits.length}`);
  const toBit = (bit: unknown): number =>
    ["boolean", "number"].includes(typeof bit)
      ? Number(bit !== 0 && bit !== false)
      : refuse(`a mask holds booleans, not ${show(bit)}`);
  return {
    bits:
      typedArrayName(bits) === "Uint8Array"
        ? bytesOf(bits as Uint8Array)
        : Uint8Array.from(bits, toBit),
    shape: lengths,
  };
}

/**
 * Single elements, in the order given. It spans as many axes as a point has coordinates, and yields one.
 *
 * @example
 * await array.get(zarr.points([[0, 1], [5, -1]]));
 */
export function points(list: ArrayLike<ArrayLike<number | bigint>>): Points {
  if (!isList(list)) refuse(`points needs a list of points, not ${show(list)}`);
  const rank = list[0]?.length ?? 0;
  const coordinates = new Float64Array(rank * list.length);
  for (let index = 0; index < list.length; index++) {
    const point = list[index];
    if (!isList(point) || point.length !== rank || rank === 0) {
      refuse(
        `every point must be a list of the same number of coordinates, but point ${index} is ${show(point)}`,
      );
    }
    for (let axis = 0; axis < rank; axis++) coordinates[index * rank + axis] = toIndex(point[axis]);
  }
  return { coordinates, rank };
}

/** These are told by their shape, so that they survive `postMessage` and zarrita's slices work too. */
function compound(value: object): Entry | undefined {
  const { bits, shape, coordinates, rank, start, stop, step } = value as Mask & Points & Slice;
  if (typedArrayName(bits) && isList(shape))
    return { kind: "mask", bits: mask(bits, shape).bits, numbers: Float64Array.from(shape) };
  if (typedArrayName(coordinates) && Number.isInteger(rank))
    return { kind: "points", rank, numbers: coordinates };
  const keys = Object.keys(value);
  if (
    keys.length === 0 ||
    !keys.every((key) => key === "start" || key === "stop" || key === "step")
  )
    return undefined;
  return {
    kind: "slice",
    numbers: Float64Array.from([start, stop, step], (bound) => toBound(bound) ?? Number.NaN),
  };
}

function toEntry(selector: unknown): Entry {
  if (selector === null || selector === undefined) return compound(slice()) as Entry;
  if (selector === "...") return { kind: "ellipsis", numbers: new Float64Array() };
  if (typeof selector === "number" || typeof selector === "bigint")
    return { kind: "index", numbers: Float64Array.of(toIndex(selector)) };
  if (Array.isArray(selector) && typeof selector[0] === "boolean") {
    if (selector.some((item) => typeof item !== "boolean"))
      refuse("a list must hold only integers or only booleans");
    return toEntry(mask(selector));
  }
  if (isList(selector)) {
    const numbers = new Float64Array(selector.length);
    for (let at = 0; at < numbers.length; at++) numbers[at] = toIndex(selector[at]);
    return { kind: "list", numbers };
  }
  const entry = typeof selector === "object" ? compound(selector) : undefined;
  return (
    entry ??
    refuse(`${show(selector)} is not an index, a slice, a list, a mask, points, null or "..."`)
  );
}

/** How many axes an entry takes. */
export function spanOf(entry: Entry): number {
  return entry.rank ?? (entry.bits ? entry.numbers.length : Number(entry.kind !== "ellipsis"));
}

export function toEntries(
  selection: unknown,
  rank: number,
  dimensions: readonly (string | null)[] | null,
): Entry[] {
  if (selection === null || selection === undefined) return [];
  let entries: Entry[];
  if (Array.isArray(selection)) {
    entries = Array.from(selection, toEntry);
  } else if (typeof selection !== "object") {
    entries = [toEntry(selection)];
  } else if (Object.prototype.toString.call(selection) !== "[object Object]") {
    refuse(
      `a selection must be an array with an entry for each axis, or an object of dimension names, not ${show(selection)}`,
    );
  } else {
    // Forecasts have a dimension named "step", so only a full slice is taken for one here.
    const isSlice = "start" in selection && "stop" in selection && !dimensions?.includes("start");
    const whole =
      isSlice || "bits" in selection || "coordinates" in selection
        ? compound(selection)
        : undefined;
    entries = whole
      ? [whole]
      : Object.entries(selection).map(([dimension, selector]) => ({
          ...toEntry(selector),
          dimension,
        }));
  }
  // An empty list of points cannot say how many axes it spans, so it takes all that are left.
  const used = entries.reduce((sum, entry) => sum + spanOf(entry), 0);
  return entries.map((entry) =>
    entry.rank === 0 ? { ...entry, rank: Math.max(rank - used, 1) } : entry,
  );
}
