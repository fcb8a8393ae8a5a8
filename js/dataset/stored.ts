// The dataset that a save writes into, and how its coordinates compare with the one that is saved.
import type { ZarrArray } from "../array/array.js";
import { type Slice, slice } from "../array/selection.js";
import { show, ZarrError } from "../base/errors.js";
import type { Feed } from "../copy/blueprint.js";
import { asStored, firstDifference, isSame, storedBox } from "../copy/compare.js";
import { forEachInLanes } from "../engine/lanes.js";
import { openGroup } from "../hierarchy/entry.js";
import type { ZarrGroup } from "../hierarchy/group.js";
import type { Folder } from "../stores/folder.js";
import { shapeOf } from "../view/expression.js";
import { loadViews } from "../view/views-core.js";
import { compile } from "../view/words.js";
import type { Column } from "./column.js";
import { converterFor } from "./convert.js";
import { conventionsOf, storedTypeOf, valuesOf } from "./decode.js";
import { toColumn } from "./open.js";
import type { SaveOptions } from "./save.js";

export interface Stored {
  group: ZarrGroup;
  /** As their own metadata has them now, whatever the consolidated copy says. */
  arrays: Map<string, ZarrArray>;
  columns: Map<string, Column>;
}

export async function openStored(
  folder: Folder,
  { zarrFormat, signal }: SaveOptions,
): Promise<Stored> {
  folder.checkWritable();
  const [group, views] = [
    await openGroup(folder.store, { path: folder.prefix, zarrFormat, signal }),
    await loadViews(),
  ];
  const stored: Stored = { group, arrays: new Map(), columns: new Map() };
  await forEachInLanes(
    await group.members({ signal }),
    { signal },
    async ({ name, kind }, lane) => {
      if (kind === "array")
        stored.arrays.set(
          name,
          await group.openArray(name, {
            signal: lane,
            consolidated: false,
            zarrFormat: group.zarrFormat,
          }),
        );
    },
  );
  const bounded = new Map(Array.from(stored.arrays.values(), ({ attrs }) => [attrs.bounds, attrs]));
  for (const [name, array] of stored.arrays)
    stored.columns.set(name, toColumn(views, array, true, bounded.get(name)));
  return stored;
}

/** A column's elements as the stored variable of its name takes them, and that variable's array. */
export async function feedFor(
  name: string,
  column: Column,
  stored: Stored,
  signal?: AbortSignal,
): Promise<[Feed, ZarrArray]> {
  const [array, old] = [stored.arrays.get(name), stored.columns.get(name)];
  if (!array || !old)
    throw new ZarrError(
      "NOT_FOUND",
      `the stored dataset has no variable ${show(name)}; leave it out with pick`,
    );
  if (column.attrs.compress !== old.attrs.compress)
    throw new ZarrError(
      "INVALID_VALUE",
      `${show(name)} does not stack the levels that the stored one does`,
    );
  const dtype = await storedTypeOf(column, signal);
  const [from, to] = [conventionsOf(column, dtype), conventionsOf(old, array.dtype)];
  // A label that was rounded would name another place.
  const isRounded =
    column.isCoord &&
    dtype.kind === "float" &&
    array.dtype.kind !== "float" &&
    old.dtype.kind !== "float";
  if (isRounded && !((await valuesOf(column, signal)) as Float64Array).every(Number.isInteger))
    throw new ZarrError(
      "INVALID_VALUE",
      `the coordinate ${show(name)} has fractions, but is stored as ${array.dtype.name}`,
    );
  const convert = await converterFor(name, { dtype, cf: from }, { dtype: array.dtype, cf: to });
  return [
    { shape: shapeOf(column.expression), view: await compile(column.expression, signal), convert },
    array,
  ];
}

export async function checkCoordinate(
  name: string,
  feed: Feed,
  array: ZarrArray,
  origin: number[],
  signal?: AbortSignal,
): Promise<void> {
  const found = await firstDifference(feed, array, origin, signal);
  if (!found) return;
  const values =
    found.ours instanceof Uint8Array ? "" : `: ${found.ours} where ${found.theirs} is stored`;
  throw new ZarrError(
    "INVALID_VALUE",
    `the coordinate ${show(name)} differs from the stored one at its element ${found.at}${values}; nothing was written`,
  );
}

/** Where a dimension's labels begin in the stored coordinate. Without a coordinate, that is at 0. */
export async function findRegion(
  dim: string,
  column: Column | undefined,
  stored: Stored,
  signal?: AbortSignal,
): Promise<Slice> {
  if (!column || !stored.arrays.has(dim)) return slice();
  const [feed, array] = await feedFor(dim, column, stored, signal);
  const ours = await asStored(feed, array, signal);
  const start = Array.from(await storedBox(array, [0], array.shape, signal)).findIndex((label) =>
    isSame(label, ours[0]),
  );
  if (start < 0 && ours.length > 0)
    throw new ZarrError(
      "INVALID_SELECTION",
      `the first label of ${show(dim)} is not in the stored coordinate`,
    );
  return slice(Math.max(start, 0), Math.max(start, 0) + ours.length);
}
