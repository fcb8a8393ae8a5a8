// Turns labels into positions along one coordinate. src/cf/lookup.rs does the searching.
import { hasCode, messageOf, show, withContext, ZarrError } from "../base/errors.js";
import { KeySearch } from "../core/cf.js";
import { isList } from "../model/dtype.js";
import { refuseSelection, type Slice, slice } from "../model/selection.js";
import type { VariableData } from "./dataset-data.js";
import { type LabelIndex, labelIndexOf } from "./label-index.js";

/** A time is a Date, ISO text of any precision, or the number that `get` gives for it. */
export type Label = number | bigint | string | boolean | Date;

/**
 * One label, which drops the dimension; a list; or a range with both ends included, in the
 * coordinate's direction.
 */
export type Labels =
  Label | ArrayLike<Label> | { start?: Label | null; stop?: Label | null; step?: number | null };

export interface SelOptions {
  /**
   * Ranges are not affected. With `"nearest"`, text such as `"2020-03"` is the instant at which it
   * starts.
   */
  method?: "exact" | "nearest";
  /** How far the nearest may be. For times it is in milliseconds, or text such as `"6h"`. */
  tolerance?: number | string;
  signal?: AbortSignal;
}

export type Positions = number | number[] | Slice;

type LabelRange = Exclude<Labels, Label | ArrayLike<Label>>;

function isRange(labels: Labels): labels is LabelRange {
  return typeof labels === "object" && !isList(labels) && !(labels instanceof Date);
}

/** Searches one coordinate. Its errors continue a sentence that starts with the coordinate. */
class LabelSearch {
  readonly #search: KeySearch;

  constructor(
    private readonly index: LabelIndex,
    private readonly options: SelOptions,
  ) {
    this.#search = new KeySearch(index.keys);
  }

  range({ start, stop, step }: LabelRange): Slice {
    if (!((step ?? 1) > 0)) {
      refuseSelection("takes a range only in its own direction; reverse it afterwards with isel");
    }
    const spanOf = (end: Label | null | undefined) =>
      end === null || end === undefined ? undefined : this.index.spanOf(end);
    const found = this.#search.range(spanOf(start), spanOf(stop));
    return slice(found.start, found.stop, step ?? 1);
  }

  /** How far from a label the nearest key may be. */
  #mostDistance(): number {
    const { method, tolerance } = this.options;
    if (method === "nearest" && !this.index.distanceOf) {
      refuseSelection("has no distances between its labels, so none is nearest");
    }
    const distance =
      tolerance === undefined ? Infinity : (this.index.distanceOf?.(tolerance) as number);
    return distance >= 0
      ? distance
      : refuseSelection(`cannot have a tolerance of ${show(tolerance)}`);
  }

  #refuseAbsent(label: unknown, key: number, { isNearest }: { isNearest: boolean }): never {
    const neighbours = this.index.describe(this.#search.neighbours(key).sort());
    const name = label instanceof Date ? label.toISOString() : show(label);
    const within = isNearest ? `, and so is any label within ${this.options.tolerance}` : "";
    const verb = neighbours.length > 1 ? "are" : "is";
    const nearest =
      neighbours.length > 0 ? `the nearest ${verb} ${neighbours.join(" and ")}` : "it is empty";
    return refuseSelection(`${name} is absent${within}; ${nearest}`);
  }

  /** The positions of all the labels, and whether each label stands for just one. */
  find(labels: unknown[]): { positions: number[]; areSingle: boolean } {
    const mostDistance = this.#mostDistance();
    const positions: number[] = [];
    let areSingle = true;
    for (const label of labels) {
      const { low, high, isPeriod } = this.index.spanOf(label);
      const isNearest = this.options.method === "nearest" && !Number.isNaN(low);
      const isCloseEnough = (position: number): boolean =>
        Math.abs(this.index.keys[position] - low) <= mostDistance;
      const matches = isNearest
        ? this.#search.neighbours(low).subarray(0, 1).filter(isCloseEnough)
        : this.#search.between({ low, high: isPeriod ? high : low });
      if (matches.length === 0) this.#refuseAbsent(label, low, { isNearest });
      areSingle &&= matches.length === 1 && (isNearest || !isPeriod);
      for (const position of matches) positions.push(position);
    }
    return { positions, areSingle };
  }

  close(): void {
    this.#search.close();
  }
}

/** Neighbouring positions become a slice, which keeps a copy's chunks aligned. */
function asSliceIfContiguous(positions: number[]): number[] | Slice {
  const [first] = positions;
  const areContiguous = positions.every((position, index) => position === first + index);
  return positions.length > 0 && areContiguous ? slice(first, first + positions.length) : positions;
}

async function positionsOf(
  coordinate: VariableData,
  given: Labels,
  options: SelOptions,
): Promise<Positions> {
  if (given === null || given === undefined) return slice();
  let labels: unknown[] = isList(given) ? Array.from(given) : [given];
  if (isRange(given)) {
    if (!Object.keys(given).every((key) => ["start", "stop", "step"].includes(key))) {
      refuseSelection(`takes a label, a list of them or { start, stop }, not ${show(given)}`);
    }
    labels = [given.start, given.stop];
  }
  const index = await labelIndexOf(coordinate, { labels, signal: options.signal });
  const search = new LabelSearch(index, options);
  try {
    if (isRange(given)) return search.range(given);
    const { positions, areSingle } = search.find(labels);
    return areSingle && !isList(given) ? positions[0] : asSliceIfContiguous(positions);
  } finally {
    search.close();
  }
}

/** The positions of labels in a one-dimensional coordinate. */
export async function findLabels(
  { name, coordinate }: { name: string; coordinate: VariableData },
  labels: Labels,
  options: SelOptions,
): Promise<Positions> {
  try {
    return await positionsOf(coordinate, labels, options);
  } catch (cause) {
    // The core calls text that is no time an invalid value. Here it is part of a selection.
    const isBadLabel = cause instanceof ZarrError && hasCode(cause, "INVALID_VALUE");
    const error = isBadLabel ? new ZarrError("INVALID_SELECTION", messageOf(cause)) : cause;
    throw withContext(`the coordinate ${show(name)}`, error);
  }
}
