// Formulas and reductions as lazy expressions. Only their axes and types are worked out here.
import { refuse, show } from "../../base/errors.js";
import { parseSize } from "../../base/settings.js";
import { grownShape, product } from "../../base/shape.js";
import { describeFormula } from "../../core/formulas.js";
import { describeDtype } from "../../core/metadata.js";
import { type DataType, isComputable, NOT_A_TIME } from "../../model/dtype.js";
import {
  type Axis,
  type Expression,
  newAxis,
  type Operand,
  type Term,
} from "../../model/expression.js";
import { formula, listTerms, mapOperands } from "../../model/terms.js";
import type { Binning } from "../../ops/compute/binning.js";
import { derivedFromAll } from "../../ops/remembered.js";
import { loadComputing } from "../lazy.js";
import type { Method, ReduceRequest } from "./options.js";

/**
 * The chunks of a reduction's result are enlarged to at least this many elements, so that a copy of
 * the result does not get tiny chunks.
 */
const LEAST_CHUNK_ELEMENTS = 1 << 14;

function dtypeOfTerm(term: Term): DataType {
  return describeFormula(listTerms([term]).nodes).dtype;
}

/**
 * A lazy expression that `make` builds from the terms. If the arrays beneath are refreshed, as
 * before a copy, `make` is called again with the terms on the refreshed arrays.
 */
function derivedFromTerms(
  axes: Axis[],
  terms: Term[],
  make: (terms: Term[], signal?: AbortSignal) => Promise<Expression>,
): Expression {
  const inputs = listTerms(terms).operands.map(({ expression }) => expression);
  return derivedFromAll(axes, inputs, (current, signal) => {
    const renewed = (operand: Operand): Operand => ({
      ...operand,
      expression: current[inputs.indexOf(operand.expression)],
    });
    return make(mapOperands(terms, renewed), signal);
  });
}

/**
 * A formula's values as a lazy operand on these axes. Pass `dtype` to have its integer results read
 * as times.
 */
export function computed(term: Term, axes: Axis[], dtype = dtypeOfTerm(term)): Operand {
  const shape = axes.map(({ length }) => length);
  const expression = derivedFromTerms(axes, [term], async ([current], signal) =>
    (await loadComputing()).formulaArray(current, { shape, dtype, signal }),
  );
  return { expression, dtype };
}

/** What is reduced: values and their weights, on axes along which either may be repeated. */
export interface Reducible {
  values: Term;
  dtype: DataType;
  weights?: Operand;
  axes: Axis[];
  /** Set for int64 counts of time, among which the least integer stands for none. */
  holdsTimes?: boolean;
}

/** The type that NumPy gives the result. */
function resultDtype(method: Method, dtype: DataType): DataType {
  if (dtype.kind === "float" || method === "min" || method === "max" || method === "mode")
    return dtype;
  if (method !== "sum") return describeDtype("float64", 3);
  return describeDtype(dtype.kind === "uint" ? "uint64" : "int64", 3);
}

/** The axes of a reduction's result. An axis that is reduced to one bin stays, with length 1. */
function axesOfCells(axes: Axis[], binnings: Binning[]): Axis[] {
  const counts = binnings.map(({ count }) => count);
  const shrunk = axes.map(
    ({ length, chunk }, axis) => Math.ceil((chunk * counts[axis]) / length) || 1,
  );
  const chunks = grownShape(shrunk, counts, LEAST_CHUNK_ELEMENTS);
  return axes.map(({ name, length, isWhole }, axis) => ({
    ...newAxis(counts[axis], chunks[axis], name),
    isWhole: isWhole && counts[axis] === length,
  }));
}

