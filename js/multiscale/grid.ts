// The regular grid of a map: https://github.com/zarr-conventions/spatial

import type { VariableData } from "../dataset/dataset-data.js";
import { isNumeric, kindOfTime } from "../model/cf-attributes.js";
import { shapeOf } from "../model/expression.js";
import { axisNamed } from "../model/ome/image.js";
import { readAll } from "../ops/read.js";
import type { Attributes } from "../storage/node.js";

/**
 * From the column and row of a pixel's corner to its place: `x = a * column + b * row + c`, and
 * `y = d * column + e * row + f`.
 */
export type Affine = [a: number, b: number, c: number, d: number, e: number, f: number];

/** Evenly spaced pixels along one axis. The centre of pixel `i` is at `i * scale + translation`. */
export interface Spacing {
  scale: number;
  translation: number;
}

/** A coordinate may be off by this share of a pixel, as rounded decimals are. */
const UNEVENNESS = 0.01;
/** One in float32 may be off by this share of its size, as long as it stays in its pixel. */
const FLOAT32_PRECISION = 2 ** -23;

const HORIZONTAL_NAMES = {
  Y: /^(y|r?lat(itude)?|grid_latitude|northing|projection_y_coordinate)$/i,
  X: /^(x|r?lon(gitude)?|grid_longitude|easting|projection_x_coordinate)$/i,
};

/** The names of the Y and the X dimension among `dims`. By default they are the last two. */
export function horizontalDims(
  dims: string[],
  { stated, attrsOf }: { stated: unknown; attrsOf?: (dim: string) => Attributes | undefined },
): string[] {
  const isStated = Array.isArray(stated) && stated.length === 2;
  if (isStated && stated.every((dim) => dims.includes(dim))) return stated;
  const found = Object.entries(HORIZONTAL_NAMES).flatMap(([role, pattern]) => {
    const hasRole = (dim: string): boolean => {
      const { axis, standard_name } = attrsOf?.(dim) ?? {};
      return axis === role || pattern.test(dim) || pattern.test(String(standard_name));
    };
    return dims.find(hasRole) ?? [];
  });
  if (new Set(found).size === 2) return found;
  const spatial = dims.filter((dim) => axisNamed(dim).type !== "channel");
  return (spatial.length >= 2 ? spatial : dims).slice(-2);
}

/** The values of a coordinate of plain numbers. Undefined for any other. */
export async function positionsOf(
  coordinate: VariableData | undefined,
  signal: AbortSignal | undefined,
): Promise<Float64Array | undefined> {
  if (!coordinate || shapeOf(coordinate.expression).length !== 1) return undefined;
  const { dtype, attrs, encoding, expression } = coordinate;
  if (!isNumeric(dtype) || dtype.unit || kindOfTime({ ...attrs, ...encoding })) return undefined;
  return Float64Array.from((await readAll(expression, { signal })) as Float64Array, Number);
}

function lieOn(positions: Float64Array, { scale, translation }: Spacing): boolean {
  const areFloat32 = positions.every((position) => Math.fround(position) === position);
  const size = Math.max(Math.abs(translation), Math.abs(positions[positions.length - 1]));
  const rounding = areFloat32 ? Math.min(FLOAT32_PRECISION * size, Math.abs(scale) / 2) : 0;
  const tolerance = Math.max(UNEVENNESS * Math.abs(scale), rounding);
  return positions.every((at, index) => Math.abs(index * scale + translation - at) < tolerance);
}

/** Undefined unless there are several, and they are evenly spaced. */
export function spacingOf(positions: Float64Array | undefined): Spacing | undefined {
  if (!positions || positions.length < 2) return undefined;
  const translation = positions[0];
  const scale = (positions[positions.length - 1] - translation) / (positions.length - 1);
  return lieOn(positions, { scale, translation }) ? { scale, translation } : undefined;
}

/** Whether a coordinate bears a spacing out. The last pixel of a coarser level may be short. */
export function fitsSpacing(positions: Float64Array, spacing: Spacing): boolean {
  const last = positions.length - 1;
  const shortfall = last - (positions[last] - spacing.translation) / spacing.scale;
  const endsShort = last > 0 && shortfall > 0 && shortfall < 1 / 2;
  return lieOn(endsShort ? positions.subarray(0, last) : positions, spacing);
}

export function affineOf(y: Spacing, x: Spacing): Affine {
  return [x.scale, 0, x.translation - x.scale / 2, 0, y.scale, y.translation - y.scale / 2];
}

/** The spacings along Y and X, or undefined if the grid is rotated. */
export function spacingsOf([a, b, c, d, e, f]: Affine): Spacing[] | undefined {
  if (b !== 0 || d !== 0) return undefined;
  return [
    { scale: e, translation: f + e / 2 },
    { scale: a, translation: c + a / 2 },
  ];
}

/** The same grid, moved by so many of its own rows and columns. */
export function shifted([a, b, c, d, e, f]: Affine, rows: number, columns: number): Affine {
  return [a, b, c + a * columns + b * rows, d, e, f + d * columns + e * rows];
}

/** The transform that attributes in the spatial convention state, if they state one. */
export function statedAffine(attrs: Attributes): Affine | undefined {
  const transform = attrs["spatial:transform"];
  const isAffine = (attrs["spatial:transform_type"] ?? "affine") === "affine";
  if (!isAffine || !Array.isArray(transform) || transform.length < 6) return undefined;
  // rasterio's own spelling ends in the matrix's last row.
  const affine = transform.slice(0, 6) as Affine;
  if (!affine.every(Number.isFinite)) return undefined;
  return attrs["spatial:registration"] === "node" ? shifted(affine, -0.5, -0.5) : affine;
}
