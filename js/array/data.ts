// Little-endian elements to the values that JavaScript sees.

import { ZarrError } from "../base/errors.js";
import { anyCore } from "../engine/builds.js";
import { type Data, type DataType, isNarrowFloat, type Scalar, typedArrayClass } from "./dtype.js";
import { StructArray } from "./struct-array.js";

let utf8: TextDecoder | undefined;

function decodeUtf8(bytes: Uint8Array): string {
  // A leading U+FEFF is part of the value.
  utf8 ??= new TextDecoder("utf-8", { fatal: true, ignoreBOM: true });
  return utf8.decode(bytes);
}

function fromCodePoints(points: Uint8Array | Uint32Array): string {
  let text = "";
  for (let at = 0; at < points.length; at += 8192)
    text += String.fromCodePoint.apply(null, points.subarray(at, at + 8192) as never);
  return text;
}

function trimNuls<Units extends Uint8Array | Uint32Array>(units: Units): Units {
  let end = units.length;
  while (end > 0 && units[end - 1] === 0) end--;
  return units.subarray(0, end) as Units;
}

/** One string or byte string. NumPy's `S` has no encoding: it is read as UTF-8, or failing that as Latin-1. */
export function toBlob(dtype: DataType, bytes: Uint8Array): string | Uint8Array {
  if (dtype.kind === "bytes") return bytes.slice();
  if (dtype.name === "string") return decodeUtf8(bytes);
  const isUtf32 = dtype.name === "fixed_length_utf32";
  try {
    return isUtf32
      ? fromCodePoints(trimNuls(new Uint32Array(bytes.buffer, bytes.byteOffset, bytes.length / 4)))
      : decodeUtf8(trimNuls(bytes));
  } catch (cause) {
    if (isUtf32)
      throw new ZarrError(
        "CORRUPT_CHUNK",
        "a string holds a number that is not a Unicode character",
        { cause },
      );
    return fromCodePoints(trimNuls(bytes));
  }
}

/** Views aligned `bytes` as elements, where it can without copying. Narrow floats must already be float32. */
export function toData(dtype: DataType, bytes: Uint8Array): Data {
  const View = typedArrayClass(dtype);
  if (View) return new View(bytes.buffer, bytes.byteOffset, bytes.length / View.BYTES_PER_ELEMENT);
  if (dtype.fields) return new StructArray(dtype, bytes);
  const size = dtype.size as number;
  return Array.from({ length: bytes.length / size }, (_, index) =>
    toBlob(dtype, bytes.subarray(index * size, (index + 1) * size)),
  ) as Data;
}

/** Like `toData`, for elements exactly as they are stored. */
export function storedToData(dtype: DataType, bytes: Uint8Array): Data {
  if (dtype.kind === "bool") return bytes.map((byte) => Math.min(byte, 1));
  return toData(
    dtype,
    isNarrowFloat(dtype) ? anyCore().call((wasm) => wasm.widen(dtype.name, bytes)) : bytes,
  );
}

/** The only element of `data`. */
export function toScalar(dtype: DataType, data: Data): Scalar {
  if (data instanceof StructArray) return data.get(0);
  if (dtype.kind === "complex") return [data[0], data[1]] as [number, number];
  return dtype.kind === "bool" ? data[0] !== 0 : data[0];
}

/** The contents of packed variable-length elements; see `Elements` in src/index/elements.rs. */
export function blobReader(packed: Uint8Array): (index: number) => Uint8Array {
  const handles = new DataView(packed.buffer, packed.byteOffset, packed.length);
  return (index) => {
    const start = handles.getUint32(8 * index, true);
    return packed.subarray(start, start + handles.getUint32(8 * index + 4, true));
  };
}
