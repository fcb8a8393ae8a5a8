// One string or byte string, between its stored bytes and its JavaScript value.
import { ZarrError } from "../base/errors.js";
import { decodeCodePoints, decodeUtf8 } from "../base/text.js";
import type { DataType } from "./dtype.js";

/** NumPy pads a string of fixed length with NULs. */
function withoutPadding<Units extends Uint8Array | Uint32Array>(units: Units): Units {
  let end = units.length;
  while (end > 0 && units[end - 1] === 0) end--;
  return units.subarray(0, end) as Units;
}

function decodeUtf32(bytes: Uint8Array): string {
  const codePoints = new Uint32Array(bytes.buffer, bytes.byteOffset, bytes.length / 4);
  try {
    return decodeCodePoints(withoutPadding(codePoints));
  } catch (cause) {
    const message = "a string holds a number that is not a Unicode character";
    throw new ZarrError("CORRUPT_CHUNK", message, { cause });
  }
}

/** NumPy's `S` has no encoding. The manual promises UTF-8, and Latin-1 for what is not that. */
function decodeCharacters(bytes: Uint8Array): string {
  try {
    return decodeUtf8(bytes);
  } catch {
    return decodeCodePoints(bytes);
  }
}

/** The value of one element of a string or bytes type. */
export function decodeStringElement(dtype: DataType, bytes: Uint8Array): string | Uint8Array {
  if (dtype.kind === "bytes") return bytes.slice();
  if (dtype.name === "string") return decodeUtf8(bytes);
  if (dtype.name === "fixed_length_utf32") return decodeUtf32(bytes);
  return decodeCharacters(withoutPadding(bytes));
}
