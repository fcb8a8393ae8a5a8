// A group's arrays as variables. One that cannot be a variable is left out, and stops no other.
import { hasCode, withContext, ZarrError } from "../base/errors.js";
import { modelOf } from "../model/array-model.js";
import {
  attributeNumber,
  isNumeric,
  kindOfTime,
  nativeTimeAttributes,
  omitAttributes,
  PACKING_ATTRIBUTES,
  pickAttributes,
  TIME_ATTRIBUTES,
} from "../model/cf-attributes.js";
import { decodedDtype } from "../model/cf-coding.js";
import { arrayExpression, decoded } from "../model/expression.js";
import { maskOf } from "../model/mask.js";
import { isNetcdfBookkeeping } from "../model/netcdf.js";
import type { Attributes, StoredNode } from "../storage/node.js";
import type { VariableData, Variables } from "./dataset-data.js";

/** Whether the error is the fault of one array's metadata. A store's failure is not. */
export function isFaultOfArray(error: unknown): error is ZarrError {
  const codes = ["INVALID_METADATA", "UNSUPPORTED", "LIMIT_EXCEEDED"];
  return error instanceof ZarrError && hasCode(error, ...codes);
}

/** Without the attributes in which netCDF describes its own layout. */
export function withoutBookkeeping(attrs: Attributes): Attributes {
  return omitAttributes(attrs, Object.keys(attrs).filter(isNetcdfBookkeeping));
}

/** An array's attributes, with v2's fill value as `_FillValue`, and that as a number. */
function attributesOf(array: StoredNode, { isUnmasked }: { isUnmasked: boolean }): Attributes {
  const model = modelOf(array);
  const attrs = omitAttributes(withoutBookkeeping(array.metadata.attrs), ["_ARRAY_DIMENSIONS"]);
  if (!isNumeric(model.dtype) || model.dtype.kind === "datetime") return attrs;
  const mask = isUnmasked ? undefined : maskOf(array);
  if (mask === undefined) return omitAttributes(attrs, ["_FillValue"]);
  const toNumber = (value: unknown): number | bigint => attributeNumber(value, "_FillValue");
  const hasSeveral = Array.isArray(mask) && mask.length !== 1;
  return { ...attrs, _FillValue: hasSeveral ? mask.map(toNumber) : toNumber(mask) };
}

function checkAxesAreNamed(array: StoredNode): void {
  const { shape, dimensionNames } = modelOf(array);
  if (shape.length === 0 || (dimensionNames && !dimensionNames.includes(null))) return;
  const where = array.metadata.format === 2 ? "the attribute _ARRAY_DIMENSIONS" : "dimension_names";
  throw new ZarrError(
    "INVALID_METADATA",
    `a dataset's arrays must name every axis, in ${where}; or use openGroup`,
  );
}

/** Moves the CF attributes that xarray would apply from `attrs` into the expression. */
export function withDecoding(variable: VariableData): VariableData {
  const { dtype, attrs } = variable;
  if (!isNumeric(dtype)) return variable;
  // xarray stores booleans as int8, and says so. They have no mask.
  const isBool = attrs.dtype === "bool" && dtype.size === 1;
  const timeNames = kindOfTime(attrs) === "real" ? TIME_ATTRIBUTES : [];
  const applied = isBool ? ["dtype"] : [...PACKING_ATTRIBUTES, ...timeNames];
  const encoding = { ...pickAttributes(attrs, applied), ...nativeTimeAttributes(dtype) };
  return {
    ...variable,
    expression: decoded(variable.expression, encoding),
    dtype: decodedDtype(dtype, encoding),
    attrs: omitAttributes(attrs, [...applied, "_FillValue"]),
    encoding,
  };
}

interface DecodeOptions {
  decode: boolean;
  /** An array whose fill value is a value like any other. */
  unmasked?: StoredNode;
}

/** `unitsFrom` is the coordinate whose bounds the array holds, if there is one. */
function toVariable(
  array: StoredNode,
  { unitsFrom, decode, unmasked }: DecodeOptions & { unitsFrom: StoredNode | undefined },
): VariableData {
  const { dtype } = modelOf(array);
  const expression = { ...arrayExpression(array), unitsFrom };
  try {
    checkAxesAreNamed(array);
    // The bounds of a coordinate of times are in its units, without saying so.
    const owner = unitsFrom?.metadata.attrs ?? {};
    const countsTime = kindOfTime(owner) !== undefined && isNumeric(dtype);
    const inherited = countsTime ? pickAttributes(owner, TIME_ATTRIBUTES) : {};
    const attrs = { ...inherited, ...attributesOf(array, { isUnmasked: array === unmasked }) };
    const variable = { expression, dtype, storedDtype: dtype, attrs, encoding: {}, isCoord: false };
    return decode ? withDecoding(variable) : variable;
  } catch (error) {
    throw withContext(array.location.label(), error);
  }
}

/** None of the variables is marked as a coordinate yet. */
export function toVariables(
  arrays: Map<string, StoredNode>,
  options: DecodeOptions,
): { variables: Variables; omitted: Map<string, ZarrError> } {
  const ownersOfBounds = new Map<unknown, StoredNode>();
  for (const array of arrays.values()) {
    ownersOfBounds.set(array.metadata.attrs.bounds, array);
  }
  const variables: Variables = new Map();
  const omitted = new Map<string, ZarrError>();
  for (const [name, array] of arrays) {
    try {
      variables.set(name, toVariable(array, { ...options, unitsFrom: ownersOfBounds.get(name) }));
    } catch (error) {
      if (!isFaultOfArray(error)) throw error;
      omitted.set(name, error);
    }
  }
  return { variables, omitted };
}
