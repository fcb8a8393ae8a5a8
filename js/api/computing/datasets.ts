// Computing on variables and datasets, with their coordinates and attributes, as xarray does.
import { refuse, show, withContext } from "../../base/errors.js";
import { describeDtype } from "../../core/metadata.js";
import { withoutLostStacks } from "../../dataset/arrange.js";
import {
  type DatasetData,
  dimsOf,
  lookUp,
  plainVariable,
  sizesOf,
  type VariableData,
  type Variables,
} from "../../dataset/dataset-data.js";
import { mergeCoordinates } from "../../dataset/merge.js";
import {
  EPOCH_MILLISECONDS,
  omitAttributes,
  PACKING_ATTRIBUTES,
  TIME_ATTRIBUTES,
} from "../../model/cf-attributes.js";
import { type DataTypeLike, isComputable } from "../../model/dtype.js";
import { checked, decoded, type Operand, undecoded } from "../../model/expression.js";
import { LAZY_STEPS } from "../lazy-steps.js";
import { broadcastByName } from "./broadcast.js";
import { type Reducible, reduced, reducedAlong, windowsOf } from "./operands.js";
import {
  type CoarsenOptions,
  coarseningFor,
  hasWeights,
  type Method,
  type ReduceRequest,
} from "./options.js";
import { holdsDates, picksStoredDates, valuesWithGapsOf } from "./times.js";
import { castView, firstOfWindows, toWeights } from "./views.js";

/**
 * What a method was called on. It is a whole dataset, or if `name` is set, that one variable, in
 * which case `data` holds the variable and its coordinates.
 */
export interface Subject {
  data: DatasetData;
  name?: string;
}

/**
 * Applies `change` to each variable, and leaves out those for which it returns undefined. If the
 * subject is one variable, `change` sees it as a data variable even if it is a coordinate.
 */
export function mapSubject(
  { data, name: ownName }: Subject,
  change: (variable: VariableData, name: string) => VariableData | undefined,
): DatasetData {
  const variables: Variables = new Map();
  for (const [name, variable] of data.variables) {
    try {
      const changed = change(name === ownName ? { ...variable, isCoord: false } : variable, name);
      if (changed) variables.set(name, changed);
    } catch (error) {
      throw withContext(`the variable ${show(name)}`, error);
    }
  }
  const stacks = new Map([...data.stacks].filter(([dim]) => variables.has(dim)));
  return withoutLostStacks({ ...data, variables, stacks });
}

/** Whether the method has a meaning for the variable. A dataset's reduction drops it if not. */
export function supportsMethod(variable: VariableData, method: Method): boolean {
  if (method === "min" || method === "max" || method === "count") return true;
  if (holdsDates(variable) && (method === "sum" || method === "std")) return false;
  return !["string", "bytes", "struct"].includes(variable.dtype.kind);
}

export function reducibleOf(variable: VariableData, method: Method): Reducible {
  if (holdsDates(variable) && !supportsMethod(variable, method)) refuse(`dates have no ${method}`);
  if (picksStoredDates(variable, method)) {
    const { expression, storedDtype: dtype } = variable;
    const counts = { expression: undecoded(expression), dtype };
    return { values: counts, dtype, axes: expression.axes, holdsTimes: true };
  }
  const values = valuesWithGapsOf(variable);
  return { values, dtype: values.dtype, axes: values.expression.axes };
}

/** The result keeps the attributes that are still true of it, and dates stay dates. */
export function resultOf(variable: VariableData, result: Operand, method: Method): VariableData {
  const isCount = method === "count";
  const outdated = [...PACKING_ATTRIBUTES, ...(isCount ? [...TIME_ATTRIBUTES, "dtype"] : [])];
  const own = { attrs: omitAttributes(variable.attrs, outdated), isCoord: variable.isCoord };
  if (isCount || !variable.encoding.units) return { ...plainVariable(result), ...own };
  const encoding = picksStoredDates(variable, method) ? variable.encoding : EPOCH_MILLISECONDS;
  const expression = decoded(result.expression, encoding);
  return { ...plainVariable(result), ...own, expression, dtype: variable.dtype, encoding };
}

/**
 * The result for a variable that has none of the reduced dimensions. As in xarray it is unchanged,
 * except that `count` and `std` treat each element as a group of one.
 */
