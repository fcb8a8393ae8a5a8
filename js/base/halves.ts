import type { Box } from "./shape.js";

/** A regular grid, whose first cell may be cut short. */
export interface Grid {
  /** The shape of a cell. */
  lengths: number[];
  /** How far into the first cell position 0 lies. */
  phase: number[];
}

/** Cuts a box in two between cells of the grid. Undefined if it lies in one cell. */
export function halvesOf({ offset, shape }: Box, { lengths, phase }: Grid): Box[] | undefined {
  for (const [axis, length] of lengths.entries()) {
    const startInCell = (phase[axis] + offset[axis]) % length;
    const cellCount = Math.ceil((startInCell + shape[axis]) / length);
    if (cellCount < 2) continue;
    const cut = Math.floor(cellCount / 2) * length - startInCell;
    return [
      { offset, shape: shape.with(axis, cut) },
      { offset: offset.with(axis, offset[axis] + cut), shape: shape.with(axis, shape[axis] - cut) },
    ];
  }
  return undefined;
}
