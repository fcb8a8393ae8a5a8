// Cuts a shape into boxes that are small enough to hold in memory.
import { product, unravel } from "../../format/shapes.js";

/** A rectangular part of an array. */
export interface Box {
  offset: number[];
  shape: number[];
}

/** As much of an axis as fits, in whole chunks if there is room for one. */
function fittingLength(length: number, chunk: number, room: number): number {
  const fitting = Math.max(Math.floor(room), 1);
  if (fitting >= length) return length;
  return fitting > chunk ? fitting - (fitting % chunk) : fitting;
}

/** The shape of boxes whose elements, one box after another, are in C order. */
export function slabShape(shape: number[], chunks: number[], maxElements: number): number[] {
  return shape.map((length, axis) =>
    fittingLength(length, chunks[axis], maxElements / product(shape.slice(axis + 1))),
  );
}

/** The shape of boxes that follow the chunks, so that each chunk is decoded as seldom as can be. */
export function blockShape(shape: number[], chunks: number[], maxElements: number): number[] {
  const block = shape.map((length, axis) => Math.max(Math.min(length, chunks[axis]), 1));
  while (product(block) > Math.max(maxElements, 1)) {
    const longest = block.indexOf(Math.max(...block));
    block[longest] = Math.ceil(block[longest] / 2);
  }
  for (let axis = shape.length - 1; axis >= 0; axis--) {
    const room = maxElements / product(block.with(axis, 1));
    block[axis] = Math.max(block[axis], fittingLength(shape[axis], block[axis], room));
  }
  return block;
}

/** The boxes of `boxShape` that cover `shape`, in C order. Those at the edges are cut short. */
export function* boxesOf(shape: number[], boxShape: number[]): Iterable<Box> {
  if (shape.includes(0)) return;
  const grid = shape.map((length, axis) => Math.ceil(length / boxShape[axis]));
  for (let index = 0; index < product(grid); index++) {
    const offset = unravel(index, grid).map((cell, axis) => cell * boxShape[axis]);
    const clipped = shape.map((length, axis) => Math.min(boxShape[axis], length - offset[axis]));
    yield { offset, shape: clipped };
  }
}
