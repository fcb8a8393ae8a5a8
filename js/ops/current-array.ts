// Brings a handle on an array up to date, without letting another array pass for it.
import { sameBytes } from "../base/bytes.js";
import { ZarrError } from "../base/errors.js";
import { modelOf } from "../model/array-model.js";
import { PACKING_ATTRIBUTES, TIME_ATTRIBUTES } from "../model/cf-attributes.js";
import { sameDtype } from "../model/dtype.js";
import { isEditedSince, rereadMetadata } from "../storage/freshness.js";
import type { NodeMetadata, StoredNode } from "../storage/node.js";

function refuseStaleHandle({ location }: StoredNode, what: string): never {
  throw new ZarrError(
    "NOT_FOUND",
    `the array at ${location.label()} ${what}; call refresh, or open it again`,
  );
}

/** Throws unless a selection that was made from `known` can be taken from `current`. */
export function checkSameArray(known: StoredNode, current: StoredNode): void {
  const before = modelOf(known);
  const after = modelOf(current);
  const hasMovedAxis = before.dimensionNames?.some(
    (name, axis) =>
      name !== null &&
      after.dimensionNames?.[axis] !== name &&
      after.dimensionNames?.includes(name),
  );
  const isAlike =
    sameDtype(before.dtype, after.dtype) && before.shape.length === after.shape.length;
  if (!isAlike || hasMovedAxis) refuseStaleHandle(known, "has been replaced by another");
}

/** The attributes that say what an array's stored numbers stand for. */
export const MEANING_ATTRIBUTES = [...PACKING_ATTRIBUTES, ...TIME_ATTRIBUTES, "dtype"];

/** Throws unless the stored numbers of `current` stand for what those of `known` did. */
export function checkSameMeaning(known: StoredNode, current: StoredNode): void {
  if (known.metadata === current.metadata) return;
  const before = known.metadata.attrs;
  const after = current.metadata.attrs;
  for (const name of MEANING_ATTRIBUTES) {
    // Saying what plain numbers are measured in does not change them.
    if (name === "units" && before.units === undefined && !/ since /i.test(String(after.units))) {
      continue;
    }
    // As text, NaN equals itself, and a list its like.
    if (String(before[name]) !== String(after[name]))
      refuseStaleHandle(known, `now has another ${name}`);
  }
  // In v2 the fill value is the mask.
  const { format, layoutJson } = known.metadata;
  if (format === 3 || layoutJson === current.metadata.layoutJson) return;
  const { hasFill, fill } = modelOf(known);
  const model = modelOf(current);
  if (hasFill !== model.hasFill || !sameBytes(fill, model.fill)) {
    refuseStaleHandle(known, "now has another fill value");
  }
}

/** The array as it is stored now, provided that it still has the same data type and axes. */
export async function rereadArray(node: StoredNode, signal?: AbortSignal): Promise<StoredNode> {
  const current = { ...node, metadata: await rereadMetadata(node, { signal }) };
  checkSameArray(node, current);
  return current;
}

/** For a handle's outdated metadata, the newer metadata, so that this is read only once. */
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
  checkSameArray(node, current);
  successors.set(node.metadata, current.metadata);
  return current;
}
