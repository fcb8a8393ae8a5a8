// zarrita's registry of codecs.
import { V2_CODEC_PREFIX } from "../documents.js";
import { builtInLoaders } from "./built-in.js";
import type { CodecLoader } from "./types.js";

const builtIn = /* @__PURE__ */ builtInLoaders();

/**
 * The codecs by name. Add one to read or write arrays that use it, or replace a built-in one.
 *
 * @example
 * zarr.registry.set("brotli", async () => ({ fromConfig: () => new BrotliCodec() }));
 */
export const registry: Map<string, CodecLoader> = /* @__PURE__ */ new Map(builtIn);

/**
 * The loader that the application has registered for a codec, if it has. zarrita 0.7 looks for a
 * v2 codec with its prefix, and earlier versions without.
 */
export function customLoaderOf(name: string): CodecLoader | undefined {
  for (const spelling of [name, name.replace(V2_CODEC_PREFIX, "")]) {
    const loader = registry.get(spelling);
    if (loader && loader !== builtIn.get(spelling)) return loader;
  }
  return undefined;
}
