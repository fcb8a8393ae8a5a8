import type { Descendant } from "../../core/types.js";
import { inNodeTransaction, NODE_LOCK, type WriteContext } from "../../storage/coordinator.js";
import { withLocalLock } from "../../storage/local-locks.js";
import { Location } from "../../storage/location.js";
import type { Transaction } from "../../storage/transaction.js";
import { checkClaims } from "../../stores/file-system/claims.js";
import { FileSystemStore } from "../../stores/file-system/file-system-store.js";
import { isScratch } from "../../stores/file-system/files.js";
import { hasMountPointAt } from "../../stores/file-system/mounts.js";
import { hasAnyOf, stoppingAtLinks } from "../../stores/file-system/on-disk.js";
import { FolderSwap, makesNodeOpen, STAGE_SEGMENTS } from "../../stores/file-system/swap.js";
import { type Catalogue, catalogueOf } from "./catalogue.js";
import { type Clearance, type NewContent, planClearance, writeKeepMarks } from "./clearance.js";
import { descendantsOf, updateAncestorsOfBothFormats } from "./consolidated.js";
import { COPY_RECORD } from "./marks.js";
import { nodeAt } from "./occupant.js";
import { descendantFolders, keysAt, withoutSlash } from "./paths.js";

/** Where the replacement of a node on disk is built. Whoever uses it holds `COPY_RECORD`'s lock. */
export function stageOf(location: Location): Location {
  return new Location(location.store, [...location.segments, ...STAGE_SEGMENTS]);
}

/** Undefined if the folder is not on disk. */
export function swapOf(location: Location): FolderSwap | undefined {
  const folder = location.pathOnDisk;
  return folder === undefined ? undefined : new FolderSwap(folder);
}

/**
 * Whether the old content can be kept until the new node is complete, and then swapped for it. That
 * needs a folder on disk with something worth keeping, and no mount point in what is replaced.
 */
export async function canSwap({ occupant, paths }: Clearance): Promise<boolean> {
  const folder = occupant.location.pathOnDisk;
  if (folder === undefined || paths.length === 0) return false;
  if (occupant.unfinished && !occupant.kind) return false;
  // A subclass of the store may keep its keys under other names.
  if (!hasAnyOf(folder, paths.map(withoutSlash))) return false;
  return !(await hasMountPointAt(folder, new Set(paths.map((own) => own.split("/")[0]))));
}

/** What a copy keeps for its own use while it builds, and what a killed one has left. */
function staysInStage(name: string): boolean {
  return name === COPY_RECORD || isScratch(name);
}

/** Runs steps on the disk, and reports their failure as the store's. */
export async function onDisk(location: Location, steps: () => unknown): Promise<void> {
  try {
    await steps();
  } catch (cause) {
    throw location.failure({ verb: "write", name: "" }, cause);
  }
}

/** Brings the consolidated copies of the node up to date, in groups of either format. */
function updateCopies(
  location: Location,
  outer: Transaction,
  descendants: Descendant[] = [],
): Promise<void> {
  return updateAncestorsOfBothFormats(location, { outer, isReplaced: true, descendants });
}

/**
 * Makes the consolidated copies match whatever the folder holds now. `catalogue` names the
 * descendants if the store cannot list.
 */
export async function restoreCopies(
  location: Location,
  outer: Transaction,
  catalogue?: Catalogue,
): Promise<void> {
  const { metadata } = await nodeAt(location);
  const options = { catalogue: catalogue ?? (metadata && catalogueOf(metadata)) };
  const isGroup = metadata?.kind === "group";
  await updateCopies(location, outer, isGroup ? await descendantsOf(location, options) : []);
}

/** Runs `change`, so that no cache or handle goes on using what it had read of these keys. */
export async function changingKeys(
  location: Location,
  { keys, transaction }: { keys: string[]; transaction: Transaction },
  change: () => Promise<void>,
): Promise<void> {
  const { forget } = location.capabilities;
  const forgetKeys = async (): Promise<void> => forget?.(keys.map((key) => location.prefix + key));
  // They are forgotten before as well, in case this program ends as soon as the change lands.
  await forgetKeys();
  await transaction.delegate(location, keys, change).finally(forgetKeys);
}

/** Deletes the content that a swap has replaced, if any is left. */
export function emptyTrash(location: Location): Promise<void> {
  return onDisk(location, () => swapOf(location)?.emptyTrash());
}

/** Finishes a swap that was cut short after its commit, or else undoes it. */
async function settleSwap(location: Location, swap: FolderSwap, transaction: Transaction) {
  const { phase } = swap;
  if (!phase) return;
  await onDisk(location, () => {
    checkClaims(transaction.claims);
    if (phase === "arriving") swap.resumeCommit(staysInStage);
    else swap.restore();
  });
  const keys = (await location.list({ followLinks: false })) ?? [];
  await changingKeys(location, { keys, transaction }, async () => {});
  await restoreCopies(location, transaction);
  await onDisk(location, () => (phase === "arriving" ? swap.close() : swap.abandon()));
  await emptyTrash(location);
}

