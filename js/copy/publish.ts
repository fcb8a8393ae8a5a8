// Writes a copy's metadata. That comes after the chunks, and a group's after its members', so that
// nothing opens until it is whole.
import { sameBytes } from "../base/bytes.js";
import { consolidatedFile } from "../core/editing.js";
import type { Descendant, MetadataFile } from "../core/types.js";
import { updateConsolidatedAncestors } from "../ops/hierarchy/consolidated.js";
import { inNodeTransaction } from "../storage/coordinator.js";
import type { Location } from "../storage/location.js";
import { justStored, metadataOf, type NodeMetadata } from "../storage/node.js";
import type { Transaction } from "../storage/transaction.js";
import { type Blueprint, type NodeBlueprint, nodesOf } from "./blueprint.js";
import { folderOf } from "./contents.js";

export interface PublishOptions {
  transaction: Transaction;
  signal?: AbortSignal;
}

/** The metadata of the target itself, without its consolidated copies. */
export function rootOf(blueprint: Blueprint): NodeMetadata {
  return nodesOf(blueprint)[0].metadata;
}

/** What the consolidated metadata of the group at this path lists. */
function descendantsOf(blueprint: Blueprint, groupPath = ""): Descendant[] {
  const prefix = groupPath === "" ? "" : `${groupPath}/`;
  const isInDetachedGroup = blueprint.groups.some(
    ({ path, isDetached }) => isDetached && path === groupPath,
  );
  const groupPaths = new Set(blueprint.groups.map(({ path }) => path));
  const isMember = (path: string): boolean =>
    path === groupPath || (groupPaths.has(folderOf(path)) && isMember(folderOf(path)));
  return nodesOf(blueprint)
    .slice(1)
    .filter(({ path }) => path.startsWith(prefix))
    .filter(({ path, isDetached }) => (isInDetachedGroup ? isMember(path) : !isDetached))
    .map(({ path, metadata }) => ({ path: path.slice(prefix.length), files: metadata.files }));
}

/** A node's files, in the order in which they are written. */
function filesOf(blueprint: Blueprint, node: NodeBlueprint): MetadataFile[] {
  const { files, format } = node.metadata;
  if (!node.isConsolidated) return files.toReversed();
  const file = consolidatedFile(files, { removed: [], added: descendantsOf(blueprint, node.path) });
  return format === 3 ? [file] : [...files.toReversed(), file];
}

/** The files of the target itself, in the order in which they are written. */
export function rootFilesOf(blueprint: Blueprint): MetadataFile[] {
  const { isConsolidated } = blueprint;
  return filesOf(blueprint, { path: "", metadata: rootOf(blueprint), isConsolidated });
}

async function writeFiles(location: Location, files: MetadataFile[], options: PublishOptions) {
  for (const { name, bytes } of files) {
    await options.transaction.set(location, name, bytes, { signal: options.signal });
  }
}

/** Whether an earlier run has published the array, and with just this metadata. */
export async function isPublished(
  location: Location,
  { files }: Pick<NodeMetadata, "files">,
  signal: AbortSignal | undefined,
): Promise<boolean> {
  for (const { name, bytes } of files) {
    const stored = await location.get(name, { signal, fresh: true });
    if (!sameBytes(bytes, stored?.bytes)) return false;
  }
  return true;
}

/** Whether an earlier run has published the target itself, with just this metadata. */
export function isRootPublished(
  target: Location,
  blueprint: Blueprint,
  signal: AbortSignal | undefined,
): Promise<boolean> {
  return isPublished(target, { files: rootFilesOf(blueprint) }, signal);
}

/** The main file makes the node exist, so it goes last. */
export function publishMember(
  location: Location,
  metadata: NodeMetadata,
  options: PublishOptions,
): Promise<void> {
  return writeFiles(location, metadata.files.toReversed(), options);
}

/** Writes the metadata of the groups, and of the target itself. The other arrays have theirs. */
export async function publish(
  target: Location,
  blueprint: Blueprint,
  options: PublishOptions,
): Promise<void> {
  const { transaction: outer, signal } = options;
  for (const group of blueprint.groups.slice(1).reverse()) {
    await writeFiles(target.child(group.path), filesOf(blueprint, group), options);
  }
  await inNodeTransaction(target, { outer, signal }, async (transaction) => {
    await writeFiles(target, rootFilesOf(blueprint), { transaction, signal });
    await updateConsolidatedAncestors(target, {
      format: rootOf(blueprint).format,
      outer: transaction,
      isReplaced: true,
      descendants: descendantsOf(blueprint),
    });
  });
}

/** The target's metadata once it has been published. */
export function publishedMetadata(blueprint: Blueprint): NodeMetadata {
  return justStored(metadataOf(rootFilesOf(blueprint).toReversed()));
}
