// What a variable's stored numbers stand for, whether or not reading it applies all of that.
import { formatTimes } from "../core/cf.js";
import { modelOf } from "../model/array-model.js";
import {
  isNumeric,
  kindOfTime,
  nativeTimeAttributes,
  PACKING_ATTRIBUTES,
  pickAttributes,
  TIME_ATTRIBUTES,
} from "../model/cf-attributes.js";
import { compile } from "../model/compile.js";
import type { DataType } from "../model/dtype.js";
import { decoded } from "../model/expression.js";
import { readAll } from "../ops/read.js";
import type { Attributes } from "../storage/node.js";
import type { VariableData } from "./dataset-data.js";

export interface Times {
  /** Milliseconds since 1970 in their own calendar. */
  values: Float64Array;
  calendar: string;
  /** Whether that is a calendar of real dates, rather than a model's. */
  areRealDates: boolean;
}

/** The data type of the arrays beneath. */
export async function storedDtypeOf(
  variable: VariableData,
  signal?: AbortSignal,
): Promise<DataType> {
  const { sources } = await compile(variable.expression, { signal });
  return modelOf(sources[0].node).dtype;
}

/** All the CF attributes: those that were left in `attrs`, and those that are applied. */
export function conventionsOf(
  { attrs, encoding }: Pick<VariableData, "attrs" | "encoding">,
  stored: DataType,
): Attributes {
  const unapplied = pickAttributes(attrs, [...PACKING_ATTRIBUTES, ...TIME_ATTRIBUTES]);
  return { ...unapplied, ...encoding, ...nativeTimeAttributes(stored) };
}

/** Undefined if the variable does not hold times. */
export async function timesOf(
  variable: VariableData,
  signal?: AbortSignal,
): Promise<Times | undefined> {
  const stored = await storedDtypeOf(variable, signal);
  const conventions = conventionsOf(variable, stored);
  const kind = isNumeric(stored) ? kindOfTime(conventions) : undefined;
  if (!kind) return undefined;
  const values = await readAll(decoded(variable.expression, conventions), { signal });
  return {
    values: values as Float64Array,
    calendar: String(conventions.calendar ?? ""),
    areRealDates: kind === "real",
  };
}

/** The times as ISO text in their own calendar. */
export async function datesOf(
  variable: VariableData,
  signal?: AbortSignal,
): Promise<string[] | undefined> {
  const times = await timesOf(variable, signal);
  return times && formatTimes(times.values, times.calendar);
}
