// What the core makes of CF's units of time.
import { core } from "./builds.js";

/** Whether times in these units are real dates, or undefined if they are not units of time. */
export function areRealDates(units: string, calendar: string): boolean | undefined {
  return core().call((wasm) => wasm.isRealTime(units, calendar));
}

export interface TimeUnits {
  units: string;
  calendar: string;
}

/** Whether every number stands for the same instant in both. False unless both are of time. */
export function areSameTimeUnits(a: TimeUnits, b: TimeUnits): boolean {
  return core().call((wasm) => wasm.areSameTimeUnits(a.units, a.calendar, b.units, b.calendar));
}
