// A dataset as a table with a row for each combination of its dimensions, as in xarray's
// `to_dataframe`. Unlike `Dataset.rows`, it keeps times and 64-bit integers exact.
import type { Variable } from "../../api/index.js";
import { product } from "../../format/shapes.js";
import type { Column } from "../../format/values.js";
import { type Box, boxesOf, slabShape } from "./boxes.js";
import type { Part } from "./open-part.js";
import type { PositionAt } from "./positions.js";
import type { RowFormat } from "./row-formats.js";
import { BOX_BYTES, ValueReader, withTimeOfDay } from "./value-reader.js";

/** Some neighbouring rows. */
export interface Batch {
  columns: Column[];
  rowCount: number;
}

interface Axis {
  name: string;
  length: number;
  chunk: number;
}

/** Where a column comes from. */
interface ColumnSource {
  heading: string;
  /** The table's axis for each of its own. */
  axes: number[];
  /** Undefined if the column holds the positions along its axis. */
  reader?: ValueReader;
  /** Undefined if those positions count from 0. */
  positionAt?: PositionAt;
  /** What was read last, since a coordinate is the same for many slabs. */
  last?: { key: string; column: Column };
}

const REPEATED_AXIS_SUFFIX = / \(axis \d+\)$/;
const ROWS_PER_BATCH = 1000;
/** The dates of a variable up to this size are read at once, so they are written alike. */
const MAX_DATES_AT_ONCE = 100_000;

/** A dimension that a variable has twice, as a matrix may, is two axes of the table. */
function axisNamesOf({ dims }: Variable): string[] {
  return dims.map((dim, axis) => (dims.indexOf(dim) === axis ? dim : `${dim} (axis ${axis})`));
}

/** The dimensions, in the order in which they first appear among the variables. */
function axesOf(variables: Variable[]): Axis[] {
  const axes = new Map<string, Axis>();
  for (const variable of variables) {
    for (const [axis, name] of axisNamesOf(variable).entries()) {
      if (axes.has(name)) continue;
      axes.set(name, { name, length: variable.shape[axis], chunk: variable.chunks[axis] });
    }
  }
  return [...axes.values()];
}

/** Gives the index in `held`, a box of the column's own axes, of each row of a slab. */
function indexFinder(slab: Box, axes: number[], held: Box): (row: number) => number {
  const steps = axes.map((axis, own) => ({
    rowsPerStep: product(slab.shape.slice(axis + 1)),
    length: slab.shape[axis],
    first: slab.offset[axis] - held.offset[own],
    stride: product(held.shape.slice(own + 1)),
  }));
  return (row) => {
    let index = 0;
    for (const { rowsPerStep, length, first, stride } of steps) {
      index += (first + (Math.floor(row / rowsPerStep) % length)) * stride;
    }
    return index;
  };
}

/** The rows of a part, in C order. */
export class Table {
  readonly #axes: Axis[];
  readonly #sources: ColumnSource[];

  constructor({ dataset, names, isRaw }: Part, positions: Map<string, PositionAt>) {
    const coordNames = dataset.coordNames;
    const byRank = names
      .map((name) => dataset.variable(name))
      .sort((a, b) => b.dims.length - a.dims.length);
    this.#axes = axesOf([...byRank, ...coordNames.map((name) => dataset.variable(name))]);
    const axisNames = this.#axes.map(({ name }) => name);
    const sourceOf = (heading: string): ColumnSource => {
      if (!coordNames.includes(heading) && !names.includes(heading)) {
        const dim = heading.replace(REPEATED_AXIS_SUFFIX, "");
        const axes = [axisNames.indexOf(heading)];
        if (!coordNames.includes(dim)) return { heading, axes, positionAt: positions.get(dim) };
        return { heading, axes, reader: new ValueReader(dataset.variable(dim), { isRaw }) };
      }
      const variable = dataset.variable(heading);
      const axes = axisNamesOf(variable).map((name) => axisNames.indexOf(name));
      return { heading, axes, reader: new ValueReader(variable, { isRaw }) };
    };
    this.#sources = [...new Set([...axisNames, ...coordNames, ...names])].map(sourceOf);
  }

  /** The dimensions, then the other coordinates, and then the variables. */
  get headings(): string[] {
    return this.#sources.map(({ heading }) => heading);
  }

  get rowCount(): number {
    return product(this.#axes.map(({ length }) => length));
  }

  /** The largest slabs in which no column takes more than its share of the memory. */
  #slabShape(): number[] {
    const shape = this.#axes.map(({ length }) => length);
    const chunks = this.#axes.map(({ chunk }) => chunk);
    const bytesEach = BOX_BYTES / this.#sources.length;
    const fits = (slab: number[]): boolean =>
      this.#sources.every(({ axes, reader }) => {
        const count = product(axes.map((axis) => slab[axis]));
        return (
          count <= (reader?.elementsWithin(bytesEach) ?? bytesEach / Float64Array.BYTES_PER_ELEMENT)
        );
      });
    let rowCount = this.rowCount;
    while (rowCount > 1 && !fits(slabShape(shape, chunks, rowCount))) rowCount /= 2;
    return slabShape(shape, chunks, rowCount);
  }

  /** The box of a column's own axes that is read for a slab. */
  #boxToHold({ axes, reader }: ColumnSource, slab: Box): Box {
    if (reader?.holdsDates && product(reader.variable.shape) <= MAX_DATES_AT_ONCE) {
      return { offset: axes.map(() => 0), shape: reader.variable.shape };
    }
    return {
      offset: axes.map((axis) => slab.offset[axis]),
      shape: axes.map((axis) => slab.shape[axis]),
    };
  }

  async #readBox(source: ColumnSource, box: Box, format: RowFormat): Promise<Column> {
    const { reader, positionAt = Number } = source;
    if (!reader) {
      return { textAt: (index) => String(positionAt(box.offset[0] + index)), kind: "number" };
    }
    const values = await reader.read(box);
    // Bare dates in one box and times of day in the next would be hard to parse.
    const isWhole = product(box.shape) === product(reader.variable.shape);
    const dates = isWhole ? values.dates : values.dates?.map(withTimeOfDay);
    return format.columnOf({ ...values, dates }, reader.variable);
  }

  /** A column whose index is the row in the slab. */
  async #readColumn(source: ColumnSource, slab: Box, format: RowFormat): Promise<Column> {
    const box = this.#boxToHold(source, slab);
    const key = JSON.stringify(box);
    if (source.last?.key !== key) {
      source.last = undefined;
      source.last = { key, column: await this.#readBox(source, box, format) };
    }
    const { textAt, kind } = source.last.column;
    const indexOf = indexFinder(slab, source.axes, box);
    return { textAt: (row) => textAt(indexOf(row)), kind };
  }

  /** The rows, as texts of this format. Nothing is read until the batch before has been taken. */
  async *batches(format: RowFormat): AsyncIterable<Batch> {
    const shape = this.#axes.map(({ length }) => length);
    for (const slab of boxesOf(shape, this.#slabShape())) {
      const reading = this.#sources.map((source) => this.#readColumn(source, slab, format));
      const slabColumns = await Promise.all(reading);
      const slabRows = product(slab.shape);
      for (let first = 0; first < slabRows; first += ROWS_PER_BATCH) {
        const columns = slabColumns.map(({ textAt, kind }) => ({
          textAt: (row: number) => textAt(first + row),
          kind,
        }));
        yield { columns, rowCount: Math.min(ROWS_PER_BATCH, slabRows - first) };
      }
    }
  }
}
