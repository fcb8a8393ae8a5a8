import { messageOf, ZarrError } from "../base/errors.js";
import { unpack } from "./unpack.js";

function loadFailure(cause: unknown): ZarrError {
  const needs = "WebAssembly SIMD and, under a Content Security Policy, 'wasm-unsafe-eval'";
  const message = `the WebAssembly core did not load; it needs ${needs} (${messageOf(cause)})`;
  return new ZarrError("UNSUPPORTED", message, { cause });
}

/** Compiles a module from the text that the build embeds it as. */
export function compileEmbedded(text: string): WebAssembly.Module {
  try {
    return new WebAssembly.Module(unpack(text));
  } catch (cause) {
    throw loadFailure(cause);
  }
}

/** Like `compileEmbedded`, for a module and its glue that have to be downloaded first. */
export async function compileDownloaded<Glue>(
  wasmDownload: Promise<{ default: string }>,
  glueDownload: Promise<{ default: () => Glue }>,
): Promise<{ module: WebAssembly.Module; createGlue: () => Glue }> {
  const downloads = Promise.all([wasmDownload, glueDownload]);
  const [wasm, glue] = await downloads.catch((cause) => Promise.reject(loadFailure(cause)));
  return { module: compileEmbedded(wasm.default), createGlue: glue.default };
}
