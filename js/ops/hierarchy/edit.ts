// Edits to a node's metadata, which are carried into every consolidated copy of it.
import { show, withContext, ZarrError } from "../../base/errors.js";
import { filesWithAttributes, filesWithShape } from "../../core/editing.js";
import type { MetadataFile } from "../../core/types.js";
import { rereadMetadata } from "../../storage/freshness.js";
import {
  type Attributes,
  fileNamed,
  justStored,
  metadataOf,
  type NodeMetadata,
  type StoredNode,
  withFile,
} from "../../storage/node.js";
import type { Transaction } from "../../storage/transaction.js";
import { endsInFlag, isFlagged, withoutFlag } from "../../storage/undecided.js";
import { updateConsolidatedAncestors, updateOwnCopy } from "./consolidated.js";
import { updateNetcdfDimensions } from "./netcdf-dimensions.js";
import { decided, inArrayTransaction, settleAbove, UndecidedArray } from "./settle.js";

/** A new shape, or attributes to set. Those that are undefined are removed. */
export type Edit = { shape: readonly number[] } | { attrs: Attributes };

export interface EditOptions {
  /** It holds the node's lock. */
  transaction: Transaction;
  signal?: AbortSignal;
}

/** The metadata as the edit would leave it. */
export function previewEdit(files: MetadataFile[], edit: Edit): NodeMetadata {
  if ("shape" in edit) return metadataOf(filesWithShape(files, edit.shape));
  return metadataOf(filesWithAttributes(files, edit.attrs));
}

/** Stores an edit in the node's own files, and returns them. */
async function editOwnFiles(
  { location, metadata }: StoredNode,
  edit: Edit,
  { transaction, signal }: EditOptions,
): Promise<MetadataFile[]> {
  const { format, mainFile } = metadata;
  const name = format === 2 && "attrs" in edit ? ".zattrs" : mainFile;
  let { files } = metadata;
  await transaction.modify(location, name, { signal }, (before) => {
    if (!before && name === mainFile) {
      throw new ZarrError("NOT_FOUND", `${location.label(mainFile)} has been deleted`);
    }
    // Over HTTP attributes are edited without a lease, so an append may have begun meanwhile.
    const canBeFlagged = metadata.kind === "array" && name === mainFile;
    if (canBeFlagged && endsInFlag(before) && !isFlagged(metadata)) throw new UndecidedArray();
    const edited = previewEdit(withFile(files, name, before && withoutFlag(before)), edit);
    const after = fileNamed(edited.files, name);
    files = withFile(files, name, after);
    return after;
  });
  return files;
}

/** Stores an edit, also in the copies of the node. Its metadata was read under the lock. */
export async function editNode(
  node: StoredNode,
  edit: Edit,
  options: EditOptions,
): Promise<NodeMetadata> {
  const { location } = node;
  const { format, kind } = node.metadata;
  const { transaction } = options;
  let files = await editOwnFiles(node, edit, options);
  if (format === 2 && kind === "group") {
    files = withFile(files, ".zmetadata", await updateOwnCopy(location, transaction));
  }
  try {
    await updateConsolidatedAncestors(location, { format, outer: transaction });
  } catch (error) {
    const state = `${location.label()} was changed, but not its consolidated copy`;
    throw withContext(`${state}; do not repeat an append, but call consolidate`, error);
  }
  try {
    if ("shape" in edit) await updateNetcdfDimensions(node, edit.shape, transaction);
  } catch (error) {
    const state = `${location.label()} was changed, but not netCDF's record of its dimensions`;
    throw withContext(`${state}; do not repeat an append, but resize to the new shape`, error);
  }
  return justStored(metadataOf(files));
}

export async function updateAttributes(
  node: StoredNode,
  patch: Attributes,
  signal?: AbortSignal,
): Promise<NodeMetadata> {
  if (typeof patch !== "object" || patch === null) {
    throw new ZarrError("INVALID_VALUE", `attributes must be an object, not ${show(patch)}`);
  }
  node.location.checkWritable();
  await settleAbove(node, signal);
  return inArrayTransaction(node.location, { signal }, async (transaction) => {
    const metadata = await rereadMetadata(node, { signal, consolidated: false });
    return editNode(decided({ ...node, metadata }), { attrs: patch }, { transaction, signal });
  });
}
