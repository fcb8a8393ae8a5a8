// The built-in codecs that are too large or too rare for the core. Each is a WebAssembly module of
// its own, built from plugins/ and downloaded when an array first needs it.
import { hasCode } from "../base/errors.js";
import { jsonText } from "../base/json-text.js";
import { once } from "../base/once.js";
import { core } from "./builds.js";
import { loadedPlugins } from "./codec-registry.js";
import { compileDownloaded } from "./compile.js";
import { deflateModule, useDeflatePlugin } from "./deflate-plugin.js";
import type * as PluginBindings from "./generated/bz2.js";
import { Instance } from "./instance.js";
import { callPlugin } from "./plugin-call.js";

const DOWNLOADS: Record<string, () => Promise<{ default: string }>> = {
  bz2: () => import("./generated/bz2-wasm.js"),
  categorize: () => import("./generated/categorize-wasm.js"),
  imagecodecs_jpeg: () => import("./generated/jpeg-wasm.js"),
  imagecodecs_jpeg2k: () => import("./generated/jpeg2k-wasm.js"),
  imagecodecs_jpegxl: () => import("./generated/jpegxl-wasm.js"),
  imagecodecs_png: () => import("./generated/png-wasm.js"),
  json2: () => import("./generated/json2-wasm.js"),
  lzma: () => import("./generated/lzma-wasm.js"),
  pcodec: () => import("./generated/pcodec-wasm.js"),
};

const loaders = new Map<string, () => Promise<void>>();

/** Adds a compiled plug-in to this thread's registry. */
export function usePlugin(
  name: string,
  module: WebAssembly.Module,
  createGlue: () => typeof PluginBindings,
): void {
  const instance = new Instance(module, createGlue);
  loadedPlugins.set(name, {
    module,
    decode(bytes, config, { shape, dtype, mostDecodedBytes, isSizeExact }) {
      const configJson = jsonText(config, "the codec's configuration");
      const lengths = Uint32Array.from(shape);
      return callPlugin(instance, (wasm) =>
        wasm.decode(configJson, bytes, lengths, dtype.name, mostDecodedBytes, isSizeExact),
      );
    },
  });
}

async function loadPlugin(name: string): Promise<void> {
  // These plug-ins all have the same interface, so they share one glue.
  const glueDownload = import("./generated/bz2-glue.js");
  const { module, createGlue } = await compileDownloaded(DOWNLOADS[name](), glueDownload);
  usePlugin(name, module, createGlue);
}

/** Downloads those of these plug-ins that this thread does not have yet. */
export async function loadPlugins(names: readonly string[]): Promise<void> {
  for (const name of names) {
    const load = loaders.get(name) ?? once(() => loadPlugin(name));
    loaders.set(name, load);
    await load();
  }
}

export const loadDeflate: () => Promise<void> = /* @__PURE__ */ once(async () => {
  const { module, createGlue } = await compileDownloaded(
    import("./generated/deflate-wasm.js"),
    import("./generated/deflate-glue.js"),
  );
  useDeflatePlugin(new Instance(module, createGlue));
});

/** Whether this thread can decode DEFLATE now, by its build or by the plug-in. */
export function canInflate(): boolean {
  return deflateModule() !== undefined || core().call((wasm) => wasm.hasDeflate());
}

/** Whether a step failed only because it met DEFLATE before the plug-in had loaded. */
export function lacksDeflate(error: unknown): boolean {
  return hasCode(error, "PENDING");
}

/** Runs `step`. If that turns out to need the DEFLATE plug-in, loads it and runs `step` again. */
export async function retryWithDeflate<T>(step: () => T | Promise<T>): Promise<T> {
  try {
    return await step();
  } catch (error) {
    if (!lacksDeflate(error)) throw error;
  }
  await loadDeflate();
  return step();
}
