// JavaScript values to little-endian elements. Nothing that does not fit is let through.

import { show, withContext, ZarrError } from "../base/errors.js";
import type { Core } from "../engine/core.js";
import { repeat, scatter } from "../engine/placement.js";
import {
  bytesOf,
  type DataType,
  type Field,
  isList,
  isNarrowFloat,
  numberSize,
  product,
  type TypedArrayClass,
  typedArrayClass,
  typedArrayName,
} from "./dtype.js";
import { StructArray } from "./struct-array.js";

type List = ArrayLike<unknown>;

export interface Encoder {
  core: Core;
  /** Whether records may have fields besides those being written. */
  extraFields: boolean;
}

const SECONDS: Record<string, bigint> = { W: 604_800n, D: 86_400n, h: 3600n, m: 60n, s: 1n };
const NOT_A_TIME = -(2n ** 63n);

function misfit(dtype: DataType, value: unknown, why = ""): never {
  throw new ZarrError("INVALID_VALUE", `${show(value)} does not fit in ${dtype.name}${why}`);
}

/** A date as a count of the type's unit, if it is a whole one. */
function fromDate(dtype: DataType, date: Date): bigint {
  const { unit = "", scaleFactor = 1 } = dtype;
  if (Number.isNaN(date.getTime())) return NOT_A_TIME;
  const months = (date.getUTCFullYear() - 1970) * 12 + date.getUTCMonth();
  let [count, per] = [BigInt(date.getTime()), 1000n * (SECONDS[unit] ?? 0n)];
  const finer = ["ms", "us", "ns", "ps", "fs", "as"].indexOf(unit);
  if (finer >= 0) [count, per] = [count * 1000n ** BigInt(finer), 1n];
  if (/^[YM]$/.test(unit) && Date.UTC(1970, months) === date.getTime())
    [count, per] = [BigInt(months), unit === "Y" ? 12n : 1n];
  per *= BigInt(scaleFactor);
  return per > 0n && count % per === 0n
    ? count / per
    : misfit(dtype, date.toISOString(), `: it is not a whole number of the unit ${unit}`);
}

function toBigInt(dtype: DataType, value: unknown): bigint {
  if (typeof value === "bigint") return value;
  if (typeof value === "boolean" || Number.isInteger(value)) return BigInt(value as number);
  if (dtype.unit && value === "NaT") return NOT_A_TIME;
  return dtype.kind === "datetime" && value instanceof Date
    ? fromDate(dtype, value)
    : misfit(dtype, value);
}

function toNumber(dtype: DataType, value: unknown): number {
  if (typeof value === "number") return value;
  return typeof value === "boolean" || typeof value === "bigint"
    ? Number(value)
    : misfit(dtype, value);
}

function encodeNumbers({ core }: Encoder, dtype: DataType, values: List): Uint8Array {
  if (isNarrowFloat(dtype)) {
    const [bytes, slab] = [new Uint8Array(values.length * numberSize(dtype)), 1 << 16];
    for (let start = 0; start < values.length; start += slab) {
      const numbers = new Float64Array(Math.min(slab, values.length - start));
      for (let at = 0; at < numbers.length; at++) numbers[at] = toNumber(dtype, values[start + at]);
      bytes.set(
        core.call((wasm) => wasm.narrow(dtype.name, numbers)),
        start * numberSize(dtype),
      );
    }
    return bytes;
  }
  const View = typedArrayClass(dtype) as TypedArrayClass;
  if (typedArrayName(values) === View.name && dtype.kind !== "bool")
    return bytesOf(values as Uint8Array);
  const typed = new View(values.length);
  const [isBig, isFloat] = [View.name.startsWith("Big"), View.name.startsWith("Float")];
  for (let at = 0; at < values.length; at++) {
    const number = isBig ? toBigInt(dtype, values[at]) : toNumber(dtype, values[at]);
    typed[at] = number;
    const kept = isFloat
      ? Number.isFinite(typed[at]) || !Number.isFinite(number)
      : typed[at] === number;
    if (!kept || (dtype.kind === "bool" && number > 1)) misfit(dtype, values[at]);
  }
  return bytesOf(typed);
}

/** The bytes of one string or byte string, without padding. */
export function encodeBlob(dtype: DataType, value: unknown): Uint8Array {
  if (
    typedArrayName(value) === "Uint8Array" &&
    (dtype.kind === "bytes" || dtype.name === "null_terminated_bytes")
  )
    return bytesOf(value as Uint8Array);
  if (dtype.kind !== "string" || typeof value !== "string")
    return misfit(
      dtype,
      value,
      `, which takes ${dtype.kind === "string" ? "strings" : "Uint8Arrays"}`,
    );
  if (!value.isWellFormed()) misfit(dtype, value, ": it has a lone surrogate");
  if (dtype.name !== "fixed_length_utf32") return new TextEncoder().encode(value);
  return bytesOf(Uint32Array.from(value, (char) => char.codePointAt(0) as number));
}

function encodeFixedBlobs(dtype: DataType, values: List): Uint8Array {
  const size = dtype.size as number;
  const bytes = new Uint8Array(values.length * size);
  for (let at = 0; at < values.length; at++) {
    const blob = encodeBlob(dtype, values[at]);
    if (blob.length > size || (dtype.kind === "bytes" && blob.length < size)) {
      misfit(
        dtype,
        values[at],
        ` of ${dtype.name === "fixed_length_utf32" ? `${size / 4} characters` : `${size} bytes`}`,
      );
    }
    bytes.set(blob, at * size);
  }
  return bytes;
}

