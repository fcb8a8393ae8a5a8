// Where a new variable keeps its mask, so that xarray finds it in either format. Both copying and
// saving follow this. js/model/mask.ts finds the mask of a variable that exists.

import { bytesOf, sameBytes } from "../base/bytes.js";
import { hasCode, show } from "../base/errors.js";
import { isA } from "../base/realms.js";
import { attributeNumber, isNumeric, omitAttributes } from "../model/cf-attributes.js";
import type { Scalar } from "../model/data.js";
import { type DataType, isList } from "../model/dtype.js";
import { encodeScalar, encodeStringElement } from "../model/encode-elements.js";
import { canBeMasked } from "../model/mask.js";
import type { Attributes } from "../storage/node.js";

export interface MaskTarget {
  dtype: DataType;
  zarrFormat: 2 | 3;
  /** The fill value that the user has asked for. In v2 it displaces any other mask. */
  fillValue?: Scalar | Date | null;
}

export interface PlacedMask {
  /** The element that stands for a missing one. In v2 it must become the fill value. */
  mask: Scalar | undefined;
  /** All the new array's attributes. */
  attrs: Attributes;
  /** Set if the format has no place for the mask. */
  warning?: string;
}

/** How xarray spells a float in `_FillValue`. */
export function toBase64Float(value: number): string {
  return btoa(String.fromCharCode(...bytesOf(Float64Array.of(value))));
}

function isText({ name }: DataType): boolean {
  return name === "string" || name === "fixed_length_utf32";
}

function isByteString({ name }: DataType): boolean {
  return name === "null_terminated_bytes";
}

function elementBytes(dtype: DataType, value: unknown): Uint8Array {
  return dtype.size === null ? encodeStringElement(dtype, value) : encodeScalar(dtype, value);
}

/** The masks in an attribute, which may list several. A complex number or bytes are one. */
function listedMasks(attribute: unknown, dtype: DataType): unknown[] {
  if (attribute === undefined || attribute === null) return [];
  const isBytes = isA(attribute, "Uint8Array") && !isNumeric(dtype);
  const isOneValue = !isList(attribute) || dtype.kind === "complex" || isBytes;
  return isOneValue ? [attribute] : Array.from(attribute);
}

/** A mask as a value of the type. With `_Unsigned` an integer may be given in the other sign. */
function parseMask(given: unknown, dtype: DataType, { _Unsigned }: Attributes): unknown {
  const toFloat = (part: unknown): number => Number(attributeNumber(part, "_FillValue"));
  if (dtype.kind === "float") return toFloat(given);
  if (dtype.kind === "complex") return Array.from(isList(given) ? given : [given, 0], toFloat);
  if (dtype.kind === "bool") return Boolean(given);
  // xarray takes the attribute for plain text, and cuts it to the type's length.
  if (isByteString(dtype) && typeof given === "string") return given.slice(0, Number(dtype.size));
  if (!isNumeric(dtype)) return given;
  const number = attributeNumber(given, "_FillValue");
  const isWhole = typeof number === "bigint" || Number.isInteger(number);
  if (_Unsigned === undefined || !isWhole) return number;
  const toOwnSign = dtype.kind === "int" ? BigInt.asIntN : BigInt.asUintN;
  return toOwnSign(8 * Number(dtype.size), BigInt(number));
}

/** Undefined if no element of the type can equal the mask. */
function toElement(given: unknown, dtype: DataType, attrs: Attributes): Scalar | undefined {
  if (!canBeMasked(dtype)) return undefined;
  try {
    const value = parseMask(given, dtype, attrs);
    elementBytes(dtype, value);
    return value as Scalar;
  } catch (error) {
    if (hasCode(error, "INVALID_VALUE", "INVALID_METADATA")) return undefined;
    throw error;
  }
}

/** The mask as xarray reads it from a v3 `_FillValue`, or undefined if it cannot. */
function v3Spelling(mask: Scalar, dtype: DataType): unknown {
  if (dtype.kind === "float") return toBase64Float(mask as number);
  if (dtype.kind === "complex") return (mask as number[]).map(toBase64Float);
  if (isByteString(dtype)) {
    return typeof mask === "string" && /^\p{ASCII}*$/u.test(mask) ? mask : undefined;
  }
  // Text has a spelling, but some versions of xarray cannot open a dataset that holds it.
  return isNumeric(dtype) || dtype.kind === "bool" ? mask : undefined;
}

/** Adds masks to `missing_value`, which xarray applies in both formats. */
function withMissingValues(attrs: Attributes, masks: Scalar[], dtype: DataType): Attributes {
  // NaN is missing without any mask.
  const added = masks.filter((mask) => !Number.isNaN(mask));
  if (added.length === 0) return attrs;
  const all = [...new Set([...listedMasks(attrs.missing_value, dtype), ...added])];
  return { ...attrs, missing_value: all.length === 1 ? all[0] : all };
}

function isSameElement(mask: Scalar, fillValue: unknown, dtype: DataType): boolean {
  const fill = fillValue === null ? undefined : toElement(fillValue, dtype, {});
  return fill !== undefined && sameBytes(elementBytes(dtype, mask), elementBytes(dtype, fill));
}

/** `attrs` are those of a variable, with its mask as `_FillValue` in any spelling. */
export function placeMask(attrs: Attributes, target: MaskTarget): PlacedMask {
  const { dtype, zarrFormat, fillValue } = target;
  const listed = listedMasks(attrs._FillValue, dtype);
  const masks = listed.flatMap((given) => {
    const element = toElement(given, dtype, attrs);
    return element === undefined ? [] : [element];
  });
  const unmasked = omitAttributes(attrs, ["_FillValue"]);
  if (masks.length === 0) {
    // It masks nothing. It stays as a remark, unless it would keep xarray from opening the array.
    const [only] = listed;
    const isOrdinaryNumber = Number.isFinite(only) || typeof only === "bigint";
    const stays = listed.length === 1 && isOrdinaryNumber && (zarrFormat === 2 || isNumeric(dtype));
    return { mask: undefined, attrs: stays && canBeMasked(dtype) ? attrs : unmasked };
  }

  const [mask, ...others] = masks;
  const spelling = zarrFormat === 3 ? v3Spelling(mask, dtype) : undefined;
  const isFillValue =
    zarrFormat === 2 && (fillValue === undefined || isSameElement(mask, fillValue, dtype));
  const placed = spelling === undefined ? unmasked : { ...attrs, _FillValue: spelling };
  const unplaced = isFillValue || spelling !== undefined ? others : masks;
  if (isNumeric(dtype) || isText(dtype) || dtype.kind === "bool") {
    return { mask, attrs: withMissingValues(placed, unplaced, dtype) };
  }
  if (unplaced.length === 0) return { mask, attrs: placed };
  const warning =
    `xarray will not mask ${show(unplaced[0])} as it does in the source, ` +
    `since this Zarr v${zarrFormat} array of ${dtype.name} has no place for that`;
  return { mask, attrs: placed, warning };
}
