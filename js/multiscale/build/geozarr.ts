// The blueprint of a GeoZarr pyramid. Each of its levels is a group that opens as a dataset.
import { refuse, show, withContext } from "../../base/errors.js";
import type { ArrayBlueprint } from "../../copy/array-blueprint.js";
import type { Blueprint, NodeBlueprint } from "../../copy/blueprint.js";
import {
  type DatasetData,
  dimsOf,
  sizesOf,
  type VariableData,
  type Variables,
} from "../../dataset/dataset-data.js";
import { gatheredVariables } from "../../dataset/gathering.js";
import { encodeVariables, withCoordinatesListed } from "../../dataset/save/create.js";
import { currentData } from "../../dataset/save/current-data.js";
import type { Encoding } from "../../dataset/save/encoding.js";
import { checkNothingIsOmitted } from "../../dataset/save/save.js";
import { modelOfMetadata } from "../../model/array-model.js";
import { omitAttributes, pickAttributes } from "../../model/cf-attributes.js";
import { newGroupMetadata } from "../../ops/hierarchy/new-metadata.js";
import type { Location } from "../../storage/location.js";
import type { Attributes } from "../../storage/node.js";
import { type Affine, horizontalDims } from "../grid.js";
import { coarserBlueprint } from "./coarser-level.js";
import {
  affineInAttributes,
  affineOfPlane,
  coarserAffine,
  GRID_ATTRIBUTES,
  type Plane,
  projectionOf,
  spatialAttributes,
  toGeoTransform,
  withConventionsListed,
} from "./georeference.js";
import {
  dataVariableNames,
  shrinkingOf,
  type Treatments,
  treatmentsOf,
} from "./geozarr-variables.js";
import { centreOffset, factorsOf, type LevelPlan, oneLevelWarnings, planLevels } from "./levels.js";
import { chunkOptionsOf, codecOptionsOf, type PyramidOptions } from "./options.js";

/** The convention takes its names from GDAL. */
const RESAMPLING_NAMES: Record<string, string> = { mean: "average", first: "nearest" };

const STALE_TRANSFORM =
  "the source's transform is left out, as it may not fit the pixels that were selected; " +
  "give scale and translation, or evenly spaced coordinates";

/** A level with its grid, whose transform is known only if it is regular. */
interface GridLevel extends LevelPlan {
  shape: number[];
  affine: Affine | undefined;
}

/** The plane of the first data variable that has the most dimensions. */
function planeOf(data: DatasetData, { dims: given }: PyramidOptions): Plane {
  const shrinking = Array.isArray(given) ? given : [];
  const shareOf = (variable: VariableData): number =>
    dimsOf(variable).filter((dim) => shrinking.includes(dim)).length;
  const variables = dataVariableNames(data).map((name) => data.variables.get(name) as VariableData);
  variables.sort((a, b) => shareOf(b) - shareOf(a) || dimsOf(b).length - dimsOf(a).length);
  const image = variables.at(0);
  if (!image || dimsOf(image).length < 2) {
    refuse("a pyramid needs a data variable with at least two dimensions");
  }
  const candidates =
    shareOf(image) === 2 ? dimsOf(image).filter((dim) => shrinking.includes(dim)) : dimsOf(image);
  const stated = { ...data.attrs, ...image.attrs }["spatial:dimensions"];
  const dims = horizontalDims(candidates, {
    stated,
    attrsOf: (dim) => data.variables.get(dim)?.attrs,
  });
  const sizes = sizesOf(data.variables);
  return { data, image, dims, shape: dims.map((dim) => sizes.get(dim) as number) };
}

/** The dimensions of a dataset's main variable, and those of them that are not Y and X. */
export function mapDimsOf(data: DatasetData, options: PyramidOptions) {
  const { image, dims } = planeOf(data, options);
  const names = dimsOf(image);
  return { names, others: names.filter((name) => !dims.includes(name)) };
}

/** The layout options apply to the maps. Coordinates and the like are stored as they were. */
function encodingsOf(variables: Variables, { image, dims }: Plane, options: PyramidOptions) {
  const { chunks, shards } = chunkOptionsOf(options, dimsOf(image));
  const encodings = new Map(Object.entries(options.encoding ?? {}));
  for (const [name, variable] of variables) {
    const own = dimsOf(variable);
    if (!dims.every((dim) => own.includes(dim))) continue;
    const layout = {
      ...codecOptionsOf(options),
      ...(chunks && { chunks: pickAttributes(chunks, own) }),
      ...(shards !== undefined && { shards: shards && pickAttributes(shards, own) }),
    };
    encodings.set(name, { ...(layout as Encoding), ...encodings.get(name) });
  }
  return Object.fromEntries(encodings);
}

/** rioxarray and GDAL take a raster's grid from its grid mapping. */
function withGeoTransform(attrs: Attributes, affine: Affine | undefined): Attributes {
  if (attrs.GeoTransform === undefined) return attrs;
  return { ...attrs, GeoTransform: affine && toGeoTransform(affine) };
}

/** The smallest chunk that any map has along a dimension. */
function leastChunk(arrays: ArrayBlueprint[], dim: string, plane: Plane): number {
  const lengths = arrays.flatMap(({ metadata }) => {
    const { dimensionNames, chunks } = modelOfMetadata(metadata);
    const isMap = [dim, ...plane.dims].every((own) => dimensionNames?.includes(own));
    return isMap ? chunks[dimensionNames?.indexOf(dim) as number] : [];
  });
  return Math.min(...lengths);
}

