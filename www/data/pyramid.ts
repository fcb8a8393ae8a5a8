// Prepares a multiscale image to be shown: a microscope's in OME-Zarr, or a map in GeoZarr.
import * as zarr from "zarr-wasm";
import { formatFloat64 } from "../../js/format/numbers.js";
import { lastSegment } from "../text/format.js";
import { type ChannelSet, microscopyChannelSet } from "./channels.js";
import { nameOfArray, openAsDataset, viewVariable } from "./open-variable.js";
import { Values } from "./values.js";
import type { Axis, Level, ViewedArray } from "./viewed-array.js";

const UNIT_SYMBOLS: Record<string, string> = {
  angstrom: "Å",
  nanometer: "nm",
  micrometer: "µm",
  millimeter: "mm",
  centimeter: "cm",
  meter: "m",
  millisecond: "ms",
  second: "s",
};
/** Fewer digits than a float64 has, so that three pixels of 0.1 are 0.3. */
const POSITION_DIGITS = 14;

/** The attributes of OME-Zarr, which from version 0.5 on lie under `ome`. */
export function omeAttributes({ attrs }: zarr.ZarrGroup): zarr.Attributes {
  return Object(attrs.ome ?? attrs);
}

/** Whether a group says that it is an image, or a well or collection of them. */
export function isImage(group: zarr.ZarrGroup): boolean {
  const attrs = { ...group.attrs, ...omeAttributes(group) };
  return ["multiscales", "well", "bioformats2raw.layout"].some((name) => name in attrs);
}

/** An axis of the finest level, labelled by its physical positions. */
function placedAxis({ axes, levels: [finest] }: zarr.Multiscale, index: number): Axis {
  const { name, unit } = axes[index];
  const scale = finest.scale[index];
  const valueAt = (position: number): number =>
    Number((position * scale + finest.translation[index]).toPrecision(POSITION_DIGITS));
  return {
    name,
    length: finest.array.shape[index],
    unit: unit && Object.hasOwn(UNIT_SYMBOLS, unit) ? UNIT_SYMBOLS[unit] : unit,
    labelAt: (position) => formatFloat64(valueAt(position)),
    labelKind: "number",
    valueAt,
  };
}

function microscopyAxis(image: zarr.Multiscale, index: number, channelSet?: ChannelSet): Axis {
  const axis = placedAxis(image, index);
  if (index === channelSet?.axis) {
    const labelAt = (position: number): string => channelSet.channels[position].label;
    return { name: axis.name, length: axis.length, labelAt, labelKind: "text" };
  }
  const isSpace = image.axes[index].type === "space";
  return isSpace ? { ...axis, pixelSize: Math.abs(image.levels[0].scale[index]) } : axis;
}

/**
 * How many elements of the finest level one of this level stands for. Stated scales are exact,
 * where shapes are rounded. But some writers state the same scale for every level, so it is used
 * only if it agrees with the shapes.
 */
function downsamplingFactor(level: zarr.Level, finest: zarr.Level, axis: number): number {
  const length = level.array.shape[axis];
  const finestLength = finest.array.shape[axis];
  const stated = level.scale[axis] / finest.scale[axis];
  return Math.abs(stated * length - finestLength) <= stated ? stated : finestLength / length;
}

/** The levels of an image, each of which covers what the finest does. */
export function levelsOf(image: zarr.Multiscale, values: Values[]): Level[] {
  const [finest] = image.levels;
  return image.levels.map((level, index) => ({
    values: values[index],
    array: level.array,
    factors: image.axes.map((_, axis) => downsamplingFactor(level, finest, axis)),
    offsets: image.axes.map(() => 0),
  }));
}

export function viewMicroscopy(image: zarr.Multiscale): ViewedArray {
  const isLabelImage = "image-label" in omeAttributes(image.group);
  const channelSet = isLabelImage ? undefined : microscopyChannelSet(image);
  const values = image.levels.map(({ array }) => new Values(array));
  return {
    name: lastSegment(image.group.path) || "image",
    axes: image.axes.map((_, index) => microscopyAxis(image, index, channelSet)),
    levels: levelsOf(image, values),
    origin: { kind: "microscopy", image },
    channelSet,
    labelColors: isLabelImage ? image.labelColors : undefined,
    warnings: [],
  };
}

/** Where a map has no coordinates, its transform says where its pixels lie. */
function withPlacement(axis: Axis, image: zarr.Multiscale, index: number): Axis {
  const [{ scale, translation }] = image.levels;
  const isInPixels = scale[index] === 1 && translation[index] === 0;
  if (axis.valueAt || axis.labelKind !== "number" || isInPixels) return axis;
  const isY = index === image.axes.length - 2;
  return { ...placedAxis(image, index), risesNorthward: isY && scale[index] > 0 };
}

/** Each level of a map is decoded by its own attributes. */
async function viewMap(image: zarr.Multiscale, signal: AbortSignal): Promise<ViewedArray> {
  const arrays = image.levels.map(({ array }) => array);
  const datasets = await Promise.all(arrays.map((array) => openAsDataset(array, signal)));
  const values = arrays.map(
    (array, index) => new Values(datasets[index].variable(nameOfArray(array))),
  );
  const name = nameOfArray(arrays[0]);
  const finest = await viewVariable(datasets[0], { name, array: arrays[0], signal });
  const axes = finest.axes.map((axis, index) => withPlacement(axis, image, index));
  const viewed = { ...finest, axes, levels: levelsOf(image, values) };
  if (image.variables.length === 0)
    return { ...viewed, name: lastSegment(image.group.path) || name };
  return { ...viewed, members: { label: "Variable", names: image.variables, chosen: name } };
}

/** `member` is one of a map's variables, or of the images of a well or collection. */
export async function openPyramid(
  group: zarr.ZarrGroup,
  member: string | undefined,
  signal: AbortSignal,
): Promise<ViewedArray> {
  const first = await zarr.openMultiscale(group, { variable: member, signal });
  if (first.convention !== "ome") return viewMap(first, signal);
  const { series } = first;
  if (series.length === 0) return viewMicroscopy(first);
  const chosen = member ?? series[0];
  const image = member ? await zarr.openMultiscale(group, { path: member, signal }) : first;
  const name = group.path.slice(1) || "image";
  return { ...viewMicroscopy(image), name, members: { label: "Image", names: series, chosen } };
}
