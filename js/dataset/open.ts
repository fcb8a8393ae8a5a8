// A group's arrays as a dataset's columns.
import type { ZarrArray } from "../array/array.js";
import { withContext, ZarrError } from "../base/errors.js";
import { forEachInLanes } from "../engine/lanes.js";
import { openGroup } from "../hierarchy/entry.js";
import type { Attributes } from "../hierarchy/node.js";
import type { Source } from "../stores/source.js";
import { loadViews, type Views } from "../view/views-core.js";
import {
  decodedType,
  isNumeric,
  isRealTime,
  nativeTiming,
  only,
  PACKING,
  recipeOf,
  TIMING,
  toNumber,
} from "./coding.js";
import { type Column, type Contents, dimsOf, sizesOf } from "./column.js";
import type { OpenDatasetOptions } from "./entry.js";
import { restoreStacks } from "./gathering.js";

/** Its attributes, with v2's fill value as `_FillValue`, and that as a number. */
function attrsOf(array: ZarrArray): Attributes {
  const attrs = only(array.attrs, ["_ARRAY_DIMENSIONS"], false);
  if (!isNumeric(array.dtype) || array.dtype.kind === "datetime") return attrs;
  const fill =
    (array.zarrFormat === 2 ? array.fillValue : undefined) ?? attrs._FillValue ?? undefined;
  return only(
    { ...attrs, _FillValue: fill === undefined ? fill : toNumber(fill, "_FillValue") },
    [],
    false,
  );
}

/** `timing` is that of the variable whose bounds it holds, if any. */
export function toColumn(
  views: Views,
  array: ZarrArray,
  decode: boolean,
  timing: Attributes = {},
): Column {
  const { dtype, dimensionNames, shape } = array;
  if (shape.length > 0 && (dimensionNames?.includes(null) ?? true)) {
    const where = array.zarrFormat === 2 ? "the attribute _ARRAY_DIMENSIONS" : "dimension_names";
    throw new ZarrError(
      "INVALID_METADATA",
      `a dataset's arrays must name every axis, in ${where}; or use openGroup`,
    );
  }
  const attrs = {
    ...(isRealTime(views, timing) === undefined ? {} : only(timing, TIMING)),
    ...attrsOf(array),
  };
  const column = {
    expression: array.view().expression,
    dtype,
    attrs,
    encoding: {},
    isCoord: false,
  };
  if (!decode || !isNumeric(dtype)) return column;
  // xarray stores booleans as int8, and says so.
  const isBool = attrs.dtype === "bool" && dtype.size === 1;
  const applied = isBool
    ? ["dtype", "_FillValue"]
    : [...PACKING, ...(isRealTime(views, attrs) ? TIMING : [])];
  const encoding = { ...only(attrs, isBool ? ["dtype"] : applied), ...nativeTiming(dtype) };
  const decoded = decodedType(dtype, encoding, recipeOf(views, dtype, encoding));
  return { ...column, dtype: decoded, attrs: only(attrs, applied, false), encoding };
}

/** Takes the names in a `coordinates` attribute, and leaves the attribute out. */
function takeCoordinates(holder: { attrs: Attributes }, columns: Map<string, Column>): void {
  const { coordinates } = holder.attrs;
  if (typeof coordinates !== "string") return;
  for (const name of coordinates.split(/\s+/)) {
    const column = columns.get(name);
    if (column) column.isCoord = true;
  }
  holder.attrs = only(holder.attrs, ["coordinates"], false);
}

export async function openContents(
  source: Source,
  { decode = true, ...options }: OpenDatasetOptions,
): Promise<Contents> {
  const [group, views] = await Promise.all([openGroup(source, options), loadViews()]);
  const names = (await group.members(options)).flatMap(({ name, kind }) =>
    kind === "array" ? name : [],
  );
  const arrays = new Map<string, ZarrArray>();
  await forEachInLanes(names, { signal: options.signal }, async (name, signal) => {
    arrays.set(name, await group.openArray(name, { signal }));
  });
  const bounded = new Map(Array.from(arrays.values(), ({ attrs }) => [attrs.bounds, attrs]));
  const contents: Contents = {
    columns: new Map(),
    stacks: new Map(),
    attrs: { ...group.attrs },
    origin: group.handle.snapshot,
  };
  for (const name of names) {
    const array = arrays.get(name) as ZarrArray;
    try {
      const column = toColumn(views, array, decode, bounded.get(name));
      contents.columns.set(name, { ...column, isCoord: dimsOf(column).includes(name) });
    } catch (error) {
      throw withContext(array.handle.folder.label(), error);
    }
  }
  try {
    sizesOf(contents.columns, "INVALID_METADATA");
  } catch (error) {
    throw withContext(group.handle.folder.label(), error);
  }
  for (const holder of [contents, ...contents.columns.values()])
    takeCoordinates(holder, contents.columns);
  return decode ? restoreStacks(contents) : contents;
}
