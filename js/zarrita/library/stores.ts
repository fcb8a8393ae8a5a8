// Presents an application's store to the library.
//
// The library makes more of a store than zarrita does. It reads ranges of plain chunks, and lets
// workers open a folder for themselves. That would pass by an extension that replaces only `get`,
// so a store is handed over whole only if it is known to be one of the library's.
import { MemoryStore, type ReadOptions, type Store } from "../../api/index.js";
import type { ArrayDocument } from "../documents.js";
import { isExtended } from "../extensions/proxy.js";
import { FetchStore } from "../fetch-store.js";
import { decodeDocument, documentText, encodeDocument } from "../json.js";
import type { Readable } from "../types/stores.js";
import { folderStoreOf } from "./folder-store.js";
import { isMap } from "./is-map.js";

/** Carries what an application's store has thrown through the library, so it can be rethrown. */
export class StoreFailure extends Error {}

/** What the library needs of a store for one array. */
export interface StoreNeeds {
  /** zarrita asks for ranges only of shards. */
  isSharded: boolean;
  /** What to pass to the store with each request. */
  requestOptions?: object;
  /** The array's folder, if the library must see that as the top of the store. */
  folder?: string;
  /** The metadata that the library must see, if it is not what is stored. */
  metadata?: { key: string; document: ArrayDocument };
}

async function callStore<Answer>(call: () => Answer): Promise<Awaited<Answer>> {
  try {
    return await call();
  } catch (cause) {
    throw new StoreFailure("the store failed", { cause });
  }
}

/**
 * The document, with the shape that is stored now. The library reads it again to learn whether the
 * array has grown, before it writes a chunk at the edge without reading that.
 */
function withStoredShape(
  { key, document }: NonNullable<StoreNeeds["metadata"]>,
  stored: Uint8Array | undefined,
): Uint8Array {
  const shape = stored && decodeDocument<Partial<ArrayDocument>>(stored, key).shape;
  return encodeDocument({ ...document, shape: shape ?? document.shape });
}

/** A store with only the methods that zarrita would call, and `delete`. */
function adapt(source: Readable, needs: StoreNeeds): Store {
  const { isSharded, requestOptions, folder, metadata } = needs;
  const store = source as Store;
  const optionsFor = ({ signal, fresh }: ReadOptions = {}): ReadOptions =>
    fresh ? { ...requestOptions, signal, fresh } : { ...requestOptions, signal };
  const adapter: Store = {
    async get(key, options) {
      const bytes = await callStore(() => store.get(key, optionsFor(options)));
      return key === metadata?.key ? withStoredShape(metadata, bytes) : bytes;
    },
  };
  if (isSharded && store.getRange) {
    adapter.getRange = (key, range, options) =>
      callStore(() => store.getRange?.(key, range, optionsFor(options)));
  }
  if (store.set) adapter.set = (key, bytes) => callStore(() => store.set?.(key, bytes));
  if (store.delete) adapter.delete = (key) => callStore(() => store.delete?.(key));
  return folder ? folderStoreOf(adapter, folder) : adapter;
}

/** The store as the library knows it, or undefined if it needs an adapter. */
function unadapted(store: Readable): Store | undefined {
  if (isExtended(store)) return undefined;
  const isKnown = isMap(store) || store instanceof MemoryStore || "locate" in store;
  return isKnown ? (store as Store) : FetchStore.unwrap(store);
}

/** The library keeps writers apart by their store, so handles on one array must share theirs. */
const adaptersByStore = /* @__PURE__ */ new WeakMap<Readable, Map<string, Store>>();

/** The store to give to the library in place of an application's. */
export function libraryStoreOf(store: Readable, needs: StoreNeeds): Store {
  if (needs.requestOptions) return adapt(store, needs);
  const direct = needs.metadata || needs.folder ? undefined : unadapted(store);
  if (direct) return direct;
  const adapters = adaptersByStore.get(store) ?? new Map<string, Store>();
  adaptersByStore.set(store, adapters);
  const id = documentText(needs);
  const adapter = adapters.get(id) ?? adapt(store, needs);
  adapters.set(id, adapter);
  return adapter;
}
