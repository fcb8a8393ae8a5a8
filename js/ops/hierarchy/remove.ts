// Deleting a node and all below it.
import { forEachConcurrent } from "../../base/concurrent.js";
import { unlessCode, ZarrError } from "../../base/errors.js";
import { isMetadataKey, METADATA_FILES } from "../../base/metadata-files.js";
import { inNodeTransaction, inTransaction, type WriteContext } from "../../storage/coordinator.js";
import type { Location } from "../../storage/location.js";
import { findNode } from "../../storage/probe.js";
import type { Transaction } from "../../storage/transaction.js";
import { isSymbolicLink, removeSwapFolders } from "../../stores/file-system/on-disk.js";
import { updateAncestorsOfBothFormats } from "./consolidated.js";
import { storedUnderOtherName } from "./folded-names.js";
import { currentCatalogue, descendantLocation, type OpenNode } from "./group.js";
import type { KeySearchOptions } from "./keys.js";
import { encodeMark, KEEP_MARK, REMOVAL_MARK } from "./marks.js";
import { mayLeadToChunks, type Occupant, occupantOf, ownedPaths } from "./occupant.js";
import { deepestFirst, descendantFolders, keysAt } from "./paths.js";
import { recoverSwapsDownTo, swapOf } from "./replace.js";
import { unlistedNodes } from "./unlisted-nodes.js";

export interface DeleteOptions {
  transaction: Transaction;
  signal?: AbortSignal;
}

export function deleteKeys(
  location: Location,
  keys: Iterable<string>,
  options: DeleteOptions,
): Promise<void> {
  return forEachConcurrent(keys, { signal: options.signal }, (key, signal) =>
    options.transaction.delete(location, key, { signal }),
  );
}

function dropConsolidatedCopies(location: Location, outer: Transaction): Promise<void> {
  return updateAncestorsOfBothFormats(location, { outer, isReplaced: true });
}

/**
 * Deletes a node's keys, under its lock. Metadata goes first, and its consolidated copies
 * next, so that a half-deleted array cannot be read.
 */
export async function removeKeys(
  location: Location,
  keys: string[],
  options: DeleteOptions,
): Promise<void> {
  // A v2 node that had lost only its attributes would still open.
  const isAttributes = (key: string): boolean => key.endsWith(".zattrs");
  const opening = keys.filter((key) => isMetadataKey(key) && !isAttributes(key));
  await deleteKeys(location, opening, options);
  await dropConsolidatedCopies(location, options.transaction);
  const others = keys.filter((key) => !isMetadataKey(key) || isAttributes(key));
  // The marks say what is left to delete, and what is not to be.
  const isMark = (key: string): boolean => key === REMOVAL_MARK || key.endsWith(KEEP_MARK);
  await deleteKeys(
    location,
    others.filter((key) => !isMark(key)),
    options,
  );
  await deleteKeys(location, others.filter(isMark), options);
}

/** Lets the next overwrite finish the removal of these paths, if this one is cut short. */
export function markRemoval(
  { location, kind }: Occupant,
  paths: string[],
  { transaction, signal }: DeleteOptions,
): Promise<void> {
  const chunks = kind !== "group" && paths.some(mayLeadToChunks);
  const named = chunks ? paths.filter((path) => !mayLeadToChunks(path)) : paths;
  return transaction.set(location, REMOVAL_MARK, encodeMark({ paths: named, chunks }), { signal });
}

export function endRemoval(location: Location, { transaction }: DeleteOptions): Promise<void> {
  return transaction.delete(location, REMOVAL_MARK);
}

interface UnlistedOptions extends DeleteOptions, KeySearchOptions {
  /** Whether to go on if the marks cannot be stored. A full store must still let go of a node. */
  mayGoUnmarked?: boolean;
}

/** Deletes a node from a store that cannot list, and says whether there was one. */
export async function removeUnlisted(
  location: Location,
  options: UnlistedOptions,
): Promise<boolean> {
  const { transaction, signal } = options;
  const nodes = await unlistedNodes(location, options);
  if (nodes.length === 0) return false;
  location.checkDeletable();
  const marking = forEachConcurrent(nodes, { signal }, ({ folder, mark }, nodeSignal) =>
    transaction.set(location, folder + REMOVAL_MARK, encodeMark(mark), { signal: nodeSignal }),
  );
  await (options.mayGoUnmarked ? unlessCode(marking, "STORE_FAILED") : marking);
  const keys = nodes.flatMap((node) => node.keys.map((key) => node.folder + key));
  await removeKeys(location, keys, options);
  // A member's mark is found by its group's, so the deepest go first.
  const marks = nodes.map(({ folder }) => folder + REMOVAL_MARK);
  for (const batch of deepestFirst(marks)) await deleteKeys(location, batch, options);
  return true;
}

