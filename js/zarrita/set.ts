// Writing to a selection.
import type { Value } from "../api/index.js";
import { type ArrayNode, BACKEND } from "./array.js";
import { InvalidSelectionError, UnsupportedError } from "./errors.js";
import { listOf, toValue } from "./library/arrays.js";
import { type AxisRange, partsByChunk, rangesOf, shapeOf, stridesAlong } from "./selection.js";
import { offsetOf, type Strided, sizeOf, stridesOf } from "./strides.js";
import { queueOf, runTasks, signalOf } from "./tasks.js";
import type { Chunk, DataType, Scalar } from "./types/data-types.js";
import type { Selector, SetOptions } from "./types/indexing.js";
import type { Mutable } from "./types/stores.js";

/** An ndarray has an `offset` too. */
type ShapedValue = Chunk<DataType> & { offset?: number };

function isShaped(value: unknown): value is ShapedValue {
  return typeof value === "object" && value !== null && "data" in value && "shape" in value;
}

/**
 * The value's stride along each axis of the selection. A value may be longer than a selection that
 * ends with the array, as a whole chunk at the edge is. Otherwise it is broadcast as in NumPy.
 */
function fittedStrides(value: ShapedValue, ranges: AxisRange[], arrayShape: number[]): number[] {
  const kept = ranges.flatMap((range, axis) => (range.isIndex ? [] : { ...range, axis }));
  const stride = value.stride ?? stridesOf(value.shape);
  const extraAxes = value.shape.length - kept.length;
  const refuse = (): never => {
    const shapes = `[${value.shape}] does not fit a selection of shape [${shapeOf(ranges)}]`;
    throw new InvalidSelectionError(`a value of shape ${shapes}`);
  };
  if (value.shape.some((length, axis) => axis < extraAxes && length !== 1)) refuse();
  return kept.map(({ start, step, count, axis }, position) => {
    const length = value.shape[position + extraAxes] ?? 1;
    if (length === 1) return 0;
    const endsWithArray = start + count * step >= arrayShape[axis];
    const fits = length === count || (length > count && endsWithArray);
    return fits ? stride[position + extraAxes] : refuse();
  });
}

/** Throws unless `data` has every element that a box of this shape takes from it. */
function checkReach({ data, stride, offset = 0 }: Strided, shape: number[]): void {
  let lowest = offset;
  let highest = offset;
  for (const [axis, length] of shape.entries()) {
    const span = (length - 1) * stride[axis];
    lowest += Math.min(span, 0);
    highest += Math.max(span, 0);
  }
  if (lowest >= 0 && highest < data.length) return;
  throw new InvalidSelectionError(`the value's strides lead outside its ${data.length} elements`);
}

/**
 * Writes one value to every element of a selection, or elements with a shape and strides.
 *
 * @example
 * await zarr.set(array, [0, null], { data: new Float32Array(4), shape: [4], stride: [1] });
 */
export async function set<D extends DataType>(
  array: ArrayNode<D, Mutable>,
  selection: Selector[] | null,
  value: Scalar<D> | Chunk<D>,
  options: SetOptions = {},
): Promise<void> {
  const backend = array[BACKEND];
  if (!backend) throw new UnsupportedError("writing an array from another copy of zarrita");
  const ranges = rangesOf(selection, array.shape);
  const shape = shapeOf(ranges);
  const signal = signalOf(options);
  signal?.throwIfAborted();
  if (sizeOf(shape) === 0) return;

  let source: Strided | undefined;
  if (isShaped(value)) {
    const stride = fittedStrides(value, ranges, array.shape);
    source = { data: listOf(value.data, array.dtype), stride, offset: value.offset };
    checkReach(source, shape);
  }
  /** `first` is the position in the selection at which `part` starts. */
  function write(part: AxisRange[], first: number[]): Promise<void> {
    if (!source) return backend.write(part, value as Value, signal);
    const offset = (source.offset ?? 0) + offsetOf(first, stridesAlong(ranges, source.stride));
    return backend.write(part, toValue({ ...source, offset }, shapeOf(part)), signal);
  }

  const queue = queueOf(options);
  if (!queue) return write(ranges, []);
  await runTasks(partsByChunk(ranges, array.chunks), queue, (parts) => {
    const first = parts.map(({ skipped }) => skipped);
    return write(parts, first);
  });
}

/** `set` as @zarrita/ndarray calls it. An ndarray's own strides and offset are all it needs. */
export const setFrom: <D extends DataType, Source extends Chunk<D>>(
  array: ArrayNode<D, Mutable>,
  selection: Selector[] | null,
  value: Scalar<D> | Source,
  options: SetOptions,
  setter: object,
) => Promise<void> = set;
