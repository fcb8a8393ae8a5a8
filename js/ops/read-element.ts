// A short way to one element of a small chunk. Planning, budgeting and scheduling such a read would
// cost three times as much as decoding the chunk.
import { neverAborted } from "../base/abort.js";
import { giveTurn, isTurnOver } from "../base/turns.js";
import { canInflate, lacksDeflate } from "../core/plugins.js";
import { type ArrayModel, elementLayoutOf, modelOf } from "../model/array-model.js";
import { type Scalar, toData, toScalar } from "../model/data.js";
import { ChunkFetcher } from "../runtime/chunk-fetcher.js";
import { LEAST_WORKER_BYTES } from "../runtime/scheduler.js";
import { taskArrayOf } from "../runtime/task.js";
import { aboutReadKey } from "../runtime/task-host.js";
import { isEditedSince } from "../storage/freshness.js";
import type { StoredNode } from "../storage/node.js";
import { mayHaveNestedKeys } from "./nested-keys.js";

/** Whether the selection is an index for each axis, counted from the start. */
function isPointWithin(selection: unknown, shape: number[]): selection is number[] {
  if (!Array.isArray(selection) || selection.length !== shape.length) return false;
  return shape.every((length, axis) => {
    const index = selection[axis];
    return Number.isSafeInteger(index) && index >= 0 && index < length;
  });
}

/** Whether each key holds one small chunk of fixed-size elements, and no rare or custom codec. */
function hasSimpleChunks(model: ArrayModel): boolean {
  const isSmall = model.footprint.chunk < LEAST_WORKER_BYTES;
  const needsHost = model.hasCustomCodecs || model.pluginCodecs.length > 0;
  return isSmall && !needsHost && !model.isSharded && !model.isPlain && model.dtype.size !== null;
}

/** The selected element, or undefined if the read has to go the general way. */
export async function readElement(
  node: StoredNode,
  selection: unknown,
  givenSignal: AbortSignal | undefined,
): Promise<Scalar | undefined> {
  if (node.options.cache || isEditedSince(node)) return undefined;
  const model = modelOf(node);
  if (!isPointWithin(selection, model.shape)) return undefined;
  if (!hasSimpleChunks(model) || mayHaveNestedKeys(node)) return undefined;
  if (model.usesDeflate && !canInflate()) return undefined;

  // The caller may reuse its list while the chunk is on its way.
  const point = [...selection];
  const signal = givenSignal ?? neverAborted();
  const layout = elementLayoutOf(node, { widenFloats: true });
  const { coreArray, dtype } = layout;
  const key = coreArray.keyAt(point);
  const fetcher = new ChunkFetcher(node.location, taskArrayOf(model, layout));
  try {
    const stored = await fetcher.fetchWhole(key, signal);
    if (isTurnOver()) await giveTurn();
    signal.throwIfAborted();
    // The chunk may be that of an array which has replaced this one meanwhile.
    if (isEditedSince(node)) return undefined;
    const bytes = stored
      ? coreArray.readElement(point, stored)
      : coreArray.presentElement(model.fill);
    return toScalar(dtype, toData(dtype, bytes.slice()));
  } catch (error) {
    if (lacksDeflate(error)) return undefined;
    throw signal.aborted ? error : aboutReadKey(node.location, key, error);
  }
}
