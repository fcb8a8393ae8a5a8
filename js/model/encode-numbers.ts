// JavaScript numbers, bigints and dates as little-endian elements. What does not fit is refused.

import { bytesOf } from "../base/bytes.js";
import { show, ZarrError } from "../base/errors.js";
import { isA } from "../base/realms.js";
import { narrowFloats } from "../core/floats.js";
import {
  type DataType,
  isNarrowFloat,
  NOT_A_TIME,
  numberSize,
  type TypedArrayClass,
  typedArrayClass,
  typedArrayName,
} from "./dtype.js";

const MILLISECONDS_PER_UNIT: Record<string, bigint> = {
  W: 604_800_000n,
  D: 86_400_000n,
  h: 3_600_000n,
  m: 60_000n,
  s: 1000n,
};
/** Each is a thousandth of the one before. */
const UNITS_FROM_MILLISECONDS = ["ms", "us", "ns", "ps", "fs", "as"];
/** How many numbers pass through wasm at once. */
const SLAB_LENGTH = 1 << 16;

/** `why` continues the message. */
export function refuseMisfit(dtype: DataType, value: unknown, why = ""): never {
  throw new ZarrError("INVALID_VALUE", `${show(value)} does not fit in ${dtype.name}${why}`);
}

/** The time since 1970 in a unit of NumPy's, as a fraction. Undefined if it cannot be told. */
function timeInUnit(date: Date, unit: string): { numerator: bigint; divisor: bigint } | undefined {
  const milliseconds = BigInt(date.getTime());
  if (unit in MILLISECONDS_PER_UNIT) {
    return { numerator: milliseconds, divisor: MILLISECONDS_PER_UNIT[unit] };
  }
  const power = UNITS_FROM_MILLISECONDS.indexOf(unit);
  if (power >= 0) return { numerator: milliseconds * 1000n ** BigInt(power), divisor: 1n };
  const months = (date.getUTCFullYear() - 1970) * 12 + date.getUTCMonth();
  const startsMonth = Date.UTC(1970, months) === date.getTime();
  if (!startsMonth || (unit !== "Y" && unit !== "M")) return undefined;
  return { numerator: BigInt(months), divisor: unit === "Y" ? 12n : 1n };
}

/** A date as a count of the type's unit, if it is a whole one. */
function dateToCount(dtype: DataType, date: Date): bigint {
  const { unit = "", scaleFactor = 1 } = dtype;
  if (Number.isNaN(date.getTime())) return NOT_A_TIME;
  const time = timeInUnit(date, unit);
  const divisor = (time?.divisor ?? 0n) * BigInt(scaleFactor);
  if (time && divisor > 0n && time.numerator % divisor === 0n) return time.numerator / divisor;
  return refuseMisfit(dtype, date.toISOString(), `: it is not a whole number of the unit ${unit}`);
}

function toBigInt(dtype: DataType, value: unknown): bigint {
  if (typeof value === "bigint") return value;
  if (typeof value === "boolean" || Number.isInteger(value)) return BigInt(value as number);
  if (dtype.unit && value === "NaT") return NOT_A_TIME;
  if (dtype.kind === "datetime" && isA(value, "Date")) return dateToCount(dtype, value);
  return refuseMisfit(dtype, value);
}

function toNumber(dtype: DataType, value: unknown): number {
  if (typeof value === "number") return value;
  if (typeof value === "boolean" || typeof value === "bigint") return Number(value);
  return refuseMisfit(dtype, value);
}

function encodeNarrowFloats(dtype: DataType, values: ArrayLike<unknown>): Uint8Array {
  const size = numberSize(dtype);
  const bytes = new Uint8Array(values.length * size);
  for (let start = 0; start < values.length; start += SLAB_LENGTH) {
    const slab = new Float64Array(Math.min(SLAB_LENGTH, values.length - start));
    for (let index = 0; index < slab.length; index++) {
      slab[index] = toNumber(dtype, values[start + index]);
    }
    bytes.set(narrowFloats(dtype, slab), start * size);
  }
  return bytes;
}

/** Whether the memory of `values` holds the elements already. */
export function needsNoConversion(dtype: DataType, values: ArrayLike<unknown>): boolean {
  const View = typedArrayClass(dtype);
  if (!View || isNarrowFloat(dtype) || dtype.kind === "bool") return false;
  return typedArrayName(values) === View.name;
}

/** For any type that a typed array holds. The result may share memory with `values`. */
export function encodeNumbers(dtype: DataType, values: ArrayLike<unknown>): Uint8Array {
  if (isNarrowFloat(dtype)) return encodeNarrowFloats(dtype, values);
  const View = typedArrayClass(dtype) as TypedArrayClass;
  const isBool = dtype.kind === "bool";
  if (needsNoConversion(dtype, values)) return bytesOf(values as Uint8Array);

  const numbers = new View(values.length);
  const holdsBigInts = View.name.startsWith("Big");
  const holdsFloats = View.name.startsWith("Float");
  for (let index = 0; index < values.length; index++) {
    const number = holdsBigInts ? toBigInt(dtype, values[index]) : toNumber(dtype, values[index]);
    numbers[index] = number;
    // A float may be rounded, but must not overflow. An integer must come back as it went in.
    const fits = holdsFloats
      ? Number.isFinite(numbers[index]) || !Number.isFinite(number)
      : numbers[index] === number;
    if (!fits || (isBool && number > 1)) refuseMisfit(dtype, values[index]);
  }
  return bytesOf(numbers);
}
