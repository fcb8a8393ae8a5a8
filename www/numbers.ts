// Small pieces of arithmetic.
export { product, unravel } from "../js/format/shapes.js";

/** The positions along an axis from `start` up to, but not including, `end`. */
export interface Interval {
  start: number;
  end: number;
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
