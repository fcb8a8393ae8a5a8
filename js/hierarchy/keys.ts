// The keys of a node on a store that cannot list them.
import { formOf } from "../array/form.js";
import { planTrim } from "../array/trim.js";
import { loadCore } from "../engine/builds.js";
import type { Folder } from "../stores/folder.js";
import { type Catalogue, catalogueOf, listMembers, namesIn } from "./members.js";
import { findNode, METADATA_FILES, type Snapshot } from "./probe.js";

/** The consolidated metadata of a group above a node, and the node's place in it. */
export interface Known {
  catalogue: Catalogue;
  prefix: string;
}

/** The keys of an array's whole grid. More than `most` is UNSUPPORTED. */
export async function chunkKeys(
  folder: Folder,
  node: Snapshot,
  signal?: AbortSignal,
  most?: number,
): Promise<string[]> {
  const [core, form] = [await loadCore("write"), formOf(folder, node.info, undefined, false)];
  if (form.shape.length === 0) return ["c", "0"];
  const tasks = await planTrim(
    { core, folder, form, keepEmpty: false },
    form.shape.map(() => 0),
    form.shape,
    signal,
    most,
  );
  return Array.from(tasks, (task) => task.key);
}

/** `known` holds the paths of the top node's descendants. */
async function keysOf(
  folder: Folder,
  node: Snapshot,
  known: Catalogue | undefined,
  prefix: string,
  signal?: AbortSignal,
): Promise<string[]> {
  const own = node.info.format === 3 ? ["zarr.json"] : METADATA_FILES.slice(1);
  if (node.info.kind === "array") return [...own, ...(await chunkKeys(folder, node, signal))];
  const below = await Promise.all(
    (await listMembers(folder, known && namesIn(known, prefix), signal)).map(
      async ([name, member]) =>
        (await keysOf(folder.child(name), member, known, `${prefix}${name}/`, signal)).map(
          (key) => `${name}/${key}`,
        ),
    ),
  );
  return [...own, ...below.flat()];
}

/** Every key that the node in the folder, and those below it, may have. */
export async function possibleKeys(
  folder: Folder,
  signal?: AbortSignal,
  known?: Known,
): Promise<string[]> {
  const node = await findNode(folder, { signal, fresh: true });
  return node
    ? keysOf(folder, node, known?.catalogue ?? catalogueOf(node), known?.prefix ?? "", signal)
    : [];
}
