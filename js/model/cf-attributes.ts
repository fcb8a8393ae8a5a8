// The attributes by which the CF conventions say what a variable's stored numbers stand for.
import { fromBase64 } from "../base/bytes.js";
import { show, ZarrError } from "../base/errors.js";
import { areRealDates } from "../core/cf.js";
import type { Attributes } from "../storage/node.js";
import { type DataType, isList } from "./dtype.js";

export const PACKING_ATTRIBUTES: readonly string[] = [
  "_FillValue",
  "missing_value",
  "scale_factor",
  "add_offset",
  "_Unsigned",
];
export const TIME_ATTRIBUTES: readonly string[] = [
  "units",
  "calendar",
  "month_lengths",
  "leap_year",
];

const CALENDARS_BY_MONTH_LENGTHS = new Map([
  ["31,28,31,30,31,30,31,31,30,31,30,31", "noleap"],
  ["31,29,31,30,31,30,31,31,30,31,30,31", "all_leap"],
  ["30,30,30,30,30,30,30,30,30,30,30,30", "360_day"],
]);

/** The units in which JavaScript counts time. */
export const EPOCH_MILLISECONDS = {
  units: "milliseconds since 1970-01-01",
  calendar: "proleptic_gregorian",
};

const CF_NAMES_OF_NUMPY_UNITS: Record<string, string> = {
  W: "weeks",
  D: "days",
  h: "hours",
  m: "minutes",
  s: "seconds",
  ms: "milliseconds",
  us: "microseconds",
  ns: "nanoseconds",
};

/** xarray writes a float in a v3 attribute as the base64 of a float64. */
const BASE64_FLOAT = /^[\w+/]{11}=$/;

function filterAttributes(attrs: Attributes, keep: (name: string) => boolean): Attributes {
  const entries = Object.entries(attrs);
  return Object.fromEntries(entries.filter(([name, value]) => keep(name) && value !== undefined));
}

/** Those with these names that are not undefined. */
export function pickAttributes(attrs: Attributes, names: readonly string[]): Attributes {
  return filterAttributes(attrs, (name) => names.includes(name));
}

/** Those with other names that are not undefined. */
export function omitAttributes(attrs: Attributes, names: readonly string[]): Attributes {
  return filterAttributes(attrs, (name) => !names.includes(name));
}

/** CF's spelling of the unit of a datetime64, where it has one. */
export function nativeTimeAttributes(dtype: DataType): Attributes | undefined {
  const unit = CF_NAMES_OF_NUMPY_UNITS[dtype.unit ?? ""];
  if (dtype.kind !== "datetime" || dtype.scaleFactor !== 1 || !unit) return undefined;
  return { ...EPOCH_MILLISECONDS, units: `${unit} since 1970-01-01` };
}

/** Whether CF's attributes can apply to the type. */
export function isNumeric(dtype: DataType): boolean {
  const isNumber = dtype.kind === "int" || dtype.kind === "uint" || dtype.kind === "float";
  return isNumber || nativeTimeAttributes(dtype) !== undefined;
}

/**
 * The name of the calendar. One that the attributes spell out month by month has the name of the
 * calendar that it equals, or else a name that the core does not know.
 */
export function calendarOf({ calendar = "", month_lengths, leap_year }: Attributes): string {
  if (leap_year !== undefined) return "user-defined";
  if (month_lengths === undefined) return String(calendar);
  return CALENDARS_BY_MONTH_LENGTHS.get(String(month_lengths)) ?? "user-defined";
}

/** Whether the attributes make numbers real dates, dates of a model's calendar, or no times. */
export function kindOfTime(attrs: Attributes): "real" | "model" | undefined {
  const { units } = attrs;
  const areReal = typeof units === "string" ? areRealDates(units, calendarOf(attrs)) : undefined;
  if (areReal === undefined) return undefined;
  return areReal ? "real" : "model";
}

/** Whether the attributes make numbers lengths of time, as `units: "hours"` does. */
export function isDuration({ units }: Attributes): boolean {
  // "W" and "S" are watts and siemens, though a unit of time may be in capitals.
  if (typeof units !== "string" || units === "W" || units === "S") return false;
  return kindOfTime({ units: `${units} since 1970-01-01` }) !== undefined;
}

/** A number in any of the spellings that attributes have. `what` names it in the error. */
export function attributeNumber(given: unknown, what: string): number | bigint {
  const value = isList(given) && given.length === 1 ? given[0] : given;
  if (typeof value === "number" || typeof value === "bigint") return value;
  if (typeof value === "string") {
    if (BASE64_FLOAT.test(value)) return new Float64Array(fromBase64(value).buffer)[0];
    if (/^nan$/i.test(value)) return Number.NaN;
    const number = Number(value.replace(/inf$/i, "Infinity"));
    if (value.trim() !== "" && !Number.isNaN(number)) return number;
  }
  throw new ZarrError("INVALID_METADATA", `${what} must be a number, not ${show(given)}`);
}

/** Whether these CF attributes give a scale or an offset. */
export function isPacked(conventions: Attributes): boolean {
  return (conventions.scale_factor ?? conventions.add_offset) !== undefined;
}
