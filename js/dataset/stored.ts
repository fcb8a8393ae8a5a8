// The dataset that a save writes into, and how its coordinates compare with the one that is saved.
import type { ZarrArray } from "../array/array.js";
import { storedToData } from "../array/data.js";
import { type Chunk, product } from "../array/dtype.js";
import { encodeBlob } from "../array/elements.js";
import { type Slice, slice } from "../array/selection.js";
import { type Feed, storedForm } from "../copy/blueprint.js";
import { forEachInLanes } from "../engine/lanes.js";
import { show, ZarrError } from "../errors.js";
import { openGroup } from "../hierarchy/entry.js";
import type { ZarrGroup } from "../hierarchy/group.js";
import type { Folder } from "../stores/folder.js";
import { sameBytes } from "../stores/store.js";
import { shapeOf } from "../view/expression.js";
import { readCompiled } from "../view/gather.js";
import { loadViews } from "../view/views-core.js";
import { compile } from "../view/words.js";
import type { Column } from "./column.js";
import { converterFor } from "./convert.js";
import { conventionsOf, storedTypeOf } from "./decode.js";
import { toColumn } from "./open.js";
import type { SaveOptions } from "./save.js";

export interface Stored {
  group: ZarrGroup;
  /** As their own metadata has them now, whatever the consolidated copy says. */
  arrays: Map<string, ZarrArray>;
  columns: Map<string, Column>;
}

export async function openStored(folder: Folder, { zarrFormat, signal }: SaveOptions): Promise<Stored> {
  folder.checkWritable();
  const [group, views] = [
    await openGroup(folder.store, { path: folder.prefix, zarrFormat, signal }),
    await loadViews(),
  ];
  const stored: Stored = { group, arrays: new Map(), columns: new Map() };
  await forEachInLanes(await group.members({ signal }), { signal }, async ({ name, kind }, lane) => {
    if (kind === "array")
      stored.arrays.set(
        name,
        await group.openArray(name, { signal: lane, consolidated: false, zarrFormat: group.zarrFormat }),
      );
  });
  const bounded = new Map(Array.from(stored.arrays.values(), ({ attrs }) => [attrs.bounds, attrs]));
  for (const [name, array] of stored.arrays) stored.columns.set(name, toColumn(views, array, true, bounded.get(name)));
  return stored;
}

/** Each element of the feed as `array` would give it back. */
async function asStored(
  { shape, view, convert }: Feed,
  { dtype }: ZarrArray,
  signal?: AbortSignal,
): Promise<ArrayLike<unknown>> {
  const source = storedForm(view.leaves[0].handle).dtype;
  const { data } = (await readCompiled(view, shape, false, { raw: source.size !== null, signal })) as Chunk;
  const read =
    source.size === null ? (data as string[]).map((value) => encodeBlob(source, value)) : (data as Uint8Array);
  const elements = convert?.(read, new Uint8Array(product(shape) * (dtype.size ?? 0))) ?? read;
  return comparable(dtype, elements);
}

/** Floats as numbers, since NaN has many spellings, and all else as bytes. */
function comparable(dtype: ZarrArray["dtype"], elements: Uint8Array | Uint8Array[]): ArrayLike<unknown> {
  if (Array.isArray(elements)) return elements;
  if (["float", "int", "uint"].includes(dtype.kind)) return storedToData(dtype, elements) as Float64Array;
  const size = dtype.size as number;
  return Array.from({ length: elements.length / size }, (_, at) => elements.subarray(at * size, (at + 1) * size));
}

const isSame = (a: unknown, b: unknown): boolean =>
  a instanceof Uint8Array ? sameBytes(a, b as Uint8Array) : a === b || Object.is(a, b);

async function storedBox(
  array: ZarrArray,
  origin: number[],
  shape: number[],
  signal?: AbortSignal,
): Promise<ArrayLike<unknown>> {
  const { expression } = array.view(origin.map((start, axis) => slice(start, start + shape[axis])));
  return asStored({ shape, view: await compile(expression) }, array, signal);
}

export async function checkCoordinate(
  name: string,
  feed: Feed,
  array: ZarrArray,
  origin: number[],
  signal?: AbortSignal,
): Promise<void> {
  const [ours, theirs] = [await asStored(feed, array, signal), await storedBox(array, origin, feed.shape, signal)];
  for (let at = 0; at < ours.length; at++) {
    if (isSame(ours[at], theirs[at])) continue;
    const values = ours[at] instanceof Uint8Array ? "" : `: ${ours[at]} where ${theirs[at]} is stored`;
    throw new ZarrError(
      "INVALID_VALUE",
      `the coordinate ${show(name)} differs from the stored one at its element ${at}${values}; nothing was written`,
    );
  }
}

/** Where a dimension's labels begin in the stored coordinate. Without a coordinate, that is at 0. */
export async function findRegion(
  dim: string,
  columns: Map<string, Column>,
  stored: Stored,
  signal?: AbortSignal,
): Promise<Slice> {
  const [column, array, old] = [columns.get(dim), stored.arrays.get(dim), stored.columns.get(dim)];
  if (!column || !array || !old) return slice();
  const [dtype, shape] = [await storedTypeOf(column, signal), shapeOf(column.expression)];
  const convert = await converterFor(
    dim,
    { dtype, cf: conventionsOf(column, dtype) },
    { dtype: array.dtype, cf: conventionsOf(old, array.dtype) },
  );
  const ours = await asStored({ shape, view: await compile(column.expression, signal), convert }, array, signal);
  const start = Array.from(await storedBox(array, [0], array.shape, signal)).findIndex((label) =>
    isSame(label, ours[0]),
  );
  if (start < 0 && ours.length > 0)
    throw new ZarrError("INVALID_SELECTION", `the first label of ${show(dim)} is not in the stored coordinate`);
  return slice(Math.max(start, 0), Math.max(start, 0) + ours.length);
}
