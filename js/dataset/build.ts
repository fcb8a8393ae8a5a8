// A dataset from values in memory, and from arrays, views and variables.

import { show, withContext, ZarrError } from "../base/errors.js";
import { isA } from "../base/realms.js";
import { product } from "../base/shape.js";
import { describeDtype } from "../core/metadata.js";
import { EPOCH_MILLISECONDS, isNumeric } from "../model/cf-attributes.js";
import { StructArray } from "../model/data.js";
import {
  type DataType,
  type DataTypeLike,
  formatHolding,
  isList,
  typedArrayName,
} from "../model/dtype.js";
import { decoded, type Expression, lazyExpression, newAxis, shapeOf } from "../model/expression.js";
import { onAxes } from "../model/index-maps.js";
import { arraysBeneath, checkPartsAgree } from "../model/joined-parts.js";
import { attributesAsVariable } from "../model/mask.js";
import type { Attributes } from "../storage/node.js";
import type { VariableData, Variables } from "./dataset-data.js";
import type { LazySteps } from "./lazy-steps.js";

/** What an array, a view or a variable brings into a dataset. */
export type LazyValues = Omit<VariableData, "isCoord">;

export interface VariableSpec {
  name: string;
  isCoord: boolean;
  dims: unknown;
  shape?: readonly number[];
  dtype?: DataTypeLike;
  attrs?: Attributes;
  /** Values in memory, unless they are `lazy`. */
  data: unknown;
  lazy?: LazyValues;
}

const DTYPES_BY_JS_TYPE: Record<string, string> = {
  string: "string",
  boolean: "bool",
  bigint: "int64",
};

/**
 * The stored numbers of an array or a view, with the attributes that say what they stand for.
 * `givenAttrs` are those that the user adds.
 */
export function valuesOfView(
  { expression, dtype, attrs }: Pick<LazyValues, "expression" | "dtype" | "attrs">,
  givenAttrs: Attributes | undefined,
): LazyValues {
  const parts = arraysBeneath(expression);
  checkPartsAgree(parts, (part) => ({ ...attributesAsVariable(part), ...givenAttrs }));
  // A save finds the mask of any other type in the array itself.
  const mask = isNumeric(dtype) && parts[0] ? attributesAsVariable(parts[0])._FillValue : undefined;
  const masked = mask === undefined ? attrs : { ...attrs, _FillValue: mask };
  return { expression, dtype, storedDtype: dtype, attrs: masked, encoding: {} };
}

function usualDtype(data: unknown): DataTypeLike {
  if (data instanceof StructArray) return data.dtype;
  const className = typedArrayName(data);
  if (className) return className.replace(/Big|Clamped|Array/g, "").toLowerCase();
  const first = isList(data) ? data[0] : data;
  return isA(first, "Date") ? "<M8[ms]" : (DTYPES_BY_JS_TYPE[typeof first] ?? "float64");
}

/** Undefined without data. Complex numbers may come as real and imaginary parts in turn. */
function countElements(data: unknown, dtype: DataType): number | undefined {
  if (data === undefined) return undefined;
  if (data instanceof StructArray) return data.length;
  if (!isList(data)) return 1;
  return dtype.kind === "complex" && !isList(data[0]) ? data.length / 2 : data.length;
}

/** The lengths that other variables have settled. One more follows from the count of values. */
function inferShape(
  dims: string[],
  count: number | undefined,
  sizes: Map<string, number>,
): number[] {
  const known = dims.map((dim) => sizes.get(dim) ?? Number.NaN);
  return known.map((length, axis) =>
    Number.isNaN(length) ? (count ?? Number.NaN) / product(known.with(axis, 1)) : length,
  );
}

function describeValues({ name, dtype, data, lazy }: VariableSpec): DataType {
  if (lazy) return lazy.dtype;
  const given = dtype ?? usualDtype(data);
  try {
    return describeDtype(given, formatHolding(given));
  } catch (error) {
    throw withContext(show(name), error);
  }
}

