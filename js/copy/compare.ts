// Compares what would be written with what is stored.
import type { ZarrArray } from "../array/array.js";
import { storedToData } from "../array/data.js";
import { type Chunk, product } from "../array/dtype.js";
import { encodeBlob } from "../array/elements.js";
import { slice } from "../array/selection.js";
import { sameBytes } from "../base/bytes.js";
import { readCompiled } from "../view/gather.js";
import { compile } from "../view/words.js";
import { type Feed, storedForm } from "./blueprint.js";

/** Each element of the feed as `array` would give it back. */
export async function asStored(
  { shape, view, convert }: Feed,
  { dtype }: ZarrArray,
  signal?: AbortSignal,
): Promise<ArrayLike<unknown>> {
  const source = storedForm(view.leaves[0].handle).dtype;
  const { data } = (await readCompiled(view, shape, false, {
    raw: source.size !== null,
    signal,
  })) as Chunk;
  const read =
    source.size === null
      ? (data as string[]).map((value) => encodeBlob(source, value))
      : (data as Uint8Array);
  const elements = convert?.(read, new Uint8Array(product(shape) * (dtype.size ?? 0))) ?? read;
  return comparable(dtype, elements);
}

/** Floats as numbers, since NaN has many spellings, and all else as bytes. */
function comparable(
  dtype: ZarrArray["dtype"],
  elements: Uint8Array | Uint8Array[],
): ArrayLike<unknown> {
  if (Array.isArray(elements)) return elements;
  if (["float", "int", "uint"].includes(dtype.kind))
    return storedToData(dtype, elements) as Float64Array;
  const size = dtype.size as number;
  return Array.from({ length: elements.length / size }, (_, at) =>
    elements.subarray(at * size, (at + 1) * size),
  );
}

export const isSame = (a: unknown, b: unknown): boolean =>
  a instanceof Uint8Array ? sameBytes(a, b as Uint8Array) : a === b || Object.is(a, b);

export async function storedBox(
  array: ZarrArray,
  origin: number[],
  shape: number[],
  signal?: AbortSignal,
): Promise<ArrayLike<unknown>> {
  const { expression } = array.view(origin.map((start, axis) => slice(start, start + shape[axis])));
  return asStored({ shape, view: await compile(expression) }, array, signal);
}

/** The first element at which the feed differs from the array, where it would start at `origin`. */
export async function firstDifference(
  feed: Feed,
  array: ZarrArray,
  origin: number[],
  signal?: AbortSignal,
): Promise<{ at: number; ours: unknown; theirs: unknown } | undefined> {
  const [ours, theirs] = [
    await asStored(feed, array, signal),
    await storedBox(array, origin, feed.shape, signal),
  ];
  for (let at = 0; at < ours.length; at++)
    if (!isSame(ours[at], theirs[at])) return { at, ours: ours[at], theirs: theirs[at] };
  return undefined;
}
