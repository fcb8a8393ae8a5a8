// All that a group holds: its members, nodes that are nobody's member, and files of other kinds.
import { hasCode, messageOf, show, unlessCode, ZarrError } from "../base/errors.js";
import { isMetadataKey } from "../base/metadata-files.js";
import { looksLikeChunkKey } from "../core/editing.js";
import { modelOf } from "../model/array-model.js";
import { COLLECTION_INDEX, isCollection } from "../model/ome/attributes.js";
import { TEMP_PREFIX } from "../ops/hierarchy/clearance.js";
import { declaredPaths } from "../ops/hierarchy/declared-members.js";
import {
  currentCatalogue,
  isConsolidated,
  type OpenNode,
  openDescendant,
} from "../ops/hierarchy/group.js";
import { membersOf } from "../ops/hierarchy/group-members.js";
import { COPY_RECORD, isBookkeeping, REMOVAL_MARK } from "../ops/hierarchy/marks.js";
import { withKeysAsStored } from "../ops/nested-keys.js";
import type { Location } from "../storage/location.js";
import type { StoredNode } from "../storage/node.js";
import type { UnreadableEntry } from "../stores/store.js";

export interface FoundNode {
  /** Below the group. Empty for the group itself. */
  path: string;
  node: OpenNode;
  /** Set if going from member to member does not lead to it. */
  isUnreached?: boolean;
  /** Set if it lies below a folder that is no group, and no consolidated metadata names it. */
  isDetached?: boolean;
  /** Whether it is a group below the first that has consolidated metadata of its own. */
  isConsolidated?: boolean;
}

export interface GroupContents {
  /** Each comes after the groups above it. */
  nodes: FoundNode[];
  /** The keys of the files that are neither metadata nor chunks, relative to the group. */
  sideFiles: string[];
  /** They say what is not among these, or may not be. */
  warnings: string[];
  /** The listing without its chunks, if the store gave one. It leads to the same contents. */
  keys: string[] | undefined;
}

type NodesByPath = Map<string, FoundNode>;

const MAIN_FILE = /(^|\/)(zarr\.json|\.zarray|\.zgroup)$/;
const OME_XML = `${COLLECTION_INDEX}/METADATA.ome.xml`;
const UNFINISHED_WORK = new Map([
  [COPY_RECORD, "copy"],
  [REMOVAL_MARK, "delete"],
]);
const WHY_UNREADABLE: Record<UnreadableEntry, string> = {
  loop: "a link that leads in a circle",
  dangling: "a link to nothing",
  special: "neither a file nor a folder",
};

/** The path of the folder that holds a key or a node. It is empty at the top. */
export function folderOf(path: string): string {
  return path.slice(0, Math.max(path.lastIndexOf("/"), 0));
}

export function joinPath(folder: string, name: string): string {
  return folder === "" ? name : `${folder}/${name}`;
}

/** The innermost node whose folder holds the key. */
function nodeAbove<Node>(key: string, nodes: Map<string, Node>): Node {
  let folder = folderOf(key);
  while (folder !== "" && !nodes.has(folder)) folder = folderOf(folder);
  return nodes.get(folder) as Node;
}

/** The key, as seen from the folder of a node above it. */
function keyWithin(nodePath: string, key: string): string {
  return nodePath === "" ? key : key.slice(nodePath.length + 1);
}

async function addWithMembers(nodes: NodesByPath, found: FoundNode, signal?: AbortSignal) {
  const { path, node } = found;
  nodes.set(path, found);
  if (node.metadata.kind === "array") return;
  for (const { name } of await membersOf(node, signal)) {
    const member = await openDescendant(node, name, { signal });
    await addWithMembers(nodes, { path: joinPath(path, name), node: member }, signal);
  }
}

