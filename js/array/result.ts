// The memory that a read fills. It is allocated once, in JavaScript.

import { show, ZarrError } from "../base/errors.js";
import { settings } from "../base/settings.js";
import type { SharedResult } from "../engine/messages.js";
import { eachPlace, fillPlaces, scatter } from "../engine/placement.js";
import { blobReader, toBlob, toData } from "./data.js";
import { bytesOf, type Data, product, typedArrayClass, typedArrayName } from "./dtype.js";
import type { Form } from "./form.js";
import { StructArray } from "./struct-array.js";

export interface Result {
  place(packed: Uint8Array, runs: Float64Array): void;
  /** Gives what places copies of one element, or undefined if the result holds them already. */
  filler(element: Uint8Array): ((runs: Float64Array) => void) | undefined;
  /** Set if workers can write into the result themselves. */
  shared?: SharedResult;
  finish(): Data;
}

/** V8 keeps a longer array as a slow dictionary, and then runs out of heap. */
const MOST_LIST_ITEMS = 1 << 25;

function allocate(length: number): Uint8Array {
  try {
    return new Uint8Array(length);
  } catch (cause) {
    throw new ZarrError(
      "LIMIT_EXCEEDED",
      `there is no memory for a result of ${length} bytes; read it in parts`,
      {
        cause,
      },
    );
  }
}

function bytesOfOut(out: unknown, form: Form, length: number, raw: boolean): Uint8Array {
  const View = raw ? Uint8Array : typedArrayClass(form.dtype);
  const sameRecords =
    out instanceof StructArray && JSON.stringify(out.dtype) === JSON.stringify(form.dtype);
  if (View ? typedArrayName(out) !== View.name : !sameRecords) {
    const wanted = View?.name ?? (form.dtype.fields && "StructArray of the same fields");
    const message = wanted
      ? `out must be a ${wanted}, not ${show(out)}`
      : `out cannot hold ${form.dtype.name}`;
    throw new ZarrError("INVALID_VALUE", message);
  }
  const bytes = out instanceof StructArray ? out.bytes : bytesOf(out as Uint8Array);
  if (bytes.length === length) return bytes;
  const unit = View?.BYTES_PER_ELEMENT ?? form.size;
  throw new ZarrError(
    "INVALID_VALUE",
    `out has length ${bytes.length / unit}, but the selection needs ${length / unit}`,
  );
}

function fixedResult(form: Form, count: number, out: Data | undefined, raw: boolean): Result {
  const { size } = form;
  const bytes = out ? bytesOfOut(out, form, count * size, raw) : allocate(count * size);
  return {
    place: (packed, runs) => scatter(packed, runs, bytes, size),
    filler: (element) =>
      out || element.some((byte) => byte) ? (runs) => fillPlaces(element, runs, bytes) : undefined,
    shared:
      Object.prototype.toString.call(bytes.buffer) === "[object SharedArrayBuffer]"
        ? { bytes, size }
        : undefined,
    finish: () => out ?? (raw ? bytes : toData(form.dtype, bytes)),
  };
}

function variableResult({ dtype }: Form, count: number): Result {
  const items = new Array<string | Uint8Array>(count);
  return {
    place(packed, runs) {
      const blob = blobReader(packed);
      let index = 0;
      eachPlace(runs, (place) => (items[place] = toBlob(dtype, blob(index++))));
    },
    filler: (element) => (runs) =>
      eachPlace(runs, (place) => (items[place] = toBlob(dtype, element))),
    finish: () => items as Data,
  };
}

export function createResult(
  form: Form,
  shape: number[],
  out: Data | undefined,
  raw: boolean,
): Result {
  const count = product(shape);
  const isList = !raw && !form.dtype.fields && !typedArrayClass(form.dtype);
  const { maxResultBytes } = settings.limits;
  if ((!out && count * form.size > maxResultBytes) || (isList && count > MOST_LIST_ITEMS)) {
    const limit =
      count * form.size > maxResultBytes
        ? `${maxResultBytes} bytes (limits.maxResultBytes)`
        : `${MOST_LIST_ITEMS} strings`;
    throw new ZarrError(
      "LIMIT_EXCEEDED",
      `a result of shape ${show(shape)} is above the limit of ${limit}; read it in parts`,
    );
  }
  if (form.dtype.size !== null) return fixedResult(form, count, out, raw);
  if (raw || out)
    throw new ZarrError(
      "INVALID_VALUE",
      `${raw ? "raw" : "out"} needs elements of a fixed size, which ${form.dtype.name} lacks`,
    );
  return variableResult(form, count);
}
