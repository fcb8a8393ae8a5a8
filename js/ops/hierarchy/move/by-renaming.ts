// Moves a node on disk by renaming its folder.
//
// No consolidated copy may outlive the rename, or the old path would open and read as fill values.
// So the copies are dropped before it, and made again after it. A mark travels with the folder, by
// which a repeated call makes them if this program is killed in between.
import { hasCode } from "../../../base/errors.js";
import { inNodeTransaction, inTransaction } from "../../../storage/coordinator.js";
import type { Transaction } from "../../../storage/transaction.js";
import { FolderRename } from "../../../stores/file-system/rename.js";
import { updateAncestorsOfBothFormats } from "../consolidated.js";
import { COPY_RECORD, encodeMark, REMOVAL_MARK } from "../marks.js";
import { changingKeys, onDisk, restoreCopies } from "../replace.js";
import { afterArrival } from "./by-copying.js";
import type { LockedSource } from "./locks.js";
import { type Move, pathInStore } from "./state.js";

/** Undefined unless the source is a folder on disk. */
export function renameOf({ source, target }: Move): FolderRename | undefined {
  const from = source.pathOnDisk;
  const to = target.pathOnDisk;
  if (from === undefined || to === undefined) return undefined;
  const rename = new FolderRename(from, to);
  // A subclass of the store may keep its keys under other names.
  return rename.hasNode ? rename : undefined;
}

/** Removes the dead locks and empty folders that would stand in the way of a rename. */
export async function tidyTarget({ target, signal }: Move, rename: FolderRename): Promise<void> {
  if (!rename.hasTarget) return;
  await inTransaction(target, COPY_RECORD, { signal }, async () => {});
  await inNodeTransaction(target, { signal }, async () => {});
  await onDisk(target, () => rename.removeEmptyTarget());
}

/**
 * After `needs copying` or `busy`, nothing has changed. The target is `busy` if something has just
 * appeared in it, which may be only the lock of a writer with a stale handle.
 */
export type RenameOutcome = "moved" | "needs copying" | "busy";

/** `outer` holds no lock inside the source, and so outlasts the rename. */
export async function moveByRenaming(
  move: Move,
  { inventory, transaction }: LockedSource,
  { rename, outer }: { rename: FolderRename; outer: Transaction },
): Promise<RenameOutcome> {
  const { source, target, signal } = move;
  const renameFolder = (): Promise<void> => rename.run(transaction.claims);
  const change = { keys: inventory.keys, transaction };
  signal?.throwIfAborted();
  try {
    const mark = { paths: [], chunks: false, movedFrom: pathInStore(source) };
    await transaction.set(source, REMOVAL_MARK, encodeMark(mark));
    await updateAncestorsOfBothFormats(source, { outer: transaction, isLeaving: true });
    await changingKeys(source, change, () => changingKeys(target, change, renameFolder));
  } catch (cause) {
    if (rename.isDone) throw afterArrival(move, cause);
    // If this fails too, a repeated call or `consolidate` mends it. The first cause matters more.
    await restoreCopies(source, outer).catch(() => {});
    await outer.delete(source, REMOVAL_MARK).catch(() => {});
    // Copying through a link would end by deleting what lies outside the store.
    if (hasCode(cause, "EXDEV") && !(await rename.isOfLink())) return "needs copying";
    if (hasCode(cause, "ENOTEMPTY", "EEXIST", "ENOTDIR")) return "busy";
    throw target.failure({ verb: "write", name: "" }, cause);
  }
  try {
    // The source's locks have moved with it, and now keep other writers out of the target.
    await restoreCopies(target, outer);
    await restoreCopies(source, outer);
    await outer.delete(target, REMOVAL_MARK);
  } catch (error) {
    throw afterArrival(move, error);
  } finally {
    await rename.releaseMovedClaims(transaction.claims);
  }
  return "moved";
}
