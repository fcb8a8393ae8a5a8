// Draws a series with uPlot.
import { ticks } from "d3-array";
import { hcl } from "d3-color";
import uPlot from "uplot";
import { formatTick } from "../../js/format/numbers.js";
import type { Size } from "../hooks.js";
import { clamp } from "../numbers.js";
import type { Theme } from "../theme.js";
import type { Series } from "./series.js";

// These are in pixels.
const MIN_CHART_HEIGHT = 60;
const LABEL_CHARACTER_WIDTH = 7;
const LABEL_GAP_WIDTH = 24;
const MIN_LABEL_WIDTH = 28;
const LABEL_ROW_HEIGHT = 36;
const RIGHT_PADDING = 12;
/** With less room than this for each point, only those that no line reaches are marked. */
const MIN_PIXELS_PER_MARK = 10;
/** The share of the values' range that is left free above and below them. */
const MARGIN_SHARE = 0.08;
/** A channel's colour is kept within these lightnesses, so that it shows against the page. */
const LIGHTNESS: Record<Theme, { least: number; most: number }> = {
  light: { least: 0, most: 55 },
  dark: { least: 60, most: 100 },
};

/** Where each point lies along the chart. uPlot needs those places to rise. */
interface Places {
  places: number[];
  /** Set if the places are a coordinate's numbers, or with -1 their negatives. */
  sign?: number;
}

/** By the axis's numbers or times if they run one way, and otherwise by position. */
function placesOf({ axis, stretch }: Series): Places {
  const positions = Array.from(
    { length: stretch.end - stretch.start },
    (_, at) => stretch.start + at,
  );
  const { valueAt, labelKind } = axis;
  if (!valueAt) return { places: positions };
  const sign = valueAt(stretch.end - 1) < valueAt(stretch.start) ? -1 : 1;
  const places = positions.map((position) => sign * valueAt(position));
  const rises = places.every((place, at) => Number.isFinite(place) && !(place <= places[at - 1]));
  if (!rises) return { places: positions };
  return {
    places,
    sign: labelKind === "number" && Number.isSafeInteger(Math.round(places[0])) ? sign : undefined,
  };
}

function labelWidth(label: string): number {
  return LABEL_CHARACTER_WIDTH * label.length;
}

/** A label that would stick out of the chart is left out, rather than cut. */
function ifItFits(chart: uPlot, place: number, label: string): string {
  const { min = 0, max = 1 } = chart.scales.x as { min?: number; max?: number };
  const left = chart.bbox.left / devicePixelRatio;
  const middle = left + ((place - min) / (max - min)) * (chart.bbox.width / devicePixelRatio);
  const reach = labelWidth(label) / 2;
  return middle - reach >= 0 && middle + reach <= chart.width ? label : "";
}

/** Ticks at round numbers. Whole numbers, such as the planes of a stack, get none between them. */
function numberTicks(places: number[], sign: number, width: number): uPlot.Axis {
  const areWhole = places.every(Number.isInteger);
  return {
    splits(_chart, _axis, min, max) {
      const longest = Math.max(...[min, max].map((end) => labelWidth(formatTick(end, max - min))));
      const round = ticks(min, max, Math.max(width / (1.5 * longest + 2 * LABEL_GAP_WIDTH), 1));
      return areWhole ? round.filter(Number.isInteger) : round;
    },
    values: (chart, splits) =>
      splits.map((place) => {
        const label = formatTick(sign * place, splits[1] - splits[0] || 0);
        return ifItFits(chart, place, label);
      }),
  };
}

/** Ticks that lie at points, and show their labels. This suits dates of any calendar. */
function labelTicks({ axis, stretch }: Series, places: number[], width: number): uPlot.Axis {
  const labelsByPlace = new Map<number, string>();
  return {
    splits(_chart, _axis, min, max) {
      labelsByPlace.clear();
      let nextFree = min;
      for (const [index, place] of places.entries()) {
        if (place < nextFree || place > max) continue;
        const label = axis.labelAt(stretch.start + index);
        labelsByPlace.set(place, label);
        nextFree = place + ((1.3 * labelWidth(label) + 2 * LABEL_GAP_WIDTH) * (max - min)) / width;
      }
      return [...labelsByPlace.keys()];
    },
    values: (chart, splits) =>
      splits.map((place) => ifItFits(chart, place, labelsByPlace.get(place) ?? "")),
  };
}

