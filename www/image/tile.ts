// A tile is a rectangle of the image that is read and drawn as one.
import { positionInLevel, type Slab, selectFrom, slabKey } from "../data/slab.js";
import type { AxisChoice, Elements, ReadOptions } from "../data/values.js";
import type { Level } from "../data/viewed-array.js";
import { makePair, type Pair, X, Y } from "./pair.js";

/** A plane through an array, in one or more channels. */
export interface Plane extends Slab {
  /** The array's axes that run across and down. The slab's choices on these are not used. */
  axes: Pair;
}

/** Where a tile lies, in elements of its level. */
export interface TileRegion {
  level: Level;
  /** How many elements of the finest level one of this level stands for. */
  factors: Pair;
  /** Where the level starts, in elements of the finest. */
  offsets: Pair;
  start: Pair;
  extent: Pair;
  /** The distance between the elements that are sampled. */
  step: Pair;
}

/** A tile that has been read. */
export interface Tile extends TileRegion {
  /** The `planeKey` of its plane. */
  planeKey: string;
  sampleCounts: Pair;
  /** For each of the plane's channels, the samples row by row. */
  layers: Elements[];
  /** The tile in colour, and the key of that colouring. */
  picture?: { colourKey: string; canvas: OffscreenCanvas };
}

/** What is drawn at one place. */
export interface Sample {
  /** The element that it is, in the finest level. */
  element: Pair;
  /** The exact value in each of the plane's channels. */
  texts: string[];
}

/** Text that differs between any two planes of one array on the same axes. */
export function planeKey(plane: Plane): string {
  return slabKey(plane, plane.axes);
}

/** Whether the plane cuts a level at all. A label image may cover only some of an image. */
export function cutsLevel(plane: Plane, level: Level): boolean {
  return level.values.shape.every((length, axis) => {
    const position = positionInLevel(level, axis, plane.position[axis]);
    return plane.axes.includes(axis) || (position >= 0 && position < length);
  });
}

/** Reorders samples that are given column by column. */
function toRowOrder({ numbers, textAt, kind }: Elements, [width, height]: Pair): Elements {
  const storedIndex = (index: number): number =>
    (index % width) * height + Math.floor(index / width);
  return {
    numbers: numbers.map((_, index) => numbers[storedIndex(index)]),
    textAt: (index) => textAt(storedIndex(index)),
    kind,
  };
}

export async function readTile(
  plane: Plane,
  region: TileRegion,
  options: ReadOptions,
): Promise<Tile> {
  const { level, start, extent, step } = region;
  const choices = new Map<number, AxisChoice>();
  for (const [direction, axis] of plane.axes.entries()) {
    const end = start[direction] + extent[direction];
    choices.set(axis, { start: start[direction], end, step: step[direction] });
  }
  const sampleCounts = makePair((direction) => Math.ceil(extent[direction] / step[direction]));
  const isStoredByRow = plane.axes[Y] < plane.axes[X];
  const readLayer = async (channel: number): Promise<Elements> => {
    const elements = await selectFrom(plane, { level, channel }, choices).read(options);
    return isStoredByRow ? elements : toRowOrder(elements, sampleCounts);
  };
  const layers = await Promise.all(plane.channels.map(readLayer));
  return { ...region, planeKey: planeKey(plane), sampleCounts, layers };
}

/** Two opposite corners of a tile, in elements of the finest level. */
export function cornersOf(region: TileRegion): { start: Pair; end: Pair } {
  const { start, extent, factors, offsets } = region;
  const toFinest = (position: number, direction: number): number =>
    position * factors[direction] + offsets[direction];
  return {
    start: makePair((direction) => toFinest(start[direction], direction)),
    end: makePair((direction) => toFinest(start[direction] + extent[direction], direction)),
  };
}

function sampleInTile(tile: Tile, point: Pair): Sample | undefined {
  const { factors, offsets, start, extent, step } = tile;
  const within = makePair(
    (direction) => (point[direction] - offsets[direction]) / factors[direction] - start[direction],
  );
  if (within.some((distance, direction) => distance < 0 || distance >= extent[direction])) {
    return undefined;
  }
  const indices = makePair((direction) => Math.floor(within[direction] / step[direction]));
  const element = makePair((direction) => {
    const elementInLevel = start[direction] + indices[direction] * step[direction];
    return Math.floor(elementInLevel * factors[direction] + offsets[direction]);
  });
  const index = indices[Y] * tile.sampleCounts[X] + indices[X];
  return { element, texts: tile.layers.map(({ textAt }) => textAt(index)) };
}

/** The sample that is drawn at a point of the plane, if one of the tiles holds it. */
export function sampleAt(tiles: Tile[], point: Pair): Sample | undefined {
  for (const tile of tiles) {
    const sample = sampleInTile(tile, point);
    if (sample) return sample;
  }
  return undefined;
}
