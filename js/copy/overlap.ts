// Keeps a copy from changing its source.

import { ZarrError } from "../base/errors.js";
import { builtin, uniqueName } from "../base/platform.js";
import { FileSystemStore } from "../stores/file-system.js";
import type { Folder } from "../stores/folder.js";

/** A folder's address, with links on disk followed. It ends with a slash. */
async function addressOf(folder: Folder): Promise<string> {
  const [fs, path] = [builtin("fs")?.promises, builtin("path")];
  if (!(folder.store instanceof FileSystemStore && fs && path)) return folder.id("");
  for (let [known, rest] = [path.join(folder.store.root, ...folder.segments), ""]; ; ) {
    const real = await fs.realpath(known).catch(() => undefined);
    if (real ?? known === path.dirname(known))
      return `file://${path.join(real ?? known, rest, path.sep)}`;
    [known, rest] = [path.dirname(known), path.join(path.basename(known), rest)];
  }
}

function refuse(target: Folder, source: Folder): never {
  const advice = "write to another place, and move it there afterwards";
  throw new ZarrError(
    "INVALID_VALUE",
    `${target.label()} overlaps the source at ${source.label()}; ${advice}`,
  );
}

/** Refuses a target that is, holds or lies inside any of the sources. */
export async function checkApart(target: Folder, sources: Folder[]): Promise<void> {
  const address = await addressOf(target);
  for (const source of sources) {
    const other = await addressOf(source);
    if (other.startsWith(address) || address.startsWith(other)) refuse(target, source);
  }
}

/**
 * Two stores can hold the same keys without saying so, as a wrapper does. Before anything is deleted,
 * this leaves a key in the target for a moment and looks for it at and above each source.
 */
export async function checkNotAliased(
  target: Folder,
  sources: Folder[],
  signal?: AbortSignal,
): Promise<void> {
  const suspects = new Map<string, [Folder, Folder]>();
  for (const source of sources) {
    if (
      source.store === target.store ||
      (source.store instanceof FileSystemStore && target.store instanceof FileSystemStore)
    )
      continue;
    for (
      let at: Folder | undefined = source;
      at;
      at = at.segments.length > 0 ? at.parent()?.[0] : undefined
    )
      suspects.set(at.id(""), [at, source]);
  }
  if (suspects.size === 0 || !target.store.delete) return;
  const key = `.${uniqueName()}.zarr-wasm-tmp`;
  try {
    await target.put(key, new Uint8Array(1), signal);
    for (const [folder, source] of suspects.values()) {
      // A source that will not answer for an unknown key is not the target, which has it.
      if (await folder.get(key, { signal, fresh: true }).catch(() => undefined))
        refuse(target, source);
    }
  } finally {
    await target.put(key, null);
  }
}
