// What the core gives for each chunk, as flat numbers ("words"). src/wasm/packed.rs writes them,
// and only this file and runs.ts know where each word stands.
import type { Box } from "../base/shape.js";
import { core } from "./builds.js";
import type { Runs } from "./runs.js";
import type { Choice, CoreSelection } from "./types.js";

/** How much of a chunk or stored object a selection covers. They compare as numbers. */
export const Cover = {
  partial: 0,
  /** All that lies within the array, of an object that reaches beyond the array's edge. */
  inBounds: 1,
  whole: 2,
} as const;

/** The share of a selection that falls in one chunk, and where those elements go. */
export interface ChunkProjection {
  /** The whole projection in its packed form, which is passed back to the core. */
  words: Float64Array;
  /** The chunk's place in its shard. */
  slot: number;
  cover: number;
  selectedCount: number;
  chunkElementCount: number;
  /** Where in the chunk its elements start, if they are neighbours there and in order. Else -1. */
  contiguousStart: number;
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
  /**
   * Set for a shard of very many chunks. It gives their projections so many at a time, whereas
   * reading `projections` would make them all at once. The plan must still be open.
   */
  portions?(chunkCount: number): Iterable<ChunkProjection[]>;
}

const COVER_WORD = 2;

/** The projection whose words start at `start`. */
export function projectionAt(words: Float64Array, start: number): ChunkProjection {
  return {
    words: words.subarray(start, start + words[start]),
    slot: words[start + 1],
    cover: words[start + COVER_WORD],
    selectedCount: words[start + 3],
    chunkElementCount: words[start + 4],
    contiguousStart: words[start + 5],
    siblings: undefined,
  };
}

/** The projections whose words lie from `start` to `end`. */
export function projectionsBetween(words: Float64Array, start: number, end: number) {
  const projections: ChunkProjection[] = [];
  for (let position = start; position < end; position += words[position]) {
    projections.push(projectionAt(words, position));
  }
  return projections;
}

/** The plan whose words start at `start`. */
export function objectPlanAt(key: string, words: Float64Array, start: number): ObjectPlan {
  const shapeStart = start + 4;
  const shapeEnd = shapeStart + words[start + 3];
  return {
    key,
    shape: words.subarray(shapeStart, shapeEnd),
    cover: words[start + 1],
    touchesAllChunks: words[start + 2] === 1,
    projections: projectionsBetween(words, shapeEnd, start + words[start]),
  };
}

/** How many of a shard's chunks are planned at a time, where it has `portions`. */
export const PORTION_CHUNKS = 1024;

/** The object's plan, cut into plans of a few chunks each if it has `portions`. */
export function* inPortions(object: ObjectPlan, chunkCount = PORTION_CHUNKS): Iterable<ObjectPlan> {
  const { key, shape, cover, touchesAllChunks } = object;
  for (const projections of object.portions?.(chunkCount) ?? [object.projections]) {
    yield { key, shape, cover, touchesAllChunks, projections };
  }
}

/** Each key is followed by a space. */
export function unpackObjectPlans(keys: string, words: Float64Array): ObjectPlan[] {
  const plans: ObjectPlan[] = [];
  let keyStart = 0;
  for (let start = 0; start < words.length; start += words[start]) {
    const keyEnd = keys.indexOf(" ", keyStart);
    plans.push(objectPlanAt(keys.slice(keyStart, keyEnd), words, start));
    keyStart = keyEnd + 1;
  }
  return plans;
}

export interface PlanSummary {
  /** The shape of the result. */
  shape: number[];
  /** Whether the selection has only integers. */
  isScalar: boolean;
  objectCount: number;
  /** Whether it may cover all of an edge chunk that lies within the array. */
  mayCoverEdge: boolean;
}

export function unpackSummary(words: Float64Array): PlanSummary {
  const shape: number[] = [];
  for (let position = 4; position < words.length; position++) shape.push(words[position]);
  return { shape, isScalar: words[0] === 1, objectCount: words[1], mayCoverEdge: words[2] === 1 };
}

/** Undefined unless the selection has only indices and slices, and goes by position. */
export function packBasicSelection({ selectors, dimensions }: CoreSelection): number[] | undefined {
  if (dimensions.length > 0) return undefined;
  const words: number[] = [];
  for (const selector of selectors) {
    if (selector === "ellipsis") return undefined;
    if ("index" in selector) {
      words.push(1, selector.index, NaN, NaN);
    } else if ("slice" in selector) {
      const { start, stop, step } = selector.slice;
      words.push(0, start ?? NaN, stop ?? NaN, step ?? NaN);
    } else {
      return undefined;
    }
  }
  return words;
}

/**
 * Passes a plain list where the bindings ask for a `Float64Array`. They only copy its numbers, and
 * a plain list is quicker to make.
 */
export function asWords(numbers: readonly number[]): Float64Array {
  return numbers as unknown as Float64Array;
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

/** The first projection of each chunk, in order. */
export function projectionsOf(objects: readonly ObjectPlan[]): ChunkProjection[] {
  if (objects.length === 1) return objects[0].projections;
  const projections: ChunkProjection[] = [];
  // A loop, because `flatMap` takes about as long as decoding a small chunk.
  for (const object of objects) {
    for (const projection of object.projections) projections.push(projection);
  }
  return projections;
}

/** The elements in the chunks that the projections lie in. */
export function chunkElementsOf(projections: ChunkProjection[]): number {
  return projections.reduce((sum, projection) => sum + projection.chunkElementCount, 0);
}

/**
 * Where a projection's elements lie in the result or the value. Call this before decoding the
 * chunk, because any call into the core invalidates the bytes that the core returned last.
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

/** What a piece takes from each axis of its source, or from several by points. */
export function* selectorsOfPiece({ words }: Piece): Iterable<Exclude<Choice, { kind: "index" }>> {
  let position = 2;
  for (let left = words[1]; left > 0; left--) {
    const rank = words[position++];
    if (rank === 0) {
      const [start, step, count] = words.subarray(position, position + 3);
      position += 3;
      yield { kind: "range", start, step, count };
    } else {
      const length = words[position++];
      position += length;
      yield { kind: "points", rank, coordinates: words.subarray(position - length, position) };
    }
  }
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
  if (ranges.length < 2) return ranges;
  const words = new Float64Array(2 * ranges.length);
  for (let index = 0; index < ranges.length; index++) {
    words[2 * index] = ranges[index].start;
    words[2 * index + 1] = ranges[index].end;
  }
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
