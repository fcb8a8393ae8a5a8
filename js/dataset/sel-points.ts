// Selecting single points, such as stations, by their labels along several dimensions at once.
import { show } from "../base/errors.js";
import { product } from "../base/shape.js";
import type { Choice } from "../core/types.js";
import type { Chunk } from "../model/data.js";
import { type Expression, newAxis } from "../model/expression.js";
import { transposed } from "../model/index-maps.js";
import { refuseSelection } from "../model/selection.js";
import { withoutLostStacks } from "./arrange.js";
import {
  type DatasetData,
  dimsOf,
  mapVariables,
  sizesOf,
  type VariableData,
} from "./dataset-data.js";
import { findPoints, type Label, type SelOptions } from "./labels.js";
import { checkSelOptions, findCoordinate } from "./sel.js";

/** The options of `Dataset.selPoints`. */
export interface SelPointsOptions extends SelOptions {
  /** The name of the new dimension. The default is `"points"`. */
  dim?: string;
}

/**
 * The points for `Dataset.selPoints`. Each coordinate's name maps to a list with one label for each
 * point, so all the lists have the same length.
 */
export type PointLabels = Record<string, ArrayLike<Label> | Chunk>;

/** As in xarray, the new dimension takes the place of the first of those that it replaces. */
function atPoints(
  variable: VariableData,
  positionsByDim: Map<string, number[]>,
  newDim: string,
): Expression {
  const dims = dimsOf(variable);
  const isTaken = (axis: number): boolean => positionsByDim.has(dims[axis]);
  const taken = [...dims.keys()].filter(isTaken);
  const before = [...dims.keys()].slice(0, taken[0]);
  const after = [...dims.keys()].slice(taken[0]).filter((axis) => !isTaken(axis));
  const { axes } = variable.expression;

  const lists = taken.map((axis) => positionsByDim.get(dims[axis]) as number[]);
  const rank = lists.length;
  const count = lists[0].length;
  const coordinates = Float64Array.from(
    { length: count * rank },
    (_, index) => lists[index % rank][Math.floor(index / rank)],
  );
  const whole = (axis: number): Choice => ({
    kind: "range",
    start: 0,
    step: 1,
    count: axes[axis].length,
  });
  const pointAxis = newAxis(count, product(taken.map((axis) => axes[axis].chunk)), newDim);
  return {
    op: "select",
    of: transposed(variable.expression, [...before, ...taken, ...after]),
    choices: [...before.map(whole), { kind: "points", rank, coordinates }, ...after.map(whole)],
    axes: [...before.map((axis) => axes[axis]), pointAxis, ...after.map((axis) => axes[axis])],
  };
}

export async function selPoints(
  data: DatasetData,
  labelsByName: PointLabels,
  { dim: newDim = "points", ...options }: SelPointsOptions,
): Promise<DatasetData> {
  checkSelOptions(data, options);
  if (
    typeof newDim !== "string" ||
    sizesOf(data.variables).has(newDim) ||
    data.variables.has(newDim)
  ) {
    refuseSelection(`the points need a new name for their dimension, not ${show(newDim)}`);
  }
  const positionsByDim = new Map<string, number[]>();
  for (const [name, labels] of Object.entries(labelsByName)) {
    const found = findCoordinate(data, name);
    if (found.stackedDim !== undefined || data.stacks.has(found.dim)) {
      refuseSelection(`${show(name)} lies along a stacked dimension; unstack it first`);
    }
    if (positionsByDim.has(found.dim)) {
      refuseSelection(`${show(found.dim)} is selected by two coordinates at once`);
    }
    const positions = await findPoints(found, labels, options);
    const [earlier = positions] = positionsByDim.values();
    if (earlier.length !== positions.length) {
      refuseSelection(
        `${show(name)} has ${positions.length} labels, but there are ${earlier.length} points`,
      );
    }
    positionsByDim.set(found.dim, positions);
  }
  if (positionsByDim.size === 0) refuseSelection("selPoints needs the labels of a coordinate");
  const variables = mapVariables(data.variables, [...positionsByDim.keys()], (variable) =>
    atPoints(variable, positionsByDim, newDim),
  );
  return withoutLostStacks({ ...data, variables });
}
