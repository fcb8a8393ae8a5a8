// Data types as text.
import type { DataType, Field } from "zarr-wasm";
import { formatShape } from "./shapes.js";

function formatField({ name, dtype, shape }: Field): string {
  const subArrayShape = shape.length > 0 ? formatShape(shape) : "";
  return `${name}: ${formatDataType(dtype)}${subArrayShape}`;
}

/** A data type such as `int16`, `numpy.datetime64[10s]` or `{id: int32}`. */
export function formatDataType(dtype: DataType): string {
  const { name, fields, unit, scaleFactor = 1, kind, size } = dtype;
  if (fields) return `{${fields.map(formatField).join(", ")}}`;
  if (unit) return `${name}[${scaleFactor === 1 ? "" : scaleFactor}${unit}]`;
  if (size && (kind === "string" || kind === "bytes")) return `${name}[${size} B]`;
  return name;
}