/** The variable's shape, as far as `sizes` settle it, and whether all agrees with that. */
function shapeOfSpec(
  spec: VariableSpec,
  dtype: DataType,
  sizes: Map<string, number>,
): { shape: number[]; count: number | undefined; agrees: boolean } {
  const { dims, data, lazy } = spec;
  const lazyShape = lazy && shapeOf(lazy.expression);
  const count = lazyShape ? product(lazyShape) : countElements(data, dtype);
  const areDimsValid = Array.isArray(dims) && dims.every((dim) => typeof dim === "string");
  const shape = [
    ...(spec.shape ?? lazyShape ?? (areDimsValid ? inferShape(dims, count, sizes) : [])),
  ];
  const agrees =
    areDimsValid &&
    dims.length === shape.length &&
    shape.every((length) => Number.isInteger(length) && length >= 0) &&
    (count === undefined || count === product(shape));
  return { shape, count, agrees };
}

/** Each variable's shape. One may need lengths that a later one settles, so this takes rounds. */
function settleShapes(
  dtypes: Map<VariableSpec, DataType>,
  knownSizes: Map<string, number>,
): Map<VariableSpec, number[]> {
  const sizes = new Map(knownSizes);
  const shapes = new Map<VariableSpec, number[]>();
  while (shapes.size < dtypes.size) {
    const settledCount = shapes.size;
    let failure: string | undefined;
    for (const [spec, dtype] of dtypes) {
      if (shapes.has(spec)) continue;
      const { shape, count, agrees } = shapeOfSpec(spec, dtype, sizes);
      if (agrees) {
        shapes.set(spec, shape);
        for (const [axis, dim] of (spec.dims as string[]).entries()) sizes.set(dim, shape[axis]);
      } else {
        const advice = shape.some(Number.isNaN) ? "; give its shape, or its coordinates" : "";
        failure ??=
          `${show(spec.name)} needs dims, shape and data that agree; ` +
          `it has ${show(spec.dims)}, ${show(shape)} and ${count ?? 0} values${advice}`;
      }
    }
    if (shapes.size === settledCount) throw new ZarrError("INVALID_VALUE", failure as string);
  }
  return shapes;
}

/** A datetime64 reads as milliseconds since 1970, like any other variable of times. */
export function withDatesDecoded(variable: VariableData): VariableData {
  if (variable.dtype.kind !== "datetime" || !isNumeric(variable.dtype)) return variable;
  const encoding = { units: EPOCH_MILLISECONDS.units, ...variable.encoding };
  const expression = decoded(variable.expression, encoding);
  return { ...variable, expression, encoding, dtype: describeDtype("float64", 3) };
}

/** `sizes` are those of the dataset that the variables will go into. */
export function buildVariables(
  specs: VariableSpec[],
  { sizes, steps }: { sizes: Map<string, number>; steps: LazySteps },
): Variables {
  const dtypes = new Map(specs.map((spec) => [spec, describeValues(spec)]));
  const shapes = settleShapes(dtypes, sizes);
  const variables: Variables = new Map();
  for (const [spec, dtype] of dtypes) {
    const { name, data, lazy } = spec;
    if (variables.has(name)) {
      throw new ZarrError("INVALID_VALUE", `${show(name)} needs a name of its own`);
    }
    const shape = shapes.get(spec) as number[];
    const dims = spec.dims as string[];
    const axes = shape.map((length, axis) => {
      const own = lazy?.expression.axes[axis];
      const isWhole = !lazy || (own?.isWhole && own.length === length);
      return { ...newAxis(length, own?.chunk ?? length, dims[axis]), isWhole };
    });
    const inMemory = (): Promise<Expression> =>
      steps.inMemory(name, { shape, data, dtype: spec.dtype ?? usualDtype(data) });
    const variable = {
      expression: lazy ? onAxes(lazy.expression, axes) : lazyExpression(axes, inMemory),
      dtype,
      storedDtype: lazy?.storedDtype ?? dtype,
      attrs: { ...lazy?.attrs, ...spec.attrs },
      encoding: { ...lazy?.encoding },
      isCoord: spec.isCoord || (dims.length === 1 && dims[0] === name),
      isComputed: !lazy || lazy.isComputed,
      isMixed: lazy?.isMixed,
    };
    variables.set(name, withDatesDecoded(variable));
  }
  return variables;
}
