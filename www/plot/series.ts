// Reads the values along one axis: at one place, or as the mean of a box.
import type { Channel } from "../data/channels.js";
import { type Slab, selectFrom } from "../data/slab.js";
import type { AxisChoice, Elements } from "../data/values.js";
import { type Axis, decodedChunkBytes, type Level } from "../data/viewed-array.js";
import type { OnProgress } from "../hooks.js";
import { clamp, type Interval } from "../numbers.js";
import type { ScaleText } from "../text/scales.js";

/** One plot may have this many points, and decode this much from this many chunks. */
const MAX_POINTS = 200_000;
const MAX_BYTES = 128e6;
const MAX_CHUNKS = 1024;

export interface Line extends Elements {
  /** With its unit. */
  title: string;
  /** That of its channel, if it has one. */
  colour?: string;
}

/** The values at consecutive positions of an axis, in each channel. */
export interface Series {
  axis: Axis;
  stretch: Interval;
  lines: Line[];
  scaleText: ScaleText;
}

export interface SeriesRequest {
  slab: Slab;
  axes: Axis[];
  /** The axis that it runs along. */
  along: number;
  /** What to call the values. */
  title: string;
  /** Set if the slab's channels are these. */
  channels?: Channel[];
  /** The stretches, by axis, over which the mean is taken. */
  box?: Map<number, Interval>;
}

/** How many points a plot along an axis can afford. */
export function maxSeriesLength(finest: Level, axis: number): number {
  const affordableChunks = clamp(Math.floor(MAX_BYTES / decodedChunkBytes(finest)), 1, MAX_CHUNKS);
  const { shape, chunks } = finest.values;
  return Math.min(shape[axis], MAX_POINTS, affordableChunks * chunks[axis]);
}

/** Of an axis that is too long, the stretch with the slab's position. A box's mean is streamed. */
export function stretchOf({ slab, axes, along, box }: SeriesRequest): Interval {
  const length = box ? MAX_POINTS : maxSeriesLength(slab.levels[0], along);
  const start = slab.position[along] - (slab.position[along] % length);
  return { start, end: Math.min(start + length, axes[along].length) };
}

export async function readSeries(
  request: SeriesRequest,
  { signal, onProgress }: { signal: AbortSignal; onProgress: OnProgress },
): Promise<Series> {
  const { slab, axes, along, title, channels, box = new Map() } = request;
  const [level] = slab.levels;
  const stretch = stretchOf(request);
  const choices = new Map<number, AxisChoice>([...box, [along, stretch]]);
  // What is left after selecting are the box's axes and the plot's, in the array's order.
  const remaining = [...choices.keys()].sort((a, b) => a - b);
  const boxAxes = Array.from(box.keys(), (axis) => remaining.indexOf(axis));
  const hasOneLine = along === slab.channelAxis || slab.channelAxis === undefined;
  const shown = hasOneLine ? [0] : slab.channels;

  const lines: Line[] = [];
  for (const [index, channel] of shown.entries()) {
    const selected = selectFrom(slab, { level, channel }, choices);
    const values = box.size > 0 ? selected.reduce("mean", boxAxes) : selected;
    const elements = await values.read({
      signal,
      onProgress: ({ done, total }) => onProgress((index + done / (total || 1)) / shown.length),
    });
    const own = hasOneLine ? undefined : channels?.[channel];
    lines.push({ ...elements, title: own?.label ?? title, colour: own?.colour });
  }
  return { axis: axes[along], stretch, lines, scaleText: level.values.scaleText };
}
