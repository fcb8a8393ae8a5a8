// Sizes, shapes, counts and data types as text.
import type { DataType, Field } from "zarr-wasm";

const BYTE_UNITS = ["B", "kB", "MB", "GB", "TB", "PB", "EB"];
const COUNT_FORMAT = new Intl.NumberFormat("en");
const NO_BREAK_SPACE = "\u00a0";

/** A size to three digits, such as `1.23 MB`. */
export function formatBytes(bytes: number): string {
  const power = Math.min(Math.floor(Math.log10(bytes || 1) / 3), BYTE_UNITS.length - 1);
  const amount = Number((bytes / 1000 ** power).toPrecision(3));
  return `${amount}${NO_BREAK_SPACE}${BYTE_UNITS[power]}`;
}

/** A shape such as `80 × 60`. */
export function formatShape(shape: readonly number[]): string {
  return shape.length > 0 ? shape.join(" × ") : "scalar";
}

/** A count with its noun, such as `1 row` or `2,000 rows`. */
export function formatCount(count: number, noun: string): string {
  return `${COUNT_FORMAT.format(count)} ${noun}${count === 1 ? "" : "s"}`;
}

function formatField({ name, dtype, shape }: Field): string {
  const subArrayShape = shape.length > 0 ? `[${shape.join(",")}]` : "";
  return `${name}: ${formatDataType(dtype)}${subArrayShape}`;
}

/** A data type such as `int16`, `datetime64[s]` or `{ id: int32 }`. */
export function formatDataType({ name, fields, unit }: DataType): string {
  if (fields) return `{ ${fields.map(formatField).join(", ")} }`;
  return unit ? `${name}[${unit}]` : name;
}

/** What follows the last slash of a path. */
export function lastSegment(path: string): string {
  return path.slice(path.lastIndexOf("/") + 1);
}
