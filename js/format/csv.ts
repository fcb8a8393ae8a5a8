// Tables as CSV in which text stays text.
import { csvFormatRow } from "d3-dsv";
import type { Column } from "./values.js";

/** A spreadsheet would run such text as a formula, or turn it into a number or a date. */
const NOT_TAKEN_AS_TEXT = /^\s*[=+\-@\t\r]|^\s*[\d.][\d.,:/eE+\-\s%]*$/;

/** A leading apostrophe is how a spreadsheet is told that a cell is text. */
function asText(text: string): string {
  return NOT_TAKEN_AS_TEXT.test(text) ? `'${text}` : text;
}

/** A single empty cell is quoted, since readers skip blank lines. */
function csvLine(cells: string[]): string {
  return `${csvFormatRow(cells) || '""'}\n`;
}

/** The line of headings, with its line break. */
export function csvHeader(headings: string[]): string {
  return csvLine(headings.map(asText));
}

/** The first `rowCount` rows of the columns, each with its line break. */
export function csvLines(columns: Column[], rowCount: number): string {
  const cellsOf = (row: number): string[] =>
    columns.map(({ textAt, kind }) => (kind === "text" ? asText(textAt(row)) : textAt(row)));
  return Array.from({ length: rowCount }, (_, row) => csvLine(cellsOf(row))).join("");
}
