// Opens what a view's `src` names.
import * as zarr from "zarr-wasm";
import { openDemoStore } from "../demo/demo.js";
import { lastSegment } from "../text/format.js";
import type { FoundStore, OnChanged } from "./found-store.js";
import type { RequestMeter } from "./request-meter.js";
import { findSavedStore } from "./saved-stores.js";
import { findServedStore } from "./served-store.js";

/** A node of a hierarchy. */
export type ArrayOrGroup = zarr.ZarrArray | zarr.ZarrGroup;

/** An open store. */
export interface Source extends FoundStore {
  root: ArrayOrGroup;
  cache: zarr.ChunkCache;
}

interface OpenOptions {
  meter: RequestMeter;
  onChanged: OnChanged;
  signal: AbortSignal;
}

/** Starts the `src` of a store that is saved in this browser. */
export const SAVED_PREFIX = "saved:";
/** Starts the `src` of a folder or zip that was dropped or picked. */
const LOCAL_PREFIX = "local:";

/** What was dropped or picked, by name. It lasts only as long as the page. */
const localStores = new Map<string, zarr.Store>();

/** Keeps a zip, the files of a picked folder or a dropped folder, and returns its `src`. */
export function addLocalStore(files: File | File[] | FileSystemDirectoryEntry): string {
  const baseName = Array.isArray(files) ? files[0].webkitRelativePath.split("/")[0] : files.name;
  let name = baseName;
  for (let copy = 2; localStores.has(name); copy++) name = `${baseName} (${copy})`;
  const store = files instanceof File ? new zarr.ZipStore(files) : new zarr.DirectoryStore(files);
  localStores.set(name, store);
  return LOCAL_PREFIX + name;
}

/** Whether a `src` is a URL, rather than one of the viewer's own names for a store. */
export function isUrlSource(src: string): boolean {
  if (src === "demo" || src === "served") return false;
  return !src.startsWith(LOCAL_PREFIX) && !src.startsWith(SAVED_PREFIX);
}

function findLocalStore(name: string): FoundStore {
  const store = localStores.get(name);
  if (store) return { name, store };
  throw new Error(
    `“${name}” is not open. A page cannot keep a folder or a zip: drop or pick it again.`,
  );
}

/** The last segment of a URL's path, passing over the name of a metadata file. */
function nameOfUrl(url: string): string {
  const path = url.replace(/[?#].*/, "").replace(/\/(zarr\.json|\.z\w+)?$/, "");
  return lastSegment(path) || url;
}

async function findStore(src: string, options: OpenOptions): Promise<FoundStore> {
  const { meter, onChanged, signal } = options;
  if (src === "demo") return { name: "Synthetic demo", store: await openDemoStore() };
  if (src.startsWith(LOCAL_PREFIX)) return findLocalStore(src.slice(LOCAL_PREFIX.length));
  if (src.startsWith(SAVED_PREFIX)) {
    return findSavedStore(src.slice(SAVED_PREFIX.length), onChanged);
  }
  if (src === "served") {
    return meter.measure(location.host, () => findServedStore(onChanged, signal), signal);
  }
  // The library knows which kind of store an address stands for. A query may be a secret.
  const shownUrl = src.replace(/[?#].*/, "");
  const { store } = await meter.measure(shownUrl, () => zarr.open(src, { signal }), signal);
  return { name: nameOfUrl(src), store };
}

/** Opens the store that `src` names, with its reads counted by `meter`. */
export async function openSource(src: string, options: OpenOptions): Promise<Source> {
  const found = await findStore(src, options);
  const store = options.meter.wrap(found.store);
  const cache = new zarr.ChunkCache({ maxBytes: "256MB" });
  const root = await zarr.open(store, { cache, signal: options.signal });
  return { ...found, store, root, cache };
}
