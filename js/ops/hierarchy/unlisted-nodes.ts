// Finds what there is to delete of a node in a store that cannot list.
//
// Only an array's metadata says which chunks it may have, and only a group's which members. Yet
// metadata has to go first, or a half-deleted array would open and read as fill values. So each
// node leaves what it knew in a removal mark, by which a repeated call goes on.
import { METADATA_FILES } from "../../base/metadata-files.js";
import { decodeUtf8Lossy, encodeUtf8 } from "../../base/text.js";
import type { Location } from "../../storage/location.js";
import { fileNamed, type NodeMetadata, parseMetadata } from "../../storage/node.js";
import { findNode } from "../../storage/probe.js";
import { catalogueOf } from "./catalogue.js";
import { chunkKeys, type KeySearchOptions, metadataFilesOf } from "./keys.js";
import { listMembers } from "./list-members.js";
import { type RemovalMark, readRemovalMark } from "./marks.js";

export interface UnlistedNode {
  /** Below the first node. It is empty, or ends with a slash. */
  folder: string;
  /** Every key that the node itself may have, relative to its folder. */
  keys: readonly string[];
  mark: RemovalMark;
}

function markOfArray({ mainFile, files }: NodeMetadata): RemovalMark {
  const text = decodeUtf8Lossy(fileNamed(files, mainFile) as Uint8Array);
  return { paths: [], chunks: true, array: { name: mainFile, text } };
}

function arrayInMark(location: Location, mark: RemovalMark | undefined): NodeMetadata | undefined {
  if (!mark?.array) return undefined;
  const { name, text } = mark.array;
  return parseMetadata([{ name, bytes: encodeUtf8(text) }], { location });
}

/** `stored` is the node's metadata, unless that has been deleted already. */
async function nodesFrom(
  location: Location,
  stored: NodeMetadata | undefined,
  { catalogue, signal }: KeySearchOptions,
): Promise<UnlistedNode[]> {
  const mark = await readRemovalMark(location, signal);
  if (!stored && !mark) return [];
  const ownFiles = stored ? metadataFilesOf(stored) : METADATA_FILES;
  const metadata = stored ?? arrayInMark(location, mark);
  if (metadata?.kind === "array") {
    const chunks = await chunkKeys({ location, metadata }, { signal });
    return [{ folder: "", keys: [...ownFiles, ...chunks], mark: markOfArray(metadata) }];
  }

  // Where the consolidated metadata has gone already, the mark stands in for it.
  const isListed = stored !== undefined && (catalogue !== undefined || !mark);
  const listed = isListed ? await listMembers(location, { catalogue, signal }) : undefined;
  const members = [...new Set([...(listed?.keys() ?? []), ...(mark?.members ?? [])])];
  const nodesOfMember = async (name: string): Promise<UnlistedNode[]> => {
    const member = location.child(name);
    const own = listed?.get(name) ?? (await findNode(member, { signal, fresh: true }));
    const nodes = await nodesFrom(member, own, { catalogue: catalogue?.below([name]), signal });
    return nodes.map((node) => ({ ...node, folder: `${name}/${node.folder}` }));
  };
  const below = await Promise.all(members.map(nodesOfMember));
  const group = { folder: "", keys: ownFiles, mark: { paths: [], chunks: false, members } };
  return [group, ...below.flat()];
}

/** The node in the folder and all below it, whole or half deleted. Groups come before members. */
export async function unlistedNodes(
  location: Location,
  { catalogue, signal }: KeySearchOptions,
): Promise<UnlistedNode[]> {
  const stored = await findNode(location, { signal, fresh: true });
  const options = { catalogue: catalogue ?? (stored && catalogueOf(stored)), signal };
  return nodesFrom(location, stored, options);
}