function reducedNumbers(input: Reducible, binnings: Binning[], request: ReduceRequest): Operand {
  const { values, weights, axes } = input;
  const { method, ddof, skipNaN = true } = request;
  const maxMem = request.maxMem === undefined ? undefined : parseSize(request.maxMem, "maxMem");
  const weighted = weights ? formula("x * w", { x: values, w: weights }) : values;
  const dtype = resultDtype(method, dtypeOfTerm(weighted));
  // A weighted sum of integers is exact, as any sum of them is.
  const terms =
    weights && dtype.kind !== "float"
      ? [formula("x * w", { x: { cast: values, dtype }, w: { cast: weights, dtype } })]
      : [values, ...(weights ? [weights] : [])];
  const shape = axes.map(({ length }) => length);
  const widths = binnings.map((own, axis) => Math.min("width" in own ? own.width : 1, shape[axis]));
  const windowSize = method === "mode" ? product(widths) : undefined;
  const spec = {
    method: method as Exclude<Method, "count">,
    skipsNan: Boolean(skipNaN),
    ddof,
    windowSize,
  };
  const expression = derivedFromTerms(axesOfCells(axes, binnings), terms, async (current, signal) =>
    (await loadComputing()).reductionArray(
      current,
      { ...spec, shape, binnings, dtype, maxMem },
      signal,
    ),
  );
  return { expression, dtype };
}

/** NumPy's times as the integers that they are stored as. */
export function asCounts(values: Term): Term {
  return { ...values, dtype: describeDtype("int64", 3) };
}

/** NaT is the least integer, so it must become the greatest to win a max or to lose a min. */
function extremeOfTimes(input: Reducible, binnings: Binning[], request: ReduceRequest): Operand {
  const swapsNaT = (request.method === "min") === (request.skipNaN ?? true);
  const swapped = (x: Term, from: bigint): Term =>
    swapsNaT ? formula(`where(x == ${from}, ${-1n - from}, x)`, { x }) : formula("x", { x });
  const values = swapped(asCounts(input.values), NOT_A_TIME);
  const extreme = reducedNumbers({ ...input, values }, binnings, request);
  return computed(swapped(extreme, -1n - NOT_A_TIME), extreme.expression.axes, input.dtype);
}

/** The formula that is true where there is a value. */
function presenceOf({ values, dtype }: Reducible): Term {
  if (dtype.unit) return formula(`x != ${NOT_A_TIME}`, { x: asCounts(values) });
  // Integers are read too, since that is when the coordinates of a formula's operands are checked.
  return isComputable(dtype) ? formula("x == x", { x: values }) : formula("True");
}

/** Reduces the input within bins. Each axis of the result has one element for each of its bins. */
export function reduced(input: Reducible, binnings: Binning[], request: ReduceRequest): Operand {
  const { dtype, axes } = input;
  const { method } = request;
  const isExtreme = method === "min" || method === "max";
  if (method === "count" && dtype.kind !== "complex") {
    return reducedNumbers({ ...input, values: presenceOf(input) }, binnings, {
      ...request,
      method: "sum",
    });
  }
  if (!isComputable(dtype) && !(isExtreme && dtype.unit)) {
    refuse(`${method} needs booleans, integers or floats, not ${dtype.name}`);
  }
  const emptyAxis = axes.findIndex(({ length }, axis) => length === 0 && binnings[axis].count > 0);
  if (isExtreme && emptyAxis >= 0) {
    refuse(
      `the dimension ${show(axes[emptyAxis].name ?? emptyAxis)} is empty, so it has no ${method}`,
    );
  }
  return (dtype.unit || input.holdsTimes ? extremeOfTimes : reducedNumbers)(
    input,
    binnings,
    request,
  );
}

/** The binning of an axis into windows. The last may be short. */
export function windowsOf({ length }: Axis, width = 1): Binning {
  return { count: Math.ceil(length / width), width };
}

/** Reduces whole axes, which the result then lacks. */
export function reducedAlong(
  input: Reducible,
  reducedAxes: number[],
  request: ReduceRequest,
): Operand {
  const binnings = input.axes.map((own, axis) =>
    reducedAxes.includes(axis) ? { count: 1, width: own.length || 1 } : windowsOf(own),
  );
  const { expression: of, dtype } = reduced(input, binnings, request);
  const axes = of.axes.filter((_, axis) => !reducedAxes.includes(axis));
  return { expression: { op: "reshape", of, axes }, dtype };
}
