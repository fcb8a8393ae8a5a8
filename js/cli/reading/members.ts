// Finds what a group holds, by what is stored and not only by what its metadata says.
import {
  type ListOptions,
  type Store,
  type ZarrArray,
  ZarrError,
  type ZarrGroup,
} from "../../api/index.js";
import { pathBelow } from "../../sources/members.js";

type Node = ZarrArray | ZarrGroup;

/** The library's locks, and its unfinished replacements. */
const LIBRARY_FOLDER = /^\.(.*\.)?zarr-wasm[.-]/;

/** The keys below a path, relative to it, or undefined if the store cannot list. */
export async function listKeysBelow(
  store: Store,
  path: string,
  options: ListOptions,
): Promise<string[] | undefined> {
  if (!store.list) return undefined;
  const prefix = pathBelow(path, "");
  const keys: string[] = [];
  try {
    for await (const key of await store.list(prefix, options)) keys.push(key.slice(prefix.length));
  } catch (error) {
    if (error instanceof ZarrError && error.code === "UNSUPPORTED") return undefined;
    throw error;
  }
  return keys;
}

/**
 * The folders right inside a folder of the group, without the library's own. Paths are relative to
 * the group, so `""` is its top. Undefined if the store cannot list.
 */
export async function listFolders(group: ZarrGroup, folder: string): Promise<string[] | undefined> {
  const prefix = folder === "" ? "" : `${folder}/`;
  const options = { shallow: true, followLinks: true };
  const keys = await listKeysBelow(group.store, pathBelow(group.path, prefix), options);
  if (!keys) return undefined;
  const names = keys.filter((key) => key.includes("/")).map((key) => key.split("/")[0]);
  return [...new Set(names)]
    .filter((name) => !LIBRARY_FOLDER.test(name))
    .map((name) => prefix + name);
}

/** What an array is called in its group, or else its folder. */
export function nameOf({ path, store }: ZarrArray): string {
  return path.split("/").at(-1) || store.parent?.()?.[1] || "data";
}

/** The node at a path, or undefined if there is only a folder. */
export async function openIfNode(group: ZarrGroup, path: string): Promise<Node | undefined> {
  try {
    return await group.open(path, { consolidated: false });
  } catch (error) {
    if (error instanceof ZarrError && error.code === "NOT_FOUND") return undefined;
    throw error;
  }
}

/** The nodes in a folder of the group, by their paths. There are none if the store cannot list. */
async function listNodes(group: ZarrGroup, folder: string): Promise<[string, Node][]> {
  const nodes: [string, Node][] = [];
  for (const path of (await listFolders(group, folder)) ?? []) {
    const node = await openIfNode(group, path);
    if (node) nodes.push([path, node]);
    else nodes.push(...(await listNodes(group, path)));
  }
  return nodes;
}

/**
 * The members by path, with those below folders that are no groups. Where the store can list, each
 * is opened from its own metadata, since consolidated metadata may be out of date.
 */
export async function openMembers(group: ZarrGroup): Promise<Map<string, Node>> {
  const members = new Map(await listNodes(group, ""));
  if (members.size > 0) return members;
  for (const { name } of await group.members()) members.set(name, await group.open(name));
  return members;
}
