// Makes each window of an array's stored numbers one number of the same type.
//
// Packed numbers need no decoding for that, since their scale is linear. Only their mask counts.
import { refuse } from "../../base/errors.js";
import { product } from "../../base/shape.js";
import { describeDtype } from "../../core/metadata.js";
import { attributeNumber } from "../../model/cf-attributes.js";
import type { DataType } from "../../model/dtype.js";
import { type Expression, type Operand, shapeOf, type Term } from "../../model/expression.js";
import { selected } from "../../model/index-maps.js";
import { slice } from "../../model/selection.js";
import { formula } from "../../model/terms.js";
import { formulaArray } from "../../ops/compute/formula-array.js";
import { reductionArray } from "../../ops/compute/reduction-array.js";
import type { Attributes } from "../../storage/node.js";
import type { PyramidMethod } from "./options.js";

export interface Downsampling {
  /** One for each axis. A last, short window counts. */
  widths: number[];
  method: PyramidMethod;
  /** The CF attributes that say what the stored numbers stand for. */
  conventions: Attributes;
  /** That of the result. Only a mean of plain integers may have another than its source. */
  dtype: DataType;
}

export function isNumber({ kind }: DataType): boolean {
  return kind === "bool" || kind === "int" || kind === "uint" || kind === "float";
}

/** The stored numbers that mark a missing value, other than NaN. The first is the one to write. */
export function masksOf({ _FillValue, missing_value }: Attributes): (number | bigint)[] {
  const stated = [_FillValue, missing_value].flat().filter((mask) => (mask ?? null) !== null);
  return stated
    .map((mask) => attributeNumber(mask, "a mask"))
    .filter((mask) => !Number.isNaN(mask));
}

/** The type that the stored bits stand for. `_Unsigned` may give integers the other sign. */
function meantDtype(stored: DataType, { _Unsigned }: Attributes): DataType {
  const isOtherKind = { int: "true", uint: "false" }[stored.kind as string] === String(_Unsigned);
  if (!isOtherKind) return stored;
  return describeDtype(stored.kind === "int" ? `u${stored.name}` : stored.name.slice(1), 3);
}

/** A mask as a number of the type. It may have been written with either sign. */
function maskTerm(mask: number | bigint, dtype: DataType): Term | undefined {
  if (dtype.kind === "float") {
    return { cast: formula(String(mask).replace("Infinity", "inf")), dtype };
  }
  if (typeof mask === "number" && !Number.isInteger(mask)) return undefined;
  const bits = 8 * (dtype.size as number);
  const integer = BigInt(mask);
  const signed = BigInt.asIntN(bits, integer);
  const fits = signed === integer || BigInt.asUintN(bits, integer) === integer;
  return fits ? { cast: formula(String(signed)), dtype } : undefined;
}

function reduce(
  values: Term,
  shape: number[],
  {
    widths,
    method,
    dtype,
  }: Pick<Downsampling, "widths" | "dtype"> & { method: Exclude<PyramidMethod, "first"> },
): Promise<Expression> {
  const binnings = widths.map((width, axis) => ({ width, count: Math.ceil(shape[axis] / width) }));
  const window = widths.map((width, axis) => Math.min(width, shape[axis]));
  const windowSize = method === "mode" ? product(window) : undefined;
  return reductionArray([values], { shape, binnings, dtype, method, skipsNan: true, windowSize });
}

/** Floats as stored numbers again. A mean that would round to the mask goes to its own side. */
function remasked(result: Operand, mask: Term, dtype: DataType): Term {
  const operands = { x: result, mask: { cast: mask, dtype: result.dtype } };
  const integers = "where(round(x) != mask, round(x), where(x < mask, mask - 1, mask + 1))";
  const present = formula(dtype.kind === "float" ? "x" : integers, operands);
  const stored = { cast: formula("where(isnan(present), 0, present)", { present }), dtype };
  return formula("where(isnan(x), mask, stored)", { x: result, mask, stored });
}

/** With a negative scale, the least stored number stands for the greatest value. */
function methodOnStored(method: Exclude<PyramidMethod, "first">, { scale_factor = 1 }: Attributes) {
  if (attributeNumber(scale_factor ?? 1, "scale_factor") > 0) return method;
  if (method === "min") return "max";
  return method === "max" ? "min" : method;
}

export async function downsampled(source: Operand, how: Downsampling): Promise<Expression> {
  const { widths, conventions, dtype } = how;
  if (how.method === "first" || widths.every((width) => width === 1)) {
    return selected(
      source.expression,
      widths.map((width) => slice(null, null, width)),
    );
  }
  if (!isNumber(dtype)) {
    refuse(`${how.method} needs booleans, integers or floats, not ${dtype.name}; use "first"`);
  }
  const isPacked = (conventions.scale_factor ?? conventions.add_offset) !== undefined;
  if (how.method === "sum" && (dtype.kind !== "float" || isPacked)) {
    refuse('a sum may not fit integers or packed values; use astype("float64") first');
  }

  const method = methodOnStored(how.method, conventions);
  const shape = shapeOf(source.expression);
  const meant = meantDtype(source.dtype, conventions);
  const values = meant === source.dtype ? source : { cast: source, dtype: meant };
  const masks = masksOf(conventions).flatMap((mask) => maskTerm(mask, meant) ?? []);
  if (masks.length === 0 && meant === source.dtype) {
    return reduce(values, shape, { widths, method, dtype });
  }

  const float64 = describeDtype("float64", 3);
  const withGaps = masks.reduce<Term>(
    (others, mask) => formula("where(x == mask, nan, others)", { x: values, mask, others }),
    { cast: values, dtype: float64 },
  );
  const expression = await reduce(withGaps, shape, { widths, method, dtype: float64 });
  const result = { expression, dtype: float64 };
  const numbers = masks[0] ? remasked(result, masks[0], meant) : formula("round(x)", { x: result });
  const stored = { cast: { cast: numbers, dtype: meant }, dtype };
  return formulaArray(stored, { shape: shapeOf(expression), dtype });
}
