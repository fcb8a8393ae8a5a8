// Folders that come and go while other processes use them.

import { hasCode, ZarrError } from "../base/errors.js";
import { builtin } from "../base/platform.js";

export const TAKEN_OVER = "its lock was taken over while this process was stalled; try again";

export function nodeModules(): {
  fs: typeof import("node:fs/promises");
  path: typeof import("node:path");
} {
  const [fs, path] = [builtin("fs")?.promises, builtin("path")];
  if (fs && path) return { fs, path };
  throw new ZarrError(
    "UNSUPPORTED",
    "paths need Node 20.16 or later; in a browser, use a URL or IndexedDBStore",
  );
}

/** Locks and half-written files. Their names start with a dot and match no chunk key. */
export function isScratch(name: string): boolean {
  return name.startsWith(".") && /\.zarr-wasm-(tmp|lock)$/.test(name);
}

/** Runs `create`, making `folder` if it is missing or another process prunes it meanwhile. */
export async function inFolder<T>(folder: string, create: () => Promise<T>): Promise<T> {
  for (let attempt = 0; ; attempt++) {
    try {
      if (attempt > 0) await nodeModules().fs.mkdir(folder, { recursive: true });
      return await create();
    } catch (error) {
      if (!hasCode(error, "ENOENT") || attempt === 100) throw error;
    }
  }
}

/** Removes `folder` and those above it while they are empty, as zarr-python warns of empty ones. */
export async function pruneFolders(folder: string, root: string): Promise<void> {
  const { fs, path } = nodeModules();
  try {
    for (let at = folder; at.length > root.length; at = path.dirname(at)) await fs.rmdir(at);
  } catch {
    // Not empty, which is the usual end.
  }
}
