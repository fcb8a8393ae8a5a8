// Brings a handle on an array up to date, without letting another array pass for it.
import { ZarrError } from "../base/errors.js";
import { modelOf } from "../model/array-model.js";
import { sameDtype } from "../model/dtype.js";
import { isEditedSince, rereadMetadata } from "../storage/freshness.js";
import type { NodeMetadata, StoredNode } from "../storage/node.js";

/** The array as it is stored now, provided that it still has the same data type and rank. */
export async function rereadArray(node: StoredNode, signal?: AbortSignal): Promise<StoredNode> {
  const current = { ...node, metadata: await rereadMetadata(node, { signal }) };
  const before = modelOf(node);
  const after = modelOf(current);
  if (sameDtype(before.dtype, after.dtype) && before.shape.length === after.shape.length) {
    return current;
  }
  throw new ZarrError(
    "NOT_FOUND",
    `the array at ${node.location.label()} has been replaced by another; ` +
      "call refresh, or open it again",
  );
}

/** What a handle's metadata has been found to be superseded by, so that it is read only once. */
const successors = new WeakMap<NodeMetadata, NodeMetadata>();

/**
 * The array as this program last left it. Another handle may have replaced it, and its chunks would
 * then be misread by the old metadata.
 */
export async function latestArray(node: StoredNode, signal?: AbortSignal): Promise<StoredNode> {
  const successor = successors.get(node.metadata);
  const known = successor ? { ...node, metadata: successor } : node;
  if (!isEditedSince(known)) return known;
  const current = await rereadArray(known, signal);
  successors.set(node.metadata, current.metadata);
  return current;
}
