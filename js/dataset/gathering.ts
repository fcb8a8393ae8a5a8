// Stacked dimensions as CF's compression by gathering has them, and the reads that they need.
import {
  bytesOf,
  isNarrowFloat,
  product,
  type TypedArray,
  type TypedArrayClass,
  typedArrayClass,
} from "../array/dtype.js";
import { encodeScalar } from "../array/elements.js";
import { show, ZarrError } from "../base/errors.js";
import { loadCore } from "../engine/builds.js";
import { type Axis, type Expression, namesOf, shapeOf } from "../view/expression.js";
import { loadViews } from "../view/views-core.js";
import { compile } from "../view/words.js";
import { isNumeric, only, recipeOf } from "./coding.js";
import { type Column, type Contents, dimsOf, later } from "./column.js";
import { conventionsOf, storedTypeOf, valuesOf } from "./decode.js";

const listed = new WeakMap<Column, Float64Array>();

/** The C-order position of each point among `count` that there could be. */
export async function placesOf(
  points: Column,
  count: number,
  signal?: AbortSignal,
): Promise<Float64Array> {
  // In v2 a fill value of 0 would otherwise mask the first point.
  const places =
    listed.get(points) ??
    Float64Array.from(
      (await valuesOf({ ...points, encoding: {} }, signal)) as TypedArray as Float64Array,
      Number,
    );
  listed.set(points, places);
  const odd = places.find((place) => !(Number.isInteger(place) && place >= 0 && place < count));
  if (odd === undefined) return places;
  throw new ZarrError(
    "INVALID_METADATA",
    `${show(dimsOf(points)[0])} lists the point ${odd}, but its levels have ${count}`,
  );
}

export const lengthsOf = (levels: Map<string, Column>): number[] =>
  Array.from(levels.values(), ({ expression }) => shapeOf(expression)[0]);

/** Adds a stack whose points are listed, and its levels' labels at each point. */
export function addStack(
  contents: Contents,
  dim: string,
  points: Column,
  levels: Map<string, Column>,
): void {
  const [lengths, { axes }] = [lengthsOf(levels), points.expression];
  contents.stacks.set(dim, { levels });
  contents.columns.set(dim, points);
  for (const [at, [name, level]] of [...levels].entries()) {
    const expression = later(axes, async (_, signal) => {
      const stride = product(lengths.slice(at + 1));
      const chosen = (await placesOf(points, product(lengths), signal)).map(
        (place) => Math.floor(place / stride) % lengths[at],
      );
      return { op: "select", of: level.expression, choices: [{ rank: 1, points: chosen }], axes };
    });
    contents.columns.set(name, { ...level, expression, isCoord: true });
  }
}

/**
 * Makes a stack of each coordinate that has `compress`. One whose levels are also dimensions of other variables
 * stays a list of numbers, since a name cannot be both.
 */
export function restoreStacks(contents: Contents): Contents {
  const { columns } = contents;
  for (const [dim, points] of [...columns]) {
    const { compress } = points.attrs;
    const names =
      typeof compress === "string" && `${dimsOf(points)}` === dim
        ? compress.trim().split(/\s+/)
        : [];
    const isLevel = (name: string): boolean =>
      name !== dim &&
      columns.has(name) &&
      [...columns].every(([owner, column]) =>
        owner === name ? `${dimsOf(column)}` === name : !dimsOf(column).includes(name),
      );
    if (names.length === 0 || !names.every(isLevel)) continue;
    const levels = new Map(names.map((name) => [name, columns.get(name) as Column]));
    addStack(contents, dim, { ...points, attrs: only(points.attrs, ["compress"], false) }, levels);
  }
  return contents;
}

