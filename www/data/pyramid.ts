// OME-Zarr's multiscales: https://ngff.openmicroscopy.org/latest/#multiscale-md
import type * as zarr from "zarr-wasm";
import { formatNumber } from "../format.js";
import type { Axis, Subject } from "./subject.js";

interface Transformed {
  coordinateTransformations?: { scale?: number[]; translation?: number[] }[];
}

interface Ome {
  multiscales?: {
    axes?: (string | { name: string; type?: string; unit?: string })[];
    datasets?: ({ path: string } & Transformed)[];
  }[];
  omero?: { channels?: { label?: string }[] };
}

function transformation(
  { coordinateTransformations: list }: Transformed,
  kind: "scale" | "translation",
  axis: number,
): number | undefined {
  const found = Array.isArray(list) ? list.find((step) => step?.[kind])?.[kind]?.[axis] : undefined;
  return Number.isFinite(found) ? found : undefined;
}

/** From version 0.5 on the attributes are under `ome`. */
const omeOf = ({ attrs }: zarr.ZarrGroup): Ome => (attrs.ome ?? attrs) as Ome;

export function isPyramid(group: zarr.ZarrGroup): boolean {
  const datasets = omeOf(group).multiscales?.[0]?.datasets;
  return (
    Array.isArray(datasets) &&
    datasets.length > 0 &&
    datasets.every((level) => typeof level?.path === "string")
  );
}

export async function pyramidOf(
  group: zarr.ZarrGroup,
  signal: AbortSignal,
): Promise<Subject | undefined> {
  if (!isPyramid(group)) return undefined;
  const { multiscales: [{ axes: described, datasets = [] }] = [], omero } = omeOf(group);
  const arrays = await Promise.all(datasets.map(({ path }) => group.openArray(path, { signal })));
  const [array] = arrays;
  const axes = array.shape.map((length, axis): Axis => {
    const given = described?.[axis] ?? (array.shape.length === 5 ? "tczyx"[axis] : `axis ${axis}`);
    const { name, type, unit } =
      typeof given === "string" ? { name: given, type: undefined, unit: undefined } : given;
    const [scale = 1, shift = 0] = (["scale", "translation"] as const).map((kind) =>
      transformation(datasets[0], kind, axis),
    );
    if (type === "channel" || name === "c")
      return {
        name: String(name),
        length,
        text: (index) => String(omero?.channels?.[index]?.label ?? index),
      };
    const value = (index: number): number => index * scale + shift;
    return {
      name: String(name),
      length,
      unit: unit === "micrometer" ? "µm" : unit && String(unit),
      value,
      text: (index) => formatNumber(value(index)),
    };
  });
  const levels = arrays.flatMap((reader, level) => {
    const factors = reader.shape.map((length, axis) => {
      const [own, first] = [level, 0].map((at) => transformation(datasets[at], "scale", axis));
      // Stated scales are exact, where shapes are rounded; but some writers state the same for every level.
      const byShape = array.shape[axis] / length;
      return own && first && Math.abs((own / first) * length - array.shape[axis]) <= own / first
        ? own / first
        : byShape;
    });
    return reader.shape.length === axes.length ? { reader, factors } : [];
  });
  return { path: group.path, array, axes, levels };
}
