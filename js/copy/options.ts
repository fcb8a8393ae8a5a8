// The options of a copy, and the chunk shapes that they ask for.
import type { Progress } from "../base/concurrent.js";
import { show, ZarrError } from "../base/errors.js";
import type { Size } from "../base/settings.js";
import type { Axis } from "../model/expression.js";
import type { CreateArrayOptions } from "../ops/hierarchy/new-metadata.js";
import type { Location } from "../storage/location.js";
import type { Source } from "../stores/source.js";

/** -1 is the whole axis, and null leaves it as it is. */
export type Length = number | null;

/**
 * A length for each axis, or for some by dimension name. For a group, an array's path may stand for
 * a list of its own.
 */
export type ChunkShape =
  readonly Length[] | { readonly [name: string]: Length | readonly Length[] };

/** What is not given is as in the source. `attrs` are added to the source's. */
export interface LayoutOptions
  extends Omit<CreateArrayOptions, "shape" | "dtype" | "chunks" | "shards"> {
  chunks?: ChunkShape;
  /** The source's are kept only if `chunks` is not given. Null is none. */
  shards?: ChunkShape | null;
}

export interface RunOptions {
  /**
   * Bounds all that is in flight. The default is 512 MB, or the least that fits if that is more.
   */
  maxMem?: Size;
  /** Where intermediate arrays go. The default is the system's temporary folder, or IndexedDB. */
  temp?: Source;
  /** Goes on with an unfinished copy, if there is one. */
  resume?: boolean;
  /**
   * Whether a run that fails or is aborted keeps its intermediate arrays to resume from. The
   * default is `resume`.
   */
  keepTemp?: boolean;
  signal?: AbortSignal;
  /** Counts the objects written, over all stages. */
  onProgress?: (progress: Progress) => void;
  /** Is told what cannot be copied, before anything is written. The default is `console.warn`. */
  onWarning?: (message: string) => void;
}

export type CopyOptions = LayoutOptions & RunOptions;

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

/** The lengths that `given` states for one array, or undefined if it says nothing about it. */
function statedLengths(given: ChunkShape, { path, axes }: NamedAxes): unknown[] | undefined {
  const isInGroup = path !== "";
  if (Array.isArray(given)) return isInGroup && given.length !== axes.length ? undefined : given;
  const entry = (name: string | null): unknown =>
    name !== null && Object.hasOwn(given, name) ? Reflect.get(given, name) : undefined;
  const ownList = entry(path);
  if (isInGroup && Array.isArray(ownList)) return ownList;
  // A list under a dimension's name is for the array of that name, not for the dimension.
  const byDimension = axes.map(({ name }) =>
    isInGroup && Array.isArray(entry(name)) ? undefined : entry(name),
  );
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

function checkChunkShape(option: string, given: ChunkShape, arrays: NamedAxes[]): void {
  const refuse = (why: string): never => {
    throw new ZarrError("INVALID_VALUE", `${option} ${why}`);
  };
  if (typeof given !== "object") {
    refuse(`must be a list of lengths, or an object of them, not ${show(given)}`);
  }
  if (Array.isArray(given)) {
    if (arrays.some(({ axes }) => axes.length === given.length)) return;
    refuse(`${show(given)} has ${given.length} lengths, but no array has that many axes`);
  }
  const dimensions = new Set(arrays.flatMap(({ axes }) => axes.flatMap(({ name }) => name ?? [])));
  for (const [name, length] of Object.entries(given)) {
    const isKnown = Array.isArray(length)
      ? arrays.some(({ path }) => path === name)
      : dimensions.has(name);
    if (isKnown) continue;
    const known = JSON.stringify([...dimensions]);
    refuse(`names ${show(name)}, which is not in the source; its dimensions are ${known}`);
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
