// Reading and writing metadata as JSON, without rounding a 64-bit fill value.
import { InvalidMetadataError } from "./errors.js";

/** Starts a string that stands for a number which `JSON` would not keep exactly. */
const EXACT = "zarr-wasm-exact-number:";
const LONG_FILL_VALUE = /("fill_value"\s*:\s*)(-?\d{16,})(?![\d.eE])/g;
const MARKED_NUMBER = /"zarr-wasm-exact-number:(-?[\d.]+)"/g;

function reviveFillValue(this: object, _key: string, value: unknown): unknown {
  if (typeof value !== "string" || !value.startsWith(EXACT)) return value;
  const digits = value.slice(EXACT.length);
  // An attribute may have that name too.
  return "zarr_format" in this ? BigInt(digits) : Number(digits);
}

/** The object that a document holds. `path` is its key, for the error. */
export function decodeDocument<Document>(bytes: Uint8Array, path: string): Document {
  const text = new TextDecoder().decode(bytes);
  const marked = text.replace(LONG_FILL_VALUE, `$1"${EXACT}$2"`);
  let document: unknown;
  try {
    document = JSON.parse(marked, marked === text ? undefined : reviveFillValue);
  } catch (cause) {
    throw new InvalidMetadataError(`Failed to decode JSON at ${path}`, { path, cause });
  }
  if (typeof document === "object" && document !== null) return document as Document;
  throw new InvalidMetadataError(`${path} does not hold a JSON object`, { path });
}

function spellNumber(_key: string, value: unknown): unknown {
  if (typeof value === "bigint") return `${EXACT}${value}`;
  if (Object.is(value, -0)) return `${EXACT}-0.0`;
  return typeof value === "number" && !Number.isFinite(value) ? String(value) : value;
}

/** A document as text. NaN and the infinities become strings, as Zarr spells them. */
export function documentText(document: object): string {
  return JSON.stringify(document, spellNumber, 2).replace(MARKED_NUMBER, "$1");
}

/** A document as it is stored. */
export function encodeDocument(document: object): Uint8Array {
  return new TextEncoder().encode(documentText(document));
}
