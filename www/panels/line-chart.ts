// Draws a line with uPlot.
import uPlot from "uplot";
import { type Axis, axisTitle } from "../data/viewed-array.js";
import { formatNumber } from "../format.js";
import type { Size } from "../hooks.js";

/** The values at consecutive positions of an axis. */
export interface Line {
  axis: Axis;
  /** The position of the first value. */
  start: number;
  values: Float32Array | Float64Array;
}

// These are in pixels.
const LEGEND_HEIGHT = 30;
const MIN_CHART_HEIGHT = 60;
const LABEL_CHARACTER_WIDTH = 8;
const LABEL_GAP_WIDTH = 30;

/** What the legend shows while the pointer is not over the chart. */
const NO_VALUE = "–";

/** The numbers that the positions stand for, if the axis has such numbers and they rise. */
function risingCoordinates(axis: Axis, positions: number[]): number[] | undefined {
  if (!axis.valueAt) return undefined;
  const coordinates = positions.map(axis.valueAt);
  const rises = coordinates.every((value, index) => index === 0 || value > coordinates[index - 1]);
  return rises ? coordinates : undefined;
}

function numberTicks(digits?: number): uPlot.Axis {
  return { values: (_chart, ticks) => ticks.map((value) => formatNumber(value, digits)) };
}

/** Ticks that lie at positions, and show those positions' labels. */
function labelTicks({ axis, start }: Line): uPlot.Axis {
  const labelAt = (position: number): string => {
    const exists = Number.isInteger(position) && position >= 0 && position < axis.length;
    return exists ? axis.labelAt(position) : "";
  };
  return {
    space: LABEL_GAP_WIDTH + LABEL_CHARACTER_WIDTH * labelAt(start).length,
    values: (_chart, ticks) => ticks.map(labelAt),
  };
}

/** Adds a chart to `container`, whose CSS gives its colours. The caller must destroy it. */
export function createLineChart(
  container: HTMLElement,
  size: Size,
  line: Line,
  valueTitle: string,
): uPlot {
  const { axis, start, values } = line;
  const positions = Array.from(values, (_, index) => start + index);
  // Labels that do not rise, and dates of any calendar, are put at their positions.
  const coordinates = risingCoordinates(axis, positions);
  const xTicks = coordinates ? numberTicks() : labelTicks(line);
  const valuesWithGaps = Array.from(values, (value) => (Number.isFinite(value) ? value : null));

  const cssColour = (property: string) => (): string =>
    getComputedStyle(container).getPropertyValue(property);
  const axisStyle = {
    stroke: cssColour("color"),
    grid: { stroke: cssColour("border-top-color"), width: 1 },
    ticks: { show: false },
    font: "11px system-ui",
    labelFont: "12px system-ui",
  };
  const xSeries: uPlot.Series = {
    label: axisTitle(axis),
    value: (_chart, _value, _series, index) =>
      index === null ? NO_VALUE : axis.labelAt(start + index),
  };
  const ySeries: uPlot.Series = {
    label: valueTitle,
    stroke: cssColour("caret-color"),
    width: 1.5,
    value: (_chart, value, _series, index) =>
      index === null ? NO_VALUE : formatNumber(value ?? Number.NaN, 7),
  };
  const options: uPlot.Options = {
    width: size.width,
    height: Math.max(size.height - LEGEND_HEIGHT, MIN_CHART_HEIGHT),
    padding: [10, 36, 0, 0],
    scales: { x: { time: false } },
    axes: [
      { ...axisStyle, ...xTicks, size: 26 },
      { ...axisStyle, ...numberTicks(5), size: 64 },
    ],
    series: [xSeries, ySeries],
  };
  return new uPlot(options, [coordinates ?? positions, valuesWithGaps], container);
}
