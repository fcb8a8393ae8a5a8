// Finds out what a copy's target holds, makes way there, and marks it as unfinished.
import { sameBytes } from "../base/bytes.js";
import { unlessCode, ZarrError } from "../base/errors.js";
import { isMetadataKey, METADATA_FILES } from "../base/metadata-files.js";
import { uniqueName } from "../base/platform.js";
import { product } from "../base/shape.js";
import { looksLikeChunkKey } from "../core/editing.js";
import { modelOfMetadata } from "../model/array-model.js";
import { updateConsolidatedAncestors } from "../ops/hierarchy/consolidated.js";
import { prepareLocation } from "../ops/hierarchy/create.js";
import { chunkKeys } from "../ops/hierarchy/keys.js";
import { COPY_RECORD, makeWay } from "../ops/hierarchy/make-way.js";
import { deleteKeys, deleteMetadataFirst } from "../ops/hierarchy/remove.js";
import { inNodeTransaction } from "../storage/coordinator.js";
import type { Location } from "../storage/location.js";
import { fileNamed, justStored, type NodeMetadata } from "../storage/node.js";
import { findNode } from "../storage/probe.js";
import type { Transaction } from "../storage/transaction.js";
import { type Blueprint, nodesOf, sourceLocationsOf } from "./blueprint.js";
import { firstDifference } from "./compare.js";
import { checkNotAliased } from "./overlap.js";
import { rootFilesOf, rootOf } from "./publish.js";
import { type CopyRecord, isSameJob, readRecord, recordOf, writeRecord } from "./record.js";
import { hasSideFiles } from "./side-files.js";

/** The start of the keys that a shared job leaves for its finished tasks. */
export const DONE_MARK_PREFIX = ".zarr-wasm.done.";
/** A larger array is not compared with its source to see whether it is a finished copy. */
const MOST_COMPARED_BYTES = 64 << 20;

export interface TargetOptions {
  /** It holds the lock on the copy's record. */
  transaction: Transaction;
  overwrite?: boolean;
  resume?: boolean;
  signal?: AbortSignal;
}

export interface OpenedTarget {
  record: CopyRecord;
  /** How much of this copy's work the target holds from an earlier run. */
  holds: "nothing" | "some" | "all";
  /** An unfinished copy that this one has replaced. */
  replaced?: CopyRecord;
}

/** Whether the end of the key, from one of its slashes on, could be that of a chunk. */
function endsInChunkKey(key: string): boolean {
  const segments = key.split("/");
  return segments.some(
    (_, start) => start > 0 && looksLikeChunkKey(segments.slice(start).join("/")),
  );
}

/** Deletes only what that copy may have written. */
async function removeUnfinished(target: Location, record: CopyRecord, options: TargetOptions) {
  const { members, files = [] } = record;
  await deleteKeys(target, METADATA_FILES, options);
  await deleteKeys(target, files, options);
  const wasCopied = (key: string): boolean => {
    if (members.length === 0) return looksLikeChunkKey(key) || key.startsWith(DONE_MARK_PREFIX);
    return members.includes(key.split("/")[0]) && (isMetadataKey(key) || endsInChunkKey(key));
  };
  const keys = (await target.list({ signal: options.signal })) ?? [];
  await deleteMetadataFirst(target, keys.filter(wasCopied), options);
}

/** Where nothing can be listed, every key that the copy will have could hold something old. */
async function removeBlindly(target: Location, blueprint: Blueprint, options: TargetOptions) {
  for (const { path } of nodesOf(blueprint)) {
    await deleteKeys(target.child(path), METADATA_FILES, options);
  }
  for (const { path, metadata } of blueprint.arrays) {
    const location = target.child(path);
    const keys = await chunkKeys({ location, metadata }, { signal: options.signal });
    await deleteKeys(location, keys, options);
  }
}

