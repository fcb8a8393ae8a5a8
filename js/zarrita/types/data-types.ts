// The names of data types, and what their elements are in JavaScript.
import type { BoolArray, ByteStringArray, UnicodeStringArray } from "../typed-arrays.js";

/** A signed integer of 8 bits. */
export type Int8 = "int8";

/** A signed integer of 16 bits. */
export type Int16 = "int16";

/** A signed integer of 32 bits. */
export type Int32 = "int32";

/** A signed integer of 64 bits. */
export type Int64 = "int64";

/** An unsigned integer of 8 bits. */
export type Uint8 = "uint8";

/** An unsigned integer of 16 bits. */
export type Uint16 = "uint16";

/** An unsigned integer of 32 bits. */
export type Uint32 = "uint32";

/** An unsigned integer of 64 bits. */
export type Uint64 = "uint64";

/** A float of 16 bits. */
export type Float16 = "float16";

/** A float of 32 bits. */
export type Float32 = "float32";

/** A float of 64 bits. */
export type Float64 = "float64";

/** A boolean, stored in one byte. */
export type Bool = "bool";

/** A string of at most this many code points. */
export type UnicodeStr = `v2:U${number}`;

/** A string of at most this many bytes. */
export type ByteStr = `v2:S${number}`;

/** A string of any length. */
type VariableString = "string";

export type { VariableString as String };

/** Zarr v2's Python objects. */
export type ObjectType = "v2:object";

/** It is `never` unless the program's `lib` declares `Float16Array`. */
type DeclaredFloat16Array = typeof globalThis extends {
  Float16Array: { prototype: infer Instance };
}
  ? Instance
  : never;

/** The types whose elements are numbers. */
export type NumberDataType =
  | Int8
  | Int16
  | Int32
  | Uint8
  | Uint16
  | Uint32
  | ([DeclaredFloat16Array] extends [never] ? never : Float16)
  | Float32
  | Float64;

/** The types whose elements are bigints. */
export type BigintDataType = Int64 | Uint64;

/** The types whose elements are strings. */
export type StringDataType = UnicodeStr | ByteStr | VariableString;

/** Every data type. */
export type DataType = NumberDataType | BigintDataType | StringDataType | ObjectType | Bool;

/** One element. */
export type Scalar<D extends DataType> = D extends NumberDataType
  ? number
  : D extends BigintDataType
    ? bigint
    : D extends StringDataType
      ? string
      : D extends Bool
        ? boolean
        : unknown;

interface DataByName {
  int8: Int8Array;
  int16: Int16Array;
  int32: Int32Array;
  int64: BigInt64Array;
  uint8: Uint8Array;
  uint16: Uint16Array;
  uint32: Uint32Array;
  uint64: BigUint64Array;
  float16: DeclaredFloat16Array;
  float32: Float32Array;
  float64: Float64Array;
  bool: BoolArray;
  string: string[];
  "v2:object": unknown[];
}

/** What holds many elements. */
export type TypedArray<D extends DataType> = D extends keyof DataByName
  ? DataByName[D]
  : D extends UnicodeStr
    ? UnicodeStringArray
    : ByteStringArray;

/** The class of a `TypedArray`. */
export type TypedArrayConstructor<D extends DataType> = {
  new (length: number): TypedArray<D>;
  new (
    source: ArrayLike<Scalar<D>> | ArrayBufferLike,
    byteOffset?: number,
    length?: number,
  ): TypedArray<D>;
};

/** Elements with a shape. `stride` is in elements. */
export type Chunk<D extends DataType> = {
  data: TypedArray<D>;
  shape: number[];
  stride: number[];
};