/** The arrays of all the levels after the finest. */
async function coarserArrays(
  finest: Map<string, ArrayBlueprint>,
  levels: GridLevel[],
  {
    variables,
    treatments,
    target,
  }: { variables: Variables; treatments: Treatments; target: Location },
): Promise<ArrayBlueprint[]> {
  const arrays: ArrayBlueprint[] = [];
  for (const [name, treatment] of treatments.byName) {
    const variable = variables.get(name) as VariableData;
    const keepsBounds = treatments.byName.has(String(variable.attrs.bounds));
    let finer = finest.get(name) as ArrayBlueprint;
    for (const [index, level] of levels.slice(1).entries()) {
      const widths = dimsOf(variable).map((dim) => level.widths.get(dim) ?? 1);
      const attrs = omitAttributes(finer.metadata.attrs, keepsBounds ? [] : ["bounds"]);
      try {
        finer = await coarserBlueprint(finer, {
          ...shrinkingOf(finer, { target, widths, treatment, isCoord: variable.isCoord }),
          target,
          path: `${index + 1}/${name}`,
          attrs: withGeoTransform(attrs, level.affine),
        });
      } catch (error) {
        throw withContext(`the variable ${show(name)}`, error);
      }
      arrays.push(finer);
    }
  }
  return arrays;
}

/** `dims` are those that `scale` and `translation` have a number for. */
function layoutEntry(
  level: GridLevel,
  index: number,
  how: { dims: string[]; planeDims: string[]; takesFirst: boolean },
) {
  const { widths, shape, affine } = level;
  const scale = how.dims.map((dim) => widths.get(dim) ?? 1);
  // Beside an affine transform it moves a pixel's corner, and otherwise its centre.
  const translation = scale.map((width, axis) => {
    const movesCorner = affine !== undefined && how.planeDims.includes(how.dims[axis]);
    return centreOffset(width, how) - (movesCorner ? (width - 1) / 2 : 0);
  });
  return {
    asset: String(index),
    ...(index > 0 && { derived_from: String(index - 1) }),
    transform: { scale, translation },
    ...(affine && { "spatial:shape": shape, "spatial:transform": affine }),
  };
}

export async function geozarrBlueprint(
  given: DatasetData,
  target: Location,
  options: PyramidOptions,
): Promise<Blueprint> {
  const { zarrFormat = 3, writeEmptyChunks, signal, onWarning } = options;
  if (options.axes) refuse("a dataset's dimensions have their names; use rename in place of axes");
  checkNothingIsOmitted(given);
  const data = await currentData(given, signal);
  const plane = planeOf(data, options);
  const names = dimsOf(plane.image);
  const factors = factorsOf(options, { names, usual: plane.dims });
  const stacked = [...factors.keys()].find((dim) => data.stacks.has(dim));
  if (stacked !== undefined) refuse(`${show(stacked)} is stacked; unstack it first`);
  const affine = await affineOfPlane(plane, { names, options });
  const projection = projectionOf(plane, options);
  const placeWarnings = !affine && affineInAttributes(plane) ? [STALE_TRANSFORM] : [];

  const { variables, unlisted } = withCoordinatesListed(gatheredVariables(data));
  for (const [name, variable] of variables) {
    const attrs = withGeoTransform(omitAttributes(variable.attrs, GRID_ATTRIBUTES), affine);
    variables.set(name, { ...variable, attrs });
  }
  const treatments = treatmentsOf(variables, [...factors.keys()], options);
  const { takesFirst } = treatments;
  const encoding = encodingsOf(variables, plane, options);
  const settings = { zarrFormat, encoding, writeEmptyChunks, signal, onWarning };
  const encoded = await encodeVariables(variables, settings);
  const finest = new Map(
    encoded.map((array) => [array.path, { ...array, path: `0/${array.path}` }]),
  );

  const sizes = sizesOf(variables);
  const shrinking = Array.from(factors, ([name, factor]) => {
    return {
      name,
      factor,
      length: sizes.get(name) as number,
      chunk: leastChunk(encoded, name, plane),
    };
  });
  const levels = planLevels(shrinking, options.levels).map((level): GridLevel => {
    const own = plane.dims.map((dim) => level.factors.get(dim) ?? 1);
    const shape = plane.shape.map((length, axis) => Math.ceil(length / own[axis]));
    return { ...level, shape, affine: affine && coarserAffine(affine, own, { takesFirst }) };
  });

  const shared = { ...omitAttributes(data.attrs, GRID_ATTRIBUTES), ...projection };
  const groupAt = (path: string, level: GridLevel, own: Attributes): NodeBlueprint => {
    const spatial = level.affine && spatialAttributes(plane.dims, level.shape, level.affine);
    const attrs = withConventionsListed({ ...shared, ...spatial, ...own });
    return {
      path,
      metadata: newGroupMetadata({ zarrFormat, attrs }, data.origin),
      isConsolidated: true,
    };
  };
  const dims = shrinking.every(({ name }) => plane.dims.includes(name)) ? plane.dims : names;
  const { method = "mean" } = options;
  const multiscales = {
    layout: levels.map((level, index) =>
      layoutEntry(level, index, { dims, planeDims: plane.dims, takesFirst }),
    ),
    ...(typeof method === "string" && { resampling_method: RESAMPLING_NAMES[method] ?? method }),
  };
  const coordinates = unlisted.length > 0 ? { coordinates: unlisted.join(" ") } : {};
  return {
    groups: [
      groupAt("", levels[0], { ...options.attrs, multiscales }),
      ...levels.map((level, index) => groupAt(String(index), level, coordinates)),
    ],
    arrays: [
      ...finest.values(),
      ...(await coarserArrays(finest, levels, { variables, treatments, target })),
    ],
    isConsolidated: true,
    warnings: [...placeWarnings, ...treatments.warnings, ...oneLevelWarnings(levels, options)],
  };
}
