// An IndexedDBStore's database, dumped and restored with raw IndexedDB calls. The functions here
// run in a page, one at a time, so they can use nothing else of this file.

/** The array `large` is one value of two and a half pages, whose bytes count up to `period`. */
export const LARGE = { length: 2.5 * 2 ** 20, period: 251 };

/** Fills a database through the library at `/index.js`. */
export async function fillDatabase({ name, large }) {
  const zarr = await import("/index.js");
  const store = new zarr.IndexedDBStore(name);
  const group = await zarr.createGroup(store, { attrs: { title: "Scans" } });
  const small = await group.createArray("small", { shape: [6], chunks: [4], dtype: "int32" });
  await small.set(null, [1, 2, 3, 4, 5, 6]);
  const shape = [large.length];
  const layout = { shape, chunks: shape, dtype: "uint8", compressor: null };
  const bytes = Uint8Array.from({ length: large.length }, (_, index) => index % large.period);
  await (await group.createArray("large", layout)).set(null, bytes);
  await store.set("/empty", new Uint8Array());
  await store.close();
}

/** The database's version, and the records of each object store. Bytes are given as base64. */
export async function dumpDatabase(name) {
  const resultOf = (request) =>
    new Promise((resolve, reject) => {
      request.onsuccess = () => resolve(request.result);
      request.onerror = () => reject(request.error);
    });
  const toBase64 = (bytes) => btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));
  const database = await resultOf(indexedDB.open(name));
  const objectStores = {};
  for (const storeName of database.objectStoreNames) {
    const objectStore = database.transaction(storeName).objectStore(storeName);
    const keys = await resultOf(objectStore.getAllKeys());
    const values = await resultOf(objectStore.getAll());
    objectStores[storeName] = values.map((value, index) => {
      const key = keys[index];
      return value instanceof Uint8Array ? { key, base64: toBase64(value) } : { key, value };
    });
  }
  database.close();
  return { version: database.version, objectStores };
}

/** Makes a new database from what `dumpDatabase` gave. */
export async function restoreDatabase({ name, dump }) {
  const toBytes = (base64) => Uint8Array.from(atob(base64), (char) => char.charCodeAt(0));
  const request = indexedDB.open(name, dump.version);
  request.onupgradeneeded = () => {
    for (const [storeName, records] of Object.entries(dump.objectStores)) {
      const objectStore = request.result.createObjectStore(storeName);
      for (const { key, value, base64 } of records) objectStore.put(value ?? toBytes(base64), key);
    }
  };
  await new Promise((resolve, reject) => {
    request.onsuccess = resolve;
    request.onerror = () => reject(request.error);
  });
  request.result.close();
}
