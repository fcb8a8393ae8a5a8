// JavaScript values of any type as little-endian elements. What does not fit is refused.
import { bytesOf } from "../base/bytes.js";
import { refuse, show, withContext } from "../base/errors.js";
import { isPlainObject } from "../base/json-text.js";
import { product } from "../base/shape.js";
import { encodeUtf8, hasLoneSurrogate } from "../base/text.js";
import { repeatElement, scatter, singleRun } from "../core/runs.js";
import { fieldSize, StructArray } from "./data.js";
import {
  type DataType,
  type Field,
  isList,
  sameDtype,
  typedArrayClass,
  typedArrayName,
} from "./dtype.js";
import { encodeNumbers, refuseMisfit } from "./encode-numbers.js";

export interface EncodeOptions {
  /** Whether records may have fields besides those of the data type, which are then ignored. */
  allowsExtraFields?: boolean;
}

type JsRecord = Record<string, unknown>;

/** Deeper than any sub-array field. */
const MOST_NESTING = 64;

export function isRecord(value: unknown): value is JsRecord {
  return isPlainObject(value) && !(value instanceof StructArray);
}

function isByteString(dtype: DataType, value: unknown): value is Uint8Array {
  const takesBytes = dtype.kind === "bytes" || dtype.name === "null_terminated_bytes";
  return takesBytes && typedArrayName(value) === "Uint8Array";
}

/** Whether `value` is one element rather than a list of them. */
export function isScalar(dtype: DataType, value: unknown): boolean {
  return isByteString(dtype, value) || !(isList(value) || value instanceof StructArray);
}

/** The bytes of one string or byte string, without padding. */
export function encodeStringElement(dtype: DataType, value: unknown): Uint8Array {
  if (isByteString(dtype, value)) return bytesOf(value);
  if (dtype.kind !== "string") refuseMisfit(dtype, value, ", which takes Uint8Arrays");
  if (typeof value !== "string") refuseMisfit(dtype, value, ", which takes strings");
  if (hasLoneSurrogate(value)) refuseMisfit(dtype, value, ": it has a lone surrogate");
  if (dtype.name !== "fixed_length_utf32") return encodeUtf8(value);
  return bytesOf(Uint32Array.from(value, (character) => character.codePointAt(0) as number));
}

function encodeFixedStrings(dtype: DataType, values: ArrayLike<unknown>): Uint8Array {
  const size = dtype.size as number;
  const bytes = new Uint8Array(values.length * size);
  for (let index = 0; index < values.length; index++) {
    const element = encodeStringElement(dtype, values[index]);
    // Text is padded with NULs. Raw bytes would read back with the padding, so they must be whole.
    if (element.length > size || (dtype.kind === "bytes" && element.length < size)) {
      const room = dtype.name === "fixed_length_utf32" ? `${size / 4} characters` : `${size} bytes`;
      refuseMisfit(dtype, values[index], ` of ${room}`);
    }
    bytes.set(element, index * size);
  }
  return bytes;
}

/** A complex number may be given as its real part alone. */
function toComplexPair(value: unknown): unknown[] {
  return isList(value) ? Array.from(value) : [value, 0];
}

/** From pairs, or from real and imaginary parts in turn. */
function encodeComplex(dtype: DataType, values: ArrayLike<unknown>): Uint8Array {
  const pairs = Array.isArray(values) && isList(values[0]) ? values : undefined;
  const isOdd = pairs ? pairs.some((pair) => pair?.length !== 2) : values.length % 2 !== 0;
  if (isOdd) refuseMisfit(dtype, values, ", which takes real and imaginary parts in pairs");
  return encodeNumbers(dtype, pairs ? pairs.flatMap(toComplexPair) : values);
}

function checkFieldNames(dtype: DataType, names: string[], options: EncodeOptions): void {
  const known = dtype.fields?.map((field) => field.name) ?? [];
  const missing = known.find((name) => !names.includes(name));
  const extra = names.find((name) => !known.includes(name));
  if (missing !== undefined) {
    const hint =
      extra === undefined ? "; to write only some, pass fields" : `, but has ${show(extra)}`;
    refuse(`a record lacks the field ${show(missing)}${hint}`);
  }
  if (extra !== undefined && !options.allowsExtraFields) {
    refuse(`a record has the field ${show(extra)}, which the array lacks`);
  }
}

function checkRecord(dtype: DataType, record: unknown, options: EncodeOptions): void {
  if (!isRecord(record)) refuseMisfit(dtype, record, ", which takes objects");
  checkFieldNames(dtype, Object.keys(record), options);
}

