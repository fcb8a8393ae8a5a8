// Floats of fewer than 32 bits, for which JavaScript has no typed array.
import { core } from "./builds.js";
import type { DataType } from "./data-type.js";

/** The same numbers as the bytes of float32. */
export function widenFloats(dtype: DataType, narrow: Uint8Array): Uint8Array {
  return core().call((wasm) => wasm.widenFloats(dtype.name, narrow));
}

/** Numbers as the bytes of `dtype`. It needs the full build. */
export function narrowFloats(dtype: DataType, numbers: Float64Array): Uint8Array {
  return core().call((wasm) => wasm.narrowFloats(dtype.name, numbers));
}
