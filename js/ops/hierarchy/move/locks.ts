// The locks of a move, in an order in which no other writer can wait for it while it waits too.
import { ZarrError } from "../../../base/errors.js";
import { sameItems } from "../../../base/shape.js";
import { inNodeTransactions, inTransaction } from "../../../storage/coordinator.js";
import type { Location } from "../../../storage/location.js";
import { Transaction } from "../../../storage/transaction.js";
import { APPEND_MARK } from "../append-mark.js";
import { COPY_RECORD } from "../marks.js";
import { nodeAt } from "../occupant.js";
import { settleAbove, settleDataset, settleIfMarked } from "../settle.js";
import { type Inventory, inventoryOf, nodeFoldersOf } from "./inventory.js";
import type { Move } from "./state.js";

/** How often a move starts again because others have changed its source meanwhile. */
const MOST_ATTEMPTS = 20;

/** The source, while nobody can write to it. */
export interface LockedSource {
  inventory: Inventory;
  /** It depends on all the locks. */
  transaction: Transaction;
}

interface SourceNodes {
  arrays: Location[];
  /** Each comes before those inside it. */
  groups: Location[];
}

/** Finds the nodes to lock. An append that was cut short is settled, as it cannot be moved. */
async function settledNodes({ source, signal }: Move, folders: string[]): Promise<SourceNodes> {
  const nodes: SourceNodes = { arrays: [], groups: [] };
  for (const folder of folders) {
    const location = source.child(folder);
    const { metadata } = await nodeAt(location, signal);
    if (metadata?.kind === "group") {
      await settleIfMarked(location, signal);
      nodes.groups.push(location);
      continue;
    }
    if (metadata?.isUndecided) await settleDataset(location.parent()?.location as Location, signal);
    else if (metadata && folder === "") await settleAbove({ location, metadata }, signal);
    nodes.arrays.push(location);
  }
  return nodes;
}

interface KeyLock {
  location: Location;
  name: string;
  scope: "key" | "folder";
}

async function withKeyLocks<T>(
  [first, ...others]: KeyLock[],
  { outer, signal }: { outer: Transaction; signal?: AbortSignal },
  work: (transaction: Transaction) => Promise<T>,
): Promise<T> {
  if (!first) return work(outer);
  // Yielding keeps the stack short, however many locks there are.
  await undefined;
  const { location, name, scope } = first;
  return inTransaction(location, name, { scope, outer, signal }, (transaction) =>
    withKeyLocks(others, { outer: transaction, signal }, work),
  );
}

export interface MoveLockOptions {
  outer: Transaction;
  /** False for a rename, which fails if the target holds anything, even a lock. */
  locksTarget: boolean;
}

/** Copies come first, then appends to datasets, then arrays, and then the groups above them. */
function withLocks<T>(
  { source, target, signal }: Move,
  { arrays, groups, outer, locksTarget }: SourceNodes & MoveLockOptions,
  work: (transaction: Transaction) => Promise<T>,
): Promise<T> {
  const targets = locksTarget ? [target] : [];
  const keyLocks = [
    ...[source, ...targets].map((location) => ({ location, name: COPY_RECORD, scope: "key" })),
    ...groups.map((location) => ({ location, name: APPEND_MARK, scope: "folder" })),
  ] as KeyLock[];
  return withKeyLocks(keyLocks, { outer, signal }, (held) => {
    const options = { outer: held, signal };
    return inNodeTransactions([...arrays, ...targets], { ...options, scope: "folder" }, (first) =>
      inNodeTransactions(groups, options, (second) =>
        work(Transaction.joining([held, ...first, ...second])),
      ),
    );
  });
}

/** Runs `work` while holding the lock of every node in the source. */
export async function withSourceLocked<T>(
  move: Move,
  options: MoveLockOptions,
  work: (locked: LockedSource) => Promise<T>,
): Promise<T> {
  const { source, signal } = move;
  const takeInventory = (): Promise<Inventory> =>
    inventoryOf(source, { followLinks: options.locksTarget, signal });
  for (let attempt = 0; attempt < MOST_ATTEMPTS; attempt++) {
    const folders = nodeFoldersOf(await takeInventory());
    const nodes = await settledNodes(move, folders);
    const outcome = await withLocks(move, { ...nodes, ...options }, async (transaction) => {
      const inventory = await takeInventory();
      const hasSameNodes = sameItems(nodeFoldersOf(inventory), folders);
      if (!hasSameNodes || (await nodeAt(source, signal)).metadata?.isUndecided) return undefined;
      return { result: await work({ inventory, transaction }) };
    });
    if (outcome) return outcome.result;
  }
  throw new ZarrError(
    "STORE_FAILED",
    `${source.label()} was changed by others ${MOST_ATTEMPTS} times in a row, and is not moved`,
  );
}
