// Makes each window of an array's stored numbers one number of the same type.
//
// Packed numbers need no decoding for that, since their scale is linear. Only their mask counts.
import { refuse } from "../../base/errors.js";
import { product } from "../../base/shape.js";
import { describeDtype } from "../../core/metadata.js";
import { attributeNumber, isPacked, kindOfTime } from "../../model/cf-attributes.js";
import { type DataType, isComputable, NOT_A_TIME } from "../../model/dtype.js";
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

/** The stored numbers that mark a missing value, other than NaN. The first is the one to write. */
export function masksOf({ _FillValue, missing_value }: Attributes): (number | bigint)[] {
  const stated = [_FillValue, missing_value].flat().filter((mask) => (mask ?? null) !== null);
  return stated
    .map((mask) => attributeNumber(mask, "a mask"))
    .filter((mask) => !Number.isNaN(mask));
}

/** Like `masksOf`, for a type. To xarray, the least 64-bit integer is a missing time. */
function masksFor(dtype: DataType, conventions: Attributes): (number | bigint)[] {
  // xarray keeps the mask of booleans, but does not apply it.
  if (dtype.kind === "bool") return [];
  const isTime = kindOfTime(conventions) || String(conventions.dtype).startsWith("timedelta");
  return [...masksOf(conventions), ...(isTime && dtype.name === "int64" ? [NOT_A_TIME] : [])];
}

/** The type that the stored bits stand for. `_Unsigned` may give integers the other sign. */
function meantDtype(stored: DataType, { _Unsigned }: Attributes): DataType {
  const isOtherKind = { int: "true", uint: "false" }[stored.kind as string] === String(_Unsigned);
  if (!isOtherKind) return stored;
  return describeDtype(stored.kind === "int" ? `u${stored.name}` : stored.name.slice(1), 3);
}

/** A number as one of the type. An integer wraps round, so a mask may have either sign. */
function constant(value: number | bigint, dtype: DataType): Term {
  const isFloat = dtype.kind === "float";
  const text = isFloat
    ? String(value).replace("Infinity", "inf")
    : BigInt.asIntN(64, BigInt(value));
  return { cast: formula(String(text)), dtype };
}

/** Whether any element of the type can equal the mask. */
function canHold({ kind, size }: DataType, mask: number | bigint): boolean {
  if (kind === "float") return true;
  if (typeof mask === "number" && !Number.isInteger(mask)) return false;
  const bits = 8 * (size as number);
  const integer = BigInt(mask);
  return BigInt.asIntN(bits, integer) === integer || BigInt.asUintN(bits, integer) === integer;
}

type WindowMethod = Exclude<PyramidMethod, "first">;

interface Reducing extends Pick<Downsampling, "widths" | "dtype"> {
  method: WindowMethod;
  /** For a mode of 64-bit integers, the bits of the one that stands for no value. */
  mask?: bigint;
}

function reduce(values: Term, shape: number[], { widths, ...how }: Reducing): Promise<Expression> {
  const binnings = widths.map((width, axis) => ({ width, count: Math.ceil(shape[axis] / width) }));
  const window = widths.map((width, axis) => Math.min(width, shape[axis]));
  const windowSize = how.method === "mode" ? product(window) : undefined;
  return reductionArray([values], { ...how, shape, binnings, skipsNan: true, windowSize });
}

