// Finds what a group holds, by what is stored and not only by what its metadata says.
import {
  type ListOptions,
  type Store,
  type ZarrArray,
  ZarrError,
  type ZarrGroup,
} from "../../api/index.js";

/** The keys below a path, relative to it, or undefined if the store cannot list. */
export async function listKeysBelow(
  store: Store,
  path: string,
  options: ListOptions,
): Promise<string[] | undefined> {
  if (!store.list) return undefined;
  const prefix = path.endsWith("/") ? path : `${path}/`;
  const keys: string[] = [];
  try {
    for await (const key of await store.list(prefix, options)) keys.push(key.slice(prefix.length));
  } catch (error) {
    if (error instanceof ZarrError && error.code === "UNSUPPORTED") return undefined;
    throw error;
  }
  return keys;
}

/** The names of the folders that the keys lie in. */
export function topFolders(keys: string[]): string[] {
  return keys.filter((key) => key.includes("/")).map((key) => key.split("/")[0]);
}

/**
 * The members by name. Where the store can list, each is opened from its own metadata, since
 * consolidated metadata may be out of date.
 */
export async function openMembers(group: ZarrGroup): Promise<Map<string, ZarrArray | ZarrGroup>> {
  const keys = await listKeysBelow(group.store, group.path, { shallow: true, followLinks: true });
  const names = keys ? topFolders(keys) : (await group.members()).map(({ name }) => name);
  const members = new Map<string, ZarrArray | ZarrGroup>();
  for (const name of [...new Set(names)].sort()) {
    try {
      members.set(name, await group.open(name, { consolidated: !keys }));
    } catch (error) {
      const isPlainFolder = keys && error instanceof ZarrError && error.code === "NOT_FOUND";
      if (!isPlainFolder) throw error;
    }
  }
  return members;
}
