// The value of a write, which is checked and encoded before anything is stored.
import { refuse, show } from "../base/errors.js";
import { product, stridesOf } from "../base/shape.js";
import { giveTurn, isTurnOver } from "../base/turns.js";
import { repeatElement } from "../core/runs.js";
import type { ElementLayout } from "./array-model.js";
import { type Data, type Scalar, StructArray } from "./data.js";
import { type DataType, isList, type TypedArray } from "./dtype.js";
import {
  type EncodeOptions,
  encodeElements,
  encodeScalar,
  encodeStringElement,
  isRecord,
  isScalar,
} from "./encode-elements.js";
import { needsNoConversion, refuseMisfit } from "./encode-numbers.js";

/** Elements to write, as one flat list in C order. */
export type FlatValue = Data | ArrayLike<Scalar | Date | object>;

/**
 * What can be written to a selection. A single element is written to every selected place. A flat
 * list gives the elements in C order. `{ data, shape }` is broadcast to the selection as in NumPy,
 * and for records its `data` may be an object with a list for each field.
 */
export type Value =
  | Scalar
  | Date
  | FlatValue
  | {
      data: FlatValue | Record<string, FlatValue>;
      shape: readonly number[];
      stride?: readonly number[];
    };

/** Elements of a fixed size side by side, or the bytes of each one of variable length. */
export type Elements = Uint8Array | Uint8Array[];

export interface EncodedValue {
  elements: Elements;
  count: number;
  /** Undefined for flat data, whose shape depends on where it goes. */
  shape: number[] | undefined;
}

interface ShapedValue {
  data: unknown;
  shape: ArrayLike<number>;
  stride?: ArrayLike<number>;
}

function isShaped(dtype: DataType, value: unknown): value is ShapedValue {
  if (!isRecord(value) || !("data" in value) || !isList(value.shape)) return false;
  const names = dtype.fields?.map((field) => field.name) ?? [];
  if (!names.includes("data") || !names.includes("shape")) return true;
  // A record has fields of these very names, so this is one unless its data holds records.
  return value.data instanceof StructArray || isRecord((value.data as unknown[])?.[0]);
}

function checkedShape({ shape: given, stride }: ShapedValue, count: number): number[] {
  const shape = Array.from(given);
  const isValid = shape.every((length) => Number.isSafeInteger(length) && length >= 0);
  if (!isValid || product(shape) !== count) {
    refuse(`the value has ${count} elements, which is not the shape ${show(shape)} that it states`);
  }
  const isOutOfOrder = (step: number, axis: number): boolean =>
    shape[axis] > 1 && step !== stride?.[axis];
  if (stride && count > 0 && stridesOf(shape).some(isOutOfOrder)) {
    refuse(`the value has the stride ${show(Array.from(stride))}; it must be in C order`);
  }
  return shape;
}

/** Refuses a value with a shape that has a misspelt key, such as `{ values, shape }`. */
function checkShapedKeys(dtype: DataType, value: unknown): void {
  if (dtype.fields || !isRecord(value) || !("data" in value || "shape" in value)) return;
  const other = Object.keys(value).find((key) => !["data", "shape", "stride"].includes(key));
  const problem = other === undefined ? ", of which shape is a list" : `, not ${show(other)}`;
  refuse(`a value with a shape has the keys data and shape${problem}`);
}

/** A value, taken apart but not yet encoded. */
interface ParsedValue {
  data: unknown;
  shaped: ShapedValue | undefined;
  isOneElement: boolean;
}

function parseValue(dtype: DataType, value: unknown): ParsedValue {
  if (isShaped(dtype, value)) return { data: value.data, shaped: value, isOneElement: false };
  checkShapedKeys(dtype, value);
  return { data: value, shaped: undefined, isOneElement: isScalar(dtype, value) };
}

function encodeData(
  dtype: DataType,
  { data, isOneElement }: Omit<ParsedValue, "shaped">,
  options?: EncodeOptions,
): Elements {
  if (dtype.size !== null) {
    return (isOneElement ? encodeScalar : encodeElements)(dtype, data, options);
  }
  const items = isOneElement || !isList(data) ? [data] : data;
  return Array.from(items, (item) => encodeStringElement(dtype, item));
}

