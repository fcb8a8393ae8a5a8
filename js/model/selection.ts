// Selections as users write them. Only their form is checked here. The core checks them against a
// shape, and knows what they mean: see src/index/selection.rs.
import { bytesOf } from "../base/bytes.js";
import { show, ZarrError } from "../base/errors.js";
import { isPlainObject } from "../base/json-text.js";
import { type Box, product } from "../base/shape.js";
import type { CoreSelection, CoreSelector } from "../core/types.js";
import { wasReadAsBooleans } from "./booleans.js";
import type { Chunk } from "./data.js";
import { isList, typedArrayName } from "./dtype.js";

/**
 * A range of indices along one axis, as `slice` makes it. It runs from `start` up to but not
 * including `stop`. A member that is null has its default, as in Python.
 */
export interface Slice {
  readonly start: number | null;
  readonly stop: number | null;
  readonly step: number | null;
}

/** Selects the elements where a list of booleans is true. Make one with `mask`. */
export interface Mask {
  /** One byte for each element, in C order. Any value but 0 selects the element. */
  readonly bits: Uint8Array;
  /** The lengths of the axes that the mask covers. */
  readonly shape: readonly number[];
}

/** Selects single elements by their coordinates. Make one with `points`. */
export interface Points {
  /** The coordinates of all the points, one point after another. */
  readonly coordinates: Float64Array;
  /** How many coordinates each point has. */
  readonly rank: number;
}

/**
 * One entry of a selection. An integer takes one index and drops the axis. A slice, a list of
 * indices or a list of booleans takes part of the axis, and null takes all of it. A mask or points
 * may cover several axes. `"..."` stands for all the axes that have no entry.
 */
export type Selector =
  | number
  | bigint
  | null
  | undefined
  | "..."
  | Slice
  | Mask
  | Points
  | Chunk
  | ArrayLike<number>
  | ArrayLike<bigint>
  | ArrayLike<boolean>;

/**
 * The part of an array to read or write. It is either a list with a `Selector` for each axis, or an
 * object that maps dimension names to selectors. Axes that are left out are taken whole, so null
 * selects everything. A single slice, mask or set of points needs no list around it.
 */
export type Selection =
  | readonly Selector[]
  | { readonly [dimension: string]: Selector }
  | Slice
  | Mask
  | Points
  | Chunk
  | null
  | undefined;

export function refuseSelection(message: string): never {
  throw new ZarrError("INVALID_SELECTION", message);
}

/** Whether it is what a read gives. It is told by its members, as the other selectors are. */
export function isResult(value: unknown): value is Chunk & { data: ArrayLike<unknown> } {
  const { data, shape, stride } = Object(value);
  return isList(data) && isList(shape) && isList(stride);
}

/** Refuses an array, a view or a variable, whose values would have to be read. */
export function refuseUnread(value: unknown): void {
  const { get, shape } = Object(value);
  if (typeof get !== "function" || !isList(shape)) return;
  refuseSelection("cannot be selected by an array, a view or a variable; read it with get first");
}

function toIndex(value: unknown): number {
  const index = typeof value === "bigint" ? Number(value) : value;
  if (!Number.isInteger(index)) refuseSelection(`an index must be an integer, not ${show(value)}`);
  return index as number;
}

function toBound(value: unknown): number | null {
  if (value === null || value === undefined) return null;
  return value === Infinity || value === -Infinity ? (value as number) : toIndex(value);
}

/** The start, stop or step of a slice. Null stands for the default. */
export type Bound = number | bigint | null;

/**
 * Makes a range of indices, as Python's `slice` does. A single argument is the `stop`. Negative
 * bounds count from the end, and a negative step goes backwards.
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

function toBit(bit: unknown): number {
  if (typeof bit !== "boolean" && typeof bit !== "number" && typeof bit !== "bigint") {
    refuseSelection(`a mask holds booleans, not ${show(bit)}`);
  }
  return bit === 0 || bit === 0n || bit === false ? 0 : 1;
}

/**
 * Selects the elements where `values` is true. `values` is flat, in C order, and `givenShape` is
 * its shape. The result of a read can be passed alone, since it has a shape. The axes that the mask
 * covers become one axis of the result.
 *
 * @example
 * await array.get(zarr.mask([true, false, false, true], [2, 2]));
 * await array.get(zarr.mask(await land.get()));
 */
export function mask(
  values: ArrayLike<boolean | number> | Chunk,
  givenShape?: readonly number[],
): Mask {
  refuseUnread(values);
  const bits = (isResult(values) ? values.data : values) as ArrayLike<unknown>;
  const shape = givenShape ?? (isResult(values) ? values.shape : [bits?.length]);
  if (!isList(bits) || !isList(shape)) {
    refuseSelection("mask needs a flat list of booleans and its shape");
  }
  const lengths = Array.from(shape, toIndex);
  const count = product(lengths);
  if (count !== bits.length) {
    refuseSelection(`a mask of shape ${show(lengths)} needs ${count} values, not ${bits.length}`);
  }
  const isBytes = typedArrayName(bits) === "Uint8Array";
  return {
    bits: isBytes ? bytesOf(bits as Uint8Array) : Uint8Array.from(bits, toBit),
    shape: lengths,
  };
}

/**
 * Selects single elements by their coordinates, in the order given. The points cover as many axes
 * as each has coordinates, and those become one axis of the result.
 *
 * @example
 * await array.get(zarr.points([[0, 1], [5, -1]]));
 */
