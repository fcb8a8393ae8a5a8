// Consolidated metadata: making it, and keeping the copies in it up to date.
import { hasCode, show, ZarrError } from "../../base/errors.js";
import { consolidatedFile } from "../../core/editing.js";
import type { ConsolidatedChange, Descendant, MetadataFile } from "../../core/types.js";
import { inNodeTransaction } from "../../storage/coordinator.js";
import { rereadMetadata } from "../../storage/freshness.js";
import { type Location, splitPath } from "../../storage/location.js";
import { type NodeMetadata, parseMetadata, type StoredNode, withFile } from "../../storage/node.js";
import { findNode } from "../../storage/probe.js";
import type { Transaction } from "../../storage/transaction.js";
import { SWAP_FOLDER } from "../../stores/file-system/files.js";
import { Catalogue } from "./catalogue.js";
import { listMembers } from "./list-members.js";

function holdsCopies(files: MetadataFile[]): boolean {
  try {
    return parseMetadata(files)?.consolidated !== undefined;
  } catch (error) {
    // A .zmetadata that cannot be read misleads nobody, and is replaced only on request.
    if (hasCode(error, "INVALID_METADATA")) return false;
    throw error;
  }
}

export interface ConsolidatedUpdate {
  format: 2 | 3;
  /** It holds the group's lock. */
  transaction: Transaction;
  /** Runs after the file has been read, so that what it reads is at least as new as the file. */
  change(): Promise<ConsolidatedChange>;
  /** Whether to write consolidated metadata even if the group has none yet. */
  creates?: boolean;
}

/**
 * Rewrites a group's consolidated metadata, and returns the new bytes of the file that holds it.
 */
export async function updateConsolidated(
  group: Location,
  { format, transaction, change, creates = false }: ConsolidatedUpdate,
): Promise<Uint8Array | undefined> {
  const name = format === 2 ? ".zmetadata" : "zarr.json";
  let written: Uint8Array | undefined;
  await transaction.modify(group, name, {}, async (bytes) => {
    if (!bytes && !creates) return undefined;
    const v2Options = { zarrFormat: 2, kind: "group", consolidated: false, fresh: true } as const;
    const otherFiles = format === 2 ? ((await findNode(group, v2Options))?.files ?? []) : [];
    const files = withFile(otherFiles, name, bytes);
    const hasCopies = holdsCopies(files);
    if (!hasCopies && !creates) return undefined;
    const readable = format === 3 || hasCopies ? files : otherFiles;
    written = consolidatedFile(readable, await change()).bytes;
    return written;
  });
  return written;
}

/**
 * A v2 group's `.zmetadata` holds a copy of the group's own files too. This brings that copy up to
 * date, and returns the file's new bytes if the group has one.
 */
export function updateOwnCopy(
  group: Location,
  transaction: Transaction,
): Promise<Uint8Array | undefined> {
  const change = async () => ({ removed: [], added: [] });
  return updateConsolidated(group, { format: 2, transaction, change });
}

export interface AncestorUpdate {
  format: 2 | 3;
  outer: Transaction;
  /** Whether the node is new or gone, so that the copies of all that was below it are dropped. */
  isReplaced?: boolean;
  /** Drops the copies of a node that is about to go, although it is still there. */
  isLeaving?: boolean;
  /** The descendants that have changed with it. */
  descendants?: Descendant[];
}

/** The group's metadata, or undefined if it is no group of this format. */
export async function findAncestor(
  group: Location,
  given: { format: 2 | 3; isOutsideStore: boolean; signal?: AbortSignal },
): Promise<NodeMetadata | undefined> {
  const { format, isOutsideStore, signal } = given;
  const options = { zarrFormat: format, kind: "group", fresh: true, signal } as const;
  const finding = findNode(group, { ...options, consolidated: isOutsideStore });
  // What lies outside the store may be unreadable, or not Zarr's at all.
  const metadata = await (isOutsideStore ? finding.catch(() => undefined) : finding);
  return metadata?.kind === "group" ? metadata : undefined;
}

/**
 * Brings the copies of a node up to date in each group above it. That goes beyond the store's root,
 * since an array is often opened by its own path. It heeds no abort, which would leave copies
 * stale.
 */
