// A tile is a rectangle of the image that is read and drawn as one.
import * as zarr from "zarr-wasm";
import { fieldValues, type NumericField } from "../data/fields.js";
import type { Level, ViewedArray } from "../data/viewed-array.js";
import type { ValueRange } from "./colours.js";
import { makePair, type Pair, X, Y } from "./pair.js";

/** A plane through the viewed array. */
export interface Plane {
  viewed: ViewedArray;
  /** The array's axes that run across and down. */
  axes: Pair;
  /** A position on every axis. Those on the plane's own two are not used. */
  position: number[];
}

/** Where a tile lies, in elements of its level. */
export interface TileRegion {
  level: Level;
  /** How many elements of the finest level one of this level stands for. */
  factors: Pair;
  start: Pair;
  extent: Pair;
  /** The distance between the elements that are sampled. */
  step: Pair;
}

type Floats = Float32Array | Float64Array;

/** A tile that has been read. */
export interface Tile extends TileRegion {
  sampleCounts: Pair;
  /** The samples, row by row. */
  values: Floats;
  /** The range of the finite values. If there are none, `low` is above `high`. */
  range: ValueRange;
  /** The tile in colour, and the `colourScaleKey` of those colours. */
  picture?: { colourKey: string; canvas: OffscreenCanvas };
}

/** One value that is drawn. */
export interface Sample {
  /** The element that it is, in the finest level. */
  element: Pair;
  value: number;
}

function selectionOf(plane: Plane, { level, start, extent, step }: TileRegion): zarr.Selector[] {
  return level.reader.shape.map((length, axis) => {
    const direction = plane.axes.indexOf(axis);
    if (direction >= 0) {
      return zarr.slice(start[direction], start[direction] + extent[direction], step[direction]);
    }
    const positionInLevel = Math.floor(plane.position[axis] / level.factors[axis]);
    return Math.min(positionInLevel, length - 1);
  });
}

/** Reorders values that are given column by column. */
function toRowOrder(values: Floats, [width, height]: Pair): Floats {
  return values.map((_, index) => {
    const row = Math.floor(index / width);
    const column = index % width;
    return values[column * height + row];
  });
}

function finiteRange(values: Floats): ValueRange {
  let low = Infinity;
  let high = -Infinity;
  for (let index = 0; index < values.length; index++) {
    const value = values[index];
    if (value < low && value > -Infinity) low = value;
    if (value > high && value < Infinity) high = value;
  }
  return { low, high };
}

/** Reads one field of one tile. */
export async function readTile(
  plane: Plane,
  region: TileRegion,
  field: NumericField,
  signal: AbortSignal,
): Promise<Tile> {
  const { level, extent, step } = region;
  const reader = level.reader as zarr.ZarrArray;
  const { data } = await reader.get(selectionOf(plane, region), { signal });
  const sampleCounts = makePair((direction) => Math.ceil(extent[direction] / step[direction]));
  const storedValues = fieldValues(field, data);
  const isStoredByRow = plane.axes[Y] < plane.axes[X];
  const values = isStoredByRow ? storedValues : toRowOrder(storedValues, sampleCounts);
  return { ...region, sampleCounts, values, range: finiteRange(values) };
}

/** Two opposite corners of a tile, in elements of the finest level. */
export function cornersOf({ start, extent, factors }: TileRegion): { start: Pair; end: Pair } {
  return {
    start: makePair((direction) => start[direction] * factors[direction]),
    end: makePair((direction) => (start[direction] + extent[direction]) * factors[direction]),
  };
}

function sampleInTile(tile: Tile, point: Pair): Sample | undefined {
  const { factors, start, extent, step } = tile;
  const offsets = makePair((direction) => point[direction] / factors[direction] - start[direction]);
  if (offsets.some((offset, direction) => offset < 0 || offset >= extent[direction])) {
    return undefined;
  }
  const indices = makePair((direction) => Math.floor(offsets[direction] / step[direction]));
  const element = makePair((direction) => {
    const elementInLevel = start[direction] + indices[direction] * step[direction];
    return Math.floor(elementInLevel * factors[direction]);
  });
  return { element, value: tile.values[indices[Y] * tile.sampleCounts[X] + indices[X]] };
}

/** The sample that is drawn at a point of the plane, if one of the tiles holds it. */
export function sampleAt(tiles: Tile[], point: Pair): Sample | undefined {
  for (const tile of tiles) {
    const sample = sampleInTile(tile, point);
    if (sample) return sample;
  }
  return undefined;
}
