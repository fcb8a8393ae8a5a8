// An array as a table, with a row for each element in C order and a column for each axis.
import type { AxisChoice, Column, Reduction, Values } from "../data/values.js";
import { type Axis, type ViewedArray, withUnit } from "../data/viewed-array.js";
import { type Interval, product, unravel } from "../numbers.js";

export interface TableSource {
  axes: Axis[];
  values: Values;
  /** Those of the axes come first. */
  headings: string[];
  rowCount: number;
}

/** Reduced axes have no column. */
export function tableOf(viewed: ViewedArray, reductions: (Reduction | undefined)[]): TableSource {
  const whole = viewed.axes.map(({ length }, axis) => ({
    start: 0,
    end: length,
    reduction: reductions[axis],
  }));
  const values = viewed.levels[0].values.select(whole);
  const axes = viewed.axes.filter((_, axis) => !reductions[axis]);
  const reduced = viewed.axes.flatMap(({ name }, axis) =>
    reductions[axis] ? `${reductions[axis]} over ${name}` : [],
  );
  const valueHeading = [withUnit(viewed), ...reduced].join(", ");
  const valueHeadings = values.dtype.fields?.map(({ name }) => name) ?? [valueHeading];
  const headings = [...axes.map(withUnit), ...valueHeadings];
  return { axes, values, headings, rowCount: product(values.shape) };
}

/** A few boxes whose elements, one box after the other, are those of a range of rows. */
function boxesOf(shape: number[], { start, end }: Interval): { box: AxisChoice[]; size: number }[] {
  const strides = shape.map((_, axis) => product(shape.slice(axis + 1)));
  const boxes = [];
  let row = start;
  while (row < end) {
    const position = unravel(row, shape);
    // The first axis along which whole steps start here and fit.
    const axis = strides.findIndex((stride) => row % stride === 0 && row + stride <= end);
    const steps = Math.min(Math.floor((end - row) / strides[axis]), shape[axis] - position[axis]);
    const box = [
      ...position.slice(0, axis),
      { start: position[axis], end: position[axis] + steps },
      ...shape.slice(axis + 1).map((length) => ({ start: 0, end: length })),
    ];
    boxes.push({ box, size: steps * strides[axis] });
    row += steps * strides[axis];
  }
  return boxes;
}

/** The columns of some rows, in the order of the headings. Their indices start at 0. */
export async function readRows(
  { axes, values }: TableSource,
  rows: Interval,
  signal: AbortSignal,
): Promise<Column[]> {
  const { shape } = values;
  const boxes = boxesOf(shape, rows);
  const parts = await Promise.all(
    boxes.map(({ box }) => values.select(box).readColumns({ signal })),
  );
  const textOf = (column: number, row: number): string => {
    let part = 0;
    let index = row;
    for (; index >= boxes[part].size; part++) index -= boxes[part].size;
    return parts[part][column].textAt(index);
  };
  const labelColumns = axes.map(({ labelAt, labelKind, length }, axis): Column => {
    const stride = product(shape.slice(axis + 1));
    const textAt = (row: number): string =>
      labelAt(Math.floor((rows.start + row) / stride) % length);
    return { textAt, kind: labelKind };
  });
  const valueColumns = parts[0].map(
    ({ kind }, column): Column => ({
      textAt: (row) => textOf(column, row),
      kind,
    }),
  );
  return [...labelColumns, ...valueColumns];
}
