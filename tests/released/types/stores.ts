// The store interface and the built-in stores, as released in 0.1.0.
import type {
  ByteRange,
  CachedStoreOptions,
  DirectorySource,
  FetchStoreOptions,
  ListOptions,
  LockOptions,
  ReadOptions,
  ReferenceStoreOptions,
  Source,
  Store,
  StoreOptions,
  Version,
  ZipSource,
} from "zarr-wasm";
import * as zarr from "zarr-wasm";
import { accepts, bytes, expectType, hasOptions, signal, some } from "./expect.js";

type Awaitable<T> = T | Promise<T>;
type Found = Uint8Array | undefined;
type Keys = Awaitable<Iterable<string>> | AsyncIterable<string>;
type Parent = [Store, string] | undefined;
type ReleasedRange = { offset: number; length: number } | { suffixLength: number };

declare const key: string;
declare const range: ByteRange;
declare const readOptions: ReadOptions;
declare const listOptions: ListOptions;
declare const lockOptions: LockOptions;
declare const storeOptions: StoreOptions;
declare const bytesOrNull: Uint8Array | null;
declare const tagOrNull: string | null;
declare function task(): Promise<number>;

const httpOptions = {
  headers: some<Record<string, string> | [string, string][] | Headers>(),
  fetch: some<(request: Request) => Response | Promise<Response>>(),
  credentials: some<"omit" | "same-origin" | "include">(),
  retries: 1,
  timeout: 1000,
  missingStatuses: [403],
};

export function options() {
  accepts<ByteRange>(some<ReleasedRange>());
  expectType(range).toBe<ReleasedRange>();
  accepts<Version>({ tag: "1", strong: true });
  expectType(some<Version>()).toBe<{ tag: string; strong: boolean }>();
  accepts<StoreOptions>({}, { signal });
  accepts<ReadOptions>({}, { signal, fresh: true, onVersion: some<(version: Version) => void>() });
  accepts<ListOptions>({}, { signal, shallow: true });
  accepts<LockOptions>({}, { signal, shared: true });
  accepts<Source>("a.zarr", some<URL>(), some<Store>(), new Map<string, Uint8Array>());
  accepts<CachedStoreOptions>({}, { maxBytes: some<number | string>(), name: "a" });
  accepts<FetchStoreOptions>({});
  accepts<ReferenceStoreOptions>({});
  hasOptions<FetchStoreOptions>()(httpOptions);
  hasOptions<ReferenceStoreOptions>()({ ...httpOptions, allowLocalFiles: true });
}

/** A program's own stores: one with the least that is required, and one with every method. */
export function implementing() {
  accepts<Store>({ get: () => undefined });
  accepts<Store>({
    get(key, options) {
      expectType(key).toBe<string>();
      expectType(options?.signal).toBe<AbortSignal | undefined>();
      expectType(options?.fresh).toBe<boolean | undefined>();
      options?.onVersion?.({ tag: "1", strong: true });
      return some<Awaitable<Found>>();
    },
    getRange(_key, range, options) {
      expectType(range).toBe<ReleasedRange>();
      expectType(options).toBe<ReadOptions | undefined>();
      return some<Awaitable<Found>>();
    },
    set(_key, bytes, options) {
      expectType(bytes).toBe<Uint8Array>();
      expectType(options).toBe<StoreOptions | undefined>();
      return some<unknown>();
    },
    delete: (_key: string, _options?: StoreOptions) => some<unknown>(),
    list(_prefix, options) {
      expectType(options?.shallow).toBe<boolean | undefined>();
      return some<Keys>();
    },
    lock(_key, task, options) {
      expectType(options?.shared).toBe<boolean | undefined>();
      return task();
    },
    setIf(_key, bytes, expected, _options) {
      expectType(bytes).toBe<Uint8Array | null>();
      expectType(expected).toBe<string | null>();
      return some<Awaitable<boolean>>();
    },
    locate: (key) => `custom:${key}`,
    parent: () => some<Parent>(),
  });
}

export function calling(store: Required<Store>) {
  expectType(store.get(key, readOptions)).toBe<Awaitable<Found>>();
  expectType(store.getRange(key, range, readOptions)).toBe<Awaitable<Found>>();
  store.set(key, bytes, storeOptions);
  store.delete(key, storeOptions);
  expectType(store.list(key, listOptions)).toBe<Keys>();
  expectType(store.lock(key, task, lockOptions)).toBe<Promise<number>>();
  expectType(store.setIf(key, bytesOrNull, tagOrNull, storeOptions)).toBe<Awaitable<boolean>>();
  expectType(store.locate(key)).toBe<string>();
  expectType(store.parent()).toBe<Parent>();
}

/** Every built-in store but MemoryStore reads in the same way. */
export function reading(
  store:
    | zarr.CachedStore
    | zarr.DirectoryStore
    | zarr.FetchStore
    | zarr.FileSystemStore
    | zarr.IndexedDBStore
    | zarr.ReferenceStore
    | zarr.ZipStore,
) {
  expectType(store).toBe<Store>();
  expectType(store.get(key)).toBe<Promise<Found>>();
  expectType(store.get(key, readOptions)).toBe<Promise<Found>>();
  expectType(store.getRange(key, range)).toBe<Promise<Found>>();
  expectType(store.getRange(key, range, readOptions)).toBe<Promise<Found>>();
}

