// Turns labels into positions along one coordinate. src/cf/lookup.rs does the searching.

import { hasCode, messageOf, show, withContext, ZarrError } from "../base/errors.js";
import { isPlainObject } from "../base/json-text.js";
import { isA } from "../base/realms.js";
import type { Key, KeySpan } from "../core/labels.js";
import type { Chunk } from "../model/data.js";
import { isList } from "../model/dtype.js";
import {
  asMask,
  isResult,
  type Mask,
  refuseSelection,
  refuseUnread,
  type Slice,
  slice,
} from "../model/selection.js";
import type { VariableData } from "./dataset-data.js";
import {
  BEYOND_ALL_KEYS,
  exactly,
  type LabelIndex,
  type LabelSpan,
  labelIndexOf,
} from "./label-index.js";
import { PeriodicLabels } from "./periodic.js";

/**
 * A value to look for in a coordinate. A time may be a `Date`, ISO 8601 text of any precision (such
 * as `"2020-03"`), or the number that `get` gives for it. A duration may be text such as `"6h"`, or
 * its stored number.
 */
export type Label = number | bigint | string | boolean | Date;

/**
 * A range of labels that includes both ends. An end that is left out is open. The range runs in the
 * coordinate's direction, so along a descending coordinate `start` is the greater. A `step` of `n`
 * takes every `n`th label.
 */
export type LabelRange = { start?: Label | null; stop?: Label | null; step?: number | null };

/**
 * What `sel` takes for one coordinate: a single label, which removes the dimension; a list of
 * labels, or the result of a `get`; a range; or a mask. A list of booleans counts as a mask, unless
 * the coordinate itself holds booleans.
 */
export type Labels = Label | ArrayLike<Label> | Chunk | LabelRange | Mask;

/** The options of `Dataset.sel`. */
export interface SelOptions {
  /**
   * Whether a label must match exactly, which is the default, or selects the nearest one. Ranges
   * are not affected. With `"nearest"`, text such as `"2020-03"` means the instant at which that
   * period starts.
   */
  method?: "exact" | "nearest";
  /**
   * With `"nearest"`, the greatest distance at which a label still matches. For times it is a
   * number of milliseconds, or text such as `"6h"`.
   */
  tolerance?: number | string;
  /**
   * The period of each coordinate that wraps around, such as `{ lon: 360 }`. The label -73 then
   * finds 287, and a range may run from 350 through 0 to 10.
   */
  period?: Record<string, number>;
  signal?: AbortSignal;
}

export type Positions = number | number[] | Slice | Mask;

/** The two keys are of one type, so this is exact for bigints. */
function distanceBetween(a: Key, b: Key): Key {
  const difference = (a as number) - (b as number);
  return difference < 0 ? -difference : difference;
}

function showLabel(label: unknown): string {
  return isA(label, "Date") ? label.toISOString() : show(label);
}

/** Searches one coordinate. Its errors continue a sentence that starts with the coordinate. */
class LabelSearch {
  constructor(
    private readonly index: LabelIndex,
    private readonly options: SelOptions,
    private readonly periodic: PeriodicLabels | undefined,
  ) {}

