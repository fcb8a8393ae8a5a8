// A dataset from values in memory, and from arrays, views and variables.
import { show, withContext, ZarrError } from "../base/errors.js";
import { product } from "../base/shape.js";
import { describeDtype } from "../core/metadata.js";
import { EPOCH_MILLISECONDS, isNumeric } from "../model/cf-attributes.js";
import { StructArray } from "../model/data.js";
import { type DataType, type DataTypeLike, isList, typedArrayName } from "../model/dtype.js";
import { decoded, type Expression, lazyExpression, newAxis, shapeOf } from "../model/expression.js";
import { onAxes } from "../model/index-maps.js";
import { arraysBeneath, checkPartsAgree } from "../model/joined-parts.js";
import { attributesAsVariable } from "../model/mask.js";
import type { Attributes } from "../storage/node.js";
import type { DatasetData, VariableData, Variables } from "./dataset-data.js";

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

/**
 * Makes an array of values in memory. It is passed in because it is loaded only when it is needed.
 */
export type MakeInMemory = (
  name: string,
  values: { shape: number[]; dtype: DataTypeLike; data: unknown },
) => Promise<Expression>;

const DTYPES_BY_JS_TYPE: Record<string, string> = {
  string: "string",
  boolean: "bool",
  bigint: "int64",
};

/** The format in which values of this type are held. v2 has every layout of records. */
export function formatHolding(dtype: DataTypeLike): 2 | 3 {
  return Array.isArray(dtype) || (dtype as DataType).kind === "struct" ? 2 : 3;
}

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
  const mask = isNumeric(dtype) ? attributesAsVariable(parts[0])._FillValue : undefined;
  const masked = mask === undefined ? attrs : { ...attrs, _FillValue: mask };
  return { expression, dtype, attrs: masked, encoding: {} };
}

function usualDtype(data: unknown): DataTypeLike {
  if (data instanceof StructArray) return data.dtype;
  const className = typedArrayName(data);
  if (className) return className.replace(/Big|Clamped|Array/g, "").toLowerCase();
  const first = isList(data) ? data[0] : data;
  return first instanceof Date ? "<M8[ms]" : (DTYPES_BY_JS_TYPE[typeof first] ?? "float64");
}

/** Undefined without data. Complex numbers may come as real and imaginary parts in turn. */
function countElements(data: unknown, dtype: DataType): number | undefined {
  if (data === undefined) return undefined;
  if (data instanceof StructArray) return data.length;
  if (!isList(data)) return 1;
  return dtype.kind === "complex" && !isList(data[0]) ? data.length / 2 : data.length;
}

/** The lengths that earlier variables have settled. One more follows from the count of values. */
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

/** The variable's shape, which must agree with its dimensions and its values. */
function checkedShape(
  spec: VariableSpec,
  dtype: DataType,
  { sizes, isNameTaken }: { sizes: Map<string, number>; isNameTaken: boolean },
): number[] {
  const { name, dims, data, lazy } = spec;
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
  if (agrees && !isNameTaken) return shape;
  throw new ZarrError(
    "INVALID_VALUE",
    `${show(name)} needs a name of its own, and dims, shape and data that agree; ` +
      `it has ${show(dims)}, ${show(shape)} and ${count ?? 0} values`,
  );
}

/** A datetime64 reads as milliseconds since 1970, like any other variable of times. */
function withDatesDecoded(variable: VariableData): VariableData {
  if (variable.dtype.kind !== "datetime" || !isNumeric(variable.dtype)) return variable;
  const encoding = { units: EPOCH_MILLISECONDS.units, ...variable.encoding };
  const expression = decoded(variable.expression, encoding);
  return { ...variable, expression, encoding, dtype: describeDtype("float64", 3) };
}

export function buildDataset(
  specs: VariableSpec[],
  attrs: Attributes,
  makeInMemory: MakeInMemory,
): DatasetData {
  const variables: Variables = new Map();
  const sizes = new Map<string, number>();
  for (const spec of specs) {
    const { name, data, lazy } = spec;
    const dtype = describeValues(spec);
    const shape = checkedShape(spec, dtype, { sizes, isNameTaken: variables.has(name) });
    const dims = spec.dims as string[];
    const axes = shape.map((length, axis) =>
      newAxis(length, lazy?.expression.axes[axis]?.chunk ?? length, dims[axis]),
    );
    for (const [axis, dim] of dims.entries()) sizes.set(dim, shape[axis]);
    const inMemory = (): Promise<Expression> =>
      makeInMemory(name, { shape, data, dtype: spec.dtype ?? usualDtype(data) });
    const variable = {
      expression: lazy ? onAxes(lazy.expression, axes) : lazyExpression(axes, inMemory),
      dtype,
      attrs: { ...lazy?.attrs, ...spec.attrs },
      encoding: { ...lazy?.encoding },
      isCoord: spec.isCoord || (dims.length === 1 && dims[0] === name),
      isComputed: !lazy || lazy.isComputed,
    };
    variables.set(name, withDatesDecoded(variable));
  }
  return { variables, stacks: new Map(), attrs: { ...attrs } };
}
