// Changing an array's shape, and appending to it.
import { hasCode, show, ZarrError } from "../base/errors.js";
import { product, sameItems } from "../base/shape.js";
import type { ObjectPlan } from "../core/packed.js";
import { modelOf } from "../model/array-model.js";
import { toCoreSelection } from "../model/selection.js";
import { type EncodedValue, encodeValueInTurns } from "../model/value.js";
import type { NodeMetadata, StoredNode } from "../storage/node.js";
import type { Transaction } from "../storage/transaction.js";
import { rereadArray } from "./current-array.js";
import { editNode, previewEdit } from "./hierarchy/edit.js";
import { decided, inArrayTransaction, settleAbove } from "./hierarchy/settle.js";
import { withKeysAsStored } from "./nested-keys.js";
import { checkArrayWritable } from "./object-writer.js";
import { planTrim, trim } from "./trim.js";
import { type SetOptions, writeSelection } from "./write.js";

export interface ResizeOptions {
  /** False only deletes the chunks that lie wholly outside the new shape. */
  clear: boolean;
  signal?: AbortSignal;
}

/** Runs `change` on the array as it is now, with every other change of its shape locked out. */
async function withShapeLocked<T>(
  node: StoredNode,
  signal: AbortSignal | undefined,
  change: (current: StoredNode, transaction: Transaction) => Promise<T>,
): Promise<T> {
  await settleAbove(node, signal);
  return inArrayTransaction(node.location, { scope: "folder", signal }, async (transaction) => {
    const current = decided(await rereadArray(node, signal));
    checkArrayWritable(current);
    return change(await withKeysAsStored(current, signal), transaction);
  });
}

/** The array as it would be with another shape. */
export function withShape(node: StoredNode, shape: readonly number[]): StoredNode {
  return { ...node, metadata: previewEdit(node.metadata.files, { shape }) };
}

/** The objects that hold cells which the new shape hides. */
async function planHidden(
  resized: StoredNode,
  oldShape: number[],
  { clear, signal }: ResizeOptions,
): Promise<Iterable<ObjectPlan>> {
  const kept = modelOf(resized).shape;
  // Asking for the shape that it has finishes a shrink that was cut short, if keys can be listed.
  const isUnchanged = sameItems(kept, oldShape);
  const outer = isUnchanged && clear ? kept.map(() => Number.MAX_SAFE_INTEGER) : oldShape;
  try {
    return await planTrim(resized, { kept, outer }, { signal });
  } catch (error) {
    const mustClear = clear && !isUnchanged;
    if (mustClear || !hasCode(error, "UNSUPPORTED")) throw error;
    return [];
  }
}

function* whollyOutside(objects: Iterable<ObjectPlan>): Iterable<ObjectPlan> {
  for (const object of objects) {
    if (object.projections.length === 0) yield object;
  }
}

/**
 * Changes an array's shape. Cells are cleared before a larger shape shows them, and after a smaller
 * one has hidden them. So if this is interrupted, readers see either the old array or the new one.
 */
export function resize(
  node: StoredNode,
  shape: readonly number[],
  options: ResizeOptions,
): Promise<NodeMetadata> {
  const { clear, signal } = options;
  const { location } = node;
  checkArrayWritable(node);
  return withShapeLocked(node, signal, async (current, outer) => {
    const resized = withShape(current, shape);
    const oldShape = modelOf(current).shape;
    const { shape: newShape, refusesValues } = modelOf(resized);
    const exposed = clear
      ? await planTrim(current, { kept: oldShape, outer: newShape }, { signal })
      : [];
    const hidden = await planHidden(resized, oldShape, options);
    const clearsHidden = clear && newShape.some((length, axis) => length < oldShape[axis]);
    if (clearsHidden && !location.canDelete) {
      throw new ZarrError(
        "UNSUPPORTED",
        `cannot shrink ${location.label()}: the store has no delete method; pass { clear: false }`,
      );
    }
    // A filter that refuses the trimmed chunks must do so before the shape changes.
    if (clearsHidden && refusesValues) {
      const objects = await planTrim(resized, { kept: newShape, outer: oldShape }, { signal });
      await trim(resized, objects, { outer, signal, isRehearsal: true });
    }

    await trim(current, exposed, { outer, signal });
    const metadata = await editNode(current, { shape: newShape }, { transaction: outer, signal });
    if (clear) await trim(resized, hidden, { outer, signal });
    else if (location.canDelete) await trim(resized, whollyOutside(hidden), { outer, signal });
    return metadata;
  });
}

/** The shape that a value takes when it is appended along `axis` of an array of `shape`. */
function appendedShape(value: EncodedValue, shape: number[], axis: number): number[] {
  const otherLengths = shape.toSpliced(axis, 1);
  const stated = value.shape ?? shape.with(axis, value.count / (product(otherLengths) || 1));
  // One row may leave out the axis that it is appended along.
  const full = stated.length === otherLengths.length ? stated.toSpliced(axis, 0, 1) : stated;
  const fits = Number.isInteger(full[axis]) && sameItems(full.toSpliced(axis, 1), otherLengths);
  if (fits && product(full) === value.count) return full;
  const what = value.shape ? `a value of shape ${show(value.shape)}` : `${value.count} elements`;
  throw new ZarrError(
    "INVALID_VALUE",
    `cannot append ${what} along axis ${axis} of shape ${show(shape)}: the other axes must match`,
  );
}

function appendAxis(node: StoredNode, along: number | string): number {
  const { shape, dimensionNames } = modelOf(node);
  let axis = typeof along === "string" ? (dimensionNames?.indexOf(along) ?? -1) : along;
  if (typeof along !== "string" && along < 0) axis += shape.length;
  if (Number.isInteger(axis) && axis >= 0 && axis < shape.length) return axis;
  throw new ZarrError(
    "INVALID_VALUE",
    `there is no axis ${show(along)} to append along in an array of shape ${show(shape)}`,
  );
}

/**
 * Adds a value at the end of an axis. The data is stored before the shape, so that no reader sees
 * the new shape without it.
 */
export function append(
  node: StoredNode,
  givenValue: unknown,
  options: { axis: number | string } & Pick<SetOptions, "signal" | "onProgress">,
): Promise<NodeMetadata> {
  const { signal, onProgress } = options;
  checkArrayWritable(node);
  const axis = appendAxis(node, options.axis);
  const encoding = Promise.resolve(encodeValueInTurns(modelOf(node).dtype, givenValue, { signal }));
  // It is awaited under the lock, so that a later, shorter append does not overtake this one.
  encoding.catch(() => {});
  return withShapeLocked(node, signal, async (current, transaction) => {
    const encoded = await encoding;
    const oldShape = modelOf(current).shape;
    const value = { ...encoded, shape: appendedShape(encoded, oldShape, axis) };
    const shape = oldShape.with(axis, oldShape[axis] + value.shape[axis]);
    const newCells = oldShape.map((length, index) => (index === axis ? { start: length } : null));
    const selection = toCoreSelection(newCells, null);
    const request = { selection, shape, value, isShapeHeld: true, transaction };
    await writeSelection(withShape(current, shape), request, { signal, onProgress });
    return editNode(current, { shape }, { transaction, signal });
  });
}
