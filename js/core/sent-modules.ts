// A worker is sent compiled modules. Its script holds the glue for any of them.
import { useBuild } from "./builds.js";
import createPluginGlue from "./generated/bz2-glue.js";
import createFullGlue from "./generated/full-glue.js";
import { usePlugin } from "./plugins.js";

/** The glue of `full` serves `read` too, which the build checks. */
export function useSentBuild(module: WebAssembly.Module): void {
  useBuild(module, createFullGlue);
}

export function useSentPlugin(name: string, module: WebAssembly.Module): void {
  usePlugin(name, module, createPluginGlue);
}
