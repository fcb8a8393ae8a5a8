// A small array, and the ways in which it can change behind a handle's back.
import * as zarr from "zarr-wasm";
import { isChunk, tempFolder } from "./kit.mjs";

const LAYOUT = {
  path: "v",
  shape: [2, 2],
  chunks: [1, 2],
  dtype: "int16",
  dimensionNames: ["y", "x"],
  attrs: { scale_factor: 2, units: "mm" },
};

export async function createWith(store, stored, options) {
  const array = await zarr.createArray(store, { ...LAYOUT, overwrite: true, ...options });
  await array.set(null, stored);
}

export const openV = (store) => zarr.openArray(store, { path: "v" });

/** A store that keeps no address, and so shares no memory of writes, as another program has. */
function withoutAddress(store) {
  return Object.assign(store, { locate: undefined });
}

/** Each gives two stores on the same data. This program knows of the writes to `own` alone. */
export const PLACES = {
  "in memory"() {
    const own = new zarr.MemoryStore();
    const other = {};
    for (const name of ["get", "set", "delete", "list"]) other[name] = own[name].bind(own);
    return { own, other };
  },
  "on disk"() {
    const folder = tempFolder();
    const other = withoutAddress(new zarr.FileSystemStore(folder));
    return { own: new zarr.FileSystemStore(folder), other };
  },
};

export async function prepare(place, zarrFormat) {
  const stores = PLACES[place]();
  await (await zarr.createGroup(stores.own, { zarrFormat })).consolidate();
  await createWith(stores.own, [1, 2, 3, 4], { zarrFormat });
  return stores;
}

/** `meant` is what the array's values stand for afterwards, or undefined if it is gone. */
export const CHANGES = {
  "replaced in another order": {
    change: (store, zarrFormat) =>
      createWith(store, [5, 6, 7, 8], { zarrFormat, chunks: [2, 2], order: "F" }),
    meant: [10, 12, 14, 16],
    keepsCells: true,
    keepsMeaning: true,
  },
  "replaced by the same metadata": {
    change: (store, zarrFormat) => createWith(store, [5, 6, 7, 8], { zarrFormat }),
    meant: [10, 12, 14, 16],
    keepsCells: true,
    keepsMeaning: true,
  },
  "re-packed": {
    async change(store) {
      const array = await openV(store);
      await array.updateAttrs({ scale_factor: 1 });
      await array.set(null, [2, 4, 6, 8]);
    },
    meant: [2, 4, 6, 8],
    keepsCells: true,
  },
  "put in other units": {
    change: async (store) => (await openV(store)).updateAttrs({ units: "m" }),
    meant: [2, 4, 6, 8],
    keepsCells: true,
  },
  transposed: {
    change: (store, zarrFormat) =>
      createWith(store, [1, 3, 2, 4], { zarrFormat, dimensionNames: ["x", "y"] }),
    meant: [2, 6, 4, 8],
  },
  shrunk: { change: async (store) => (await openV(store)).resize([1, 2]), meant: [2, 4] },
  deleted: { change: async (store) => (await zarr.openGroup(store)).delete("v") },
};

/** Runs `change` once, before the store serves its next chunk. */
export function changeAtNextChunk(store, change) {
  const { get } = store;
  let changing;
  let isChanging = false;
  store.getRange = undefined;
  store.get = async (key, options) => {
    if (isChunk(key) && !changing) {
      isChanging = true;
      changing = change().finally(() => {
        isChanging = false;
      });
      await changing;
    } else if (isChunk(key) && !isChanging) await changing;
    return get.call(store, key, options);
  };
}
