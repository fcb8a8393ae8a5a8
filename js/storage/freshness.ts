// Checks a handle's metadata against what is stored now.
import { ZarrError } from "../base/errors.js";
import type { NodeMetadata, StoredNode } from "./node.js";
import { type ProbeOptions, requireNode } from "./probe.js";
import { hasEndedWriteSince, isQuietSince, isWrittenSince, removalOf } from "./writes-log.js";

function isEditedAfter({ location, metadata }: StoredNode, moment: number): boolean {
  if (isQuietSince(moment)) return false;
  // Attributes may have been added to a v2 node that had none.
  const names = metadata.format === 2 ? [metadata.mainFile, ".zattrs"] : [metadata.mainFile];
  return names.some((name) => isWrittenSince(location.id(name), moment));
}

/** Whether this thread has changed the node since its metadata was read. */
export function isEditedSince(node: StoredNode): boolean {
  return isEditedAfter(node, node.metadata.readAt);
}

/** Whether this thread has deleted, moved or replaced the node since then. */
export function isRemovedSince({ location, metadata }: StoredNode, moment: number): boolean {
  return (
    !isQuietSince(moment) && hasEndedWriteSince(removalOf(location.id(metadata.mainFile)), moment)
  );
}

/** Whether this thread has changed the array's metadata or any of its chunks since then. */
export function isTouchedSince(node: StoredNode, moment: number): boolean {
  return isEditedAfter(node, moment) || isWrittenSince(node.location.id(""), moment);
}

/** Whether there is a reason to doubt the metadata, even without asking the store. */
export function mayBeOutdated(node: StoredNode): boolean {
  const { isConsolidatedCopy, isUndecided } = node.metadata;
  return Boolean(isConsolidatedCopy || isUndecided) || isEditedSince(node);
}

/** The metadata of the same node as the store has it now. */
export async function rereadMetadata(
  { location, metadata }: StoredNode,
  options: Pick<ProbeOptions, "signal" | "consolidated" | "fresh"> = {},
): Promise<NodeMetadata> {
  const { format, kind } = metadata;
  const current = await requireNode(location, {
    fresh: true,
    ...options,
    zarrFormat: format,
    kind,
  });
  if (current.kind === kind) return current;
  throw new ZarrError(
    "NOT_FOUND",
    `the ${kind} at ${location.label()} has been replaced by another kind of node`,
  );
}
