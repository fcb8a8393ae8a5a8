// The values along one axis, as a line.
import type { JSX } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import uPlot from "uplot";
import * as zarr from "zarr-wasm";
import { type NumericField, numbersOf } from "../data/fields.js";
import { type Axis, type Subject, titleOf, unitOf } from "../data/subject.js";
import { clamp, formatNumber, product } from "../format.js";
import { useAsync, useSize } from "../hooks.js";
import { Problem } from "./problem.js";

const MOST_POINTS = 200_000;
const MOST_BYTES = 128e6;
const MOST_CHUNKS = 1024;

/** How many points a plot can afford. Of a longer axis it shows the stretch that holds the position. */
export function stretchOf({ levels: [{ reader }], array }: Subject, along: number): number {
  const chunks = clamp(
    Math.floor(MOST_BYTES / (product(reader.chunks) * (array.dtype.size ?? 8))),
    1,
    MOST_CHUNKS,
  );
  return Math.min(reader.shape[along], MOST_POINTS, chunks * reader.chunks[along]);
}

function create(
  holder: HTMLElement,
  size: [number, number],
  axis: Axis,
  name: string,
  start: number,
  values: ArrayLike<number>,
): uPlot {
  const positions = Array.from(values, (_, at) => start + at);
  const numbers = axis.value && positions.map(axis.value);
  // Labels that do not rise, and dates of any calendar, are put at their positions.
  const isNumeric = numbers?.every((value, at) => at === 0 || value > numbers[at - 1]) ?? false;
  const colour = (property: string) => (): string =>
    getComputedStyle(holder).getPropertyValue(property);
  const look = {
    stroke: colour("color"),
    grid: { stroke: colour("border-top-color"), width: 1 },
    ticks: { show: false },
    font: "11px system-ui",
    labelFont: "12px system-ui",
  };
  const labelAt = (at: number): string =>
    Number.isInteger(at) && at >= 0 && at < axis.length ? axis.text(at) : "";
  const across: uPlot.Axis = isNumeric
    ? { values: (_, splits) => splits.map((at) => formatNumber(at)) }
    : { space: 30 + 8 * labelAt(start).length, values: (_, splits) => splits.map(labelAt) };
  const options: uPlot.Options = {
    width: size[0],
    height: Math.max(size[1] - 30, 60),
    padding: [10, 36, 0, 0],
    scales: { x: { time: false } },
    axes: [
      { ...look, ...across, size: 26 },
      { ...look, size: 64, values: (_, splits) => splits.map((value) => formatNumber(value, 5)) },
    ],
    series: [
      {
        label: titleOf(axis),
        value: (_, __, ___, at) => (at === null ? "–" : axis.text(start + at)),
      },
      {
        label: name,
        stroke: colour("caret-color"),
        width: 1.5,
        value: (_, value, __, at) => (at === null ? "–" : formatNumber(value ?? Number.NaN, 7)),
      },
    ],
  };
  return new uPlot(
    options,
    [
      isNumeric ? (numbers as number[]) : positions,
      Array.from(values, (value) => (Number.isFinite(value) ? value : null)),
    ],
    holder,
  );
}

interface Props {
  subject: Subject;
  field: NumericField;
  along: number;
  /** A position on every axis. */
  point: number[];
  theme: string;
}

export function Plot({ subject, field, along, point, theme }: Props): JSX.Element {
  const [holder, axis, stretch] = [
    useRef<HTMLDivElement>(null),
    subject.axes[along],
    stretchOf(subject, along),
  ];
  const [size, start] = [useSize(holder), point[along] - (point[along] % stretch)];
  const selection = point.map((at, own) =>
    own === along ? zarr.slice(start, start + stretch) : at,
  );
  const read = async (signal: AbortSignal) => {
    const { data } = await (subject.levels[0].reader as zarr.ZarrArray).get(selection, { signal });
    return { axis, start, values: numbersOf(field, data) };
  };
  const { value: line, error, isPending } = useAsync(read, [field, JSON.stringify(selection)]);
  useLayoutEffect(() => {
    if (!line || !holder.current || size[0] === 0) return;
    const name = [
      field.name || subject.path.split("/").at(-1) || "value",
      unitOf(subject) && `(${unitOf(subject)})`,
    ].join(" ");
    const plot = create(holder.current, size, line.axis, name, line.start, line.values);
    return () => plot.destroy();
  }, [line, size, theme]);
  return (
    <>
      {error !== undefined && <Problem error={error} />}
      {stretch < axis.length && (
        <p class="note">
          Positions {start} to {Math.min(start + stretch, axis.length) - 1} of {axis.length}. The
          slider chooses the stretch.
        </p>
      )}
      {line?.values.every(Number.isNaN) && <p class="note">Every value here is NaN.</p>}
      <div
        class="plot"
        ref={holder}
        role="img"
        aria-label={`Line plot along ${axis.name}`}
        aria-busy={isPending}
      />
    </>
  );
}
