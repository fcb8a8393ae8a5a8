// Moves an array or a group to another path below the same group.
import { show, ZarrError } from "../../../base/errors.js";
import { inNodeTransactions, inTransaction } from "../../../storage/coordinator.js";
import { Location } from "../../../storage/location.js";
import { requireNode } from "../../../storage/probe.js";
import type { Transaction } from "../../../storage/transaction.js";
import { descendantsOf } from "../consolidated.js";
import { checkNodeNames, prepareLocation } from "../create.js";
import { checkNamesApart, storedUnderOtherName } from "../folded-names.js";
import { descendantLocation, type OpenNode } from "../group.js";
import { checkOutsideArrays } from "../remove.js";
import { recoverSwapsDownTo, restoreCopies } from "../replace.js";
import { clearFolder, deleteMarks, moveByCopying } from "./by-copying.js";
import { moveByRenaming, type RenameOutcome, renameOf, tidyTarget } from "./by-renaming.js";
import { checkNoMoveInside, inventoryOf } from "./inventory.js";
import { type LockedSource, withSourceLocked } from "./locks.js";
import {
  checkTargetVacant,
  isSourceReleased,
  type Move,
  type MoveState,
  occupied,
  pathInStore,
  stateOf,
} from "./state.js";

/** The moves in a store take turns by the lock on this key of its root, which is never stored. */
const MOVE_LOCK = ".zarr-wasm.move";
const MOST_RENAME_ATTEMPTS = 10;

export interface MoveRequest {
  from: string;
  to: string;
  signal?: AbortSignal;
}

/** Refuses all that the paths alone rule out. */
async function checkPaths(group: Location, move: Move): Promise<void> {
  const { source, target, signal } = move;
  source.checkWritable();
  source.checkDeletable();
  checkNodeNames([...source.segments, ...target.segments]);
  if (target.prefix.startsWith(source.prefix) || (await renameOf(move)?.leadsIntoItself())) {
    const paths = `${show(pathInStore(source))} to ${show(pathInStore(target))}`;
    throw new ZarrError("INVALID_VALUE", `cannot move ${paths}, which is itself or inside itself`);
  }
  await recoverSwapsDownTo(source, { signal });
  await recoverSwapsDownTo(target, { signal });
  await checkOutsideArrays(group, source, signal);
  const otherName = await storedUnderOtherName(source, { signal });
  if (otherName) throw new ZarrError("NOT_FOUND", `there is nothing to move: ${otherName}`);
  await checkNamesApart(new Location(group.store), [source, target].map(pathInStore), { signal });
}

/** Refuses a source that cannot be moved whole, or then consolidated. Returns its format. */
async function checkSource(move: Move): Promise<2 | 3> {
  const { source, signal } = move;
  const { kind, format, files } = await requireNode(source, { signal, fresh: true });
  const inventory = await inventoryOf(source, { followLinks: false, signal });
  const unlisted = files.find(({ name }) => !inventory.keys.includes(name));
  if (unlisted) {
    throw new ZarrError(
      "UNSUPPORTED",
      `cannot move ${source.label()}: the store's listing lacks its ${unlisted.name}`,
    );
  }
  await checkNoMoveInside(source, inventory, signal);
  if (kind === "group") await descendantsOf(source, { catalogue: inventory.catalogue, signal });
  await renameOf(move)?.checkLinksSurvive();
  return format;
}

/** Clears up after an attempt that ended once the node had stopped opening at the source. */
function finishArrival(move: Move, outer: Transaction): Promise<void> {
  const { source, target, signal } = move;
  return inNodeTransactions([source, target], { outer, signal }, async ([atSource, atTarget]) => {
    if ((await stateOf(move)) !== "arrived") return;
    const inventory = await inventoryOf(target, { followLinks: false, signal });
    await restoreCopies(target, atTarget, inventory.catalogue);
    await deleteMarks(target, inventory, atTarget);
    if (await isSourceReleased(move)) await clearFolder(source, atSource);
  });
}

/** Others may have written to either end while its locks were awaited. */
async function stateUnderLocks(move: Move): Promise<Exclude<MoveState, "arrived">> {
  const state = await stateOf(move);
  if (state !== "arrived") return state;
  throw new ZarrError("NOT_FOUND", `${move.source.label()} has been moved by another program`);
}

/** Returns false, having changed nothing, if the node has to be copied instead. */
async function tryRenaming(move: Move, outer: Transaction): Promise<boolean> {
  const rename = renameOf(move);
  if (!rename) return false;
  const renameIfFresh = async (locked: LockedSource): Promise<RenameOutcome> => {
    if ((await stateUnderLocks(move)) !== "fresh") return "needs copying";
    return moveByRenaming(move, locked, { rename, outer });
  };
  for (let attempt = 0; attempt < MOST_RENAME_ATTEMPTS; attempt++) {
    await tidyTarget(move, rename);
    const outcome = await withSourceLocked(move, { outer, locksTarget: false }, renameIfFresh);
    if (outcome !== "busy") return outcome === "moved";
    await checkTargetVacant(move.target, move.signal);
  }
  throw occupied(move.target, "other files");
}

async function runMove(move: Move, outer: Transaction): Promise<void> {
  const { target, signal } = move;
  if ((await stateOf(move)) === "arrived") return finishArrival(move, outer);
  const format = await checkSource(move);
  await prepareLocation(target, format, { outer, signal });
  if (await tryRenaming(move, outer)) return;
  const copy = async (locked: LockedSource): Promise<void> =>
    moveByCopying(move, await stateUnderLocks(move), locked);
  await withSourceLocked(move, { outer, locksTarget: true }, copy);
}

/** Moves a descendant of a group, and all below it. */
export async function moveDescendant(
  group: OpenNode,
  { from, to, signal }: MoveRequest,
): Promise<void> {
  const source = descendantLocation(group, from);
  const target = descendantLocation(group, to);
  const move = { source, target, signal };
  signal?.throwIfAborted();
  await checkPaths(group.location, move);
  const root = new Location(source.store);
  await inTransaction(root, MOVE_LOCK, { signal }, (outer) => runMove(move, outer));
}
