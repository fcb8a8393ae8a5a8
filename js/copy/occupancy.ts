// Where a copy's source may hold anything but the target's fill value.
import { sameBytes } from "../base/bytes.js";
import { forEachConcurrent } from "../base/concurrent.js";
import { hasCode } from "../base/errors.js";
import { type Box, product } from "../base/shape.js";
import { type ArrayModel, modelOf, objectShapeOf } from "../model/array-model.js";
import type { Source } from "../model/compile.js";
import { type OpenSource, openSource } from "../ops/evaluation.js";
import type { Location } from "../storage/location.js";
import type { CopySource } from "./source.js";
import { type ListingOptions, listStoredObjects, type StoredObjects } from "./stored-objects.js";

/** Each takes 8 bytes, and a few times that while the grid is halved. */
export const MOST_LISTED_KEYS = 4_000_000;

/** The parts of a box that may hold stored data, and so may need writing. */
export interface Occupancy {
  readonly isEmpty: boolean;
  /** The occupancy of a smaller box inside this one. */
  within(box: Box): Occupancy;
}

/** By a source's id: its stored objects, or that all of it counts. One that is empty has none. */
type ObjectsBySource = Map<number, StoredObjects | "all">;

function occupancyOf(view: CopySource["view"], objectsBySource: ObjectsBySource): Occupancy {
  const within = (box: Box): Occupancy => {
    const boxesBySource = new Map<number, Box[]>();
    for (const reached of view.reach(box)) {
      const boxes = boxesBySource.get(reached.sourceId) ?? [];
      boxes.push(reached.box);
      boxesBySource.set(reached.sourceId, boxes);
    }
    const narrowed: ObjectsBySource = new Map();
    for (const [id, boxes] of boxesBySource) {
      const before = objectsBySource.get(id);
      const objects = before === "all" ? before : before?.within(boxes);
      if (objects === "all" || objects?.isEmpty === false) narrowed.set(id, objects);
    }
    return occupancyOf(view, narrowed);
  };
  return { isEmpty: objectsBySource.size === 0, within };
}

/** Adds the objects of a target in which the source starts at `origin`. They must be replaced. */
export function withTargetObjects(
  source: Occupancy,
  objects: StoredObjects,
  origin: number[],
): Occupancy {
  const within = (box: Box): Occupancy => {
    const offset = box.offset.map((start, axis) => start + origin[axis]);
    const narrowed = objects.within([{ offset, shape: box.shape }]);
    return withTargetObjects(source.within(box), narrowed, origin);
  };
  return { isEmpty: source.isEmpty && objects.isEmpty, within };
}

/** Whether what one of the arrays gives where it stores nothing ends up as the target's fill. */
function becomesFill(
  { cast, verbatimOrigin }: CopySource,
  { hole, layout, model }: Source & OpenSource,
  target: ArrayModel,
): boolean {
  if (verbatimOrigin) return true;
  try {
    const element = layout.coreArray.presentElement(hole?.element ?? model.fill);
    const elements = layout.dtype.size === null ? [element] : element;
    const written = cast?.(elements, new Uint8Array(target.dtype.size ?? 0)) ?? elements;
    return sameBytes(Array.isArray(written) ? written[0] : written, target.fill);
  } catch (error) {
    // The target has no place for it. The copy says so if it comes to an absent chunk.
    if (hasCode(error, "INVALID_VALUE")) return false;
    throw error;
  }
}

export interface SourceListing {
  occupancy: Occupancy;
  objectsByLocation: Map<Location, StoredObjects>;
}

function occupancyOfWindows(objects: StoredObjects, widths: number[]): Occupancy {
  const widened = (lengths: number[]): number[] => lengths.map((own, axis) => own * widths[axis]);
  const within = ({ offset, shape }: Box): Occupancy =>
    occupancyOfWindows(
      objects.within([{ offset: widened(offset), shape: widened(shape) }]),
      widths,
    );
  return { isEmpty: objects.isEmpty, within };
}

/** The listing of a source that has `windows`, if most of the array beneath is not stored. */
export async function listWindows(
  { windows }: CopySource,
  signal: AbortSignal | undefined,
): Promise<SourceListing | undefined> {
  if (!windows) return undefined;
  const model = modelOf(windows.of);
  const objectCount = product(model.shape) / product(objectShapeOf(model));
  const mostKeys = Math.min(objectCount / 2, MOST_LISTED_KEYS);
  const objects = await listStoredObjects(windows.of, { mostKeys, signal });
  if (!objects) return undefined;
  return { occupancy: occupancyOfWindows(objects, windows.widths), objectsByLocation: new Map() };
}

/** Lists the source's arrays. Undefined if that shows no part of it to be empty. */
export async function listSource(
  source: CopySource,
  target: ArrayModel,
  { mostKeys, signal: givenSignal }: ListingOptions,
): Promise<SourceListing | undefined> {
  const objectsBySource: ObjectsBySource = new Map();
  const objectsByLocation = new Map<Location, StoredObjects>();
  const visit = async ([id, from]: [number, Source], signal: AbortSignal): Promise<void> => {
    const opened = await openSource(from, { widenFloats: false, signal });
    const mayBeEmpty = becomesFill(source, { ...from, ...opened }, target);
    if (mayBeEmpty && from.hole) return;
    const objects = mayBeEmpty && (await listStoredObjects(opened.node, { mostKeys, signal }));
    objectsBySource.set(id, objects || "all");
    if (objects) objectsByLocation.set(opened.node.location, objects);
  };
  await forEachConcurrent(source.sources.entries(), { signal: givenSignal }, visit);
  if (objectsByLocation.size === 0) return undefined;
  return { occupancy: occupancyOf(source.view, objectsBySource), objectsByLocation };
}
