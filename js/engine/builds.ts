// Loads each build of the core on first use.
import { messageOf, ZarrError } from "../errors.js";
import { Core } from "./core.js";
import type { Build } from "./core-types.js";
import { builtin, fromBase64 } from "./runtime.js";

const PACKED = {
  read: () => import("../generated/read-wasm.js"),
  write: () => import("../generated/write-wasm.js"),
  rare: () => import("../generated/rare-wasm.js"),
};

const loading: Partial<Record<Build, Promise<Core>>> = {};
let first: Core | undefined;

async function compile(build: Build): Promise<WebAssembly.Module> {
  const packed = (await PACKED[build]()).default;
  const zlib = builtin("zlib");
  if (zlib) return WebAssembly.compile(zlib.gunzipSync(Buffer.from(packed, "base64")));
  const inflated = new Blob([fromBase64(packed)]).stream().pipeThrough(new DecompressionStream("gzip"));
  return WebAssembly.compile(await new Response(inflated).arrayBuffer());
}

export function loadCore(build: Build): Promise<Core> {
  loading[build] ??= compile(build).then(
    (module) => {
      const core = new Core(build, module);
      first ??= core;
      return core;
    },
    (cause) => {
      loading[build] = undefined;
      const advice = "it needs WebAssembly SIMD and, under a Content Security Policy, 'wasm-unsafe-eval'";
      throw new ZarrError("UNSUPPORTED", `the WebAssembly core did not load; ${advice} (${messageOf(cause)})`, {
        cause,
      });
    },
  );
  return loading[build];
}

/** For work that every build can do, on behalf of a node that is already open. */
export function anyCore(): Core {
  return first as Core;
}