export async function updateConsolidatedAncestors(
  location: Location,
  { format, outer, isReplaced = false, isLeaving = false, descendants = [] }: AncestorUpdate,
): Promise<void> {
  // A replacement that is still being built is no member of the groups above it.
  if (location.segments.includes(SWAP_FOLDER)) return;
  const changeAt = async (path: string): Promise<ConsolidatedChange> => {
    const options = { zarrFormat: format, consolidated: false, fresh: true };
    const node = isLeaving ? undefined : await findNode(location, options);
    if (!node) return { removed: [path], added: [] };
    const below = descendants.map((member) => ({ ...member, path: `${path}/${member.path}` }));
    return { removed: isReplaced ? [path] : [], added: [{ path, files: node.files }, ...below] };
  };

  const segments: string[] = [];
  let inner = location;
  for (let above = inner.parent(); above; above = inner.parent()) {
    const group = above.location;
    const isOutsideStore = inner.segments.length === 0;
    inner = group;
    segments.unshift(above.name);
    const metadata = await findAncestor(group, { format, isOutsideStore });
    if (isOutsideStore && !metadata) return;
    // A group outside the store is not locked without need.
    if (!metadata || (isOutsideStore && !metadata.consolidated)) continue;
    const change = (): Promise<ConsolidatedChange> => changeAt(segments.join("/"));
    await inNodeTransaction(group, { outer }, (transaction) =>
      updateConsolidated(group, { format, transaction, change }),
    );
  }
}

/** As `updateConsolidatedAncestors`, in the groups of both formats. */
export async function updateAncestorsOfBothFormats(
  location: Location,
  update: Omit<AncestorUpdate, "format">,
): Promise<void> {
  for (const format of [2, 3] as const) {
    await updateConsolidatedAncestors(location, { ...update, format });
  }
}

/** The nodes below a group, as the store has them now. */
export async function descendantsOf(
  group: Location,
  options: { catalogue?: Catalogue; signal?: AbortSignal },
): Promise<Descendant[]> {
  const descendants: Descendant[] = [];
  for (const [name, { files, kind }] of await listMembers(group, options)) {
    descendants.push({ path: name, files });
    if (kind !== "group") continue;
    const catalogue = options.catalogue?.below([name]);
    for (const below of await descendantsOf(group.child(name), { ...options, catalogue })) {
      descendants.push({ ...below, path: `${name}/${below.path}` });
    }
  }
  return descendants;
}

/** A catalogue that only names these paths, and the groups above each. */
function catalogueOfPaths(paths: readonly string[]): Catalogue {
  const filesByPath = new Map<string, MetadataFile[]>();
  for (const segments of paths.map(splitPath)) {
    for (let depth = 1; depth <= segments.length; depth++) {
      filesByPath.set(segments.slice(0, depth).join("/"), []);
    }
  }
  return new Catalogue(filesByPath);
}

export interface ConsolidateOptions {
  /** The descendants, for a store that cannot list them. */
  paths?: readonly string[];
  signal?: AbortSignal;
  outer?: Transaction;
}

/** Consolidates a group for the first time, or afresh. Returns its metadata as it then is. */
export function consolidate(
  group: StoredNode,
  { paths, signal, outer }: ConsolidateOptions,
): Promise<NodeMetadata> {
  const { location, metadata } = group;
  location.checkWritable();
  if (paths && typeof paths.map !== "function") {
    throw new ZarrError("INVALID_VALUE", `paths must be a list of paths, not ${show(paths)}`);
  }
  const catalogue = paths && catalogueOfPaths(paths);
  const change = async (): Promise<ConsolidatedChange> => ({
    removed: [""],
    added: await descendantsOf(location, { catalogue, signal }),
  });
  return inNodeTransaction(location, { signal, outer }, async (transaction) => {
    // This fails if the group is no longer there.
    await rereadMetadata(group, { signal, consolidated: false });
    await updateConsolidated(location, {
      format: metadata.format,
      transaction,
      change,
      creates: true,
    });
    return rereadMetadata(group);
  });
}
