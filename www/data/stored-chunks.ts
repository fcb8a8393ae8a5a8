// Finds out which of an array's chunks are stored.
import type * as zarr from "zarr-wasm";
import type { Interval } from "../numbers.js";
import { hasCode } from "../problems/codes.js";

/** The elements that a chunk or shard holds, along each axis. */
export type ChunkBox = Interval[];

export interface StoredChunks {
  boxes: ChunkBox[];
  /** Whether there may be more than `limit`. */
  isCutShort: boolean;
}

function boxOf(array: zarr.ZarrArray, coordinates: number[]): ChunkBox {
  const { shape } = array;
  return (array.shards ?? array.chunks).map((length, axis) => {
    const start = coordinates[axis] * length;
    return { start, end: Math.min(start + length, shape[axis]) };
  });
}

/** Undefined if the store cannot list, or if the chunks differ in size. */
export async function listStoredChunks(
  array: zarr.ZarrArray,
  { limit, signal }: { limit?: number; signal: AbortSignal },
): Promise<StoredChunks | undefined> {
  const { store, path, metadata } = array;
  if (!store.list || Object(metadata.chunk_grid).name === "rectilinear") return undefined;
  const prefix = path === "/" ? path : `${path}/`;
  const boxes: ChunkBox[] = [];
  let keyCount = 0;
  try {
    for await (const key of await store.list(prefix, { limit, signal })) {
      const coordinates = array.chunkCoords(key.slice(prefix.length));
      const box = coordinates && boxOf(array, coordinates);
      if (box?.every(({ start, end }) => start < end)) boxes.push(box);
      keyCount++;
      if (keyCount === limit) return { boxes, isCutShort: true };
    }
  } catch (error) {
    if (hasCode(error, "UNSUPPORTED")) return undefined;
    throw error;
  }
  return { boxes, isCutShort: false };
}
