// Works out how to show a node: as a pyramid, as a dataset's variable or as a plain array.
import * as zarr from "zarr-wasm";
import { formatValue, lastSegment } from "../format.js";
import { isPyramid, openPyramid } from "./pyramid.js";
import type { ArrayOrGroup, Source } from "./sources.js";
import { type Axis, type Level, unitsAttribute, type ViewedArray } from "./viewed-array.js";

/** Longer coordinates are not loaded. */
const MAX_LABELS = 2_000_000;

/** The datasets that have been opened, by path. Undefined records a group that is not one. */
const datasetsBySource = new WeakMap<Source, Map<string, zarr.Dataset | undefined>>();

function unlabelledAxis(name: string, length: number): Axis {
  return { name, length, labelAt: String };
}

/** Turns `2021-01-15T06:30:00` into `2021-01-15 06:30`. */
function shortenDate(isoDate: string): string {
  return isoDate.replace("T", " ").replace(/(:\d\d):00$/, "$1");
}

/** An axis with the labels of its coordinate, if it has one that can serve as labels. */
async function labelledAxis(
  dataset: zarr.Dataset,
  name: string,
  signal: AbortSignal,
): Promise<Axis> {
  const axis = unlabelledAxis(name, dataset.sizes[name]);
  if (!dataset.coordNames.includes(name) || axis.length > MAX_LABELS) return axis;
  const coordinate = dataset.variable(name);
  const { kind } = coordinate.dtype;
  if (coordinate.dims.length !== 1 || kind === "struct" || kind === "complex") return axis;

  const dates = await coordinate.dates({ signal });
  if (dates) return { ...axis, labelAt: (index) => shortenDate(dates[index]) };
  const { data } = await coordinate.get(null, { signal });
  const labels = data as ArrayLike<number | bigint | string>;
  const isNumeric = typeof labels[0] === "number" || typeof labels[0] === "bigint";
  return {
    ...axis,
    unit: unitsAttribute(coordinate),
    labelAt: (index) => formatValue(labels[index]),
    valueAt: isNumeric ? (index) => Number(labels[index]) : undefined,
  };
}

/** Returns undefined if the group is not a dataset. */
async function openDatasetOnce(
  source: Source,
  path: string,
  signal: AbortSignal,
): Promise<zarr.Dataset | undefined> {
  const datasets = datasetsBySource.get(source) ?? new Map<string, zarr.Dataset | undefined>();
  datasetsBySource.set(source, datasets);
  if (datasets.has(path)) return datasets.get(path);
  let dataset: zarr.Dataset | undefined;
  try {
    dataset = await zarr.openDataset(source.root.store, { path, cache: source.cache, signal });
  } catch (error) {
    // An abort or a failed request says nothing about what the group is.
    if (signal.aborted || (error as zarr.ZarrError).code === "STORE_FAILED") throw error;
  }
  datasets.set(path, dataset);
  return dataset;
}

function singleLevel(reader: Level["reader"]): Level[] {
  return [{ reader, factors: reader.shape.map(() => 1) }];
}

function asPlainArray(array: zarr.ZarrArray): ViewedArray {
  const axes = array.shape.map((length, axis) =>
    unlabelledAxis(array.dimensionNames?.[axis] ?? `axis ${axis}`, length),
  );
  return { path: array.path, array, axes, levels: singleLevel(array) };
}

/** Returns undefined unless the array is a variable, with the same axes, of a dataset around it. */
async function asDatasetVariable(
  source: Source,
  array: zarr.ZarrArray,
  signal: AbortSignal,
): Promise<ViewedArray | undefined> {
  const { path, dimensionNames } = array;
  const name = lastSegment(path);
  if (!name || !dimensionNames) return undefined;
  const dataset = await openDatasetOnce(source, path.slice(0, path.lastIndexOf("/")), signal);
  if (!dataset) return undefined;
  if (!dataset.variableNames.includes(name) && !dataset.coordNames.includes(name)) return undefined;
  const variable = dataset.variable(name);
  if (variable.dims.join() !== dimensionNames.join()) return undefined;

  const openAxis = async (dimension: string): Promise<Axis> => {
    const unlabelled = unlabelledAxis(dimension, dataset.sizes[dimension]);
    // A coordinate is plotted against its positions, and one that cannot be read leaves them.
    if (dimension === name) return unlabelled;
    return labelledAxis(dataset, dimension, signal).catch(() => unlabelled);
  };
  const axes = await Promise.all(variable.dims.map(openAxis));
  return { path, array, axes, levels: singleLevel(variable), variable: { dataset, name } };
}

/** Prepares a node to be shown. Returns undefined for a group that is not a pyramid. */
export async function openViewedArray(
  source: Source,
  node: ArrayOrGroup,
  signal: AbortSignal,
): Promise<ViewedArray | undefined> {
  if (node.kind === "group") return isPyramid(node) ? openPyramid(node, signal) : undefined;
  return (await asDatasetVariable(source, node, signal)) ?? asPlainArray(node);
}
