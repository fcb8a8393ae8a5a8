// Opens a node even if a crash has left it halfway through being replaced.
import { hasCode, unlessCode } from "../base/errors.js";
import type { Location } from "../storage/location.js";
import { nodeModules, SWAP_FOLDER } from "../stores/file-system/files.js";
import { loadWriting } from "./lazy.js";

/** Waits for a swap on disk that moves the location, or recovers from one that was cut short. */
export async function settleSwap(location: Location, signal?: AbortSignal): Promise<void> {
  const path = location.pathOnDisk;
  if (path === undefined) return;
  const { folderBeingSwapped } = await import("../stores/file-system/swap.js");
  const folder = folderBeingSwapped(path);
  if (folder !== undefined) await (await loadWriting()).recoverSwapAt(folder, signal);
}

/**
 * Runs `open`. If that finds nothing on disk, a swap may be under way or have been cut short, so it
 * tries once more when that has been settled.
 */
export async function recovering<T>(
  location: Location,
  signal: AbortSignal | undefined,
  open: () => Promise<T>,
): Promise<T> {
  const path = location.pathOnDisk;
  if (path === undefined) return open();
  let opened: T;
  try {
    opened = await open();
  } catch (error) {
    if (!hasCode(error, "NOT_FOUND")) throw error;
    await settleSwap(location, signal);
    return open();
  }
  if (!nodeModules().fs.existsSync(`${path}/${SWAP_FOLDER}/incoming`)) return opened;
  // Only consolidated metadata is still to be written, so a reader that may not write can go on.
  await unlessCode(settleSwap(location, signal), "READ_ONLY", "STORE_FAILED");
  return open();
}
