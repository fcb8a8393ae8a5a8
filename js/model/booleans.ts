// Booleans are read as a Uint8Array of 0 and 1, which looks like a list of indices. So the memory
// that they were read into is remembered, and selections can tell the two apart.
import { type DataType, typedArrayName } from "./dtype.js";

/** Memory that holds nothing but booleans, so that a `subarray` of them is known too. */
const booleanMemory = new WeakSet<ArrayBufferLike | Uint8Array>();

/** Notes whether the bytes that a read has just filled are booleans. */
export function noteReadAs(dtype: DataType, bytes: Uint8Array): void {
  if (dtype.kind === "bool") {
    booleanMemory.add(bytes.length === bytes.buffer.byteLength ? bytes.buffer : bytes);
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
