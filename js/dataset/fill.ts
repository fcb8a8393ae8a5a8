// A saved variable's fill value and mask. In v2 they are one thing. In v3 the mask is the attribute `_FillValue`.
import { type DataType, isList, type Scalar } from "../array/dtype.js";
import { show, ZarrError } from "../base/errors.js";
import type { Attributes } from "../hierarchy/node.js";
import { toBase64, toNumber } from "./coding.js";

export interface Filling {
  dtype: DataType;
  zarrFormat: 2 | 3;
  /** The source's own fill value, if the saved variable holds the same elements. */
  source?: { zarrFormat: 2 | 3; fillValue: Scalar | null };
}

/** An undefined `fillValue` keeps the source's. */
export interface Fill {
  fillValue: Scalar | null | undefined;
  _FillValue?: unknown;
}

/** As the stored type holds it: with `_Unsigned` it may be given in the other sign. */
function maskOf(cf: Attributes, dtype: DataType): number | bigint | undefined {
  const mask = cf._FillValue === undefined ? undefined : toNumber(cf._FillValue, "_FillValue");
  if (mask === undefined || dtype.kind === "float") return mask === undefined ? mask : Number(mask);
  if (Number.isNaN(mask)) return undefined;
  if (typeof mask === "number" && !Number.isInteger(mask))
    throw new ZarrError(
      "INVALID_VALUE",
      `the fill value ${show(mask)} does not fit in ${dtype.name}`,
    );
  if (cf._Unsigned === undefined) return mask;
  return BigInt[dtype.kind === "int" ? "asIntN" : "asUintN"](
    8 * (dtype.size as number),
    BigInt(mask),
  );
}

/** For integers and floats. `blank` is what an element that was never written should be, without a mask. */
export function numericFill(
  { dtype, zarrFormat, source }: Filling,
  cf: Attributes,
  blank: Scalar | undefined,
): Fill {
  const mask = maskOf(cf, dtype);
  // Keeping it lets absent chunks stay absent, and stored ones be copied as they are.
  const keeps =
    source?.zarrFormat === zarrFormat && (zarrFormat === 3 || source.fillValue === null);
  if (zarrFormat === 2)
    return {
      fillValue: keeps ? undefined : (mask ?? (dtype.kind === "float" ? Number.NaN : null)),
    };
  return {
    fillValue: keeps ? undefined : (mask ?? blank),
    _FillValue: dtype.kind === "float" && mask !== undefined ? toBase64(mask as number) : mask,
  };
}

/** For the other types, which this library does not mask but xarray does. It cannot open a v2 record that has one. */
export function otherFill(
  { dtype, zarrFormat, source }: Filling,
  attribute: unknown,
  given: Scalar | null | undefined,
): Fill {
  const { kind, name } = dtype;
  const isText = name === "string" || name === "fixed_length_utf32";
  const spelled =
    kind === "complex" && isList(attribute)
      ? Array.from(attribute, (part) => Number(toNumber(part, "_FillValue")))
      : attribute;
  const mask =
    (source?.zarrFormat === 2 ? source.fillValue : (kind === "complex" || isText) && spelled) ||
    null;
  if (zarrFormat === 2)
    return {
      fillValue: given !== undefined ? given : kind === "struct" ? null : (mask as Scalar | null),
    };
  const written =
    kind === "complex" && mask
      ? (mask as number[]).map(toBase64)
      : isText || kind === "bool"
        ? mask
        : null;
  return { fillValue: given, _FillValue: written ?? attribute };
}
