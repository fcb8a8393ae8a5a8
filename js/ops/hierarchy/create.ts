// Storing new arrays and groups. Creating writes only metadata.
import { hasCode, show, ZarrError } from "../../base/errors.js";
import { isMetadataKey } from "../../base/metadata-files.js";
import { inNodeTransaction, mechanismOf, type WriteContext } from "../../storage/coordinator.js";
import type { Location } from "../../storage/location.js";
import { justStored, type NodeMetadata } from "../../storage/node.js";
import { findNode } from "../../storage/probe.js";
import { updateConsolidatedAncestors } from "./consolidated.js";
import { alreadyExists, makeWay } from "./make-way.js";
import { newGroupMetadata } from "./new-metadata.js";
import { closeDescendants } from "./remove.js";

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

function storeNode(
  location: Location,
  metadata: NodeMetadata,
  { overwrite, signal, outer }: CreateOptions,
): Promise<NodeMetadata> {
  const { format, files, mainFile } = metadata;
  return inNodeTransaction(location, { signal, outer }, async (transaction) => {
    const hasReplaced = await makeWay({ location, metadata }, { transaction, overwrite, signal });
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
    const update = { outer: transaction, isReplaced: true };
    await updateConsolidatedAncestors(location, { ...update, format });
    // The old node may have been of the other format.
    if (hasReplaced) {
      await updateConsolidatedAncestors(location, { ...update, format: format === 2 ? 3 : 2 });
    }
    return justStored(metadata);
  });
}

/** A group may be made by anyone at any time, so finding one is as good as making it. */
async function ensureGroup(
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
  options: CreateOptions,
): Promise<void> {
  location.checkWritable();
  checkNodeNames(location.segments);
  for (const ancestor of location.ancestors()) await ensureGroup(ancestor, format, options);
  if (!options.overwrite) return;
  // What cannot be read here is dealt with, or reported, when way is made for the node.
  const old = await findNode(location, { consolidated: false, fresh: true }).catch(() => undefined);
  if (old?.kind === "group") await closeDescendants(location, options);
}

/** Stores a new node, and returns its metadata. */
export async function createNode(
  location: Location,
  metadata: NodeMetadata,
  { overwrite, signal }: CreateOptions,
): Promise<NodeMetadata> {
  await prepareLocation(location, metadata.format, { overwrite, signal });
  return storeNode(location, metadata, { overwrite, signal });
}
