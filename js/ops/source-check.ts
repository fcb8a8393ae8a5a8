// Makes sure that an array which is read from start to end stays the same array meanwhile.
//
// The array may grow, and attributes that do not change its values may be edited. Metadata alone
// cannot tell such an edit from a replacement by a similar array. So this also looks at versions,
// at the identity of files on disk, and at this thread's log of writes.

import { sameBytes } from "../base/bytes.js";
import { hasCode, show, ZarrError } from "../base/errors.js";
import { sameItems } from "../base/shape.js";
import { loadFullBuild } from "../core/builds.js";
import { sameEncoding } from "../core/editing.js";
import { modelOf } from "../model/array-model.js";
import { isEditedSince, isRemovedSince, rereadMetadata } from "../storage/freshness.js";
import {
  fileNamed,
  isNeverStored,
  type NodeMetadata,
  parseMetadata,
  type StoredNode,
} from "../storage/node.js";
import { findNode } from "../storage/probe.js";
import { pathOfKey } from "../stores/file-system/files.js";
import { identityOnDisk } from "../stores/file-system/identity.js";
import { checkSameMeaning } from "./current-array.js";
import { catalogueOf } from "./hierarchy/catalogue.js";

/** A v2 store may have no metadata files but one `.zmetadata`. This is the node as that has it. */
async function findOnlyConsolidated({ location }: StoredNode, signal?: AbortSignal) {
  const options = { zarrFormat: 2, kind: "group", fresh: true, signal } as const;
  for (const group of location.ancestors().reverse()) {
    const metadata = await findNode(group, options);
    if (!metadata) continue;
    if (fileNamed(metadata.files, ".zgroup")) return undefined;
    const path = location.segments.slice(group.segments.length).join("/");
    const files = catalogueOf(metadata)?.filesOf(path) ?? [];
    return parseMetadata(files, { location, readAt: metadata.readAt });
  }
  return undefined;
}

/** The node with the metadata that is stored now, whoever has changed it. */
export async function storedNow<Node extends StoredNode>(
  node: Node,
  signal?: AbortSignal,
): Promise<Node> {
  if (isNeverStored(node.metadata)) return node;
  const { consolidated } = node.options;
  try {
    return { ...node, metadata: await rereadMetadata(node, { signal, consolidated }) };
  } catch (error) {
    // A `CachedStore` that is offline still has the metadata that goes with its chunks.
    if (hasCode(error, "STORE_FAILED")) {
      const cached = await rereadMetadata(node, { signal, consolidated, fresh: false });
      return { ...node, metadata: cached };
    }
    const mayBeOnlyCopy = hasCode(error, "NOT_FOUND") && node.metadata.format === 2;
    const metadata = mayBeOnlyCopy ? await findOnlyConsolidated(node, signal) : undefined;
    if (metadata?.kind !== node.metadata.kind) throw error;
    return { ...node, metadata };
  }
}

/** An array as it was found. */
interface Sighting {
  node: StoredNode;
  /** Undefined unless it is on disk, and has a file or folder that only a replacement renews. */
  identity: string | undefined;
}

const sightings = new WeakMap<NodeMetadata, Sighting>();

/** Identifies a file or folder of the array that is made anew only when the array is replaced. */
async function identityOf({ location, metadata }: StoredNode): Promise<string | undefined> {
  const { root } = location.capabilities;
  // A resize, an append or a write leaves these alone.
  const name = metadata.format === 3 ? "c" : ".zattrs";
  return root === undefined ? undefined : identityOnDisk(pathOfKey(root, location.prefix + name));
}

/**
 * Like `storedNow`, but also records the array's state. A later `watchArray` of the result then
 * notices every change since this call.
 */
export async function sightArray(known: StoredNode, signal?: AbortSignal): Promise<StoredNode> {
  const identity = await identityOf(known);
  const node = await storedNow(known, signal);
  sightings.set(node.metadata, { node, identity });
  return node;
}

function refuseChangedSource(node: StoredNode, what: string): never {
  throw new ZarrError(
    "NOT_FOUND",
    `the array at ${node.location.label()} ${what} while it was being copied; try again`,
  );
}

/** Throws unless `after` holds the cells of `before`, in the same form. */
async function checkStillReadable(before: StoredNode, after: StoredNode): Promise<void> {
  if (before.metadata.layoutJson !== after.metadata.layoutJson) {
    await loadFullBuild();
    const old = modelOf(before);
    const current = modelOf(after);
    const origin = old.shape.map(() => 0);
    const isAlike =
      old.shape.length === current.shape.length &&
      sameItems(old.dimensionNames, current.dimensionNames) &&
      sameEncoding(before.metadata.files, after.metadata.files) &&
      old.stored.coreArray.keyAt(origin) === current.stored.coreArray.keyAt(origin);
    if (!isAlike) refuseChangedSource(before, "was replaced");
    if (current.shape.some((length, axis) => length < old.shape[axis])) {
      refuseChangedSource(before, `was resized to ${show(current.shape)}`);
    }
  }
  checkSameMeaning(before, after);
}

/** Whether the main file has been written in between, if only with the same bytes. */
function isRewritten({ location, metadata: before }: StoredNode, after: NodeMetadata): boolean {
  const mainOf = ({ files, mainFile }: NodeMetadata) => fileNamed(files, mainFile) as Uint8Array;
  if (!sameBytes(mainOf(before), mainOf(after))) return true;
  if (!before.version || !after.version) return false;
  // The weak tags of a web server may differ from one request to the next.
  const isOnDisk = location.capabilities.root !== undefined;
  const areTelling = isOnDisk || (before.version.strong && after.version.strong);
  return areTelling && before.version.tag !== after.version.tag;
}

async function checkNotReplaced({ node, identity }: Sighting, after: StoredNode): Promise<void> {
  if (isRemovedSince(node, node.metadata.readAt)) refuseChangedSource(node, "was replaced");
  if (!isRewritten(node, after.metadata)) return;
  if (identity !== undefined) {
    if (identity !== (await identityOf(node))) refuseChangedSource(node, "was replaced");
    return;
  }
  const isAppend =
    node.metadata.isUndecided ||
    after.metadata.isUndecided ||
    node.metadata.layoutJson !== after.metadata.layoutJson;
  if (!isAppend && !isEditedSince(node))
    refuseChangedSource(node, "was rewritten by another program");
}

/**
 * Call this before reading an array, and the function that it returns afterwards. That function
 * throws if the array has changed in a way that spoils what was read.
 */
export async function watchArray(
  planned: StoredNode,
  signal?: AbortSignal,
): Promise<() => Promise<void>> {
  if (isNeverStored(planned.metadata)) return async () => {};
  let sighting = sightings.get(planned.metadata);
  if (!sighting) {
    const node = await sightArray(planned, signal);
    await checkStillReadable(planned, node);
    sighting = sightings.get(node.metadata) as Sighting;
    sightings.set(planned.metadata, sighting);
  }
  const first = sighting;
  return async () => {
    const after = await storedNow(planned, signal);
    await checkStillReadable(planned, after);
    await checkNotReplaced(first, after);
  };
}
