// The naive array that the library is held to: a map from coordinates to values.
import * as zarr from "zarr-wasm";

export function everyPoint(shape) {
  return combine(shape.map((length) => Array.from({ length }, (_, at) => [at])));
}

function combine(groups) {
  return groups.reduce(
    (all, group) => all.flatMap((before) => group.map((point) => [...before, ...point])),
    [[]],
  );
}

function sliceIndices([start, stop, given], length) {
  const step = given ?? 1;
  const resolve = (bound, otherwise) =>
    bound === null ? otherwise : bound < 0 ? bound + length : bound;
  const indices = [];
  if (step > 0)
    for (
      let at = Math.max(resolve(start, 0), 0);
      at < Math.min(resolve(stop, length), length);
      at += step
    )
      indices.push([at]);
  else
    for (
      let at = Math.min(resolve(start, length - 1), length - 1);
      at > Math.max(resolve(stop, -1), -1);
      at += step
    )
      indices.push([at]);
  return indices;
}

/** The selected points in C order, and the shape of the result. */
export function resolve(entries, shape) {
  const [groups, resultShape] = [[], []];
  let axis = 0;
  for (const entry of entries) {
    const wrap = (point) => point.map((at, offset) => (at < 0 ? at + shape[axis + offset] : at));
    let group;
    if (typeof entry === "number") group = [wrap([entry])];
    else if (entry === null) group = everyPoint([shape[axis]]);
    else if (Array.isArray(entry))
      group = entry.flatMap((item, at) =>
        item === true ? [[at]] : item === false ? [] : [wrap([item])],
      );
    else if (entry.slice) group = sliceIndices(entry.slice, shape[axis]);
    else if (entry.mask) group = everyPoint(entry.shape).filter((_, at) => entry.mask[at]);
    else group = entry.points.map(wrap);
    groups.push(group);
    if (typeof entry !== "number") resultShape.push(group.length);
    axis += entry?.shape?.length ?? entry?.points?.[0].length ?? 1;
  }
  return { points: combine(groups), shape: resultShape };
}

export function toSelection(entries) {
  return entries.map((entry) => {
    if (entry === null || typeof entry === "number" || Array.isArray(entry)) return entry;
    return entry.slice
      ? zarr.slice(...entry.slice)
      : entry.mask
        ? zarr.mask(entry.mask, entry.shape)
        : zarr.points(entry.points);
  });
}

export class Model {
  cells = new Map();

  constructor(shape, fill) {
    [this.shape, this.fill] = [shape, fill];
  }

  get(points = everyPoint(this.shape)) {
    return points.map((point) => this.cells.get(String(point)) ?? this.fill);
  }

  set(points, values) {
    for (const [at, point] of points.entries()) this.cells.set(String(point), values[at]);
  }

  resize(shape) {
    this.shape = shape;
    for (const key of this.cells.keys())
      if (key.split(",").some((at, axis) => at >= shape[axis])) this.cells.delete(key);
  }
}
