// The types of stores. zarrita 0.5 and 0.6 give them a parameter for the options of a request, and
// 0.7 gives them none, so here it is optional.

// biome-ignore lint/suspicious/noExplicitAny: a store with any options must fit a plain `Readable`.
type AnyOptions = any;

/** A key or a path in a store. */
export type AbsolutePath<Rest extends string = string> = `/${Rest}`;

/** `length` bytes from `offset`, or the last `suffixLength`. */
export type RangeQuery = { offset: number; length: number } | { suffixLength: number };

/** What every store may be told about a request. */
export interface RequestOptions {
  signal?: AbortSignal;
}

/** A store that answers with promises. Undefined means that the key does not exist. */
export interface AsyncReadable<Options = AnyOptions> {
  get(key: AbsolutePath, options?: Options): Promise<Uint8Array | undefined>;
  getRange?(
    key: AbsolutePath,
    range: RangeQuery,
    options?: Options,
  ): Promise<Uint8Array | undefined>;
}

/** A store that answers at once, such as a `Map`. */
export interface SyncReadable<Options = AnyOptions> {
  get(key: AbsolutePath, options?: Options): Uint8Array | undefined;
  getRange?(key: AbsolutePath, range: RangeQuery, options?: Options): Uint8Array | undefined;
}

/** A store whose writes return promises. */
export interface AsyncWritable {
  set(key: AbsolutePath, value: Uint8Array): Promise<void>;
}

/** A store whose writes are done at once. */
export interface SyncWritable {
  set(key: AbsolutePath, value: Uint8Array): void;
}

/** Any store that can be read. */
export type Readable<Options = AnyOptions> = AsyncReadable<Options> | SyncReadable<Options>;

/** Any store that can be written. */
export type Writable = AsyncWritable | SyncWritable;

/** An asynchronous store that can be read and written. */
export type AsyncMutable<Options = AnyOptions> = AsyncReadable<Options> & AsyncWritable;

/** A synchronous store that can be read and written. */
export type SyncMutable<Options = AnyOptions> = SyncReadable<Options> & SyncWritable;

/** Any store that can be read and written. */
export type Mutable<Options = AnyOptions> = AsyncMutable<Options> | SyncMutable<Options>;

// zarrita exports the classes of @zarrita/storage as types only. These describe their instances.

/** An instance of that package's `ReferenceStore`. */
export type ReferenceStore = AsyncReadable;

/** An instance of that package's `ZipFileStore`. */
export interface ZipFileStore<_Reader = unknown> extends AsyncReadable {
  has(key: AbsolutePath): Promise<boolean>;
}

/** An instance of that package's `FileSystemStore`. */
export interface FileSystemStore extends Required<AsyncReadable>, AsyncWritable {
  root: string;
  has(key: AbsolutePath): Promise<boolean>;
  delete(key: AbsolutePath): Promise<boolean>;
}
