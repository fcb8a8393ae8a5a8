// Labels on a coordinate that comes round again, as longitude does after 360 degrees.
import { show } from "../base/errors.js";
import { refuseSelection } from "../model/selection.js";
import type { LabelIndex } from "./label-index.js";

/** The remainder that is never negative. */
function modulo(value: number, period: number): number {
  return ((value % period) + period) % period;
}

/** Its errors continue a sentence that starts with the coordinate's name. */
export class PeriodicLabels {
  readonly #keys: number[];
  /** How far adding or taking away a period may move a label, by rounding. */
  readonly #slack: number;

  constructor(
    private readonly index: LabelIndex,
    private readonly period: number,
    length: number,
  ) {
    if (!index.holdsNumbers) refuseSelection("does not hold plain numbers, so it has no period");
    this.#keys = Array.from({ length }, (_, position) => index.keyAt(position) as number);
    this.#slack = 4 * period * Number.EPSILON;
  }

  #nearestKey(label: number): number | undefined {
    const [position] = this.index.search.neighbours(label);
    return this.#keys[position];
  }

  /** The label, moved by whole periods to where it is nearest to one of the coordinate's. */
  unwrap(given: unknown): number {
    const label = typeof given === "bigint" ? Number(given) : given;
    if (typeof label !== "number" || !Number.isFinite(label)) {
      refuseSelection(`has a period, and so takes finite numbers, not ${show(given)}`);
    }
    const least = this.#nearestKey(-Number.MAX_VALUE);
    if (least === undefined) return label;
    const wrapped = label - this.period * Math.floor((label - least) / this.period);
    const distanceOf = (candidate: number): number =>
      Math.abs(candidate - (this.#nearestKey(candidate) as number));
    // The label as it was given wins a tie, for a coordinate that has both 0 and 360.
    const best = [label, wrapped, wrapped - this.period].reduce((nearest, candidate) =>
      distanceOf(candidate) < distanceOf(nearest) ? candidate : nearest,
    );
    return distanceOf(best) <= this.#slack ? (this.#nearestKey(best) as number) : best;
  }

  /**
   * The one end of an open range. It moves by whole periods only to a place among the labels, since
   * beyond them the move would turn "all" into "none".
   */
  unwrapOnlyEnd(given: unknown): number {
    const unwrapped = this.unwrap(given);
    const { low } = this.index.spanOf(unwrapped);
    const isAmongLabels =
      this.#keys.some((key) => key <= low) && this.#keys.some((key) => key >= low);
    return isAmongLabels ? unwrapped : Number(given);
  }

  /** The key that an end of a range stands for, in the coordinate's own precision. */
  #keyOf(end: unknown): number {
    const { low, unrounded } = this.index.spanOf(this.unwrap(end));
    const [meant] = unrounded ? this.index.search.between(unrounded) : [];
    return this.#keys[meant] ?? low;
  }

  /** The positions from one end round to the other, in the coordinate's direction. */
  range(start: unknown, stop: unknown): number[] {
    const keys = this.#keys;
    const falls = keys.every((key, position) => position === 0 || key < keys[position - 1]);
    const direction = falls && keys.length > 1 ? -1 : 1;
    const startKey = this.#keyOf(start);
    const offsetOf = (key: number): number => modulo(direction * (key - startKey), this.period);
    const isWholeTurn = Math.abs(Number(stop) - Number(start)) >= this.period;
    const width = isWholeTurn ? this.period : offsetOf(this.#keyOf(stop));
    const offsets = keys.map(offsetOf);
    const positions = [...keys.keys()].filter((position) => offsets[position] <= width);
    return positions.sort((a, b) => offsets[a] - offsets[b]);
  }
}
