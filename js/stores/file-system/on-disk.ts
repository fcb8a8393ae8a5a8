// What only a store on this machine's disk has: links, real paths and litter.
import { unlessCode } from "../../base/errors.js";
import { nodeModules } from "./files.js";

export async function isSymbolicLink(path: string): Promise<boolean> {
  const stats = await unlessCode(nodeModules().fs.promises.lstat(path), "ENOENT", "ENOTDIR");
  return stats?.isSymbolicLink() ?? false;
}

/** A folder's path with links followed as far as it exists. It ends with a separator. */
export async function realFolderPath(folder: string): Promise<string> {
  const { fs, path } = nodeModules();
  let existing = folder;
  let rest = "";
  for (;;) {
    const real = await fs.promises.realpath(existing).catch(() => undefined);
    const parent = path.dirname(existing);
    if (real !== undefined || parent === existing) {
      return path.join(real ?? existing, rest, path.sep);
    }
    rest = path.join(path.basename(existing), rest);
    existing = parent;
  }
}

/** Removes the half-written files that a killed process has left, which no listing shows. */
export async function removeStagedFiles(folder: string): Promise<void> {
  const { fs, path } = nodeModules();
  const names = await unlessCode(fs.promises.readdir(folder, { recursive: true }), "ENOENT");
  for (const name of names ?? []) {
    if (!name.endsWith(".zarr-wasm-tmp")) continue;
    await fs.promises.rm(path.join(folder, name), { force: true });
  }
}
