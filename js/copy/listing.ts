// The keys that a reader finds below a folder. On disk, that includes those behind links.
import { unlessCode, ZarrError } from "../base/errors.js";
import type { Location } from "../storage/location.js";
import { isScratch, nodeModules, pathOfKey } from "../stores/file-system/files.js";
import { realFolderPath } from "../stores/file-system/on-disk.js";

/** The folder `below` in `top`, as `root` has it on disk. `enclosing` are the real ones above. */
async function listOnDisk(
  top: Location,
  below: string,
  { root, enclosing, signal }: { root: string; enclosing: string[]; signal?: AbortSignal },
): Promise<string[]> {
  signal?.throwIfAborted();
  const { fs, path } = nodeModules();
  const folder = pathOfKey(root, top.prefix + below);
  const real = await realFolderPath(folder);
  if (enclosing.some((outer) => outer.startsWith(real))) {
    throw new ZarrError(
      "INVALID_VALUE",
      `${top.label(below)} is a link to a folder that holds it, so a copy would have no end`,
    );
  }
  const options = { root, enclosing: [...enclosing, real], signal };
  const keys: string[] = [];
  const reading = fs.promises.readdir(folder, { withFileTypes: true });
  for (const entry of (await unlessCode(reading, "ENOENT")) ?? []) {
    if (isScratch(entry.name)) continue;
    const followLink = () => unlessCode(fs.promises.stat(path.join(folder, entry.name)), "ENOENT");
    const target = entry.isSymbolicLink() ? await followLink() : entry;
    if (target?.isDirectory()) {
      for (const key of await listOnDisk(top, `${below}${entry.name}/`, options)) keys.push(key);
    } else if (!target || target.isFile()) {
      // A link to nothing is listed, so that the copy can say that it is missing.
      keys.push(below + entry.name);
    }
  }
  return keys;
}

/** Relative to the folder. Undefined if the store cannot list. */
export async function listThroughLinks(
  folder: Location,
  signal: AbortSignal | undefined,
): Promise<string[] | undefined> {
  const { root } = folder.capabilities;
  if (root === undefined) return folder.list({ signal });
  try {
    return await listOnDisk(folder, "", { root, enclosing: [], signal });
  } catch (cause) {
    throw folder.failure({ verb: "list", name: "", signal }, cause);
  }
}
