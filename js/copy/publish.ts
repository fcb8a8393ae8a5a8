// Writes a copy's metadata. That comes after the chunks, and a group's after its members', so that
// nothing opens until it is whole.
import { consolidatedFile } from "../core/editing.js";
import type { Descendant, MetadataFile } from "../core/types.js";
import { updateConsolidatedAncestors } from "../ops/hierarchy/consolidated.js";
import { inNodeTransaction } from "../storage/coordinator.js";
import type { Location } from "../storage/location.js";
import { justStored, metadataOf, type NodeMetadata } from "../storage/node.js";
import type { Transaction } from "../storage/transaction.js";
import { type Blueprint, nodesOf } from "./blueprint.js";

export interface PublishOptions {
  transaction: Transaction;
  signal?: AbortSignal;
}

/** The metadata of the target itself, without its consolidated copies. */
export function rootOf(blueprint: Blueprint): NodeMetadata {
  return nodesOf(blueprint)[0].metadata;
}

function descendantsOf(blueprint: Blueprint): Descendant[] {
  const below = nodesOf(blueprint).slice(1);
  return below.map(({ path, metadata }) => ({ path, files: metadata.files }));
}

/** The files of the target itself, in the order in which they are written. */
export function rootFilesOf(blueprint: Blueprint): MetadataFile[] {
  const { files, format } = rootOf(blueprint);
  if (!blueprint.isConsolidated) return files.toReversed();
  const file = consolidatedFile(files, { removed: [], added: descendantsOf(blueprint) });
  return format === 3 ? [file] : [...files.toReversed(), file];
}

async function writeFiles(location: Location, files: MetadataFile[], options: PublishOptions) {
  for (const { name, bytes } of files) {
    await options.transaction.set(location, name, bytes, { signal: options.signal });
  }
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
  for (const { path, metadata } of blueprint.groups.slice(1).reverse()) {
    await publishMember(target.child(path), metadata, options);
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
