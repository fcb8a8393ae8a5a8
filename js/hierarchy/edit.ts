// Edits to a node's metadata, carried into every consolidated copy above it.

import { hasCode, show, withContext, ZarrError } from "../base/errors.js";
import { loadCore } from "../engine/builds.js";
import { now } from "../engine/changes.js";
import type { Files } from "../engine/core-types.js";
import { jsonText } from "../engine/json-text.js";
import { exclusive, modify } from "../engine/locks.js";
import type { Folder } from "../stores/folder.js";
import { findNode, reread, type Snapshot, toSnapshot } from "./probe.js";

/** The key whose lock stands for the whole node, in either format. */
export const NODE_LOCK = "zarr.json";

/** A node's lock may be held while taking those of the groups above it, but never the other way round. */
export function withNodeLock<T>(
  folder: Folder,
  signal: AbortSignal | undefined,
  task: () => Promise<T>,
): Promise<T> {
  return exclusive(folder, NODE_LOCK, signal, task);
}

type Edit = { shape: readonly number[] } | { attrs: object; removed: string[] };

function withFile(files: Files, name: string, bytes: Uint8Array | undefined): Files {
  const others = files.filter(([other]) => other !== name);
  return bytes ? [...others, [name, bytes]] : others;
}

/** The node as the edit would leave it. */
export async function previewEdit(
  { files }: Pick<Snapshot, "files">,
  edit: Edit,
): Promise<Snapshot> {
  const text = jsonText(
    "shape" in edit ? { shape: edit.shape ?? null } : edit,
    "shape" in edit ? "the shape" : "an attribute",
  );
  const edited: Files = (await loadCore("write")).call((wasm) => wasm.editNode(files, text));
  return toSnapshot(undefined, edited, -1) as Snapshot;
}

/** Stores an edit in the node's own files, and gives them. The caller holds the node's lock. */
export async function editOwnFiles(
  folder: Folder,
  snapshot: Snapshot,
  edit: Edit,
  signal?: AbortSignal,
): Promise<Files> {
  const { format, file } = snapshot.info;
  const name = format === 2 && "attrs" in edit ? ".zattrs" : file;
  let { files } = snapshot;
  await modify(folder, name, signal, async (bytes) => {
    if (!bytes && name === file)
      throw new ZarrError("NOT_FOUND", `${folder.label(file)} has been deleted`);
    const edited = await previewEdit({ files: withFile(files, name, bytes) }, edit);
    const changed = edited.files.find(([other]) => other === name)?.[1];
    files = withFile(files, name, changed);
    return changed;
  });
  return files;
}

/** Stores an edit, also in the copies above. The caller holds the node's lock, and `snapshot` was read under it. */
export async function editNode(
  folder: Folder,
  snapshot: Snapshot,
  edit: Edit,
  signal?: AbortSignal,
): Promise<Snapshot> {
  const { format, kind } = snapshot.info;
  let files = await editOwnFiles(folder, snapshot, edit, signal);
  // From here on an abort would only leave copies stale, so it is not heeded.
  if (format === 2 && kind === "group")
    files = withFile(
      files,
      ".zmetadata",
      await updateCopies(folder, 2, async () => ({ removed: [], nodes: [] })),
    );
  await announce(folder, format).catch((error) => {
    throw withContext(
      `${folder.label()} was changed, but not its consolidated copy; do not repeat an append, but call consolidate`,
      error,
    );
  });
  return toSnapshot(folder, files, now()) as Snapshot;
}

export function updateAttributes(
  folder: Folder,
  snapshot: Snapshot,
  patch: Record<string, unknown>,
  signal?: AbortSignal,
): Promise<Snapshot> {
  if (typeof patch !== "object" || patch === null)
    throw new ZarrError("INVALID_VALUE", `attributes must be an object, not ${show(patch)}`);
  const edit = {
    attrs: patch,
    removed: Object.keys(patch).filter((name) => patch[name] === undefined),
  };
  folder.checkWritable();
  return withNodeLock(folder, signal, async () =>
    editNode(folder, await reread(folder, snapshot, signal, false), edit, signal),
  );
}

function holdsCopies(files: Files): boolean {
  try {
    return toSnapshot(undefined, files, -1)?.info.consolidated !== undefined;
  } catch (error) {
    if (hasCode(error, "INVALID_METADATA")) return false;
    throw error;
  }
}

/** Changes to consolidated metadata: paths to drop with all below them, and nodes to copy in. */
export interface Copies {
  removed: string[];
  nodes: [path: string, files: Files][];
}

/**
 * Rewrites a group's consolidated metadata, if it has any or `create` is set, and returns the file that
 * holds it. The caller holds the group's lock. `changes` runs after the file has been read, so that what
 * it reads is at least as new as what it replaces.
 */
export async function updateCopies(
  group: Folder,
  format: 2 | 3,
  changes: () => Promise<Copies>,
  create = false,
): Promise<Uint8Array | undefined> {
  const core = await loadCore("write");
  const name = format === 2 ? ".zmetadata" : "zarr.json";
  let stored: Uint8Array | undefined;
  await modify(group, name, undefined, async (bytes) => {
    if (!bytes && !create) return undefined;
    const own =
      format === 2
        ? await findNode(group, { zarrFormat: 2, only: "group", consolidated: false, fresh: true })
        : undefined;
    // A .zmetadata that cannot be read misleads nobody, and is replaced only on request.
    const hasCopies = holdsCopies(withFile(own?.files ?? [], name, bytes));
    if (!create && !hasCopies) return undefined;
    const files = withFile(own?.files ?? [], name, format === 3 || hasCopies ? bytes : undefined);
    const { removed, nodes } = await changes();
    [, stored] = core.call((wasm) => wasm.consolidate(files, JSON.stringify(removed), nodes));
    return stored;
  });
  return stored;
}

/**
 * Brings the copies of a node up to date in each group above it, beyond the store's root too, since an
 * array is often opened by its own path. `replaced` also drops the copies of all that was below it, and
 * `below` are its new descendants.
 */
export async function announce(
  folder: Folder,
  format: 2 | 3,
  replaced = false,
  below: Copies["nodes"] = [],
): Promise<void> {
  let path = "";
  for (
    let [inner, above] = [folder, folder.parent()];
    above;
    [inner, above] = [above[0], above[0].parent()]
  ) {
    const [group, name] = above;
    path = path ? `${name}/${path}` : name;
    const outside = inner.segments.length === 0;
    const finding = findNode(group, {
      zarrFormat: format,
      only: "group",
      consolidated: outside,
      fresh: true,
    });
    // What lies outside the store may be unreadable, or not Zarr's at all, and is not locked without need.
    const info = (await (outside ? finding.catch(() => undefined) : finding))?.info;
    if (outside && info?.kind !== "group") return;
    if (info?.kind !== "group" || (outside && !info.consolidated)) continue;
    const changes = async (): Promise<Copies> => {
      const node = await findNode(folder, { zarrFormat: format, consolidated: false, fresh: true });
      const members: Copies["nodes"] = below.map(([name, files]) => [`${path}/${name}`, files]);
      return {
        removed: replaced || !node ? [path] : [],
        nodes: node ? [[path, node.files], ...members] : [],
      };
    };
    await withNodeLock(group, undefined, () => updateCopies(group, format, changes));
  }
}
