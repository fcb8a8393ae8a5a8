// A variable's times and 64-bit integers, without the rounding that reading them as floats brings.
import { ExactKeys, formatTimes } from "../core/labels.js";
import { calendarOf, isDuration, isNumeric, isPacked, kindOfTime } from "../model/cf-attributes.js";
import { cfCodingOf } from "../model/cf-coding.js";
import { type DataType, NOT_A_TIME } from "../model/dtype.js";
import { recoded } from "../model/expression.js";
import { readAll } from "../ops/read.js";
import type { Attributes } from "../storage/node.js";
import { conventionsOf } from "./conventions.js";
import type { VariableData } from "./dataset-data.js";

export interface Times {
  /** The time since 1970 in their own calendar. */
  keys: ExactKeys;
  /** It is 1, unless they are stored in units that are finer than a nanosecond. */
  keysPerNanosecond: bigint;
  calendar: string;
  /** Whether that is a calendar of real dates, rather than a model's. */
  areRealDates: boolean;
}

export const NANOSECONDS_PER_UNIT: Record<string, bigint> = {
  W: 604_800_000_000_000n,
  D: 86_400_000_000_000n,
  h: 3_600_000_000_000n,
  m: 60_000_000_000n,
  s: 1_000_000_000n,
  ms: 1_000_000n,
  us: 1000n,
  ns: 1n,
};
const UNITS_PER_NANOSECOND: Record<string, bigint> = {
  ps: 1000n,
  fs: 1_000_000n,
  as: 1_000_000_000n,
};
const MONTHS_PER_UNIT: Record<string, bigint> = { Y: 12n, M: 1n };

/** Each array beneath is decoded by the attributes that `conventionsFor` gives for it. */
async function readKeys(
  { expression }: VariableData,
  conventionsFor: (stored: DataType, encoding: Attributes) => Attributes,
  signal?: AbortSignal,
): Promise<ExactKeys> {
  const asKeys = recoded(expression, (stored, encoding) => ({
    from: cfCodingOf(stored, conventionsFor(stored, encoding)),
    dtypeJson: JSON.stringify(ExactKeys.DTYPE),
    subject: "decoding",
  }));
  return new ExactKeys((await readAll(asKeys, { raw: true, signal })) as Uint8Array);
}

/** The values of a variable of integers that may have a mask, or the counts of NumPy's times. */
export function integersOf(variable: VariableData, signal?: AbortSignal): Promise<ExactKeys> {
  const conventionsFor = (stored: DataType, encoding: Attributes): Attributes =>
    stored.unit ? { _FillValue: NOT_A_TIME } : encoding;
  return readKeys(variable, conventionsFor, signal);
}

/** Whether `get` gives floats for 64-bit integers, which may round them. */
export function hasMaskedLargeIntegers({ dtype, storedDtype, encoding }: VariableData): boolean {
  const isLargeInteger = storedDtype.size === 8 && storedDtype.kind !== "float";
  return dtype.kind === "float" && isLargeInteger && !isPacked(encoding);
}

/** Undefined unless a mask has made floats of 64-bit integers. Those that it hides are null. */
export async function largeIntegersOf(
  variable: VariableData,
  signal?: AbortSignal,
): Promise<(bigint | null)[] | undefined> {
  const { storedDtype, isComputed, isMixed } = variable;
  if (!hasMaskedLargeIntegers(variable) || isComputed || isMixed) return undefined;
  if (kindOfTime(conventionsOf(variable, storedDtype))) return undefined;
  const integers = await integersOf(variable, signal);
  return integers.toArray().map((integer) => integer ?? null);
}

/** The instant at which a month starts. Undefined beyond the range of a Date. */
function startOfMonth(monthsSince1970: bigint): bigint | undefined {
  const milliseconds = Date.UTC(1970, Number(monthsSince1970));
  return Number.isNaN(milliseconds) ? undefined : BigInt(milliseconds) * NANOSECONDS_PER_UNIT.ms;
}

