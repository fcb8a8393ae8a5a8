// From a variable's CF attributes to the coding by which the core decodes it: src/cf/coding.rs.
import { bytesOf } from "../base/bytes.js";
import { describeDtype } from "../core/metadata.js";
import type { CfCoding, ConversionSpec } from "../core/types.js";
import type { Attributes } from "../storage/node.js";
import {
  attributeNumber,
  calendarOf,
  isNumeric,
  isPacked,
  kindOfTime,
  nativeTimeAttributes,
} from "./cf-attributes.js";
import {
  type DataType,
  isList,
  isNarrowFloat,
  type TypedArrayClass,
  typedArrayClass,
} from "./dtype.js";

type NumberType = Pick<CfCoding, "kind" | "size">;

function fitsInteger(
  whole: bigint,
  { kind, size }: NumberType,
  allowsEitherSign: boolean,
): boolean {
  const fitsSigned = BigInt.asIntN(8 * size, whole) === whole;
  const fitsUnsigned = BigInt.asUintN(8 * size, whole) === whole;
  if (allowsEitherSign) return fitsSigned || fitsUnsigned;
  return kind === "int" ? fitsSigned : fitsUnsigned;
}

/** The bytes of the stored element that equals `value`, or none if there can be no such element. */
function storedBytesOf(
  value: number | bigint,
  type: NumberType,
  { allowsEitherSign }: { allowsEitherSign: boolean },
): number[] {
  const View = typedArrayClass(type as DataType) as TypedArrayClass;
  const element = new View(1);
  if (type.kind === "float") {
    // NaN is always missing, and equals nothing.
    if (Number.isNaN(value)) return [];
    element[0] = Number(value);
  } else {
    if (typeof value === "number" && !Number.isInteger(value)) return [];
    if (!fitsInteger(BigInt(value), type, allowsEitherSign)) return [];
    element[0] = type.size === 8 ? BigInt(value) : Number(value);
  }
  return Array.from(bytesOf(element));
}

/** Narrow floats are taken as the float32 that they are read as. */
function numberTypeOf(stored: DataType, { _Unsigned }: Attributes): NumberType {
  const size = isNarrowFloat(stored) ? 4 : (stored.size as number);
  if (stored.kind === "float") return { kind: "float", size };
  const isUnsigned =
    _Unsigned === undefined ? stored.kind === "uint" : String(_Unsigned).toLowerCase() === "true";
  return { kind: isUnsigned ? "uint" : "int", size };
}

/** For a numeric type. */
export function cfCodingOf(stored: DataType, given: Attributes): CfCoding {
  const attrs = { ...given, ...nativeTimeAttributes(stored) };
  const type = numberTypeOf(stored, attrs);
  const allowsEitherSign = attrs._Unsigned !== undefined;
  const missing: number[] = [];
  for (const name of ["_FillValue", "missing_value"]) {
    const values = isList(attrs[name]) ? Array.from(attrs[name]) : [attrs[name]];
    for (const value of values) {
      if (value === undefined || value === null) continue;
      missing.push(...storedBytesOf(attributeNumber(value, name), type, { allowsEitherSign }));
    }
  }
  const numberText = (name: string, usual: number): string =>
    String(Number(attributeNumber(attrs[name] ?? usual, name)));
  return {
    ...type,
    missing,
    scale: numberText("scale_factor", 1),
    offset: numberText("add_offset", 0),
    units: kindOfTime(attrs) ? (attrs.units as string) : undefined,
    calendar: calendarOf(attrs),
  };
}

function decodedTypeName(stored: DataType, encoding: Attributes, coding: CfCoding): string {
  const { kind, size, missing, units } = coding;
  if (encoding.dtype === "bool") return "bool";
  if (units || isPacked(encoding)) return "float64";
  if (missing.length > 0) {
    const fitsFloat32 = size <= (kind === "float" ? 4 : 2);
    return fitsFloat32 ? "float32" : "float64";
  }
  return kind === "float" ? stored.name : `${kind}${8 * size}`;
}

/** The type that xarray decodes a numeric type to. */
export function decodedDtype(stored: DataType, encoding: Attributes): DataType {
  return describeDtype(decodedTypeName(stored, encoding, cfCodingOf(stored, encoding)), 3);
}

/** How the core decodes by these attributes, or undefined if the stored elements are the values. */
export function decodingOf(stored: DataType, encoding: Attributes): ConversionSpec | undefined {
  if (Object.keys(encoding).length === 0 || !isNumeric(stored)) return undefined;
  const from = cfCodingOf(stored, encoding);
  const name = decodedTypeName(stored, encoding, from);
  const changesValues =
    from.missing.length > 0 || from.units || from.scale !== "1" || from.offset !== "0";
  if (name === stored.name && !changesValues) return undefined;
  return { from, dtypeJson: JSON.stringify(name), subject: "decoding" };
}
