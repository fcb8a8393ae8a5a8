// The naive array that the library is held to: a map from coordinates to values.
//
// A point is a list of coordinates. A selection is a list of entries, each of which is one of:
//   3                               an index, which drops its axis
//   null                            a whole axis
//   [0, -1] or [true, false]        a list of indices, or a boolean for each index
//   { slice: [start, stop, step] }  a slice as in Python, with null for what is left out
//   { mask, shape }                 a flat mask over as many axes as `shape` has
//   { points }                      a list of points over as many axes as each has coordinates
import * as zarr from "zarr-wasm";

/** Every way to join one point from each list, with the last list varying fastest. */
function cartesianProduct(pointLists) {
  let joined = [[]];
  for (const points of pointLists) {
    joined = joined.flatMap((prefix) => points.map((point) => [...prefix, ...point]));
  }
  return joined;
}

/** The coordinates of every element of an array of this shape, in C order. */
export function everyPoint(shape) {
  return cartesianProduct(shape.map((length) => Array.from({ length }, (_, index) => [index])));
}

/** Counts a negative index from the end of its axis. */
const fromStart = (index, length) => (index < 0 ? index + length : index);

function sliceIndices([start, stop, optionalStep], length) {
  const step = optionalStep ?? 1;
  const boundOr = (bound, fallback) => (bound === null ? fallback : fromStart(bound, length));
  const indices = [];
  if (step > 0) {
    const first = Math.max(boundOr(start, 0), 0);
    const end = Math.min(boundOr(stop, length), length);
    for (let index = first; index < end; index += step) indices.push(index);
  } else {
    const first = Math.min(boundOr(start, length - 1), length - 1);
    const end = Math.max(boundOr(stop, -1), -1);
    for (let index = first; index > end; index += step) indices.push(index);
  }
  return indices;
}

/** The points that one entry selects. `lengths` are those of its first axis and all that follow. */
function pointsOfEntry(entry, lengths) {
  const normalize = (point) => point.map((index, axis) => fromStart(index, lengths[axis]));
  if (typeof entry === "number") return [normalize([entry])];
  if (entry === null) return everyPoint([lengths[0]]);
  if (Array.isArray(entry)) {
    return entry.flatMap((item, position) => {
      if (typeof item === "boolean") return item ? [[position]] : [];
      return [normalize([item])];
    });
  }
  if (entry.slice) return sliceIndices(entry.slice, lengths[0]).map((index) => [index]);
  if (entry.mask) return everyPoint(entry.shape).filter((_, position) => entry.mask[position]);
  return entry.points.map(normalize);
}

/** How many axes of the array an entry indexes. */
const axisCountOf = (entry) => entry?.shape?.length ?? entry?.points?.[0].length ?? 1;

/** The points that a selection picks, in C order, and the shape of the result. */
export function resolve(entries, shape) {
  const pointLists = [];
  const resultShape = [];
  let axis = 0;
  for (const entry of entries) {
    const points = pointsOfEntry(entry, shape.slice(axis));
    pointLists.push(points);
    if (typeof entry !== "number") resultShape.push(points.length);
    axis += axisCountOf(entry);
  }
  return { points: cartesianProduct(pointLists), shape: resultShape };
}

/** The same selection as the library takes it. */
export function toSelection(entries) {
  return entries.map((entry) => {
    if (entry === null || typeof entry === "number" || Array.isArray(entry)) return entry;
    if (entry.slice) return zarr.slice(...entry.slice);
    if (entry.mask) return zarr.mask(entry.mask, entry.shape);
    return zarr.points(entry.points);
  });
}

/** An array that keeps each written element under the text of its coordinates. */
export class Model {
  cells = new Map();

  constructor(shape, fill) {
    this.shape = shape;
    this.fill = fill;
  }

  /** The values at these points, or all values in C order. */
  get(points = everyPoint(this.shape)) {
    return points.map((point) => this.cells.get(String(point)) ?? this.fill);
  }

  /** Writes one value to each point. Where a point repeats, the last value stays. */
  set(points, values) {
    for (const [position, point] of points.entries()) {
      this.cells.set(String(point), values[position]);
    }
  }

  /** Changes the shape, and forgets the elements that fall outside it. */
  resize(shape) {
    this.shape = shape;
    for (const key of this.cells.keys()) {
      const isOutside = key.split(",").some((index, axis) => Number(index) >= shape[axis]);
      if (isOutside) this.cells.delete(key);
    }
  }
}
