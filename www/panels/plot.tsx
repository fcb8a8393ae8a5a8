import type { JSX } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import * as zarr from "zarr-wasm";
import { fieldValues, type NumericField } from "../data/fields.js";
import { decodedChunkBytes, type ViewedArray, valueUnit } from "../data/viewed-array.js";
import { lastSegment } from "../format.js";
import { useAsync, useSize } from "../hooks.js";
import { clamp } from "../numbers.js";
import type { Theme } from "../theme.js";
import { createLineChart, type Line } from "./line-chart.js";
import { Problem } from "./problem.js";

/** One plot may have this many points, and decode this much from this many chunks. */
const MAX_POINTS = 200_000;
const MAX_BYTES = 128e6;
const MAX_CHUNKS = 1024;

/** How many points a plot along an axis can afford. */
export function maxPlotLength(viewed: ViewedArray, axis: number): number {
  const [finest] = viewed.levels;
  const chunkBytes = decodedChunkBytes(viewed, finest);
  const affordableChunks = clamp(Math.floor(MAX_BYTES / chunkBytes), 1, MAX_CHUNKS);
  const { shape, chunks } = finest.reader;
  return Math.min(shape[axis], MAX_POINTS, affordableChunks * chunks[axis]);
}

function valueTitle(viewed: ViewedArray, field: NumericField): string {
  const name = field.name || lastSegment(viewed.path) || "value";
  const unit = valueUnit(viewed);
  return unit ? `${name} (${unit})` : name;
}

/** What to plot. */
export interface PlotProps {
  viewed: ViewedArray;
  field: NumericField;
  /** The axis that the plot runs along. */
  along: number;
  /** A position on every axis. */
  position: number[];
  theme: Theme;
}

/** The values along one axis, as a line. Of a long axis, it shows the stretch with the position. */
export function Plot({ viewed, field, along, position, theme }: PlotProps): JSX.Element {
  const container = useRef<HTMLDivElement>(null);
  const size = useSize(container);
  const axis = viewed.axes[along];
  const length = maxPlotLength(viewed, along);
  const start = position[along] - (position[along] % length);
  const lastPosition = Math.min(start + length, axis.length) - 1;
  const selection: zarr.Selector[] = [...position];
  selection[along] = zarr.slice(start, start + length);

  const readLine = async (signal: AbortSignal): Promise<Line> => {
    const reader = viewed.levels[0].reader as zarr.ZarrArray;
    const { data } = await reader.get(selection, { signal });
    return { axis, start, values: fieldValues(field, data) };
  };
  const { value: line, error, isPending } = useAsync(readLine, [field, JSON.stringify(selection)]);

  useLayoutEffect(() => {
    if (!line || !container.current || size.width === 0) return;
    const chart = createLineChart(container.current, size, line, valueTitle(viewed, field));
    return () => chart.destroy();
  }, [line, size, theme]);

  return (
    <>
      {error !== undefined && <Problem error={error} />}
      {length < axis.length && (
        <p class="note">
          Positions {start} to {lastPosition} of {axis.length}. The slider chooses the stretch.
        </p>
      )}
      {line?.values.every(Number.isNaN) && <p class="note">Every value here is NaN.</p>}
      <div
        class="plot"
        ref={container}
        role="img"
        aria-label={`Line plot along ${axis.name}`}
        aria-busy={isPending}
      />
    </>
  );
}
