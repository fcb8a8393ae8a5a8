// The attributes that put the levels of a GeoZarr pyramid on the map.
// https://github.com/zarr-conventions has the conventions `multiscales`, `spatial` and `proj`.
import { refuse, show } from "../../base/errors.js";
import { sameItems } from "../../base/shape.js";
import { gridMappingNames } from "../../dataset/companions.js";
import type { DatasetData, VariableData } from "../../dataset/dataset-data.js";
import { namesIn } from "../../dataset/gathering.js";
import { pickAttributes } from "../../model/cf-attributes.js";
import { objectsIn } from "../../model/ome/attributes.js";
import type { Attributes } from "../../storage/node.js";
import {
  type Affine,
  affineOf,
  fitsSpacing,
  positionsOf,
  shifted,
  spacingOf,
  spacingsOf,
  statedAffine,
} from "../grid.js";
import { centreOffset } from "./levels.js";
import { numbersByName, type PyramidOptions } from "./options.js";

const CONVENTIONS = {
  multiscales: ["d35379db-88df-4056-af3a-620245f8e347", "Multiscale layout of zarr datasets"],
  proj: [
    "f17cb550-5864-4468-aeb7-f3180cfb622f",
    "Coordinate reference system information for geospatial data",
  ],
  spatial: ["689b58e2-cf7b-45e0-9fff-9cfc0883d6b4", "Spatial coordinate information"],
};
const CONVENTIONS_VERSION = "v0.1";

const PROJ_ATTRIBUTES = ["proj:code", "proj:wkt2", "proj:projjson"];
/** These describe one grid, and so are not passed on from the source. */
export const GRID_ATTRIBUTES = [
  "multiscales",
  "spatial:bbox",
  "spatial:registration",
  "spatial:shape",
  "spatial:transform",
];

