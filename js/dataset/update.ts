// Writing into a dataset that is already stored: a region of it, or more at its end.
import type { ZarrArray } from "../array/array.js";
import { writerFor } from "../array/mutate.js";
import { toEntries } from "../array/selection.js";
import { show, ZarrError } from "../base/errors.js";
import { uniqueName } from "../base/platform.js";
import type { ArrayBlueprint } from "../copy/blueprint.js";
import { checkApart } from "../copy/overlap.js";
import { type Planned, planArrays } from "../copy/plan.js";
import { arenaFor, Route } from "../copy/route.js";
import { progressOf } from "../copy/run.js";
import { sourcesOf } from "../copy/target.js";
import { tempFor } from "../copy/temp.js";
import { Cover } from "../engine/tasks.js";
import { previewEdit } from "../hierarchy/edit.js";
import type { ZarrGroup } from "../hierarchy/group.js";
import type { Folder } from "../stores/folder.js";
import { transposed } from "../view/expression.js";
import { type Column, type Contents, dimsOf, sizesOf } from "./column.js";
import { withGrowth } from "./growth.js";
import { renumbered } from "./renumber.js";
import type { SaveOptions } from "./save.js";
import { checkCoordinate, feedFor, findRegion, openStored, type Stored } from "./stored.js";

type Placed = ArrayBlueprint & { origin: number[] };

function refuse(message: string): never {
  throw new ZarrError("INVALID_VALUE", message);
}

/**
 * What each column writes, once all that can be checked has been. `starts` are the positions along the
 * dimensions that are written in part. With `grows`, the arrays are taken to reach as far as needed.
 */
async function place(
  columns: Map<string, Column>,
  stored: Stored,
  starts: Map<string, number>,
  grows: boolean,
  signal?: AbortSignal,
): Promise<Placed[]> {
  // Variables that are replaced whole go last, so that a failure in the others leaves them as they were.
  const [placed, whole]: Placed[][] = [[], []];
  for (const [name, given] of columns) {
    const dims = dimsOf(stored.columns.get(name) ?? given);
    if (`${dims.toSorted()}` !== `${dimsOf(given).toSorted()}`)
      refuse(
        `${show(name)} has the dimensions ${show(dimsOf(given))}, but is stored with ${show(dims)}`,
      );
    const column =
      `${dims}` === `${dimsOf(given)}`
        ? given
        : { ...given, expression: transposed(given.expression, dims) };
    const [feed, array] = await feedFor(name, column, stored, signal);
    const [{ shape }, origin] = [feed, dims.map((dim) => starts.get(dim) ?? 0)];
    const odd = dims.findIndex(
      (dim, axis) => !starts.has(dim) && shape[axis] !== array.shape[axis],
    );
    if (odd >= 0)
      refuse(`${show(dims[odd])} has length ${shape[odd]}, but is stored with ${array.shape[odd]}`);

    const isPartial = dims.some((dim) => starts.has(dim));
    if (column.isCoord && (!isPartial || (!grows && dims.includes(name)))) {
      await checkCoordinate(name, feed, array, origin, signal);
      continue;
    }
    const { snapshot } = array.handle;
    const reach = dims.map((dim, axis) =>
      starts.has(dim) ? origin[axis] + shape[axis] : shape[axis],
    );
    (isPartial ? placed : whole).push({
      path: name,
      feed,
      origin,
      node: grows ? await previewEdit(snapshot, { shape: reach }) : snapshot,
    });
  }
  return [...placed, ...whole];
}

