// Deleting a node and all below it.
import { forEachInLanes } from "../engine/lanes.js";
import { ZarrError } from "../errors.js";
import { Folder } from "../stores/folder.js";
import { isMetadataKey } from "../stores/store.js";
import { announce, withNodeLock } from "./edit.js";
import { possibleKeys } from "./keys.js";
import { findNode } from "./probe.js";

export function deleteKeys(folder: Folder, keys: Iterable<string>, signal?: AbortSignal): Promise<void> {
  return forEachInLanes(keys, { signal }, (key, lane) => folder.put(key, null, lane));
}

/** Deletes every key in the folder, and says whether there were any. The caller holds the node's lock. */
export async function removeTree(folder: Folder, signal?: AbortSignal): Promise<boolean> {
  const listed = await folder.list({ signal });
  const keys = listed ?? (await possibleKeys(folder, signal));
  if (keys.length > 0 && !folder.store.delete) throw new ZarrError("UNSUPPORTED", `cannot delete ${folder.label()}: the store has no delete method`);
  // Metadata goes first, so that a half-deleted array cannot be read. Without a listing it goes last,
  // since it is then the only way to find the chunks again.
  const stages = [keys.filter(isMetadataKey), keys.filter((key) => !isMetadataKey(key))];
  for (const stage of listed ? stages : stages.reverse()) await deleteKeys(folder, stage, signal);
  return keys.length > 0;
}

export async function deleteMember(group: Folder, folder: Folder, format: 2 | 3, signal?: AbortSignal): Promise<void> {
  folder.checkWritable();
  for (let depth = group.segments.length + 1; depth < folder.segments.length; depth++) {
    const holder = await findNode(new Folder(folder.store, folder.segments.slice(0, depth)), { signal, consolidated: false });
    if (holder?.info.kind === "array") throw new ZarrError("NOT_FOUND", `${folder.label()} lies inside an array, and is not a node`);
  }
  await withNodeLock(folder, signal, async () => {
    const existed = await removeTree(folder, signal).finally(() => announce(folder, format, true));
    if (!existed) throw new ZarrError("NOT_FOUND", `there is nothing to delete at ${folder.label()}`);
  });
}
