// Finds out which way is north, so that a map can be drawn with it at the top.
import type * as zarr from "zarr-wasm";
import { type Numbers, Values } from "./values.js";
import { textAttribute } from "./viewed-array.js";

const LATITUDE_NAME = /^(nav_|x|g|t|u|v)?lat(itude)?(_\w+)?$/i;
const LATITUDE_UNIT = /^degrees?_?n/i;
/** The y of a projection, or the latitude of a grid with a rotated pole. */
const NORTHING_NAME = /^(y|yc|rlat|northing|south_north)$/i;
const NORTHING_STANDARD_NAME = /^(projection_y_\w*coordinate|grid_latitude)$/;
/** A `y` in one of these runs down the rows of a picture. */
const PICTURE_UNIT = /^([µμunm]m|(micro|nano|milli)met(er|re)s?|microns?|px|pixels?)$/i;
/** A latitude with two dimensions is looked at in about this many places along one. */
const LATITUDE_SAMPLES = 32;

function attributeMatches({ attrs }: zarr.Variable, name: string, pattern: RegExp): boolean {
  return pattern.test(textAttribute(attrs, name) ?? "");
}

export function isLatitude(coordinate: zarr.Variable): boolean {
  return (
    LATITUDE_NAME.test(coordinate.name) ||
    attributeMatches(coordinate, "units", LATITUDE_UNIT) ||
    coordinate.attrs.standard_name === "latitude"
  );
}

/** Whether a one-dimensional coordinate, which has these numbers, measures how far north. */
export function measuresNorth(coordinate: zarr.Variable, numbers: Numbers): boolean {
  const { name, attrs } = coordinate;
  if (isLatitude(coordinate) || attrs.axis === "Y") return true;
  if (attributeMatches(coordinate, "standard_name", NORTHING_STANDARD_NAME)) return true;
  if (!NORTHING_NAME.test(name) || attributeMatches(coordinate, "units", PICTURE_UNIT))
    return false;
  const onlyCountsRows = attrs.units === undefined && numbers.every((y, row) => y === row);
  return !onlyCountsRows;
}

/** Whether the last number that is not missing is greater than the first. */
export function rises(numbers: Numbers): boolean {
  const finite = numbers.filter(Number.isFinite);
  return finite[finite.length - 1] > finite[0];
}

/** Whether a latitude of any dimensions rises along one of them, through the grid's middle. */
export async function latitudeRises(
  latitude: zarr.Variable,
  dim: string,
  signal: AbortSignal,
): Promise<boolean> {
  const line = latitude.shape.map((length, axis) => {
    if (latitude.dims[axis] !== dim) return Math.floor(length / 2);
    return { start: 0, end: length, step: Math.ceil(length / LATITUDE_SAMPLES) };
  });
  const { numbers } = await new Values(latitude).select(line).read({ signal });
  return rises(numbers);
}
