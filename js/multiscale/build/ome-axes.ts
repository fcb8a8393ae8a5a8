// The axes of a new OME-Zarr image, with the types and in the order that the format demands.
import { refuse, show } from "../../base/errors.js";
import { axisNamed, type ImageAxis } from "../../model/ome/image.js";
import { horizontalDims } from "../grid.js";
import type { PyramidOptions } from "./options.js";

/** OME-Zarr spells out the units that coordinates abbreviate. */
const UNITS_BY_SYMBOL = new Map([
  ["km", "kilometer"],
  ["m", "meter"],
  ["mm", "millimeter"],
  ["um", "micrometer"],
  ["µm", "micrometer"],
  ["nm", "nanometer"],
  ["s", "second"],
  ["ms", "millisecond"],
]);

function toUnit(units: unknown): string | undefined {
  const spelledOut = [...UNITS_BY_SYMBOL.values()];
  return spelledOut.find((unit) => unit === units) ?? UNITS_BY_SYMBOL.get(units as string);
}

/** Time comes first, then one channel or other axis, and then space. */
function rankOf({ type }: ImageAxis): number {
  if (type === "time") return 0;
  return type === "space" ? 2 : 1;
}

/** `names` are in the source's order. `unitOf` gives the units of an axis's coordinate. */
export function omeAxesOf(
  names: string[],
  options: PyramidOptions & { unitOf(name: string): unknown },
): ImageAxis[] {
  const axes = names.map((name, index): ImageAxis => {
    const given = options.axes?.[index];
    const own: Partial<ImageAxis> = typeof given === "object" ? given : {};
    return {
      name,
      type: own.type ?? axisNamed(name).type,
      unit: own.unit ?? toUnit(options.unitOf(name)),
    };
  });
  const countOf = (rank: number): number => axes.filter((axis) => rankOf(axis) === rank).length;
  // An axis whose name says nothing is of space if it shrinks, or if it is needed to make a plane.
  for (const axis of axes.toReversed()) {
    if (countOf(2) < 2 || options.dims?.includes?.(axis.name)) axis.type ??= "space";
  }
  if (options.channels && !axes.some(({ type }) => type === "channel")) {
    const untyped = axes.find(({ type }) => type === undefined);
    if (untyped) untyped.type = "channel";
  }
  if (countOf(0) > 1 || countOf(1) > 1 || countOf(2) < 2 || countOf(2) > 3) {
    const types = Object.fromEntries(axes.map(({ name, type }) => [name, type ?? "other"]));
    refuse(
      "OME-Zarr has two or three axes of space, at most one of time, and at most one other, " +
        `but these are ${show(types)}; give axes their types, or select along some`,
    );
  }
  return axes.toSorted((a, b) => rankOf(a) - rankOf(b));
}

/** The two axes of the image's plane. */
export function usualDims(axes: ImageAxis[]): string[] {
  const spatial = axes.filter(({ type }) => type === "space").map(({ name }) => name);
  return horizontalDims(spatial, { stated: undefined });
}
