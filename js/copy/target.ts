// Finds out what a copy's target holds, makes way there, and marks it as unfinished.
import { sameBytes } from "../base/bytes.js";
import { unlessCode, ZarrError } from "../base/errors.js";
import { METADATA_FILES } from "../base/metadata-files.js";
import { uniqueName } from "../base/platform.js";
import { product } from "../base/shape.js";
import { modelOfMetadata } from "../model/array-model.js";
import { deletesAnything, type NewContent, planClearance } from "../ops/hierarchy/clearance.js";
import { prepareLocation } from "../ops/hierarchy/create.js";
import { checkNamesApart, checkStoredName } from "../ops/hierarchy/folded-names.js";
import { chunkKeys } from "../ops/hierarchy/keys.js";
import { closeMembers, makeWay } from "../ops/hierarchy/make-way.js";
import { COPY_RECORD } from "../ops/hierarchy/marks.js";
import { deleteKeys } from "../ops/hierarchy/remove.js";
import {
  canSwap,
  discardStage,
  emptyTrash,
  recoverSwapsDownTo,
  stageOf,
  swapIn,
  swapOf,
} from "../ops/hierarchy/replace.js";
import { inNodeTransaction } from "../storage/coordinator.js";
import type { Location } from "../storage/location.js";
import { fileNamed, justStored, type NodeMetadata } from "../storage/node.js";
import { findNode } from "../storage/probe.js";
import type { Transaction } from "../storage/transaction.js";
import { type Blueprint, nodesOf } from "./blueprint.js";
import { firstDifference } from "./compare.js";
import { checkSourceSurvives } from "./overlap.js";
import { rootFilesOf, rootOf } from "./publish.js";
import { type CopyRecord, isSameJob, readRecord, recordOf, writeRecord } from "./record.js";
import { hasSideFiles } from "./side-files.js";

/** A larger array is not compared with its source to see whether it is a finished copy. */
const MOST_COMPARED_BYTES = 64 << 20;

interface WriteOptions {
  /** It holds the lock on the copy's record. */
  transaction: Transaction;
  signal?: AbortSignal;
}

export interface TargetOptions extends WriteOptions {
  overwrite?: boolean;
  resume?: boolean;
  /** The folders that are read. */
  sources: Location[];
  /** Tries the copy out. It runs before anything is deleted that a failure would not bring back. */
  rehearse(): Promise<void>;
}

/** A copy that has been started. */
export interface StartedCopy {
  record: CopyRecord;
  /** Where it is written: the target, or on disk a stage inside the node that it will replace. */
  workplace: Location;
}

export interface OpenedTarget extends StartedCopy {
  /** How much of this copy's work the workplace holds from an earlier run. */
  holds: "nothing" | "some" | "all";
  /** The unfinished copies that this one has replaced. */
  replaced: CopyRecord[];
}

function contentOf(blueprint: Blueprint): NewContent {
  return { nodes: nodesOf(blueprint), files: blueprint.sideFiles?.keys };
}

/** The unfinished copies in a target and in its stage. */
export async function startedCopies(
  target: Location,
  signal: AbortSignal | undefined,
): Promise<StartedCopy[]> {
  const started: StartedCopy[] = [];
  for (const workplace of swapOf(target)?.exists ? [target, stageOf(target)] : [target]) {
    const record = await readRecord(workplace, signal);
    if (record) started.push({ record, workplace });
  }
  return started;
}

