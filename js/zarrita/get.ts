// Reading a selection.
import { ArrayNode, BACKEND, type StoreOptionsOf } from "./array.js";
import { allocate, elementAt } from "./elements.js";
import type { AnyArray } from "./extensions/define.js";
import { reordered } from "./library/arrays.js";
import type { ReadRequest } from "./library/backend.js";
import { type AxisRange, partsByChunk, rangesOf, shapeOf, stridesAlong } from "./selection.js";
import { copyElements, offsetOf, sizeOf, stridesOf } from "./strides.js";
import { queueOf, runTasks, signalOf } from "./tasks.js";
import type { Chunk, DataType, TypedArray } from "./types/data-types.js";
import type { ChunkQueue, GetOptions, Selected, Selector } from "./types/indexing.js";
import type { Readable } from "./types/stores.js";

/** The order of a result's axes in memory, which follows the chunks'. Undefined is C order. */
function resultOrderOf(array: AnyArray, ranges: AxisRange[]): number[] | undefined {
  // An array from another copy of zarrita has no backend.
  const order = array[BACKEND]?.order;
  if (!order) return undefined;
  const keptAxes = ranges.flatMap(({ isIndex }, axis) => (isIndex ? [] : axis));
  return order.map((axis) => keptAxes.indexOf(axis)).filter((position) => position >= 0);
}

/** Puts a result together from what the array's `getChunk` gives. */
async function readByChunks(
  array: AnyArray,
  ranges: AxisRange[],
  { queue, signal, requestOptions, useSharedArrayBuffer }: ReadRequest & { queue?: ChunkQueue },
): Promise<Chunk<DataType>> {
  const shape = shapeOf(ranges);
  const data = allocate(array.dtype, sizeOf(shape), useSharedArrayBuffer);
  const stride = stridesOf(shape, resultOrderOf(array, ranges));
  const targetStride = stridesAlong(ranges, stride);
  const { chunks } = array;
  await runTasks(partsByChunk(ranges, chunks), queue, async (parts) => {
    signal?.throwIfAborted();
    const coords = parts.map((part) => part.chunk);
    const options = { ...requestOptions, signal };
    const chunk = await array.getChunk(coords, options, { useSharedArrayBuffer });
    const firstInChunk = parts.map(({ start }, axis) => start % chunks[axis]);
    const firstInResult = parts.map(({ skipped }) => skipped);
    const source = {
      data: chunk.data,
      stride: parts.map(({ step }, axis) => step * chunk.stride[axis]),
      offset: offsetOf(firstInChunk, chunk.stride),
    };
    const target = { data, stride: targetStride, offset: offsetOf(firstInResult, targetStride) };
    const counts = parts.map(({ count }) => count);
    copyElements(source, target, counts);
  });
  signal?.throwIfAborted();
  return { data, shape, stride };
}

/**
 * Reads a selection, or everything. One of only numbers gives a scalar.
 *
 * @example
 * const { data, shape, stride } = await zarr.get(array, [0, zarr.slice(10, 20)]);
 */
export function get<D extends DataType, Store extends Readable, Selection extends Selector[]>(
  array: ArrayNode<D, Store>,
  selection?: Selection | null,
  options?: GetOptions<StoreOptionsOf<Store>>,
): Promise<Selected<D, Selection>>;
export async function get(
  array: AnyArray,
  selection: Selector[] | null = null,
  options: GetOptions<unknown> = {},
): Promise<unknown> {
  const ranges = rangesOf(selection, array.shape);
  const isScalar = ranges.every(({ isIndex }) => isIndex);
  const { useSharedArrayBuffer } = options;
  const requestOptions = options.opts as object | undefined;
  const request = { signal: signalOf(options), requestOptions, useSharedArrayBuffer };
  const queue = queueOf(options);
  const hasOwnGetChunk = array.getChunk !== ArrayNode.prototype.getChunk;
  if (hasOwnGetChunk || queue) {
    const result = await readByChunks(array, ranges, { ...request, queue });
    return isScalar ? elementAt(result.data, 0) : result;
  }

  const backend = array[BACKEND];
  if (isScalar) {
    const point = ranges.map(({ start }) => start);
    return backend.readElement(point, request);
  }
  const result = await backend.read(ranges, request);
  const order = resultOrderOf(array, ranges);
  return order ? reordered(result, order, { ...request, dtype: array.dtype }) : result;
}

/** `get` with a result of the caller's own class, as @zarrita/ndarray calls it. */
export async function getAs<
  D extends DataType,
  Store extends Readable,
  Result extends Chunk<D>,
  Selection extends Selector[],
>(
  array: ArrayNode<D, Store>,
  selection: Selection | null,
  options: GetOptions<StoreOptionsOf<Store>>,
  setter: {
    prepare(data: TypedArray<D>, shape: number[], stride: number[]): Result;
    [otherMethod: string]: unknown;
  },
): Promise<Selected<D, Selection, Result>> {
  const isScalar = rangesOf(selection, array.shape).every(({ isIndex }) => isIndex);
  const read: unknown = await get(array, selection, options);
  if (isScalar) return read as Selected<D, Selection, Result>;
  const { data, shape, stride } = read as Chunk<D>;
  return setter.prepare(data, shape, stride) as Selected<D, Selection, Result>;
}
