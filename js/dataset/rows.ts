// A dataset as a table, with a row for each combination of its dimensions.
import { parseSize, type Size } from "../base/settings.js";
import { type Box, positionOf, product, stridesOf } from "../base/shape.js";
import { giveTurn, isTurnOver } from "../base/turns.js";
import { type Chunk, type Scalar, scalarAt } from "../model/data.js";
import type { Axis } from "../model/expression.js";
import { slice } from "../model/selection.js";
import { read } from "../ops/read.js";
import { type DatasetData, dimsOf, type VariableData } from "./dataset-data.js";

/** One row of `Dataset.rows`: the value of each variable and coordinate, by name. */
export type Row = Record<string, Scalar>;

/** The options of `Dataset.rows`. */
export interface RowOptions {
  /** The most memory to use for values at any one time. The default is 64 MB. */
  maxMem?: Size;
  signal?: AbortSignal;
}

const DEFAULT_BUDGET = 64e6;
/** What a string is taken to need once it is a JavaScript value. */
const STRING_BYTES = 128;
/** Looking at the clock for every row would take longer than making the row. */
const ROWS_PER_LOOK = 1024;

/** Gives a column's value at a point of a slab, which counts from the slab's corner. */
type Column = (point: number[]) => Scalar;

/** The dimensions in the order in which the data variables have them, the one of most first. */
function tableAxes(variables: VariableData[]): Axis[] {
  const rankOf = ({ isCoord, expression }: VariableData) => (isCoord ? 0 : expression.axes.length);
  const axes = new Map<string | null, Axis>();
  for (const { expression } of variables.toSorted((a, b) => rankOf(b) - rankOf(a))) {
    for (const axis of expression.axes) {
      if (!axes.has(axis.name)) axes.set(axis.name, axis);
    }
  }
  return [...axes.values()];
}

/** The shape of slabs of neighbouring rows. They are of whole chunks where there is room. */
function slabShape(axes: Axis[], mostRows: number): number[] {
  const strides = stridesOf(axes.map(({ length }) => length));
  return axes.map(({ length, chunk }, axis) => {
    const fitting = Math.max(Math.floor(mostRows / strides[axis]), 1);
    if (fitting >= length) return length;
    return fitting > chunk ? fitting - (fitting % chunk) : fitting;
  });
}

/** Each point of a grid of this shape in C order, in one list that is changed in place. */
function* pointsOf(shape: number[]): Iterable<number[]> {
  const point = shape.map(() => 0);
  for (let left = product(shape); left > 0; left--) {
    yield point;
    for (let axis = shape.length - 1; axis >= 0; axis--) {
      point[axis]++;
      if (point[axis] < shape[axis]) break;
      point[axis] = 0;
    }
  }
}

async function readColumn(
  variable: VariableData,
  { dims, slab, signal }: { dims: string[]; slab: Box; signal?: AbortSignal },
): Promise<Column> {
  const tableAxisOf = dimsOf(variable).map((dim) => dims.indexOf(dim));
  const selection = tableAxisOf.map((axis) =>
    slice(slab.offset[axis], slab.offset[axis] + slab.shape[axis]),
  );
  const chunk = (await read(variable.expression, [...selection, "..."], { signal })) as Chunk;
  // The variable has the same value all along a dimension that it lacks.
  const strides = dims.map(() => 0);
  for (const [axis, tableAxis] of tableAxisOf.entries()) strides[tableAxis] += chunk.stride[axis];
  return (point) => scalarAt(variable.dtype, chunk.data, positionOf(point, strides));
}

/** The rows come in C order. A dimension without a coordinate gives its positions. */
export async function* rows(
  data: DatasetData,
  { maxMem = DEFAULT_BUDGET, signal }: RowOptions,
): AsyncGenerator<Row, void> {
  if (data.variables.size === 0) return;
  const variables = [...data.variables.values()];
  const axes = tableAxes(variables);
  const dims = axes.map(({ name }) => name as string);
  const bytesOf = ({ dtype, isCoord }: VariableData): number => {
    if (isCoord) return 0;
    const isList = dtype.kind === "string" || dtype.kind === "bytes";
    return (dtype.size ?? 0) + (isList ? STRING_BYTES : 0);
  };
  const rowBytes = variables.reduce((sum, variable) => sum + bytesOf(variable), 8);
  const shape = slabShape(axes, parseSize(maxMem, "maxMem") / rowBytes);
  // A stack's levels say where its points are.
  const columnNames = [...new Set([...dims, ...data.variables.keys()])];
  const names = columnNames.filter((name) => !data.stacks.has(name) && !data.omitted?.has(name));

  let rowCount = 0;
  for (const cell of pointsOf(
    axes.map(({ length }, axis) => Math.ceil(length / (shape[axis] || 1))),
  )) {
    const offset = cell.map((index, axis) => index * shape[axis]);
    const clipped = shape.map((length, axis) => Math.min(length, axes[axis].length - offset[axis]));
    const slab = { offset, shape: clipped };
    const columns: Column[] = [];
    for (const name of names) {
      const variable = data.variables.get(name);
      const axis = dims.indexOf(name);
      const positionAt: Column = (point) => offset[axis] + point[axis];
      columns.push(variable ? await readColumn(variable, { dims, slab, signal }) : positionAt);
    }
    for (const point of pointsOf(clipped)) {
      signal?.throwIfAborted();
      if (++rowCount % ROWS_PER_LOOK === 0 && isTurnOver()) await giveTurn(signal);
      yield Object.fromEntries(names.map((name, index) => [name, columns[index](point)]));
    }
  }
}
