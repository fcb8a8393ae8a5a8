// A group's members, from its consolidated metadata or by listing.

import { ZarrError } from "../base/errors.js";
import type { Files } from "../engine/core-types.js";
import { forEachInLanes } from "../engine/lanes.js";
import type { Folder } from "../stores/folder.js";
import { findNode, type Snapshot } from "./probe.js";

export interface Member {
  name: string;
  kind: "array" | "group";
}

/** The metadata files of a consolidated group's descendants, by path. */
export type Catalogue = Map<string, Files>;

const catalogues = new WeakMap<Snapshot, Catalogue>();

export function catalogueOf(group: Snapshot): Catalogue | undefined {
  let catalogue = catalogues.get(group);
  if (!catalogue && group.info.consolidated) {
    catalogue = new Map();
    for (const [path, file] of group.info.consolidated)
      catalogue.set(path, [...(catalogue.get(path) ?? []), file]);
    catalogues.set(group, catalogue);
  }
  return catalogue;
}

/** The paths directly below `prefix`, which is empty or ends with a slash. */
export function namesIn(catalogue: Catalogue, prefix: string): string[] {
  const below = [...catalogue.keys()]
    .filter((path) => path.startsWith(prefix))
    .map((path) => path.slice(prefix.length));
  return below.filter((name) => name !== "" && !name.includes("/"));
}

export function byName(members: Member[]): Member[] {
  return members.sort((a, b) => (a.name < b.name ? -1 : 1));
}

/** The names of the folders in a group, or undefined if the store cannot list. */
async function folderNames(group: Folder, signal?: AbortSignal): Promise<string[] | undefined> {
  const keys = await group.list({ shallow: true, signal });
  return (
    keys && [
      ...new Set(
        keys.filter((key) => key.indexOf("/") > 0).map((key) => key.slice(0, key.indexOf("/"))),
      ),
    ]
  );
}

/** Each member as the store has it now. `known` names stand in where the store cannot list. */
export async function listMembers(
  group: Folder,
  known: string[] | undefined,
  signal?: AbortSignal,
): Promise<[string, Snapshot][]> {
  const names = (await folderNames(group, signal)) ?? known;
  if (!names) {
    throw new ZarrError(
      "UNSUPPORTED",
      `cannot list ${group.label()}: its store has no listing and it has no consolidated metadata; open members by name, or pass their paths to consolidate`,
    );
  }
  const members: [string, Snapshot][] = [];
  await forEachInLanes(names, { signal }, async (name, lane) => {
    const node = await findNode(group.child(name), {
      consolidated: false,
      signal: lane,
      fresh: true,
    });
    if (node) members.push([name, node]);
  });
  return members;
}
