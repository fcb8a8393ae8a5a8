// The options of a copy, and the chunk shapes that they ask for.

import { show, ZarrError } from "../base/errors.js";
import type { Size } from "../base/settings.js";
import type { Progress } from "../engine/lanes.js";
import type { CreateArrayOptions } from "../hierarchy/create.js";
import type { Source } from "../stores/source.js";
import type { Axis } from "../view/expression.js";

/** -1 is the whole axis, and null leaves it as it is. */
type Length = number | null;

/** A length for each axis, or for some by dimension name. For a group, an array's path may stand for its own. */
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
  /** Bounds all that is in flight. The default is 512 MB, or the least that fits if that is more. */
  maxMem?: Size;
  /** Where intermediate arrays go. The default is the system's temporary folder, or IndexedDB. */
  temp?: Source;
  /** Goes on with an unfinished copy, if there is one. */
  resume?: boolean;
  /** Whether a run that fails or is aborted keeps its intermediate arrays to resume from. The default is `resume`. */
  keepTemp?: boolean;
  signal?: AbortSignal;
  /** Counts the objects written, over all stages. */
  onProgress?: (progress: Progress) => void;
}

export type CopyOptions = LayoutOptions & RunOptions;

/** The entry of `given` for one array, as lengths. Undefined if it says nothing about this one. */
export function lengthsFor(
  given: ChunkShape | null | undefined,
  axes: Axis[],
  usual: number[],
  path: string,
): number[] | undefined {
  if (given === undefined || given === null) return undefined;
  const own = (name: string | null): unknown =>
    name !== null && Object.hasOwn(given, name)
      ? (given as Record<string, unknown>)[name]
      : undefined;
  const listed = Array.isArray(given)
    ? given
    : path && Array.isArray(own(path))
      ? (own(path) as unknown[])
      : undefined;
  const lengths =
    listed ?? axes.map(({ name }) => (path && Array.isArray(own(name)) ? undefined : own(name)));
  if (listed === given && path && lengths.length !== axes.length) return undefined;
  if (!listed && lengths.every((length) => length === undefined)) return undefined;
  // Anything that is not a length is left for the core to refuse.
  return lengths.map((length, at) =>
    length === -1 ? axes[at]?.length || 1 : (length ?? usual[at]),
  );
}

/** A misspelt dimension would otherwise give a copy in the old chunks, and no sign of it. */
export function checkShapes(
  options: LayoutOptions,
  arrays: { path: string; axes: Axis[] }[],
): void {
  const names = new Set(arrays.flatMap(({ axes }) => axes.flatMap(({ name }) => name ?? [])));
  for (const what of ["chunks", "shards"] as const) {
    const given = options[what];
    const refuse = (why: string): never => {
      throw new ZarrError("INVALID_VALUE", `${what} ${why}`);
    };
    if (given === undefined || given === null) continue;
    if (typeof given !== "object")
      refuse(`must be a list of lengths, or an object of them, not ${show(given)}`);
    if (Array.isArray(given)) {
      if (!arrays.some(({ axes }) => axes.length === given.length))
        refuse(`${show(given)} has ${given.length} lengths, but no array has that many axes`);
      continue;
    }
    for (const [name, length] of Object.entries(given)) {
      if (Array.isArray(length) ? !arrays.some(({ path }) => path === name) : !names.has(name))
        refuse(
          `names ${show(name)}, which is not in the source; its dimensions are ${JSON.stringify([...names])}`,
        );
    }
  }
}
