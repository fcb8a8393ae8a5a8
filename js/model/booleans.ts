// Booleans are read as a Uint8Array of 0 and 1, which looks like a list of indices. So the memory
// that they were read into is remembered, and selections can tell the two apart.
import { type DataType, typedArrayName } from "./dtype.js";

/** Memory that holds nothing but booleans, so that a `subarray` of them is known too. */
const booleanMemory = new WeakSet<ArrayBufferLike | Uint8Array>();

/** The methods of a typed array that make another one. */
const DERIVING_METHODS = ["slice", "subarray", "map", "filter", "toReversed", "with"] as const;

/** Has what is made from these booleans count as booleans too, if it holds only 0 and 1. */
function passOnToCopies(dtype: DataType, booleans: Uint8Array): void {
  for (const name of DERIVING_METHODS) {
    const value = function (this: Uint8Array, ...given: unknown[]): Uint8Array {
      const made: Uint8Array = Reflect.apply(Uint8Array.prototype[name], this, given);
      const areBooleans = name === "subarray" || made.every((byte) => byte <= 1);
      if (areBooleans && wasReadAsBooleans(this)) noteReadAs(dtype, made);
      return made;
    };
    Object.defineProperty(booleans, name, { value, configurable: true, writable: true });
  }
}

/** Notes whether the bytes that a read has just filled are booleans. */
export function noteReadAs(dtype: DataType, bytes: Uint8Array): void {
  if (dtype.kind === "bool") {
    booleanMemory.add(bytes.length === bytes.buffer.byteLength ? bytes.buffer : bytes);
    // A Buffer that was given as `out` has methods of its own.
    if (bytes.constructor === Uint8Array) passOnToCopies(dtype, bytes);
  } else {
    booleanMemory.delete(bytes.buffer);
    booleanMemory.delete(bytes);
  }
}

/** Whether the list was read from an array of booleans. */
export function wasReadAsBooleans(list: unknown): boolean {
  if (typedArrayName(list) !== "Uint8Array") return false;
  const bytes = list as Uint8Array;
  return booleanMemory.has(bytes.buffer) || booleanMemory.has(bytes);
}
