// Removes what is stored outside a shape.
import { forEachConcurrent } from "../base/concurrent.js";
import { ZarrError } from "../base/errors.js";
import { giveTurn, isTurnOver } from "../base/turns.js";
import type { TrimShapes } from "../core/core-array.js";
import { Cover, type ObjectPlan } from "../core/packed.js";
import { modelOf } from "../model/array-model.js";
import { inTransaction } from "../storage/coordinator.js";
import type { StoredNode } from "../storage/node.js";
import type { Transaction } from "../storage/transaction.js";
import { ObjectWriter } from "./object-writer.js";

/** Up to this many keys are simply tried. Beyond it, listing what is stored is likely cheaper. */
const FEW_KEYS = 64;
/** The most that are tried on a store that cannot list. */
const MOST_KEYS = 1_000_000;

/**
 * Finds the objects that may hold cells to clear, before anything changes. Each plan has the
 * projections that stay, so one without any is to be deleted.
 */
export async function planTrim(
  node: Omit<StoredNode, "options">,
  shapes: TrimShapes,
  { signal, mostKeys = MOST_KEYS }: { signal?: AbortSignal; mostKeys?: number },
): Promise<Iterable<ObjectPlan>> {
  const { coreArray } = modelOf(node).stored;
  const candidates = coreArray.trimCandidates(shapes);
  const listed = candidates.count > FEW_KEYS ? await node.location.list({ signal }) : undefined;
  if (!listed && candidates.count > mostKeys) {
    throw new ZarrError(
      "UNSUPPORTED",
      `cannot clear cells of ${node.location.label()}: its store cannot list keys, and ` +
        `${candidates.count} would have to be tried; a resize can skip this with { clear: false }`,
    );
  }
  // A long listing is filtered here and not in the generator, which could not pause for timers.
  const affected: string[] = [];
  for (const key of listed ?? []) {
    if (isTurnOver()) await giveTurn(signal);
    if (coreArray.planTrim(shapes, key)) affected.push(key);
  }
  function* plans(): Iterable<ObjectPlan> {
    for (let index = 0; index < (listed ? affected.length : candidates.count); index++) {
      const object = coreArray.planTrim(shapes, affected[index] ?? candidates.keyAt(index));
      if (object) yield object;
    }
  }
  return plans();
}

export interface TrimOptions {
  outer: Transaction;
  signal?: AbortSignal;
  /** Encodes everything and stores nothing. */
  isRehearsal?: boolean;
}

/** Clears the cells that `planTrim` has found, and deletes the objects of which nothing stays. */
export function trim(
  node: StoredNode,
  objects: Iterable<ObjectPlan>,
  options: TrimOptions,
): Promise<void> {
  const { location } = node;
  const { outer, isRehearsal } = options;
  const writer = new ObjectWriter(node, { replacesFrom: Cover.whole, objectCount: Infinity });
  const trimObject = (object: ObjectPlan, signal: AbortSignal): Promise<void> =>
    inTransaction(location, object.key, { outer, signal }, (transaction) => {
      const keepsNothing = object.projections.length === 0;
      if (keepsNothing && location.canDelete && !isRehearsal) {
        return transaction.delete(location, object.key, { signal });
      }
      return transaction.modify(location, object.key, { signal }, async (before) => {
        const change = await writer.trimmed(object, before, signal);
        return isRehearsal ? undefined : change;
      });
    });

  return forEachConcurrent(objects, { signal: options.signal }, (object, signal) => {
    const bytes = object.projections.length > 0 ? writer.model.footprint.modifying : 0;
    return writer.budget.reserve(bytes, signal, () =>
      writer.withKeyInErrors(object, signal, () => trimObject(object, signal)),
    );
  });
}
