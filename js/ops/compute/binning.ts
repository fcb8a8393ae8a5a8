// How the positions along one axis go to the cells of a reduction.
import type { Range } from "../../core/packed.js";
import type { BinsSpec } from "../../core/types.js";
import { joinRanges } from "./ranges.js";

export type Binning = {
  /** How many cells there are. */
  count: number;
} & (
  | {
      /** How many neighbours go to each. 1 keeps the axis, and its whole length reduces it. */
      width: number;
    }
  | {
      /** The cell of each position, or -1 for none. */
      codes: Int32Array;
    }
);

/** The positions that go to these cells. */
export function positionsOfCells(binning: Binning, cells: Range[], length: number): Range[] {
  if ("width" in binning) {
    const { width } = binning;
    return cells.map(({ start, end }) => ({
      start: start * width,
      end: Math.min(end * width, length),
    }));
  }
  const isWanted = new Uint8Array(binning.count);
  for (const { start, end } of cells) isWanted.fill(1, start, end);
  const positions: Range[] = [];
  for (const [start, code] of binning.codes.entries()) {
    if (isWanted[code]) positions.push({ start, end: start + 1 });
  }
  return joinRanges(positions);
}

/** The least range of the cells `within` that these positions go to. There must be one. */
export function cellsOfPositions(binning: Binning, { start, end }: Range, within: Range): Range {
  const cells = { start: within.end, end: within.start };
  const include = (cell: number): void => {
    cells.start = Math.min(cells.start, cell);
    cells.end = Math.max(cells.end, cell + 1);
  };
  if ("width" in binning) {
    for (const position of [start, end - 1]) include(Math.floor(position / binning.width));
    return cells;
  }
  for (const code of binning.codes.subarray(start, end)) {
    if (code >= within.start && code < within.end) include(code);
  }
  return cells;
}

/** For the core: where these positions go, counting from the first of `cells`. */
export function binsOf(binning: Binning, { start, end }: Range, cells: Range): BinsSpec {
  if ("codes" in binning) {
    const toCell = (code: number) =>
      code >= cells.start && code < cells.end ? code - cells.start : -1;
    return { first: 0, width: 1, phase: 0, listed: binning.codes.slice(start, end).map(toCell) };
  }
  const first = Math.floor(start / binning.width) - cells.start;
  // The core counts in 32 bits, so a window is cut down to what the block has of it.
  const width = Math.min(binning.width, end - start);
  const inFirstWindow = Math.min(binning.width - (start % binning.width), width);
  return { first, width, phase: width - inFirstWindow };
}

function greatestCommonDivisor(a: number, b: number): number {
  return b === 0 ? a : greatestCommonDivisor(b, a % b);
}

/** The chunks of the cells that end where blocks do, so that no block is read for two of them. */
export function grainOfWindows(width: number, block: { length: number; phase: number }) {
  const length = block.length / greatestCommonDivisor(block.length, width);
  for (let phase = 0; phase < length; phase++) {
    if ((phase * width) % block.length === block.phase) return { length, phase };
  }
  return { length, phase: 0 };
}
