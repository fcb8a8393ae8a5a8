// Opens a node even if a crash has left it halfway through being replaced or appended to.
import { readAppendMark } from "../ops/hierarchy/append-mark.js";
import type { OpenNode } from "../ops/hierarchy/group.js";
import type { Location } from "../storage/location.js";
import { loadWriting } from "./lazy.js";
import type { RecoveryOptions } from "./swap-recovery.js";

/** A page has no disk, and so never downloads this. */
const loadSwapRecovery = () => import("./swap-recovery.js");

/** Waits for a swap on disk that moves the location, or recovers from one that was cut short. */
export async function settleSwap(location: Location, signal?: AbortSignal): Promise<void> {
  const path = location.pathOnDisk;
  if (path !== undefined) await (await loadSwapRecovery()).settleSwapAt(path, signal);
}

/** Runs `open`. On disk, it also settles any swap that hides the node or one of its members. */
export async function recovering<T>(
  location: Location,
  options: RecoveryOptions<T>,
  open: () => Promise<T>,
): Promise<T> {
  const path = location.pathOnDisk;
  if (path === undefined) return open();
  return (await loadSwapRecovery()).openDespiteSwaps(path, options, open);
}

/**
 * Completes an append to a dataset that committed, but was interrupted before it had written over
 * the variables that lack the dimension. Looking for one costs a request, so that is done only in
 * stores that have locks, which are local.
 */
export async function completeAppend(
  group: Location | undefined,
  signal: AbortSignal | undefined,
): Promise<void> {
  if (!group?.store.lock) return;
  const mark = await readAppendMark(group, signal);
  if (typeof mark !== "object" || !mark.staged) return;
  await (await loadWriting()).completeForReader(group, signal);
}

/** `recovering` and `completeAppend`, for a node of either kind. */
export async function recoveringNode(
  location: Location,
  signal: AbortSignal | undefined,
  open: () => Promise<OpenNode>,
): Promise<OpenNode> {
  const isGroup = ({ metadata }: OpenNode): boolean => metadata.kind === "group";
  const node = await recovering(location, { signal, isGroup }, open);
  const { isUndecided, isConsolidatedCopy } = node.metadata;
  if (isGroup(node)) await completeAppend(location, signal);
  else if (isUndecided || isConsolidatedCopy) {
    await completeAppend(location.parent()?.location, signal);
  }
  return node;
}
