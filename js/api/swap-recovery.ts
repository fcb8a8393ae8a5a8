// Opens a node on disk whose folder is being swapped for another, or was when a crash came.
import { hasCode, unlessCode } from "../base/errors.js";
import { folderBeingSwapped, foldersMidSwap } from "../stores/file-system/swap.js";
import { loadWriting } from "./lazy.js";

export interface RecoveryOptions<T> {
  signal?: AbortSignal;
  isGroup(opened: T): boolean;
}

/** Waits for a swap that moves the folder at `path`, or recovers from one that was cut short. */
export async function settleSwapAt(path: string, signal?: AbortSignal): Promise<void> {
  const folder = folderBeingSwapped(path);
  if (folder !== undefined) await (await loadWriting()).recoverSwapAt(folder, signal);
}

/**
 * Runs `open`. A swap that is under way or was cut short may hide the node or one of its members,
 * so it runs once more when that has been settled.
 */
export async function openDespiteSwaps<T>(
  path: string,
  { signal, isGroup }: RecoveryOptions<T>,
  open: () => Promise<T>,
): Promise<T> {
  let opened: T;
  try {
    opened = await open();
  } catch (error) {
    if (!hasCode(error, "NOT_FOUND")) throw error;
    await settleSwapAt(path, signal);
    return open();
  }
  const folders = await foldersMidSwap(path, { withSubfolders: isGroup(opened) });
  if (folders.length === 0) return opened;
  const { recoverSwapAt } = await loadWriting();
  for (const folder of folders) {
    // A reader that may not write can still use what does open.
    await unlessCode(recoverSwapAt(folder, signal), "READ_ONLY", "STORE_FAILED");
  }
  return open();
}
