// Data types as text.
import type { DataType, Field } from "zarr-wasm";
import { formatShape } from "./shapes.js";

function formatField({ name, dtype, shape }: Field): string {
  const subArrayShape = shape.length > 0 ? formatShape(shape) : "";
  return `${name}: ${formatDataType(dtype)}${subArrayShape}`;
}

/** A data type such as `int16`, `numpy.datetime64[s]` or `{id: int32}`. */
export function formatDataType({ name, fields, unit, kind, size }: DataType): string {
  if (fields) return `{${fields.map(formatField).join(", ")}}`;
  if (unit) return `${name}[${unit}]`;
  if (size && (kind === "string" || kind === "bytes")) return `${name}[${size} B]`;
  return name;
}