function valueRange(_chart: uPlot, min: number | null, max: number | null): uPlot.Range.MinMax {
  if (min === null || max === null) return [0, 1];
  const margin = MARGIN_SHARE * (max - min || Math.abs(max) || 1);
  return [min - margin, max + margin];
}

function valueTicks({ scaleText }: Series, height: number): uPlot.Axis {
  return {
    splits: (_chart, _axis, min, max) =>
      scaleText.ticks(min, max, Math.max(height / LABEL_ROW_HEIGHT - 1, 2)),
    values: (_chart, splits) =>
      splits.map((value) => scaleText.format(value, splits[1] - splits[0] || 0)),
    size: (_chart, labels) =>
      Math.max(MIN_LABEL_WIDTH, ...(labels ?? []).map(labelWidth)) + LABEL_GAP_WIDTH / 2,
  };
}

/** The points that have a gap on both sides, and so would not show in a line. */
function isolatedPoints(values: (number | null)[]): number[] {
  const isGap = (index: number): boolean => (values[index] ?? null) === null;
  return [...values.keys()].filter(
    (index) => !isGap(index) && isGap(index - 1) && isGap(index + 1),
  );
}

/** A line's colour, made dark or light enough for the page. */
export function lineColour(colour: string, theme: Theme): string {
  const adjusted = hcl(colour);
  adjusted.l = clamp(adjusted.l, LIGHTNESS[theme].least, LIGHTNESS[theme].most);
  return adjusted.formatHex();
}

export interface LineChart {
  /** Puts the cursor on a point, as the pointer would. */
  pointAt(index: number): void;
  destroy(): void;
}

interface ChartOptions {
  size: Size;
  theme: Theme;
  /** Takes the index of the point under the pointer, or undefined for none. */
  onPoint(index: number | undefined): void;
}

/** Adds a chart to `container`, whose CSS gives its colours. The caller must destroy it. */
export function createLineChart(
  container: HTMLElement,
  series: Series,
  { size, theme, onPoint }: ChartOptions,
): LineChart {
  const { width } = size;
  const height = Math.max(size.height, MIN_CHART_HEIGHT);
  const { places, sign } = placesOf(series);
  const columns = series.lines.map(({ numbers }) =>
    Array.from(numbers, (value) => (Number.isFinite(value) ? value : null)),
  );
  const cssColour = (property: string) => (): string =>
    getComputedStyle(container).getPropertyValue(property);
  const axisStyle = {
    stroke: cssColour("color"),
    grid: { stroke: cssColour("border-top-color"), width: 1 },
    ticks: { show: false },
    font: "11px system-ui",
  };
  const isDense = width / places.length < MIN_PIXELS_PER_MARK;
  const lines = series.lines.map(({ colour }, index): uPlot.Series => {
    const stroke = colour ? lineColour(colour, theme) : cssColour("caret-color");
    const filter = isDense ? isolatedPoints(columns[index]) : null;
    return { stroke, width: 1.5, points: { show: !isDense, filter, size: 5, fill: stroke } };
  });
  const placeTicks = sign ? numberTicks(places, sign, width) : labelTicks(series, places, width);
  let isPointedByKey = false;
  const options: uPlot.Options = {
    width,
    height,
    padding: [10, RIGHT_PADDING, 0, 0],
    legend: { show: false },
    cursor: { y: false },
    scales: { x: { time: false }, y: { range: valueRange } },
    axes: [
      { ...axisStyle, ...placeTicks, size: 26 },
      { ...axisStyle, ...valueTicks(series, height) },
    ],
    series: [{}, ...lines],
    hooks: { setCursor: [({ cursor }) => isPointedByKey || onPoint(cursor.idx ?? undefined)] },
  };
  const chart = new uPlot(options, [places, ...columns], container);
  return {
    pointAt(index) {
      // Many points may share a pixel, so the chart's own idea of the point is not asked for.
      isPointedByKey = true;
      chart.setCursor({ left: chart.valToPos(places[index], "x"), top: 0 });
      isPointedByKey = false;
    },
    destroy: () => chart.destroy(),
  };
}
