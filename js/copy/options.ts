// The options of a copy, and the chunk shapes that they ask for.
import type { Progress } from "../base/concurrent.js";
import { refuse, show } from "../base/errors.js";
import { isPlainObject } from "../base/json-text.js";
import type { Size } from "../base/settings.js";
import type { DataTypeLike } from "../model/dtype.js";
import type { Axis } from "../model/expression.js";
import type { CreateArrayOptions } from "../ops/hierarchy/new-metadata.js";
import type { Location } from "../storage/location.js";
import type { Source } from "../stores/source.js";

/**
 * The length of a chunk or a shard along one axis. -1 means the whole axis, which for a shard is
 * rounded up to whole chunks. Null keeps the source's chunk length, and in a shard means one chunk.
 */
export type Length = number | null;

/**
 * The lengths of one array's chunks or shards: a list with one for each axis, or an object with
 * some of them by dimension name.
 */
export type Lengths = readonly Length[] | { readonly [dimension: string]: Length };

/**
 * The chunks or shards that a copy is to have: a list with a length for each axis, or an object
 * with some lengths by dimension name. When a group is copied, a key may also be the path of one
 * array, with that array's own lengths as its value.
 *
 * @example
 * const chunks = { time: -1, lat: 8, "sub/rain": [12, 4, 4] };
 */
export type ChunkShape = readonly Length[] | { readonly [name: string]: Length | Lengths };

/**
 * How the result of a copy is stored. Whatever is left out stays as in the source, and `attrs` are
 * added to the source's attributes.
 */
export interface LayoutOptions
  extends Omit<CreateArrayOptions, "shape" | "dtype" | "chunks" | "shards"> {
  /** The shape of the copy's chunks. By default they are the source's. */
  chunks?: ChunkShape;
  /**
   * The shape of the copy's shards, or null for none. By default the source's shards are kept,
   * unless `chunks` is given.
   */
  shards?: ChunkShape | null;
}

/** How a copy, a save or a pyramid runs: its memory, its temporary storage and its callbacks. */
export interface RunOptions {
  /**
   * The most memory to use for data at any one time. The default is 512 MB, or the least that the
   * copy needs if that is more.
   */
  maxMem?: Size;
  /**
   * Where to keep the intermediate arrays of a copy that takes several passes. The default is the
   * system's temporary folder, or IndexedDB in a browser.
   */
  temp?: Source;
  /** Whether to continue an unfinished copy at the target, if there is one. */
  resume?: boolean;
  /**
   * Whether to keep the intermediate arrays if the run fails or is aborted, so that a later run can
   * resume from them. The default is the value of `resume`.
   */
  keepTemp?: boolean;
  signal?: AbortSignal;
  /** Is called with the number of chunks or shards written so far, counted over all passes. */
  onProgress?: (progress: Progress) => void;
  /**
   * Is called, before anything is written, for each thing that cannot be done as asked. The default
   * is `console.warn`.
   */
  onWarning?: (message: string) => void;
}

/** The options of `copy`, `rechunk` and `planRechunk`. */
export type CopyOptions = LayoutOptions &
  RunOptions & {
    /**
     * This cannot change the data type; use `astype` for that. For records,
     * `{ name: "structured" }` writes that name for the type in the metadata, in place of `struct`.
     */
    dtype?: DataTypeLike;
  };

/** Options once their temporary store has been opened. */
export type WithTempOpened<Options> = Omit<Options, "temp"> & { temp?: Location };

/** What running a copy takes. */
export type RunSettings = WithTempOpened<RunOptions> &
  Pick<LayoutOptions, "overwrite" | "writeEmptyChunks">;

/** An array among those that are copied. Its path is empty if it is copied alone. */
export interface NamedAxes {
  path: string;
  axes: Axis[];
}

/** Whether an entry holds an array's own lengths, and not the length of a dimension. */
function isForOneArray(entry: unknown): entry is object {
  return Array.isArray(entry) || isPlainObject(entry);
}

function entryOf(lengths: object, name: string | null): unknown {
  return name !== null && Object.hasOwn(lengths, name) ? Reflect.get(lengths, name) : undefined;
}

