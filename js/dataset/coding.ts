// A variable's CF attributes, and the recipes by which src/cf/coding.rs applies them.
import {
  bytesOf,
  type DataType,
  isList,
  isNarrowFloat,
  type TypedArrayClass,
  typedArrayClass,
} from "../array/dtype.js";
import { concatBytes } from "../base/bytes.js";
import { show, ZarrError } from "../base/errors.js";
import type { Attributes } from "../hierarchy/node.js";
import type { Views } from "../view/views-core.js";

export const PACKING = ["_FillValue", "missing_value", "scale_factor", "add_offset", "_Unsigned"];
export const TIMING = ["units", "calendar"];

/** See `Recipe` in src/wasm/cf.rs. */
export interface Recipe {
  kind: "int" | "uint" | "float";
  size: number;
  missing: Uint8Array;
  scale: number;
  offset: number;
  /** Only for times. */
  units?: string;
  calendar: string;
}

const FLOAT32: DataType = { name: "float32", kind: "float", size: 4 };
const FLOAT64: DataType = { name: "float64", kind: "float", size: 8 };
export const EPOCH_MILLISECONDS = {
  units: "milliseconds since 1970-01-01",
  calendar: "proleptic_gregorian",
};
const NUMPY_UNITS: Attributes = {
  W: "weeks",
  D: "days",
  h: "hours",
  m: "minutes",
  s: "seconds",
  ms: "milliseconds",
  us: "microseconds",
  ns: "nanoseconds",
};

export function only(attrs: Attributes, names: readonly string[], kept = true): Attributes {
  return Object.fromEntries(
    Object.entries(attrs).filter(
      ([name, value]) => names.includes(name) === kept && value !== undefined,
    ),
  );
}

/** CF's spelling of a datetime64's unit, where it has one. */
export function nativeTiming({ kind, unit = "", scaleFactor }: DataType): Attributes | undefined {
  if (kind !== "datetime" || scaleFactor !== 1 || !NUMPY_UNITS[unit]) return undefined;
  return { ...EPOCH_MILLISECONDS, units: `${NUMPY_UNITS[unit]} since 1970-01-01` };
}

export function isNumeric(dtype: DataType): boolean {
  return ["int", "uint", "float"].includes(dtype.kind) || nativeTiming(dtype) !== undefined;
}

/** Whether the attributes make the numbers real dates (true), dates of another calendar (false), or neither. */
export function isRealTime(
  views: Views,
  { units, calendar = "" }: Attributes,
): boolean | undefined {
  return typeof units === "string"
    ? views.call((wasm) => wasm.isRealTime(units, String(calendar)))
    : undefined;
}

/** A number in any of the spellings that attributes have. xarray's v3 floats are the base64 of a float64. */
export function toNumber(given: unknown, what: string): number | bigint {
  const value = isList(given) && given.length === 1 ? given[0] : given;
  if (typeof value === "number" || typeof value === "bigint") return value;
  if (typeof value === "string" && /^[\w+/]{11}=$/.test(value))
    return new Float64Array(Uint8Array.from(atob(value), (char) => char.charCodeAt(0)).buffer)[0];
  const parsed =
    typeof value === "string" && value.trim()
      ? Number(value.replace(/inf$/i, "Infinity"))
      : Number.NaN;
  if (!Number.isNaN(parsed) || /^nan$/i.test(String(value))) return parsed;
  throw new ZarrError("INVALID_METADATA", `${what} must be a number, not ${show(given)}`);
}

export function toBase64(value: number): string {
  return btoa(String.fromCharCode(...bytesOf(Float64Array.of(value))));
}

/** The bytes that a stored element equal to `value` has, or undefined if there can be none. */
function asStored(
  value: number | bigint,
  kind: Recipe["kind"],
  size: number,
  eitherSign: boolean,
): Uint8Array | undefined {
  const element = new (typedArrayClass({ kind, size } as DataType) as TypedArrayClass)(1);
  if (kind === "float") element[0] = Number(value);
  else if (typeof value === "number" && !Number.isInteger(value)) return undefined;
  else {
    const [whole, bits] = [BigInt(value), 8 * size];
    const [signed, unsigned] = [
      BigInt.asIntN(bits, whole) === whole,
      BigInt.asUintN(bits, whole) === whole,
    ];
    if (!(eitherSign ? signed || unsigned : kind === "int" ? signed : unsigned)) return undefined;
    element[0] = size === 8 ? whole : Number(whole);
  }
  return Number.isNaN(element[0]) ? undefined : bytesOf(element);
}

/** For a numeric type. Narrow floats are taken as the float32 that they are read as. */
export function recipeOf(views: Views, stored: DataType, given: Attributes): Recipe {
  const cf = { ...given, ...nativeTiming(stored) };
  const sign =
    cf._Unsigned === undefined
      ? undefined
      : String(cf._Unsigned).toLowerCase() === "true"
        ? "uint"
        : "int";
  const kind =
    stored.kind === "float" ? "float" : (sign ?? (stored.kind === "uint" ? "uint" : "int"));
  const size = isNarrowFloat(stored) ? 4 : (stored.size as number);
  const missing = ["_FillValue", "missing_value"].flatMap((name) =>
    Array.from(isList(cf[name]) ? cf[name] : [cf[name]]).flatMap((value) =>
      value === undefined || value === null
        ? []
        : (asStored(toNumber(value, name), kind, size, sign !== undefined) ?? []),
    ),
  );
  const [scale, offset] = ["scale_factor", "add_offset"].map((name, at) =>
    Number(toNumber(cf[name] ?? 1 - at, name)),
  );
  const units = isRealTime(views, cf) === undefined ? undefined : (cf.units as string);
  return {
    kind,
    size,
    missing: concatBytes(missing),
    scale,
    offset,
    units,
    calendar: String(cf.calendar ?? ""),
  };
}

/** The type that xarray decodes to. */
export function decodedType(stored: DataType, encoding: Attributes, recipe: Recipe): DataType {
  const { kind, size, missing, units } = recipe;
  if (encoding.dtype === "bool") return { name: "bool", kind: "bool", size: 1 };
  if (units || (encoding.scale_factor ?? encoding.add_offset) !== undefined) return FLOAT64;
  if (missing.length > 0) return size <= (kind === "float" ? 4 : 2) ? FLOAT32 : FLOAT64;
  return kind === "float" ? stored : ({ name: `${kind}${8 * size}`, kind, size } as DataType);
}

/** Passes elements through `step` a slab at a time, so that wasm holds little. */
export function inSlabs(
  from: Uint8Array,
  size: number,
  into: Uint8Array,
  step: (slab: Uint8Array) => Uint8Array,
): Uint8Array {
  for (let [read, written] = [0, 0]; read < from.length; read += size << 15) {
    const made = step(from.subarray(read, read + (size << 15)));
    into.set(made, written);
    written += made.length;
  }
  return into;
}
