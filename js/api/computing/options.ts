// The arguments of the methods that compute.
import { refuse, show } from "../../base/errors.js";
import { isPlainObject } from "../../base/json-text.js";
import type { Size } from "../../base/settings.js";
import type { DataType } from "../../model/dtype.js";
import type { NoSelection } from "../read-types.js";

/**
 * The dimensions to reduce: a dimension's name, an axis number, or a list of either. Null or
 * undefined means all of them.
 */
export type Dims = string | number | readonly (string | number)[] | null | undefined;

/**
 * A helper for type inference. It tells TypeScript that reducing all dimensions leaves a single
 * value, so that `get()` on the result is typed as a scalar.
 */
export type PointAfter<Reduced extends Dims> = [Reduced] extends [null | undefined]
  ? NoSelection
  : never;

/** The options that every reduction takes. */
export interface ReduceOptions {
  /** Whether to ignore NaN. The default is true. If it is false, any NaN makes the result NaN. */
  skipNaN?: boolean;
  /** The memory limit for computing the result, if its `get` is not given a `maxMem` itself. */
  maxMem?: Size;
}

/** The options of `sum` and `mean`. */
export interface WeightedOptions extends ReduceOptions {
  /**
   * The weight of each value. A variable, an array or a view is repeated along the dimensions that
   * it lacks. A plain list of numbers applies along the one dimension that is reduced. No weight
   * may be NaN.
   */
  weights?: { readonly shape: number[]; readonly dtype: DataType } | ArrayLike<number>;
}

/** The options of `std`. */
export interface StdOptions extends ReduceOptions {
  /**
   * The variance is divided by the number of values minus `ddof`. The default is 0, and 1 gives the
   * standard deviation of a sample.
   */
  ddof?: number;
}

/** The options of `coarsen`. */
export interface CoarsenOptions extends ReduceOptions {
  /**
   * How each window becomes one value. The default is `"mean"`. `"mode"` takes the most common
   * value, and the smallest one in a tie.
   */
  method?: "mean" | "sum" | "min" | "max" | "mode" | "first";
}

export type Method = "sum" | "mean" | "min" | "max" | "std" | "count" | "mode";

/** A reduction's method, together with its options. */
export interface ReduceRequest extends WeightedOptions, StdOptions {
  method: Method;
}

const EXTRA_OPTIONS: Partial<Record<string, string>> = {
  sum: "weights",
  mean: "weights",
  std: "ddof",
  coarsen: "method",
};
const COARSENING_METHODS = ["mean", "sum", "min", "max", "mode", "first"];

/** Any value but null counts as weights, so that a mistake such as 0 is refused and not ignored. */
export function hasWeights({ weights }: ReduceRequest): boolean {
  return weights !== undefined && weights !== null;
}

/** A misspelt option, such as xarray's `skipna`, would otherwise change a result unnoticed. */
function checkOptions(name: string, options: object): void {
  const known = ["skipNaN", "maxMem", ...[EXTRA_OPTIONS[name] ?? []].flat()];
  const stray = Object.entries(options).find(
    ([key, value]) => value !== undefined && !known.includes(key),
  );
  if (stray) refuse(`${name} has no option ${show(stray[0])}; it has ${known.join(", ")}`);
}

export function requestFor(
  method: Method,
  given: WeightedOptions | StdOptions | undefined,
): ReduceRequest {
  const request: ReduceRequest = { ...given, method };
  checkOptions(method, given ?? {});
  if (!Number.isFinite(request.ddof ?? 0))
    refuse(`ddof must be a number, not ${show(request.ddof)}`);
  return request;
}

/** Checks the arguments of `coarsen`, and returns the window lengths and the reduction to apply. */
export function coarseningFor(
  factors: Record<string, number>,
  options: CoarsenOptions = {},
): { widths: Map<string, number>; request: ReduceRequest | "first" } {
  checkOptions("coarsen", options);
  const { method = "mean" } = options;
  if (!COARSENING_METHODS.includes(method)) {
    refuse(`method must be one of ${COARSENING_METHODS.join(", ")}, not ${show(method)}`);
  }
  if (!isPlainObject(factors) && !Array.isArray(factors)) {
    refuse(`coarsen takes a window for each dimension, such as { x: 2 }, not ${show(factors)}`);
  }
  const widths = new Map(Object.entries(factors));
  for (const [dim, width] of widths) {
    if (Number.isSafeInteger(width) && width > 0) continue;
    refuse(`the window of ${show(dim)} must be a whole number above 0, not ${show(width)}`);
  }
  return { widths, request: method === "first" ? method : { ...options, method } };
}
