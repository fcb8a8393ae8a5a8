import { decompress } from "fzstd";
import { fromBase64 } from "../base/bytes.js";
import { messageOf, ZarrError } from "../base/errors.js";

function loadFailure(cause: unknown): ZarrError {
  const needs = "WebAssembly SIMD and, under a Content Security Policy, 'wasm-unsafe-eval'";
  const message = `the WebAssembly core did not load; it needs ${needs} (${messageOf(cause)})`;
  return new ZarrError("UNSUPPORTED", message, { cause });
}

/** Compiles a module from the text that the build embeds it as: Zstandard, in base64. */
export function compileEmbedded(text: string): WebAssembly.Module {
  try {
    return new WebAssembly.Module(decompress(fromBase64(text)) as Uint8Array<ArrayBuffer>);
  } catch (cause) {
    throw loadFailure(cause);
  }
}

/** Like `compileEmbedded`, for a module that has to be downloaded first. */
export async function compileDownloaded(
  download: Promise<{ default: string }>,
): Promise<WebAssembly.Module> {
  const embedded = await download.catch((cause) => Promise.reject(loadFailure(cause)));
  return compileEmbedded(embedded.default);
}
