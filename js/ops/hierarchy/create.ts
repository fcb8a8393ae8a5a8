// Storing new arrays and groups. Creating writes only metadata.
import { hasCode, show, ZarrError } from "../../base/errors.js";
import { isMetadataKey } from "../../base/metadata-files.js";
import {
  inNodeTransaction,
  inTransaction,
  mechanismOf,
  type WriteContext,
} from "../../storage/coordinator.js";
import { Location } from "../../storage/location.js";
import { justStored, type NodeMetadata } from "../../storage/node.js";
import { findNode } from "../../storage/probe.js";
import { alreadyExists, deletesAnything, type NewContent, planClearance } from "./clearance.js";
import { updateConsolidatedAncestors } from "./consolidated.js";
import { checkNamesApart, checkStoredName } from "./folded-names.js";
import { closeMembers, makeWay } from "./make-way.js";
import { COPY_RECORD } from "./marks.js";
import { newGroupMetadata } from "./new-metadata.js";
import { canSwap, discardStage, recoverSwapsDownTo, stageOf, swapIn } from "./replace.js";

export interface CreateOptions extends WriteContext {
  overwrite?: boolean;
}

/** Throws if a node of one of these names would collide with a file of Zarr's or of ours. */
export function checkNodeNames(names: readonly string[]): void {
  const reserved = names.find((name) => isMetadataKey(name) || name.includes(".zarr-wasm"));
  if (reserved === undefined) return;
  throw new ZarrError(
    "INVALID_VALUE",
    `${show(reserved)} is the name of one of Zarr's own files, and cannot name a node`,
  );
}

function nodeAlone(metadata: NodeMetadata): NewContent {
  return { nodes: [{ path: "", metadata }] };
}

function storeNode(
  location: Location,
  metadata: NodeMetadata,
  { overwrite, signal, outer }: CreateOptions,
): Promise<NodeMetadata> {
  const { format, files, mainFile } = metadata;
  return inNodeTransaction(location, { signal, outer }, async (transaction) => {
    await makeWay(location, nodeAlone(metadata), { transaction, overwrite, signal });
    // The main file makes the node exist, so it goes last, unless it is needed first to win a race.
    const inOrder = mechanismOf(location) === "conditional" ? files : files.toReversed();
    for (const { name, bytes } of inOrder) {
      if (name !== mainFile || overwrite) {
        await transaction.set(location, name, bytes, { signal });
        continue;
      }
      const write = { before: undefined, after: bytes, signal };
      const isFirst = await transaction.replace(location, name, write);
      if (!isFirst) throw alreadyExists(location, "a Zarr node");
    }
    await updateConsolidatedAncestors(location, { outer: transaction, isReplaced: true, format });
    return justStored(metadata);
  });
}

/** Creates a group unless there is one. Another writer creating it at the same time is no error. */
export async function ensureGroup(
  location: Location,
  zarrFormat: 2 | 3,
  { signal, outer }: WriteContext,
): Promise<void> {
  const find = (): Promise<NodeMetadata | undefined> =>
    findNode(location, { consolidated: false, signal, fresh: true });
  let metadata = await find();
  try {
    metadata ??= await storeNode(location, newGroupMetadata({ zarrFormat }), { signal, outer });
  } catch (error) {
    if (!hasCode(error, "ALREADY_EXISTS")) throw error;
    metadata = await find();
  }
  if (metadata?.kind !== "array") return;
  throw new ZarrError(
    "ALREADY_EXISTS",
    `${location.label()} is an array, so nothing can be created inside it`,
  );
}

/** Checks that a node may be made here, and makes the groups above it. */
export async function prepareLocation(
  location: Location,
  format: 2 | 3,
  context: WriteContext,
): Promise<void> {
  location.checkWritable();
  checkNodeNames(location.segments);
  await recoverSwapsDownTo(location, context);
  await checkNamesApart(new Location(location.store), [location.segments.join("/")], context);
  for (const ancestor of location.ancestors()) await ensureGroup(ancestor, format, context);
}

/** Replaces what is in a folder on disk, so that a failure leaves it as it was. */
function swapInNode(
  location: Location,
  metadata: NodeMetadata,
  signal: AbortSignal | undefined,
): Promise<NodeMetadata> {
  return inTransaction(location, COPY_RECORD, { signal }, async (outer) => {
    await recoverSwapsDownTo(location, { outer, signal });
    await discardStage(location, outer);
    try {
      for (const { name, bytes } of metadata.files) {
        await outer.set(stageOf(location), name, bytes, { signal });
      }
      await swapIn(location, nodeAlone(metadata), { outer, signal });
    } catch (error) {
      // The cause matters more than a failure to clean up after it.
      await discardStage(location, outer).catch(() => {});
      throw error;
    }
    return justStored(metadata);
  });
}

/** Stores a new node, and returns its metadata. */
export async function createNode(
  location: Location,
  metadata: NodeMetadata,
  { overwrite, signal }: CreateOptions,
): Promise<NodeMetadata> {
  await prepareLocation(location, metadata.format, { signal });
  if (overwrite) {
    const clearance = await planClearance(location, nodeAlone(metadata), { overwrite, signal });
    if (deletesAnything(clearance)) await checkStoredName(location, { signal });
    if (await canSwap(clearance)) return swapInNode(location, metadata, signal);
    await closeMembers(clearance, { signal });
  }
  return storeNode(location, metadata, { overwrite, signal });
}
