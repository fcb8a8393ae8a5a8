// The core's calendars and label look-up. An instant is nanoseconds since 1970 in its own calendar.
import { bytesOf } from "../base/bytes.js";
import { core } from "./builds.js";
import type { WasmLabels } from "./generated/full.js";
import { WasmObjectHandle } from "./wasm-objects.js";

const KEY_BYTES = 16;
/** `MISSING_KEY` in src/cf/coding.rs. */
const MISSING_KEY = -(2n ** 127n);

/** Integers of 128 bits as the core takes and gives them. Undefined is a missing one. */
export class ExactKeys {
  /** The data type that asks a conversion for them. */
  static readonly DTYPE = "r128";
  readonly length: number;
  readonly #view: DataView;

  constructor(readonly bytes: Uint8Array) {
    this.length = bytes.length / KEY_BYTES;
    this.#view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  }

  static from(keys: readonly (bigint | undefined)[]): ExactKeys {
    const halves = new BigInt64Array(2 * keys.length);
    for (const [index, key = MISSING_KEY] of keys.entries()) {
      halves[2 * index] = key;
      halves[2 * index + 1] = key >> 64n;
    }
    return new ExactKeys(bytesOf(halves));
  }

  at(index: number): bigint | undefined {
    const low = this.#view.getBigUint64(index * KEY_BYTES, true);
    const high = this.#view.getBigInt64(index * KEY_BYTES + 8, true);
    const key = (high << 64n) | low;
    return key === MISSING_KEY ? undefined : key;
  }

  toArray(): (bigint | undefined)[] {
    return Array.from({ length: this.length }, (_, index) => this.at(index));
  }

  /** Changes each key that is not missing. */
  map(change: (key: bigint) => bigint | undefined): ExactKeys {
    return ExactKeys.from(this.toArray().map((key) => (key === undefined ? key : change(key))));
  }
}

/** The instant at which text such as `"2020-03"` starts, and the first one after its end. */
export function parsePeriod(text: string, calendar: string): { start: bigint; end: bigint } {
  const ends = new ExactKeys(core().call((wasm) => wasm.parsePeriod(text, calendar)));
  return { start: ends.at(0) as bigint, end: ends.at(1) as bigint };
}

/** The nanoseconds in text such as `"6h"`. */
export function parseDuration(text: string, calendar: string): bigint {
  return new ExactKeys(core().call((wasm) => wasm.parseDuration(text, calendar))).at(0) as bigint;
}

/** ISO text for each instant. */
export function formatTimes(instants: ExactKeys, calendar: string): string[] {
  return core().call((wasm) => wasm.formatTimes(instants.bytes, calendar));
}

/** A part of the date of each instant, such as its `"month"`. It is NaN for a missing one. */
export function dateParts(instants: ExactKeys, calendar: string, part: string): Float64Array {
  return core().call((wasm) => wasm.dateParts(instants.bytes, calendar, part));
}

/** The start of each period that the instants span, and the period of each, or -1 for none. */
export function periodsOf(
  instants: ExactKeys,
  calendar: string,
  frequency: string,
): { starts: ExactKeys; codes: Int32Array } {
  return core().call((wasm) => {
    const starts = wasm.periodStarts(instants.bytes, calendar, frequency);
    return { starts: new ExactKeys(starts), codes: wasm.periodNumbers(instants.bytes, starts) };
  });
}

/** How far a label may be from a value that was unpacked in this way, and still mean it. */
export function packingSlack(label: number, packing: { scale: number; offset: number }): number {
  return core().call((wasm) => wasm.packingSlack(label, packing.scale, packing.offset));
}

/** What a label is searched by: a number among floats, and a bigint among `ExactKeys`. */
export type Key = number | bigint;

/** The least and the greatest key that a label stands for. */
export interface KeySpan {
  low: Key;
  high: Key;
}

function packKeys(keys: Key[]): Uint8Array {
  return typeof keys[0] === "bigint"
    ? ExactKeys.from(keys as bigint[]).bytes
    : bytesOf(Float64Array.from(keys as number[]));
}

/** Finds positions in a list of keys. It must be closed. */
export class KeySearch {
  readonly #handle: WasmObjectHandle<WasmLabels>;

  constructor(keys: Float64Array | ExactKeys) {
    this.#handle = new WasmObjectHandle(({ WasmLabels }) =>
      keys instanceof ExactKeys ? WasmLabels.ofIntegers(keys.bytes) : WasmLabels.ofFloats(keys),
    );
  }

  /** The positions of the keys from `low` to `high`, both included. */
  between({ low, high }: KeySpan): Uint32Array {
    return this.#handle.use((labels) => labels.between(packKeys([low, high])));
  }

  /** The positions of the keys on either side of `key`, the nearer first. */
  neighbours(key: Key): Uint32Array {
    return this.#handle.use((labels) => labels.neighbours(packKeys([key])));
  }

  /** The positions from one end to the other, both included. An end may be open. */
  range(start: KeySpan | undefined, stop: KeySpan | undefined): { start: number; stop: number } {
    const pack = (end: KeySpan | undefined) => packKeys(end ? [end.low, end.high] : []);
    const ends = this.#handle.use((labels) => labels.range(pack(start), pack(stop)));
    return { start: ends[0], stop: ends[1] };
  }

  /** Whether the keys ascend or descend, with none missing. */
  isSorted(): boolean {
    return this.#handle.use((labels) => labels.isSorted());
  }

  /** For `ExactKeys`: whether each is a whole number of `step`. */
  areMultiplesOf(step: bigint): boolean {
    return this.#handle.use((labels) => labels.areMultiplesOf(packKeys([step])));
  }

  close(): void {
    this.#handle.close();
  }
}
