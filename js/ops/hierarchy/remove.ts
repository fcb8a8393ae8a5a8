// Deleting a node and all below it.
import { forEachConcurrent } from "../../base/concurrent.js";
import { ZarrError } from "../../base/errors.js";
import { isMetadataKey } from "../../base/metadata-files.js";
import { inNodeTransaction, inTransaction, type WriteContext } from "../../storage/coordinator.js";
import type { Location } from "../../storage/location.js";
import { findNode } from "../../storage/probe.js";
import type { Transaction } from "../../storage/transaction.js";
import { pathOfKey } from "../../stores/file-system/files.js";
import { isSymbolicLink } from "../../stores/file-system/on-disk.js";
import { updateConsolidatedAncestors } from "./consolidated.js";
import { currentCatalogue, descendantLocation, type OpenNode } from "./group.js";
import { type KeySearchOptions, possibleKeys } from "./keys.js";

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

/** Metadata goes first, so that a half-deleted array cannot be read. */
export async function deleteMetadataFirst(
  location: Location,
  keys: string[],
  options: DeleteOptions,
): Promise<void> {
  await deleteKeys(location, keys.filter(isMetadataKey), options);
  const others = keys.filter((key) => !isMetadataKey(key));
  await deleteKeys(location, others, options);
}

/** Deletes every key in the folder, under the node's lock, and says whether there were any. */
export async function removeTree(
  location: Location,
  options: DeleteOptions & KeySearchOptions,
): Promise<boolean> {
  const listed = await location.list({ signal: options.signal });
  const keys = listed ?? (await possibleKeys(location, options));
  if (keys.length > 0 && !location.canDelete) {
    throw new ZarrError(
      "UNSUPPORTED",
      `cannot delete ${location.label()}: the store has no delete method`,
    );
  }
  if (listed) {
    await deleteMetadataFirst(location, keys, options);
  } else {
    // Without a listing, the metadata is the only way to find the chunks again.
    const chunks = keys.filter((key) => !isMetadataKey(key));
    await deleteKeys(location, chunks, options);
    await deleteKeys(location, keys.filter(isMetadataKey), options);
  }
  return keys.length > 0;
}

/**
 * Deletes the metadata of each node below the folder, under that node's lock, so that a write in
 * progress ends first and none starts. It must run before the folder's own lock is taken. It says
 * whether there were any.
 */
export async function closeDescendants(
  location: Location,
  { signal: givenSignal, outer }: WriteContext,
): Promise<boolean> {
  const listed = (await location.list({ signal: givenSignal })) ?? [];
  const keys = listed.filter((key) => key.includes("/") && isMetadataKey(key));
  await forEachConcurrent(keys, { signal: givenSignal }, (key, signal) => {
    const slash = key.lastIndexOf("/");
    const descendant = location.child(key.slice(0, slash));
    return inNodeTransaction(descendant, { signal, outer }, (transaction) =>
      transaction.delete(descendant, key.slice(slash + 1), { signal }),
    );
  });
  return keys.length > 0;
}

/** A link is removed without following it, since what it points at lies outside the store. */
async function removeIfLink(location: Location, format: 2 | 3): Promise<boolean> {
  const { root } = location.capabilities;
  const parent = location.parent();
  if (root === undefined || !parent) return false;
  if (!(await isSymbolicLink(pathOfKey(root, location.segments.join("/"))))) return false;
  await inTransaction(parent.location, parent.name, {}, async (transaction) => {
    await transaction.delete(parent.location, parent.name);
    await updateConsolidatedAncestors(location, { format, outer: transaction, isReplaced: true });
  });
  return true;
}

/** Deletes a descendant of a group, and all below it. */
export async function deleteDescendant(
  group: OpenNode,
  path: string,
  signal?: AbortSignal,
): Promise<void> {
  const location = descendantLocation(group, path);
  const depth = group.location.segments.length;
  const catalogue = (await currentCatalogue(group, signal))?.below(location.segments.slice(depth));
  const { format } = group.metadata;
  location.checkWritable();
  for (const between of location.ancestors().slice(depth + 1)) {
    if ((await findNode(between, { signal, consolidated: false }))?.kind !== "array") continue;
    throw new ZarrError("NOT_FOUND", `${location.label()} lies inside an array, and is not a node`);
  }
  if (await removeIfLink(location, format)) return;

  const hadDescendants = await closeDescendants(location, { signal });
  await inNodeTransaction(location, { signal }, async (transaction) => {
    const hadKeys = await removeTree(location, { transaction, signal, catalogue }).finally(() =>
      updateConsolidatedAncestors(location, { format, outer: transaction, isReplaced: true }),
    );
    if (hadKeys || hadDescendants) return;
    throw new ZarrError("NOT_FOUND", `there is nothing to delete at ${location.label()}`);
  });
}
