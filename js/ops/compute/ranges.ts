// The part of an array that a read wants, as a sorted list of ranges along each axis.
import { type Box, positionOf, product, stridesOf } from "../../base/shape.js";
import { type Piece, type Range, selectorsOfPiece } from "../../core/packed.js";
import type { Runs } from "../../core/runs.js";

/** It stands for every combination of a position from each axis. */
export type Wanted = Range[][];

/** A progression of more positions than this is taken to want all between its ends. */
const MOST_LISTED_POSITIONS = 100_000;

/** Sorted, and with those that touch joined. */
export function joinRanges(ranges: Range[]): Range[] {
  const joined: Range[] = [];
  for (const { start, end } of ranges.toSorted((a, b) => a.start - b.start)) {
    const last = joined.at(-1);
    if (last && start <= last.end) last.end = Math.max(last.end, end);
    else joined.push({ start, end });
  }
  return joined;
}

/** What the pieces select from an array of this rank. */
export function wantedByPieces(pieces: Piece[], rank: number): Wanted {
  const wanted: Wanted = Array.from({ length: rank }, () => []);
  const want = (axis: number, start: number, last = start): void => {
    wanted[axis].push({ start: Math.min(start, last), end: Math.max(start, last) + 1 });
  };
  for (const piece of pieces) {
    let axis = 0;
    for (const choice of selectorsOfPiece(piece)) {
      if (choice.kind === "points") {
        for (const [index, position] of choice.coordinates.entries()) {
          want(axis + (index % choice.rank), position);
        }
        axis += choice.rank;
        continue;
      }
      const { start, step, count } = choice;
      if (Math.abs(step) <= 1 || count > MOST_LISTED_POSITIONS) {
        want(axis, start, start + step * (count - 1));
      } else {
        for (let index = 0; index < count; index++) want(axis, start + step * index);
      }
      axis++;
    }
  }
  return wanted.map(joinRanges);
}

export function allOf({ offset, shape }: Box): Wanted {
  return offset.map((start, axis) => [{ start, end: start + shape[axis] }]);
}

/** What of it lies in the box. */
export function wantedIn(wanted: Wanted, { offset, shape }: Box): Wanted {
  return wanted.map((ranges, axis) => {
    const low = offset[axis];
    const high = low + shape[axis];
    return ranges
      .filter(({ start, end }) => start < high && end > low)
      .map(({ start, end }) => ({ start: Math.max(start, low), end: Math.min(end, high) }));
  });
}

export function covers(outer: Wanted, inner: Wanted): boolean {
  const isCovered = (range: Range, axis: number): boolean =>
    outer[axis].some(({ start, end }) => start <= range.start && range.end <= end);
  return inner.every((ranges, axis) => ranges.every((range) => isCovered(range, axis)));
}

export function boxOf(ranges: Range[]): Box {
  return {
    offset: ranges.map(({ start }) => start),
    shape: ranges.map(({ start, end }) => end - start),
  };
}

/** The smallest box around it. Each axis must have a range. */
export function boundsOf(wanted: Wanted): Box {
  const ends = (ranges: Range[]) => ({
    start: ranges[0].start,
    end: ranges[ranges.length - 1].end,
  });
  return boxOf(wanted.map(ends));
}

/** Every combination of one item of each list, in C order. */
export function* combinations<T>(lists: T[][]): Iterable<T[]> {
  const lengths = lists.map(({ length }) => length);
  const strides = stridesOf(lengths);
  for (let number = 0; number < product(lengths); number++) {
    yield lists.map((list, axis) => list[Math.floor(number / strides[axis]) % list.length]);
  }
}

/** The places of the elements of `inner` among those of `outer`, which holds it. */
export function runsOfBox(inner: Box, outer: Box): Runs {
  const strides = stridesOf(outer.shape);
  const corner = inner.offset.map((start, axis) => start - outer.offset[axis]);
  const first = positionOf(corner, strides);
  // The last axes make one stretch for as long as they are whole.
  let axis = Math.max(inner.shape.length - 1, 0);
  while (axis > 0 && inner.shape[axis] === outer.shape[axis]) axis--;
  const length = product(inner.shape.slice(axis));
  if (axis === 0) return [first, length, 1, length];
  const outerPositions = inner.shape
    .slice(0, axis - 1)
    .map((count) => Array.from({ length: count }, (_, position) => position));
  const runs: number[] = [];
  for (const point of combinations(outerPositions)) {
    runs.push(first + positionOf(point, strides), length, inner.shape[axis - 1], strides[axis - 1]);
  }
  return runs;
}
