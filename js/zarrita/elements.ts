// From the name of a data type to the class that holds its elements.
import { UnsupportedError } from "./errors.js";
import {
  BoolArray,
  ByteStringArray,
  CODE_POINT_BYTES,
  UnicodeStringArray,
} from "./typed-arrays.js";
import type {
  BigintDataType,
  Bool,
  DataType,
  NumberDataType,
  ObjectType,
  StringDataType,
  TypedArray,
} from "./types/data-types.js";

/** The elements of a chunk of any type. */
export type Data = TypedArray<DataType>;

/** A data type, or the kind of JavaScript value that its elements are. */
export type DataTypeQuery = DataType | keyof DataTypesByKind;

interface DataTypesByKind {
  number: NumberDataType;
  bigint: BigintDataType;
  boolean: Bool;
  string: StringDataType;
  object: ObjectType;
}

/** The data types that are left of `D` once `is` has answered yes. */
export type NarrowDataType<
  D extends DataType,
  Query extends DataTypeQuery,
> = Query extends keyof DataTypesByKind ? DataTypesByKind[Query] : Extract<Query, D>;

interface DataClass {
  new (buffer: ArrayBufferLike, byteOffset: number, length: number): Data;
}

const CLASSES: Record<string, unknown> = {
  int8: Int8Array,
  int16: Int16Array,
  int32: Int32Array,
  int64: BigInt64Array,
  uint8: Uint8Array,
  uint16: Uint16Array,
  uint32: Uint32Array,
  uint64: BigUint64Array,
  float32: Float32Array,
  float64: Float64Array,
  bool: BoolArray,
};

/** Whether this is the name of a data type. */
export function isDataType(name: unknown): name is DataType {
  const pattern = /^(u?int(8|16|32|64)|float(16|32|64)|bool|string|v2:object|v2:[SU]\d+)$/;
  return typeof name === "string" && pattern.test(name);
}

/** The kind of JavaScript value that an element is. */
export function kindOf(dtype: DataType): keyof DataTypesByKind {
  if (dtype === "bool") return "boolean";
  if (dtype === "v2:object") return "object";
  if (dtype === "int64" || dtype === "uint64") return "bigint";
  return dtype === "string" || dtype.startsWith("v2:") ? "string" : "number";
}

/** Whether the elements vary in size, and so are held in a plain array. */
export function isVariable(dtype: DataType): boolean {
  return dtype === "string" || dtype === "v2:object";
}

/** The bytes that an element of a fixed size takes. */
export function elementSizeOf(dtype: DataType): number {
  if (dtype === "bool") return 1;
  const digits = Number(/\d+$/.exec(dtype));
  if (dtype.startsWith("v2:U")) return digits * CODE_POINT_BYTES;
  return dtype.startsWith("v2:S") ? digits : digits / 8;
}

/** The bytes of elements of a fixed size, as a view. */
export function bytesOf(data: Data | ArrayBufferView): Uint8Array {
  const { buffer, byteOffset, byteLength } = data as ArrayBufferView;
  return new Uint8Array(buffer, byteOffset, byteLength);
}

function classOf(dtype: string): DataClass {
  // A polyfill may be installed after this module has loaded.
  const found = dtype === "float16" ? Reflect.get(globalThis, "Float16Array") : CLASSES[dtype];
  if (found) return found;
  throw new UnsupportedError(`${dtype} in a runtime that has no typed array for it`);
}

/** Little-endian bytes as elements of a fixed size. They are copied only if they are unaligned. */
export function dataOf(dtype: DataType, bytes: Uint8Array): Data {
  const size = elementSizeOf(dtype);
  const { buffer, byteOffset } = bytes.byteOffset % size === 0 ? bytes : new Uint8Array(bytes);
  const length = bytes.length / size;
  if (dtype.startsWith("v2:S")) return new ByteStringArray(size, buffer, byteOffset, length);
  if (dtype.startsWith("v2:U")) {
    return new UnicodeStringArray(size / CODE_POINT_BYTES, buffer, byteOffset, length);
  }
  return new (classOf(dtype))(buffer, byteOffset, length);
}

/** Zeroed memory, which with `isShared` other threads can see. */
export function allocateBytes(length: number, isShared = false): Uint8Array {
  if (!isShared) return new Uint8Array(length);
  if (typeof SharedArrayBuffer === "function") return new Uint8Array(new SharedArrayBuffer(length));
  throw new UnsupportedError("SharedArrayBuffer in a page that is not cross-origin isolated");
}

/** Room for `count` elements, which are zeros or empty strings. */
export function allocate(dtype: DataType, count: number, isShared = false): Data {
  if (isVariable(dtype)) return new Array<string>(count).fill("");
  return dataOf(dtype, allocateBytes(count * elementSizeOf(dtype), isShared));
}

/** The element at an index. */
export function elementAt(data: Data, index: number): unknown {
  return "get" in data ? data.get(index) : data[index];
}
