// Selecting by label.
import { show, withContext } from "../base/errors.js";
import { isPlainObject } from "../base/json-text.js";
import { newAxis } from "../model/expression.js";
import { refuseSelection, type Selector } from "../model/selection.js";
import { isel } from "./arrange.js";
import {
  type DatasetData,
  dimsOf,
  sizesOf,
  type VariableData,
  variableNamed,
} from "./dataset-data.js";
import { positionsAlong } from "./generated-array.js";
import { findLabels, type Labels, type SelOptions } from "./labels.js";
import { selectByLevels } from "./sel-levels.js";

interface Coordinate {
  name: string;
  coordinate: VariableData;
  /** The dimension that it lies along. */
  dim: string;
  /** If it is a level, the stacked dimension that it belongs to. */
  stackedDim?: string;
}

export function findCoordinate(data: DatasetData, name: string): Coordinate {
  if (data.stacks.has(name)) {
    refuseSelection(`${show(name)} is stacked: select by its levels, or by position with isel`);
  }
  const stackedDim = [...data.stacks.keys()].find((dim) => data.stacks.get(dim)?.levels.has(name));
  const stack = stackedDim === undefined ? undefined : data.stacks.get(stackedDim);
  const length = sizesOf(data.variables).get(name);
  let coordinate = stack?.levels.get(name);
  // As in xarray, a dimension without a coordinate has its positions for labels.
  if (
    !coordinate &&
    length !== undefined &&
    !data.variables.has(name) &&
    !data.omitted?.has(name)
  ) {
    if (data.inheritanceFailure) {
      const doubt = `${show(name)} has no coordinate here, but may have one in a group above`;
      throw withContext(`${doubt}; isel selects by position`, data.inheritanceFailure);
    }
    coordinate = positionsAlong(newAxis(length, Infinity, name));
  }
  coordinate ??= variableNamed(data, name, "coordinate");
  const dims = dimsOf(coordinate);
  if (dims.length !== 1) {
    refuseSelection(`${show(name)} has ${dims.length} dimensions, and labels need one`);
  }
  return { name, coordinate, dim: dims[0], stackedDim };
}

export function checkSelOptions(data: DatasetData, options: SelOptions): void {
  const { method = "exact", tolerance, period = {} } = options;
  if (method !== "nearest" && (method !== "exact" || tolerance !== undefined)) {
    refuseSelection(`method must be "exact" or "nearest", and only "nearest" has a tolerance`);
  }
  if (!isPlainObject(period)) {
    refuseSelection(`period must be an object such as { lon: 360 }, not ${show(period)}`);
  }
  for (const [name, length] of Object.entries(period)) {
    if (!sizesOf(data.variables).has(name)) variableNamed(data, name, "coordinate");
    if (Number.isFinite(length) && (length as number) > 0) continue;
    refuseSelection(`the period of ${show(name)} must be above 0, not ${show(length)}`);
  }
}

export async function sel(
  data: DatasetData,
  labelsByName: Record<string, Labels>,
  options: SelOptions,
): Promise<DatasetData> {
  checkSelOptions(data, options);
  const { signal } = options;
  const byDimension = new Map<string, Selector>();
  const byStack = new Map<string, Map<string, Selector>>();
  for (const [name, labels] of Object.entries(labelsByName)) {
    const found = findCoordinate(data, name);
    const { dim, stackedDim } = found;
    const isStackTaken = stackedDim !== undefined && byDimension.has(stackedDim);
    if (byDimension.has(dim) || byStack.has(dim) || isStackTaken) {
      refuseSelection(`${show(stackedDim ?? dim)} is selected by two coordinates at once`);
    }
    const selector = await findLabels(found, labels, options);
    if (stackedDim === undefined) byDimension.set(dim, selector);
    else byStack.set(stackedDim, (byStack.get(stackedDim) ?? new Map()).set(name, selector));
  }
  let result = isel(data, byDimension);
  for (const [dim, selectors] of byStack) {
    result = await selectByLevels(result, dim, { selectors, signal });
  }
  return result;
}
