// The keys that a node may have, for a store that cannot list them.
import { METADATA_FILES } from "../../base/metadata-files.js";
import { giveTurn, isTurnOver } from "../../base/turns.js";
import { modelOf } from "../../model/array-model.js";
import type { Location } from "../../storage/location.js";
import type { NodeMetadata, StoredNode } from "../../storage/node.js";
import { findNode } from "../../storage/probe.js";
import { planTrim } from "../trim.js";
import { type Catalogue, catalogueOf } from "./catalogue.js";
import { listMembers } from "./list-members.js";

type PlacedMetadata = Omit<StoredNode, "options">;

export interface KeySearchOptions {
  /** Names the node's descendants, if it has no consolidated metadata of its own. */
  catalogue?: Catalogue;
  signal?: AbortSignal;
}

/** The keys of an array's whole grid. More than `mostKeys` is UNSUPPORTED. */
export async function chunkKeys(
  array: PlacedMetadata,
  options: { signal?: AbortSignal; mostKeys?: number },
): Promise<string[]> {
  const { shape, stored } = modelOf(array);
  if (shape.length === 0) return [stored.coreArray.keyAt([])];
  const objects = await planTrim(array, { kept: shape.map(() => 0), outer: shape }, options);
  const keys: string[] = [];
  for (const { key } of objects) {
    if (isTurnOver()) await giveTurn(options.signal);
    keys.push(key);
  }
  return keys;
}

/** The names of the files in which a node of this format may keep metadata. */
export function metadataFilesOf({ format }: NodeMetadata): string[] {
  return METADATA_FILES.filter((name) => (name === "zarr.json") === (format === 3));
}

async function keysOf(node: PlacedMetadata, options: KeySearchOptions): Promise<string[]> {
  const { location, metadata } = node;
  const { catalogue, signal } = options;
  const ownFiles = metadataFilesOf(metadata);
  if (metadata.kind === "array") return [...ownFiles, ...(await chunkKeys(node, { signal }))];
  const keysOfMember = async (name: string, member: PlacedMetadata): Promise<string[]> => {
    const keys = await keysOf(member, { catalogue: catalogue?.below([name]), signal });
    return keys.map((key) => `${name}/${key}`);
  };
  const members = await listMembers(location, { ...options, useFolderIndex: true });
  const below = await Promise.all(
    Array.from(members, ([name, member]) =>
      keysOfMember(name, { location: location.child(name), metadata: member }),
    ),
  );
  return [...ownFiles, ...below.flat()];
}

/** Every key that the node in the folder, and those below it, may have. */
export async function possibleKeys(
  location: Location,
  { catalogue, signal }: KeySearchOptions,
): Promise<string[]> {
  const metadata = await findNode(location, { signal, fresh: true });
  if (!metadata) return [];
  return keysOf({ location, metadata }, { catalogue: catalogue ?? catalogueOf(metadata), signal });
}
