// The cache of a CachedStore, filled from a mock server and from a store that can list.
import { gridValues, recordingStore } from "./common.mjs";

export const SIZE = 8;
export const FILL_VALUE = -1;
/** The query is part of the name under which the cache keeps the data. */
const ADDRESS = "http://survey.invalid/survey.zarr?edition=2";
const PATH = new URL(ADDRESS).pathname;

/** The last quarter of each array is not stored. */
export function cellAt(row, column) {
  return row >= SIZE / 2 && column >= SIZE / 2 ? FILL_VALUE : row * SIZE + column;
}

/** A `fetch` that answers from `files`, with ETags and ranges, and adds each key to `requested`. */
export function mockServer(files, requested = []) {
  return (request) => {
    const key = new URL(request.url).pathname.slice(PATH.length);
    const bytes = files.get(key);
    requested.push(key);
    // Like S3 without list rights, it refuses to say that the v2 array has no v3 metadata.
    if (!bytes) return new Response(null, { status: key === "/legacy/zarr.json" ? 403 : 404 });
    const etag = `"${key},${bytes.length}"`;
    const [, first, last] = /^bytes=(\d*)-(\d*)$/.exec(request.headers.get("range")) ?? [];
    if (first === undefined) return new Response(bytes, { headers: { etag } });
    const start = first === "" ? Math.max(bytes.length - Number(last), 0) : Number(first);
    const end = first === "" || last === "" ? bytes.length : Number(last) + 1;
    const body = bytes.subarray(start, end);
    const contentRange = `bytes ${start}-${start + body.length - 1}/${bytes.length}`;
    return new Response(body, { status: 206, headers: { etag, "content-range": contentRange } });
  };
}

/** The data over HTTP, through the cache. `fetch` stands in for the network. */
export function cachedOverHttp(zarr, cache, fetch) {
  return new zarr.CachedStore(new zarr.FetchStore(ADDRESS, { fetch, retries: 0 }), cache);
}

/** The data in a store that has no address and no versions, through the same cache. */
export function cachedByName(zarr, cache, store) {
  return new zarr.CachedStore(store, cache, { name: "field notes" });
}

async function createGrid(zarr, store, options) {
  const layout = { shape: [SIZE, SIZE], dtype: "int16", fillValue: FILL_VALUE };
  const array = await zarr.createArray(store, { ...layout, ...options });
  await array.set(null, gridValues(SIZE, SIZE, cellAt));
}

/** The fixture `cache`: what the server holds, and the cache after some reads. */
export async function recordCache(zarr) {
  const files = new Map();
  await createGrid(zarr, files, { path: "plain", chunks: [4, 4] });
  await createGrid(zarr, files, { path: "sharded", chunks: [2, SIZE], shards: [SIZE, SIZE] });
  const legacy = new Map();
  await createGrid(zarr, legacy, { chunks: [4, 4], zarrFormat: 2 });
  const served = new Map(files);
  for (const [key, bytes] of legacy) served.set(`/legacy${key}`, bytes);

  const cache = new Map();
  const overHttp = cachedOverHttp(zarr, cache, mockServer(served));
  await (await zarr.openArray(overHttp, { path: "plain" })).get();
  await (await zarr.openArray(overHttp, { path: "legacy" })).get();
  // One row takes two ranges of the shard: its index, and the second of its four chunks.
  await (await zarr.openArray(overHttp, { path: "sharded" })).get([2]);

  const group = await zarr.openGroup(cachedByName(zarr, cache, recordingStore(files)));
  await group.members();
  await (await group.openArray("plain")).get();
  return { served, cache };
}
