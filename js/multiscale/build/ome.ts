// The blueprint of an OME-Zarr image: version 0.5 in Zarr v3, and 0.4 in v2.
import { refuse, show } from "../../base/errors.js";
import type { ArrayBlueprint } from "../../copy/array-blueprint.js";
import type { Blueprint, CopiedView } from "../../copy/blueprint.js";
import { copiedArrayBlueprint } from "../../copy/meaning.js";
import type { LayoutOptions } from "../../copy/options.js";
import { type DatasetData, variableNamed } from "../../dataset/dataset-data.js";
import { variableBlueprint } from "../../dataset/save/variable-copy.js";
import { modelOfMetadata } from "../../model/array-model.js";
import { type Expression, namesOf, type Operand } from "../../model/expression.js";
import { selected, transposed } from "../../model/index-maps.js";
import { hasPlainBackground, maskOf, namesEveryAxis } from "../../model/mask.js";
import type { ImageAxis, Placement } from "../../model/ome/image.js";
import { asVersion04 } from "../../model/ome/versions.js";
import { slice } from "../../model/selection.js";
import { newGroupMetadata } from "../../ops/hierarchy/new-metadata.js";
import type { Location } from "../../storage/location.js";
import type { Attributes, StoredNode } from "../../storage/node.js";
import { positionsOf, spacingOf } from "../grid.js";
import { axisNamesFor } from "./axis-names.js";
import { omeroOf } from "./channels.js";
import { coarserBlueprint } from "./coarser-level.js";
import { downsampled } from "./downsample.js";
import { centreOffset, factorsOf, type LevelPlan, oneLevelWarnings, planLevels } from "./levels.js";
import { omeAxesOf, usualDims } from "./ome-axes.js";
import {
  chunkOptionsOf,
  codecOptionsOf,
  numbersByName,
  type PyramidMethod,
  type PyramidOptions,
} from "./options.js";

/** An array or a view, or a variable among its coordinates. */
export type ImageSource = CopiedView | { data: DatasetData; name: string };

export interface OmeOptions extends PyramidOptions {
  /** Set for a label image, to the attribute that makes it one. */
  imageLabel?: Attributes;
  /** Set if the levels must be those of another image. */
  plannedLevels?: LevelPlan[];
}

export function valuesOf(source: ImageSource): Operand {
  return "data" in source ? variableNamed(source.data, source.name) : source;
}

/** The same elements, on axes of these names, and then in the order of `axes`. */
function arranged(expression: Expression, names: string[], axes: ImageAxis[]): Expression {
  const named = expression.axes.map((axis, index) => ({ ...axis, name: names[index] }));
  return transposed(
    { ...expression, axes: named },
    axes.map(({ name }) => name),
  );
}

/** What an image's stored numbers stand for. Only a variable's fill value is a mask. */
function conventionsOfImage(array: StoredNode): Attributes {
  const { attrs } = array.metadata;
  const isMasked = namesEveryAxis(array) && !hasPlainBackground(array);
  return isMasked ? { ...attrs, _FillValue: maskOf(array) } : attrs;
}

/** A variable is stored as its decoded values, since OME-Zarr's readers know nothing of CF. */
async function finestLevel(
  source: ImageSource,
  expression: Expression,
  layout: LayoutOptions,
): Promise<{ array: ArrayBlueprint; conventions: Attributes }> {
  const path = "0";
  if ("data" in source) {
    const variable = { ...variableNamed(source.data, source.name), expression };
    const { arrays } = await variableBlueprint({ name: source.name, variable }, layout);
    return { array: { ...arrays[0], path }, conventions: {} };
  }
  const copied = { path, expression, attrs: source.attrs, isImage: true };
  const array = await copiedArrayBlueprint(copied, layout);
  return { array, conventions: conventionsOfImage(array.source.sources[0].node) };
}

/** What a variable's evenly spaced coordinates say of its axes, by the axes' new names. */
async function coordinateAxes(source: ImageSource, names: string[], signal?: AbortSignal) {
  const found = new Map<string, { scale: number; translation: number; unit: unknown }>();
  if (!("data" in source)) return found;
  for (const [axis, dim] of namesOf(valuesOf(source).expression).entries()) {
    const coordinate = source.data.variables.get(dim as string);
    const spacing = spacingOf(await positionsOf(coordinate, signal));
    if (spacing) found.set(names[axis], { ...spacing, unit: coordinate?.attrs.units });
  }
  return found;
}

