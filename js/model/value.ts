// The value of a write, which is checked and encoded before anything is stored.
import { show, ZarrError } from "../base/errors.js";
import { product, stridesOf } from "../base/shape.js";
import { repeatElement } from "../core/runs.js";
import type { ElementLayout } from "./array-model.js";
import { type Data, type Scalar, StructArray } from "./data.js";
import { type DataType, isList } from "./dtype.js";
import {
  type EncodeOptions,
  encodeElements,
  encodeScalar,
  encodeStringElement,
  isRecord,
  isScalar,
} from "./encode-elements.js";

export type FlatValue = Data | ArrayLike<Scalar | Date | object>;

/**
 * One element, flat data in C order, or data with a shape, which is broadcast as in NumPy.
 * With a shape, records may also come as an object of columns.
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

function refuse(message: string): never {
  throw new ZarrError("INVALID_VALUE", message);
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

export function encodeValue(
  dtype: DataType,
  value: unknown,
  options?: EncodeOptions,
): EncodedValue {
  const shaped = isShaped(dtype, value) ? value : undefined;
  if (!shaped) checkShapedKeys(dtype, value);
  const data = shaped ? shaped.data : value;
  const isOneElement = !shaped && isScalar(dtype, value);
  let elements: Elements;
  if (dtype.size === null) {
    const items = isOneElement || !isList(data) ? [data] : data;
    elements = Array.from(items, (item) => encodeStringElement(dtype, item));
  } else {
    elements = (isOneElement ? encodeScalar : encodeElements)(dtype, data, options);
  }
  const count = elements.length / (dtype.size ?? 1);
  if (shaped) return { elements, count, shape: checkedShape(shaped, count) };
  return { elements, count, shape: isOneElement ? [] : undefined };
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
