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

/**
 * The elements of a read, as one flat list in C order (the last axis varies fastest). Numbers come
 * in a typed array, strings and byte strings in a plain array, and records in a `StructArray`.
 */
export type Data = TypedArray | string[] | Uint8Array[] | StructArray;

/** The value of one element. A complex number is `[real, imaginary]`. */
export type Scalar = number | bigint | boolean | string | Uint8Array | [number, number] | Struct;

/**
 * One record, as an object with a property for each field. A field that holds a small array is
 * given as a flat list.
 */
export interface Struct {
  [field: string]: Scalar | Data;
}

/**
 * The result of a read: the selected elements and their shape. It need not match a stored chunk.
 */
export interface Chunk<D = Data> {
  /** The elements, as one flat list in C order. */
  data: D;
  shape: number[];
  /** For each axis, how many elements lie between one index and the next. */
  stride: number[];
}

/**
 * The type of a read's `data` for each data type. Booleans are 0 and 1, and complex numbers are
 * real and imaginary parts in turn. `DataOf` looks names up here.
 */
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

/**
 * The type of one element, for the data types whose elements are neither JavaScript numbers nor
 * complex. `ScalarOf` looks names up here.
 */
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

/** The type of a read's `data` for a data type. `DataOf<"int16">` is `Int16Array`. */
export type DataOf<Name extends string> = Name extends keyof DataByName
  ? DataByName[Name]
  : Name extends NarrowFloatName | `complex_${string}`
    ? Float32Array
    : Data;

/** The type of one element of a data type. `ScalarOf<"int64">` is `bigint`. */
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
 * The `data` of a read from an array of records. It keeps the records as bytes, and gives them out
 * one at a time or a field at a time.
 *
 * @example
 * const { data } = await headers.get();
 * data.get(0); // { cdp_x: 11, elevation: -33 }
 * data.field("cdp_x"); // Int32Array
 */
export class StructArray implements Iterable<Struct> {
  /** The number of records. */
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

  /**
   * Returns a copy of one field of every record. A field that holds a small array comes as one flat
   * list, and a field that holds records as another `StructArray`.
   */
  field(name: string): Data {
    return this.#column(findField(this.dtype, name), 0, this.length);
  }

  /** Returns one record as an object. A negative index counts from the end. */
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
