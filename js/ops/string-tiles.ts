// Cuts the tiles of `blocks` down where each is a whole shard of strings, whose size no metadata
// gives. A shard of short strings stays one block, since each block has to open the shard again.
import { type Grid, halvesOf } from "../base/halves.js";
import { type Box, product } from "../base/shape.js";
import type { ViewTile } from "../core/types.js";
import type { StringSizes } from "../runtime/string-sizes.js";

export interface StringTileOptions {
  /** The chunks within the shards, as the view sees them. */
  chunkGrid: Grid;
  /** What one tile may hold. */
  mostBytes: number;
  /** The least that a string counts for. */
  nominalBytes: number;
  strings: StringSizes;
  /** Reads a box, which tells `strings` what it has found. */
  measure(box: Box): Promise<unknown>;
}

function firstChunkOf(box: Box, chunkGrid: Grid): Box {
  const halves = halvesOf(box, chunkGrid);
  return halves ? firstChunkOf(halves[0], chunkGrid) : box;
}

/** Each part is cut only when it is asked for, and so by the latest measurement. */
function* partsThatFit(box: Box, options: StringTileOptions): Iterable<Box> {
  const { chunkGrid, mostBytes, nominalBytes, strings } = options;
  const bytes = product(box.shape) * strings.bytesEach(nominalBytes);
  const halves = bytes > mostBytes ? halvesOf(box, chunkGrid) : undefined;
  if (!halves) yield box;
  for (const half of halves ?? []) yield* partsThatFit(half, options);
}

/** The tiles, each cut into whole chunks that are expected to fit. */
export async function* fitStringTiles(
  tiles: Iterable<ViewTile>,
  options: StringTileOptions,
): AsyncIterable<ViewTile> {
  const { chunkGrid, strings, measure } = options;
  for (const tile of tiles) {
    const hasManyChunks = halvesOf(tile, chunkGrid) !== undefined;
    if (hasManyChunks && !strings.isMeasured) await measure(firstChunkOf(tile, chunkGrid));
    for (const part of partsThatFit(tile, options)) yield { ...tile, ...part };
  }
}
