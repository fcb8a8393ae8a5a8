// Opens what a view's `src` names.
import * as zarr from "zarr-wasm";
import { demoStore } from "./demo.js";
import type { Meter } from "./meter.js";

export interface Source {
  name: string;
  root: zarr.ZarrArray | zarr.ZarrGroup;
  cache: zarr.ChunkCache;
}

const SAVED = "zarr-viewer-saved:";
/** What was dropped or picked, which lasts only as long as the page. */
const local = new Map<string, zarr.Store>();

export const savedStore = (name: string): zarr.IndexedDBStore =>
  new zarr.IndexedDBStore(SAVED + name);

export async function savedNames(): Promise<string[]> {
  return (await indexedDB.databases()).flatMap(({ name }) =>
    name?.startsWith(SAVED) ? name.slice(SAVED.length) : [],
  );
}

export async function deleteStore(store: zarr.IndexedDBStore): Promise<void> {
  await store.close();
  const request = indexedDB.deleteDatabase(store.name);
  await new Promise((resolve) => (request.onsuccess = request.onerror = resolve));
}

/** Keeps a folder or a zip, and gives its `src`. */
export function addLocal(given: File | File[] | FileSystemDirectoryEntry): string {
  const name = Array.isArray(given) ? given[0].webkitRelativePath.split("/")[0] : given.name;
  let src = `local:${name}`;
  for (let count = 2; local.has(src); count++) src = `local:${name} (${count})`;
  local.set(src, given instanceof File ? new zarr.ZipStore(given) : new zarr.DirectoryStore(given));
  return src;
}

/** The store of `zarr-wasm view`, whose server can list it. */
function servedStore(): zarr.Store {
  const base = new URL("store", location.href).href;
  const store = new zarr.FetchStore(base);
  const list = async (prefix: string, options?: zarr.ListOptions): Promise<string[]> => {
    const response = await fetch(
      `${base}${prefix.split("/").map(encodeURIComponent).join("/")}?list`,
      {
        signal: options?.signal,
      },
    );
    if (!response.ok)
      throw new zarr.ZarrError(
        response.status === 501 ? "UNSUPPORTED" : "STORE_FAILED",
        await response.text(),
      );
    const keys: string[] = await response.json();
    return options?.shallow
      ? keys
      : (
          await Promise.all(keys.map((key) => (key.endsWith("/") ? list(key, options) : key)))
        ).flat();
  };
  return {
    get: store.get.bind(store),
    getRange: store.getRange.bind(store),
    locate: store.locate.bind(store),
    list,
  };
}

async function storeFor(src: string, signal: AbortSignal): Promise<[name: string, zarr.Store]> {
  const [, scheme, name] = /^(local|saved):(.*)/s.exec(src) ?? [];
  if (src === "demo") return ["Synthetic demo", await demoStore()];
  if (src === "served") return ["Served store", servedStore()];
  if (scheme === "saved" && (await savedNames()).includes(name)) return [name, savedStore(name)];
  if (local.has(src)) return [name, local.get(src) as zarr.Store];
  if (scheme) {
    const why =
      scheme === "local"
        ? "A page cannot keep a folder or a zip: drop or pick it again."
        : "It is not saved in this browser.";
    throw new Error(`"${name}" is not open. ${why}`);
  }
  const { store } = await zarr.open(src, { signal });
  return [
    src
      .replace(/[?#].*/, "")
      .replace(/\/(zarr\.json|\.z\w+)?$/, "")
      .split("/")
      .at(-1) || src,
    store,
  ];
}

export async function openSource(src: string, meter: Meter, signal: AbortSignal): Promise<Source> {
  const [[name, store], cache] = [
    await storeFor(src, signal),
    new zarr.ChunkCache({ maxBytes: "256MB" }),
  ];
  return { name, cache, root: await zarr.open(meter.watch(store), { cache, signal }) };
}
