// Opens a pyramid whose levels are datasets or arrays: GeoZarr's, or ndpyramid's.
// https://github.com/zarr-conventions/multiscales
import { hasCode, show, unlessCode, withContext, ZarrError } from "../../base/errors.js";
import { product } from "../../base/shape.js";
import { namesIn } from "../../dataset/gathering.js";
import { openMemberArrays } from "../../dataset/member-arrays.js";
import { modelOf } from "../../model/array-model.js";
import { axisNamed, type ImageAxis } from "../../model/ome/image.js";
import { type OpenNode, openDescendant } from "../../ops/hierarchy/group.js";
import type { Attributes } from "../../storage/node.js";
import { horizontalDims } from "../grid.js";
import { coordinateOf, type GeoLevel, placementsOfLevels } from "./geo-placement.js";
import { type ImageData, type OpenMultiscaleOptions, shapesOf } from "./image.js";

/** A level as the group's attributes name it. */
export interface Asset {
  path: string;
  /** An array, or a group of variables. */
  node: OpenNode;
  /** Its entry in the layout. */
  entry: Attributes;
}

/** The arrays in a level that are images, rather than coordinates or their bounds. */
async function variablesIn(level: OpenNode, signal: AbortSignal | undefined): Promise<string[]> {
  const open = (name: string, own: AbortSignal) => openDescendant(level, name, { signal: own });
  const { arrays } = await openMemberArrays(level, open, signal);
  const attributes = [level, ...arrays.values()].map(({ metadata }) => metadata.attrs);
  const others = attributes.flatMap(({ coordinates, bounds }) => [
    ...namesIn(coordinates),
    ...namesIn(bounds),
  ]);
  return [...arrays].flatMap(([name, array]) =>
    modelOf(array).shape.length >= 2 && !others.includes(name) ? name : [],
  );
}

/** The variables of all levels. One level may have bands that a finer one lacks. */
async function variablesOf(assets: Asset[], { variable, signal }: OpenMultiscaleOptions) {
  const groups = assets.filter(({ node }) => node.metadata.kind === "group");
  try {
    const lists = await Promise.all(groups.map(({ node }) => variablesIn(node, signal)));
    return [...new Set(lists.flat())];
  } catch (error) {
    if (!hasCode(error, "UNSUPPORTED")) throw error;
    if (variable !== undefined) return [variable];
    throw withContext("nothing names the levels' variables, so pass { variable }", error);
  }
}

/** Undefined if the level lacks the variable. */
async function openLevel(
  asset: Asset,
  { variable, signal }: OpenMultiscaleOptions,
): Promise<GeoLevel | undefined> {
  const { node } = asset;
  if (node.metadata.kind === "array") return asset;
  if (variable === undefined) return undefined;
  const array = await unlessCode(openDescendant(node, variable, { signal }), "NOT_FOUND");
  return array?.metadata.kind === "array" ? { ...asset, node: array, dataset: node } : undefined;
}

/** An array without names is taken to end in Y and X. */
function namesOfAxes(array: OpenNode, stated: unknown): string[] {
  const { shape, dimensionNames } = modelOf(array);
  const horizontal = Array.isArray(stated) && stated.length === 2 ? stated : ["y", "x"];
  return shape.map(
    (_, axis) => dimensionNames?.[axis] ?? horizontal[axis - shape.length + 2] ?? `dim_${axis}`,
  );
}

export async function openGeoImage(
  group: OpenNode,
  assets: Asset[],
  options: OpenMultiscaleOptions,
): Promise<Omit<ImageData, "convention">> {
  const { signal } = options;
  const variables = await variablesOf(assets, options);
  const { variable = variables[0] } = options;
  const opened = await Promise.all(assets.map((asset) => openLevel(asset, { variable, signal })));
  const sizeOf = ({ node }: GeoLevel): number => product(modelOf(node).shape);
  // ndpyramid's first level is its coarsest.
  const levels = opened
    .filter((level) => level !== undefined)
    .sort((a, b) => sizeOf(b) - sizeOf(a));
  if (levels.length === 0) {
    throw new ZarrError(
      "NOT_FOUND",
      `no level of ${group.location.label()} has the variable ${show(variable)}; ` +
        `they have ${show(variables)}`,
    );
  }

  const [finest] = levels;
  const shapes = shapesOf(levels.map(({ node }) => node));
  const inherited = group.metadata.attrs;
  const stated = { ...inherited, ...finest.node.metadata.attrs }["spatial:dimensions"];
  const names = namesOfAxes(finest.node, stated);
  const horizontal = horizontalDims(names, { stated });
  const axes: ImageAxis[] = await Promise.all(
    names.map(async (name) => {
      if (!horizontal.includes(name)) return axisNamed(name);
      const unit = (await coordinateOf(finest, name, signal))?.metadata.attrs.units;
      return { name, type: "space", ...(typeof unit === "string" && { unit }) };
    }),
  );
  const layout = { levels, shapes, names, horizontal, inherited, assets };
  const placements = await placementsOfLevels(layout, signal);
  return {
    group,
    axes,
    variables,
    chosenVariable: options.variable,
    levels: levels.map(({ path, node }, index) => ({
      path,
      node: { ...node, impliedNames: names },
      ...placements[index],
    })),
  };
}
