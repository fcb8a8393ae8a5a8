// Moves a node key by key. Nothing of the source is deleted until all of it opens at the target.
//
// Both ends carry removal marks meanwhile. These keep a half-copied or half-deleted folder from
// being taken for a vacant one, and tell a repeated call where to go on.
import { sameBytes } from "../../../base/bytes.js";
import { forEachConcurrent } from "../../../base/concurrent.js";
import { show, withContext, ZarrError } from "../../../base/errors.js";
import type { Location } from "../../../storage/location.js";
import type { Transaction } from "../../../storage/transaction.js";
import { encodeMark, REMOVAL_MARK, type RemovalMark } from "../marks.js";
import { deepestFirst, foldersAbove } from "../paths.js";
import { type DeleteOptions, deleteKeys, removeKeys } from "../remove.js";
import { restoreCopies } from "../replace.js";
import { folderOfKey, type Inventory, inventoryOf, opensNode } from "./inventory.js";
import type { LockedSource } from "./locks.js";
import { checkTargetVacant, type Move, occupied, pathInStore } from "./state.js";

/** Only a few at a time, since each is held in memory whole. */
const KEYS_AT_ONCE = 8;

/** Whether the key makes the moved node itself open. */
function opensRoot(key: string): boolean {
  return opensNode(key) && folderOfKey(key) === "";
}

/** The folder's own mark goes first, since the others are found by it. */
async function writeMarks(
  location: Location,
  { marks }: Inventory,
  { transaction, signal, note }: DeleteOptions & { note: Partial<RemovalMark> },
): Promise<void> {
  for (const [folder, mark] of marks) {
    const bytes = encodeMark(folder === "" ? { ...mark, ...note } : mark);
    await transaction.set(location, folder + REMOVAL_MARK, bytes, { signal });
  }
}

export async function deleteMarks(
  location: Location,
  { marks }: Inventory,
  transaction: Transaction,
): Promise<void> {
  const keys = Array.from(marks.keys(), (folder) => folder + REMOVAL_MARK);
  for (const batch of deepestFirst(keys)) await deleteKeys(location, batch, { transaction });
}

/**
 * Deletes what a marked folder holds. The node in it stops opening first. With `copied` it spares
 * any other keys, which a writer has added since.
 */
export async function clearFolder(
  location: Location,
  transaction: Transaction,
  copied?: string[],
): Promise<void> {
  const inventory = await inventoryOf(location, { followLinks: false });
  // A key that stands where a folder was copied from is a link.
  const going = copied && new Set(copied.flatMap((key) => [key, ...foldersAbove(key)]));
  const keys = inventory.keys.filter((key) => going?.has(key) ?? true);
  await deleteKeys(location, keys.filter(opensRoot), { transaction });
  const others = keys.filter((key) => !opensRoot(key));
  await removeKeys(location, others, { transaction });
  await deleteMarks(location, inventory, transaction);
}

function copyKeys(move: Move, keys: string[], locked: LockedSource): Promise<void> {
  const { source, target } = move;
  const { inventory, transaction } = locked;
  const options = { signal: move.signal, limit: KEYS_AT_ONCE };
  return forEachConcurrent(keys, options, async (key, signal) => {
    const stored = await source.get(key, { signal, fresh: true });
    if (stored) {
      // The store may keep or transfer what it is given, so it must not be the source's own.
      const bytes = source.capabilities.givesAwayBuffers ? stored.bytes : stored.bytes.slice();
      await transaction.set(target, key, bytes, { signal });
    } else if (inventory.isListed) {
      throw new ZarrError("NOT_FOUND", `${source.label(key)} is listed, but cannot be read`);
    } else {
      // Without a listing, nothing has shown that the target lacks this key too.
      await transaction.delete(target, key, { signal });
    }
  });
}

/** Each node opens only once all below it is there. If this fails, the target is cleared. */
async function copyToTarget(move: Move, locked: LockedSource): Promise<void> {
  const { source, target, signal } = move;
  const { inventory, transaction } = locked;
  const { keys, marks } = inventory;
  for (const folder of marks.keys()) await checkTargetVacant(target.child(folder), signal);
  try {
    const note = { movedFrom: pathInStore(source) };
    await writeMarks(target, inventory, { transaction, signal, note });
    const contents = keys.filter((key) => !opensNode(key));
    for (const batch of [contents, ...deepestFirst(keys.filter(opensNode))]) {
      await copyKeys(move, batch, locked);
    }
  } catch (error) {
    // If this fails too, a repeated call clears it. The first cause matters more.
    await clearFolder(target, transaction).catch(() => {});
    throw error;
  }
}

/** Either end may have been written to since an earlier attempt left both whole. */
async function completeEarlierCopy(move: Move, locked: LockedSource): Promise<void> {
  const { source, target } = move;
  const { isListed, keys } = locked.inventory;
  const atTarget = isListed && (await inventoryOf(target, { followLinks: true })).keys;
  const lacking: string[] = [];
  const options = { signal: move.signal, limit: KEYS_AT_ONCE };
  await forEachConcurrent(new Set([...keys, ...(atTarget || [])]), options, async (key, signal) => {
    const original = await source.get(key, { signal, fresh: true });
    const copy = await target.get(key, { signal, fresh: true });
    if (sameBytes(original?.bytes, copy?.bytes)) return;
    // A v2 group opens by either of two files, so an attempt may have ended between them.
    if (!opensRoot(key) || (original && copy)) {
      throw occupied(target, `an earlier copy of the node, which differs in ${show(key)}`);
    }
    if (original) lacking.push(key);
  });
  await copyKeys(move, lacking, locked);
}

/** Says how things stand after an error that came once the node was whole at the target. */
export function afterArrival({ target }: Move, error: unknown): unknown {
  return withContext(`the node is whole at ${target.label()}; repeat the move to finish it`, error);
}

/** An abort has no effect once the node opens at the target. */
export async function moveByCopying(
  move: Move,
  state: "fresh" | "copying" | "copied",
  locked: LockedSource,
): Promise<void> {
  const { source, target } = move;
  const { inventory, transaction } = locked;
  if (state === "copying") await clearFolder(target, transaction);
  if (state === "copied") await completeEarlierCopy(move, locked);
  else await copyToTarget(move, locked);
  try {
    await restoreCopies(target, transaction, inventory.catalogue);
    await writeMarks(source, inventory, { transaction, note: { movedTo: pathInStore(target) } });
    await deleteMarks(target, inventory, transaction);
    await clearFolder(source, transaction, inventory.keys);
  } catch (error) {
    throw afterArrival(move, error);
  }
}
