// A copy's target, from its first byte to its last.
//
// Metadata is written after the chunks, and a group's after its members', so nothing opens until it is whole.

import { ZarrArray } from "../array/array.js";
import { product } from "../array/dtype.js";
import { nominalSize } from "../array/form.js";
import { sameBytes } from "../base/bytes.js";
import { hasCode, ZarrError } from "../base/errors.js";
import { isMetadataKey } from "../base/metadata-files.js";
import { uniqueName } from "../base/platform.js";
import { loadCore } from "../engine/builds.js";
import { now } from "../engine/changes.js";
import type { Files } from "../engine/core-types.js";
import { type CreateGroupOptions, clear, prepareNode } from "../hierarchy/create.js";
import { announce, withNodeLock } from "../hierarchy/edit.js";
import { chunkKeys } from "../hierarchy/keys.js";
import { findNode, METADATA_FILES, type Snapshot, toSnapshot } from "../hierarchy/probe.js";
import { deleteKeys } from "../hierarchy/remove.js";
import type { Folder } from "../stores/folder.js";
import { type Blueprint, targetForm } from "./blueprint.js";
import { firstDifference } from "./compare.js";
import { checkNotAliased } from "./overlap.js";
import {
  type CopyRecord,
  isSameJob,
  readRecord,
  recordOf,
  removeRecord,
  writeRecord,
} from "./record.js";

export interface Opened {
  record: CopyRecord;
  /** What is in the target: nothing, some of this copy's work from before, or all of it. */
  holds: "nothing" | "earlier" | "all";
  /** An unfinished copy that this one has replaced. */
  replaced?: CopyRecord;
}

const MOST_COMPARED_BYTES = 64 << 20;

const rootOf = ({ groups, arrays }: Blueprint): Snapshot => (groups[0] ?? arrays[0]).node;

export function sourcesOf({ arrays }: Pick<Blueprint, "arrays">): Folder[] {
  return arrays.flatMap(({ feed }) => feed.view.leaves.map(({ handle }) => handle.folder));
}

/** The files of the target itself, in the order in which they are written. */
async function rootFiles(blueprint: Blueprint): Promise<Files> {
  const { files, info } = rootOf(blueprint);
  if (!blueprint.consolidate) return files.toReversed();
  const nodes = [...blueprint.groups.slice(1), ...blueprint.arrays].map(({ path, node }) => [
    path,
    node.files,
  ]);
  const file: Files[number] = (await loadCore("write")).call((wasm) =>
    wasm.consolidate(files, "[]", nodes),
  );
  return info.format === 3 ? [file] : [...files.toReversed(), file];
}

/** Deletes only what a copy writes, and the record last. */
async function removeUnfinished(
  folder: Folder,
  { members }: CopyRecord,
  signal?: AbortSignal,
): Promise<void> {
  await deleteKeys(folder, METADATA_FILES, signal);
  const isCopied = (key: string): boolean =>
    members.length === 0
      ? /^(c|\d+|\.zarr-wasm\.done)([./]\d+)*$/.test(key)
      : members.includes(key.split("/")[0]) &&
        (isMetadataKey(key) || /\/(c|\d+)([./]\d+)*$/.test(key));
  const keys = (await folder.list({ signal }))?.filter(isCopied) ?? [];
  for (const stage of [keys.filter(isMetadataKey), keys.filter((key) => !isMetadataKey(key))])
    await deleteKeys(folder, stage, signal);
}

/** Where nothing can be listed, every key that the copy has could be an old one. */
async function removeBlindly(
  folder: Folder,
  { groups, arrays }: Blueprint,
  signal?: AbortSignal,
): Promise<void> {
  for (const { path } of [...groups, ...arrays])
    await deleteKeys(folder.child(path), METADATA_FILES, signal);
  for (const { path, node } of arrays)
    await deleteKeys(folder.child(path), await chunkKeys(folder.child(path), node, signal), signal);
}

/** Nothing marks a finished copy as one, so it is known only by its values, and only if they are few enough. */
async function isFinished(
  folder: Folder,
  found: Snapshot,
  blueprint: Blueprint,
  signal?: AbortSignal,
): Promise<boolean> {
  const stored = new Map(found.files);
  if (!(await rootFiles(blueprint)).every(([name, bytes]) => sameBytes(bytes, stored.get(name))))
    return false;
  for (const { path, feed, node, isEmpty } of blueprint.arrays) {
    if (isEmpty) continue;
    if (product(feed.shape) * nominalSize(targetForm(node)) > MOST_COMPARED_BYTES) return false;
    const array = new ZarrArray({
      folder: folder.child(path),
      snapshot: { ...node, readAt: now() },
      options: {},
    });
    if (
      await firstDifference(
        feed,
        array,
        feed.shape.map(() => 0),
        signal,
      )
    )
      return false;
  }
  return true;
}

/** Makes way for the copy and marks the target as unfinished. The caller holds the record's lock. */
export async function openTarget(
  folder: Folder,
  blueprint: Blueprint,
  options: CreateGroupOptions & { resume?: boolean },
): Promise<Opened> {
  const { overwrite, resume, signal } = options;
  const [root, record, old] = [
    rootOf(blueprint),
    recordOf(blueprint, uniqueName()),
    await readRecord(folder, signal),
  ];
  const isOwn = old !== undefined && isSameJob(old, record);
  if (isOwn && resume) return { record: old, holds: "earlier" };
  if (old && !isOwn && !overwrite) {
    const advice =
      "pass the same source and options to go on with it, or { overwrite: true } to replace it";
    throw new ZarrError(
      "ALREADY_EXISTS",
      `${folder.label()} holds another copy, which is unfinished; ${advice}`,
    );
  }
  if (old && !folder.store.delete)
    throw new ZarrError(
      "UNSUPPORTED",
      `${folder.label()} holds an unfinished copy, and the store cannot delete it; pass { resume: true }`,
    );
  const found = await findNode(folder, { signal, fresh: true }).catch((error) =>
    hasCode(error, "INVALID_METADATA", "UNSUPPORTED") ? undefined : Promise.reject(error),
  );
  if (found && resume && !overwrite && (await isFinished(folder, found, blueprint, signal)))
    return { record, holds: "all" };
  if (old || (found && overwrite)) await checkNotAliased(folder, sourcesOf(blueprint), signal);
  await prepareNode(folder, root.info.format, options);
  if (old) await removeUnfinished(folder, old, signal);
  const names = await folder.list({ shallow: true, signal });
  if (old && !names) await removeBlindly(folder, blueprint, signal);
  if (old) await removeRecord(folder);
  const had = await withNodeLock(folder, signal, () => clear(folder, root, options));
  if (had && !names) await removeBlindly(folder, blueprint, signal);
  if (had) await Promise.all(([2, 3] as const).map((format) => announce(folder, format, true)));
  for (const { path, node } of [...blueprint.groups, ...blueprint.arrays]) {
    if (path && !had && (names?.some((name) => name.startsWith(`${path.split("/")[0]}/`)) ?? true))
      await clear(folder.child(path), node, options);
  }
  await writeRecord(folder, record, signal);
  return { record, holds: "nothing", replaced: old };
}

/** The main file makes the node exist, so it goes last. */
export async function publishMember(
  folder: Folder,
  { files }: Snapshot,
  signal?: AbortSignal,
): Promise<void> {
  for (const [name, bytes] of files.toReversed()) await folder.put(name, bytes, signal);
}

export async function publish(
  folder: Folder,
  blueprint: Blueprint,
  signal?: AbortSignal,
): Promise<void> {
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
