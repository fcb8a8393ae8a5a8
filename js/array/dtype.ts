// Data types as JavaScript sees them.
import type { StructArray } from "./struct-array.js";

type NarrowFloat = "float16" | "bfloat16" | `float8_${string}`;

/** The `data` of a read, by the name of the data type. */
export type DataOf<Name extends string> = Name extends keyof FixedNames
  ? FixedNames[Name]
  : Name extends NarrowFloat | `complex_${string}`
    ? Float32Array
    : Data;

interface FixedNames {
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

/** Zarr v3's names, whatever the array's format. */
export type DataTypeName = keyof FixedNames | NarrowFloat | `complex_${string}`;

export interface DataType<Name extends DataTypeName = DataTypeName> {
  readonly name: Name;
  readonly kind:
    | "bool"
    | "int"
    | "uint"
    | "float"
    | "complex"
    | "datetime"
    | "timedelta"
    | "string"
    | "bytes"
    | "struct";
  /** Bytes per stored element, or null if that varies. */
  readonly size: number | null;
  /** For times: NumPy's unit, such as `"ns"`, and how many of it one count stands for. */
  readonly unit?: string;
  readonly scaleFactor?: number;
  /** For records. */
  readonly fields?: readonly Field[];
}

export interface Field {
  readonly name: string;
  readonly dtype: DataType;
  /** Empty unless the field is a sub-array. */
  readonly shape: readonly number[];
  readonly offset: number;
}

/** A v3 name, a NumPy string such as `"<f4"`, an array's `dtype`, or `[[field, dtype, shape?], ...]`. */
export type DataTypeLike =
  | DataTypeName
  | (string & {})
  | { readonly name: string; readonly configuration?: object }
  | DataType
  | readonly (readonly (DataTypeLike | number | readonly number[])[])[];

export type NumberArray =
  | Int8Array
  | Int16Array
  | Int32Array
  | Uint8Array
  | Uint16Array
  | Uint32Array
  | Float32Array
  | Float64Array;
export type TypedArray = NumberArray | BigInt64Array | BigUint64Array;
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

export interface TypedArrayClass {
  new (length: number): TypedArray;
  new (buffer: ArrayBufferLike, offset: number, length: number): TypedArray;
  readonly BYTES_PER_ELEMENT: number;
  readonly name: string;
}

const SIGNED = { 1: Int8Array, 2: Int16Array, 4: Int32Array, 8: BigInt64Array };
const UNSIGNED = { 1: Uint8Array, 2: Uint16Array, 4: Uint32Array, 8: BigUint64Array };

/** The bytes of one number: half an element for a complex type. */
export function numberSize({ kind, size }: DataType): number {
  return (size as number) / (kind === "complex" ? 2 : 1);
}

/** Floats that have no typed array of their own, and are read as float32. */
export function isNarrowFloat(dtype: DataType): boolean {
  return (dtype.kind === "float" || dtype.kind === "complex") && numberSize(dtype) < 4;
}

/** Undefined for strings, bytes and records. */
export function typedArrayClass(dtype: DataType): TypedArrayClass | undefined {
  const size = numberSize(dtype) as keyof typeof SIGNED;
  if (dtype.kind === "float" || dtype.kind === "complex")
    return (size === 8 ? Float64Array : Float32Array) as TypedArrayClass;
  if (dtype.kind === "string" || dtype.kind === "bytes" || dtype.kind === "struct")
    return undefined;
  return (dtype.kind === "uint" || dtype.kind === "bool" ? UNSIGNED : SIGNED)[
    size
  ] as TypedArrayClass;
}

/** `Int32Array` for one from any realm. `Buffer` counts as a `Uint8Array`. */
export function typedArrayName(value: unknown): string | undefined {
  return ArrayBuffer.isView(value) ? (value as Uint8Array)[Symbol.toStringTag] : undefined;
}

export function isList(value: unknown): value is ArrayLike<unknown> {
  return Array.isArray(value) || typedArrayName(value) !== undefined;
}

export function bytesOf(view: ArrayBufferView): Uint8Array {
  return new Uint8Array(view.buffer, view.byteOffset, view.byteLength);
}

export function product(shape: readonly number[]): number {
  return shape.includes(0) ? 0 : shape.reduce((all, length) => all * length, 1);
}

export function stridesOf(shape: readonly number[]): number[] {
  return shape.map((_, axis) => product(shape.slice(axis + 1).map((length) => length || 1)));
}
