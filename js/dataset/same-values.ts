// Compares the values of two variables, however each is stored.

import { sameBytes } from "../base/bytes.js";
import { show } from "../base/errors.js";
import { isA } from "../base/realms.js";
import { StructArray } from "../model/data.js";
import type { Expression } from "../model/expression.js";
import { readAll } from "../ops/read.js";
import { remembered } from "../ops/remembered.js";
import type { VariableData } from "./dataset-data.js";
import {
  durationsOf,
  hasMaskedLargeIntegers,
  integersOf,
  textOfTimes,
  timesOf,
} from "./exact-values.js";

interface Values {
  /** What they are, for a message. Values of different kinds are never equal. */
  kind: string;
  items: ArrayLike<unknown>;
}

/** The first of a thousand files is compared with all the others, and is read only once. */
const readers = new WeakMap<Expression, (signal?: AbortSignal) => Promise<Values>>();

async function readValues(variable: VariableData, signal?: AbortSignal): Promise<Values> {
  const times = await timesOf(variable, signal);
  if (times) {
    // Real dates are shown in one calendar, so that the same instant has the same text.
    const calendar = times.areRealDates ? "proleptic_gregorian" : times.calendar;
    const kind = times.areRealDates ? "dates" : "dates of a model's calendar";
    return { kind, items: textOfTimes({ ...times, calendar }) };
  }
  const durations = await durationsOf(variable, signal);
  if (durations) return { kind: "durations", items: durations.toArray() };
  if (hasMaskedLargeIntegers(variable)) {
    return { kind: "values", items: (await integersOf(variable, signal)).toArray() };
  }
  const data = await readAll(variable.expression, { signal });
  return { kind: "values", items: data instanceof StructArray ? data.bytes : data };
}

function valuesOf(variable: VariableData, signal?: AbortSignal): Promise<Values> {
  const { expression } = variable;
  const read =
    readers.get(expression) ?? remembered([expression], (own) => readValues(variable, own));
  readers.set(expression, read);
  return read(signal);
}

function isMissing(item: unknown): boolean {
  return item === undefined || Number.isNaN(item);
}

/** `round` is applied to two floats. */
function sameItem(a: unknown, b: unknown, round: (value: number) => number): boolean {
  if (isMissing(a) || isMissing(b)) return isMissing(a) && isMissing(b);
  if (isA(a, "Uint8Array")) return isA(b, "Uint8Array") && sameBytes(a, b);
  if (typeof a === "number" && typeof b === "number") return round(a) === round(b);
  if (typeof a === "string" || typeof b === "string") return a === b;
  // This compares a bigint with a number exactly.
  return (a as bigint) <= (b as bigint) && (a as bigint) >= (b as bigint);
}

/** Says how two variables of one shape differ, or gives undefined if they do not. */
export async function describeDifference(
  a: VariableData,
  b: VariableData,
  signal?: AbortSignal,
): Promise<string | undefined> {
  const first = await valuesOf(a, signal);
  const second = await valuesOf(b, signal);
  if (first.kind !== second.kind) return `one holds ${first.kind}, and the other ${second.kind}`;
  // 48.1 is the same label whether it was stored as a float32 or as a float64.
  const areFloats = a.storedDtype.kind === "float" && b.storedDtype.kind === "float";
  const isEitherNarrow = a.dtype.name !== "float64" || b.dtype.name !== "float64";
  const round = areFloats && isEitherNarrow ? Math.fround : Number;
  for (let index = 0; index < first.items.length; index++) {
    const items = [first.items[index], second.items[index]];
    if (sameItem(items[0], items[1], round)) continue;
    return `its element ${index} is ${show(items[0])} in one, and ${show(items[1])} in the other`;
  }
  return undefined;
}

/** Each of the labels, with its position among others, or -1 where they lack it. */
export async function positionsAmong(
  labels: VariableData,
  others: VariableData,
  signal?: AbortSignal,
): Promise<{ label: unknown; position: number }[]> {
  const { items } = await valuesOf(others, signal);
  const positions = new Map(Array.from(items, (item, position) => [String(item), position]));
  return Array.from((await valuesOf(labels, signal)).items, (label) => ({
    label,
    position: positions.get(String(label)) ?? -1,
  }));
}
