// Deletes what is in the way of new nodes, key by key. On disk, replace.ts spares the old until the
// new are complete.
import { hasCode, unlessCode } from "../../base/errors.js";
import { METADATA_FILES } from "../../base/metadata-files.js";
import { inNodeTransaction, type WriteContext } from "../../storage/coordinator.js";
import type { Location } from "../../storage/location.js";
import {
  type Clearance,
  type ClearanceOptions,
  deletesAnything,
  type NewContent,
  planClearance,
  writeKeepMarks,
} from "./clearance.js";
import { chunkKeys } from "./keys.js";
import { COPY_RECORD, KEEP_MARK } from "./marks.js";
import { keysAt } from "./paths.js";
import {
  closeDescendants,
  type DeleteOptions,
  deleteKeys,
  endRemoval,
  markRemoval,
  removeKeys,
  removeUnlisted,
} from "./remove.js";

/** The most keys that are deleted on suspicion, where a store cannot list. */
const MOST_BLIND_DELETES = 4096;

/** Ends the writes to the nodes below the folder that go. It must run before `makeWay`'s lock. */
export async function closeMembers(clearance: Clearance, context: WriteContext): Promise<void> {
  const { occupant, paths } = clearance;
  const { location } = occupant;
  if (occupant.kind === "array" || !paths.some((path) => path.includes("/"))) return;
  await inNodeTransaction(location, context, (transaction) =>
    markRemoval(occupant, paths, { transaction, signal: context.signal }),
  );
  await closeDescendants(location, await keysAt(location, paths, context.signal), context);
}

async function clearListed(clearance: Clearance, options: DeleteOptions): Promise<void> {
  const { occupant, paths, keepMarks } = clearance;
  const { location } = occupant;
  const keys = await keysAt(location, paths, options.signal);
  if (keys.length === 0) return writeKeepMarks(location, clearance, options);
  await markRemoval(occupant, paths, options);
  // What stays is never without its mark.
  await writeKeepMarks(location, clearance, options);
  const newMarks = new Set(
    Array.from(keepMarks.keys(), (path) => (path === "" ? KEEP_MARK : `${path}/${KEEP_MARK}`)),
  );
  const going = keys.filter((key) => !newMarks.has(key));
  await removeKeys(location, going, options);
  await endRemoval(location, options);
}

async function clearUnlisted(
  { occupant }: Clearance,
  { nodes: [{ metadata }] }: NewContent,
  options: DeleteOptions,
): Promise<void> {
  const { location, kind, unfinished } = occupant;
  const { transaction, signal } = options;
  try {
    await removeUnlisted(location, options);
  } catch (error) {
    // Nothing more can be found of a node whose metadata cannot be read, or of a group whose copy
    // ended before it had consolidated metadata.
    const isUnreadable = kind === "node" && hasCode(error, "INVALID_METADATA");
    const isHalfPublished =
      kind === "group" && unfinished === "copy" && hasCode(error, "UNSUPPORTED");
    if (!isUnreadable && !isHalfPublished) throw error;
    await deleteKeys(location, METADATA_FILES, options);
  }
  // An interrupted append may have left chunks beyond the old shape, which the old metadata does
  // not lead to. So every key that the new array would read is deleted too.
  if (metadata.kind === "array") {
    const finding = chunkKeys({ location, metadata }, { signal, mostKeys: MOST_BLIND_DELETES });
    await deleteKeys(location, (await unlessCode(finding, "UNSUPPORTED")) ?? [], options);
  }
  if (unfinished === "copy") await transaction.delete(location, COPY_RECORD, { signal });
}

/**
 * Refuses what is in the way, or with `overwrite` deletes it. The transaction holds the node's
 * lock. It says whether anything was there.
 */
export async function makeWay(
  location: Location,
  content: NewContent,
  options: ClearanceOptions & DeleteOptions,
): Promise<boolean> {
  const clearance = await planClearance(location, content, options);
  const isOccupied = deletesAnything(clearance);
  if (clearance.occupant.names) await clearListed(clearance, options);
  else if (isOccupied) await clearUnlisted(clearance, content, options);
  return isOccupied;
}