/** Plans all, and then writes each under its chunks' locks. */
async function write(
  placed: Placed[],
  arrays: Map<string, ZarrArray>,
  options: SaveOptions,
): Promise<void> {
  const { signal, writeEmptyChunks = false } = options;
  const planned = await planArrays(placed, options.maxMem);
  const sinks = new Map<Planned, Awaited<ReturnType<typeof writerFor>>>();
  for (const array of planned) {
    const { folder } = (arrays.get(array.path) as ZarrArray).handle;
    sinks.set(array, await writerFor({ folder, snapshot: array.node, writeEmptyChunks }));
    // An append only adds to what it may be reading.
    if (options.appendDim === undefined) await checkApart(folder, sourcesOf({ arrays: placed }));
  }
  const [arena, advance, temp] = [
    arenaFor(planned),
    progressOf(planned, options),
    tempFor(options.temp, uniqueName()),
  ];
  for (const [array, writer] of sinks) {
    const route = new Route(
      array,
      { writer, origin: array.origin, replacesFrom: Cover.whole },
      temp,
      arena,
      advance,
    );
    const cleanUp = (): Promise<void> =>
      array.stages.length > 1 ? route.discard().then(temp.discard) : Promise.resolve();
    await route.run(false, signal).then(cleanUp, (error) =>
      cleanUp()
        .catch(() => {})
        .then(() => Promise.reject(error)),
    );
  }
}

export async function writeRegion(
  contents: Contents,
  folder: Folder,
  options: SaveOptions,
): Promise<ZarrGroup> {
  const { region, signal } = options;
  const stored = await openStored(folder, options);
  const columns = await renumbered(contents, stored, signal);
  const [sizes, storedSizes, starts] = [
    sizesOf(columns),
    sizesOf(stored.columns, "INVALID_METADATA"),
    new Map<string, number>(),
  ];
  if (region !== "auto" && (typeof region !== "object" || !region))
    refuse(`region must be "auto" or an object of slices, not ${show(region)}`);
  const entries =
    region === "auto"
      ? [...sizes.keys()].map((dim) => [dim, region] as const)
      : Object.entries(region);
  for (const [dim, given] of entries) {
    const [length, whole] = [sizes.get(dim), storedSizes.get(dim)];
    if (length === undefined || whole === undefined)
      refuse(`the region names ${show(dim)}, which is not a dimension of both datasets`);
    const [{ kind, numbers }] = toEntries(
      [given === "auto" ? await findRegion(dim, columns.get(dim), stored, signal) : given],
      1,
      null,
    );
    if (kind !== "slice" || numbers[2] < 1 || numbers[2] > 1)
      refuse(`the region of ${show(dim)} must be a slice with a step of 1`);
    const [start, stop] = [0, whole].map((end, at) =>
      Number.isNaN(numbers[at])
        ? end
        : Math.max(0, Math.min(numbers[at] < 0 ? numbers[at] + whole : numbers[at], whole)),
    );
    if (stop - start !== length)
      refuse(
        `${show(dim)} has length ${length}, but the region takes ${start} to ${stop} of the ${whole} that are stored`,
      );
    starts.set(dim, start);
  }
  await write(await place(columns, stored, starts, false, signal), stored.arrays, options);
  return stored.group;
}

export function appendTo(
  contents: Contents,
  folder: Folder,
  options: SaveOptions,
): Promise<ZarrGroup> {
  const dim = options.appendDim as string;
  const added = sizesOf(contents.columns).get(dim);
  if (added === undefined)
    refuse(`appendDim is ${show(dim)}, which is not a dimension of the dataset`);
  return withGrowth(folder, dim, options, async (stored, length) => {
    const columns = await renumbered(contents, stored, options.signal);
    for (const [name, column] of stored.columns) {
      if (dimsOf(column).includes(dim) && !columns.has(name))
        refuse(
          `the stored variable ${show(name)} has ${show(dim)} too, so it must be appended to as well`,
        );
      if (dimsOf(column).filter((own) => own === dim).length > 1)
        refuse(`${show(name)} has ${show(dim)} twice, so it cannot be appended to`);
    }
    const placed = await place(columns, stored, new Map([[dim, length]]), true, options.signal);
    await write(placed, stored.arrays, options);
    return length + added;
  });
}
