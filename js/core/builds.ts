// The build of the core that this thread uses.
//
// `read` comes with the package's entry and is compiled on first use. That lets synchronous calls,
// such as selecting from a dataset that was built in memory, follow the core's rules too. `full`
// adds views, labels and all that writes. It is downloaded when first needed, and then takes over.
// In the entry for Node, the bundler swaps `read` for `node`, which also has DEFLATE built in.
import { once } from "../base/once.js";
import { codecHost } from "./codec-host.js";
import { compileDownloaded, compileEmbedded } from "./compile.js";
import type * as Generated from "./generated/full.js";
import createReadGlue from "./generated/read-glue.js";
import readBuild from "./generated/read-wasm.js";
import { Instance } from "./instance.js";

/** The bindings of `full`. Those that `read` lacks throw until `loadFullBuild` has finished. */
export type Bindings = typeof Generated;

let current: Instance<Bindings> | undefined;

/** Switches this thread to a build. */
export function useBuild(
  module: WebAssembly.Module,
  createGlue: () => Bindings,
): Instance<Bindings> {
  current = new Instance(module, createGlue, (wasm) => wasm.setCodecHost(codecHost));
  return current;
}

/** This thread's instance of the core. The first call compiles the `read` build. */
export function core(): Instance<Bindings> {
  return current ?? useBuild(compileEmbedded(readBuild), createReadGlue);
}

export const loadFullBuild: () => Promise<void> = /* @__PURE__ */ once(async () => {
  const { module, createGlue } = await compileDownloaded(
    import("./generated/full-wasm.js"),
    import("./generated/full-glue.js"),
  );
  useBuild(module, createGlue);
});

/** The module of the build in use, for a worker. */
export function currentBuild(): WebAssembly.Module {
  return core().module;
}

/** Gives back the core's memory if large chunks have made it grow beyond `keptBytes`. */
export function releaseCoreMemory({ keptBytes = 256 << 20 }: { keptBytes?: number } = {}): void {
  current?.releaseIfAbove(keptBytes);
}
