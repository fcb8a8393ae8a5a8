// Computing on arrays and views, which have axes and no coordinates.
import { refuse, show } from "../../base/errors.js";
import { describeDtype } from "../../core/metadata.js";
import { type DataTypeLike, isComputable, isList, typedArrayName } from "../../model/dtype.js";
import {
  type Expression,
  lazyExpression,
  namesOf,
  newAxis,
  type Operand,
  shapeOf,
} from "../../model/expression.js";
import { findAxis, selected } from "../../model/index-maps.js";
import { refuseSelection, slice } from "../../model/selection.js";
import { LAZY_STEPS } from "../lazy-steps.js";
import { placedAt } from "./broadcast.js";
import { computed, reduced, reducedAlong, windowsOf } from "./operands.js";
import {
  type CoarsenOptions,
  coarseningFor,
  type Dims,
  hasWeights,
  type ReduceRequest,
} from "./options.js";
import { valuesOf } from "./times.js";

/**
 * The values of an array, a view or a variable, or undefined for anything else. They are recognised
 * by their members, since importing their classes here would make a cycle.
 */
export function toOperand(given: unknown): Operand | undefined {
  const { kind, variableData } = Object(given);
  if (kind === "array") return toOperand((given as { view(): unknown }).view());
  if (kind !== "view") return variableData && valuesOf(variableData);
  const { expression, dtype } = given as Operand;
  return { expression, dtype };
}

/** The numbers of the axes that `dims` names. */
export function axesNamed(expression: Expression, dims: Dims): number[] {
  if (dims === undefined || dims === null) return [...expression.axes.keys()];
  const axes = [dims].flat().map((dim) => findAxis(expression, dim));
  if (new Set(axes).size < axes.length) refuseSelection(`${show(dims)} names a dimension twice`);
  return axes;
}

/** `name` is that of the dimension that a list of numbers runs along, where that is known. */
export function toWeights(given: unknown, name: string | null): Operand {
  if (!isList(given)) {
    return (
      toOperand(given) ??
      refuse(`weights must be a variable, an array or a list, not ${show(given)}`)
    );
  }
  const dtype = describeDtype(typedArrayName(given) === "Float32Array" ? "float32" : "float64", 3);
  // The result is lazy, and the caller may fill the list again before it is read.
  const values = { shape: [given.length], dtype, data: Array.from(given) };
  const axes = [newAxis(given.length, given.length, name)];
  return { expression: lazyExpression(axes, () => LAZY_STEPS.inMemory("weights", values)), dtype };
}

/**
 * Lines the weights' axes up with those of the values: by name if all the names match, else along
 * the reduced axis if there is only one and it fits, and else from the end as in NumPy.
 */
function placedWeights({ expression }: Operand, weights: Operand, reducedAxes: number[]): Operand {
  const shape = shapeOf(expression);
  const own = weights.expression.axes;
  const byName = own.map(({ name }) => (name === null ? -1 : namesOf(expression).indexOf(name)));
  const isAlongReduced = own.length === 1 && reducedAxes.length === 1;
  let places = own.map((_, axis) => shape.length - own.length + axis);
  if (!byName.includes(-1)) places = byName;
  else if (isAlongReduced && own[0].length === shape[reducedAxes[0]]) places = reducedAxes;
  const fits = own.every(
    ({ length }, axis) => places[axis] >= 0 && [1, shape[places[axis]]].includes(length),
  );
  if (!fits || new Set(places).size < places.length) {
    refuse(
      `weights of shape ${show(shapeOf(weights.expression))} do not fit the shape ${show(shape)}`,
    );
  }
  return placedAt(weights, places, shape.length);
}

export function reduceView(values: Operand, dims: Dims, request: ReduceRequest): Operand {
  const { expression, dtype } = values;
  const reducedAxes = axesNamed(expression, dims);
  const weights = hasWeights(request)
    ? placedWeights(values, toWeights(request.weights, null), reducedAxes)
    : undefined;
  return reducedAlong({ values, dtype, weights, axes: expression.axes }, reducedAxes, request);
}

/** The first element of each window. `widths` has one for each axis. */
export function firstOfWindows(expression: Expression, widths: number[]): Expression {
  return selected(
    expression,
    widths.map((width) => slice(null, null, width)),
  );
}

export function coarsenView(
  values: Operand,
  factors: Record<string, number>,
  options?: CoarsenOptions,
): Operand {
  const { expression, dtype } = values;
  const { axes } = expression;
  const { widths: widthsByDim, request } = coarseningFor(factors, options);
  // The keys of an object are text, even where they are the numbers of axes.
  const isNumber = (dim: string): boolean =>
    /^-?\d+$/.test(dim) && !namesOf(expression).includes(dim);
  const dims = Array.from(widthsByDim.keys(), (dim) => (isNumber(dim) ? Number(dim) : dim));
  const coarsened = axesNamed(expression, dims);
  const widths = axes.map((_, axis) => [...widthsByDim.values()][coarsened.indexOf(axis)] ?? 1);
  if (request === "first") return { expression: firstOfWindows(expression, widths), dtype };
  const binnings = axes.map((own, axis) => windowsOf(own, widths[axis]));
  return reduced({ values, dtype, axes }, binnings, request);
}

export function castView(values: Operand, dtype: DataTypeLike): Operand {
  return computed({ cast: values, dtype: describeDtype(dtype, 3) }, values.expression.axes);
}

/** Throws unless the values are booleans or real numbers. `name` is the method's, for the error. */
export function requireComputable(values: Operand, name: string): Operand {
  if (isComputable(values.dtype)) return values;
  return refuse(`${name} needs booleans, integers or floats, not ${values.dtype.name}`);
}