/** Undefined, with a warning, where the store cannot say what it holds. */
async function listOrWarn(group: OpenNode, warnings: string[], signal?: AbortSignal) {
  const { location } = group;
  const unreadable = new Set<string>();
  const onUnreadable = (storeKey: string, kind: UnreadableEntry): void => {
    const key = storeKey.slice(location.prefix.length);
    unreadable.add(key);
    warnings.push(`${location.label(key)} is left out, as it is ${WHY_UNREADABLE[kind]}`);
  };
  let cause = "its store cannot list";
  try {
    const keys = await location.list({ signal, onUnreadable });
    if (keys) return keys.filter((key) => !unreadable.has(key));
  } catch (error) {
    // Consolidated metadata is there so that a group can be read without a listing.
    if (!hasCode(error, "STORE_FAILED") || !isConsolidated(group)) throw error;
    cause = messageOf(error);
  }
  const naming = isConsolidated(group)
    ? "consolidated metadata names"
    : "attributes or its server's folder indexes name";
  warnings.push(
    `only the nodes that its ${naming} are copied from ` +
      `${location.label()}, and no other files that it may hold: ${cause}`,
  );
  return undefined;
}

/**
 * Adds what the groups' attributes name and their members do not lead to, in a store that cannot
 * list. Returns the keys of the other files that those formats have.
 */
async function addDeclared(nodes: NodesByPath, warnings: string[], signal?: AbortSignal) {
  const sideFiles: string[] = [];
  // This also goes through the nodes that it adds.
  for (const { path: folder, node: group } of nodes.values()) {
    if (group.metadata.kind === "array") continue;
    const declared = await declaredPaths(group, signal);
    for (const name of declared?.required ?? []) {
      const path = joinPath(folder, name);
      if (nodes.has(path)) continue;
      const node = await unlessCode(openDescendant(group, name, { signal }), "NOT_FOUND");
      const isDetached = !nodes.has(folderOf(path));
      if (node) await addWithMembers(nodes, { path, node, isUnreached: true, isDetached }, signal);
      else warnings.push(`${group.location.label(name)} is named by its group, but is not there`);
    }
    const hasXml =
      isCollection(group.metadata.attrs) && (await group.location.get(OME_XML, { signal }));
    if (hasXml) sideFiles.push(joinPath(folder, OME_XML));
  }
  return sideFiles;
}

/** Whether the key is a marker, a lock, a half-written file or an intermediate array's chunk. */
function isLibrarysOwn(key: string): boolean {
  const folders = folderOf(key).split("/");
  const isIntermediate = folders.some((name) => name.startsWith(`${TEMP_PREFIX}-`));
  return isIntermediate || key.split("/").some(isBookkeeping);
}

/** The keys without this library's own, and without folders that it is still making or deleting. */
async function usersKeys(
  group: Location,
  keys: string[],
  { nodes, warnings, signal }: { nodes: NodesByPath; warnings: string[]; signal?: AbortSignal },
): Promise<string[]> {
  const unfinished: string[] = [];
  for (const key of keys) {
    const folder = folderOf(key);
    const work = UNFINISHED_WORK.get(keyWithin(folder, key));
    if (work === undefined || nodes.has(folder) || isLibrarysOwn(folder)) continue;
    // Where nothing can be deleted, finished work leaves an empty mark.
    if (!(await group.get(key, { signal }))?.bytes.length) continue;
    unfinished.push(`${folder}/`);
    warnings.push(`${group.label(folder)} is left out, as it holds an unfinished ${work}`);
  }
  const isLeftOut = (key: string): boolean =>
    key.endsWith("/") || isLibrarysOwn(key) || unfinished.some((folder) => key.startsWith(folder));
  return keys.filter((key) => !isLeftOut(key));
}

/** Adds the nodes at these paths that are not known yet. What does not open stays plain files. */
async function addUnreached(
  nodes: NodesByPath,
  paths: string[],
  { catalogued, signal }: { catalogued: Set<string>; signal?: AbortSignal },
): Promise<void> {
  const group = (nodes.get("") as FoundNode).node;
  // A path sorts before those below it.
  for (const path of [...new Set(paths)].sort()) {
    if (nodes.has(path)) continue;
    const above = nodeAbove(path, nodes);
    if (above.node.metadata.kind === "array") continue;
    const opening = openDescendant(group, path, { signal });
    const node = await unlessCode(opening, "INVALID_METADATA", "NOT_FOUND");
    if (!node) continue;
    const isMember = above.path === folderOf(path) && !above.isDetached;
    const isDetached = !isMember && !catalogued.has(path);
    nodes.set(path, { path, node, isUnreached: true, isDetached });
  }
}