/** Picks one of each window's 64-bit integers that is not masked. Floats would round them. */
async function pickExactly(
  values: Term,
  shape: number[],
  { masks, ...how }: Reducing & { masks: (number | bigint)[] },
): Promise<Operand> {
  const { method, dtype } = how;
  const withMasksAs = (replacement: Term): Term =>
    masks.reduce<Term>((others, mask) => {
      const operands = { x: values, mask: constant(mask, dtype), replacement, others };
      return formula("where(x == mask, replacement, others)", operands);
    }, values);
  const mask = constant(masks[0], dtype);
  if (method === "mode") {
    const bits = BigInt.asUintN(64, BigInt(masks[0]));
    return { expression: await reduce(withMasksAs(mask), shape, { ...how, mask: bits }), dtype };
  }
  // A masked value becomes one that every other beats.
  const least = dtype.kind === "uint" ? 0n : NOT_A_TIME;
  const loser = constant(method === "max" ? least : least - 1n, dtype);
  const best = { expression: await reduce(withMasksAs(loser), shape, how), dtype };
  const isPresent = { cast: formula("x != mask", { x: withMasksAs(mask), mask }), dtype };
  const any = { expression: await reduce(isPresent, shape, { ...how, method: "max" }), dtype };
  const picked = formula("where(any > 0, best, mask)", { any, best, mask });
  return {
    expression: await formulaArray(picked, { shape: shapeOf(best.expression), dtype }),
    dtype,
  };
}

/** The greatest integer of a type rounds up as a float, to one that the type lacks. */
function withinType(floats: Term, { kind, size }: DataType): Term {
  if (kind === "float" || size !== 8) return floats;
  const limit = kind === "uint" ? 2 ** 64 : 2 ** 63;
  const greatest = limit * (1 - Number.EPSILON / 2);
  return formula(`minimum(floats, ${greatest.toExponential()})`, { floats });
}

/** Floats as stored numbers again. A mean that would round to the mask goes to its own side. */
function remasked(result: Operand, mask: Term, dtype: DataType): Term {
  const operands = { x: result, mask: { cast: mask, dtype: result.dtype } };
  const integers = "where(round(x) != mask, round(x), where(x < mask, mask - 1, mask + 1))";
  const present = formula(dtype.kind === "float" ? "x" : integers, operands);
  const numbers = formula("where(isnan(present), 0, present)", { present });
  const stored = { cast: withinType(numbers, dtype), dtype };
  return formula("where(isnan(x), mask, stored)", { x: result, mask, stored });
}

/** With a negative scale, the least stored number stands for the greatest value. */
function methodOnStored(method: WindowMethod, { scale_factor = 1 }: Attributes) {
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
  if (!isComputable(dtype)) {
    refuse(`${how.method} needs booleans, integers or floats, not ${dtype.name}; use "first"`);
  }
  if (how.method === "sum" && (dtype.kind !== "float" || isPacked(conventions))) {
    refuse('a sum may not fit integers or packed values; use astype("float64") first');
  }

  const method = methodOnStored(how.method, conventions);
  const shape = shapeOf(source.expression);
  const meant = meantDtype(source.dtype, conventions);
  const values = meant === source.dtype ? source : { cast: source, dtype: meant };
  const masks = masksFor(meant, conventions).filter((mask) => canHold(meant, mask));
  if (masks.length === 0 && meant === source.dtype) {
    return reduce(values, shape, { widths, method, dtype });
  }

  const asStored = (numbers: Term, of: Expression): Promise<Expression> =>
    formulaArray({ cast: { cast: numbers, dtype: meant }, dtype }, { shape: shapeOf(of), dtype });
  if (meant.kind !== "float" && meant.size === 8 && method !== "mean") {
    const how = { widths, method, dtype: meant };
    const picked =
      masks.length > 0
        ? await pickExactly(values, shape, { ...how, masks })
        : { expression: await reduce(values, shape, how), dtype: meant };
    return asStored(picked, picked.expression);
  }

  const float64 = describeDtype("float64", 3);
  const maskTerms = masks.map((mask) => constant(mask, meant));
  const withGaps = maskTerms.reduce<Term>(
    (others, mask) => formula("where(x == mask, nan, others)", { x: values, mask, others }),
    { cast: values, dtype: float64 },
  );
  const expression = await reduce(withGaps, shape, { widths, method, dtype: float64 });
  const result = { expression, dtype: float64 };
  const [mask] = maskTerms;
  const rounded = withinType(formula("round(x)", { x: result }), meant);
  return asStored(mask ? remasked(result, mask, meant) : rounded, expression);
}
