// The value of a write, checked and encoded before anything is stored.

import { show, ZarrError } from "../base/errors.js";
import type { Core } from "../engine/core.js";
import { type Input, placementOf } from "../engine/jobs.js";
import { eachPlace, gather, repeat } from "../engine/placement.js";
import type { Part } from "../engine/tasks.js";
import { type Data, isList, product, type Scalar, stridesOf } from "./dtype.js";
import {
  type Encoder,
  encodeBlob,
  encodeElements,
  encodeScalar,
  isRecord,
  isScalar,
} from "./elements.js";
import type { Form } from "./form.js";
import { StructArray } from "./struct-array.js";

type Flat = Data | ArrayLike<Scalar | Date | object>;

/**
 * One element, flat data in C order, or data with a shape, which is broadcast as in NumPy.
 * With a shape, records may also come as an object of columns.
 */
export type Value =
  | Scalar
  | Date
  | Flat
  | { data: Flat | Record<string, Flat>; shape: readonly number[]; stride?: readonly number[] };

export interface Encoded {
  /** Fixed-size elements side by side, or variable-length ones. */
  elements: Uint8Array | Uint8Array[];
  /** How many elements of the value's own type there are. */
  count: number;
  /** Undefined for flat data, whose shape depends on where it goes. */
  shape: number[] | undefined;
}

function refuse(message: string): never {
  throw new ZarrError("INVALID_VALUE", message);
}

function hasShape(
  form: Form,
  value: unknown,
): value is { data: unknown; shape: ArrayLike<number>; stride?: ArrayLike<number> } {
  if (!isRecord(value) || !("data" in value) || !isList(value.shape)) return false;
  // A record may itself have fields of these names.
  const isField = (name: string): boolean =>
    form.dtype.fields?.some((field) => field.name === name) ?? false;
  return (
    !(isField("data") && isField("shape")) ||
    value.data instanceof StructArray ||
    isRecord((value.data as unknown[])?.[0])
  );
}

export function encodeValue(encoder: Encoder, form: Form, value: unknown): Encoded {
  const { dtype } = form;
  const shaped = hasShape(form, value) ? value : undefined;
  const scalar = !shaped && isScalar(dtype, value);
  const data = shaped ? shaped.data : value;
  let elements: Encoded["elements"];
  if (dtype.size !== null)
    elements = scalar ? encodeScalar(encoder, dtype, data) : encodeElements(encoder, dtype, data);
  else
    elements = Array.from(scalar || !isList(data) ? [data] : data, (item) =>
      encodeBlob(dtype, item),
    );
  const count = elements.length / (dtype.size ?? 1);
  if (!shaped) return { elements, count, shape: scalar ? [] : undefined };

  const shape = Array.from(shaped.shape);
  if (
    !shape.every((length) => Number.isSafeInteger(length) && length >= 0) ||
    product(shape) !== count
  ) {
    refuse(`the value has ${count} elements, which is not the shape ${show(shape)} that it states`);
  }
  if (
    count > 0 &&
    shaped.stride &&
    stridesOf(shape).some((step, axis) => shape[axis] > 1 && step !== shaped.stride?.[axis])
  ) {
    refuse(`the value has the stride ${show(Array.from(shaped.stride))}; it must be in C order`);
  }
  return { elements, count, shape };
}

/** Settles the value's shape for a selection, less the axes of a sub-array field, which are in each element. */
export function fitValue(
  value: Encoded,
  { fieldShape, size }: Form,
  selectionShape: number[],
): Encoded & { shape: number[] } {
  const full = [...selectionShape, ...fieldShape];
  const shape =
    value.shape ??
    (value.count === product(full)
      ? full
      : value.count === product(fieldShape)
        ? fieldShape
        : [value.count]);
  const split = Math.max(shape.length - fieldShape.length, 0);
  const endsWithField = shape
    .slice(split)
    .every((length, at, tail) => length === fieldShape[fieldShape.length - tail.length + at]);
  if (value.count === 1 || (endsWithField && shape.length < fieldShape.length)) {
    const elements =
      fieldShape.length > 0
        ? repeat(value.elements as Uint8Array, new Uint8Array(size))
        : value.elements;
    return { ...value, elements, shape: [] };
  }
  if (!endsWithField)
    refuse(`a value of shape ${show(shape)} does not fit a selection of shape ${show(full)}`);
  return { ...value, shape: shape.slice(0, split) };
}

/** A part's share of the value, packed as the core takes it. */
export function packValue(
  core: Core,
  { elements }: Pick<Encoded, "elements">,
  size: number,
  part: Part,
): Input {
  const runs = placementOf(core, part.words);
  if (!Array.isArray(elements))
    return { length: part.count * size, writeTo: (target) => gather(elements, runs, target, size) };
  let length = 8 * part.count;
  eachPlace(runs, (place) => (length += elements[place].length));
  const writeTo = (target: Uint8Array): void => {
    const handles = new DataView(target.buffer, target.byteOffset, target.length);
    let [handle, heap] = [0, 8 * part.count];
    eachPlace(runs, (place) => {
      handles.setUint32(handle, heap, true);
      handles.setUint32(handle + 4, elements[place].length, true);
      target.set(elements[place], heap);
      [handle, heap] = [handle + 8, heap + elements[place].length];
    });
  };
  return { length, writeTo };
}