function toEncodedValue(dtype: DataType, parsed: ParsedValue, elements: Elements): EncodedValue {
  const count = elements.length / (dtype.size ?? 1);
  if (parsed.shaped) return { elements, count, shape: checkedShape(parsed.shaped, count) };
  return { elements, count, shape: parsed.isOneElement ? [] : undefined };
}

export function encodeValue(
  dtype: DataType,
  value: unknown,
  options?: EncodeOptions,
): EncodedValue {
  const parsed = parseValue(dtype, value);
  return toEncodedValue(dtype, parsed, encodeData(dtype, parsed, options));
}

/** How many items are encoded at a time. It is even, so that no complex number is split. */
const SLAB_LENGTH = 1 << 13;

type List = unknown[] | TypedArray;
type PacedOptions = EncodeOptions & { signal?: AbortSignal };

async function encodeInSlabs(
  dtype: DataType,
  list: List,
  options: PacedOptions,
): Promise<Elements> {
  const strings: Uint8Array[] = [];
  let bytes: Uint8Array | undefined;
  for (let start = 0; start < list.length; start += SLAB_LENGTH) {
    if (isTurnOver()) await giveTurn(options.signal);
    const data = list.slice(start, start + SLAB_LENGTH);
    const slab = encodeData(dtype, { data, isOneElement: false }, options);
    if (Array.isArray(slab)) {
      strings.push(...slab);
      continue;
    }
    const bytesPerItem = slab.length / data.length;
    bytes ??= new Uint8Array(list.length * bytesPerItem);
    // Complex numbers may not be pairs in one slab and parts in another.
    if (bytes.length !== list.length * bytesPerItem) refuseMisfit(dtype, data[0]);
    bytes.set(slab, start * bytesPerItem);
  }
  return bytes ?? strings;
}

/**
 * Like `encodeValue`, but timers and aborts get their turn while a long list is converted. Any
 * other value is encoded, or refused, before this returns.
 */
export function encodeValueInTurns(
  dtype: DataType,
  value: unknown,
  options: PacedOptions,
): EncodedValue | Promise<EncodedValue> {
  const parsed = parseValue(dtype, value);
  const { data } = parsed;
  const isLong = isList(data) && data.length > SLAB_LENGTH && !parsed.isOneElement;
  if (!isLong || needsNoConversion(dtype, data)) return encodeValue(dtype, value, options);
  // The caller may change a plain list while the write is under way.
  const list = Array.isArray(data) ? data.slice() : (data as TypedArray);
  return encodeInSlabs(dtype, list, options).then((elements) =>
    toEncodedValue(dtype, parsed, elements),
  );
}

/** Flat data fills the selection, or else one sub-array field, or else is a row to broadcast. */
function shapeOfFlatData(count: number, fullShape: number[], fieldShape: number[]): number[] {
  if (count === product(fullShape)) return fullShape;
  return count === product(fieldShape) ? fieldShape : [count];
}

/**
 * Settles a value's shape for a selection. The axes of a sub-array field lie within each element,
 * so the result leaves them out.
 */
export function fitValue(
  value: EncodedValue,
  { fieldShape, size }: ElementLayout,
  selectionShape: number[],
): { elements: Elements; shape: number[] } {
  const fullShape = [...selectionShape, ...fieldShape];
  const shape = value.shape ?? shapeOfFlatData(value.count, fullShape, fieldShape);
  const outerRank = Math.max(shape.length - fieldShape.length, 0);
  const innerShape = shape.slice(outerRank);
  const fitsField = innerShape.every(
    (length, axis) => length === fieldShape[fieldShape.length - innerShape.length + axis],
  );
  const isPartOfField = fitsField && shape.length < fieldShape.length;
  if (value.count === 1 || isPartOfField) {
    if (fieldShape.length === 0) return { elements: value.elements, shape: [] };
    const element = repeatElement(value.elements as Uint8Array, new Uint8Array(size));
    return { elements: element, shape: [] };
  }
  if (!fitsField) {
    refuse(`a value of shape ${show(shape)} does not fit a selection of shape ${show(fullShape)}`);
  }
  return { elements: value.elements, shape: shape.slice(0, outerRank) };
}
