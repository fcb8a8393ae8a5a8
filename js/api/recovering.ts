// Opens a node even if a crash has left it halfway through being replaced or appended to.
import { hasCode, unlessCode } from "../base/errors.js";
import { readMark } from "../ops/hierarchy/append-mark.js";
import type { OpenNode } from "../ops/hierarchy/group.js";
import type { Location } from "../storage/location.js";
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
 * Runs `open`. On disk, a swap that is under way or was cut short may hide the node or one of its
 * members, so it runs once more when that has been settled.
 */
export async function recovering<T>(
  location: Location,
  { signal, isGroup }: { signal?: AbortSignal; isGroup(opened: T): boolean },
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
  const { foldersMidSwap } = await import("../stores/file-system/swap.js");
  const folders = await foldersMidSwap(path, { withSubfolders: isGroup(opened) });
  if (folders.length === 0) return opened;
  const { recoverSwapAt } = await loadWriting();
  for (const folder of folders) {
    // A reader that may not write can still use what does open.
    await unlessCode(recoverSwapAt(folder, signal), "READ_ONLY", "STORE_FAILED");
  }
  return open();
}

/**
 * Completes a committed append to the dataset that has yet to write over some variables. Looking
 * for one costs a request, so that is done only where the store has locks, and is near at hand.
 */
export async function completeAppend(
  group: Location | undefined,
  signal: AbortSignal | undefined,
): Promise<void> {
  if (!group?.store.lock) return;
  const mark = await readMark(group, signal);
  if (typeof mark !== "object" || !mark.staged) return;
  await (await loadWriting()).completeForReader(group, signal);
}

/** `recovering` and `completeAppend`, for a node of either kind. */
export async function recoveringNode(
  location: Location,
  signal: AbortSignal | undefined,
  open: () => Promise<OpenNode>,
): Promise<OpenNode> {
  const isGroup = ({ metadata }: OpenNode): boolean => metadata.kind === "group";
  const node = await recovering(location, { signal, isGroup }, open);
  const { isUndecided, isConsolidatedCopy } = node.metadata;
  if (isGroup(node)) await completeAppend(location, signal);
  else if (isUndecided || isConsolidatedCopy) {
    await completeAppend(location.parent()?.location, signal);
  }
  return node;
}
