// Makes sure that nothing in a folder would be taken for part of a new node there.
import { hasCode, show, unlessCode, ZarrError } from "../../base/errors.js";
import { METADATA_FILES } from "../../base/metadata-files.js";
import { looksLikeChunkKey } from "../../core/editing.js";
import { modelOf } from "../../model/array-model.js";
import type { Location } from "../../storage/location.js";
import type { StoredNode } from "../../storage/node.js";
import { findNode } from "../../storage/probe.js";
import { chunkKeys } from "./keys.js";
import { type DeleteOptions, deleteKeys, removeTree } from "./remove.js";

/** The file that marks a copy as unfinished; see js/copy/record.ts. */
export const COPY_RECORD = ".zarr-wasm.copy";
/** The most keys that are deleted on suspicion, where a store cannot list. */
const MOST_BLIND_DELETES = 4096;

type NewNode = Omit<StoredNode, "options">;

export interface MakeWayOptions extends DeleteOptions {
  overwrite?: boolean;
}

export function alreadyExists(location: Location, what: string): ZarrError {
  return new ZarrError(
    "ALREADY_EXISTS",
    `${location.label()} already holds ${what}; pass { overwrite: true } to replace it`,
  );
}

/** What is there. Metadata that cannot be read is still somebody's node. */
async function existingKind(
  location: Location,
  signal: AbortSignal | undefined,
): Promise<"array" | "group" | "node" | undefined> {
  try {
    return (await findNode(location, { signal, fresh: true }))?.kind;
  } catch (error) {
    if (hasCode(error, "INVALID_METADATA", "UNSUPPORTED")) return "node";
    throw error;
  }
}

/** `names` are those in the folder, if it can be listed. */
async function holdsUnfinishedCopy(
  location: Location,
  names: string[] | undefined,
  signal: AbortSignal | undefined,
): Promise<boolean> {
  if (names && !names.includes(COPY_RECORD)) return false;
  const reading = location.get(COPY_RECORD, { signal, fresh: true });
  // A server that cannot be listed may also refuse to say that a key is absent.
  const record = await (names ? reading : reading.catch(() => undefined));
  return record !== undefined && record.bytes.length > 0;
}

/** Keys that would read as the new array's chunks, as an interrupted delete leaves them. */
async function strayChunks(node: NewNode, names: string[], signal?: AbortSignal) {
  if (node.metadata.kind === "group") return [];
  // The first level shows whether it is worth walking a folder that may be large and not Zarr's.
  if (!names.some((name) => looksLikeChunkKey(name.split("/")[0]))) return [];
  const { coreArray } = modelOf(node).stored;
  const keys = (await node.location.list({ signal })) ?? [];
  return keys.filter((key) => coreArray.chunkCoords(key) !== undefined);
}

/**
 * Refuses what is in the way of a new node, or with `overwrite` deletes it. It says whether that
 * was a node or an unfinished copy.
 */
export async function makeWay(node: NewNode, options: MakeWayOptions): Promise<boolean> {
  const { location } = node;
  const { overwrite, signal, transaction } = options;
  const kind = await existingKind(location, signal);
  if (kind && !overwrite) throw alreadyExists(location, `a Zarr ${kind}`);
  const names = await location.list({ shallow: true, signal });
  const isUnfinishedCopy = await holdsUnfinishedCopy(location, names, signal);
  if (isUnfinishedCopy && !overwrite) throw alreadyExists(location, "an unfinished copy");

  if (!kind && !isUnfinishedCopy) {
    const strays = await strayChunks(node, names ?? [], signal);
    if (strays.length > 0 && !overwrite) {
      throw alreadyExists(location, `chunks such as ${show(strays[0])}`);
    }
    await deleteKeys(location, strays, options);
    return false;
  }

  try {
    await removeTree(location, { transaction, signal });
  } catch (error) {
    // Without a listing, nothing more can be found of a node whose metadata cannot be read.
    if (kind !== "node" || !hasCode(error, "INVALID_METADATA")) throw error;
    await deleteKeys(location, METADATA_FILES, options);
  }
  // Nor were chunks beyond the old shape found, as an interrupted append leaves them.
  if (node.metadata.kind === "array" && !names) {
    const finding = chunkKeys(node, { signal, mostKeys: MOST_BLIND_DELETES });
    await deleteKeys(location, (await unlessCode(finding, "UNSUPPORTED")) ?? [], options);
  }
  if (isUnfinishedCopy) await transaction.delete(location, COPY_RECORD, { signal });
  return true;
}
