// Works out which tiles a camera needs. Tiles follow the chunks, so that only chunks that show are
// fetched.
import { decodedChunkBytes, type Level } from "../data/viewed-array.js";
import { clamp, type Interval, product } from "../numbers.js";
import { Camera, fittingScale, MIN_SCALE, type Viewport } from "./camera.js";
import { type Direction, makePair, type Pair, X, Y } from "./pair.js";
import type { Plane, TileRegion } from "./tile.js";

/** One picture may decode this much, from this many chunks. The cache holds a little more. */
const MAX_PICTURE_BYTES = 192e6;
const MAX_PICTURE_CHUNKS = 2048;
const MAX_PICTURE_TILES = 400;
/** The usual and the greatest number of samples along a tile's side. */
const USUAL_TILE_SAMPLES = 256;
const MAX_TILE_SAMPLES = 512;
/** Tiles stay small enough for a picture to afford this many along each side. */
const MIN_TILES_PER_SIDE = 8;

/** How the plane is divided at one zoom. */
interface TileGrid {
  level: Level;
  /** How many elements of the finest level one of this level stands for. */
  factors: Pair;
  /** Where the level starts, in elements of the finest. */
  offsets: Pair;
  /** The distance between samples, and the size of a tile, in elements of the level. */
  step: Pair;
  tileSize: Pair;
  /** How many tiles one picture can afford. */
  maxTiles: number;
}

/** One column or one row of the grid. */
interface Strip {
  start: number;
  extent: number;
  pixelsFromCentre: number;
}

/** The tiles that a camera needs. */
export interface TilePlan {
  /** The nearest to the centre comes first. */
  regions: TileRegion[];
  /** Whether more shows than one picture can afford. */
  isPartial: boolean;
}

/**
 * The coarsest level that still has a sample for each of the device's pixels. A level that is only
 * coarser along other axes than the image's is passed over, since it blurs the sliders' place.
 */
function chooseLevel({ levels, axes }: Plane, elementsPerDevicePixel: Pair): Level {
  const isFineEnough = ({ factors }: Level): boolean =>
    axes.every(
      (axis, direction) => factors[axis] <= Math.max(elementsPerDevicePixel[direction], 1),
    );
  const coarsest = levels.findLast(isFineEnough) ?? levels[0];
  const isAsCoarse = ({ factors }: Level): boolean =>
    axes.every((axis) => factors[axis] === coarsest.factors[axis]);
  return levels.find(isAsCoarse) ?? coarsest;
}

/** The greatest power of two that is no more than `value`, and at least 1. */
function floorToPowerOfTwo(value: number): number {
  return 2 ** Math.max(Math.floor(Math.log2(value)), 0);
}

/** How many chunks the channels that show lie in, at one place of the plane. */
function chunksPerPlace({ channelAxis, channels }: Plane, { values }: Level): number {
  if (channelAxis === undefined) return 1;
  const chunkLength = values.chunks[channelAxis];
  return new Set(channels.map((channel) => Math.floor(channel / chunkLength))).size || 1;
}

function chooseGrid(plane: Plane, camera: Camera): TileGrid {
  const elementsPerDevicePixel = makePair(
    (direction) => Math.abs(camera.elementsPerPixel[direction]) / devicePixelRatio,
  );
  const level = chooseLevel(plane, elementsPerDevicePixel);
  const factors = makePair((direction) => level.factors[plane.axes[direction]]);
  const offsets = makePair((direction) => level.offsets[plane.axes[direction]]);
  // The step thins the level to about one sample for each pixel.
  const step = makePair((direction) =>
    floorToPowerOfTwo(elementsPerDevicePixel[direction] / factors[direction]),
  );

  const chunkSize = makePair((direction) => level.values.chunks[plane.axes[direction]]);
  const chunkBytes = decodedChunkBytes(level) * chunksPerPlace(plane, level);
  const affordableChunks = clamp(MAX_PICTURE_BYTES / chunkBytes, 1, MAX_PICTURE_CHUNKS);
  const maxChunksPerSide = Math.floor(Math.sqrt(affordableChunks) / MIN_TILES_PER_SIDE);
  // A tile is coloured in one go, which takes longer with each channel.
  const maxSamples = plane.channels.length > 1 ? USUAL_TILE_SAMPLES : MAX_TILE_SAMPLES;
  const tileSize = makePair((direction) => {
    const usualChunks = Math.round((USUAL_TILE_SAMPLES * step[direction]) / chunkSize[direction]);
    const chunkCount = clamp(usualChunks, 1, Math.max(maxChunksPerSide, 1));
    return Math.min(chunkSize[direction] * chunkCount, maxSamples * step[direction]);
  });
  const chunksPerTile = product(tileSize.map((size, direction) => size / chunkSize[direction]));
  const maxTiles = clamp(Math.floor(affordableChunks / chunksPerTile), 1, MAX_PICTURE_TILES);
  return { level, factors, offsets, step, tileSize, maxTiles };
}