  /** The keys that a label may be the rounded form of. None if it is plainly a key itself. */
  #keysRoundedTo({ low, unrounded, isReadForAll }: LabelSpan): Key[] {
    if (!unrounded) return [];
    const keys = new Set(Array.from(this.index.search.between(unrounded), this.index.keyAt));
    return keys.has(low) && !isReadForAll ? [] : [...keys];
  }

  #spanOfEnd(end: Label | null | undefined): LabelSpan | undefined {
    if (end === null || end === undefined) return undefined;
    const span = this.index.spanOf(this.periodic?.unwrapOnlyEnd(end) ?? end);
    return this.#keysRoundedTo(span).length > 0 ? span.unrounded : span;
  }

  /** Where times are out of order, what lies between two dates need not be the times between. */
  #checkHoldsJust(span: KeySpan, found: { start: number; stop: number }): void {
    const wanted = this.index.search.between(span);
    let foundCount = 0;
    for (let position = found.start; position < found.stop; position++) {
      if (this.index.keyAt(position) !== undefined) foundCount++;
    }
    const isFound = (position: number): boolean => found.start <= position && position < found.stop;
    if (foundCount === wanted.length && wanted.every(isFound)) return;
    refuseSelection("is not sorted, so these dates do not lie side by side; use sortBy first");
  }

  range({ start, stop, step }: LabelRange): Slice | number[] {
    if (!((step ?? 1) > 0)) {
      refuseSelection("takes a range only in its own direction; reverse it afterwards with isel");
    }
    const hasBothEnds = (start ?? undefined) !== undefined && (stop ?? undefined) !== undefined;
    if (this.periodic && hasBothEnds) {
      const positions = this.periodic.range(start, stop);
      return asSliceIfContiguous(positions.filter((_, index) => index % (step ?? 1) === 0));
    }
    const first = this.#spanOfEnd(start);
    const last = this.#spanOfEnd(stop);
    const found = this.index.search.range(first, last);
    const hasDateAsText =
      this.index.holdsTimes && [start, stop].some((end) => typeof end === "string");
    if (hasDateAsText && !this.index.search.isSorted()) {
      const span = { low: first?.low ?? -BEYOND_ALL_KEYS, high: last?.high ?? BEYOND_ALL_KEYS };
      this.#checkHoldsJust(span, found);
    }
    return slice(found.start, found.stop, step ?? 1);
  }

  /** How far from a label the nearest key may be. */
  #mostDistance(): Key {
    const { method, tolerance } = this.options;
    if (method === "nearest" && !this.index.distanceOf) {
      refuseSelection("has no distances between its labels, so none is nearest");
    }
    const distance =
      tolerance === undefined ? Infinity : (this.index.distanceOf?.(tolerance) as Key);
    return distance >= 0
      ? distance
      : refuseSelection(`cannot have a tolerance of ${show(tolerance)}`);
  }

  #refuseAbsent(label: unknown, key: Key): never {
    const { method, tolerance } = this.options;
    const neighbours = this.index.describe([...this.index.search.neighbours(key).sort()]);
    const hasTolerance = method === "nearest" && tolerance !== undefined;
    const within = hasTolerance ? `, and so is any label within ${tolerance}` : "";
    const verb = neighbours.length > 1 ? "are" : "is";
    const nearest =
      neighbours.length > 0 ? `the nearest ${verb} ${neighbours.join(" and ")}` : "it is empty";
    return refuseSelection(`${showLabel(label)} is absent${within}; ${nearest}`);
  }

  #spanOfLabel(label: unknown): LabelSpan {
    const span = this.index.spanOf(this.periodic?.unwrap(label) ?? label);
    const meant = this.#keysRoundedTo(span);
    if (meant.length > 1 && this.options.method !== "nearest") {
      refuseSelection(
        `has ${meant.length} labels that all read as ${showLabel(label)}, or round to it; ` +
          "give an exact one, such as a bigint, or a time as text",
      );
    }
    return meant.length === 1 ? exactly(meant[0]) : span;
  }

  /**
   * The positions of all the labels, and whether each label stands for just one. With
   * `areInstants`, text such as `"2020-03"` is only the instant at which it starts.
   */
  find(
    labels: unknown[],
    { areInstants = false } = {},
  ): { positions: number[]; areSingle: boolean } {
    const { search, keyAt } = this.index;
    const isNearest = this.options.method === "nearest";
    const mostDistance = this.#mostDistance();
    const positions: number[] = [];
    let areSingle = true;
    for (const label of labels) {
      const { low, high, isPeriod: mayBePeriod } = this.#spanOfLabel(label);
      const isPeriod = mayBePeriod && !areInstants;
      const isCloseEnough = (position: number): boolean =>
        keyAt(position) === low || distanceBetween(keyAt(position), low) <= mostDistance;
      const matches = isNearest
        ? search.neighbours(low).subarray(0, 1).filter(isCloseEnough)
        : search.between({ low, high: isPeriod ? high : low });
      if (matches.length === 0) this.#refuseAbsent(label, low);
      areSingle &&= matches.length === 1 && (isNearest || !isPeriod);
      for (const position of matches) positions.push(position);
    }
    return { positions, areSingle };
  }
}