/**
 * Deletes the metadata of each node that has keys among these, under that node's lock, so that a
 * write in progress ends first and none starts. It must run before the folder's own lock is taken.
 * It says whether there were any.
 */
export async function closeDescendants(
  location: Location,
  keys: string[],
  { signal: givenSignal, outer }: WriteContext,
): Promise<boolean> {
  const folders = descendantFolders(keys);
  const stored = new Set(keys.filter(isMetadataKey));
  await forEachConcurrent(folders, { signal: givenSignal }, (folder, signal) => {
    const descendant = location.child(folder);
    return inNodeTransaction(descendant, { signal, outer }, async (transaction) => {
      for (const name of METADATA_FILES.filter((own) => stored.has(`${folder}/${own}`))) {
        await transaction.delete(descendant, name, { signal });
      }
    });
  });
  return folders.size > 0;
}

/** A link is removed without following it, since what it points at lies outside the store. */
async function removeIfLink(location: Location): Promise<boolean> {
  const folder = location.pathOnDisk;
  const parent = location.parent();
  if (folder === undefined || !parent || !(await isSymbolicLink(folder))) return false;
  await inTransaction(parent.location, parent.name, {}, async (transaction) => {
    await transaction.delete(parent.location, parent.name);
    await dropConsolidatedCopies(location, transaction);
  });
  return true;
}

/** Whether the folder, or a group above it, was made among other things. */
async function isAmongOtherFiles(location: Location, signal?: AbortSignal): Promise<boolean> {
  for (const folder of [...location.ancestors(), location]) {
    if (await folder.get(KEEP_MARK, { signal, fresh: true })) return true;
  }
  return false;
}

/** Deletes what is Zarr's in a folder, and says whether there was any. */
async function removeOwned(occupant: Occupant, signal?: AbortSignal): Promise<boolean> {
  const { location } = occupant;
  const paths = await ownedPaths(occupant, signal);
  if (paths.length === 0) return false;
  location.checkDeletable();
  await inNodeTransaction(location, { signal }, (transaction) =>
    markRemoval(occupant, paths, { transaction, signal }),
  );
  await closeDescendants(location, await keysAt(location, paths, signal), { signal });
  await inNodeTransaction(location, { signal }, async (transaction) => {
    const current = await ownedPaths(await occupantOf(location, signal), signal);
    await removeKeys(location, await keysAt(location, current, signal), { transaction, signal });
    await swapOf(location)?.discard();
  });
  return true;
}

/** Deletes every key in the folder, and says whether there were any. */
async function removeAll(location: Location, options: KeySearchOptions): Promise<boolean> {
  const { signal } = options;
  const list = (): Promise<string[] | undefined> => location.list({ signal, followLinks: false });
  const listed = await list();
  if (listed && listed.length > 0) location.checkDeletable();
  if (listed && (await isAmongOtherFiles(location, signal))) {
    return removeOwned(await occupantOf(location, signal), signal);
  }
  const hadDescendants = await closeDescendants(location, listed ?? [], { signal });
  return inNodeTransaction(location, { signal }, async (transaction) => {
    const keys = await list();
    if (keys) {
      await removeKeys(location, keys, { transaction, signal });
    } else {
      const unlisted = { ...options, transaction, mayGoUnmarked: true };
      if (await removeUnlisted(location, unlisted)) return true;
      // A consolidated copy may be all that is left of it.
      await dropConsolidatedCopies(location, transaction);
    }
    const folder = location.pathOnDisk;
    if (folder !== undefined) await removeSwapFolders(folder);
    return hadDescendants || Boolean(keys?.length);
  });
}

/** Refuses a path that leads from the group through an array, such as that of its chunks. */
export async function checkOutsideArrays(
  group: Location,
  location: Location,
  signal: AbortSignal | undefined,
): Promise<void> {
  for (const between of location.ancestors().slice(group.segments.length + 1)) {
    if ((await findNode(between, { signal, consolidated: false }))?.kind !== "array") continue;
    throw new ZarrError("NOT_FOUND", `${location.label()} lies inside an array, and is not a node`);
  }
}

/** Deletes a descendant of a group, and all below it. */
export async function deleteDescendant(
  group: OpenNode,
  path: string,
  signal?: AbortSignal,
): Promise<void> {
  const location = descendantLocation(group, path);
  const depth = group.location.segments.length;
  location.checkWritable();
  await recoverSwapsDownTo(location, { signal });
  const catalogue = (await currentCatalogue(group, signal))?.below(location.segments.slice(depth));
  await checkOutsideArrays(group.location, location, signal);
  const otherName = await storedUnderOtherName(location, { signal });
  if (otherName) throw new ZarrError("NOT_FOUND", `there is nothing to delete: ${otherName}`);
  if (await removeIfLink(location)) return;
  if (await removeAll(location, { catalogue, signal })) return;
  throw new ZarrError("NOT_FOUND", `there is nothing to delete at ${location.label()}`);
}
