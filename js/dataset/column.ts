// What a dataset is made of.
import type { DataType } from "../array/dtype.js";
import { show, ZarrError } from "../base/errors.js";
import type { Attributes } from "../hierarchy/node.js";
import type { Snapshot } from "../hierarchy/probe.js";
import { type Deferred, loadDeferred } from "../load-deferred.js";
import type { Axis, Expression } from "../view/expression.js";

/** A variable or coordinate. */
export interface Column {
  /** The elements as they are stored. Its axes have the names of the dimensions. */
  expression: Expression;
  /** As `get` gives them. */
  dtype: DataType;
  attrs: Attributes;
  /** The CF attributes that `get` applies, and that are therefore not in `attrs`. */
  encoding: Attributes;
  isCoord: boolean;
  /** Set if it has no stored layout for a copy to inherit. */
  isComputed?: boolean;
}

/**
 * A stacked dimension. The column of its name holds each point's C-order position among the levels, and
 * the columns of the levels' names each point's labels.
 */
export interface Stack {
  /** The levels' coordinates, each along its own dimension. */
  levels: Map<string, Column>;
  /** Whether the points are all there, in C order. */
  isComplete?: boolean;
}

export interface Contents {
  columns: Map<string, Column>;
  stacks: Map<string, Stack>;
  attrs: Attributes;
  /** The group that it was opened from, whose attributes a save spells as they are there. */
  origin?: Snapshot;
}

export const dimsOf = ({ expression }: Column): string[] =>
  expression.axes.map(({ name }) => name as string);

export function sizesOf(
  columns: Map<string, Column>,
  code: "INVALID_VALUE" | "INVALID_METADATA" = "INVALID_VALUE",
) {
  const sizes = new Map<string, number>();
  for (const [owner, { expression }] of columns) {
    for (const { name, length } of expression.axes) {
      const known = sizes.get(name as string) ?? length;
      if (known !== length)
        throw new ZarrError(
          code,
          `${show(name)} has length ${length} in ${show(owner)}, but ${known} elsewhere`,
        );
      sizes.set(name as string, length);
    }
  }
  return sizes;
}

export function lookUp<T>(known: Map<string, T>, name: string, what: string): T {
  if (known.has(name)) return known.get(name) as T;
  const names = JSON.stringify([...known.keys()]);
  throw new ZarrError("INVALID_SELECTION", `there is no ${what} ${show(name)}; there are ${names}`);
}

/** An expression that is worked out when it is first read, and again after a failure. */
export function later(
  axes: Axis[],
  make: (code: Deferred, signal?: AbortSignal) => Promise<Expression>,
): Expression {
  let made: Expression | undefined;
  return {
    op: "later",
    axes,
    load: async (signal) => (made ??= await make(await loadDeferred(), signal)),
  };
}

/** 0, 1, 2, ... along one axis. */
export function positions(axis: Axis): Column {
  const expression = later([axis], (code) => code.counting(axis));
  const dtype = { name: "int64", kind: "int", size: 8 } as const;
  return { expression, dtype, attrs: {}, encoding: {}, isCoord: true, isComputed: true };
}

/** Changes the expression of each column that has any of `dims`. */
export function mapColumns(
  columns: Map<string, Column>,
  dims: readonly string[],
  change: (column: Column, own: string[]) => Expression,
): Map<string, Column> {
  const changed = (column: Column, own = dimsOf(column)): Column =>
    own.some((dim) => dims.includes(dim)) ? { ...column, expression: change(column, own) } : column;
  return new Map(Array.from(columns, ([name, column]) => [name, changed(column)]));
}
