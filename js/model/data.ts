// From little-endian elements to the values that JavaScript sees. Records hold values of any type,
// records included, so the two belong together.
import { show, ZarrError } from "../base/errors.js";
import { product } from "../base/shape.js";
import type { DataType, Field, NarrowFloatName } from "../core/data-type.js";
import { widenFloats } from "../core/floats.js";
import { gather, singleRun } from "../core/runs.js";
import { noteReadAs } from "./booleans.js";
import {
  findField,
  isNarrowFloat,
  type NumberName,
  type TypedArray,
  typedArrayClass,
} from "./dtype.js";
import { decodeStringElement } from "./strings.js";

/** Elements side by side, in C order. */
export type Data = TypedArray | string[] | Uint8Array[] | StructArray;

/** One element. A complex number is `[real, imaginary]`. */
export type Scalar = number | bigint | boolean | string | Uint8Array | [number, number] | Struct;

/** One record. A sub-array field is flat. */
export interface Struct {
  [field: string]: Scalar | Data;
}

/** The result of a read, in C order. `stride` is in elements. */
export interface Chunk<D = Data> {
  data: D;
  shape: number[];
  stride: number[];
}

export interface DataByName {
  bool: Uint8Array;
  int8: Int8Array;
  int16: Int16Array;
  int32: Int32Array;
  int64: BigInt64Array;
  uint8: Uint8Array;
  uint16: Uint16Array;
  uint32: Uint32Array;
  uint64: BigUint64Array;
  float32: Float32Array;
  float64: Float64Array;
  complex64: Float32Array;
  complex128: Float64Array;
  "numpy.datetime64": BigInt64Array;
  "numpy.timedelta64": BigInt64Array;
  string: string[];
  fixed_length_utf32: string[];
  null_terminated_bytes: string[];
  bytes: Uint8Array[];
  raw_bytes: Uint8Array[];
  struct: StructArray;
}

export interface ScalarByName {
  bool: boolean;
  int64: bigint;
  uint64: bigint;
  "numpy.datetime64": bigint;
  "numpy.timedelta64": bigint;
  string: string;
  fixed_length_utf32: string;
  null_terminated_bytes: string;
  bytes: Uint8Array;
  raw_bytes: Uint8Array;
  struct: Struct;
}

/** The `data` of a read, by the name of the data type. */
export type DataOf<Name extends string> = Name extends keyof DataByName
  ? DataByName[Name]
  : Name extends NarrowFloatName | `complex_${string}`
    ? Float32Array
    : Data;

/** One element of a read, by the name of the data type. */
export type ScalarOf<Name extends string> = Name extends NumberName
  ? number
  : Name extends keyof ScalarByName
    ? ScalarByName[Name]
    : Name extends `complex${string}`
      ? [number, number]
      : Scalar;

/** Aligned bytes as elements, without copying where it can. Narrow floats must be float32. */
export function toData(dtype: DataType, bytes: Uint8Array): Data {
  const View = typedArrayClass(dtype);
  if (View) return new View(bytes.buffer, bytes.byteOffset, bytes.length / View.BYTES_PER_ELEMENT);
  if (dtype.fields) return new StructArray(dtype, bytes);
  const size = dtype.size as number;
  const elementAt = (_: unknown, index: number): string | Uint8Array =>
    decodeStringElement(dtype, bytes.subarray(index * size, (index + 1) * size));
  return Array.from({ length: bytes.length / size }, elementAt) as Data;
}

/** Like `toData`, for elements exactly as they are stored. */
export function storedToData(dtype: DataType, bytes: Uint8Array): Data {
  if (dtype.kind === "bool") {
    // NumPy takes any byte but 0 as true.
    const booleans = bytes.map((byte) => Math.min(byte, 1));
    noteReadAs(dtype, booleans);
    return booleans;
  }
  return toData(dtype, isNarrowFloat(dtype) ? widenFloats(dtype, bytes) : bytes);
}

/** One element of `data`. */
export function scalarAt(dtype: DataType, data: Data, index: number): Scalar {
  if (data instanceof StructArray) return data.get(index);
  if (dtype.kind === "complex") return [data[2 * index], data[2 * index + 1]] as [number, number];
  return dtype.kind === "bool" ? data[index] !== 0 : data[index];
}

/** The only element of `data`. */
export function toScalar(dtype: DataType, data: Data): Scalar {
  return scalarAt(dtype, data, 0);
}

/** The bytes that a field takes in each record. */
export function fieldSize(field: Field): number {
  return (field.dtype.size as number) * product(field.shape);
}

/**
 * The records of a read.
 *
 * @example
 * const { data } = await headers.get();
 * data.get(0); // { cdp_x: 11, elevation: -33 }
 * data.field("cdp_x"); // Int32Array
 */
export class StructArray implements Iterable<Struct> {
  readonly length: number;

  /** `bytes` holds the records side by side, little-endian, laid out as `dtype` says. */
  constructor(
    readonly dtype: DataType,
    readonly bytes: Uint8Array,
  ) {
    this.length = bytes.length / (dtype.size as number);
  }

  #column(field: Field, firstRecord: number, count: number): Data {
    const size = fieldSize(field);
    const recordSize = this.dtype.size as number;
    const start = firstRecord * recordSize + field.offset;
    if (count === 1) return storedToData(field.dtype, this.bytes.slice(start, start + size));
    // Four bytes at a time is quicker, where everything lines up with that.
    const unit = (size | recordSize | field.offset) % 4 === 0 ? 4 : 1;
    const run = singleRun({
      start: start / unit,
      length: size / unit,
      count,
      step: recordSize / unit,
    });
    const packed = new Uint8Array(size * count);
    gather(this.bytes, run, packed, unit);
    return storedToData(field.dtype, packed);
  }

  /** A copy of one column: flat for a sub-array field, and a `StructArray` for a nested one. */
  field(name: string): Data {
    return this.#column(findField(this.dtype, name), 0, this.length);
  }

  /** One record. A negative index counts from the end. */
  get(index: number): Struct {
    const position = index < 0 ? index + this.length : index;
    if (!Number.isInteger(position) || position < 0 || position >= this.length) {
      throw new ZarrError(
        "INVALID_SELECTION",
        `index ${show(index)} is out of bounds for ${this.length} records`,
      );
    }
    const members = (this.dtype.fields ?? []).map((field) => {
      const data = this.#column(field, position, 1);
      return [field.name, field.shape.length > 0 ? data : toScalar(field.dtype, data)];
    });
    return Object.fromEntries(members);
  }

  *[Symbol.iterator](): Iterator<Struct> {
    for (let index = 0; index < this.length; index++) yield this.get(index);
  }
}