/** Counts the columns or rows that show, and lists as many around the centre as could be used. */
function visibleStrips(
  plane: Plane,
  grid: TileGrid,
  camera: Camera,
  direction: Direction,
): { visibleCount: number; strips: Strip[] } {
  const tileSize = grid.tileSize[direction];
  const finestTileSize = tileSize * grid.factors[direction];
  const levelLength = grid.level.values.shape[plane.axes[direction]];
  const levelStart = grid.offsets[direction];
  const visible = camera.visible[direction];
  const centre = camera.centre[direction] - levelStart;

  const firstVisible = Math.max(Math.floor((visible.start - levelStart) / finestTileSize), 0);
  const stripCount = Math.ceil(levelLength / tileSize);
  const endVisible = Math.min(Math.ceil((visible.end - levelStart) / finestTileSize), stripCount);
  const firstIfCentred = Math.round(centre / finestTileSize - grid.maxTiles / 2);
  const latestFirst = Math.max(endVisible - grid.maxTiles, firstVisible);
  const first = clamp(firstIfCentred, firstVisible, latestFirst);
  const listedCount = clamp(endVisible - first, 0, grid.maxTiles);

  const strips = Array.from({ length: listedCount }, (_, offset): Strip => {
    const index = first + offset;
    const start = index * tileSize;
    const elementsFromCentre = (index + 0.5) * finestTileSize - centre;
    return {
      start,
      extent: Math.min(tileSize, levelLength - start),
      pixelsFromCentre: Math.abs(elementsFromCentre / camera.elementsPerPixel[direction]),
    };
  });
  return { visibleCount: Math.max(endVisible - firstVisible, 0), strips };
}

/** The tiles that show, or as many of them around the centre as one picture can afford. */
export function planTiles(plane: Plane, camera: Camera): TilePlan {
  const grid = chooseGrid(plane, camera);
  const { level, factors, offsets, step, maxTiles } = grid;
  const columns = visibleStrips(plane, grid, camera, X);
  const rows = visibleStrips(plane, grid, camera, Y);
  const candidates = rows.strips.flatMap((row) =>
    columns.strips.map((column) => {
      const distance = Math.max(row.pixelsFromCentre, column.pixelsFromCentre);
      return { row, column, distance };
    }),
  );
  candidates.sort((a, b) => a.distance - b.distance);
  const regions = candidates.slice(0, maxTiles).map(({ row, column }): TileRegion => {
    const start: Pair = [column.start, row.start];
    const extent: Pair = [column.extent, row.extent];
    return { level, factors, offsets, step, start, extent };
  });
  return { regions, isPartial: columns.visibleCount * rows.visibleCount > maxTiles };
}

/** The parts of a stretch that each lie in one chunk. */
function splitAtChunks({ start, end }: Interval, chunkLength: number): Interval[] {
  const parts: Interval[] = [];
  for (let from = start; from < end; from = parts[parts.length - 1].end) {
    const chunkEnd = (Math.floor(from / chunkLength) + 1) * chunkLength;
    parts.push({ start: from, end: Math.min(chunkEnd, end) });
  }
  return parts;
}

/** The parts of a tile that each lie in one chunk of the plane. */
export function splitByChunk({ axes }: Plane, region: TileRegion): TileRegion[] {
  const [columns, rows] = makePair((direction) => {
    const start = region.start[direction];
    const chunkLength = region.level.values.chunks[axes[direction]];
    return splitAtChunks({ start, end: start + region.extent[direction] }, chunkLength);
  });
  const partAt = (column: Interval, row: Interval): TileRegion => ({
    ...region,
    start: [column.start, row.start],
    extent: [column.end - column.start, row.end - row.start],
  });
  return rows.flatMap((row) => columns.map((column) => partAt(column, row)));
}

/** Whether the whole plane is more than one picture can afford. */
export function isTooLargeToShow(plane: Plane, viewport: Viewport): boolean {
  const middle = makePair((direction) => viewport.planeSize[direction] / 2);
  return planTiles(plane, new Camera(viewport, middle, fittingScale(viewport))).isPartial;
}

/** Shows the whole plane, or as much around its middle as can be afforded with room to spare. */
export function initialCamera(plane: Plane, viewport: Viewport): Camera {
  const middle = makePair((direction) => viewport.planeSize[direction] / 2);
  const cameraAt = (scale: number): Camera => new Camera(viewport, middle, scale);
  const isAffordable = (scale: number): boolean => !planTiles(plane, cameraAt(scale)).isPartial;
  let scale = fittingScale(viewport);
  if (isAffordable(scale)) return cameraAt(scale);
  while (scale > MIN_SCALE && !isAffordable(2 * scale)) scale /= 2;
  return cameraAt(scale);
}
