// Keeps a saved part of a map in its place. Attributes say where a map's corner is, and the corner
// of a part is elsewhere.
import * as zarr from "zarr-wasm";
import type { Axis } from "../data/viewed-array.js";
import type { Interval } from "../numbers.js";

/** The columns and rows of the map that are saved. */
interface Window {
  columns: Interval;
  rows: Interval;
}

const X_NAME = /^(xc?|r?lon(gitude)?|easting)$/i;
const Y_NAME = /^(yc?|r?lat(itude)?|northing)$/i;
const TRANSFORM_LENGTH = 6;

/** The map's axes are those that GeoZarr names, or those with the usual names, or the last two. */
function windowOf(
  dataset: zarr.Dataset,
  { dims, attrs }: zarr.Variable,
  region: Interval[],
): Window | undefined {
  const stated = attrs["spatial:dimensions"] ?? dataset.attrs["spatial:dimensions"];
  const statedAxes = Array.isArray(stated) ? stated.map((dim) => dims.indexOf(String(dim))) : [];
  const namedAxes = [Y_NAME, X_NAME].map((name) => dims.findIndex((dim) => name.test(dim)));
  const lastAxes = [dims.length - 2, dims.length - 1];
  const found = [statedAxes, namedAxes, lastAxes].find(
    (axes) => axes.length === 2 && axes.every((axis) => axis >= 0),
  );
  return found && { rows: region[found[0]], columns: region[found[1]] };
}

/** The `[x, y]` of a column and a row, by a transform in GeoZarr's order. */
function placeOf([a, b, c, d, e, f]: number[], column: number, row: number): number[] {
  return [a * column + b * row + c, d * column + e * row + f];
}

/** GDAL's transform, which is text. */
function movedGeoTransform(attrs: zarr.Attributes, { columns, rows }: Window): zarr.Attributes {
  const terms = String(attrs.GeoTransform).trim().split(/\s+/).map(Number);
  if (terms.length !== TRANSFORM_LENGTH) return {};
  const [c, a, b, f, d, e] = terms;
  const [x, y] = placeOf([a, b, c, d, e, f], columns.start, rows.start);
  return { GeoTransform: [x, a, b, y, d, e].join(" ") };
}

/** GeoZarr's transform, and the shape and bounding box that go with it. */
function movedSpatial(attrs: zarr.Attributes, { columns, rows }: Window): zarr.Attributes {
  const moved: zarr.Attributes = {};
  if ("spatial:shape" in attrs) {
    moved["spatial:shape"] = [rows.end - rows.start, columns.end - columns.start];
  }
  const stated = attrs["spatial:transform"];
  if (!Array.isArray(stated) || stated.length < TRANSFORM_LENGTH) return moved;
  const transform = stated.map(Number);
  const [x, y] = placeOf(transform, columns.start, rows.start);
  moved["spatial:transform"] = transform.with(2, x).with(5, y);
  if (!("spatial:bbox" in attrs)) return moved;

  // A grid of nodes ends at its last node, and one of pixels at the far edge of its last pixel.
  const inset = attrs["spatial:registration"] === "node" ? 1 : 0;
  const corners = [columns.start, columns.end - inset].flatMap((column) =>
    [rows.start, rows.end - inset].map((row) => placeOf(transform, column, row)),
  );
  const xs = corners.map((corner) => corner[0]);
  const ys = corners.map((corner) => corner[1]);
  moved["spatial:bbox"] = [Math.min(...xs), Math.min(...ys), Math.max(...xs), Math.max(...ys)];
  return moved;
}

/** Those of the attributes that change, or undefined if none does. */
function movedAttributes(attrs: zarr.Attributes, window: Window): zarr.Attributes | undefined {
  const moved = { ...movedGeoTransform(attrs, window), ...movedSpatial(attrs, window) };
  return Object.keys(moved).length > 0 ? moved : undefined;
}

function withGroupAttributes(dataset: zarr.Dataset, attrs: zarr.Attributes): zarr.Dataset {
  const byName = (names: string[]): Record<string, zarr.Variable> =>
    Object.fromEntries(names.map((name) => [name, dataset.variable(name)]));
  const variables = byName(dataset.variableNames);
  const coords = byName(dataset.coordNames);
  return zarr.dataset({ variables, coords, attrs });
}

/** `part` is the `region` of the variable `name`, with the attributes of the whole map. */
export function withCornerMoved(
  part: zarr.Dataset,
  name: string,
  region: Interval[],
): zarr.Dataset {
  const window = windowOf(part, part.variable(name), region);
  if (!window) return part;
  let moved = part;
  for (const own of [...part.variableNames, ...part.coordNames]) {
    const data = part.variable(own);
    const attrs = movedAttributes(data.attrs, window);
    if (!attrs) continue;
    const changed = { [own]: { dims: data.dims, data, attrs } };
    moved = part.coordNames.includes(own) ? moved.assignCoords(changed) : moved.assign(changed);
  }
  const attrs = movedAttributes(part.attrs, window);
  return attrs ? withGroupAttributes(moved, { ...part.attrs, ...attrs }) : moved;
}

/**
 * Gives a coordinate to each axis that has only a pyramid's transform for its labels. The part is
 * no pyramid, so it would otherwise lose them.
 */
export function withAxisLabels(part: zarr.Dataset, axes: Axis[], region: Interval[]): zarr.Dataset {
  const names = [...part.variableNames, ...part.coordNames];
  let labelled = part;
  for (const [axis, { name, valueAt }] of axes.entries()) {
    if (!valueAt || names.includes(name)) continue;
    const { start, end } = region[axis];
    const labels = Float64Array.from({ length: end - start }, (_, at) => valueAt(start + at));
    labelled = labelled.assignCoords({ [name]: labels });
  }
  return labelled;
}
