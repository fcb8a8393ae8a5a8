import type { JSX } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { seriesAsCsv } from "../analysis/csv.js";
import { slabKey } from "../data/slab.js";
import { withUnit } from "../data/viewed-array.js";
import { download } from "../download.js";
import { useAsync, useSize } from "../hooks.js";
import { clamp } from "../numbers.js";
import { Working } from "../panels/working.js";
import { Problem } from "../problems/problem.js";
import type { Theme } from "../theme.js";
import { createLineChart, type LineChart, lineColour } from "./line-chart.js";
import { readSeries, type Series, type SeriesRequest, stretchOf } from "./series.js";

/** PageUp and PageDown move by this share of the plot. */
const PAGE_SHARE = 0.1;

/** The point that a key leads to. The arrow keys pass over points that have no value. */
function pointAfterKey(key: string, from: number | undefined, series: Series): number | undefined {
  const count = series.stretch.end - series.stretch.start;
  const hasValue = (index: number): boolean =>
    series.lines.some(({ numbers }) => !Number.isNaN(numbers[index]));
  const nextWithValue = (start: number, step: number): number => {
    for (let index = start; index >= 0 && index < count; index += step) {
      if (hasValue(index)) return index;
    }
    return from ?? 0;
  };
  const page = Math.ceil(count * PAGE_SHARE);
  if (key === "Home") return nextWithValue(0, 1);
  if (key === "End") return nextWithValue(count - 1, -1);
  if (key === "ArrowRight") return nextWithValue((from ?? -1) + 1, 1);
  if (key === "ArrowLeft") return nextWithValue((from ?? count) - 1, -1);
  if (key === "PageDown") return clamp((from ?? 0) + page, 0, count - 1);
  if (key === "PageUp") return clamp((from ?? 0) - page, 0, count - 1);
  return undefined;
}

interface LegendProps {
  series: Series | undefined;
  /** The index of the point that is read out. */
  point: number | undefined;
  theme: Theme;
}

/** Names the lines, and gives their exact values at one point. */
function Legend({ series, point, theme }: LegendProps): JSX.Element {
  const hasPoint = series !== undefined && point !== undefined;
  return (
    <output class="plot-readout" aria-label="Values of the plot">
      {series && (
        <span>
          {withUnit(series.axis)}{" "}
          <b>{hasPoint && series.axis.labelAt(series.stretch.start + point)}</b>
        </span>
      )}
      {series?.lines.map(({ title, colour, textAt }, index) => (
        <span key={index}>
          <i style={{ background: colour && lineColour(colour, theme) }} />
          {title} <b>{hasPoint && textAt(point)}</b>
        </span>
      ))}
    </output>
  );
}

interface PlotProps {
  request: SeriesRequest;
  /** Without its ending. */
  fileName: string;
  theme: Theme;
  /** Set if the user may give up on a plot that takes long. */
  onCancel?(): void;
}

/** The values along one axis, as lines. Of a long axis, it shows the stretch with the position. */
export function Plot({ request, fileName, theme, onCancel }: PlotProps): JSX.Element {
  const { slab, axes, along, box } = request;
  const container = useRef<HTMLDivElement>(null);
  const chart = useRef<LineChart | undefined>(undefined);
  const [pointed, setPointed] = useState<{ series: Series; index: number }>();
  const size = useSize(container);
  const stretch = stretchOf(request);
  const axis = axes[along];

  const boxAxes = [...(box?.keys() ?? [])];
  const placeKey = JSON.stringify([
    along,
    stretch,
    [...(box ?? [])],
    slabKey(slab, [along, ...boxAxes]),
  ]);
  const reading = useAsync(
    (signal, onProgress) => readSeries(request, { signal, onProgress }),
    [slab.levels, placeKey],
  );
  const series = reading.value;
  // The series from before stays while the next one loads, but faint and with no values read out.
  const drawn = series ?? reading.previous;
  const point = pointed && pointed.series === series ? pointed.index : undefined;

  useLayoutEffect(() => {
    if (!drawn || !container.current || size.width === 0) return;
    const onPoint = (index: number | undefined): void =>
      setPointed(index === undefined ? undefined : { series: drawn, index });
    const created = createLineChart(container.current, drawn, { size, theme, onPoint });
    chart.current = created;
    return () => created.destroy();
  }, [drawn, size, theme]);

  const stepBy = (key: string): boolean => {
    const index = series && pointAfterKey(key, point, series);
    if (!series || index === undefined) return false;
    chart.current?.pointAt(index);
    setPointed({ series, index });
    return true;
  };
  const isAllMissing =
    series?.lines[0] && series.lines.every(({ numbers }) => numbers.every(Number.isNaN));

  return (
    <div class="plot-area">
      {reading.error !== undefined && <Problem error={reading.error} onRetry={reading.retry} />}
      {stretch.end - stretch.start < axis.length && (
        <p class="note">
          Positions {stretch.start} to {stretch.end - 1} of {axis.length}.
        </p>
      )}
      {drawn?.scaleText.unit && <p class="note">The scale is in {drawn.scaleText.unit}.</p>}
      {isAllMissing && <p class="note">Every value here is NaN.</p>}
      <div
        class="plot"
        ref={container}
        role="application"
        // biome-ignore lint/a11y/noNoninteractiveTabindex: its keys step through the values.
        tabIndex={0}
        aria-label={`Line plot along ${axis.name}. Arrow keys step through its values.`}
        aria-busy={reading.isPending}
        onFocus={({ currentTarget }) => currentTarget.matches(":focus-visible") && stepBy("Home")}
        onKeyDown={(event) => stepBy(event.key) && event.preventDefault()}
      />
      {reading.isPending && onCancel && (
        <Working label="Reading the plot" progress={reading.progress} onCancel={onCancel} />
      )}
      <div class="legend">
        <Legend series={series} point={point} theme={theme} />
        <button
          type="button"
          aria-label="Export the plot as CSV"
          disabled={!series}
          onClick={() => series && download(seriesAsCsv(series), `${fileName}.csv`)}
        >
          CSV
        </button>
      </div>
    </div>
  );
}
