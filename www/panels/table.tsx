// Elements as rows. Only those in sight are read.
import type { JSX } from "preact";
import { useMemo, useRef, useState } from "preact/hooks";
import * as zarr from "zarr-wasm";
import type { Subject } from "../data/subject.js";
import { counted, formatValue, product } from "../format.js";
import { useAsync, useSize } from "../hooks.js";
import { Problem } from "./problem.js";

const ROW_PIXELS = 26;
/** Browsers lay out nothing much taller, so a longer table scrolls in proportion. */
const MOST_PIXELS = 8_000_000;
const MOST_TEXT = 300;

export function Table({ subject: { array, axes } }: { subject: Subject }): JSX.Element {
  const [scroller, [scrolled, setScrolled]] = [useRef<HTMLElement>(null), useState(0)];
  const [[, height], total] = [useSize(scroller), product(array.shape)];
  const rows = useMemo(() => array.reshape([-1]), [array]);
  const count = Math.min(Math.max(Math.floor(height / ROW_PIXELS) - 1, 1), total);
  const travel = Math.min((total - count) * ROW_PIXELS, MOST_PIXELS);
  const first = travel > 0 ? Math.round(Math.min(scrolled / travel, 1) * (total - count)) : 0;
  const read = async (signal: AbortSignal) => {
    const { data } = await rows.get([zarr.slice(first, first + count)], { signal });
    return { first, elements: [...(data as Iterable<unknown>)] };
  };
  const { value: page, error, isPending } = useAsync(read, [rows, first, count]);
  const fields = array.dtype.fields?.map(({ name }) => name);
  const labelsOf = (flat: number): string[] =>
    axes.map((axis, at) =>
      axis.text(Math.floor(flat / product(array.shape.slice(at + 1))) % axis.length),
    );
  return (
    <>
      {error !== undefined && <Problem error={error} />}
      <section
        class="table"
        ref={scroller}
        // biome-ignore lint/a11y/noNoninteractiveTabindex: a region that scrolls must take the keyboard.
        tabIndex={0}
        aria-label={counted(total, "row")}
        aria-busy={isPending || height === 0}
        onScroll={(event) => setScrolled(event.currentTarget.scrollTop)}
      >
        <div style={{ height: `${travel + height}px` }}>
          <table>
            <thead>
              <tr>
                {[...axes.map(({ name }) => name), ...(fields ?? ["value"])].map((name, at) => (
                  <th key={at} scope="col">
                    {name}
                  </th>
                ))}
              </tr>
            </thead>
            <tbody>
              {page?.elements.map((element, row) => (
                <tr key={row}>
                  {labelsOf(page.first + row).map((label, at) => (
                    <th key={at} scope="row">
                      {label}
                    </th>
                  ))}
                  {(fields?.map((name) => (element as zarr.Struct)[name]) ?? [element]).map(
                    (cell, at) => (
                      <td key={at}>{formatValue(cell).slice(0, MOST_TEXT)}</td>
                    ),
                  )}
                </tr>
              ))}
            </tbody>
          </table>
        </div>
      </section>
    </>
  );
}
