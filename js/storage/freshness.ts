// Checks a handle's metadata against what is stored now.
import { ZarrError } from "../base/errors.js";
import type { NodeMetadata, StoredNode } from "./node.js";
import { type ProbeOptions, requireNode } from "./probe.js";
import { isWrittenSince } from "./writes-log.js";

/** Whether this thread has changed the node since its metadata was read. */
export function isEditedSince({ location, metadata }: StoredNode): boolean {
  return metadata.files.some(({ name }) => isWrittenSince(location.id(name), metadata.readAt));
}

/** Whether there is a reason to doubt the metadata, even without asking the store. */
export function mayBeOutdated(node: StoredNode): boolean {
  const { isConsolidatedCopy, isUndecided } = node.metadata;
  return Boolean(isConsolidatedCopy || isUndecided) || isEditedSince(node);
}

/** The metadata of the same node as the store has it now. */
export async function rereadMetadata(
  { location, metadata }: StoredNode,
  options: Pick<ProbeOptions, "signal" | "consolidated"> = {},
): Promise<NodeMetadata> {
  const { format, kind } = metadata;
  const current = await requireNode(location, {
    ...options,
    zarrFormat: format,
    kind,
    fresh: true,
  });
  if (current.kind === kind) return current;
  throw new ZarrError(
    "NOT_FOUND",
    `the ${kind} at ${location.label()} has been replaced by another kind of node`,
  );
}
