// Small pieces of arithmetic.

/** The positions along an axis from `start` up to, but not including, `end`. */
export interface Interval {
  start: number;
  end: number;
}

/** The number of elements in a shape. */
export function product(shape: readonly number[]): number {
  return shape.reduce((count, length) => count * length, 1);
}

/** The nearest number to `value` from `low` to `high`. */
export function clamp(value: number, low: number, high: number): number {
  return Math.max(low, Math.min(value, high));
}

/** The lowest and highest of some values. */
export interface ValueRange {
  low: number;
  high: number;
}

/** The position on each axis of the element with this index in C order. */
export function unravel(flatIndex: number, shape: readonly number[]): number[] {
  return shape.map(
    (length, axis) => Math.floor(flatIndex / product(shape.slice(axis + 1))) % length,
  );
}