/** The lengths that `given` states for one array, or undefined if it says nothing about it. */
function statedLengths(given: ChunkShape, { path, axes }: NamedAxes): unknown[] | undefined {
  const isInGroup = path !== "";
  if (Array.isArray(given)) return isInGroup && given.length !== axes.length ? undefined : given;
  const own = isInGroup ? entryOf(given, path) : undefined;
  if (Array.isArray(own)) return own;
  const byDimension = axes.map(({ name }) => {
    const ownLength = isForOneArray(own) ? entryOf(own, name) : undefined;
    if (ownLength !== undefined) return ownLength;
    // Lengths under a dimension's name are for the array of that name, not for the dimension.
    const shared = entryOf(given, name);
    return isForOneArray(shared) ? undefined : shared;
  });
  return byDimension.every((length) => length === undefined) ? undefined : byDimension;
}

/**
 * The shape that `given` asks for in one array, with `usual` for the lengths that it leaves out.
 */
export function requestedShape(
  given: ChunkShape | null | undefined,
  array: NamedAxes,
  usual: number[],
): number[] | undefined {
  if (given === undefined || given === null) return undefined;
  return statedLengths(given, array)?.map((length, axis) => {
    if (length === -1) return array.axes[axis]?.length || 1;
    // Anything that is not a length is left for the core to refuse.
    return (length ?? usual[axis]) as number;
  });
}

/** The same for shards. A whole axis is rounded up to whole chunks: 5 in chunks of 2 becomes 6. */
export function requestedShards(
  given: ChunkShape | null | undefined,
  array: NamedAxes,
  chunks: number[],
): number[] | undefined {
  if (given === undefined || given === null) return undefined;
  const stated = statedLengths(given, array);
  return requestedShape(given, array, chunks)?.map((length, axis) => {
    const chunkLength = chunks[axis];
    const isRounded = stated?.[axis] === -1 && Number.isInteger(chunkLength) && chunkLength > 0;
    return isRounded ? Math.ceil(length / chunkLength) * chunkLength : length;
  });
}

function checkDimension(option: string, name: string, arrays: NamedAxes[], owner: string): void {
  if (arrays.some(({ axes }) => axes.some((axis) => axis.name === name))) return;
  const dimensions = new Set(arrays.flatMap(({ axes }) => axes.flatMap((axis) => axis.name ?? [])));
  const known = JSON.stringify([...dimensions]);
  refuse(`${option} names ${show(name)}, which is not in ${owner}; its dimensions are ${known}`);
}

/** Checks the lengths that stand under an array's path. */
function checkOwnLengths(option: string, path: string, own: object, arrays: NamedAxes[]): void {
  const array = arrays.find((candidate) => candidate.path === path);
  if (!array) {
    const paths = arrays.map((candidate) => candidate.path);
    const found = paths.includes("") ? "the source is one array" : `it has ${show(paths)}`;
    refuse(`${option} names ${show(path)}, which is not in the source as an array; ${found}`);
  }
  if (Array.isArray(own)) return;
  for (const name of Object.keys(own)) {
    checkDimension(option, name, [array], `the array ${show(path)}`);
  }
}

function checkChunkShape(option: string, given: ChunkShape, arrays: NamedAxes[]): void {
  if (typeof given !== "object") {
    refuse(`${option} must be a list of lengths, or an object of them, not ${show(given)}`);
  }
  if (Array.isArray(given)) {
    if (arrays.some(({ axes }) => axes.length === given.length)) return;
    refuse(`${option} ${show(given)} has ${given.length} lengths, but no array has that many axes`);
  }
  for (const [name, entry] of Object.entries(given)) {
    if (isForOneArray(entry)) checkOwnLengths(option, name, entry, arrays);
    else checkDimension(option, name, arrays, "the source");
  }
}

/** A misspelt dimension would otherwise give a copy in the old chunks, and no sign of it. */
export function checkChunkShapes(
  options: Pick<LayoutOptions, "chunks" | "shards">,
  arrays: NamedAxes[],
): void {
  for (const option of ["chunks", "shards"] as const) {
    const given = options[option];
    if (given !== undefined && given !== null) checkChunkShape(option, given, arrays);
  }
}

/** A warning for each list of lengths that fits only some of the arrays. Scalars need none. */
export function partialListWarnings(
  options: Pick<LayoutOptions, "chunks" | "shards">,
  arrays: NamedAxes[],
): string[] {
  return (["chunks", "shards"] as const).flatMap((option) => {
    const given = options[option];
    if (!Array.isArray(given)) return [];
    const leftAlone = arrays.filter(({ axes }) => axes.length > 0 && axes.length !== given.length);
    if (leftAlone.length === 0) return [];
    const paths = leftAlone.map(({ path }) => JSON.stringify(path)).join(", ");
    return (
      `${option} ${show(given)} does not apply to arrays with another number of axes, and ` +
      `leaves these alone: ${paths}; to change them too, give lengths by dimension name`
    );
  });
}
