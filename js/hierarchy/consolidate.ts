// Consolidating a group for the first time, or afresh.
import { type Folder, splitPath } from "../stores/folder.js";
import { type Copies, updateCopies, withNodeLock } from "./edit.js";
import { type Catalogue, listMembers, namesIn } from "./members.js";
import { reread, type Snapshot } from "./probe.js";

async function descendants(
  group: Folder,
  prefix: string,
  known: Catalogue | undefined,
  signal?: AbortSignal,
): Promise<Copies["nodes"]> {
  let nodes: Copies["nodes"] = [];
  for (const [name, { files, info }] of await listMembers(
    group,
    known && namesIn(known, prefix),
    signal,
  )) {
    nodes.push([prefix + name, files]);
    if (info.kind === "group")
      nodes = nodes.concat(
        await descendants(group.child(name), `${prefix}${name}/`, known, signal),
      );
  }
  return nodes;
}

/** `paths` stand in for a listing where the store has none. Returns the group as it then is. */
export function consolidate(
  folder: Folder,
  snapshot: Snapshot,
  paths: readonly string[] | undefined,
  signal?: AbortSignal,
): Promise<Snapshot> {
  folder.checkWritable();
  const withParents = (path: string): string[] =>
    splitPath(path).map((_, at, all) => all.slice(0, at + 1).join("/"));
  const known: Catalogue | undefined =
    paths && new Map(paths.flatMap(withParents).map((path) => [path, []]));
  return withNodeLock(folder, signal, async () => {
    await reread(folder, snapshot, signal, false);
    await updateCopies(
      folder,
      snapshot.info.format,
      async () => ({ removed: [""], nodes: await descendants(folder, "", known, signal) }),
      true,
    );
    return reread(folder, snapshot);
  });
}
