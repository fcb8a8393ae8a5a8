// Files and folders below a location, as lists of relative paths. A folder's ends with a slash.

import { isMetadataKey } from "../../base/metadata-files.js";
import type { Location } from "../../storage/location.js";
import { stoppingAtLinks } from "../../stores/file-system/on-disk.js";

export function withoutSlash(path: string): string {
  return path.endsWith("/") ? path.slice(0, -1) : path;
}

/** The folders on the way to a path, from the top down, without their slashes. */
export function foldersAbove(path: string): string[] {
  const segments = withoutSlash(path).split("/");
  return segments.slice(1).map((_, depth) => segments.slice(0, depth + 1).join("/"));
}

/** The name in the top folder that a key lies at or below: `a/` for `a/b/0`, and `0` for `0`. */
export function topNameOf(key: string): string {
  return key.slice(0, key.indexOf("/") + 1) || key;
}

/** The subfolders in which these keys include metadata, without their slashes. */
export function descendantFolders(keys: string[]): Set<string> {
  const metadataKeys = keys.filter((key) => key.includes("/") && isMetadataKey(key));
  return new Set(metadataKeys.map((key) => key.slice(0, key.lastIndexOf("/"))));
}

/** The keys in batches of the same depth, with the deepest first. */
export function deepestFirst(keys: string[]): string[][] {
  const keysByDepth: string[][] = [];
  for (const key of keys) {
    const depth = key.split("/").length;
    keysByDepth[depth] ??= [];
    keysByDepth[depth].push(key);
  }
  return keysByDepth.filter((batch) => batch !== undefined).reverse();
}

/** Gives a function that says whether a path is one of these, or lies in one of them. */
export function coveredBy(paths: Iterable<string>): (path: string) => boolean {
  const covering = new Set(Array.from(paths, withoutSlash));
  return (path) =>
    covering.has(withoutSlash(path)) || foldersAbove(path).some((folder) => covering.has(folder));
}

/** What lies directly in the folder, or undefined if the store cannot list. Links are folders. */
export async function namesIn(
  location: Location,
  signal?: AbortSignal,
): Promise<string[] | undefined> {
  const keys = await location.list({ shallow: true, followLinks: false, signal });
  // A store may list deeper than it was asked to.
  const names = keys?.map(topNameOf);
  return names && [...new Set(names)].filter((name) => !["", "/", "./"].includes(name));
}

/** The keys that a reader finds at or below one of `namesIn`, through links too. */
export async function keysBehind(
  location: Location,
  name: string,
  signal?: AbortSignal,
): Promise<string[]> {
  if (!name.endsWith("/")) return [name];
  const below = (await location.child(name).list({ signal })) ?? [];
  return below.map((key) => name + key);
}

/** The keys to delete so that these paths are gone. Of a link that is only the link itself. */
export async function keysAt(
  location: Location,
  paths: string[],
  signal?: AbortSignal,
): Promise<string[]> {
  if (paths.length === 0) return [];
  const options = { followLinks: false, signal };
  const folder = location.pathOnDisk;
  if (folder === undefined) {
    const isCovered = coveredBy(paths);
    // The store may wrap a folder on disk. A key that stands where a folder should is then a link.
    const passed = new Set(paths.flatMap(foldersAbove));
    const keys = (await location.list(options)) ?? [];
    return keys.filter((key) => isCovered(key) || passed.has(key));
  }
  // On disk it is not worth walking the rest, which may be large and not Zarr's.
  const keys: string[] = [];
  for (const path of await stoppingAtLinks(folder, paths)) {
    const below = path.endsWith("/") ? ((await location.child(path).list(options)) ?? []) : [""];
    for (const key of below) keys.push(path + key);
  }
  return keys;
}
