// What the core gives for each chunk, as flat numbers ("words"). src/wasm/packed.rs writes them,
// and only this file and runs.ts know where each word stands.
import type { Box } from "../base/shape.js";
import { core } from "./builds.js";
import type { Runs } from "./runs.js";

/** How much of a chunk or stored object a selection covers. They compare as numbers. */
export const Cover = {
  partial: 0,
  /** All that lies within the array, of an object that reaches beyond the array's edge. */
  inBounds: 1,
  whole: 2,
} as const;

/** The share of a selection that falls in one chunk, and where those elements go. */
export interface ChunkProjection {
  /** All of it, for the core. */
  words: Float64Array;
  /** The chunk's place in its shard. */
  slot: number;
  cover: number;
  selectedCount: number;
  chunkElementCount: number;
  /** Further projections of the same chunk, which a view may have. */
  siblings?: ChunkProjection[];
}

/** The work on one stored object, which is a chunk or a shard of chunks. */
export interface ObjectPlan {
  /** Relative to the array. */
  key: string;
  shape: Float64Array;
  cover: number;
  /** Whether every chunk in the object is needed. */
  touchesAllChunks: boolean;
  projections: ChunkProjection[];
}

const COVER_WORD = 2;

export function unpackObjectPlan([key, words]: [string, Float64Array]): ObjectPlan {
  const shapeEnd = 3 + words[2];
  const projections: ChunkProjection[] = [];
  for (let start = shapeEnd; start < words.length; start += words[start]) {
    projections.push({
      words: words.subarray(start, start + words[start]),
      slot: words[start + 1],
      cover: words[start + COVER_WORD],
      selectedCount: words[start + 3],
      chunkElementCount: words[start + 4],
    });
  }
  const shape = words.subarray(3, shapeEnd);
  return { key, shape, cover: words[0], touchesAllChunks: words[1] === 1, projections };
}

/** Adds another projection of the same chunk. The chunk is then decoded whole, for all of them. */
export function addSibling(first: ChunkProjection, sibling: ChunkProjection): void {
  first.words[COVER_WORD] = Cover.whole;
  first.siblings ??= [];
  first.siblings.push(sibling);
}

export function withSiblings(projection: ChunkProjection): ChunkProjection[] {
  return projection.siblings ? [projection, ...projection.siblings] : [projection];
}

/** A copy that shares no buffer with its neighbours, which `postMessage` would send along. */
export function detachedProjection(projection: ChunkProjection): ChunkProjection {
  const siblings = projection.siblings?.map(detachedProjection);
  return { ...projection, words: projection.words.slice(), siblings };
}

/** The elements in the chunks that the projections lie in. */
export function chunkElementsOf(projections: ChunkProjection[]): number {
  return projections.reduce((sum, projection) => sum + projection.chunkElementCount, 0);
}

/**
 * Where a projection's elements lie in the result or the value. Like any call, this ends the life
 * of a chunk that the core has returned, so it must come before the chunk is decoded.
 */
export function runsOf(projection: ChunkProjection): Runs {
  return core().call((wasm) => wasm.projectionRuns(projection.words));
}

/** A strided selection of one source of a view, and where in the view its elements go. */
export interface Piece {
  sourceId: number;
  words: Float64Array;
}

export function unpackPiece(words: Float64Array): Piece {
  return { sourceId: words[0], words };
}

export function runsOfPiece(piece: Piece): Runs {
  return core().call((wasm) => wasm.pieceRuns(piece.words));
}

/** From `start` up to, but not including, `end`. */
export interface Range {
  start: number;
  end: number;
}

export function unpackRanges(words: Float64Array): Range[] {
  const ranges: Range[] = [];
  for (let index = 0; index < words.length; index += 2) {
    ranges.push({ start: words[index], end: words[index + 1] });
  }
  return ranges;
}

/** Joins byte ranges that lie close together, so that fewer requests fetch them. */
export function coalesceRanges(ranges: Range[]): Range[] {
  const words = Float64Array.from(ranges.flatMap(({ start, end }) => [start, end]));
  return unpackRanges(core().call((wasm) => wasm.coalesceRanges(words)));
}

export function packBox({ offset, shape }: Box): Float64Array {
  return Float64Array.from(offset.flatMap((start, axis) => [start, start + shape[axis]]));
}

export function unpackBox(words: Float64Array): Box {
  const ranges = unpackRanges(words);
  return {
    offset: ranges.map(({ start }) => start),
    shape: ranges.map(({ start, end }) => end - start),
  };
}

/** Where each inner chunk of a shard lies. */
export class ShardIndex {
  constructor(private readonly words: Float64Array) {}

  get byteLength(): number {
    return this.words.byteLength;
  }

  /** Undefined if the chunk is not stored. */
  rangeOf(slot: number): Range | undefined {
    const start = this.words[2 * slot];
    return start < 0 ? undefined : { start, end: this.words[2 * slot + 1] };
  }
}

/**
 * Packed elements of variable length start with a handle for each: its offset and its length, as
 * two 32-bit integers. See `Elements` in src/index/elements.rs.
 */
export const HANDLE_BYTES = 8;

/** Gives a function that finds the bytes of each packed element of variable length. */
export function variableElementReader(packed: Uint8Array): (index: number) => Uint8Array {
  const handles = new DataView(packed.buffer, packed.byteOffset, packed.length);
  return (index) => {
    const start = handles.getUint32(HANDLE_BYTES * index, true);
    return packed.subarray(start, start + handles.getUint32(HANDLE_BYTES * index + 4, true));
  };
}

/** Gives a function that packs `count` elements of variable length into `target`, one by one. */
export function variableElementWriter(
  target: Uint8Array,
  count: number,
): (element: Uint8Array) => void {
  const handles = new DataView(target.buffer, target.byteOffset, target.length);
  let handleOffset = 0;
  let contentOffset = HANDLE_BYTES * count;
  return (element) => {
    handles.setUint32(handleOffset, contentOffset, true);
    handles.setUint32(handleOffset + 4, element.length, true);
    target.set(element, contentOffset);
    handleOffset += HANDLE_BYTES;
    contentOffset += element.length;
  };
}
