// Applies a choice of variables, labels and positions to an array or a group.
import {
  type Dataset,
  type Labels,
  openDataset,
  type Selector,
  slice,
  type ZarrArray,
  ZarrError,
  type ZarrGroup,
  type ZarrView,
} from "../api/index.js";
import { parseLabels, parsePositions } from "./selectors.js";

/**
 * The part of an array or a group to take. It is plain JSON, and its selections are text in the
 * syntax of the command line.
 */
export interface Subset {
  /** The variables to keep. Their coordinates are kept too. */
  variables?: string[];
  /**
   * Selects by label. Each coordinate's name maps to one label (`2020-01`), a range (`45..50`) or a
   * list (`500,850`).
   */
  sel?: Record<string, string>;
  /**
   * Selects by position. Each dimension's name maps to one index (`-1`), a slice (`0:10:2`) or a
   * list (`1,4`). Axes without names are called `dim_0`, `dim_1` and so on.
   */
  isel?: Record<string, string>;
  /** With `nearest`, each label in `sel` selects the nearest one that exists. */
  method?: "exact" | "nearest";
  /** With `nearest`, the greatest distance at which a label matches, such as `0.5` or `6h`. */
  tolerance?: string;
  /** The period of each coordinate that wraps around, such as `{ lon: 360 }`. */
  period?: Record<string, number>;
}

/** Whether a subset leaves everything in. */
export function isWhole({ variables, sel = {}, isel = {} }: Subset): boolean {
  return variables === undefined && Object.keys({ ...sel, ...isel }).length === 0;
}

function hasVariable(dataset: Dataset, name: string): boolean {
  return dataset.coordNames.includes(name) || dataset.variableNames.includes(name);
}

/** The dimensions that a name in `sel` selects along. */
function dimensionsOf(dataset: Dataset, name: string): string[] {
  return hasVariable(dataset, name) ? dataset.variable(name).dims : [name];
}

function positionsOf({ isel = {} }: Subset): [string, Selector][] {
  return Object.entries(isel).map(([name, text]) => [name, parsePositions(name, text)]);
}

async function selectLabels(dataset: Dataset, subset: Subset): Promise<Dataset> {
  const { sel = {}, isel = {}, method, tolerance, period } = subset;
  const labels: [string, Labels][] = [];
  for (const [name, text] of Object.entries(sel)) {
    const repeated = dimensionsOf(dataset, name).find((dim) => Object.hasOwn(isel, dim));
    if (repeated !== undefined) {
      const message = `"${repeated}" is selected both by label and by position`;
      throw new ZarrError("INVALID_SELECTION", message);
    }
    const coordinate = hasVariable(dataset, name) ? dataset.variable(name) : undefined;
    labels.push([name, await parseLabels(name, text, coordinate)]);
  }
  if (labels.length === 0) return dataset;
  const distance = Number.isNaN(Number(tolerance)) ? tolerance : Number(tolerance);
  return dataset.sel(Object.fromEntries(labels), { method, tolerance: distance, period });
}

/** The part of a dataset. It reads only the coordinates that `sel` names. */
export async function subsetOfDataset(dataset: Dataset, subset: Subset): Promise<Dataset> {
  const labelled = await selectLabels(dataset, subset);
  const selected = labelled.isel(Object.fromEntries(positionsOf(subset)));
  return subset.variables ? selected.pick(subset.variables) : selected;
}

/** Neighbouring positions become a slice, which keeps a copy's chunks aligned. */
function asSelector(positions: number[]): Selector {
  const [first = 0] = positions;
  const areNeighbours = positions.every((position, index) => position === first + index);
  return areNeighbours ? slice(first, first + positions.length) : positions;
}

/** The positions that `sel` stands for, found by selecting from a count along each axis. */
async function positionsOfLabels(whole: Dataset, subset: Subset): Promise<[string, Selector][]> {
  const names = Object.keys(subset.sel ?? {});
  let dataset = whole;
  const counterName = (dim: string): string => `positions along ${dim}`;
  const named = names.flatMap((name) => dimensionsOf(dataset, name));
  const dims = named.filter((dim) => Object.hasOwn(dataset.sizes, dim));
  for (const dim of dims) {
    const data = Float64Array.from({ length: dataset.sizes[dim] }, (_, position) => position);
    dataset = dataset.assign({ [counterName(dim)]: { dims: [dim], data } });
  }
  const selected = await selectLabels(dataset, subset);
  const selectors: [string, Selector][] = [];
  for (const dim of dims) {
    const { data, shape } = await selected.variable(counterName(dim)).get(["..."]);
    const positions = Array.from(data as Float64Array);
    selectors.push([dim, shape.length === 0 ? positions[0] : asSelector(positions)]);
  }
  return selectors;
}

/** The positions that a subset selects, for each dimension that it selects along. */
export async function selectorsOf(whole: Dataset, subset: Subset): Promise<Map<string, Selector>> {
  return new Map([...(await positionsOfLabels(whole, subset)), ...positionsOf(subset)]);
}

async function subsetOfArray(array: ZarrArray, subset: Subset): Promise<ZarrView> {
  if (subset.variables) {
    throw new ZarrError("INVALID_SELECTION", "the source is one array, so it has no variables");
  }
  const hasLabels = Object.keys(subset.sel ?? {}).length > 0;
  const selectors = hasLabels
    ? await selectorsOf(await openDataset(array), subset)
    : new Map(positionsOf(subset));
  const dims = array.shape.map((_, axis) => array.dimensionNames?.[axis] ?? `dim_${axis}`);
  for (const name of selectors.keys()) {
    if (dims.includes(name)) continue;
    const message = `there is no dimension "${name}"; there are ${JSON.stringify(dims)}`;
    throw new ZarrError("INVALID_SELECTION", message);
  }
  return array.view([...dims.map((dim) => selectors.get(dim) ?? slice()), "..."]);
}

/**
 * The part of a node: a view of an array's stored values, or a group's part as a dataset. A dataset
 * has none of the groups that lie below.
 *
 * @example
 * const january = await applySubset(group, { variables: ["rain"], sel: { time: "2020-01" } });
 */
export async function applySubset(
  node: ZarrArray | ZarrGroup,
  subset: Subset,
): Promise<Dataset | ZarrView> {
  if (node.kind === "array") return subsetOfArray(node, subset);
  return subsetOfDataset(await openDataset(node), subset);
}