/** For a datetime64 whose unit CF has no name for, such as months or tens of seconds. */
async function numpyTimesOf(
  variable: VariableData,
  { unit = "", scaleFactor = 1 }: DataType,
  signal?: AbortSignal,
): Promise<Times | undefined> {
  const months = MONTHS_PER_UNIT[unit];
  const length = unit in UNITS_PER_NANOSECOND ? 1n : NANOSECONDS_PER_UNIT[unit];
  if (!months && !length) return undefined;
  const step = BigInt(scaleFactor) * (months ?? length);
  const counts = await integersOf(variable, signal);
  return {
    keys: counts.map((count) => (months ? startOfMonth(count * step) : count * step)),
    keysPerNanosecond: UNITS_PER_NANOSECOND[unit] ?? 1n,
    calendar: "proleptic_gregorian",
    areRealDates: true,
  };
}

/** Undefined if the variable does not hold times. */
export async function timesOf(
  variable: VariableData,
  signal?: AbortSignal,
): Promise<Times | undefined> {
  const stored = variable.storedDtype;
  if (!isNumeric(stored)) {
    return stored.kind === "datetime" ? numpyTimesOf(variable, stored, signal) : undefined;
  }
  const conventions = conventionsOf(variable, stored);
  const kind = kindOfTime(conventions);
  if (!kind) return undefined;
  const conventionsFor = (dtype: DataType, encoding: Attributes): Attributes =>
    conventionsOf({ attrs: variable.attrs, encoding }, dtype);
  return {
    keys: await readKeys(variable, conventionsFor, signal),
    keysPerNanosecond: 1n,
    calendar: calendarOf(conventions),
    areRealDates: kind === "real",
  };
}

/** Lengths of time in nanoseconds. Undefined if the variable does not hold any. */
export async function durationsOf(
  variable: VariableData,
  signal?: AbortSignal,
): Promise<ExactKeys | undefined> {
  const { kind, unit = "", scaleFactor = 1 } = variable.storedDtype;
  if (kind === "timedelta" && unit in NANOSECONDS_PER_UNIT) {
    const step = NANOSECONDS_PER_UNIT[unit] * BigInt(scaleFactor);
    return (await integersOf(variable, signal)).map((count) => count * step);
  }
  if (!isNumeric(variable.storedDtype) || !isDuration(variable.attrs)) return undefined;
  // A duration counts the same nanoseconds as the time that long after 1970.
  const asTimes = { units: `${variable.attrs.units} since 1970-01-01`, calendar: "" };
  const conventionsFor = (dtype: DataType, encoding: Attributes): Attributes => ({
    ...conventionsOf({ attrs: variable.attrs, encoding }, dtype),
    ...asTimes,
  });
  return readKeys(variable, conventionsFor, signal);
}

/** ISO text for each of the times, rounded down to the nanosecond. */
export function textOfTimes({ keys, keysPerNanosecond, calendar }: Times): string[] {
  const instantOf = (key: bigint): bigint =>
    (key < 0n ? key - keysPerNanosecond + 1n : key) / keysPerNanosecond;
  return formatTimes(keysPerNanosecond === 1n ? keys : keys.map(instantOf), calendar);
}

/** The decimals of a second that text is precise to: 0, 3, 6 or 9. For a bare date it is -1. */
function precisionOf(text: string): number {
  if (!text.includes("T") || text === "NaT") return -1;
  const [, fraction = ""] = text.split(".");
  return 3 * Math.ceil(fraction.length / 3);
}

/** The same time, to at least this precision. */
function withPrecision(text: string, precision: number): string {
  if (text === "NaT" || precisionOf(text) >= precision) return text;
  const [whole, fraction = ""] = (text.includes("T") ? text : `${text}T00:00:00`).split(".");
  return precision === 0 ? whole : `${whole}.${fraction.padEnd(precision, "0")}`;
}

/**
 * The times as ISO text in their own calendar. Each is as precise as the most precise, since a bare
 * date among hours would stand for all of its day.
 */
export async function datesOf(
  variable: VariableData,
  signal?: AbortSignal,
): Promise<string[] | undefined> {
  const times = await timesOf(variable, signal);
  if (!times) return undefined;
  const texts = textOfTimes(times);
  const precision = texts.reduce((most, text) => Math.max(most, precisionOf(text)), -1);
  return texts.map((text) => withPrecision(text, precision));
}
