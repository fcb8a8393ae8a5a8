// Numbers as text: exactly for values, and rounded for the ticks of a scale.

/** Nine significant digits tell any two float32 apart, and seventeen any two float64. */
const FLOAT32_DIGITS = 9;
const FLOAT64_DIGITS = 17;
const FLOAT16_BITS = 11;
const FLOAT16_LEAST_EXPONENT = -14;
/** Beyond these sizes a float is written with an exponent, as in Python. */
const LEAST_PLAIN = 1e-4;
const GREATEST_PLAIN = 1e16;
const LEAST_TICK_DIGITS = 3;
/** Rounding may move a tick's label by this share of the distance to the next tick. */
const TICK_TOLERANCE = 0.001;
/** A packing with more decimals than this was not written in decimal. */
const MAX_PACKED_DECIMALS = 10;
/** Unpacking in float64 errs by less than this share of the numbers involved. */
const UNPACKING_ERROR = 1e-14;

/** The shortest text that reads back as this float64. */
export function formatFloat64(value: number): string {
  if (Object.is(value, -0)) return "-0";
  const size = Math.abs(value);
  const isPlain = value === 0 || (size >= LEAST_PLAIN && size < GREATEST_PLAIN);
  return isPlain ? String(value) : value.toExponential();
}

function roundToDigits(value: number, digits: number): number {
  return Number(value.toPrecision(digits));
}

/** The shortest text that reads back as this float32. */
export function formatFloat32(value: number): string {
  if (value === 0) return formatFloat64(value);
  for (let digits = 1; digits <= FLOAT32_DIGITS; digits++) {
    const rounded = roundToDigits(value, digits);
    if (Math.fround(rounded) === value) return formatFloat64(rounded);
  }
  return formatFloat64(value);
}

/** The shortest text that reads back as this float16, which has 11 bits of precision. */
export function formatFloat16(value: number): string {
  if (value === 0 || !Number.isFinite(value)) return formatFloat64(value);
  const halfStepAt = (size: number): number =>
    2 ** (Math.max(Math.floor(Math.log2(size)), FLOAT16_LEAST_EXPONENT) - FLOAT16_BITS);
  for (let digits = 1; digits < FLOAT32_DIGITS; digits++) {
    const rounded = roundToDigits(value, digits);
    // Below a power of two, the steps are half as long.
    const smaller = Math.min(Math.abs(value), Math.abs(rounded));
    if (Math.abs(rounded - value) < halfStepAt(smaller)) return formatFloat64(rounded);
  }
  return formatFloat32(value);
}

function decimalsOf(value: number): number {
  const [digits, exponent] = value.toExponential().split("e");
  const fraction = digits.split(".")[1] ?? "";
  return Math.max(fraction.length - Number(exponent), 0);
}

/**
 * Formats numbers that were unpacked as `integer * scale + offset`. With a scale of 0.01 they have
 * two decimals, so 265.1 is shown rather than the 265.09999999999997 that float64 makes of it.
 */
export function unpackedFormat(scale: number, offset: number): (value: number) => string {
  const decimals = Math.max(decimalsOf(scale), decimalsOf(offset));
  if (!(decimals <= MAX_PACKED_DECIMALS)) return formatFloat64;
  return (value) => {
    const rounded = Number(value.toFixed(decimals));
    const tolerance = UNPACKING_ERROR * Math.max(Math.abs(value), Math.abs(offset));
    return formatFloat64(Math.abs(rounded - value) <= tolerance ? rounded : value);
  };
}

/** The shortest text for a place on a scale that tells it from places `spacing` away. */
export function formatTick(value: number, spacing: number): string {
  if (Number.isSafeInteger(value)) return String(value);
  const tolerance = Math.abs(spacing) * TICK_TOLERANCE;
  if (Math.abs(value) < tolerance) return "0";
  for (let digits = LEAST_TICK_DIGITS; digits < FLOAT64_DIGITS; digits++) {
    const rounded = roundToDigits(value, digits);
    if (Math.abs(rounded - value) <= tolerance) return formatFloat64(rounded);
  }
  return formatFloat64(value);
}