/** The columns as they are stored: a stack's levels along their own dimensions, and its points with `compress`. */
export function gathered({ columns, stacks }: Contents): Map<string, Column> {
  const stored = new Map(columns);
  for (const [dim, { levels }] of stacks) {
    const [points, names] = [columns.get(dim) as Column, [...levels.keys()]];
    const odd = names.find((name) => /\s/.test(name));
    if (odd)
      throw new ZarrError(
        "INVALID_VALUE",
        `the level ${show(odd)} cannot be saved, as CF separates names with spaces`,
      );
    stored.set(dim, {
      ...points,
      encoding: {},
      attrs: { ...points.attrs, compress: names.join(" ") },
    });
    for (const [name, level] of levels) stored.set(name, { ...level, isCoord: true });
  }
  return stored;
}

/** `of` with its last axes as one, in the order of the chunks of `main`. */
export async function tiled(
  of: Expression,
  axes: Axis[],
  main: Expression,
  signal?: AbortSignal,
): Promise<Expression> {
  const [{ words }, axis] = [await compile(main, signal), axes.length - 1];
  const [rank, ...grain] = (await loadViews()).call((wasm) => wasm.grain(words));
  const places = of.axes.slice(axis).map(({ name }) => namesOf(main).indexOf(name));
  const tile = places.map((place, at) =>
    place < 0 ? of.axes[axis + at].length || 1 : grain[place],
  );
  // Such tiles are in C order already.
  if (tile.slice(0, -1).every((length) => length === 1)) return { op: "reshape", of, axes };
  return {
    op: "tiled",
    of,
    axis,
    tile,
    phase: places.map((place) => (place < 0 ? 0 : grain[rank + 1 + place])),
    axes,
  };
}

/** The stored element that reads as missing, or undefined for the array's fill value. */
async function holeFor(column: Column, signal?: AbortSignal): Promise<Uint8Array | undefined> {
  const dtype = await storedTypeOf(column, signal);
  if (dtype.kind === "float" || dtype.kind === "complex") {
    const View = typedArrayClass(dtype) as TypedArrayClass;
    const missing = new View(dtype.kind === "float" ? 1 : 2) as Float64Array;
    return isNarrowFloat(dtype)
      ? encodeScalar({ core: await loadCore("write"), extraFields: false }, dtype, Number.NaN)
      : bytesOf(missing.fill(Number.NaN));
  }
  if (!isNumeric(dtype)) return undefined;
  const { missing, size, kind, units } = recipeOf(
    await loadViews(),
    dtype,
    conventionsOf(column, dtype),
  );
  if (missing.length > 0) return missing.subarray(0, size);
  if ((units || /^timedelta/.test(`${column.attrs.dtype}`)) && kind === "int" && size === 8)
    return bytesOf(BigInt64Array.of(-(2n ** 63n)));
  if (column.dtype.kind !== "float") return undefined;
  throw new ZarrError(
    "UNSUPPORTED",
    "a packed variable without a _FillValue cannot mark the points that are missing; save it with a fillValue first",
  );
}

/** `of`, whose last axis has the points, on a last axis that has all that there could be. */
export async function spread(
  column: Column,
  of: Expression,
  axes: Axis[],
  points: Column,
  signal?: AbortSignal,
): Promise<Expression> {
  const [axis, { length }] = [axes.length - 1, axes[axes.length - 1]];
  const places = await placesOf(points, length, signal);
  if (places.length === length && places.every((place, at) => place === at)) return of;
  const order = Float64Array.from(places.keys()).sort((a, b) => places[a] - places[b]);
  const pairs = new Float64Array(2 * places.length);
  for (const [at, position] of order.entries()) {
    if (at > 0 && pairs[2 * at - 2] === places[position])
      throw new ZarrError(
        "INVALID_VALUE",
        `cannot unstack ${show(dimsOf(points)[0])}: it has the point ${places[position]} twice`,
      );
    pairs.set([places[position], position], 2 * at);
  }
  return {
    op: "spread",
    of,
    axis,
    places: pairs,
    hole: places.length < length ? await holeFor(column, signal) : undefined,
    axes,
  };
}
