// Writing a value to a selection.
import { forEachConcurrent, type Progress, progressCounter } from "../base/concurrent.js";
import { ZarrError } from "../base/errors.js";
import { product, sameItems } from "../base/shape.js";
import { giveTurn, isTurnOver } from "../base/turns.js";
import { Cover } from "../core/packed.js";
import { SelectionPlan } from "../core/selection-plan.js";
import type { CoreSelection } from "../core/types.js";
import { elementLayoutOf, type Fields, modelOf, objectShapeOf } from "../model/array-model.js";
import { toCoreSelection } from "../model/selection.js";
import { type Elements, type EncodedValue, encodeValueInTurns, fitValue } from "../model/value.js";
import { mechanismOf } from "../storage/coordinator.js";
import { mayBeOutdated } from "../storage/freshness.js";
import type { StoredNode } from "../storage/node.js";
import type { Transaction } from "../storage/transaction.js";
import type { RegionClaim } from "../stores/file-system/claim-names.js";
import { rereadArray } from "./current-array.js";
import { decided, inArrayTransaction } from "./hierarchy/settle.js";
import { withKeysAsStored } from "./nested-keys.js";
import { checkArrayWritable, ObjectWriter } from "./object-writer.js";

/** The options of `set`. */
export interface SetOptions {
  /** Writes only these fields of records, and leaves the others as they are. */
  fields?: Fields;
  /**
   * Fails with `UNSAFE_WRITE`, before anything is written, if the selection covers only part of a
   * chunk or shard. Programs that write separate, whole chunks or shards need no locks between
   * them.
   */
  aligned?: boolean;
  signal?: AbortSignal;
  /** Is called as the write advances. It counts chunks, or shards if the array has them. */
  onProgress?: (progress: Progress) => void;
}

export interface WriteRequest {
  selection: CoreSelection;
  /** The shape that the selection was made from. */
  shape: number[];
  value: EncodedValue;
  /**
   * Whether a lock keeps others from appending. An edge chunk then holds nothing beyond the array's
   * shape, and need not be read if all the rest of it is overwritten.
   */
  isShapeHeld: boolean;
  transaction: Transaction;
}

async function checkAligned(
  { node, model, layout }: ObjectWriter,
  plan: SelectionPlan,
  signal: AbortSignal | undefined,
): Promise<void> {
  for (const { key, cover } of plan) {
    if (isTurnOver()) await giveTurn(signal);
    if (cover !== Cover.partial && layout.hasAllFields) continue;
    throw new ZarrError(
      "UNSAFE_WRITE",
      `the write covers only part of ${node.location.label(key)}; write all fields of whole ` +
        `${model.shards ? "shards" : "chunks"}, as partition gives them, or drop aligned`,
    );
  }
  plan.close();
}

/** Encodes every object and stores none, so that a codec refuses a value before any is stored. */
async function rehearse(
  writer: ObjectWriter,
  plan: SelectionPlan,
  elements: Elements,
  options: { signal?: AbortSignal },
): Promise<void> {
  const { location } = writer.node;
  await forEachConcurrent(plan, { signal: options.signal }, (object, signal) =>
    writer.budget.reserve(writer.budgetedBytes([object], elements), signal, async () => {
      const before = writer.mustRead(object)
        ? await location.get(object.key, { signal })
        : undefined;
      await writer.withKeyInErrors(object, signal, () =>
        writer.withValues(object, before?.bytes, { elements, signal }),
      );
    }),
  );
  plan.close();
}

