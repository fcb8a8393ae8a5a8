// How the core describes a data type. src/dtype/description.rs writes these objects.

export type NarrowFloatName = "float16" | "bfloat16" | `float8_${string}`;

/** Zarr v3's names, whatever the array's format. */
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

/** One field of a record. */
export interface Field {
  readonly name: string;
  readonly dtype: DataType;
  /** Empty unless the field is a sub-array. */
  readonly shape: readonly number[];
  /** Where it starts in the record, in bytes. */
  readonly offset: number;
}
