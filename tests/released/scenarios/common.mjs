// What the scenarios share. They are given the library as `zarr`, so that the same calls run on a
// release, to write its fixtures, and on today's build, to test it.

/** The values of a grid in C order. */
export function gridValues(rows, columns, valueAt) {
  const valueOfIndex = (_, index) => valueAt(Math.floor(index / columns), index % columns);
  return Array.from({ length: rows * columns }, valueOfIndex);
}

/** The whole numbers from `start` up to `stop`, which is left out. */
export function range(start, stop) {
  return Array.from({ length: stop - start }, (_, index) => start + index);
}

/** All the values of an array or a variable, as a plain list. */
export async function valuesOf(array) {
  return Array.from((await array.get()).data);
}

/** Whether a key names a chunk of two or more dimensions, and so of data, not of a coordinate. */
export function isDataChunk(key) {
  return /[./]\d+[./]\d+$/.test(key);
}

/**
 * A store over a Map that records the keys that are read and written. It has no `locate`.
 * `beforeWrite(key)` may throw, to fail a write.
 */
export function recordingStore(map, beforeWrite = () => {}) {
  const reads = [];
  const writes = [];
  return {
    reads,
    writes,
    get(key) {
      reads.push(key);
      return map.get(key);
    },
    set(key, bytes) {
      beforeWrite(key);
      writes.push(key);
      map.set(key, bytes.slice());
    },
    delete: (key) => map.delete(key),
    list: (prefix) => [...map.keys()].filter((key) => key.startsWith(prefix)),
  };
}
