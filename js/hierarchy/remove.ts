// Deleting a node and all below it.

import { ZarrError } from "../base/errors.js";
import { isMetadataKey } from "../base/metadata-files.js";
import { forEachInLanes } from "../engine/lanes.js";
import { FileSystemStore } from "../stores/file-system.js";
import { Folder } from "../stores/folder.js";
import { announce, withNodeLock } from "./edit.js";
import { type Known, possibleKeys } from "./keys.js";
import { findNode } from "./probe.js";

export function deleteKeys(
  folder: Folder,
  keys: Iterable<string>,
  signal?: AbortSignal,
): Promise<void> {
  return forEachInLanes(keys, { signal }, (key, lane) => folder.put(key, null, lane));
}

/** Deletes every key in the folder, and says whether there were any. The caller holds the node's lock. */
export async function removeTree(
  folder: Folder,
  signal?: AbortSignal,
  known?: Known,
): Promise<boolean> {
  const listed = await folder.list({ signal });
  const keys = listed ?? (await possibleKeys(folder, signal, known));
  if (keys.length > 0 && !folder.store.delete)
    throw new ZarrError(
      "UNSUPPORTED",
      `cannot delete ${folder.label()}: the store has no delete method`,
    );
  // Metadata goes first, so that a half-deleted array cannot be read. Without a listing it goes last,
  // since it is then the only way to find the chunks again.
  const stages = [keys.filter(isMetadataKey), keys.filter((key) => !isMetadataKey(key))];
  for (const stage of listed ? stages : stages.reverse()) await deleteKeys(folder, stage, signal);
  return keys.length > 0;
}

/**
 * Deletes the metadata of each node below the folder, under that node's lock, so that a write in progress
 * ends first and none starts. It must run before the folder's own lock is taken. Says whether there were any.
 */
export async function closeDescendants(folder: Folder, signal?: AbortSignal): Promise<boolean> {
  const keys =
    (await folder.list({ signal }))?.filter((key) => key.includes("/") && isMetadataKey(key)) ?? [];
  await forEachInLanes(keys, { signal }, (key, lane) => {
    const node = folder.child(key.slice(0, key.lastIndexOf("/")));
    return withNodeLock(node, lane, () =>
      node.put(key.slice(key.lastIndexOf("/") + 1), null, lane),
    );
  });
  return keys.length > 0;
}

export async function deleteMember(
  group: Folder,
  folder: Folder,
  format: 2 | 3,
  known?: Known,
  signal?: AbortSignal,
): Promise<void> {
  folder.checkWritable();
  for (let depth = group.segments.length + 1; depth < folder.segments.length; depth++) {
    const holder = await findNode(new Folder(folder.store, folder.segments.slice(0, depth)), {
      signal,
      consolidated: false,
    });
    if (holder?.info.kind === "array")
      throw new ZarrError("NOT_FOUND", `${folder.label()} lies inside an array, and is not a node`);
  }
  // A link is removed without following it, since what it points at lies outside the store.
  const { store } = folder;
  if (store instanceof FileSystemStore && (await store.removeLink(folder.prefix.slice(0, -1))))
    return announce(folder, format, true);
  const hadNodes = await closeDescendants(folder, signal);
  await withNodeLock(folder, signal, async () => {
    const existed = await removeTree(folder, signal, known).finally(() =>
      announce(folder, format, true),
    );
    if (!existed && !hadNodes)
      throw new ZarrError("NOT_FOUND", `there is nothing to delete at ${folder.label()}`);
  });
}
