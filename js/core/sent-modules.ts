// A worker is sent compiled modules. Its script holds the glue for any of them.
import { useBuild } from "./builds.js";
import { useDeflatePlugin } from "./deflate-plugin.js";
import createPluginGlue from "./generated/bz2-glue.js";
import createDeflateGlue from "./generated/deflate-glue.js";
import createFullGlue from "./generated/full-glue.js";
import { Instance } from "./instance.js";
import { usePlugin } from "./plugins.js";

/** The glue of `full` serves `read` too, which the build checks. */
export function useSentBuild(module: WebAssembly.Module): void {
  useBuild(module, createFullGlue);
}

export function useSentPlugin(name: string, module: WebAssembly.Module): void {
  if (name === "deflate") useDeflatePlugin(new Instance(module, createDeflateGlue));
  else usePlugin(name, module, createPluginGlue);
}
