// Keeps a copy from changing its source.
import { ZarrError } from "../base/errors.js";
import { uniqueName } from "../base/platform.js";
import type { Location } from "../storage/location.js";
import type { Transaction } from "../storage/transaction.js";
import { pathOfKey } from "../stores/file-system/files.js";
import { realFolderPath } from "../stores/file-system/on-disk.js";

/** A folder's address, with links on disk followed. It ends with a slash. */
async function addressOf(location: Location): Promise<string> {
  const { root } = location.capabilities;
  if (root === undefined) return location.id("");
  return `file://${await realFolderPath(pathOfKey(root, location.segments.join("/")))}`;
}

function refuseOverlap(target: Location, source: Location): never {
  throw new ZarrError(
    "INVALID_VALUE",
    `${target.label()} overlaps the source at ${source.label()}; ` +
      "write to another place, and move it there afterwards",
  );
}

/** Refuses a target that is, holds or lies inside any of the sources. */
export async function checkApart(target: Location, sources: Location[]): Promise<void> {
  const targetAddress = await addressOf(target);
  for (const source of sources) {
    const address = await addressOf(source);
    if (address.startsWith(targetAddress) || targetAddress.startsWith(address)) {
      refuseOverlap(target, source);
    }
  }
}

/** Whether `checkApart` can tell by their addresses if the two overlap. */
function haveComparableAddresses(a: Location, b: Location): boolean {
  const areOnDisk = a.capabilities.root !== undefined && b.capabilities.root !== undefined;
  return a.store === b.store || areOnDisk;
}

/**
 * Two stores can hold the same keys without saying so, as a wrapper does. Before anything is
 * deleted, this leaves a key in the target for a moment, and looks for it at and above each source.
 */
export async function checkNotAliased(
  target: Location,
  sources: Location[],
  { transaction, signal }: { transaction: Transaction; signal?: AbortSignal },
): Promise<void> {
  const suspects = new Map<string, { folder: Location; source: Location }>();
  for (const source of sources) {
    if (haveComparableAddresses(source, target)) continue;
    for (const folder of [source, ...source.ancestors().reverse()]) {
      suspects.set(folder.id(""), { folder, source });
    }
  }
  if (suspects.size === 0 || !target.canDelete) return;
  const key = `.${uniqueName()}.zarr-wasm-tmp`;
  try {
    await transaction.set(target, key, new Uint8Array(1), { signal });
    for (const { folder, source } of suspects.values()) {
      // A source that will not answer for an unknown key is not the target, which has it.
      const found = await folder.get(key, { signal, fresh: true }).catch(() => undefined);
      if (found) refuseOverlap(target, source);
    }
  } finally {
    await transaction.delete(target, key);
  }
}
