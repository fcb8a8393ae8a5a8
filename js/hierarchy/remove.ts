// Deleting a node and all below it.
import { formOf } from "../array/form.js";
import { planTrim } from "../array/trim.js";
import { loadCore } from "../engine/builds.js";
import { forEachInLanes } from "../engine/lanes.js";
import { ZarrError } from "../errors.js";
import { Folder } from "../stores/folder.js";
import { isMetadataKey } from "../stores/store.js";
import { announce, withNodeLock } from "./edit.js";
import { type Catalogue, catalogueOf, listMembers, namesIn } from "./members.js";
import { findNode, METADATA_FILES, type Snapshot } from "./probe.js";

export function deleteKeys(folder: Folder, keys: Iterable<string>, signal?: AbortSignal): Promise<void> {
  return forEachInLanes(keys, { signal }, (key, lane) => folder.put(key, null, lane));
}

/** Every key that a node may have, for a store that cannot list. `known` holds its descendants' paths. */
async function possibleKeys(folder: Folder, node: Snapshot, known: Catalogue | undefined, prefix: string, signal?: AbortSignal): Promise<string[]> {
  const own = node.info.format === 3 ? ["zarr.json"] : METADATA_FILES.slice(1);
  if (node.info.kind === "array") {
    const [core, form] = [await loadCore("write"), formOf(folder, node.info, undefined, false)];
    if (form.shape.length === 0) return [...own, "c", "0"];
    const tasks = await planTrim({ core, folder, form, keepEmpty: false }, form.shape.map(() => 0), form.shape, signal);
    return [...own, ...Array.from(tasks, (task) => task.key)];
  }
  const below = await Promise.all(
    (await listMembers(folder, known && namesIn(known, prefix), signal)).map(async ([name, member]) =>
      (await possibleKeys(folder.child(name), member, known, `${prefix}${name}/`, signal)).map((key) => `${name}/${key}`),
    ),
  );
  return [...own, ...below.flat()];
}

/** Deletes every key in the folder, and says whether there were any. The caller holds the node's lock. */
export async function removeTree(folder: Folder, signal?: AbortSignal): Promise<boolean> {
  const listed = await folder.list({ signal });
  let keys = listed;
  if (!keys) {
    const node = await findNode(folder, { signal, fresh: true });
    keys = node ? await possibleKeys(folder, node, catalogueOf(node), "", signal) : [];
  }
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
