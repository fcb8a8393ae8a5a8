// Reads OME-Zarr's multiscales: https://ngff.openmicroscopy.org/latest/#multiscale-md
import type * as zarr from "zarr-wasm";
import { formatNumber } from "../format.js";
import type { Axis, Level, ViewedArray } from "./viewed-array.js";

// These say what the attributes should hold. A store may hold anything, so each use checks.
interface OmeAttributes {
  multiscales?: { axes?: (string | OmeAxis)[]; datasets?: OmeLevel[] }[];
  omero?: { channels?: { label?: string }[] };
}

interface OmeAxis {
  name: string;
  type?: string;
  unit?: string;
}

interface OmeLevel {
  path: string;
  coordinateTransformations?: { scale?: number[]; translation?: number[] }[];
}

/** Early versions name no axes, and always have these five. */
const IMPLIED_AXES = ["t", "c", "z", "y", "x"];

/** From version 0.5 on, the attributes are under `ome`. */
function omeAttributes({ attrs }: zarr.ZarrGroup): OmeAttributes {
  return (attrs.ome ?? attrs) as OmeAttributes;
}

function omeLevels(ome: OmeAttributes): OmeLevel[] {
  const levels = ome.multiscales?.[0]?.datasets;
  return Array.isArray(levels) ? levels : [];
}

/** The scale or translation that a level states for an axis, if it states one. */
function statedTransform(
  { coordinateTransformations: steps }: OmeLevel,
  kind: "scale" | "translation",
  axis: number,
): number | undefined {
  if (!Array.isArray(steps)) return undefined;
  const stepOfKind = steps.find((step) => step?.[kind]);
  const amount = stepOfKind?.[kind]?.[axis];
  return Number.isFinite(amount) ? amount : undefined;
}

function omeAxis(ome: OmeAttributes, axis: number, rank: number): OmeAxis {
  const defaultName = rank === IMPLIED_AXES.length ? IMPLIED_AXES[axis] : `axis ${axis}`;
  const stated = ome.multiscales?.[0].axes?.[axis] ?? defaultName;
  return typeof stated === "string" ? { name: stated } : stated;
}

function formatUnit(unit: string | undefined): string | undefined {
  if (!unit) return undefined;
  return unit === "micrometer" ? "µm" : String(unit);
}

/** An axis of the finest level, labelled by its channels' names or by physical positions. */
function labelledAxis(ome: OmeAttributes, shape: number[], axis: number): Axis {
  const { name, type, unit } = omeAxis(ome, axis, shape.length);
  const length = shape[axis];
  if (type === "channel" || name === "c") {
    const labelAt = (index: number): string => String(ome.omero?.channels?.[index]?.label ?? index);
    return { name: String(name), length, labelAt };
  }
  const [finest] = omeLevels(ome);
  const scale = statedTransform(finest, "scale", axis) ?? 1;
  const translation = statedTransform(finest, "translation", axis) ?? 0;
  const valueAt = (index: number): number => index * scale + translation;
  const labelAt = (index: number): string => formatNumber(valueAt(index));
  return { name: String(name), length, unit: formatUnit(unit), valueAt, labelAt };
}

interface OpenedLevel {
  metadata: OmeLevel;
  array: zarr.ZarrArray;
}

/**
 * How many elements of the finest level one of this level stands for. Stated scales are exact,
 * where shapes are rounded. But some writers state the same scale for every level, so it is used
 * only if it agrees with the shapes.
 */
function downsamplingFactor(level: OpenedLevel, finest: OpenedLevel, axis: number): number {
  const length = level.array.shape[axis];
  const finestLength = finest.array.shape[axis];
  const scale = statedTransform(level.metadata, "scale", axis);
  const finestScale = statedTransform(finest.metadata, "scale", axis);
  if (scale && finestScale) {
    const statedFactor = scale / finestScale;
    if (Math.abs(statedFactor * length - finestLength) <= statedFactor) return statedFactor;
  }
  return finestLength / length;
}

/** Whether a group's attributes describe a multiscale image. */
export function isPyramid(group: zarr.ZarrGroup): boolean {
  const levels = omeLevels(omeAttributes(group));
  return levels.length > 0 && levels.every((level) => typeof level?.path === "string");
}

/** Opens the levels of a group that `isPyramid`. A level of another rank is left out. */
export async function openPyramid(
  group: zarr.ZarrGroup,
  signal: AbortSignal,
): Promise<ViewedArray> {
  const ome = omeAttributes(group);
  const openLevel = async (metadata: OmeLevel): Promise<OpenedLevel> => ({
    metadata,
    array: await group.openArray(metadata.path, { signal }),
  });
  const opened = await Promise.all(omeLevels(ome).map(openLevel));
  const [finest] = opened;
  const { shape } = finest.array;
  const toLevel = (level: OpenedLevel): Level => ({
    reader: level.array,
    factors: shape.map((_, axis) => downsamplingFactor(level, finest, axis)),
  });
  return {
    path: group.path,
    array: finest.array,
    axes: shape.map((_, axis) => labelledAxis(ome, shape, axis)),
    levels: opened.filter(({ array }) => array.shape.length === shape.length).map(toLevel),
  };
}