export function withoutReducing(variable: VariableData, request: ReduceRequest): VariableData {
  const { method } = request;
  if (method !== "count" && (method !== "std" || !supportsMethod(variable, method)))
    return variable;
  return resultOf(variable, reducedAlong(reducibleOf(variable, method), [], request), method);
}

/** The weights, and the coordinates that the result has once theirs are among them. */
function withWeights(data: DatasetData, given: unknown, dims: string[]) {
  const weights = toWeights(given, dims.length === 1 ? dims[0] : null);
  const own: DatasetData | undefined = Object(given).datasetData;
  if (!own) return { data, weights };
  const comparison = { between: "the values and their weights", steps: LAZY_STEPS };
  const { data: merged, check } = mergeCoordinates([data, own], comparison);
  const variables = new Map([...merged.variables, ...data.variables]);
  const expression = check ? checked(weights.expression, check) : weights.expression;
  return { data: { ...data, variables }, weights: { ...weights, expression } };
}

/** Without `given`, all dimensions are reduced. */
export function reduceSubject(
  subject: Subject,
  given: string[] | undefined,
  request: ReduceRequest,
): DatasetData {
  const { method } = request;
  const sizes = sizesOf(subject.data.variables);
  for (const dim of given ?? []) lookUp(sizes, dim, "dimension");
  const isReduced = (dim: string | null): boolean => given?.includes(dim as string) ?? true;
  const { data, weights } = hasWeights(request)
    ? withWeights(subject.data, request.weights, given ?? [...sizes.keys()])
    : { data: subject.data, weights: undefined };

  return mapSubject({ ...subject, data }, (variable, name) => {
    const dims = dimsOf(variable);
    if (variable.isCoord) return dims.some(isReduced) ? undefined : variable;
    const isAlone = name === subject.name;
    const mayPassThrough = !isAlone && (!weights || !supportsMethod(variable, method));
    const isUntouched =
      !dims.some(isReduced) && (dims.length > 0 || !supportsMethod(variable, method));
    if (mayPassThrough && isUntouched) return withoutReducing(variable, request);
    if (!isAlone && !supportsMethod(variable, method)) return undefined;
    let input = reducibleOf(variable, method);
    if (weights) {
      const { axes, operands } = broadcastByName([input.values as Operand, weights]);
      input = { ...input, axes, values: operands[0], weights: operands[1] };
    }
    const reducedAxes = [...input.axes.keys()].filter((axis) => isReduced(input.axes[axis].name));
    return resultOf(variable, reducedAlong(input, reducedAxes, request), method);
  });
}

/** Each coordinate becomes the mean of its windows, or if it has none the first of each. */
export function coarsenSubject(
  subject: Subject,
  factors: Record<string, number>,
  options?: CoarsenOptions,
): DatasetData {
  const { widths: widthsByDim, request } = coarseningFor(factors, options);
  const sizes = sizesOf(subject.data.variables);
  for (const dim of widthsByDim.keys()) {
    lookUp(sizes, dim, "dimension");
    if (subject.data.stacks.has(dim)) refuse(`${show(dim)} is stacked; unstack it first`);
  }
  return mapSubject(subject, (variable, name) => {
    const dims = dimsOf(variable);
    if (!dims.some((dim) => widthsByDim.has(dim))) return variable;
    const widths = dims.map((dim) => widthsByDim.get(dim) ?? 1);
    const forCoordinate = isComputable(variable.dtype) ? ({ method: "mean" } as const) : "first";
    const own = variable.isCoord ? forCoordinate : request;
    if (own === "first")
      return { ...variable, expression: firstOfWindows(variable.expression, widths) };
    if (name !== subject.name && !supportsMethod(variable, own.method)) return undefined;
    const input = reducibleOf(variable, own.method);
    const binnings = input.axes.map((axis, index) => windowsOf(axis, widths[index]));
    return resultOf(variable, reduced(input, binnings, own), own.method);
  });
}

/** The coordinates stay as they are. Dates become the plain numbers that `get` gives. */
export function castSubject(subject: Subject, given: DataTypeLike): DatasetData {
  const dtype = describeDtype(given, 3);
  return mapSubject(subject, (variable) => {
    if (variable.isCoord) return variable;
    const { expression, attrs } = variable;
    const asRead = { expression, dtype: variable.dtype };
    const cast = castView(dtype.kind === "float" ? valuesWithGapsOf(variable) : asRead, dtype);
    return { ...plainVariable(cast), attrs: omitAttributes(attrs, ["dtype"]) };
  });
}
