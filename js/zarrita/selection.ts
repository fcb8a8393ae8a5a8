// Slices, and checking a selection against an array's shape.
import { InvalidSelectionError } from "./errors.js";
import type { Indices, Selector, Slice } from "./types/indexing.js";

type Bound = bigint | number | null;

function toNumber(bound: Bound | undefined): number | null {
  if (typeof bound !== "bigint") return bound ?? null;
  if (Number.isSafeInteger(Number(bound))) return Number(bound);
  throw new InvalidSelectionError(`${bound} is beyond the integers that a number holds exactly`);
}

/**
 * A range along one axis, as in Python. With one argument, that is where it stops.
 *
 * @example
 * await zarr.get(array, [zarr.slice(10), zarr.slice(0, null, 2)]);
 */
export function slice(stop: Bound): Slice;
export function slice(start: Bound, stop?: Bound, step?: Bound): Slice;
export function slice(first: Bound, second?: Bound, step?: Bound): Slice {
  if (second === undefined) return { start: null, stop: toNumber(first), step: toNumber(step) };
  return { start: toNumber(first), stop: toNumber(second), step: toNumber(step) };
}

/** A slice within an axis of this length, as Python's `slice.indices` gives it. */
export function sliceIndices(range: Slice, length: number): Indices {
  const step = toNumber(range.step) ?? 1;
  if (step === 0) throw new InvalidSelectionError("the step of a slice cannot be zero");
  const lowest = step > 0 ? 0 : -1;
  const highest = lowest + length;
  const clamped = (bound: number | null, fallback: number): number => {
    if (bound === null) return fallback;
    return Math.min(Math.max(bound < 0 ? bound + length : bound, lowest), highest);
  };
  const start = clamped(toNumber(range.start), step > 0 ? lowest : highest);
  const stop = clamped(toNumber(range.stop), step > 0 ? highest : lowest);
  return [start, stop, step];
}

/** The positions that are selected along one axis. */
export interface AxisRange {
  start: number;
  step: number;
  count: number;
  /** Whether it was given as a number, so that the result lacks the axis. */
  isIndex: boolean;
}

function rangeOfIndex(given: number, length: number): AxisRange {
  const index = Math.trunc(given);
  const start = index < 0 ? index + length : index;
  if (start >= 0 && start < length) return { start, step: 1, count: 1, isIndex: true };
  throw new InvalidSelectionError(`index ${given} is out of bounds for a length of ${length}`);
}

function rangeOfSlice(range: Slice, length: number): AxisRange {
  const indices = sliceIndices(range, length);
  const [start, stop, step] = indices;
  if (step < 0) throw new InvalidSelectionError("the step of a slice must be positive");
  if (!indices.every(Number.isInteger)) {
    throw new InvalidSelectionError(`a slice needs whole numbers, not ${indices.join(", ")}`);
  }
  return { start, step, count: Math.max(Math.ceil((stop - start) / step), 0), isIndex: false };
}

/** The range along each axis. Axes that the selection leaves out are taken whole. */
export function rangesOf(selection: Selector[] | null | undefined, shape: number[]): AxisRange[] {
  const selectors = selection ?? [];
  if (!Array.isArray(selectors) || selectors.length > shape.length) {
    throw new InvalidSelectionError(`a selection must be a list of at most ${shape.length} items`);
  }
  return shape.map((length, axis) => {
    const selector = selectors[axis] ?? null;
    if (selector === null) return { start: 0, step: 1, count: length, isIndex: false };
    if (typeof selector === "number") return rangeOfIndex(selector, length);
    if (typeof selector === "object" && "stop" in selector) return rangeOfSlice(selector, length);
    throw new InvalidSelectionError(`axis ${axis} needs a number, a slice or null`);
  });
}

/** The shape of what the ranges select. */
export function shapeOf(ranges: AxisRange[]): number[] {
  return ranges.filter(({ isIndex }) => !isIndex).map(({ count }) => count);
}

/** The strides of a result along every axis of the array. An axis that it lacks has 0. */
export function stridesAlong(ranges: AxisRange[], stride: readonly number[]): number[] {
  let next = 0;
  return ranges.map(({ isIndex }) => (isIndex ? 0 : stride[next++]));
}

/** The part of a selection that lies in one chunk, along one axis. */
export interface AxisPart extends AxisRange {
  /** The chunk's position in the grid. */
  chunk: number;
  /** How many selected positions come before this part. */
  skipped: number;
}

function* partsAlong(range: AxisRange, chunkLength: number): Iterable<AxisPart> {
  for (let skipped = 0; skipped < range.count; ) {
    const start = range.start + skipped * range.step;
    const chunk = Math.floor(start / chunkLength);
    const fitting = Math.ceil(((chunk + 1) * chunkLength - start) / range.step);
    const count = Math.min(fitting, range.count - skipped);
    yield { ...range, start, count, chunk, skipped };
    skipped += count;
  }
}

/** For each chunk that a selection touches, its part along each axis. */
export function* partsByChunk(ranges: AxisRange[], chunks: number[]): Iterable<AxisPart[]> {
  if (ranges.length === 0) {
    yield [];
    return;
  }
  for (const part of partsAlong(ranges[0], chunks[0])) {
    for (const others of partsByChunk(ranges.slice(1), chunks.slice(1))) yield [part, ...others];
  }
}

/**
 * Turns a selection by the names of dimensions into one by position.
 *
 * @example
 * await zarr.get(array, zarr.select(array, { time: 0 }));
 */
export function select(
  { dimensionNames }: { dimensionNames: string[] | undefined },
  selection: Record<string, Selector>,
): Selector[] {
  if (!dimensionNames) throw new InvalidSelectionError("the array's dimensions have no names");
  for (const name of Object.keys(selection)) {
    if (dimensionNames.includes(name)) continue;
    const known = dimensionNames.join(", ");
    throw new InvalidSelectionError(`there is no dimension "${name}"; the array has ${known}`);
  }
  return dimensionNames.map((name) => (Object.hasOwn(selection, name) ? selection[name] : null));
}
