// Presents an application's store to the library.
//
// The library makes more of a store than zarrita does. It reads ranges of plain chunks, and lets
// workers open a folder for themselves. That would pass by an extension that replaces only `get`,
// so a store is handed over whole only if it is known to be one of the library's.
import { MemoryStore, type ReadOptions, type Store } from "../../api/index.js";
import { isExtended } from "../extensions/proxy.js";
import { FetchStore } from "../fetch-store.js";
import type { Readable } from "../types/stores.js";

/** Carries what an application's store has thrown through the library, so it can be rethrown. */
export class StoreFailure extends Error {}

/** What the library needs of a store for one array. */
export interface StoreNeeds {
  /** zarrita asks for ranges only of shards. */
  isSharded: boolean;
  /** What to pass to the store with each request. */
  requestOptions?: object;
  /** The metadata that the library must see, if it is not what is stored. */
  metadata?: { key: string; text: string };
}

async function callStore<Answer>(call: () => Answer): Promise<Awaited<Answer>> {
  try {
    return await call();
  } catch (cause) {
    throw new StoreFailure("the store failed", { cause });
  }
}

/** A store with only the methods that zarrita would call, and `delete`. */
function adapt(source: Readable, { isSharded, requestOptions, metadata }: StoreNeeds): Store {
  const store = source as Store;
  const optionsFor = ({ signal, fresh }: ReadOptions = {}): ReadOptions =>
    fresh ? { ...requestOptions, signal, fresh } : { ...requestOptions, signal };
  const adapter: Store = {
    get(key, options) {
      if (key === metadata?.key) return new TextEncoder().encode(metadata.text);
      return callStore(() => store.get(key, optionsFor(options)));
    },
  };
  if (isSharded && store.getRange) {
    adapter.getRange = (key, range, options) =>
      callStore(() => store.getRange?.(key, range, optionsFor(options)));
  }
  if (store.set) adapter.set = (key, bytes) => callStore(() => store.set?.(key, bytes));
  if (store.delete) adapter.delete = (key) => store.delete?.(key);
  return adapter;
}

/** The store as the library knows it, or undefined if it needs an adapter. */
function unadapted(store: Readable): Store | undefined {
  if (isExtended(store)) return undefined;
  const isKnown = store instanceof Map || store instanceof MemoryStore || "locate" in store;
  return isKnown ? (store as Store) : FetchStore.unwrap(store);
}

/** The library keeps writers apart by their store, so handles on one array must share theirs. */
const adaptersByStore = /* @__PURE__ */ new WeakMap<Readable, Map<string, Store>>();

/** The store to give to the library in place of an application's. */
export function libraryStoreOf(store: Readable, needs: StoreNeeds): Store {
  if (needs.requestOptions) return adapt(store, needs);
  const direct = needs.metadata ? undefined : unadapted(store);
  if (direct) return direct;
  const adapters = adaptersByStore.get(store) ?? new Map<string, Store>();
  adaptersByStore.set(store, adapters);
  const id = JSON.stringify(needs);
  const adapter = adapters.get(id) ?? adapt(store, needs);
  adapters.set(id, adapter);
  return adapter;
}