/** One record's sub-array field, from a list that is flat or nested, or from one value for all. */
function encodeSubArray(field: Field, member: unknown, options: EncodeOptions): Uint8Array {
  const { dtype } = field;
  const size = fieldSize(field);
  if (isScalar(dtype, member)) {
    return repeatElement(encodeScalar(dtype, member, options), new Uint8Array(size));
  }
  const flattenRow = (row: unknown): unknown[] =>
    isList(row) && !isScalar(dtype, row) ? Array.from(row).flat(MOST_NESTING) : [row];
  const flat = Array.isArray(member) ? member.flatMap(flattenRow) : member;
  const encoded = encodeElements(dtype, flat, options);
  if (encoded.length !== size) refuse(`needs ${product(field.shape)} values in each record`);
  return encoded;
}

function columnOfRecords(field: Field, records: JsRecord[], options: EncodeOptions): Uint8Array {
  const members = records.map((record) => record[field.name]);
  if (field.shape.length === 0) {
    const elements = field.dtype.kind === "complex" ? members.map(toComplexPair) : members;
    return encodeElements(field.dtype, elements, options);
  }
  const size = fieldSize(field);
  const bytes = new Uint8Array(size * records.length);
  for (const [index, member] of members.entries()) {
    bytes.set(encodeSubArray(field, member, options), index * size);
  }
  return bytes;
}

function columnOfStructArray(field: Field, from: StructArray, options: EncodeOptions): Uint8Array {
  const source = from.dtype.fields?.find(({ name }) => name === field.name)?.dtype as DataType;
  if (source.unit && field.dtype.unit && !sameDtype(source, field.dtype)) {
    const held = `${source.kind} in ${source.scaleFactor} ${source.unit}`;
    refuse(`holds ${held}, which is not the array's unit; convert it first`);
  }
  return encodeElements(field.dtype, from.field(field.name), options);
}

/** Checks the fields that `values` has, and gives a function that encodes one of them. */
function columnEncoder(
  dtype: DataType,
  values: unknown,
  options: EncodeOptions,
): (field: Field) => Uint8Array {
  if (values instanceof StructArray) {
    checkFieldNames(dtype, values.dtype.fields?.map((field) => field.name) ?? [], options);
    return (field) => columnOfStructArray(field, values, options);
  }
  if (Array.isArray(values)) {
    for (const record of values) checkRecord(dtype, record, options);
    return (field) => columnOfRecords(field, values, options);
  }
  checkRecord(dtype, values, options);
  return (field) => encodeElements(field.dtype, (values as JsRecord)[field.name], options);
}

/** From a `StructArray`, a list of records, or an object of columns. */
function encodeRecords(dtype: DataType, values: unknown, options: EncodeOptions): Uint8Array {
  if (values instanceof StructArray && sameDtype(values.dtype, dtype)) return values.bytes;
  const encodeColumn = columnEncoder(dtype, values, options);
  const recordSize = dtype.size as number;
  let records: Uint8Array | undefined;
  for (const field of dtype.fields ?? []) {
    try {
      const column = encodeColumn(field);
      const size = fieldSize(field);
      records ??= new Uint8Array(Math.floor(column.length / size) * recordSize);
      const count = records.length / recordSize;
      if (column.length !== count * size) refuse("does not have one value for each record");
      const run = singleRun({ start: field.offset, length: size, count, step: recordSize });
      scatter(column, run, records, 1);
    } catch (error) {
      throw withContext(`field ${show(field.name)}`, error);
    }
  }
  return records as Uint8Array;
}

/** One element of any type of fixed size. */
export function encodeScalar(dtype: DataType, value: unknown, options?: EncodeOptions): Uint8Array {
  return encodeElements(dtype, [dtype.kind === "complex" ? toComplexPair(value) : value], options);
}

/** Elements of any type of fixed size. The result may share memory with `values`. */
export function encodeElements(
  dtype: DataType,
  values: unknown,
  options: EncodeOptions = {},
): Uint8Array {
  if (dtype.fields) return encodeRecords(dtype, values, options);
  if (!isList(values)) return refuseMisfit(dtype, values, ": a list of values is needed");
  if (!typedArrayClass(dtype)) return encodeFixedStrings(dtype, values);
  return dtype.kind === "complex" ? encodeComplex(dtype, values) : encodeNumbers(dtype, values);
}
