import type { JSX } from "preact";
import { useMemo, useRef, useState } from "preact/hooks";
import * as zarr from "zarr-wasm";
import type { ViewedArray } from "../data/viewed-array.js";
import { formatCount, formatValue } from "../format.js";
import { useAsync, useSize } from "../hooks.js";
import { product } from "../numbers.js";
import { Problem } from "./problem.js";

const ROW_PIXELS = 26;
/** Browsers lay out nothing much taller, so a longer table scrolls in proportion. */
const MAX_SCROLL_PIXELS = 8_000_000;
const MAX_CELL_CHARACTERS = 300;

/** The rows that are in sight. */
interface RowWindow {
  firstRow: number;
  rowCount: number;
  /** How far the table can be scrolled. */
  scrollablePixels: number;
}

function rowsInSight(totalRows: number, height: number, scrollTop: number): RowWindow {
  const rowsBelowHeader = Math.max(Math.floor(height / ROW_PIXELS) - 1, 1);
  const rowCount = Math.min(rowsBelowHeader, totalRows);
  const hiddenRows = totalRows - rowCount;
  const scrollablePixels = Math.min(hiddenRows * ROW_PIXELS, MAX_SCROLL_PIXELS);
  const scrolledFraction = scrollablePixels > 0 ? Math.min(scrollTop / scrollablePixels, 1) : 0;
  return { firstRow: Math.round(scrolledFraction * hiddenRows), rowCount, scrollablePixels };
}

/** The label on each axis of the element with this index in C order. */
function labelsOf({ array, axes }: ViewedArray, flatIndex: number): string[] {
  return axes.map((axis, axisIndex) => {
    const stride = product(array.shape.slice(axisIndex + 1));
    return axis.labelAt(Math.floor(flatIndex / stride) % axis.length);
  });
}

interface RowProps {
  viewed: ViewedArray;
  flatIndex: number;
  element: unknown;
}

function Row({ viewed, flatIndex, element }: RowProps): JSX.Element {
  const { fields } = viewed.array.dtype;
  const cells = fields ? fields.map(({ name }) => (element as zarr.Struct)[name]) : [element];
  return (
    <tr>
      {labelsOf(viewed, flatIndex).map((label, column) => (
        <th key={column} scope="row">
          {label}
        </th>
      ))}
      {cells.map((cell, column) => (
        <td key={column}>{formatValue(cell).slice(0, MAX_CELL_CHARACTERS)}</td>
      ))}
    </tr>
  );
}

/** The array's elements as rows. Only those in sight are read. */
export function Table({ viewed }: { viewed: ViewedArray }): JSX.Element {
  const { array, axes } = viewed;
  const scroller = useRef<HTMLElement>(null);
  const [scrollTop, setScrollTop] = useState(0);
  const { height } = useSize(scroller);
  const flattened = useMemo(() => array.reshape([-1]), [array]);
  const totalRows = product(array.shape);
  const { firstRow, rowCount, scrollablePixels } = rowsInSight(totalRows, height, scrollTop);

  // A page keeps its own first row, since it stays on show while the next one loads.
  const readPage = async (signal: AbortSignal) => {
    const { data } = await flattened.get([zarr.slice(firstRow, firstRow + rowCount)], { signal });
    return { firstRow, elements: [...(data as Iterable<unknown>)] };
  };
  const { value: page, error, isPending } = useAsync(readPage, [flattened, firstRow, rowCount]);

  const valueHeadings = array.dtype.fields?.map(({ name }) => name) ?? ["value"];
  const headings = [...axes.map(({ name }) => name), ...valueHeadings];
  return (
    <>
      {error !== undefined && <Problem error={error} />}
      <section
        class="table"
        ref={scroller}
        // biome-ignore lint/a11y/noNoninteractiveTabindex: a region that scrolls must take keys.
        tabIndex={0}
        aria-label={formatCount(totalRows, "row")}
        aria-busy={isPending || height === 0}
        onScroll={(event) => setScrollTop(event.currentTarget.scrollTop)}
      >
        <div style={{ height: `${scrollablePixels + height}px` }}>
          <table>
            <thead>
              <tr>
                {headings.map((heading, column) => (
                  <th key={column} scope="col">
                    {heading}
                  </th>
                ))}
              </tr>
            </thead>
            <tbody>
              {page?.elements.map((element, row) => (
                <Row key={row} viewed={viewed} flatIndex={page.firstRow + row} element={element} />
              ))}
            </tbody>
          </table>
        </div>
      </section>
    </>
  );
}
