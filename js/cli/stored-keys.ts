// Sorts the keys that are stored below an array into its chunks and all the rest.
import { type Selection, slice, type ZarrArray } from "../api/index.js";

/** Metadata, and this library's markers, locks and half-written files. */
const NOT_DATA = /^(zarr\.json|\.zarray|\.zattrs)$|(^|\/)\.([^/]*\.)?zarr-wasm[.-]|\/$/;
/** Numbers between dots or slashes, as in a chunk's key of any encoding and rank. */
const LIKE_A_CHUNK = /^(c|-?\d+)([./]-?\d+)*$/;

export interface SortedKeys {
  /** What each stored chunk or shard holds. Undefined where the grid is not regular. */
  regions: Selection[] | undefined;
  /** They are named like chunks, but not like this array's, so their data is never read. */
  misnamed: string[];
  /** Chunks that lie beyond the shape. */
  outside: string[];
  /** Any other files. */
  foreign: string[];
}

/** A v2 array that declares no separator is read by its nested keys, if it has no others. */
function isReadByNestedKeys(array: ZarrArray, keys: string[]): boolean {
  const isUndeclared = array.zarrFormat === 2 && !array.metadata.dimension_separator;
  return isUndeclared && !keys.some((key) => array.chunkCoords(key));
}

/** The keys are relative to the array. */
export function sortKeys(array: ZarrArray, keys: string[]): SortedKeys {
  const { shape } = array;
  const chunkGrid = array.metadata.chunk_grid as { name?: string } | undefined;
  const regions = chunkGrid?.name === "rectilinear" ? undefined : [];
  const sorted: SortedKeys = { regions, misnamed: [], outside: [], foreign: [] };
  const objectShape = array.shards ?? array.chunks;
  const areNested = isReadByNestedKeys(array, keys);
  for (const key of keys.filter((name) => !NOT_DATA.test(name)).sort()) {
    const isNested = areNested && !key.includes(".");
    const coordinates = array.chunkCoords(isNested ? key.replaceAll("/", ".") : key);
    if (!coordinates) {
      (LIKE_A_CHUNK.test(key) ? sorted.misnamed : sorted.foreign).push(key);
    } else if (sorted.regions) {
      const starts = objectShape.map((length, axis) => length * coordinates[axis]);
      if (starts.every((start, axis) => start < shape[axis])) {
        sorted.regions.push(starts.map((start, axis) => slice(start, start + objectShape[axis])));
      } else {
        sorted.outside.push(key);
      }
    }
  }
  return sorted;
}
