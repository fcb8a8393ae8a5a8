// A whole copy, in this program.

import { progressCounter } from "../base/concurrent.js";
import { hasCode, show, ZarrError } from "../base/errors.js";
import { TEMP_PREFIX } from "../ops/hierarchy/clearance.js";
import { checkNodeNames } from "../ops/hierarchy/create.js";
import { COPY_RECORD } from "../ops/hierarchy/marks.js";
import { discardStage } from "../ops/hierarchy/replace.js";
import { inTransaction } from "../storage/coordinator.js";
import type { Location } from "../storage/location.js";
import { justStored, type NodeMetadata } from "../storage/node.js";
import type { Transaction } from "../storage/transaction.js";
import { removeStagedFiles } from "../stores/file-system/on-disk.js";
import { ArrayCopy, keyLookUp } from "./array-copy.js";
import { type BlockMemory, blockMemoryFor } from "./block.js";
import { type Blueprint, reportWarnings, sourceLocationsOf } from "./blueprint.js";
import { discardJobFolder, discardReplaced } from "./leftovers.js";
import type { RunSettings } from "./options.js";
import { checkApart } from "./overlap.js";
import { type PlannedArray, writeCountOf } from "./plan.js";
import { planArraysToRun } from "./plan-strings.js";
import { isPublished, publish, publishedMetadata, publishMember } from "./publish.js";
import { guardedByRecord } from "./record-guard.js";
import { type RehearsalOptions, rehearse } from "./rehearsal.js";
import { checkSideFiles, copySideFiles } from "./side-files.js";
import type { StageTarget } from "./stage.js";
import { closeTarget, type OpenedTarget, openTarget } from "./target.js";
import { checkTempStore, type TempStore, tempStoreFor } from "./temp-store.js";

export interface CopyRequest {
  target: Location;
  blueprint: Blueprint;
  /** The group that is copied, which the target must not overlap any more than its arrays. */
  sourceGroup?: Location;
}

/** The last stage's target, in an array that the copy makes. */
export function newArrayTarget(
  location: Location,
  { metadata, origin }: PlannedArray,
  { writeEmptyChunks }: Pick<RunSettings, "writeEmptyChunks">,
): StageTarget {
  return {
    node: { location, metadata, options: { writeEmptyChunks } },
    origin,
    inNewArray: "skip",
  };
}

function sourcesOf({ blueprint, sourceGroup }: CopyRequest): Location[] {
  return [...(sourceGroup ? [sourceGroup] : []), ...sourceLocationsOf(blueprint.arrays)];
}

/** Refuses all that can be refused without touching the target. */
export async function checkCopy(request: CopyRequest, settings: RunSettings): Promise<void> {
  const { target, blueprint } = request;
  const { temp, onProgress } = settings;
  if (onProgress !== undefined && onProgress !== null && typeof onProgress !== "function") {
    throw new ZarrError("INVALID_VALUE", `onProgress must be a function, not ${show(onProgress)}`);
  }
  target.checkWritable();
  checkNodeNames([...target.segments, ...blueprint.arrays.flatMap(({ path }) => path.split("/"))]);
  const sources = sourcesOf(request);
  await checkApart(target, sources);
  if (!temp) return;
  checkTempStore(temp);
  await checkApart(temp.child(TEMP_PREFIX), sources);
}

/** Opens a request's target. The arrays are rehearsed before anything old is deleted for them. */
export function openTargetFor(
  request: CopyRequest,
  arrays: PlannedArray[],
  options: RehearsalOptions & Pick<RunSettings, "overwrite" | "resume">,
): Promise<OpenedTarget> {
  const { transaction, overwrite, resume, signal } = options;
  return openTarget(request.target, request.blueprint, {
    transaction,
    overwrite,
    resume,
    signal,
    sources: sourcesOf(request),
    rehearse: () => rehearse(arrays, options),
  });
}

interface Run {
  arrays: PlannedArray[];
  memory: BlockMemory;
  transaction: Transaction;
  temp: TempStore;
  isResumed: boolean;
  onWritten(count: number): void;
}

