// Chooses members of a group that need not be a dataset.
import { openGroup, type Store, type ZarrArray, ZarrError, type ZarrGroup } from "../api/index.js";

const OWN_METADATA = ["zarr.json", ".zgroup", ".zattrs"];

/** The path of something below a node. With an empty `relativePath`, it ends in a slash. */
export function pathBelow(nodePath: string, relativePath: string): string {
  return `${nodePath.replace(/\/$/, "")}/${relativePath}`;
}

/** Whether xarray takes the array for a variable, which it does if every axis has a name. */
export function isVariable(array: ZarrArray): boolean {
  if (array.shape.length === 0) return array.zarrFormat === 3 || array.dimensionNames !== null;
  return array.dimensionNames?.every((name) => name !== null) ?? false;
}

/** Whether each path is that of a variable right inside the group. It throws if one is absent. */
export async function areVariables(group: ZarrGroup, paths: string[]): Promise<boolean> {
  const members = await Promise.all(paths.map((path) => group.open(path)));
  const areAllNamed = members.every((member) => member.kind === "array" && isVariable(member));
  return areAllNamed && !paths.some((path) => path.includes("/"));
}

/** The group as if it held only the arrays and groups at these paths. It can only be read. */
export async function withOnlyMembers(group: ZarrGroup, paths: string[]): Promise<ZarrGroup> {
  const { store, path } = group;
  if (!store.list) throw new ZarrError("UNSUPPORTED", "choosing members needs a store that lists");
  // An open member has its path as the keys spell it, also if it was given as `./a` or `a//b`.
  const members = await Promise.all(paths.map((own) => group.open(own, { consolidated: false })));
  const chosenFolders = members.map((member) => pathBelow(member.path, ""));
  const isShown = (key: string): boolean => {
    const folder = key.slice(0, key.lastIndexOf("/") + 1);
    const name = key.slice(folder.length);
    const mayLeadOn = name === "" || OWN_METADATA.includes(name);
    return chosenFolders.some(
      (chosen) => key.startsWith(chosen) || (mayLeadOn && chosen.startsWith(folder)),
    );
  };
  const filtered: Store = {
    get: (key, options) => (isShown(key) ? store.get(key, options) : undefined),
    locate: store.locate?.bind(store),
    async *list(prefix, options) {
      for await (const key of (await store.list?.(prefix, options)) ?? []) {
        if (isShown(key)) yield key;
      }
    },
  };
  if (store.getRange) {
    filtered.getRange = (key, range, options) =>
      isShown(key) ? store.getRange?.(key, range, options) : undefined;
  }
  return openGroup(filtered, { path, consolidated: false });
}
