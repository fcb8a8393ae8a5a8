import type { JSX } from "preact";
import { useLayoutEffect, useMemo, useRef } from "preact/hooks";
import type { Column, Reduction } from "../data/values.js";
import type { ViewedArray } from "../data/viewed-array.js";
import { useAsync, useSize } from "../hooks.js";
import { clamp } from "../numbers.js";
import { TextField } from "../panels/text-field.js";
import { Problem } from "../problems/problem.js";
import { formatCount } from "../text/format.js";
import type { UpdateView } from "../view.js";
import { readRows, type TableSource, tableOf } from "./rows.js";
import { TableExport } from "./table-export.js";

const ROW_PIXELS = 26;
/** Browsers lay out nothing much taller, so a longer table scrolls in proportion. */
const MAX_SCROLL_PIXELS = 8_000_000;
/** A longer cell ends in an ellipsis, and has all of its text as its tooltip. */
const MAX_CELL_CHARACTERS = 300;

/** Rows that have been read. They keep their own place, since they stay while the next load. */
interface Page {
  table: TableSource;
  rowCount: number;
  columns: Column[];
}

/** How many rows a key moves by. */
function rowsOfKey(key: string, pageRows: number): number | undefined {
  const moves: Record<string, number> = {
    ArrowDown: 1,
    ArrowUp: -1,
    PageDown: pageRows,
    PageUp: -pageRows,
    End: Infinity,
    Home: -Infinity,
  };
  return moves[key];
}

/** A row has one line, so a line break is shown as a sign. */
function Cell({
  column,
  row,
  isLabel,
}: {
  column: Column;
  row: number;
  isLabel: boolean;
}): JSX.Element {
  const text = column.textAt(row);
  const cut = text.length > MAX_CELL_CHARACTERS ? `${text.slice(0, MAX_CELL_CHARACTERS)}…` : text;
  const shown = cut.replace(/\r?\n|\r/g, "↵");
  const attributes = { class: column.kind, title: shown === text ? undefined : text };
  if (!isLabel) return <td {...attributes}>{shown}</td>;
  return (
    <th scope="row" {...attributes}>
      {shown}
    </th>
  );
}

function Rows({ page: { table, rowCount, columns } }: { page: Page }): JSX.Element {
  return (
    <tbody>
      {Array.from({ length: rowCount }, (_, row) => (
        <tr key={row}>
          {columns.map((column, index) => (
            <Cell key={index} column={column} row={row} isLabel={index < table.axes.length} />
          ))}
        </tr>
      ))}
    </tbody>
  );
}

interface TableProps {
  viewed: ViewedArray;
  reductions: (Reduction | undefined)[];
  /** The first row that the view asks for. */
  row: number;
  updateView: UpdateView;
}

/** The array's elements as rows. Only those in sight are read. */
export function Table({ viewed, reductions, row, updateView }: TableProps): JSX.Element {
  const scroller = useRef<HTMLElement>(null);
  const { height } = useSize(scroller);
  const table = useMemo(() => tableOf(viewed, reductions), [viewed, reductions.join()]);
  const pageRows = clamp(Math.floor(height / ROW_PIXELS) - 1, 1, table.rowCount);
  const lastStart = table.rowCount - pageRows;
  const firstRow = clamp(row, 0, lastStart);
  const scrollablePixels = Math.min(lastStart * ROW_PIXELS, MAX_SCROLL_PIXELS);
  const goTo = (wanted: number): void => updateView({ row: clamp(wanted, 0, lastStart) });

  const readPage = async (signal: AbortSignal): Promise<Page> => {
    if (!Number.isSafeInteger(table.rowCount)) throw new Error("It has too many rows to count.");
    const columns = await readRows(table, { start: firstRow, end: firstRow + pageRows }, signal);
    return { table, rowCount: pageRows, columns };
  };
  const reading = useAsync(readPage, [table, firstRow, pageRows]);
  const page = reading.value ?? reading.previous;

  // In a long table one pixel stands for many rows, so the row leads and the scroll bar follows.
  const rowAt = (scrollTop: number): number =>
    scrollablePixels > 0 ? Math.round(Math.min(scrollTop / scrollablePixels, 1) * lastStart) : 0;
  const followedTop = useRef(0);
  useLayoutEffect(() => {
    const element = scroller.current;
    if (!element) return;
    if (rowAt(element.scrollTop) !== firstRow)
      element.scrollTop = (firstRow / lastStart) * scrollablePixels;
    followedTop.current = element.scrollTop;
  }, [firstRow, scrollablePixels, height]);

  const goToTyped = (text: string): string | undefined => {
    if (text.trim() === "") return undefined;
    const wanted = Number(text.replaceAll(",", ""));
    if (!Number.isInteger(wanted) || wanted < 0 || wanted >= table.rowCount) {
      return `Rows run from 0 to ${table.rowCount - 1}.`;
    }
    goTo(wanted);
    return undefined;
  };

  return (
    <>
      {reading.error !== undefined && <Problem error={reading.error} onRetry={reading.retry} />}
      <section
        class="table"
        ref={scroller}
        // biome-ignore lint/a11y/noNoninteractiveTabindex: a region that scrolls must take keys.
        tabIndex={0}
        aria-label={formatCount(table.rowCount, "row")}
        aria-busy={reading.isPending || height === 0}
        onScroll={({ currentTarget: { scrollTop } }) => {
          if (scrollTop !== followedTop.current) goTo(rowAt(scrollTop));
        }}
        onWheel={(event) => {
          if (scrollablePixels < MAX_SCROLL_PIXELS || event.deltaY === 0) return;
          event.preventDefault();
          goTo(firstRow + Math.sign(event.deltaY) * Math.ceil(Math.abs(event.deltaY) / ROW_PIXELS));
        }}
        onKeyDown={(event) => {
          const rows = rowsOfKey(event.key, pageRows);
          if (rows === undefined) return;
          event.preventDefault();
          goTo(firstRow + rows);
        }}
      >
        <div style={{ height: `${scrollablePixels + height}px` }}>
          <table>
            <thead>
              <tr>
                {table.headings.map((heading, index) => (
                  <th key={index} scope="col" class={page?.columns[index]?.kind}>
                    {heading}
                  </th>
                ))}
              </tr>
            </thead>
            {page?.table === table && <Rows page={page} />}
          </table>
        </div>
      </section>
      <div class="legend">
        <span class="note row-count">{formatCount(table.rowCount, "row")}</span>
        <TextField
          class="go-to"
          label="Go to row"
          placeholder="Go to row"
          value=""
          onCommit={goToTyped}
        />
        <TableExport table={table} fileName={viewed.name} />
      </div>
    </>
  );
}
