// Opens what a view's `src` names.
import * as zarr from "zarr-wasm";
import { lastSegment } from "../format.js";
import { openDemoStore } from "./demo/demo.js";
import type { RequestMeter } from "./request-meter.js";
import { isSaved, savedStore } from "./saved-stores.js";
import { servedStore } from "./served-store.js";

/** A node of a hierarchy. */
export type ArrayOrGroup = zarr.ZarrArray | zarr.ZarrGroup;

/** An open store. */
export interface Source {
  /** What the page calls it. */
  name: string;
  root: ArrayOrGroup;
  cache: zarr.ChunkCache;
}

interface NamedStore {
  name: string;
  store: zarr.Store;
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

function findLocalStore(name: string): NamedStore {
  const store = localStores.get(name);
  if (store) return { name, store };
  throw new Error(
    `"${name}" is not open. A page cannot keep a folder or a zip: drop or pick it again.`,
  );
}

async function findSavedStore(name: string): Promise<NamedStore> {
  if (await isSaved(name)) return { name, store: savedStore(name) };
  throw new Error(`"${name}" is not open. It is not saved in this browser.`);
}

/** The last segment of a URL's path, passing over the name of a metadata file. */
function nameOfUrl(url: string): string {
  const path = url.replace(/[?#].*/, "").replace(/\/(zarr\.json|\.z\w+)?$/, "");
  return lastSegment(path) || url;
}

async function findStore(src: string, signal: AbortSignal): Promise<NamedStore> {
  if (src === "demo") return { name: "Synthetic demo", store: await openDemoStore() };
  if (src === "served") return { name: "Served store", store: servedStore() };
  if (src.startsWith(LOCAL_PREFIX)) return findLocalStore(src.slice(LOCAL_PREFIX.length));
  if (src.startsWith(SAVED_PREFIX)) return findSavedStore(src.slice(SAVED_PREFIX.length));
  const { store } = await zarr.open(src, { signal });
  return { name: nameOfUrl(src), store };
}

/** Opens the store that `src` names, with its reads counted by `meter`. */
export async function openSource(
  src: string,
  meter: RequestMeter,
  signal: AbortSignal,
): Promise<Source> {
  const { name, store } = await findStore(src, signal);
  const cache = new zarr.ChunkCache({ maxBytes: "256MB" });
  const root = await zarr.open(meter.wrap(store), { cache, signal });
  return { name, root, cache };
}
