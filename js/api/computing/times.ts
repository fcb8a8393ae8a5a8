// Dates and durations as values to compute with. A missing one must never be taken for a number.
import { refuse, show } from "../../base/errors.js";
import { holdsMarkedDurations, type VariableData } from "../../dataset/dataset-data.js";
import {
  calendarOf,
  EPOCH_MILLISECONDS,
  kindOfTime,
  PACKING_ATTRIBUTES,
} from "../../model/cf-attributes.js";
import { NOT_A_TIME } from "../../model/dtype.js";
import type { Operand } from "../../model/expression.js";
import { formula } from "../../model/terms.js";
import { computed } from "./operands.js";
import type { Method } from "./options.js";

export function holdsDates({ encoding, attrs, dtype }: VariableData): boolean {
  return Boolean(encoding.units || kindOfTime(attrs)) || dtype.kind === "datetime";
}

/** How a variable's values count time. Only dates have an origin. */
interface TimeScale {
  units: string;
  step: string;
  origin?: string;
}

function timeScaleOf(variable: VariableData): TimeScale | undefined {
  const areDates = holdsDates(variable);
  if (!areDates && !holdsMarkedDurations(variable)) return undefined;
  const attrs = variable.encoding.units ? EPOCH_MILLISECONDS : variable.attrs;
  const units = String(attrs.units);
  const [step, start] = units.toLowerCase().split(" since ");
  return { units, step, origin: areDates ? `${start} ${calendarOf(attrs)}` : undefined };
}

/** A formula takes times as plain numbers, which would be wrong for hours plus minutes. */
export function checkTimeScales(variables: VariableData[]): void {
  const scales = variables.flatMap((variable) => timeScaleOf(variable) ?? []);
  const first = scales.find(({ origin }) => origin) ?? scales[0];
  const other = scales.find(
    ({ step, origin = first.origin }) => step !== first.step || origin !== first.origin,
  );
  if (!other) return;
  refuse(
    `the operands count time differently, in ${show(first.units)} and ${show(other.units)}; ` +
      'convert one in a formula of its own first, such as "hours * 60"',
  );
}

function withNaTAsNaN({ expression, dtype }: Operand): Operand {
  const term = formula(`where(x == ${NOT_A_TIME}, nan, x)`, { x: { expression, dtype } });
  return computed(term, expression.axes);
}

/** What `get` gives, except that durations are floats, so that a missing one is NaN. */
export function valuesOf(variable: VariableData): Operand {
  const { expression, dtype } = variable;
  return holdsMarkedDurations(variable) ? withNaTAsNaN(variable) : { expression, dtype };
}

/** Like `valuesOf`, and also for dates that read as integers, as those of a model's calendar do. */
export function valuesWithGapsOf(variable: VariableData): Operand {
  const areIntegerDates = variable.dtype.name === "int64" && holdsDates(variable);
  return areIntegerDates ? withNaTAsNaN(variable) : valuesOf(variable);
}

/**
 * Whether the method picks among the stored integers of dates. The floats that they read as would
 * round nanoseconds, and so give a date that is not among them.
 */
export function picksStoredDates(variable: VariableData, method: Method): boolean {
  const { storedDtype, encoding, isMixed } = variable;
  const isExtreme = method === "min" || method === "max";
  const areCounts = storedDtype.name === "int64" || storedDtype.kind === "datetime";
  const changesCounts = (name: string): boolean =>
    name in encoding && Number(encoding[name]) !== Number(NOT_A_TIME);
  const isPlain = !isMixed && !PACKING_ATTRIBUTES.some(changesCounts);
  return isExtreme && areCounts && isPlain && holdsDates(variable);
}
