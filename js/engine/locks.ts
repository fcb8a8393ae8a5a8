// Changing a key without losing another writer's change.

import { backOff } from "../base/abort.js";
import { ZarrError } from "../base/errors.js";
import type { Folder } from "../stores/folder.js";
import { localLock } from "./gate.js";

const MOST_CONFLICTS = 100;

/** Runs `task` under the key's lock: within this program, and beyond it where the store can. */
export function exclusive<T>(
  folder: Folder,
  name: string,
  signal: AbortSignal | undefined,
  task: () => Promise<T>,
): Promise<T> {
  return localLock(folder.id(name), false, signal, () => folder.lock(name, { signal }, task));
}

/** New bytes, null to remove the key, or undefined to leave it. */
export type Change = Uint8Array | null | undefined;

/**
 * Reads a key, and stores what `change` makes of it. Where the store has conditional writes, a conflict
 * starts it again. Elsewhere the caller must hold the key's lock.
 */
export async function modify(
  folder: Folder,
  name: string,
  signal: AbortSignal | undefined,
  change: (bytes: Uint8Array | undefined) => Change | Promise<Change>,
): Promise<void> {
  for (let attempt = 0; attempt < MOST_CONFLICTS; attempt++) {
    const before = await folder.get(name, { signal, fresh: true });
    const after = await change(before?.bytes);
    if (after === undefined || (after === null && !before)) return;
    if (await folder.replace(name, before, after, signal)) return;
    await backOff(attempt, { firstMs: 5, mostMs: 500, signal });
  }
  throw new ZarrError(
    "STORE_FAILED",
    `${folder.label(name)} was changed by others ${MOST_CONFLICTS} times in a row; write in fewer places at once`,
  );
}
