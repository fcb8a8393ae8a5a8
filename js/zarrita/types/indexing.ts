// The types of selections, and the options of reading and writing.
import type { Chunk, DataType, Scalar } from "./data-types.js";
import type { RequestOptions } from "./stores.js";

/** A range along one axis, as in Python. Null takes the default. */
export interface Slice {
  start: number | null;
  stop: number | null;
  step: number | null;
}

/** A slice with its defaults filled in. */
export type Indices = [start: number, stop: number, step: number];

/** Where the elements along one axis come from and go to. */
export type Projection =
  { from: null; to: number } | { from: number; to: null } | { from: Indices; to: Indices };

/** What to take along one axis. Null takes all of it. */
export type Selector = Slice | number | null;

/** What `get` gives: a scalar if the selection has only numbers, and otherwise `Many`. */
export type Selected<
  D extends DataType,
  Selection extends Selector[],
  Many = Chunk<D>,
> = null extends Selection[number] ? Many : Slice extends Selection[number] ? Many : Scalar<D>;

/** Decides when the task for each chunk runs. */
export type ChunkQueue = {
  add(task: () => Promise<void>): void;
  onIdle(): Promise<unknown>;
};

/** The options of `set`. */
export type SetOptions<StoreOptions = RequestOptions> = {
  signal?: AbortSignal;
  /** When reading, these are passed to the store with each request. */
  opts?: StoreOptions;
  /** When reading, puts the result on a `SharedArrayBuffer`. */
  useSharedArrayBuffer?: boolean;
  /** Makes a queue that is given a task for each chunk. Leaving it out is faster. */
  createQueue?: () => ChunkQueue;
  /** `createQueue`, as zarrita 0.5 and 0.6 spell it. */
  create_queue?: () => ChunkQueue;
};

/** The options of `get`. */
export type GetOptions<StoreOptions = RequestOptions> = SetOptions<StoreOptions>;
