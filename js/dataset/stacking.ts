// Several dimensions as one, and back, without reading anything.
import { product } from "../array/dtype.js";
import { show, ZarrError } from "../base/errors.js";
import {
  type Axis,
  type Expression,
  newAxis,
  reshaped,
  shapeOf,
  transposed,
} from "../view/expression.js";
import {
  type Column,
  type Contents,
  dimsOf,
  later,
  lookUp,
  mapColumns,
  positions,
  sizesOf,
} from "./column.js";

/** The same elements in C order, on these axes. */
export const onAxes = (of: Expression, axes: Axis[]): Expression => ({ op: "reshape", of, axes });

/** With `last` as its last axes, along those of which that it lacks it is repeated. */
function endingIn({ expression }: Column, own: string[], last: Axis[]): Expression {
  const lacking = last.filter(({ name }) => !own.includes(name as string));
  const axes = [...expression.axes, ...lacking];
  const of = onAxes(expression, [...expression.axes, ...lacking.map(() => newAxis(1, 1))]);
  const choices = axes.map((_, axis) => ({ start: 0, step: Number(axis < own.length) }));
  const names = last.map(({ name }) => name);
  const order = [...own.filter((dim) => !names.includes(dim)), ...names];
  return transposed(lacking.length > 0 ? { op: "select", of, choices, axes } : expression, order);
}

export function stack(
  contents: Contents,
  dim: string,
  dims: readonly string[],
  byChunk: boolean,
): Contents {
  const [sizes, columns] = [sizesOf(contents.columns), new Map(contents.columns)];
  if (
    sizes.has(dim) ||
    columns.has(dim) ||
    !Array.isArray(dims) ||
    new Set(dims).size !== (dims.length || 1) ||
    dims.some((level) => contents.stacks.has(level))
  )
    throw new ZarrError(
      "INVALID_VALUE",
      `cannot stack ${show(dims)} as ${show(dim)}: it takes a new name, and distinct dimensions that are not stacked`,
    );
  // The largest variable sets the chunks.
  const weight = (column: Column): number =>
    dims.every((level) => dimsOf(column).includes(level)) ? product(shapeOf(column.expression)) : 0;
  const main = [...columns.values()].sort(
    (a, b) => weight(b) - weight(a) || +a.isCoord - +b.isCoord,
  )[0]?.expression;
  const axes = dims.map(
    (level) =>
      main?.axes.find(({ name }) => name === level) ??
      newAxis(lookUp(sizes, level, "dimension"), Infinity, level),
  );
  const levels = new Map(
    dims.map((level, at) => [level, columns.get(level) ?? positions(axes[at])]),
  );
  const axis = newAxis(
    product(axes.map(({ length }) => length)),
    product(axes.map(({ chunk }) => chunk)),
    dim,
  );
  const points = positions(axis);
  columns.set(dim, { ...points, expression: onAxes(points.expression, axes) });
  for (const [level, column] of levels) columns.set(level, column);
  const stacked = mapColumns(columns, dims, (column, own) => {
    const of = endingIn(column, own, axes);
    const merged = [...of.axes.slice(0, -dims.length), axis];
    return byChunk
      ? later(merged, (code, signal) => code.tiled(of, merged, main, signal))
      : onAxes(of, merged);
  });
  return {
    ...contents,
    columns: stacked,
    stacks: new Map(contents.stacks).set(dim, { levels, isComplete: !byChunk }),
  };
}

export function unstack(contents: Contents, dim: string): Contents {
  const { levels, isComplete } = lookUp(contents.stacks, dim, "stacked dimension");
  const [columns, stacks] = [new Map([...contents.columns, ...levels]), new Map(contents.stacks)];
  const points = columns.get(dim) as Column;
  const lengths = Array.from(levels.values(), ({ expression }) => expression.axes[0].length);
  columns.delete(dim);
  stacks.delete(dim);
  const spread = mapColumns(columns, [dim], (column, own) => {
    const of = endingIn(column, own, points.expression.axes);
    const axes = of.axes.with(-1, newAxis(product(lengths), of.axes[own.length - 1].chunk));
    const full = isComplete
      ? of
      : later(axes, (code, signal) => code.spread(column, of, axes, points, signal));
    const names = [...of.axes.slice(0, -1).map(({ name }) => name), ...levels.keys()];
    const split = reshaped(full, [...shapeOf(of).slice(0, -1), ...lengths]);
    return { ...split, axes: split.axes.map((axis, at) => ({ ...axis, name: names[at] })) };
  });
  return { ...contents, columns: spread, stacks };
}
