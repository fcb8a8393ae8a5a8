// A saved variable's fill value and its mask. In v2 they are one thing. In v3 the mask is the
// attribute `_FillValue`.
import { bytesOf } from "../../base/bytes.js";
import { show, ZarrError } from "../../base/errors.js";
import { attributeNumber, kindOfTime } from "../../model/cf-attributes.js";
import type { Scalar } from "../../model/data.js";
import { type DataType, isList, NOT_A_TIME } from "../../model/dtype.js";
import type { Attributes } from "../../storage/node.js";

export interface FillRequest {
  dtype: DataType;
  zarrFormat: 2 | 3;
  /** The source's own, if the saved variable holds the same elements. */
  source?: { zarrFormat: 2 | 3; fillValue: Scalar | null };
}

export interface Fill {
  /** Undefined keeps the source's. */
  fillValue: Scalar | null | undefined;
  /** The attribute `_FillValue`. */
  maskAttribute?: unknown;
}

/** How xarray spells a float in `_FillValue`. */
function toBase64Float(value: number): string {
  return btoa(String.fromCharCode(...bytesOf(Float64Array.of(value))));
}

/**
 * The mask as the stored type holds it. With `_Unsigned` it may have been given in the other sign.
 */
function maskOf(conventions: Attributes, dtype: DataType): number | bigint | undefined {
  if (conventions._FillValue === undefined) return undefined;
  const mask = attributeNumber(conventions._FillValue, "_FillValue");
  if (dtype.kind === "float") return Number(mask);
  if (Number.isNaN(mask)) return undefined;
  if (typeof mask === "number" && !Number.isInteger(mask)) {
    throw new ZarrError(
      "INVALID_VALUE",
      `the fill value ${show(mask)} does not fit in ${dtype.name}`,
    );
  }
  if (conventions._Unsigned === undefined) return mask;
  const bits = 8 * (dtype.size as number);
  return dtype.kind === "int"
    ? BigInt.asIntN(bits, BigInt(mask))
    : BigInt.asUintN(bits, BigInt(mask));
}

/** What an element that was never written should be, where there is no mask. */
function unwrittenValue(dtype: DataType, conventions: Attributes): Scalar | undefined {
  if (dtype.kind === "float") return Number.NaN;
  return dtype.name === "int64" && kindOfTime(conventions) ? NOT_A_TIME : undefined;
}

/** For integers and floats. */
export function numericFill(
  { dtype, zarrFormat, source }: FillRequest,
  conventions: Attributes,
): Fill {
  const mask = maskOf(conventions, dtype);
  const isFloat = dtype.kind === "float";
  // Keeping the source's lets absent chunks stay absent, and stored ones be copied as they are.
  const keeps =
    source?.zarrFormat === zarrFormat && (zarrFormat === 3 || source.fillValue === null);
  if (zarrFormat === 2) {
    return { fillValue: keeps ? undefined : (mask ?? (isFloat ? Number.NaN : null)) };
  }
  return {
    fillValue: keeps ? undefined : (mask ?? unwrittenValue(dtype, conventions)),
    maskAttribute: isFloat && mask !== undefined ? toBase64Float(mask as number) : mask,
  };
}

function isText({ name }: DataType): boolean {
  return name === "string" || name === "fixed_length_utf32";
}

/** The mask that xarray would see in the source. A zero or an empty one counts as none. */
function otherMask({ dtype, source }: FillRequest, attribute: unknown): Scalar | null {
  if (source?.zarrFormat === 2) return source.fillValue || null;
  if (dtype.kind === "complex" && isList(attribute)) {
    return Array.from(attribute, (part) => Number(attributeNumber(part, "_FillValue"))) as Scalar;
  }
  const canHaveMask = dtype.kind === "complex" || isText(dtype);
  return canHaveMask && attribute ? (attribute as Scalar) : null;
}

/** For the other types, which this library does not mask but xarray does. */
export function otherFill(
  request: FillRequest,
  { attribute, given }: { attribute: unknown; given: Scalar | null | undefined },
): Fill {
  const { dtype, zarrFormat } = request;
  const mask = otherMask(request, attribute);
  if (zarrFormat === 2) {
    // xarray cannot open a v2 record that has a fill value.
    const usual = dtype.kind === "struct" ? null : mask;
    return { fillValue: given === undefined ? usual : given };
  }
  if (mask && dtype.kind === "complex") {
    return { fillValue: given, maskAttribute: (mask as number[]).map(toBase64Float) };
  }
  const spellsMask = mask !== null && (isText(dtype) || dtype.kind === "bool");
  return { fillValue: given, maskAttribute: spellsMask ? mask : attribute };
}
