// What is on show: an array, with whatever a dataset or an OME-Zarr pyramid around it says of its axes.
import * as zarr from "zarr-wasm";
import { formatValue } from "../format.js";
import { pyramidOf } from "./pyramid.js";
import type { Source } from "./sources.js";

export interface Axis {
  name: string;
  length: number;
  unit?: string;
  /** The label of a position. */
  text(index: number): string;
  /** Set where positions stand for numbers that are better plotted than the positions themselves. */
  value?(index: number): number;
}

export interface Level {
  reader: zarr.ZarrArray | zarr.Variable;
  /** How many elements of the first level one of this stands for, along each axis. */
  factors: number[];
}

export interface Subject {
  path: string;
  /** The stored array, or a pyramid's first. */
  array: zarr.ZarrArray;
  axes: Axis[];
  levels: Level[];
  /** Set if the array is one of a dataset's variables. */
  dataset?: { ds: zarr.Dataset; name: string };
}

/** Longer coordinates are not loaded. */
const MOST_LABELS = 2_000_000;

const plainAxis = (name: string, length: number): Axis => ({ name, length, text: String });

async function labelledAxis(ds: zarr.Dataset, name: string, signal: AbortSignal): Promise<Axis> {
  const axis = plainAxis(name, ds.sizes[name]);
  const coordinate =
    ds.coordNames.includes(name) && axis.length <= MOST_LABELS ? ds.variable(name) : undefined;
  if (coordinate?.dims.length !== 1 || ["struct", "complex"].includes(coordinate.dtype.kind))
    return axis;
  const dates = await coordinate.dates({ signal });
  if (dates)
    return {
      ...axis,
      text: (index) => dates[index].replace("T", " ").replace(/(:\d\d):00$/, "$1"),
    };
  const labels = (await coordinate.get(null, { signal })).data as ArrayLike<
    number | bigint | string
  >;
  const unit = typeof coordinate.attrs.units === "string" ? coordinate.attrs.units : undefined;
  const value =
    typeof labels[0] === "number" || typeof labels[0] === "bigint"
      ? (index: number) => Number(labels[index])
      : undefined;
  return { ...axis, unit, value, text: (index) => formatValue(labels[index]) };
}

const datasets = new WeakMap<Source, Map<string, zarr.Dataset | undefined>>();

/** Undefined if the group is not a dataset. */
async function datasetAt(
  source: Source,
  path: string,
  signal: AbortSignal,
): Promise<zarr.Dataset | undefined> {
  const known = datasets.get(source) ?? new Map();
  datasets.set(source, known);
  if (!known.has(path)) {
    const opening = zarr.openDataset(source.root.store, { path, cache: source.cache, signal });
    known.set(
      path,
      await opening.catch((error) =>
        signal.aborted || error.code === "STORE_FAILED" ? Promise.reject(error) : undefined,
      ),
    );
  }
  return known.get(path);
}

/** Undefined for a group that is no pyramid. */
export async function subjectOf(
  source: Source,
  node: zarr.ZarrArray | zarr.ZarrGroup,
  signal: AbortSignal,
): Promise<Subject | undefined> {
  if (node.kind === "group") return pyramidOf(node, signal);
  const { path, shape, dimensionNames } = node;
  const [, parent, name] = /^(.*)\/(.*)$/s.exec(path) as string[];
  const ds = name && dimensionNames ? await datasetAt(source, parent, signal) : undefined;
  const variable =
    ds && [...ds.variableNames, ...ds.coordNames].includes(name) ? ds.variable(name) : undefined;
  const factors = shape.map(() => 1);
  if (!ds || `${variable?.dims}` !== `${dimensionNames}`) {
    const axes = shape.map((length, axis) =>
      plainAxis(dimensionNames?.[axis] ?? `axis ${axis}`, length),
    );
    return { path, array: node, axes, levels: [{ reader: node, factors }] };
  }
  const { dims } = variable as zarr.Variable;
  // A coordinate is plotted against its positions, and one that cannot be read leaves them.
  const axisOf = (dim: string): Axis | Promise<Axis> =>
    dim === name
      ? plainAxis(dim, ds.sizes[dim])
      : labelledAxis(ds, dim, signal).catch(() => plainAxis(dim, ds.sizes[dim]));
  return {
    path,
    array: node,
    axes: await Promise.all(dims.map(axisOf)),
    levels: [{ reader: variable as zarr.Variable, factors }],
    dataset: { ds, name },
  };
}

export function unitOf({ levels: [{ reader }] }: Subject): string {
  return typeof reader.attrs.units === "string" ? reader.attrs.units : "";
}

export const titleOf = ({ name, unit }: Axis): string => (unit ? `${name} (${unit})` : name);