export function cachedStore(origin: Store, cache: Store) {
  accepts<Store>(new zarr.CachedStore(origin, cache));
  const store = new zarr.CachedStore(origin, cache, some<CachedStoreOptions>());
  expectType(store.clear()).toBe<Promise<void>>();
  expectType(store.list).toBe<Store["list"]>();
  expectType(store.set).toBe<Store["set"]>();
  expectType(store.delete).toBe<Store["delete"]>();
  expectType(store.setIf).toBe<Store["setIf"]>();
  expectType(store.lock).toBe<Store["lock"]>();
  expectType(store.locate).toBe<Store["locate"]>();
  expectType(store.parent).toBe<Store["parent"]>();
}

export function directoryStore() {
  accepts<DirectorySource>(some<FileSystemDirectoryHandle | FileSystemDirectoryEntry>());
  accepts<DirectorySource>(some<FileList | ArrayLike<File> | Iterable<File>>());
  const store = new zarr.DirectoryStore(some<DirectorySource>());
  expectType(store.list()).toBe<Promise<string[]>>();
  expectType(store.list(key, listOptions)).toBe<Promise<string[]>>();
  expectType(store.set?.(key, bytes)).toBe<Promise<void> | undefined>();
  expectType(store.delete?.(key)).toBe<Promise<void> | undefined>();
  expectType(store.lock?.(key, task)).toBe<Promise<number> | undefined>();
  expectType(store.lock?.(key, task, lockOptions)).toBe<Promise<number> | undefined>();
}

export function fetchStore(url: string | URL) {
  accepts<Store>(new zarr.FetchStore(url));
  const store = new zarr.FetchStore(url, some<FetchStoreOptions>());
  expectType(store.url).toBe<URL>();
  expectType(store.locate(key)).toBe<string>();
  expectType(store.parent()).toBe<Parent>();
  expectType(store.set(key, bytes)).toBe<Promise<void>>();
  expectType(store.set(key, bytes, storeOptions)).toBe<Promise<void>>();
  expectType(store.delete(key)).toBe<Promise<void>>();
  expectType(store.delete(key, storeOptions)).toBe<Promise<void>>();
  expectType(store.setIf(key, bytesOrNull, tagOrNull)).toBe<Promise<boolean>>();
  expectType(store.setIf(key, bytesOrNull, tagOrNull, storeOptions)).toBe<Promise<boolean>>();
  expectType(store.list()).toBe<AsyncIterable<string>>();
  expectType(store.list(key, listOptions)).toBe<AsyncIterable<string>>();
}

export function fileSystemStore(path: string | URL) {
  const store = new zarr.FileSystemStore(path);
  expectType(store.root).toBe<string>();
  expectType(store.locate(key)).toBe<string>();
  expectType(store.parent()).toBe<Parent>();
  expectType(store.set(key, bytes)).toBe<Promise<void>>();
  expectType(store.delete(key)).toBe<Promise<void>>();
  expectType(store.list()).toBe<AsyncIterable<string>>();
  expectType(store.list(key, listOptions)).toBe<AsyncIterable<string>>();
  expectType(store.lock(key, task)).toBe<Promise<number>>();
  expectType(store.lock(key, task, lockOptions)).toBe<Promise<number>>();
}

export function indexedDbStore() {
  const store = new zarr.IndexedDBStore("scans");
  expectType(store.name).toBe<string>();
  expectType(store.locate(key)).toBe<string>();
  expectType(store.close()).toBe<Promise<void>>();
  expectType(store.set(key, bytes)).toBe<Promise<void>>();
  expectType(store.delete(key)).toBe<Promise<void>>();
  expectType(store.setIf(key, bytesOrNull, tagOrNull)).toBe<Promise<boolean>>();
  expectType(store.list()).toBe<Promise<string[]>>();
  expectType(store.list(key, listOptions)).toBe<Promise<string[]>>();
  expectType(store.lock?.(key, task)).toBe<Promise<number> | undefined>();
  expectType(store.lock?.(key, task, lockOptions)).toBe<Promise<number> | undefined>();
}

export function memoryStore(entries: Iterable<readonly [string, Uint8Array]>) {
  accepts<Store>(new zarr.MemoryStore());
  const store = new zarr.MemoryStore(entries);
  expectType(store.get(key)).toBe<Found>();
  expectType(store.get(key, readOptions)).toBe<Found>();
  expectType(store.getRange(key, range)).toBe<Found>();
  expectType(store.getRange(key, range, readOptions)).toBe<Found>();
  store.set(key, bytes);
  store.delete(key);
  expectType(store.list()).toBe<string[]>();
  expectType(store.list(key)).toBe<string[]>();
}

export function referenceStore(references: object | string | URL) {
  accepts<Store>(new zarr.ReferenceStore(references));
  const store = new zarr.ReferenceStore(references, some<ReferenceStoreOptions>());
  expectType(store.list()).toBe<Promise<string[]>>();
  expectType(store.list(key, storeOptions)).toBe<Promise<string[]>>();
}

export function zipStore(zip: ZipSource) {
  accepts<ZipSource>("a.zip", some<URL | Blob | Uint8Array | ArrayBuffer>());
  accepts<Store>(new zarr.ZipStore(zip));
  const store = new zarr.ZipStore(zip, some<FetchStoreOptions>());
  expectType(store.list()).toBe<Promise<string[]>>();
  expectType(store.list(key, storeOptions)).toBe<Promise<string[]>>();
}
