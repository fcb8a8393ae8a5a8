// Keeps the writers of one store from undoing each other's work.
import type { RegionClaim } from "../stores/file-system/claim-names.js";
import { HeldClaim } from "../stores/file-system/claims.js";
import type { Store } from "../stores/store.js";
import { Lease } from "./lease.js";
import { withLocalLock } from "./local-locks.js";
import type { Location } from "./location.js";
import { Transaction } from "./transaction.js";

/**
 * How writers in other programs are kept out. Those on this thread always take turns.
 *
 * - `locks`: by the store's own locks, such as lock folders on disk or Web Locks.
 * - `conditional`: by conditional writes for single keys, and by leases for more.
 * - `memory`: not at all, since the store has nothing to do it with.
 */
export type Mechanism = "locks" | "conditional" | "memory";

/** What an operation passes down to the steps that it is made of. */
export interface WriteContext {
  signal?: AbortSignal;
  /** The transaction that the caller is in, on whose locks a new one also depends. */
  outer?: Transaction;
}

export interface TransactionOptions extends WriteContext {
  /**
   * What the lock on the key stands for.
   *
   * - `key`, the default: a change to that key. A conditional write is enough for it.
   * - `folder`: a change to many keys that belong together, which takes a lease if it must.
   * - `shared`: that nobody holds the lock for either of those meanwhile.
   */
  scope?: "key" | "folder" | "shared";
  /** For the shared lock of an array: where in it the work is. Only locks on disk can use this. */
  regionClaim?: RegionClaim;
}

type Work<T> = (transaction: Transaction) => Promise<T>;

class Coordinator {
  readonly mechanism: Mechanism;

  constructor(private readonly store: Store) {
    if (store.lock) this.mechanism = "locks";
    else this.mechanism = store.setIf ? "conditional" : "memory";
  }

  /** Takes the lock on a key, and runs `work` with the right to write. */
  run<T>(location: Location, name: string, options: TransactionOptions, work: Work<T>): Promise<T> {
    const { signal, outer, scope = "key" } = options;
    const shared = scope === "shared";
    return withLocalLock(location.lockId(name), { shared, signal }, () => {
      if (this.mechanism === "locks") {
        return this.#underStoreLock(location, name, options, work);
      }
      if (this.mechanism === "conditional" && scope === "folder") {
        return this.#underLease(location, options, work);
      }
      return work(new Transaction(outer ? [outer] : []));
    });
  }

  async #underStoreLock<T>(
    location: Location,
    name: string,
    { signal, outer, scope, regionClaim: region }: TransactionOptions,
    work: Work<T>,
  ): Promise<T> {
    let hasWorkFailed = false;
    const task = async (held?: unknown): Promise<T> => {
      const claim = held instanceof HeldClaim ? held.claim : undefined;
      try {
        return await work(new Transaction(outer ? [outer] : [], { claim }));
      } catch (error) {
        hasWorkFailed = true;
        throw error;
      }
    };
    try {
      const options =
        scope === "shared" ? { shared: true, signal, ...(region && { region }) } : { signal };
      return (await this.store.lock?.(location.prefix + name, task, options)) as T;
    } catch (cause) {
      throw hasWorkFailed ? cause : location.failure({ verb: "lock", name, signal }, cause);
    }
  }

  async #underLease<T>(
    location: Location,
    { signal, outer }: WriteContext,
    work: Work<T>,
  ): Promise<T> {
    const lease = new Lease(location, new Transaction([]), outer?.leaseOwner);
    await lease.acquire(signal);
    try {
      const proof = { checkLease: () => lease.check(), leaseOwner: lease.owner };
      return await work(new Transaction(outer ? [outer] : [], proof));
    } finally {
      await lease.release();
    }
  }
}

const coordinators = new WeakMap<object, Coordinator>();

function coordinatorOf({ store }: Location): Coordinator {
  const coordinator = coordinators.get(store) ?? new Coordinator(store);
  coordinators.set(store, coordinator);
  return coordinator;
}

export function mechanismOf(location: Location): Mechanism {
  return coordinatorOf(location).mechanism;
}

/** Takes the lock on the key `name`, and runs `work` with the right to write. */
export function inTransaction<T>(
  location: Location,
  name: string,
  options: TransactionOptions,
  work: Work<T>,
): Promise<T> {
  return coordinatorOf(location).run(location, name, options, work);
}

/** The key whose lock stands for a whole node, in either format. */
export const NODE_LOCK = "zarr.json";

/**
 * A transaction under a node's lock. That lock may be held while taking those of the groups above
 * it, but never the other way round.
 */
export function inNodeTransaction<T>(
  location: Location,
  options: TransactionOptions,
  work: Work<T>,
): Promise<T> {
  return inTransaction(location, NODE_LOCK, options, work);
}

/**
 * Takes the locks of several nodes, and runs `work` with a transaction for each, in the order
 * given. Every caller takes them in the same order, so no two wait for each other.
 */
export function inNodeTransactions<T>(
  locations: readonly Location[],
  options: TransactionOptions,
  work: (transactions: Transaction[]) => Promise<T>,
): Promise<T> {
  const pathOf = ({ segments }: Location): string => segments.join("/");
  // Descending, so that a node's lock comes before that of its group.
  const inOrder = [...locations.entries()].sort(([, a], [, b]) => (pathOf(a) < pathOf(b) ? 1 : -1));
  const transactions: Transaction[] = [];
  const lockFrom = async (position: number): Promise<T> => {
    // A free lock calls back at once, so without this thousands of them would overflow the stack.
    await Promise.resolve();
    if (position === inOrder.length) return work(transactions);
    const [index, location] = inOrder[position];
    return inNodeTransaction(location, options, (transaction) => {
      transactions[index] = transaction;
      return lockFrom(position + 1);
    });
  };
  return lockFrom(0);
}
