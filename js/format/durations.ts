// Durations, whether NumPy's `timedelta64` or the numbers that xarray stores in their place.
import type { Variable } from "zarr-wasm";

/** NumPy's unit for each of the `units` that xarray gives a duration. */
const NUMPY_UNITS = new Map([
  ["days", "D"],
  ["hours", "h"],
  ["minutes", "m"],
  ["seconds", "s"],
  ["milliseconds", "ms"],
  ["microseconds", "us"],
  ["nanoseconds", "ns"],
]);

const SECOND = 10n ** 18n;
/** Months and years are absent, since they have no fixed length. */
const ATTOSECONDS_PER_UNIT = new Map([
  ["W", 604_800n * SECOND],
  ["D", 86_400n * SECOND],
  ["h", 3600n * SECOND],
  ["m", 60n * SECOND],
  ["s", SECOND],
  ["ms", 10n ** 15n],
  ["us", 10n ** 12n],
  ["ns", 10n ** 9n],
  ["ps", 10n ** 6n],
  ["fs", 10n ** 3n],
  ["as", 1n],
]);

/** NumPy's unit, such as `h`, if the variable's numbers are durations that xarray stored. */
export function markedDurationUnit({ dtype, attrs, encoding }: Variable): string | undefined {
  const isNumber = ["int", "uint", "float"].includes(dtype.kind);
  if (!isNumber || !String(attrs.dtype).startsWith("timedelta")) return undefined;
  return NUMPY_UNITS.get(String(encoding.units ?? attrs.units));
}

/** The length of one of NumPy's units, or undefined if it has none that is fixed. */
export function attosecondsPerUnit(unit: string | undefined): bigint | undefined {
  return unit === undefined ? undefined : ATTOSECONDS_PER_UNIT.get(unit);
}
