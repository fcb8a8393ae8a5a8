// The core's calendars and label look-up. A time is milliseconds since 1970 in its own calendar.
import { core } from "./builds.js";
import type { Period, PositionRange, WasmLabels } from "./generated/full.js";
import { WasmObjectHandle } from "./wasm-objects.js";

/** Whether times in these units are real dates, or undefined if they are not units of time. */
export function areRealDates(units: string, calendar: string): boolean | undefined {
  return core().call((wasm) => wasm.isRealTime(units, calendar));
}

/** The stretch of time that text such as `"2020-03"` stands for. */
export function parsePeriod(text: string, calendar: string): Period {
  return core().call((wasm) => wasm.parsePeriod(text, calendar));
}

/** The milliseconds in text such as `"6h"`. */
export function parseDuration(text: string, calendar: string): number {
  return core().call((wasm) => wasm.parseDuration(text, calendar));
}

/** ISO text for each time. */
export function formatTimes(times: Float64Array, calendar: string): string[] {
  return core().call((wasm) => wasm.formatTimes(times, calendar));
}

/** The least and the greatest key that a label stands for. */
export interface KeySpan {
  low: number;
  high: number;
}

/** Finds positions in a list of numbers. It must be closed. */
export class KeySearch {
  readonly #handle: WasmObjectHandle<WasmLabels>;

  constructor(keys: Float64Array) {
    this.#handle = new WasmObjectHandle((wasm) => new wasm.WasmLabels(keys));
  }

  /** The positions of the keys from `low` to `high`, both included. */
  between({ low, high }: KeySpan): Uint32Array {
    return this.#handle.use((labels) => labels.between(low, high));
  }

  /** The positions of the keys on either side of `key`, the nearer first. */
  neighbours(key: number): Uint32Array {
    return this.#handle.use((labels) => labels.neighbours(key));
  }

  /** The positions from one end to the other, both included. An end may be open. */
  range(start: KeySpan | undefined, stop: KeySpan | undefined): PositionRange {
    const pack = (end: KeySpan | undefined): Float64Array =>
      Float64Array.from(end ? [end.low, end.high] : []);
    return this.#handle.use((labels) => labels.range(pack(start), pack(stop)));
  }

  close(): void {
    this.#handle.close();
  }
}
