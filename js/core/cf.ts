// What the core makes of CF's units of time.
import { core } from "./builds.js";

/** Whether times in these units are real dates, or undefined if they are not units of time. */
export function areRealDates(units: string, calendar: string): boolean | undefined {
  return core().call((wasm) => wasm.isRealTime(units, calendar));
}