/** A derived array is read from where the copy is being written, which may be a stage. */
export async function withSourceIn(
  workplace: Location,
  array: PlannedArray,
): Promise<PlannedArray> {
  if (!array.derivation) return array;
  const { from, metadata, sourceFor } = array.derivation;
  const earlier = { location: workplace.child(from), metadata: justStored(metadata), options: {} };
  return { ...array, source: await sourceFor(earlier) };
}

/** Copies each array, and then writes the metadata that makes the target open. */
async function copyAndPublish({ target, blueprint }: CopyRequest, run: Run, settings: RunSettings) {
  const { arrays, memory, transaction, temp, isResumed, onWritten } = run;
  const { signal, keepTemp = settings.resume } = settings;
  const context = { memory, transaction, temp, onWritten };
  let copy: ArrayCopy | undefined;
  try {
    await copySideFiles(target, blueprint, { ...settings, transaction, isResumed, onWritten });
    for (const array of arrays) {
      const location = target.child(array.path);
      if (isResumed && (await isPublished(location, array.metadata, signal))) {
        onWritten(writeCountOf([array]));
        continue;
      }
      const keepsChunks = isResumed && !array.hasOtherChunks;
      const isWritten = keepsChunks ? await keyLookUp(location, signal) : undefined;
      copy = new ArrayCopy(
        await withSourceIn(target, array),
        { ...newArrayTarget(location, array, settings), isWritten },
        context,
      );
      await copy.run({ resume: isResumed, signal });
      // An array that is the target itself is published below.
      if (array.path === "") break;
      await publishMember(location, array.metadata, { transaction, signal });
      await copy.deleteIntermediates();
    }
    await publish(target, blueprint, { transaction, signal });
    await copy?.deleteIntermediates();
  } catch (error) {
    if (!keepTemp) await copy?.abandon();
    throw error;
  }
  // The run that this one resumes may have had another plan.
  const mayHaveUsedTemp = isResumed || arrays.some(({ stages }) => stages.length > 1);
  if (mayHaveUsedTemp) await temp.discard(transaction);
}

/** Returns the target's metadata. */
export async function runCopy(request: CopyRequest, settings: RunSettings): Promise<NodeMetadata> {
  const { target, blueprint } = request;
  const { signal, resume, keepTemp = resume } = settings;
  signal?.throwIfAborted();
  await checkCopy(request, settings);
  const arrays = await planArraysToRun(blueprint.arrays, settings);
  await checkSideFiles(target, blueprint, settings);
  reportWarnings(blueprint, settings);
  const writeCount = writeCountOf(arrays) + (blueprint.sideFiles?.keys.length ?? 0);
  const onWritten = progressCounter(writeCount, settings.onProgress);
  const memory = blockMemoryFor(arrays);

  await inTransaction(target, COPY_RECORD, { signal }, async (transaction) => {
    const options = { ...settings, memory, transaction, checksAllValues: true };
    const { record, workplace, holds, replaced } = await openTargetFor(request, arrays, options);
    if (holds === "all") return onWritten(writeCount);
    const temp = tempStoreFor(settings.temp, record.id);
    const isResumed = holds === "some";
    const guarded = guardedByRecord(transaction, workplace, record);
    const run = { arrays, memory, transaction: guarded, temp, isResumed, onWritten };
    try {
      await discardReplaced(replaced, { target, temp: settings.temp, transaction });
      await copyAndPublish({ ...request, target: workplace }, run, settings);
      await discardJobFolder(workplace, record, guarded);
      const folder = workplace.pathOnDisk;
      const followsKilledRun = isResumed || replaced.length > 0;
      if (folder !== undefined && followsKilledRun) await removeStagedFiles(folder);
      await closeTarget({ target, workplace }, blueprint, { transaction: guarded, signal });
    } catch (error) {
      // A value that does not fit would be refused again, so that work is of no use.
      const mayResume = keepTemp || !hasCode(error, "INVALID_VALUE");
      // The cause matters more than a failure to clean up after it.
      if (!mayResume) await discardStage(target, transaction).catch(() => {});
      throw error;
    }
  });
  return publishedMetadata(blueprint);
}
