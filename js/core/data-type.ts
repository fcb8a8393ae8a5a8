// How the core describes a data type. src/dtype/description.rs writes these objects.

/** The floating-point types of fewer than 32 bits. They are read as a `Float32Array`. */
export type NarrowFloatName = "float16" | "bfloat16" | `float8_${string}`;

/** The name of a data type. Zarr v3's names are used for v2 arrays too. */
export type DataTypeName =
  | "bool"
  | "int8"
  | "int16"
  | "int32"
  | "int64"
  | "uint8"
  | "uint16"
  | "uint32"
  | "uint64"
  | "float32"
  | "float64"
  | "complex64"
  | "complex128"
  | "numpy.datetime64"
  | "numpy.timedelta64"
  | "string"
  | "fixed_length_utf32"
  | "null_terminated_bytes"
  | "bytes"
  | "raw_bytes"
  | "struct"
  | NarrowFloatName
  | `complex_${string}`;

/** Describes the elements of an array. It is what an array's `dtype` property holds. */
export interface DataType<Name extends DataTypeName = DataTypeName> {
  readonly name: Name;
  /** The family that the type belongs to, whatever its size. Records are `"struct"`. */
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
  /** The size of a stored element in bytes, or null for strings and bytes of variable length. */
  readonly size: number | null;
  /** For a datetime or a timedelta, NumPy's name of the unit of time, such as `"ns"`. */
  readonly unit?: string;
  /** For a datetime or a timedelta, how many units one step is: 10 for `datetime64[10s]`. */
  readonly scaleFactor?: number;
  /** For records, their fields in order. */
  readonly fields?: readonly Field[];
}

/** One field of a record. */
export interface Field {
  readonly name: string;
  readonly dtype: DataType;
  /** The shape of the field if it holds a small array in each record. Otherwise it is empty. */
  readonly shape: readonly number[];
  /** Where the field starts in the record, in bytes. */
  readonly offset: number;
}