/** OME-Zarr's readers need scales above 0, so an axis that falls changes its sign. */
function withRisingAxes({ scale, translation }: Placement, names: string[]) {
  const finest = {
    scale: scale.map(Math.abs),
    translation: translation.map((at, axis) => (scale[axis] < 0 ? 0 - at : at)),
  };
  const warnings = names
    .filter((_, axis) => scale[axis] < 0)
    .map((name) => `the positions along ${show(name)} are negated, as OME-Zarr needs them to rise`);
  return { finest, warnings };
}

function transformationsOf(
  level: LevelPlan,
  { axes, finest, method }: { axes: ImageAxis[]; finest: Placement; method: PyramidMethod },
): Attributes[] {
  const factors = axes.map(({ name }) => level.factors.get(name) ?? 1);
  const takesFirst = method === "first";
  const scale = factors.map((factor, axis) => factor * finest.scale[axis]);
  const translation = factors.map(
    (factor, axis) =>
      finest.translation[axis] + centreOffset(factor, { takesFirst }) * finest.scale[axis],
  );
  return [
    { type: "scale", scale },
    { type: "translation", translation },
  ];
}

export async function omeBlueprint(
  source: ImageSource,
  target: Location,
  options: OmeOptions,
): Promise<Blueprint> {
  const { zarrFormat = 3, writeEmptyChunks, signal, imageLabel } = options;
  const method = (options.method ?? "mean") as PyramidMethod;
  const values = valuesOf(source);
  const names = axisNamesFor(values.expression, options);
  const known = await coordinateAxes(source, names, signal);
  const scale = numbersByName("scale", options, names);
  const translation = numbersByName("translation", options, names);
  const unitOf = (name: string): unknown => (scale.has(name) ? undefined : known.get(name)?.unit);
  const axes = omeAxesOf(names, { ...options, unitOf });
  const factors = factorsOf(options, { names, usual: usualDims(axes) });
  if (imageLabel && values.dtype.kind !== "int" && values.dtype.kind !== "uint") {
    refuse(`a label image holds integers, not ${values.dtype.name}`);
  }

  const dimensionNames = axes.map(({ name }) => name);
  const { array, conventions } = await finestLevel(
    source,
    arranged(values.expression, names, axes),
    {
      separator: "/",
      ...codecOptionsOf(options),
      ...chunkOptionsOf(options, names),
      dimensionNames,
      zarrFormat,
      writeEmptyChunks,
      signal,
    },
  );
  const { shape, chunks, dtype } = modelOfMetadata(array.metadata);
  const shrinking = Array.from(factors, ([name, factor]) => {
    const axis = dimensionNames.indexOf(name);
    return { name, factor, length: shape[axis], chunk: chunks[axis] };
  });
  const levels = options.plannedLevels ?? planLevels(shrinking, options.levels);
  const arrays = [array];
  for (const level of levels.slice(1)) {
    const widths = dimensionNames.map((name) => level.widths.get(name) ?? 1);
    const kept = dimensionNames.map((name) => slice(0, level.lengths?.get(name) ?? null));
    const coarser = await coarserBlueprint(arrays[arrays.length - 1], {
      target,
      path: String(arrays.length),
      async shrink(finer) {
        const shrunk = await downsampled(finer, { widths, method, conventions, dtype });
        return level.lengths ? selected(shrunk, kept) : shrunk;
      },
      widths: method === "sum" ? undefined : widths,
    });
    arrays.push(coarser);
  }

  const placement = {
    scale: dimensionNames.map((name) => scale.get(name) ?? known.get(name)?.scale ?? 1),
    translation: dimensionNames.map(
      (name) => translation.get(name) ?? known.get(name)?.translation ?? 0,
    ),
  };
  const { finest, warnings } = withRisingAxes(placement, dimensionNames);
  const multiscale = {
    name: options.name ?? ("data" in source ? source.name : "image"),
    axes,
    datasets: levels.map((level, index) => ({
      path: String(index),
      coordinateTransformations: transformationsOf(level, { axes, finest, method }),
    })),
    type: method,
    metadata: {
      method,
      description: `Each pixel is the ${method} of a window of the level before.`,
    },
  };
  const ome = {
    version: "0.5",
    multiscales: [multiscale],
    ...(options.channels && { omero: omeroOf(options.channels, { axes, shape, dtype }) }),
    ...(imageLabel && { "image-label": imageLabel }),
  };
  const attrs = { ...options.attrs, ...(zarrFormat === 2 ? asVersion04({ ome }) : { ome }) };
  return {
    groups: [{ path: "", metadata: newGroupMetadata({ zarrFormat, attrs }) }],
    arrays,
    isConsolidated: false,
    warnings: [...warnings, ...oneLevelWarnings(levels, options)],
  };
}
