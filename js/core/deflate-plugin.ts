// The DEFLATE decoder of the `read` build, which is a download of its own. The other builds have
// it built in, and never call this.
//
// The metadata does not always say that it is needed: a Blosc chunk names its compressor in its own
// header. So a step that meets DEFLATE before the plug-in has loaded fails with the code `PENDING`,
// and is run again afterwards. `retryWithDeflate` in plugins.ts does that.
import { ZarrError } from "../base/errors.js";
import type * as DeflateBindings from "./generated/deflate.js";
import type { CoreError } from "./generated/full.js";
import type { Instance } from "./instance.js";
import { callPlugin } from "./plugin-call.js";

let plugin: Instance<typeof DeflateBindings> | undefined;

export function useDeflatePlugin(instance: Instance<typeof DeflateBindings>): void {
  plugin = instance;
}

/** The compiled plug-in, if this thread has loaded it. */
export function deflateModule(): WebAssembly.Module | undefined {
  return plugin?.module;
}

/** The output, which is valid until the next call, or undefined if it exceeds `mostBytes`. */
export function inflateByPlugin(
  input: Uint8Array,
  mostBytes: number,
  isBare: boolean,
): Uint8Array | CoreError | undefined {
  if (!plugin) return { code: "PENDING", message: "the DEFLATE plug-in has not loaded" };
  try {
    return callPlugin(plugin, (wasm) => wasm.inflate(input, mostBytes, isBare));
  } catch (error) {
    if (error instanceof ZarrError) return { code: error.code, message: error.message };
    throw error;
  }
}