/** Where nothing can be listed, every key that the copy will have could hold something old. */
async function keysOfCopy(target: Location, blueprint: Blueprint, signal?: AbortSignal) {
  const found: { location: Location; keys: readonly string[] }[] = [];
  for (const { path } of nodesOf(blueprint)) {
    found.push({ location: target.child(path), keys: METADATA_FILES });
  }
  for (const { path, metadata } of blueprint.arrays) {
    const location = target.child(path);
    found.push({ location, keys: await chunkKeys({ location, metadata }, { signal }) });
  }
  return [...found, { location: target, keys: blueprint.sideFiles?.keys ?? [] }];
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

/** A folder that is no node may still hold nodes where the copy's members will go. */
async function clearUnlistedMembers(
  target: Location,
  blueprint: Blueprint,
  options: TargetOptions,
): Promise<void> {
  const { transaction, overwrite, signal } = options;
  const members = nodesOf(blueprint).slice(1);
  const contents = members.map(({ path, metadata }) => ({
    location: target.child(path),
    content: { nodes: [{ path: "", metadata }] },
  }));
  let isRehearsed = false;
  for (const { location, content } of contents) {
    const clearance = await planClearance(location, content, { overwrite, signal });
    if (!deletesAnything(clearance)) continue;
    await checkSourceSurvives(clearance, { content, sources: options.sources }, options);
    if (!isRehearsed) await options.rehearse();
    isRehearsed = true;
  }
  for (const { location, content } of isRehearsed ? contents : []) {
    await makeWay(location, content, { transaction, overwrite, signal });
  }
}

/** Checks all that can be checked, makes way, and says where the copy is to be written. */
async function prepareWorkplace(
  target: Location,
  blueprint: Blueprint,
  options: TargetOptions & { restarts: boolean },
): Promise<Location> {
  const { transaction: outer, overwrite, restarts, sources, signal } = options;
  const context = { outer, signal };
  const content = contentOf(blueprint);
  const paths = [...content.nodes.map(({ path }) => path), ...(content.files ?? [])];
  await prepareLocation(target, rootOf(blueprint).format, context);
  const clearance = await planClearance(target, content, { overwrite, restarts, signal });
  await checkNamesApart(target, [...clearance.neighbours, ...paths], context);
  await checkSourceSurvives(clearance, { content, sources }, options);
  const isOccupied = deletesAnything(clearance);
  if (isOccupied) await checkStoredName(target, context);
  if (await canSwap(clearance)) {
    await discardStage(target, outer);
    return stageOf(target);
  }

  const { kind, names, unfinished } = clearance.occupant;
  const suspected = isOccupied && !names ? await keysOfCopy(target, blueprint, signal) : [];
  if (isOccupied && (kind || !unfinished)) await options.rehearse();
  if (!isOccupied && !names) await clearUnlistedMembers(target, blueprint, options);
  await discardStage(target, outer);
  await closeMembers(clearance, context);
  // Without a listing, only the record shows that an unfinished copy's keys are still to be found.
  const deleteSuspected = async (): Promise<void> => {
    for (const { location, keys } of suspected) await deleteKeys(location, keys, options);
  };
  const isUnfinishedCopy = !kind && unfinished === "copy";
  if (isUnfinishedCopy) await deleteSuspected();
  await inNodeTransaction(target, context, (transaction) =>
    makeWay(target, content, { transaction, overwrite, restarts, signal }),
  );
  if (!isUnfinishedCopy) await deleteSuspected();
  return target;
}

export async function openTarget(
  target: Location,
  blueprint: Blueprint,
  options: TargetOptions,
): Promise<OpenedTarget> {
  const { transaction: outer, overwrite, resume, signal } = options;
  await recoverSwapsDownTo(target, { outer, signal });
  const record = recordOf(blueprint, uniqueName());
  const started = await startedCopies(target, signal);
  const own = started.find((copy) => isSameJob(copy.record, record));
  if (own && resume) {
    // The node that a staged copy replaces has been in use since the copy was checked.
    if (own.workplace !== target) await checkReplacement(target, blueprint, options);
    return { ...own, holds: "some", replaced: [] };
  }
  const unfinished = started.find(({ workplace }) => workplace === target);
  if (unfinished) checkMayReplace(target, { isOwn: unfinished === own, overwrite });
  if (resume && !overwrite) {
    const finding = findNode(target, { signal, fresh: true });
    const found = await unlessCode(finding, "INVALID_METADATA", "UNSUPPORTED");
    if (found && (await isFinishedCopy(target, found, blueprint, signal))) {
      // A run may have been killed while it deleted the node that it had replaced.
      await emptyTrash(target);
      return { record, workplace: target, holds: "all", replaced: [] };
    }
  }
  const restarts = unfinished !== undefined;
  const workplace = await prepareWorkplace(target, blueprint, { ...options, restarts });
  await writeRecord(workplace, record, options);
  return { record, workplace, holds: "nothing", replaced: started.map((copy) => copy.record) };
}

async function checkReplacement(target: Location, blueprint: Blueprint, options: TargetOptions) {
  const { sources, signal } = options;
  const content = contentOf(blueprint);
  const clearance = await planClearance(target, content, { overwrite: true, signal });
  await checkSourceSurvives(clearance, { content, sources }, options);
}

/** Ends a copy whose metadata has been written. If it was staged, it now replaces the old node. */
export async function closeTarget(
  { target, workplace }: { target: Location; workplace: Location },
  blueprint: Blueprint,
  { transaction, signal }: WriteOptions,
): Promise<void> {
  if (workplace === target) await transaction.removeMarker(target, COPY_RECORD);
  else await swapIn(target, contentOf(blueprint), { outer: transaction, signal });
}