export function points(list: ArrayLike<ArrayLike<number | bigint>>): Points {
  if (!isList(list)) refuseSelection(`points needs a list of points, not ${show(list)}`);
  const rank = list[0]?.length ?? 0;
  const coordinates = new Float64Array(rank * list.length);
  for (let index = 0; index < list.length; index++) {
    const point = list[index];
    if (!isList(point) || point.length !== rank || rank === 0) {
      refuseSelection(
        "every point must be a list of the same number of coordinates, " +
          `but point ${index} is ${show(point)}`,
      );
    }
    for (let axis = 0; axis < rank; axis++) coordinates[index * rank + axis] = toIndex(point[axis]);
  }
  return { coordinates, rank };
}

/** A mask, or the mask that booleans stand for. Undefined for anything else. */
export function asMask(value: unknown): Mask | undefined {
  if (Array.isArray(value) && typeof value[0] === "boolean") {
    if (value.some((item) => typeof item !== "boolean")) {
      refuseSelection("a list must hold only integers or only booleans");
    }
    return mask(value);
  }
  if (wasReadAsBooleans(isResult(value) ? value.data : value)) return mask(value as Chunk);
  const { bits, shape } = Object(value);
  return typedArrayName(bits) && isList(shape) ? mask(bits, shape as number[]) : undefined;
}

function maskSelector({ bits, shape }: Mask): CoreSelector {
  return { mask: { bits, shape: [...shape] } };
}

function isSliceKey(key: string): boolean {
  return key === "start" || key === "stop" || key === "step";
}

/** Refuses an object that has a key of a slice and also another, such as `{ start, end }`. */
function refuseMisspeltSlice(value: unknown): void {
  const keys = Object.keys(Object(value));
  const other = keys.find((key) => !isSliceKey(key));
  if (other === undefined || !keys.some(isSliceKey)) return;
  refuseSelection(`a slice has the keys start, stop and step, not ${show(other)}`);
}

/**
 * A slice or points, or undefined if the object is neither. They are told by their
 * members, so that they survive `postMessage`, and so that zarrita's slices work too.
 */
function objectSelector(value: object): CoreSelector | undefined {
  const { coordinates, rank, start, stop, step } = value as Points & Slice;
  if (typedArrayName(coordinates) && Number.isInteger(rank) && rank >= 0) {
    return { points: { rank, coordinates: Float64Array.from(coordinates) } };
  }
  const keys = Object.keys(value);
  if (keys.length === 0 || !keys.every(isSliceKey)) return undefined;
  const bound = (given: unknown): number | undefined => toBound(given) ?? undefined;
  return { slice: { start: bound(start), stop: bound(stop), step: bound(step) } };
}

function listSelector(list: ArrayLike<unknown>): CoreSelector {
  const coordinates = new Float64Array(list.length);
  for (let index = 0; index < list.length; index++) coordinates[index] = toIndex(list[index]);
  return { points: { rank: 1, coordinates } };
}

/** For a result that is not known to hold booleans. One of uint8 may be a copy of some. */
function resultSelector({ data, shape }: { data: ArrayLike<unknown>; shape: number[] }) {
  if (shape.length === 1 && typedArrayName(data) !== "Uint8Array") return listSelector(data);
  return refuseSelection(
    "this result could be a mask or indices; give zarr.mask(result), or its data as indices",
  );
}

function toCoreSelector(selector: unknown): CoreSelector {
  if (selector === null || selector === undefined) return { slice: {} };
  if (selector === "...") return "ellipsis";
  if (typeof selector === "number" || typeof selector === "bigint") {
    return { index: toIndex(selector) };
  }
  const givenMask = asMask(selector);
  if (givenMask) return maskSelector(givenMask);
  if (isList(selector)) return listSelector(selector);
  if (isResult(selector)) return resultSelector(selector);
  refuseUnread(selector);
  const sliceOrPoints = typeof selector === "object" && objectSelector(selector);
  if (sliceOrPoints) return sliceOrPoints;
  refuseMisspeltSlice(selector);
  return refuseSelection(
    `${show(selector)} is not an index, a slice, a list, a mask, points, null or "..."`,
  );
}

/** `dimensionNames` are those of what is selected from. */
export function toCoreSelection(
  selection: unknown,
  dimensionNames: readonly (string | null)[] | null,
): CoreSelection {
  const byPosition = (selectors: CoreSelector[]): CoreSelection => ({ selectors, dimensions: [] });
  if (selection === null || selection === undefined) return byPosition([]);
  if (Array.isArray(selection)) return byPosition(Array.from(selection, toCoreSelector));
  if (typeof selection !== "object" || isResult(selection) || asMask(selection)) {
    return byPosition([toCoreSelector(selection)]);
  }
  refuseUnread(selection);
  if (!isPlainObject(selection)) {
    refuseSelection(
      "a selection must be an array with an entry for each axis, " +
        `or an object of dimension names, not ${show(selection)}`,
    );
  }
  // Forecasts have a dimension named "step", so only a full slice is taken for one here.
  const isSlice = "start" in selection && "stop" in selection && !dimensionNames?.includes("start");
  const mayBeSelector = isSlice || "coordinates" in selection;
  const lone = mayBeSelector ? objectSelector(selection) : undefined;
  if (lone) return byPosition([lone]);
  const dimensions = Object.keys(selection);
  if (!dimensions.some((name) => dimensionNames?.includes(name))) refuseMisspeltSlice(selection);
  return { selectors: Object.values(selection).map(toCoreSelector), dimensions };
}

/** The slices that select a box. */
export function slicesOf({ offset, shape }: Box): Slice[] {
  return offset.map((start, axis) => slice(start, start + shape[axis]));
}