/** Nothing marks a finished copy as one, so it is known by its values, if they are few enough. */
async function isFinishedCopy(
  target: Location,
  found: NodeMetadata,
  blueprint: Blueprint,
  signal: AbortSignal | undefined,
): Promise<boolean> {
  const hasSameFiles = rootFilesOf(blueprint).every(({ name, bytes }) =>
    sameBytes(bytes, fileNamed(found.files, name)),
  );
  if (!hasSameFiles || !(await hasSideFiles(target, blueprint, signal))) return false;
  for (const { path, source, metadata, isMetadataOnly } of blueprint.arrays) {
    if (isMetadataOnly) continue;
    const { shape, footprint } = modelOfMetadata(metadata);
    if (product(shape) * footprint.element > MOST_COMPARED_BYTES) return false;
    const array = { location: target.child(path), metadata: justStored(metadata), options: {} };
    const origin = shape.map(() => 0);
    if (await firstDifference(source, array, { origin, signal })) return false;
  }
  return true;
}

/** Throws unless the unfinished copy that is there may be thrown away. */
function checkMayReplace(
  target: Location,
  { isOwn, overwrite }: { isOwn: boolean; overwrite?: boolean },
): void {
  if (!isOwn && !overwrite) {
    throw new ZarrError(
      "ALREADY_EXISTS",
      `${target.label()} holds another copy, which is unfinished; pass the same source and ` +
        "options to go on with it, or { overwrite: true } to replace it",
    );
  }
  if (!target.canDelete) {
    throw new ZarrError(
      "UNSUPPORTED",
      `${target.label()} holds an unfinished copy, and the store cannot delete it; ` +
        "pass { resume: true }",
    );
  }
}

/** Clears the target of an unfinished copy, and with `overwrite` of whatever else is in the way. */
async function clearTarget(
  target: Location,
  blueprint: Blueprint,
  unfinished: CopyRecord | undefined,
  options: TargetOptions,
): Promise<void> {
  const { transaction: outer, overwrite, signal } = options;
  const root = rootOf(blueprint);
  await prepareLocation(target, root.format, { outer, overwrite, signal });
  if (unfinished) await removeUnfinished(target, unfinished, options);
  const names = await target.list({ shallow: true, signal });
  if (unfinished) {
    if (!names) await removeBlindly(target, blueprint, options);
    await outer.removeMarker(target, COPY_RECORD);
  }

  const hasReplaced = await inNodeTransaction(target, { outer, signal }, (transaction) =>
    makeWay({ location: target, metadata: root }, { transaction, overwrite, signal }),
  );
  if (hasReplaced) {
    if (!names) await removeBlindly(target, blueprint, options);
    for (const format of [2, 3] as const) {
      await updateConsolidatedAncestors(target, { format, outer, isReplaced: true });
    }
    return;
  }
  // A folder that is no node may still hold nodes where the copy's members will go.
  for (const { path, metadata } of nodesOf(blueprint).slice(1)) {
    const folder = `${path.split("/")[0]}/`;
    const mayExist = names?.some((name) => name.startsWith(folder)) ?? true;
    if (mayExist) await makeWay({ location: target.child(path), metadata }, options);
  }
}

export async function openTarget(
  target: Location,
  blueprint: Blueprint,
  options: TargetOptions,
): Promise<OpenedTarget> {
  const { overwrite, resume, signal } = options;
  const record = recordOf(blueprint, uniqueName());
  const unfinished = await readRecord(target, signal);
  if (unfinished) {
    const isOwn = isSameJob(unfinished, record);
    if (isOwn && resume) return { record: unfinished, holds: "some" };
    checkMayReplace(target, { isOwn, overwrite });
  }
  const finding = findNode(target, { signal, fresh: true });
  const found = await unlessCode(finding, "INVALID_METADATA", "UNSUPPORTED");
  if (found && resume && !overwrite && (await isFinishedCopy(target, found, blueprint, signal))) {
    return { record, holds: "all" };
  }
  if (unfinished || (found && overwrite)) {
    await checkNotAliased(target, sourceLocationsOf(blueprint.arrays), options);
  }
  await clearTarget(target, blueprint, unfinished, options);
  await writeRecord(target, record, options);
  return { record, holds: "nothing", replaced: unfinished };
}
