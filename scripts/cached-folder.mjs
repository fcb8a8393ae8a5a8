// Tools are installed once, each into a folder of the tool cache.
import { existsSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { toolCache } from "./shell.mjs";

/**
 * A folder in the tool cache, which `install` makes and fills on first use.
 * @param {string} name
 * @param {(folder: string) => void} install
 */
export function cachedFolder(name, install) {
  const folder = join(toolCache, name);
  // It is written last, so an installation that was cut short is started again.
  const stamp = join(folder, "complete");
  if (!existsSync(stamp)) {
    rmSync(folder, { recursive: true, force: true });
    install(folder);
    writeFileSync(stamp, "");
  }
  return folder;
}
