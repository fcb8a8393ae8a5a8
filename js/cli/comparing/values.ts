// Compares the values of two arrays of one shape, a box at a time.
import { isDeepStrictEqual } from "node:util";
import type { Field, StructArray, TypedArray } from "../../api/index.js";
import { attosecondsPerUnit } from "../../format/durations.js";
import { product, unravel } from "../../format/shapes.js";
import { columnOf, type ExactValues, isMissing, kindOf } from "../../format/values.js";
import { blockShape, boxesOf } from "../reading/boxes.js";
import { BOX_BYTES, isoDate, type ValueReader, withTimeOfDay } from "../reading/value-reader.js";
import type { Pair } from "./metadata.js";

/** An element that differs, with its two texts. */
export interface ValueDifference extends Pair<string> {
  position: number[];
}

/** How many elements differ, and the first of them in C order. */
export interface ValueDifferences {
  count: number;
  first: ValueDifference[];
}

/** Whether the two elements at an index are equal. */
type EqualAt = (index: number) => boolean;

const ATTOSECONDS_PER_NANOSECOND = 10n ** 9n;

/** As in NumPy, -0 equals 0. Unlike there, NaN equals NaN. */
function areEqualNumbers(a: number | bigint, b: number | bigint): boolean {
  // Unlike `===`, these compare a number with a bigint, and exactly.
  return (a <= b && a >= b) || (Number.isNaN(a) && Number.isNaN(b));
}

/** What the values are. Those of two sorts are never equal. */
function sortOf({ dtype, dates, durationUnit }: ExactValues): string {
  if (dates) return "date";
  if (durationUnit) return "timedelta";
  return ["bool", "int", "uint", "float"].includes(dtype.kind) ? "number" : dtype.kind;
}

function numberReader(values: ExactValues): (index: number) => number | bigint {
  const { integers, hasNaT } = values;
  const data = values.data as TypedArray;
  if (integers) return (index) => integers[index] ?? Number.NaN;
  if (hasNaT) return (index) => (isMissing(values, index) ? Number.NaN : data[index]);
  return (index) => data[index];
}

function equalNumbers(a: ExactValues, b: ExactValues): EqualAt {
  const numberA = numberReader(a);
  const numberB = numberReader(b);
  return (index) => areEqualNumbers(numberA(index), numberB(index));
}

/** Gives each duration in attoseconds, or NaN. Undefined if the unit has no fixed length. */
function durationReader(values: ExactValues): ((index: number) => number | bigint) | undefined {
  const { unit, scaleFactor = 1 } = values.dtype;
  const unitLength = attosecondsPerUnit(values.durationUnit ?? unit);
  if (unitLength === undefined) return undefined;
  const step = unitLength * BigInt(scaleFactor);
  const countAt = numberReader(values);
  return (index) => {
    const count = countAt(index);
    if (typeof count === "bigint") return count * step;
    if (!Number.isFinite(count)) return count;
    // As in xarray, a fraction of the unit counts to the nanosecond.
    const whole = Math.trunc(count);
    const nanoseconds = Math.round((count - whole) * Number(step / ATTOSECONDS_PER_NANOSECOND));
    return BigInt(whole) * step + BigInt(nanoseconds) * ATTOSECONDS_PER_NANOSECOND;
  };
}

/** For durations in two units, so that one day equals 24 hours. */
function equalDurations(a: ExactValues, b: ExactValues): EqualAt {
  const durationA = durationReader(a);
  const durationB = durationReader(b);
  if (!durationA || !durationB) return () => false;
  return (index) => areEqualNumbers(durationA(index), durationB(index));
}

function equalRecords(a: ExactValues, b: ExactValues): EqualAt {
  const outlineOf = ({ dtype }: ExactValues): unknown =>
    dtype.fields?.map(({ name, shape }) => ({ name, shape }));
  if (!isDeepStrictEqual(outlineOf(a), outlineOf(b))) return () => false;
  const fieldOf = ({ data, dtype: recordType }: ExactValues, number: number): ExactValues => {
    const { name, dtype } = (recordType.fields as Field[])[number];
    return { data: (data as StructArray).field(name), dtype, hasNaT: kindOf(dtype) === "time" };
  };
  const fields = (a.dtype.fields as Field[]).map(({ shape }, number) => ({
    itemCount: product(shape),
    equalAt: equalityOf(fieldOf(a, number), fieldOf(b, number)),
  }));
  return (index) =>
    fields.every(({ itemCount, equalAt }) => {
      for (let item = 0; item < itemCount; item++) {
        if (!equalAt(index * itemCount + item)) return false;
      }
      return true;
    });
}