/** Writes an encoded value to a selection. Every check runs before the first byte is stored. */
export async function writeSelection(
  node: StoredNode,
  { selection, shape, value, isShapeHeld, transaction }: WriteRequest,
  options: SetOptions,
): Promise<void> {
  const { fields } = options;
  const layout = elementLayoutOf(node, { fields });
  const plan = SelectionPlan.of(layout.coreArray, selection, shape);
  try {
    const { objectCount } = plan.summary;
    const { elements, shape: valueShape } = fitValue(value, layout, plan.summary.shape);
    plan.broadcast(valueShape);
    const replacesFrom = isShapeHeld ? Cover.inBounds : Cover.whole;
    const areObjectsLocked = transaction.claims.some((claim) => claim.holdsRegion);
    const writer = new ObjectWriter(node, { fields, replacesFrom, objectCount, areObjectsLocked });
    if (options.aligned) await checkAligned(writer, plan, options.signal);
    if (writer.model.refusesValues && objectCount > 1) {
      await rehearse(writer, plan, elements, options);
    }

    const advance = progressCounter(objectCount, options.onProgress);
    const batches = writer.batches(plan, elements, transaction);
    await forEachConcurrent(batches, { signal: options.signal }, async (objects, signal) => {
      await writer.write(objects, elements, { transaction, signal });
      if (!signal.aborted) advance(objects.length);
    });
  } finally {
    plan.close();
  }
}

/** Locking each object would take longer than writing it, if there are this many small ones. */
const LEAST_OBJECTS_UNDER_ONE_LOCK = 16;
const MOST_SMALL_OBJECT_BYTES = 1 << 20;

/** The part of the array that a write locks. Only a folder on disk has locks on regions. */
function regionOf(
  node: StoredNode,
  selection: CoreSelection,
  objectCount: number,
): RegionClaim | undefined {
  if (node.location.capabilities.root === undefined) return undefined;
  const model = modelOf(node);
  const box = model.stored.coreArray.objectBounds(selection, model.shape);
  const areSmall = product(objectShapeOf(model)) * model.storedSize < MOST_SMALL_OBJECT_BYTES;
  return box && { box, isExclusive: areSmall && objectCount >= LEAST_OBJECTS_UNDER_ONE_LOCK };
}

/**
 * The `set` of arrays. It holds the array's lock in shared mode, so that nobody resizes or replaces
 * the array while it runs. An edge chunk that is overwritten up to the array's edge then need not
 * be read.
 */
export async function set(
  node: StoredNode,
  givenSelection: unknown,
  givenValue: unknown,
  options: SetOptions,
): Promise<void> {
  const { signal, fields } = options;
  const { dtype, coreArray } = elementLayoutOf(node, { fields });
  checkArrayWritable(node);
  const { shape, dimensionNames } = modelOf(node);
  const selection = toCoreSelection(givenSelection, dimensionNames);
  const trial = SelectionPlan.of(coreArray, selection, shape);
  trial.close();
  const allowsExtraFields = fields !== undefined;
  const value = await encodeValueInTurns(dtype, givenValue, { allowsExtraFields, signal });

  const mechanism = mechanismOf(node.location);
  // A lease is too slow to take for every write, so with conditional writes edge chunks are read.
  const isShapeHeld = trial.summary.mayCoverEdge && mechanism !== "conditional";
  /** Returns false, having written nothing, if the region no longer fits the array's grid. */
  const writeIn = (region: RegionClaim | undefined): Promise<boolean> =>
    inArrayTransaction(
      node.location,
      { scope: "shared", signal, regionClaim: region },
      async (transaction) => {
        // A store with locks is near at hand and shared, so there a check is cheap and worth it.
        const needsCheck = isShapeHeld || mechanism === "locks" || mayBeOutdated(node);
        const checked = needsCheck ? decided(await rereadArray(node, signal)) : node;
        const hasSameGrid = sameItems(
          objectShapeOf(modelOf(checked)),
          objectShapeOf(modelOf(node)),
        );
        if (region && !hasSameGrid) return false;
        const current = await withKeysAsStored(checked, signal);
        checkArrayWritable(current);
        await writeSelection(
          current,
          { selection, shape, value, isShapeHeld, transaction },
          options,
        );
        return true;
      },
    );
  const isWritten = await writeIn(regionOf(node, selection, trial.summary.objectCount));
  if (!isWritten) await writeIn(undefined);
}
