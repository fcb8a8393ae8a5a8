// What a move finds in a folder: the keys to copy or delete, and the marks that say so.
import { ZarrError } from "../../../base/errors.js";
import { isMetadataKey } from "../../../base/metadata-files.js";
import { looksLikeChunkKey } from "../../../core/editing.js";
import { LEASE_KEY } from "../../../storage/lease.js";
import type { Location } from "../../../storage/location.js";
import { findNode } from "../../../storage/probe.js";
import { makesNodeOpen } from "../../../stores/file-system/swap.js";
import { type Catalogue, catalogueOf } from "../catalogue.js";
import { findCoveringGroup, pathBelow } from "../look-further.js";
import { REMOVAL_MARK, type RemovalMark, readRemovalMark } from "../marks.js";
import { topNameOf } from "../paths.js";
import { unlistedNodes } from "../unlisted-nodes.js";

/** Paths are relative to the folder. A subfolder's ends with a slash, and its own is empty. */
export interface Inventory {
  /** Whether `keys` come from a listing. If not, they are all that the nodes there may have. */
  isListed: boolean;
  /** They include neither leases nor `marks`. */
  keys: string[];
  /** The removal marks that lead to these keys once the metadata is gone, by folder. */
  marks: Map<string, RemovalMark>;
  /** Names the descendants, where the store cannot list. */
  catalogue?: Catalogue;
}

/** The folder of a key: `a/` for `a/0.0`, and empty for `0.0`. */
export function folderOfKey(key: string): string {
  return key.slice(0, key.lastIndexOf("/") + 1);
}

function nameOfKey(key: string): string {
  return key.slice(key.lastIndexOf("/") + 1);
}

/** Whether a node opens once this key is stored. */
export function opensNode(key: string): boolean {
  return makesNodeOpen(nameOfKey(key));
}

/** The folders that have metadata, sorted so that each comes before those inside it. */
export function nodeFoldersOf({ keys }: Inventory): string[] {
  return [...new Set(keys.filter(isMetadataKey).map(folderOfKey))].sort();
}

async function inventoryByMetadata(location: Location, signal?: AbortSignal): Promise<Inventory> {
  const group = await findCoveringGroup(location, { signal, fresh: true });
  const own = await findNode(location, { signal, fresh: true });
  const covering = group && catalogueOf(group.metadata)?.below(pathBelow(group, location));
  const catalogue = (own && catalogueOf(own)) ?? covering;
  const nodes = await unlistedNodes(location, { catalogue, signal });
  return {
    isListed: false,
    keys: nodes.flatMap(({ folder, keys }) => keys.map((key) => folder + key)),
    marks: new Map(nodes.map(({ folder, mark }) => [folder, mark])),
    catalogue,
  };
}

/** With `followLinks` it has what a reader finds, and without it what there is to delete. */
export async function inventoryOf(
  location: Location,
  options: { followLinks: boolean; signal?: AbortSignal },
): Promise<Inventory> {
  const listed = await location.list(options);
  if (!listed) return inventoryByMetadata(location, options.signal);
  // Some buckets have an empty object for each folder.
  const isData = (key: string): boolean => !["", LEASE_KEY].includes(nameOfKey(key));
  const keys = listed.filter((key) => isData(key) && key !== REMOVAL_MARK);
  const names = new Set(keys.map(topNameOf));
  // An array's chunks may be too many to name.

  const paths = [...names].filter((name) => !looksLikeChunkKey(name));
  const mark = { paths, chunks: paths.length < names.size };
  return { isListed: true, keys, marks: new Map([["", mark]]) };
}

/** Refuses a folder into which another move is still copying, perhaps in another program. */
export async function checkNoMoveInside(
  location: Location,
  { keys }: Inventory,
  signal: AbortSignal | undefined,
): Promise<void> {
  for (const key of keys.filter((own) => nameOfKey(own) === REMOVAL_MARK)) {
    const folder = location.child(folderOfKey(key));
    const { movedFrom, movedTo } = (await readRemovalMark(folder, signal)) ?? {};
    if ((movedFrom ?? movedTo) === undefined) continue;
    throw new ZarrError(
      "ALREADY_EXISTS",
      `${folder.label()} holds an unfinished move; repeat that move first`,
    );
  }
}
