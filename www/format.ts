// Numbers and values as text.
import type { DataType } from "zarr-wasm";

export const product = (shape: readonly number[]): number =>
  shape.reduce((all, length) => all * length, 1);

export const clamp = (value: number, low: number, high: number): number =>
  Math.max(low, Math.min(value, high));

export function formatNumber(value: number, digits = 6): string {
  if (!Number.isFinite(value) || Number.isSafeInteger(value)) return String(value);
  const rounded = Number(value.toPrecision(digits));
  return Math.abs(rounded) < 1e-4 || Math.abs(rounded) >= 1e15
    ? rounded.toExponential()
    : String(rounded);
}

export function formatBytes(bytes: number): string {
  const power = Math.min(Math.floor(Math.log10(bytes || 1) / 3), 6);
  return `${Number((bytes / 1000 ** power).toPrecision(3))}\u00a0${["B", "kB", "MB", "GB", "TB", "PB", "EB"][power]}`;
}

export const formatShape = (shape: readonly number[]): string => shape.join(" × ") || "scalar";

export const counted = (count: number, noun: string): string =>
  `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

export function formatType({ name, fields, unit }: DataType): string {
  if (!fields) return unit ? `${name}[${unit}]` : name;
  return `{ ${fields.map((field) => `${field.name}: ${formatType(field.dtype)}${field.shape.length ? `[${field.shape}]` : ""}`).join(", ")} }`;
}

/** An element or an attribute. */
export function formatValue(value: unknown, digits = 7): string {
  if (typeof value === "number") return formatNumber(value, digits);
  if (typeof value !== "object" || value === null) return String(value);
  const inner = (item: unknown): string =>
    typeof item === "string" ? JSON.stringify(item) : formatValue(item, digits);
  if (Symbol.iterator in value)
    return `[${Array.from(value as Iterable<unknown>, inner).join(", ")}]`;
  return `{ ${Object.entries(value)
    .map(([name, item]) => `${name}: ${inner(item)}`)
    .join(", ")} }`;
}
