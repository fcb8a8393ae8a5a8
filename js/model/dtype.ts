// Data types, and the typed arrays that hold their numbers.
import { show, ZarrError } from "../base/errors.js";
import type { DataType, DataTypeName, Field, NarrowFloatName } from "../core/data-type.js";

export type { DataType, DataTypeName, Field } from "../core/data-type.js";

/**
 * The ways to name a data type: a Zarr v3 name such as `"float32"`, a NumPy string such as `"<f4"`,
 * the JSON of a v3 data type, or another array's `dtype`. Records are given as a list of their
 * fields, `[[name, dtype, shape?], ...]`.
 */
export type DataTypeLike =
  | DataTypeName
  | (string & {})
  | { readonly name: string; readonly configuration?: object }
  | DataType
  | readonly (readonly (DataTypeLike | number | readonly number[])[])[];

/**
 * The data types whose elements are read as JavaScript numbers. The 64-bit integers are not among
 * them, because they are read as `bigint`.
 */
export type NumberName =
  | "int8"
  | "int16"
  | "int32"
  | "uint8"
  | "uint16"
  | "uint32"
  | "float32"
  | "float64"
  | NarrowFloatName;

/** A typed array whose elements are JavaScript numbers, and not `bigint`. */
export type NumberArray =
  | Int8Array
  | Int16Array
  | Int32Array
  | Uint8Array
  | Uint16Array
  | Uint32Array
  | Float32Array
  | Float64Array;

/** Any typed array that a read can return. */
export type TypedArray = NumberArray | BigInt64Array | BigUint64Array;

export interface TypedArrayClass {
  new (length: number): TypedArray;
  new (buffer: ArrayBufferLike, offset: number, length: number): TypedArray;
  readonly BYTES_PER_ELEMENT: number;
  readonly name: string;
}

const SIGNED_BY_SIZE = { 1: Int8Array, 2: Int16Array, 4: Int32Array, 8: BigInt64Array };
const UNSIGNED_BY_SIZE = { 1: Uint8Array, 2: Uint16Array, 4: Uint32Array, 8: BigUint64Array };

/** NumPy's "not a time", as a datetime64 or a timedelta64 stores it. */
export const NOT_A_TIME: bigint = -(2n ** 63n);

/** The bytes of one number, which is half an element of a complex type. */
export function numberSize({ kind, size }: DataType): number {
  return (size as number) / (kind === "complex" ? 2 : 1);
}

/** Whether it is made of floats that have no typed array of their own, and are read as float32. */
export function isNarrowFloat(dtype: DataType): boolean {
  return (dtype.kind === "float" || dtype.kind === "complex") && numberSize(dtype) < 4;
}

/** Whether formulas and reductions take it as it is: booleans, integers and real floats. */
export function isComputable({ kind }: DataType): boolean {
  return kind === "bool" || kind === "int" || kind === "uint" || kind === "float";
}

export function sameDtype(a: DataType, b: DataType): boolean {
  return JSON.stringify(a) === JSON.stringify(b);
}

/** Whether it has this name or, for `"number"`, is one of `NumberName`. */
export function isDtype({ name, kind, size }: DataType, wanted: string): boolean {
  if (wanted !== "number") return name === wanted;
  return kind === "float" || ((kind === "int" || kind === "uint") && size !== 8);
}

/** The format in which values of this type are held. v2 has every layout of records. */
export function formatHolding(dtype: DataTypeLike): 2 | 3 {
  return Array.isArray(dtype) || (dtype as DataType).kind === "struct" ? 2 : 3;
}

/** The core converts booleans as the integers that they are stored as. */
export function boolAsInteger(dtype: DataType): DataType {
  return dtype.kind === "bool" ? { name: "int8", kind: "int", size: 1 } : dtype;
}

/** The field of records that has this name. */
export function findField({ name: typeName, fields }: DataType, name: string): Field {
  const field = fields?.find((candidate) => candidate.name === name);
  if (field) return field;
  const known = fields?.map((candidate) => show(candidate.name)).join(", ");
  const why = fields ? `the fields are ${known}` : `${typeName} has none`;
  throw new ZarrError("INVALID_SELECTION", `there is no field ${show(name)}; ${why}`);
}

/** The typed array that holds the type's numbers. Undefined for strings, bytes and records. */
export function typedArrayClass(dtype: DataType): TypedArrayClass | undefined {
  const size = numberSize(dtype) as keyof typeof SIGNED_BY_SIZE;
  switch (dtype.kind) {
    case "float":
    case "complex":
      return (size === 8 ? Float64Array : Float32Array) as TypedArrayClass;
    case "uint":
    case "bool":
      return UNSIGNED_BY_SIZE[size] as TypedArrayClass;
    case "int":
    case "datetime":
    case "timedelta":
      return SIGNED_BY_SIZE[size] as TypedArrayClass;
    default:
      return undefined;
  }
}

/** `"Int32Array"` for one from any realm, and so on. A `Buffer` counts as a `Uint8Array`. */
export function typedArrayName(value: unknown): string | undefined {
  return ArrayBuffer.isView(value) ? (value as Uint8Array)[Symbol.toStringTag] : undefined;
}

/** Whether it is an array or a typed array. */
export function isList(value: unknown): value is ArrayLike<unknown> {
  return Array.isArray(value) || typedArrayName(value) !== undefined;
}