/** Neighbouring positions become a slice, which keeps a copy's chunks aligned. */
function asSliceIfContiguous(positions: number[]): number[] | Slice {
  const [first] = positions;
  const areContiguous = positions.every((position, index) => position === first + index);
  return positions.length > 0 && areContiguous ? slice(first, first + positions.length) : positions;
}

/** Undefined for a label or a list. Any other object is refused. */
function asRange(given: unknown): LabelRange | undefined {
  if (typeof given !== "object" || isList(given) || isA(given, "Date")) return undefined;
  refuseUnread(given);
  const isRangeKey = (key: string): boolean => ["start", "stop", "step"].includes(key);
  if (isPlainObject(given) && Object.keys(given).every(isRangeKey)) return given;
  const strayKey = isPlainObject(given) && Object.keys(given).find((key) => !isRangeKey(key));
  const what = strayKey ? `an object with the key ${show(strayKey)}` : show(given);
  return refuseSelection(`takes a label, a list of them or { start, stop }, not ${what}`);
}

/** A result of one axis as its list of labels, and one of no axes as its only label. */
function withoutShape(labels: Labels): unknown {
  if (!isResult(labels) || labels.shape.length > 1) return labels;
  return labels.shape.length === 1 ? labels.data : labels.data[0];
}

/** A one-dimensional coordinate. */
interface NamedCoordinate {
  name: string;
  coordinate: VariableData;
}

/** Reads the coordinate in the way that `labels` need, and runs `use` on it. */
async function searching<T>(
  { name, coordinate }: NamedCoordinate,
  options: SelOptions & { labels: unknown[] },
  use: (search: LabelSearch) => T,
): Promise<T> {
  const index = await labelIndexOf(coordinate, options);
  try {
    const period = new Map(Object.entries(options.period ?? {})).get(name);
    const [{ length }] = coordinate.expression.axes;
    const periodic = period === undefined ? undefined : new PeriodicLabels(index, period, length);
    return use(new LabelSearch(index, options, periodic));
  } finally {
    index.search.close();
  }
}

async function positionsOf(
  named: NamedCoordinate,
  selector: Labels,
  options: SelOptions,
): Promise<Positions> {
  if (selector === null || selector === undefined) return slice();
  const given = withoutShape(selector);
  const areLabels = named.coordinate.dtype.kind === "bool" && isList(given);
  const mask = areLabels ? undefined : asMask(given);
  if (mask) return mask;

  const range = asRange(given);
  let labels: unknown[] = isList(given) ? Array.from(given) : [given];
  if (range) labels = [range.start, range.stop];
  return searching(named, { ...options, labels }, (search) => {
    if (range) return search.range(range);
    const { positions, areSingle } = search.find(labels);
    return areSingle && !isList(given) ? positions[0] : asSliceIfContiguous(positions);
  });
}

async function pointPositionsOf(named: NamedCoordinate, list: Labels, options: SelOptions) {
  const given = withoutShape(list);
  if (!isList(given))
    refuseSelection(`takes a list with a label for each point, not ${show(given)}`);
  const labels = Array.from(given);
  const { positions, areSingle } = await searching(named, { ...options, labels }, (search) =>
    search.find(labels, { areInstants: true }),
  );
  if (!areSingle) refuseSelection("has one of these labels twice, and a point needs one place");
  return positions;
}

/** Makes the errors of a search name the coordinate. */
async function withCoordinateContext<T>({ name }: NamedCoordinate, search: Promise<T>): Promise<T> {
  try {
    return await search;
  } catch (cause) {
    // The core calls text that is no time an invalid value. Here it is part of a selection.
    const isBadLabel = cause instanceof ZarrError && hasCode(cause, "INVALID_VALUE");
    const error = isBadLabel ? new ZarrError("INVALID_SELECTION", messageOf(cause)) : cause;
    throw withContext(`the coordinate ${show(name)}`, error);
  }
}

/** The positions that a label, a list of them, a range or a mask stands for. */
export function findLabels(
  named: NamedCoordinate,
  labels: Labels,
  options: SelOptions,
): Promise<Positions> {
  return withCoordinateContext(named, positionsOf(named, labels, options));
}

/** One position for each label of a list. */
export function findPoints(
  named: NamedCoordinate,
  labels: Labels,
  options: SelOptions,
): Promise<number[]> {
  return withCoordinateContext(named, pointPositionsOf(named, labels, options));
}
