// A copy's target, from its first byte to its last.
//
// Metadata is written after the chunks, and a group's after its members', so nothing opens until it is whole.
import { loadCore } from "../engine/builds.js";
import { now } from "../engine/changes.js";
import type { Files } from "../engine/core-types.js";
import { uniqueName } from "../engine/runtime.js";
import { hasCode, ZarrError } from "../errors.js";
import { type CreateGroupOptions, clear, prepareNode } from "../hierarchy/create.js";
import { announce, withNodeLock } from "../hierarchy/edit.js";
import { findNode, METADATA_FILES, type Snapshot, toSnapshot } from "../hierarchy/probe.js";
import { deleteKeys, removeTree } from "../hierarchy/remove.js";
import type { Folder } from "../stores/folder.js";
import { sameBytes } from "../stores/store.js";
import type { Blueprint } from "./blueprint.js";
import { checkNotAliased } from "./overlap.js";
import { type CopyRecord, isSameJob, readRecord, recordOf, writeRecord } from "./record.js";

export interface Opened {
  record: CopyRecord;
  /** What is in the target: nothing, this copy's earlier work, perhaps old chunks that cannot be listed, or all of it. */
  holds: "nothing" | "earlier" | "stale" | "all";
  /** An unfinished copy that this one has replaced. */
  replaced?: CopyRecord;
}

const rootOf = ({ groups, arrays }: Blueprint): Snapshot => (groups[0] ?? arrays[0]).node;

export function sourcesOf({ arrays }: Pick<Blueprint, "arrays">): Folder[] {
  return arrays.flatMap(({ feed }) => feed.view.leaves.map(({ handle }) => handle.folder));
}

/** The files of the target itself, in the order in which they are written. */
async function rootFiles(blueprint: Blueprint): Promise<Files> {
  const { files, info } = rootOf(blueprint);
  if (!blueprint.consolidate) return files.toReversed();
  const nodes = [...blueprint.groups.slice(1), ...blueprint.arrays].map(({ path, node }) => [path, node.files]);
  const file: Files[number] = (await loadCore("write")).call((wasm) => wasm.consolidate(files, "[]", nodes));
  return info.format === 3 ? [file] : [...files.toReversed(), file];
}

async function removeUnfinished(folder: Folder, { members }: CopyRecord, signal?: AbortSignal): Promise<void> {
  await deleteKeys(folder, METADATA_FILES, signal);
  for (const name of members) await removeTree(folder.child(name), signal);
  const keys = members.length === 0 ? await folder.list({ signal }) : undefined;
  await deleteKeys(folder, keys?.filter((key) => /^(c|\d+|\.zarr-wasm\.done)([./]\d+)*$/.test(key)) ?? [], signal);
}

/** Makes way for the copy and marks the target as unfinished. The caller holds the record's lock. */
export async function openTarget(
  folder: Folder,
  blueprint: Blueprint,
  options: CreateGroupOptions & { resume?: boolean },
): Promise<Opened> {
  const { overwrite, resume, signal } = options;
  const [root, record, old] = [rootOf(blueprint), recordOf(blueprint, uniqueName()), await readRecord(folder, signal)];
  const isOwn = old !== undefined && isSameJob(old, record);
  if (isOwn && resume) return { record: old, holds: "earlier" };
  if (old && !isOwn && !overwrite) {
    const advice = "pass the same source and options to go on with it, or { overwrite: true } to replace it";
    throw new ZarrError("ALREADY_EXISTS", `${folder.label()} holds another copy, which is unfinished; ${advice}`);
  }
  const found = await findNode(folder, { signal, fresh: true }).catch((error) =>
    hasCode(error, "INVALID_METADATA", "UNSUPPORTED") ? undefined : Promise.reject(error),
  );
  if (found && resume && !overwrite) {
    const stored = new Map(found.files);
    if ((await rootFiles(blueprint)).every(([name, bytes]) => sameBytes(bytes, stored.get(name))))
      return { record, holds: "all" };
  }
  if (found && overwrite) await checkNotAliased(folder, sourcesOf(blueprint), signal);
  await prepareNode(folder, root.info.format, options);
  if (old && folder.store.delete) await removeUnfinished(folder, old, signal);
  const names = await folder.list({ shallow: true, signal });
  if (!old || folder.store.delete) {
    const had = await withNodeLock(folder, signal, () => clear(folder, root, options));
    if (had) await Promise.all(([2, 3] as const).map((format) => announce(folder, format, true)));
    for (const { path, node } of [...blueprint.groups, ...blueprint.arrays]) {
      if (path && !had && (names?.some((name) => name.startsWith(`${path.split("/")[0]}/`)) ?? true))
        await clear(folder.child(path), node, options);
    }
  }
  await writeRecord(folder, record, signal);
  return { record, holds: (old ?? found) && !names && folder.store.delete ? "stale" : "nothing", replaced: old };
}

/** The main file makes the node exist, so it goes last. */
export async function publishMember(folder: Folder, { files }: Snapshot, signal?: AbortSignal): Promise<void> {
  for (const [name, bytes] of files.toReversed()) await folder.put(name, bytes, signal);
}

export async function publish(folder: Folder, blueprint: Blueprint, signal?: AbortSignal): Promise<void> {
  for (const { path, node } of blueprint.groups.slice(1).reverse())
    await publishMember(folder.child(path), node, signal);
  const { format } = rootOf(blueprint).info;
  await withNodeLock(folder, signal, async () => {
    for (const [name, bytes] of await rootFiles(blueprint)) await folder.put(name, bytes, signal);
    const members = [...blueprint.groups.slice(1), ...blueprint.arrays].filter(({ path }) => path);
    await announce(
      folder,
      format,
      true,
      members.map(({ path, node }) => [path, node.files]),
    );
  });
}

/** The target as it is once published. */
export async function published(folder: Folder, blueprint: Blueprint): Promise<Snapshot> {
  return toSnapshot(folder, (await rootFiles(blueprint)).toReversed(), now()) as Snapshot;
}
