// The count, the extremes, the mean and the spread of some values. The library has a reduction for
// each, but that would read the values five times.
import type { TypedArray } from "../../api/index.js";
import { product } from "../../format/shapes.js";
import { type ExactValues, isMissing, kindOf } from "../../format/values.js";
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

/** Where two elements round to the same float, their exact forms decide. */
function isLess(a: ExactValues, indexA: number, b: ExactValues, indexB: number): boolean {
  const numberA = (a.data as TypedArray)[indexA];
  const numberB = (b.data as TypedArray)[indexB];
  if (numberA !== numberB) return numberA < numberB;
  if (a.dates && b.dates) return withTimeOfDay(a.dates[indexA]) < withTimeOfDay(b.dates[indexB]);
  return (a.integers?.[indexA] ?? 0n) < (b.integers?.[indexB] ?? 0n);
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
    const data = values.data as TypedArray;
    let count = 0;
    let sum = 0;
    let least = -1;
    let greatest = -1;
    for (let index = 0; index < data.length; index++) {
      if (isMissing(values, index)) continue;
      count++;
      sum += Number(data[index]);
      if (least < 0 || isLess(values, index, values, least)) least = index;
      if (greatest < 0 || isLess(values, greatest, values, index)) greatest = index;
    }
    if (count === 0) return;
    if (!this.min || isLess(values, least, this.min, 0)) this.min = elementAt(values, least);
    if (!this.max || isLess(this.max, 0, values, greatest)) this.max = elementAt(values, greatest);

    const mean = sum / count;
    for (let index = 0; index < data.length; index++) {
      if (!isMissing(values, index)) this.squares += (Number(data[index]) - mean) ** 2;
    }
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
  for (const box of boxesOf(shape, blockShape(shape, chunks, reader.elementsWithin(BOX_BYTES)))) {
    const values = await reader.read(box);
    areDates = values.dates !== undefined;
    if (dtype.kind === "complex") accumulator.addComplex(values.data as Float64Array);
    else accumulator.add(values);
    onRead(product(box.shape));
  }
  const { count, sum, squares, min, max } = accumulator;
  const summary = { count, missing: size - count, min, max };
  if (!min || areDates || kindOf(dtype) === "time") return summary;
  return { ...summary, mean: sum / count, std: Math.sqrt(squares / count) };
}