/** The identifier of a whole system comes last, in either version of WKT. */
const CODE_IN_WKT = /(?:AUTHORITY|ID)\["(\w+)",\s*"?(\d+)"?\]\s*\]\s*$/;
const WKT2 = /^\s*\w*CRS\[/;

export const PLACED_TWICE =
  "the coordinates say where the pixels lie, so there can be no scale or translation";

/** The two horizontal dimensions of a dataset, as Y and X. */
export interface Plane {
  data: DatasetData;
  /** A variable that lies on it. */
  image: VariableData;
  dims: string[];
  shape: number[];
}

/** The variable that describes the image's projection, as CF has it. */
function gridMappingOf({ data, image }: Plane): Attributes {
  const [name = "spatial_ref"] = gridMappingNames(image.attrs);
  return data.variables.get(name)?.attrs ?? {};
}

/** The attributes of the convention `proj`. There are none if the system is not known. */
export function projectionOf(plane: Plane, { crs }: PyramidOptions): Attributes {
  if (crs !== undefined) {
    if (!/^[A-Z]+:\d+$/.test(crs)) refuse(`crs must be a code like "EPSG:4326", not ${show(crs)}`);
    return { "proj:code": crs };
  }
  const stated = pickAttributes({ ...plane.data.attrs, ...plane.image.attrs }, PROJ_ATTRIBUTES);
  if (Object.keys(stated).length > 0) return stated;
  const { crs_wkt, spatial_ref } = gridMappingOf(plane);
  const wkt = String(crs_wkt ?? spatial_ref);
  const code = CODE_IN_WKT.exec(wkt);
  if (code) return { "proj:code": `${code[1]}:${code[2]}` };
  return WKT2.test(wkt) ? { "proj:wkt2": wkt } : {};
}

/** GDAL's order of the same six numbers, as text. */
export function toGeoTransform([a, b, c, d, e, f]: Affine): string {
  return [c, a, b, f, d, e].join(" ");
}

function fromGeoTransform(text: unknown): Affine | undefined {
  const [c, a, b, f, d, e] = namesIn(text).map(Number);
  const affine: Affine = [a, b, c, d, e, f];
  return affine.every(Number.isFinite) ? affine : undefined;
}

/** The transform in the attributes. A selection leaves them as they were, so it may be stale. */
export function affineInAttributes(plane: Plane): Affine | undefined {
  const attrs = { ...plane.data.attrs, ...plane.image.attrs };
  return statedAffine(attrs) ?? fromGeoTransform(gridMappingOf(plane).GeoTransform);
}

/** The stated transform is more precise than coordinates, and counts if they bear it out. */
async function affineByCoordinates(plane: Plane, signal: AbortSignal | undefined) {
  const reading = plane.dims.map((dim) => positionsOf(plane.data.variables.get(dim), signal));
  const positions = await Promise.all(reading);
  const stated = affineInAttributes(plane);
  const spacings = stated && spacingsOf(stated);
  const fits = (own: Float64Array | undefined, axis: number): boolean =>
    own !== undefined && spacings !== undefined && fitsSpacing(own, spacings[axis]);
  if (positions.every(fits)) return stated;
  const [y, x] = positions.map(spacingOf);
  return y && x && affineOf(y, x);
}

/** Whether the map has all its pixels, in the order in which they are stored. */
function isUncut({ data, image, dims, shape }: Plane): boolean {
  const statedShape = { ...data.attrs, ...image.attrs }["spatial:shape"] ?? shape;
  const axes = image.expression.axes.filter(({ name }) => dims.includes(name as string));
  return axes.every(({ isWhole }) => isWhole) && sameItems(statedShape as number[], shape);
}

/** Undefined if the grid is not known to be regular. */
export async function affineOfPlane(
  plane: Plane,
  { names, options }: { names: string[]; options: PyramidOptions },
): Promise<Affine | undefined> {
  const { data, dims } = plane;
  const scale = numbersByName("scale", options, names);
  const translation = numbersByName("translation", options, names);
  const isGiven = dims.some((dim) => scale.has(dim) || translation.has(dim));
  if (dims.some((dim) => data.variables.has(dim))) {
    if (isGiven) refuse(PLACED_TWICE);
    return affineByCoordinates(plane, options.signal);
  }
  if (!isGiven) return isUncut(plane) ? affineInAttributes(plane) : undefined;
  const [y, x] = dims.map((dim) => ({
    scale: scale.get(dim) ?? 1,
    translation: translation.get(dim) ?? 0,
  }));
  return affineOf(y, x);
}

/**
 * The grid whose pixels are so many rows and columns of the finest.
 *
 * A transform places corners, where coordinates place centres. Take pixels 10 wide that start at 0,
 * with their centres at 5, 15 and so on. The mean of each two is 20 wide, starts at 0 too, and has
 * its centre at 10. The first of each two keeps its centre at 5, and so starts at -5.
 */
export function coarserAffine(
  finest: Affine,
  factors: number[],
  how: { takesFirst: boolean },
): Affine {
  const [rows, columns] = factors;
  const cornerOffset = (factor: number): number => centreOffset(factor, how) - (factor - 1) / 2;
  const [a, b, c, d, e, f] = shifted(finest, cornerOffset(rows), cornerOffset(columns));
  return [a * columns, b * rows, c, d * columns, e * rows, f];
}

/** The attributes of the convention `spatial` for one grid. */
export function spatialAttributes(dims: string[], shape: number[], affine: Affine): Attributes {
  const [height, width] = shape;
  const corners = [0, height].flatMap((row) =>
    [0, width].map((column) => shifted(affine, row, column)),
  );
  const xs = corners.map((corner) => corner[2]);
  const ys = corners.map((corner) => corner[5]);
  return {
    "spatial:dimensions": dims,
    "spatial:registration": "pixel",
    "spatial:shape": shape,
    "spatial:transform": affine,
    "spatial:bbox": [Math.min(...xs), Math.min(...ys), Math.max(...xs), Math.max(...ys)],
  };
}

/** The attributes, with each of the three conventions that they use listed in them. */
export function withConventionsListed(attrs: Attributes): Attributes {
  const uuids = Object.values(CONVENTIONS).map(([uuid]) => uuid);
  const listed = objectsIn(attrs.zarr_conventions).filter(
    ({ uuid }) => !uuids.includes(String(uuid)),
  );
  for (const [name, [uuid, description]] of Object.entries(CONVENTIONS)) {
    if (!Object.keys(attrs).some((key) => key.split(":")[0] === name)) continue;
    const repository = `zarr-conventions/${name}`;
    const tag = `refs/tags/${CONVENTIONS_VERSION}`;
    listed.push({
      schema_url: `https://raw.githubusercontent.com/${repository}/${tag}/schema.json`,
      spec_url: `https://github.com/${repository}/blob/${CONVENTIONS_VERSION}/README.md`,
      uuid,
      name,
      description,
    });
  }
  return { ...attrs, zarr_conventions: listed.length > 0 ? listed : undefined };
}