function checkFields({ extraFields }: Encoder, dtype: DataType, names: string[]): void {
  const known = dtype.fields?.map((field) => field.name) ?? [];
  const missing = known.find((name) => !names.includes(name));
  if (missing !== undefined)
    throw new ZarrError(
      "INVALID_VALUE",
      `a record lacks the field ${show(missing)}; to write only some, pass fields`,
    );
  const unknown = extraFields ? undefined : names.find((name) => !known.includes(name));
  if (unknown !== undefined)
    throw new ZarrError(
      "INVALID_VALUE",
      `a record has the field ${show(unknown)}, which the array lacks`,
    );
}

/** One column from a list of records. A sub-array field takes a list, flat or nested, or one value for all. */
function encodeMembers(
  encoder: Encoder,
  field: Field,
  records: Record<string, unknown>[],
): Uint8Array {
  const members = records.map((record) => record[field.name]);
  if (field.shape.length === 0)
    return encodeElements(
      encoder,
      field.dtype,
      field.dtype.kind === "complex" ? members.map(toPair) : members,
    );
  const size = (field.dtype.size as number) * product(field.shape);
  const bytes = new Uint8Array(size * records.length);
  for (const [at, member] of members.entries()) {
    const flat = Array.isArray(member)
      ? member.flatMap((row) =>
          isList(row) && !isScalar(field.dtype, row) ? Array.from(row).flat(64) : [row],
        )
      : member;
    const encoded = isScalar(field.dtype, member)
      ? repeat(encodeScalar(encoder, field.dtype, member), new Uint8Array(size))
      : encodeElements(encoder, field.dtype, flat);
    if (encoded.length !== size)
      throw new ZarrError("INVALID_VALUE", `needs ${product(field.shape)} values in each record`);
    bytes.set(encoded, at * size);
  }
  return bytes;
}

/** From a `StructArray`, a list of records, or an object of columns. */
function encodeRecords(encoder: Encoder, dtype: DataType, values: unknown): Uint8Array {
  let column: (field: Field) => Uint8Array;
  if (values instanceof StructArray) {
    if (JSON.stringify(values.dtype) === JSON.stringify(dtype)) return values.bytes;
    checkFields(encoder, dtype, values.dtype.fields?.map((field) => field.name) ?? []);
    column = (field) => {
      const from = values.dtype.fields?.find(({ name }) => name === field.name)?.dtype as DataType;
      if (from.unit && field.dtype.unit && JSON.stringify(from) !== JSON.stringify(field.dtype)) {
        throw new ZarrError(
          "INVALID_VALUE",
          `holds ${from.kind} in ${from.scaleFactor} ${from.unit}, which is not the array's unit; convert it first`,
        );
      }
      return encodeElements(encoder, field.dtype, values.field(field.name));
    };
  } else if (Array.isArray(values)) {
    for (const record of values)
      checkFields(
        encoder,
        dtype,
        isRecord(record) ? Object.keys(record) : misfit(dtype, record, ", which takes objects"),
      );
    column = (field) => encodeMembers(encoder, field, values);
  } else {
    checkFields(
      encoder,
      dtype,
      isRecord(values) ? Object.keys(values) : misfit(dtype, values, ", which takes objects"),
    );
    column = (field) =>
      encodeElements(encoder, field.dtype, (values as Record<string, unknown>)[field.name]);
  }
  let bytes: Uint8Array | undefined;
  for (const field of dtype.fields ?? []) {
    try {
      const [packed, size, step] = [
        column(field),
        (field.dtype.size as number) * product(field.shape),
        dtype.size as number,
      ];
      bytes ??= new Uint8Array(Math.floor(packed.length / size) * step);
      if (packed.length !== (bytes.length / step) * size)
        throw new ZarrError("INVALID_VALUE", "does not have one value for each record");
      scatter(packed, [field.offset, size, packed.length / size, step], bytes, 1);
    } catch (error) {
      throw withContext(`field ${show(field.name)}`, error);
    }
  }
  return bytes as Uint8Array;
}

export function isRecord(value: unknown): value is Record<string, unknown> {
  return (
    Object.prototype.toString.call(value) === "[object Object]" && !(value instanceof StructArray)
  );
}

function toPair(value: unknown): unknown[] {
  return isList(value) ? Array.from(value) : [value, 0];
}

/** Whether `value` is one element rather than a list of them. */
export function isScalar(dtype: DataType, value: unknown): boolean {
  const takesBytes = dtype.kind === "bytes" || dtype.name === "null_terminated_bytes";
  return (
    (takesBytes && typedArrayName(value) === "Uint8Array") ||
    !(isList(value) || value instanceof StructArray)
  );
}

export function encodeScalar(encoder: Encoder, dtype: DataType, value: unknown): Uint8Array {
  return encodeElements(encoder, dtype, [dtype.kind === "complex" ? toPair(value) : value]);
}

/** For any type of fixed size. The result may share memory with `values`. */
export function encodeElements(encoder: Encoder, dtype: DataType, values: unknown): Uint8Array {
  if (dtype.fields) return encodeRecords(encoder, dtype, values);
  if (!isList(values)) return misfit(dtype, values, ": a list of values is needed");
  if (!typedArrayClass(dtype)) return encodeFixedBlobs(dtype, values);
  if (dtype.kind !== "complex") return encodeNumbers(encoder, dtype, values);
  const isPaired = Array.isArray(values) && isList(values[0]);
  if (isPaired ? values.some((pair) => pair?.length !== 2) : values.length % 2)
    misfit(dtype, values, ", which takes real and imaginary parts in pairs");
  return encodeNumbers(encoder, dtype, isPaired ? values.flatMap(toPair) : values);
}
