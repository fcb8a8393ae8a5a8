// Times that have no stored units yet: ISO text, and those of files that each have their own.
import { show, withContext } from "../../base/errors.js";
import { ExactKeys, formatTimes, parsePeriod } from "../../core/labels.js";
import { describeDtype } from "../../core/metadata.js";
import { calendarOf, omitAttributes, TIME_ATTRIBUTES } from "../../model/cf-attributes.js";
import { NOT_A_TIME } from "../../model/dtype.js";
import type { Axis } from "../../model/expression.js";
import { readAll } from "../../ops/read.js";
import type { Attributes } from "../../storage/node.js";
import type { VariableData } from "../dataset-data.js";
import { NANOSECONDS_PER_UNIT, timesOf } from "../exact-values.js";
import { inMemory } from "../in-memory.js";
import { withDecoding } from "../variables.js";

/** From the coarsest, with NumPy's code for each. */
const UNITS = [
  ["days", "D"],
  ["hours", "h"],
  ["minutes", "m"],
  ["seconds", "s"],
  ["milliseconds", "ms"],
  ["microseconds", "us"],
  ["nanoseconds", "ns"],
];

/** The coarsest units in which all the instants are whole numbers, counted from the first day. */
function unitsHolding(instants: bigint[], calendar: string) {
  const [first = 0n] = instants;
  const day = NANOSECONDS_PER_UNIT.D;
  const epoch = first - (((first % day) + day) % day);
  const [name, code] = UNITS.find(([, unit]) =>
    instants.every((instant) => instant % NANOSECONDS_PER_UNIT[unit] === 0n),
  ) as string[];
  const [date] = formatTimes(ExactKeys.from([epoch]), calendar);
  return { units: `${name} since ${date}`, epoch, step: NANOSECONDS_PER_UNIT[code] };
}

/** Times of several encodings get units that hold them all. Any other variable stays as it is. */
export async function withJointUnits(
  variable: VariableData,
  signal?: AbortSignal,
): Promise<VariableData> {
  const { isMixed, storedDtype, encoding } = variable;
  const needsUnits = isMixed && storedDtype.name === "int64" && encoding.units !== undefined;
  const times = needsUnits ? await timesOf(variable, signal) : undefined;
  if (!times) return variable;
  const instants = times.keys.toArray().filter((key) => key !== undefined);
  const { units } = unitsHolding(instants, times.calendar);
  return { ...variable, encoding: { units, calendar: times.calendar } };
}

/** A variable of these instants, in the coarsest units that hold them. `name` is for errors. */
export async function timesVariable(
  name: string,
  instants: (bigint | undefined)[],
  { calendar: given, axes }: { calendar: string; axes: Axis[] },
): Promise<VariableData> {
  const calendar = given || "standard";
  const known = instants.filter((instant) => instant !== undefined);
  const { units, epoch, step } = unitsHolding(known, calendar);
  const counts = instants.map((instant) =>
    instant === undefined ? NOT_A_TIME : (instant - epoch) / step,
  );
  const dtype = describeDtype("int64", 3);
  const values = { shape: axes.map(({ length }) => length), dtype, data: counts };
  const expression = { ...(await inMemory(name, values)), axes };
  const stored = { expression, dtype, storedDtype: dtype, isCoord: false, isComputed: true };
  return withDecoding({ ...stored, attrs: { units, calendar }, encoding: {} });
}

/** A variable of ISO text as times. `conventions` name the calendar. `name` is for errors. */
export async function withTextAsTimes(
  name: string,
  variable: VariableData,
  { conventions, signal }: { conventions: Attributes; signal?: AbortSignal },
): Promise<VariableData> {
  const calendar = calendarOf(conventions) || "standard";
  const texts = (await readAll(variable.expression, { signal })) as string[];
  let instants: (bigint | undefined)[];
  try {
    instants = texts.map((text) =>
      text === "NaT" ? undefined : parsePeriod(text, calendar).start,
    );
  } catch (error) {
    throw withContext(`the variable ${show(name)}`, error);
  }
  const { axes } = variable.expression;
  const times = await timesVariable(name, instants, { calendar, axes });
  const attrs = { ...omitAttributes(variable.attrs, TIME_ATTRIBUTES), ...times.attrs };
  return { ...times, attrs, isCoord: variable.isCoord };
}
