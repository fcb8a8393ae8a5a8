// The count, the extremes, the mean and the spread of some values. The library has a reduction for
// each, but that would read the values five times.
import type { TypedArray } from "../../api/index.js";
import { product } from "../../format/shapes.js";
import { type ExactValues, kindOf, toNumbers } from "../../format/values.js";
import { blockShape, boxesOf } from "./boxes.js";
import { BOX_BYTES, type ValueReader, withTimeOfDay } from "./value-reader.js";

/** What `stats` says of one variable. What does not apply to its type is undefined. */
export interface Summary {
  /** How many values are not missing. */
  count: number;
  missing: number;
  /** Each holds one element. */
  min?: ExactValues;
  max?: ExactValues;
  mean?: number;
  std?: number;
  /** If the values are durations, the unit of the mean and the standard deviation. */
  durationUnit?: string;
}

/** The element at an index, by itself. */
function elementAt(values: ExactValues, index: number): ExactValues {
  return {
    ...values,
    data: (values.data as TypedArray).slice(index, index + 1),
    dates: values.dates?.slice(index, index + 1).map(withTimeOfDay),
    integers: values.integers?.slice(index, index + 1),
  };
}

/** Compares two single elements. Where they round to the same float, their exact forms decide. */
function isLess(a: ExactValues, b: ExactValues): boolean {
  const [numberA] = a.data as TypedArray;
  const [numberB] = b.data as TypedArray;
  if (numberA !== numberB) return numberA < numberB;
  if (a.dates && b.dates) return a.dates[0] < b.dates[0];
  return (a.integers?.[0] ?? 0n) < (b.integers?.[0] ?? 0n);
}

function isGreater(a: ExactValues, b: ExactValues): boolean {
  return isLess(b, a);
}

/** The values as float64, with NaN for those that are missing. One type keeps the loops fast. */
function toFloats(values: ExactValues): Float64Array {
  const numbers = toNumbers(values);
  return numbers instanceof Float64Array ? numbers : new Float64Array(numbers);
}

function scan(numbers: Float64Array): { count: number; sum: number; low: number; high: number } {
  let count = 0;
  let sum = 0;
  let low = Infinity;
  let high = -Infinity;
  for (let index = 0; index < numbers.length; index++) {
    const number = numbers[index];
    if (Number.isNaN(number)) continue;
    count++;
    sum += number;
    if (number < low) low = number;
    if (number > high) high = number;
  }
  return { count, sum, low, high };
}

function squaredDistances(numbers: Float64Array, mean: number): number {
  let sum = 0;
  for (let index = 0; index < numbers.length; index++) {
    const distance = numbers[index] - mean;
    if (!Number.isNaN(numbers[index])) sum += distance * distance;
  }
  return sum;
}

interface ExtremeSearch {
  numbers: Float64Array;
  /** The least or the greatest of them. */
  extreme: number;
  isBetter: typeof isLess;
}

/** The least or the greatest element. Several may have been rounded to the extreme float. */
function extremeElement(values: ExactValues, search: ExtremeSearch): ExactValues {
  const { numbers, extreme, isBetter } = search;
  let index = numbers.indexOf(extreme);
  let best = elementAt(values, index);
  const isLargeInteger = values.dtype.kind !== "float" && !Number.isSafeInteger(extreme);
  const mayBeRounded = values.dates || values.integers || isLargeInteger;
  if (!mayBeRounded) return best;
  for (; index >= 0; index = numbers.indexOf(extreme, index + 1)) {
    const candidate = elementAt(values, index);
    if (isBetter(candidate, best)) best = candidate;
  }
  return best;
}

/** Gathers a summary from one box after another. */
class Accumulator {
  count = 0;
  sum = 0;
  /** The sum of the squared distances from the mean. */
  squares = 0;
  min: ExactValues | undefined;
  max: ExactValues | undefined;

  /** Adds numbers or times. */
  add(values: ExactValues): void {
    const numbers = toFloats(values);
    const { count, sum, low, high } = scan(numbers);
    if (count === 0) return;
    const min = extremeElement(values, { numbers, extreme: low, isBetter: isLess });
    const max = extremeElement(values, { numbers, extreme: high, isBetter: isGreater });
    if (!this.min || isLess(min, this.min)) this.min = min;
    if (!this.max || isGreater(max, this.max)) this.max = max;

    const mean = sum / count;
    this.squares += squaredDistances(numbers, mean);
    // This is Chan's rule for joining the variances of two sets.
    const shift = this.count === 0 ? 0 : mean - this.sum / this.count;
    this.squares += (shift ** 2 * this.count * count) / (this.count + count);
    this.count += count;
    this.sum += sum;
  }

  /** Complex numbers have no order. One is missing if either of its parts is NaN. */
  addComplex(parts: Float64Array): void {
    for (let index = 0; index < parts.length; index += 2) {
      if (!Number.isNaN(parts[index]) && !Number.isNaN(parts[index + 1])) this.count++;
    }
  }
}

/** Reads all the values once. `onRead` is told the number of elements in each box. */
export async function summarize(
  reader: ValueReader,
  onRead: (elementCount: number) => void,
): Promise<Summary> {
  const { shape, chunks, dtype } = reader.variable;
  const size = product(shape);
  if (kindOf(dtype) === "text") {
    onRead(size);
    return { count: size, missing: 0 };
  }
  const accumulator = new Accumulator();
  let areDates = false;
  const maxFloats = BOX_BYTES / Float64Array.BYTES_PER_ELEMENT;
  const maxElements = Math.min(reader.elementsWithin(BOX_BYTES), maxFloats);
  for (const box of boxesOf(shape, blockShape(shape, chunks, maxElements))) {
    const values = await reader.read(box);
    areDates = values.dates !== undefined;
    if (dtype.kind === "complex") accumulator.addComplex(values.data as Float64Array);
    else accumulator.add(values);
    onRead(product(box.shape));
  }
  const { count, sum, squares, min, max } = accumulator;
  const summary = { count, missing: size - count, min, max };
  if (!min || areDates || dtype.kind === "datetime") return summary;
  const { scaleFactor = 1 } = dtype;
  return {
    ...summary,
    mean: (sum / count) * scaleFactor,
    std: Math.sqrt(squares / count) * scaleFactor,
    durationUnit: dtype.kind === "timedelta" ? dtype.unit : min.durationUnit,
  };
}
