// Exports plots and tables as CSV.
import { csvHeader, csvLines } from "../../js/format/csv.js";
import type { Column } from "../data/values.js";
import { withUnit } from "../data/viewed-array.js";
import type { OnProgress } from "../hooks.js";
import type { Series } from "../plot/series.js";
import { readRows, type TableSource } from "../table/rows.js";
import { formatCount } from "../text/format.js";

const MAX_ROWS = 10_000_000;
/** Few enough for the page to keep answering while they are formatted. */
const ROWS_PER_BATCH = 10_000;
/** It tells a spreadsheet that the file is in UTF-8. */
const BYTE_ORDER_MARK = "\ufeff";

function csvFile(headings: string[], parts: BlobPart[]): Blob {
  const header = `${BYTE_ORDER_MARK}${csvHeader(headings)}`;
  return new Blob([header, ...parts], { type: "text/csv" });
}

export function seriesAsCsv({ axis, stretch, lines }: Series): Blob {
  const labels: Column = {
    textAt: (row) => axis.labelAt(stretch.start + row),
    kind: axis.labelKind,
  };
  const headings = [withUnit(axis), ...lines.map(({ title }) => title)];
  return csvFile(headings, [csvLines([labels, ...lines], stretch.end - stretch.start)]);
}

export async function tableAsCsv(
  table: TableSource,
  { signal, onProgress }: { signal: AbortSignal; onProgress: OnProgress },
): Promise<Blob> {
  const { rowCount, headings } = table;
  if (rowCount > MAX_ROWS) {
    throw new Error(
      `The page exports at most ${formatCount(MAX_ROWS, "row")}, and this table has ` +
        `${rowCount.toLocaleString("en")}. Save a part of it, and export that.`,
    );
  }
  const parts: Blob[] = [];
  for (let start = 0; start < rowCount; start += ROWS_PER_BATCH) {
    const end = Math.min(start + ROWS_PER_BATCH, rowCount);
    const columns = await readRows(table, { start, end }, signal);
    parts.push(new Blob([csvLines(columns, end - start)]));
    onProgress(end / rowCount);
    // Cached rows arrive without a pause, in which the page could draw or be told to cancel.
    await new Promise((resolve) => setTimeout(resolve));
    signal.throwIfAborted();
  }
  return csvFile(headings, parts);
}