/** Waits for a swap that is under way in the folder, or recovers from one that was cut short. */
async function recoverSwap(location: Location, context: WriteContext): Promise<void> {
  const swap = swapOf(location);
  if (!swap?.phase) return;
  await inNodeTransaction(location, context, (transaction) =>
    settleSwap(location, swap, transaction),
  );
}

/** Like `recoverSwap`, for a folder on disk that need not lie in any open store. */
export function recoverSwapAt(folder: string, signal?: AbortSignal): Promise<void> {
  return recoverSwap(new Location(new FileSystemStore(folder)), { signal });
}

/** Runs `recoverSwap` on each folder from the store's root down to this one. */
export async function recoverSwapsDownTo(location: Location, context: WriteContext): Promise<void> {
  for (const folder of [...location.ancestors(), location]) await recoverSwap(folder, context);
}

/**
 * Waits for this thread's writes to the nodes that have these keys, and holds off new ones. Another
 * process's locks lie in the folders that move, so it loses them and writes nothing more.
 */
function withDescendantsLocked(
  location: Location,
  { keys, signal }: { keys: string[]; signal?: AbortSignal },
  work: () => Promise<void>,
): Promise<void> {
  const folders = descendantFolders(keys);
  // A node is locked before its group, and siblings in the order of `inNodeTransactions`.
  const inLockOrder = [...folders].sort().reverse();
  const lockFrom = (index: number): Promise<void> => {
    if (index === inLockOrder.length) return work();
    const id = location.child(inLockOrder[index]).lockId(NODE_LOCK);
    return withLocalLock(id, { signal }, async () => {
      // Yielding keeps the stack short, however many nodes there are.
      await undefined;
      return lockFrom(index + 1);
    });
  };
  return lockFrom(0);
}

/** The old node stops opening, also from consolidated copies, before any of its chunks move. */
async function exchange(
  location: Location,
  {
    swap,
    outgoing,
    transaction,
  }: { swap: FolderSwap; outgoing: string[]; transaction: Transaction },
): Promise<void> {
  const opensNode = (path: string): boolean => makesNodeOpen(withoutSlash(path));
  await onDisk(location, () => {
    checkClaims(transaction.claims);
    swap.setAside(outgoing.filter(opensNode));
  });
  await updateCopies(location, transaction);
  await onDisk(location, () => {
    checkClaims(transaction.claims);
    swap.setAside(outgoing.filter((path) => !opensNode(path)));
    swap.commit(staysInStage);
  });
}

/**
 * Puts `content`, which is complete in the stage, in place of what is in its way. An abort has no
 * effect once the old content has begun to move.
 */
export async function swapIn(
  location: Location,
  content: NewContent,
  { outer, signal }: WriteContext,
): Promise<void> {
  const folder = location.pathOnDisk as string;
  const swap = new FolderSwap(folder);
  const stage = stageOf(location);
  const plan = async (): Promise<Clearance & { keys: string[] }> => {
    const clearance = await planClearance(location, content, { overwrite: true, signal });
    return { ...clearance, keys: await keysAt(location, clearance.paths, signal) };
  };
  const replace = async (transaction: Transaction): Promise<void> => {
    await settleSwap(location, swap, transaction);
    await emptyTrash(location);
    const clearance = await plan();
    await writeKeepMarks(stage, clearance, { transaction, signal });
    const outgoing = await stoppingAtLinks(folder, clearance.paths);
    const keys = [...clearance.keys, ...((await stage.list({ signal })) ?? [])];
    signal?.throwIfAborted();
    try {
      await changingKeys(location, { keys, transaction }, () =>
        exchange(location, { swap, outgoing, transaction }),
      );
    } catch (error) {
      // If this fails too, the next use of the folder tries again. The first cause matters more.
      await settleSwap(location, swap, transaction).catch(() => {});
      throw error;
    }
    const members = content.nodes.slice(1);
    const descendants = members.map(({ path, metadata }) => ({ path, files: metadata.files }));
    await updateCopies(location, transaction, descendants);
    await onDisk(location, () => swap.close());
    await emptyTrash(location);
  };

  const hasMembers = (await nodeAt(location, signal)).kind !== "array";
  const keys = hasMembers ? (await plan()).keys : [];
  await withDescendantsLocked(location, { keys, signal }, () =>
    inNodeTransaction(location, { outer, signal }, replace),
  );
}

/** Deletes the stage, and whatever else earlier swaps have left. */
export function discardStage(location: Location, { claims }: Transaction): Promise<void> {
  return onDisk(location, async () => {
    const swap = swapOf(location);
    if (!swap?.exists) return;
    checkClaims(claims);
    await swap.discard();
  });
}
