// The three ways in which `get` and `stats` print rows.
import type { Variable } from "../../api/index.js";
import { csvHeader, csvLines } from "../../format/csv.js";
import {
  type Column,
  columnOf,
  type ExactValues,
  isMissing,
  unpackedFormatOf,
} from "../../format/values.js";
import { type CommandOption, type OptionValues, UsageError } from "../command.js";
import { escapeControls } from "../text.js";
import { jsonString, jsonTexts } from "./json-texts.js";
import { isoDate } from "./value-reader.js";

/** Turns batches of rows into text, which is printed as it comes. */
export interface RowFormat {
  /** The texts of some values. `variable` is the one that they are from, if any. */
  columnOf(values: ExactValues, variable?: Variable): Promise<Column>;
  /** The text of the next rows, after the headings if they are the first. */
  format(columns: Column[], rowCount: number): string;
  /** What follows the last row. */
  end(): string;
}

/** One long text does not widen its column beyond this. */
const MAX_COLUMN_WIDTH = 60;

/** Aligned columns for people. A column widens when a later batch needs that. */
export class TableFormat implements RowFormat {
  #unprintedHeadings: string[] | undefined;
  readonly #widths: number[];

  constructor(headings: string[]) {
    this.#unprintedHeadings = headings.map(escapeControls);
    this.#widths = headings.map(() => 0);
  }

  columnOf(values: ExactValues, variable?: Variable): Promise<Column> {
    const formatUnpacked = variable && unpackedFormatOf(variable);
    return columnOf(values, { formatDate: isoDate, formatUnpacked });
  }

  format(columns: Column[], rowCount: number): string {
    const cellsOf = (_: unknown, row: number): string[] =>
      columns.map(({ textAt, kind }) =>
        kind === "text" ? escapeControls(textAt(row)) : textAt(row),
      );
    const rows = Array.from({ length: rowCount }, cellsOf);
    if (this.#unprintedHeadings) rows.unshift(this.#unprintedHeadings);
    this.#unprintedHeadings = undefined;

    const widths = this.#widths;
    for (const cells of rows) {
      for (const [index, { length }] of cells.entries()) {
        widths[index] = Math.max(widths[index], Math.min(length, MAX_COLUMN_WIDTH));
      }
    }
    const pad = (cell: string, index: number): string => {
      if (columns[index]?.kind === "number") return cell.padStart(widths[index]);
      return index === widths.length - 1 ? cell : cell.padEnd(widths[index]);
    };
    return rows.map((cells) => `${cells.map(pad).join("  ")}\n`).join("");
  }

  end(): string {
    return this.format([], 0);
  }
}

/** CSV in which, as in pandas's, a missing value is an empty cell. */
class CsvFormat implements RowFormat {
  #unprintedHeader: string;
  /** Programs get the text as it is, but a terminal would obey its control characters. */
  readonly #forDisplay: (text: string) => string;

  constructor(headings: string[], { isTerminal }: { isTerminal: boolean }) {
    this.#forDisplay = isTerminal ? escapeControls : String;
    this.#unprintedHeader = csvHeader(headings.map(this.#forDisplay));
  }

  async columnOf(values: ExactValues): Promise<Column> {
    const { textAt, kind } = await columnOf(values, { formatDate: isoDate });
    if (kind === "text") return { textAt: (index) => this.#forDisplay(textAt(index)), kind };
    return { textAt: (index) => (isMissing(values, index) ? "" : textAt(index)), kind };
  }

  format(columns: Column[], rowCount: number): string {
    const header = this.#unprintedHeader;
    this.#unprintedHeader = "";
    return header + csvLines(columns, rowCount);
  }

  end(): string {
    return this.#unprintedHeader;
  }
}

/** A JSON list of objects, with a line for each. */
class JsonFormat implements RowFormat {
  readonly #keys: string[];
  #hasStarted = false;

  constructor(headings: string[]) {
    this.#keys = headings.map(jsonString);
  }

  async columnOf(values: ExactValues): Promise<Column> {
    return { textAt: await jsonTexts(values), kind: "text" };
  }

  format(columns: Column[], rowCount: number): string {
    const objectOf = (_: unknown, row: number): string => {
      const members = columns.map(({ textAt }, index) => `${this.#keys[index]}: ${textAt(row)}`);
      return `{${members.join(", ")}}`;
    };
    const opening = this.#hasStarted ? ",\n" : "[\n";
    this.#hasStarted = true;
    return opening + Array.from({ length: rowCount }, objectOf).join(",\n");
  }

  end(): string {
    return this.#hasStarted ? "\n]\n" : "[]\n";
  }
}

/** The options that `chooseFormat` reads. */
export const FORMAT_OPTIONS: Record<string, CommandOption> = {
  csv: { help: "Print CSV" },
  json: { help: "Print a JSON list, with an object for each row" },
};

/** Throws if the options ask for two formats. */
export function checkOneFormat(options: OptionValues): void {
  if (options.csv && options.json) throw new UsageError("give either --csv or --json");
}

/** The format that the options ask for. */
export function chooseFormat(headings: string[], options: OptionValues): RowFormat {
  if (options.csv) return new CsvFormat(headings, { isTerminal: process.stdout.isTTY });
  return options.json ? new JsonFormat(headings) : new TableFormat(headings);
}
