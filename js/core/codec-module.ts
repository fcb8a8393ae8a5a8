// Loads a user's codec from its URL. Each thread that needs the codec does so itself.
import { messageOf, show, ZarrError } from "../base/errors.js";
import { type CodecModule, type InlineCodec, isInlineCodec, kindOf } from "./codec-registry.js";

/** By URL. Asking `import` for each chunk would be slow. */
const loadedCodecs = new Map<string, InlineCodec>();

async function importCodec(name: string, url: string): Promise<InlineCodec> {
  let exports: { default?: unknown };
  try {
    // biome-ignore lint/plugin: it is the user's code, which the bundle does not hold.
    exports = await import(/* webpackIgnore: true */ /* @vite-ignore */ url);
  } catch (cause) {
    const message = `the codec ${show(name)} could not be loaded from ${url}: ${messageOf(cause)}`;
    throw new ZarrError("UNSUPPORTED", message, { cause });
  }
  const codec = [exports, exports.default].find(isInlineCodec);
  if (!codec) {
    const message = `the module of the codec ${show(name)} exports no decode function: ${url}`;
    throw new ZarrError("INVALID_VALUE", message);
  }
  loadedCodecs.set(url, codec);
  return codec;
}

/** The codec that a registered module exports. */
export async function loadCodecModule(name: string, entry: CodecModule): Promise<InlineCodec> {
  const url = String(entry.module);
  const codec = loadedCodecs.get(url) ?? (await importCodec(name, url));
  // An array is opened before its modules are loaded, so only the registration can set the kind.
  if ("kind" in codec && kindOf(codec) !== kindOf(entry)) {
    throw new ZarrError(
      "INVALID_VALUE",
      `the codec ${show(name)} is ${kindOf(codec)}, so give registerCodec that kind too`,
    );
  }
  return codec;
}
