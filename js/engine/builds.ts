// Loads each build of the core on first use.

import { fromBase64 } from "../base/bytes.js";
import { messageOf, ZarrError } from "../base/errors.js";
import { builtin } from "../base/platform.js";
import { Core } from "./core.js";
import type { Build } from "./core-types.js";

const PACKED = {
  read: () => import("../generated/read-wasm.js"),
  write: () => import("../generated/write-wasm.js"),
  rare: () => import("../generated/rare-wasm.js"),
};

const loading: Partial<Record<Build, Promise<Core>>> = {};
let first: Core | undefined;

export async function compileCore(
  load: () => Promise<{ default: string }>,
): Promise<WebAssembly.Module> {
  try {
    const packed = (await load()).default;
    const zlib = builtin("zlib");
    if (zlib) return await WebAssembly.compile(zlib.gunzipSync(Buffer.from(packed, "base64")));
    const inflated = new Blob([fromBase64(packed)])
      .stream()
      .pipeThrough(new DecompressionStream("gzip"));
    return await WebAssembly.compile(await new Response(inflated).arrayBuffer());
  } catch (cause) {
    const advice =
      "it needs WebAssembly SIMD and, under a Content Security Policy, 'wasm-unsafe-eval'";
    throw new ZarrError(
      "UNSUPPORTED",
      `the WebAssembly core did not load; ${advice} (${messageOf(cause)})`,
      { cause },
    );
  }
}

export function loadCore(build: Build): Promise<Core> {
  loading[build] ??= compileCore(PACKED[build]).then(
    (module) => {
      const core = new Core(build, module);
      first ??= core;
      return core;
    },
    (error) => {
      loading[build] = undefined;
      throw error;
    },
  );
  return loading[build];
}

/** For work that every build can do, on behalf of a node that is already open. */
export function anyCore(): Core {
  return first as Core;
}