function equalityOf(a: ExactValues, b: ExactValues): EqualAt {
  const sort = sortOf(a);
  if (sort !== sortOf(b)) return () => false;
  const haveOneUnit =
    a.dtype.unit === b.dtype.unit &&
    a.dtype.scaleFactor === b.dtype.scaleFactor &&
    a.durationUnit === b.durationUnit;
  const equalAt = equalNumbers(a, b);
  const { dates: datesA } = a;
  const { dates: datesB } = b;
  if (datesA && datesB) {
    // Counts may be of a unit that is finer than the nanoseconds of the text.
    const areCounts = a.dtype.kind === "datetime" && haveOneUnit;
    if (areCounts) return equalAt;
    return (index) => withTimeOfDay(datesA[index]) === withTimeOfDay(datesB[index]);
  }
  switch (sort) {
    case "number":
      return equalAt;
    case "datetime":
      return haveOneUnit ? equalAt : () => false;
    case "timedelta":
      return haveOneUnit ? equalAt : equalDurations(a, b);
    case "complex":
      return (index) => equalAt(2 * index) && equalAt(2 * index + 1);
    case "struct":
      return equalRecords(a, b);
    default:
      return (index) => isDeepStrictEqual((a.data as string[])[index], (b.data as string[])[index]);
  }
}

/** A short way for the usual case, in which two boxes of plain numbers have the same bytes. */
function haveSameBytes(a: ExactValues, b: ExactValues): boolean {
  const bytesOf = ({ data, dates, integers }: ExactValues): Buffer | undefined =>
    ArrayBuffer.isView(data) && !dates && !integers
      ? Buffer.from(data.buffer, data.byteOffset, data.byteLength)
      : undefined;
  const bytesA = bytesOf(a);
  const bytesB = bytesOf(b);
  const haveOneType =
    isDeepStrictEqual(a.dtype, b.dtype) &&
    a.hasNaT === b.hasNaT &&
    a.durationUnit === b.durationUnit;
  return haveOneType && bytesA !== undefined && bytesB !== undefined && bytesA.equals(bytesB);
}

/** A float32 beside a float64 is written in full, since their shortest texts may be the same. */
async function textsOf(
  values: ExactValues,
  other: ExactValues,
): Promise<(index: number) => string> {
  const { dtype, data, dates, integers, durationUnit } = values;
  const arePlainFloats = dtype.kind === "float" && !dates && !integers && !durationUnit;
  if (arePlainFloats && dtype.name !== other.dtype.name) {
    return (index) => String((data as Float64Array)[index]);
  }
  const { textAt } = await columnOf(values, { formatDate: isoDate });
  return dtype.kind === "string" ? (index) => JSON.stringify(textAt(index)) : textAt;
}

function inCOrder({ position: a }: ValueDifference, { position: b }: ValueDifference): number {
  const axis = a.findIndex((place, own) => place !== b[own]);
  return axis < 0 ? 0 : a[axis] - b[axis];
}

/** Reads both arrays to their ends. `onRead` is told the number of elements in each box. */
export async function compareValues(
  readers: Pair<ValueReader>,
  { limit, onRead }: { limit: number; onRead: (elementCount: number) => void },
): Promise<ValueDifferences> {
  const { shape, chunks: chunksA } = readers.a.variable;
  const chunks = readers.b.variable.chunks.map((length, axis) => Math.max(length, chunksA[axis]));
  const maxElements = Math.min(
    readers.a.elementsWithin(BOX_BYTES),
    readers.b.elementsWithin(BOX_BYTES),
  );
  const differences: ValueDifferences = { count: 0, first: [] };
  for (const box of boxesOf(shape, blockShape(shape, chunks, maxElements))) {
    const [a, b] = await Promise.all([readers.a.read(box), readers.b.read(box)]);
    const size = product(box.shape);
    onRead(size);
    if (haveSameBytes(a, b)) continue;

    const equalAt = equalityOf(a, b);
    const firstIndices: number[] = [];
    for (let index = 0; index < size; index++) {
      if (equalAt(index)) continue;
      differences.count++;
      if (firstIndices.length < limit) firstIndices.push(index);
    }
    if (firstIndices.length === 0) continue;
    const textA = await textsOf(a, b);
    const textB = await textsOf(b, a);
    const found = firstIndices.map((index) => ({
      position: unravel(index, box.shape).map((place, axis) => box.offset[axis] + place),
      a: textA(index),
      b: textB(index),
    }));
    differences.first = [...differences.first, ...found].sort(inCOrder).slice(0, limit);
  }
  return differences;
}
