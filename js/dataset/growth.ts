// Lengthens all of a stored dataset's variables as one step.
//
// The values are written beyond the shapes first. The shapes then change one by one, and the consolidated
// metadata last, which is the moment that readers see. Meanwhile a mark holds the old length, so that an
// append that was cut short is taken back by the next one rather than counted.

import { hasCode, show, withContext, ZarrError } from "../base/errors.js";
import { withLease } from "../engine/lease.js";
import { exclusive } from "../engine/locks.js";
import {
  announce,
  type Copies,
  editOwnFiles,
  updateCopies,
  withNodeLock,
} from "../hierarchy/edit.js";
import type { ZarrGroup } from "../hierarchy/group.js";
import type { Folder } from "../stores/folder.js";
import { dimsOf, sizesOf } from "./column.js";
import type { SaveOptions } from "./save.js";
import { openStored, type Stored } from "./stored.js";

const MARK = ".zarr-wasm.append";

/** Sets the dimension's length in each array that has it, and gives their new metadata. */
async function setLength(
  { arrays, columns }: Stored,
  dim: string,
  length: number,
): Promise<Copies["nodes"]> {
  const nodes: Copies["nodes"] = [];
  for (const [name, column] of columns) {
    const { handle, shape: old } = arrays.get(name) ?? {};
    if (!handle || !old || !dimsOf(column).includes(dim)) continue;
    const shape = dimsOf(column).map((own, axis) => (own === dim ? length : old[axis]));
    nodes.push([
      name,
      await withNodeLock(handle.folder, undefined, () =>
        editOwnFiles(handle.folder, handle.snapshot, { shape }),
      ),
    ]);
  }
  return nodes;
}

/** Says whether it changed anything. */
async function takeBack(folder: Folder, stored: Stored, signal?: AbortSignal): Promise<boolean> {
  const mark = await folder.get(MARK, { signal, fresh: true });
  if (!mark?.bytes.length) return false;
  const { dim, length } = JSON.parse(new TextDecoder().decode(mark.bytes));
  const [name, column] = [...stored.columns].find(([, own]) => dimsOf(own).includes(dim)) ?? [];
  if (
    !name ||
    !column ||
    (await stored.group.openArray(name)).shape[dimsOf(column).indexOf(dim)] !== length
  )
    return false;
  await setLength(stored, dim, length);
  return true;
}

/** `fill` writes from the length that it is given on, and returns the new one. Appends take turns. */
export function withGrowth(
  folder: Folder,
  dim: string,
  options: SaveOptions,
  fill: (stored: Stored, length: number) => Promise<number>,
): Promise<ZarrGroup> {
  const { signal } = options;
  const grow = async (held: Folder): Promise<ZarrGroup> => {
    let stored = await openStored(folder, options);
    if (await takeBack(folder, stored, signal)) stored = await openStored(folder, options);
    const [{ group }, length] = [stored, sizesOf(stored.columns, "INVALID_METADATA").get(dim)];
    if (length === undefined)
      throw new ZarrError(
        "INVALID_VALUE",
        `the stored dataset has no dimension ${show(dim)} to append along`,
      );
    const grown = await fill(stored, length);
    const { copied, info } = group.handle.snapshot;
    if (!info.consolidated && !copied) await group.consolidate({ signal });
    await held.put(MARK, new TextEncoder().encode(JSON.stringify({ dim, length })), signal);
    const nodes = await setLength(stored, dim, grown);
    await withNodeLock(folder, undefined, () =>
      updateCopies(held, info.format, async () => ({ removed: [], nodes })),
    );
    // The append has landed, and must not be reported as failed and then repeated. A mark that stays is harmless.
    await folder.put(MARK, folder.store.delete ? null : new Uint8Array()).catch(() => {});
    await group.refresh().catch((error) => hasCode(error, "STORE_FAILED") || Promise.reject(error));
    await announce(folder, info.format, false, nodes).catch((error) => {
      throw withContext(
        `${folder.label()} was appended to, but not its copy in the group above; do not repeat it, but call consolidate`,
        error,
      );
    });
    return group;
  };
  folder.checkWritable();
  return exclusive(folder, MARK, signal, () =>
    folder.store.setIf && !folder.store.lock ? withLease(folder, signal, grow) : grow(folder),
  );
}