/** Sorts the keys that are not the nodes' own into side files, and chunks that belong nowhere. */
function otherKeys(keys: string[], nodes: NodesByPath): { sideFiles: string[]; strays: string[] } {
  const sideFiles: string[] = [];
  const strays: string[] = [];
  for (const key of keys) {
    const { path, node } = nodeAbove(key, nodes);
    if (isMetadataKey(key) && folderOf(key) === path) continue;
    if (node.metadata.kind === "array") {
      const name = keyWithin(path, key);
      if (modelOf(node).stored.coreArray.chunkCoords(name)) continue;
      // In other chunks or another format, such a key could be read as one of the copy's.
      if (looksLikeChunkKey(name)) {
        strays.push(key);
        continue;
      }
    }
    if (/(^|[/\\])\.\.?([/\\]|$)/.test(key)) {
      throw new ZarrError("INVALID_VALUE", `the file ${show(key)} would leave the copy's folder`);
    }
    sideFiles.push(key);
  }
  return { sideFiles: sideFiles.sort(), strays: strays.sort() };
}

/** A v2 array that declares no separator may be read by keys that its metadata does not give. */
async function withoutNestedChunks(keys: string[], nodes: NodesByPath, signal?: AbortSignal) {
  const arrays = new Map<string, StoredNode>();
  const others: string[] = [];
  for (const key of keys) {
    const { path, node } = nodeAbove(key, nodes);
    const array = arrays.get(path) ?? (await withKeysAsStored(node, signal));
    arrays.set(path, array);
    if (!modelOf(array).stored.coreArray.chunkCoords(keyWithin(path, key))) others.push(key);
  }
  return others;
}

/** `knownKeys` are the `keys` of an earlier call, which spare this one the listing. */
export async function contentsOf(
  group: OpenNode,
  { signal, knownKeys }: { signal?: AbortSignal; knownKeys?: string[] },
): Promise<GroupContents> {
  const nodes: NodesByPath = new Map();
  const warnings: string[] = [];
  const listing = knownKeys ?? (await listOrWarn(group, warnings, signal));
  await addWithMembers(nodes, { path: "", node: group }, signal);
  const listed = listing ?? (await addDeclared(nodes, warnings, signal));
  const keys = await usersKeys(group.location, listed, { nodes, warnings, signal });
  const catalogued = new Set((await currentCatalogue(group, signal))?.paths());
  const nodeFolders = keys.filter((key) => MAIN_FILE.test(key)).map(folderOf);
  await addUnreached(nodes, [...catalogued, ...nodeFolders], { catalogued, signal });

  const consolidatedInV2 = new Set(keys.filter((key) => key.endsWith("/.zmetadata")).map(folderOf));
  for (const found of nodes.values()) {
    const { kind, consolidated, isConsolidatedCopy } = found.node.metadata;
    const hasOwn = consolidatedInV2.has(found.path) || (consolidated && !isConsolidatedCopy);
    found.isConsolidated = found.path !== "" && kind === "group" && Boolean(hasOwn);
  }

  const { sideFiles, strays: unplaced } = otherKeys(keys, nodes);
  const strays = await withoutNestedChunks(unplaced, nodes, signal);
  if (strays.length > 0) {
    const others = strays.length > 1 ? ` and ${strays.length - 1} more like it are` : " is";
    warnings.push(
      `${group.location.label(strays[0])}${others} left out: it is named like a chunk, ` +
        "but is none of its array's",
    );
  }
  const withoutChunks = listing && [...new Set([...keys.filter(isMetadataKey), ...sideFiles])];
  return { nodes: [...nodes.values()], sideFiles, warnings, keys: withoutChunks };
}
