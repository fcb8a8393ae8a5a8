// The part of an array that the sliders and the channels' switches choose.
import type { AxisChoice, Reduction, Values } from "./values.js";
import type { Level } from "./viewed-array.js";

export interface Slab {
  /** Their values are plain numbers: of records, one field has been taken. */
  levels: Level[];
  /** A position on every axis of the finest level. */
  position: number[];
  /** For each axis, what takes the place of its position, if anything does. */
  reductions: (Reduction | undefined)[];
  /** The axis that `channels` are positions on, if there is one. */
  channelAxis: number | undefined;
  /** The channels that show. Without an axis of them there is only channel 0. */
  channels: number[];
}

/** The position in a level that covers one of the finest level. It may lie outside the level. */
export function positionInLevel(
  { factors, offsets }: Level,
  axis: number,
  position: number,
): number {
  return Math.floor((position - offsets[axis]) / factors[axis]);
}

/** One channel of a level. `choices` are for the axes that the slab's own choice does not serve. */
export function selectFrom(
  slab: Slab,
  { level, channel }: { level: Level; channel: number },
  choices: Map<number, AxisChoice>,
): Values {
  const choiceFor = (length: number, axis: number): AxisChoice => {
    const reduction = slab.reductions[axis];
    if (reduction) return { start: 0, end: length, reduction };
    const position = axis === slab.channelAxis ? channel : slab.position[axis];
    // A level whose length was rounded down lacks the last position.
    return Math.min(positionInLevel(level, axis, position), length - 1);
  };
  const { values } = level;
  return values.select(
    values.shape.map((length, axis) => choices.get(axis) ?? choiceFor(length, axis)),
  );
}

/** Text that differs between two slabs of one array, unless they differ only on the `free` axes. */
export function slabKey(
  { position, reductions, channelAxis, channels }: Slab,
  free: number[],
): string {
  const choices = position.map((index, axis) => {
    if (free.includes(axis)) return "";
    return axis === channelAxis ? channels.join("+") : (reductions[axis] ?? index);
  });
  return `${choices} ${channels.length}`;
}
