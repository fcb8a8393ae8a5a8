// Zarr v3 has two names for a type of records, which store the same bytes.

/** zarr-python 3.1 opens only `structured`, and the specification has only `struct`. */
export interface RecordSpelling {
  readonly name: "struct" | "structured";
}

/** Whether a `dtype` option gives only the name, and so leaves the fields to a copy's source. */
export function isRecordSpelling(dtype: unknown): dtype is RecordSpelling {
  const { name, ...others } = Object(dtype);
  return (name === "struct" || name === "structured") && Object.keys(others).length === 0;
}

/** The name that a `dtype` option asks for. An array's own `dtype` asks for none. */
export function requestedRecordSpelling(dtype: unknown): RecordSpelling | undefined {
  if (isRecordSpelling(dtype)) return dtype;
  return Object(dtype).name === "structured" ? { name: "structured" } : undefined;
}
