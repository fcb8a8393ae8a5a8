// A program for zarrita 0.7.
import * as zarr from "zarrita";

const array = await zarr.create(zarr.root(), {
  shape: [4],
  chunkShape: [2],
  dtype: "uint8",
  dimensionNames: ["x"],
});
array.fillValue satisfies number | null;
await zarr.get(array, zarr.select(array, { x: zarr.slice(1n) }), { useSharedArrayBuffer: true });

const withLog = zarr.defineStoreExtension((inner, options: { log: (key: string) => void }) => ({
  async get(key, request) {
    options.log(key);
    return inner.get(key, request);
  },
  count: () => 1,
}));
const store = await zarr.extendStore(
  new zarr.FetchStore("https://example.org", { fetch: (request) => fetch(request) }),
  zarr.withConsolidatedMetadata,
  (inner) => zarr.withRangeCoalescing(inner, { onFlush: (report: zarr.FlushReport) => report }),
  (inner) => zarr.withByteCaching(inner, { cache: new Map() satisfies zarr.ByteCache }),
  (inner) => withLog(inner, { log: console.log }),
);
store.contents()[0].path satisfies zarr.AbsolutePath;
store.count() satisfies number;
zarr.extendStore(store, (inner) => withLog(inner)).count() satisfies number;

const withTag = zarr.defineArrayExtension((inner) => ({
  getChunk: (coords, options) => inner.getChunk(coords, options),
  tag: "a",
}));
withTag satisfies zarr.ArrayExtension;
const tagged = zarr.extendArray(array, (inner) => withTag(inner));
tagged.tag satisfies string;
(await zarr.get(tagged)).data satisfies Uint8Array;

try {
  await zarr.open(store, { attrs: false, signal: new AbortController().signal });
} catch (error) {
  if (zarr.isZarritaError(error, "NotFoundError")) error.path satisfies string | undefined;
  if (zarr.isZarritaError(error, "UnknownCodecError")) error.codec satisfies string;
}
