// The built-in codecs that are too large or too rare for the core. Each is a WebAssembly module of
// its own, built from plugins/ and downloaded when an array first needs it.
import type { ErrorCode } from "../base/errors.js";
import { jsonText } from "../base/json-text.js";
import { once } from "../base/once.js";
import { loadedPlugins } from "./codec-registry.js";
import { compileDownloaded } from "./compile.js";
import type * as PluginBindings from "./generated/bz2.js";
import { Instance } from "./instance.js";

const MOST_IDLE_BYTES = 64 << 20;

const DOWNLOADS: Record<string, () => Promise<{ default: string }>> = {
  bz2: () => import("./generated/bz2-wasm.js"),
  categorize: () => import("./generated/categorize-wasm.js"),
  json2: () => import("./generated/json2-wasm.js"),
  lzma: () => import("./generated/lzma-wasm.js"),
  pcodec: () => import("./generated/pcodec-wasm.js"),
};

const loaders = new Map<string, () => Promise<void>>();

/** A plug-in throws a refusal as the text `"CODE message"`. */
function asCoreError(thrown: unknown): unknown {
  if (typeof thrown !== "string") return thrown;
  const space = thrown.indexOf(" ");
  return { code: thrown.slice(0, space) as ErrorCode, message: thrown.slice(space + 1) };
}

/** Adds a compiled plug-in to this thread's registry. */
export function usePlugin(
  name: string,
  module: WebAssembly.Module,
  createGlue: () => typeof PluginBindings,
): void {
  const instance = new Instance(module, createGlue);
  loadedPlugins.set(name, {
    module,
    decode(bytes, config, { mostDecodedBytes, isSizeExact }) {
      const configJson = jsonText(config, "the codec's configuration");
      const decoded = instance.call(
        (wasm) => {
          try {
            return wasm.decode(configJson, bytes, mostDecodedBytes, isSizeExact);
          } catch (thrown) {
            throw asCoreError(thrown);
          }
        },
        { trapCode: "CORRUPT_CHUNK" },
      );
      instance.releaseIfAbove(MOST_IDLE_BYTES);
      return decoded;
    },
  });
}

async function loadPlugin(name: string): Promise<void> {
  // The plug-ins all have the same interface, so they share one glue.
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
