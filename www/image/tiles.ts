// Loads the tiles that are wanted, cancels those that no longer are, and keeps recent ones.
import * as zarr from "zarr-wasm";
import { type NumericField, numbersOf } from "../data/fields.js";
import type { Pair } from "./camera.js";
import type { Cut, Place } from "./tiling.js";

export interface Tile extends Place {
  /** The positions on the other axes. */
  slice: string;
  /** Samples along x and y, and their values row by row. */
  size: Pair;
  values: Float32Array | Float64Array;
  range: Pair;
  /** Its picture, and the colours that it was made with. */
  painted?: { look: string; canvas: OffscreenCanvas };
}

const MOST_LOADING = 8;
const MOST_KEPT_SAMPLES = 16e6;

async function load(
  { axes: [x, y], at }: Cut,
  place: Place,
  field: NumericField,
  signal: AbortSignal,
): Promise<Omit<Tile, "slice">> {
  const { level, start, extent, step } = place;
  const selection = level.reader.shape.map((length, axis) => {
    const side = [x, y].indexOf(axis);
    return side < 0
      ? Math.min(Math.floor(at[axis] / level.factors[axis]), length - 1)
      : zarr.slice(start[side], start[side] + extent[side], step[side]);
  });
  const read = numbersOf(
    field,
    (await (level.reader as zarr.ZarrArray).get(selection, { signal })).data,
  );
  const [width, height] = extent.map((length, side) => Math.ceil(length / step[side]));
  const values =
    y < x
      ? read
      : read.map((_, index) => read[(index % width) * height + Math.floor(index / width)]);
  let [low, high] = [Infinity, -Infinity];
  for (let index = 0; index < values.length; index++) {
    const value = values[index];
    if (value < low && value > -Infinity) low = value;
    if (value > high && value < Infinity) high = value;
  }
  return { ...place, size: [width, height], values, range: [low, high] };
}

/** For one field on one pair of axes. It says "change" whenever a tile arrives or fails. */
export class Tiles extends EventTarget {
  /** Least recently wanted first. */
  readonly #kept = new Map<string, Tile>();
  readonly #loading = new Map<string, AbortController>();
  readonly #failed = new Map<string, unknown>();
  #wanted = new Map<string, Place>();
  #cut: Cut | undefined;
  #slice = "";
  /** What was last shown whole, which stands in while the next slice loads. */
  #before: Tile[] = [];

  constructor(private readonly field: NumericField) {
    super();
  }

  want(cut: Cut, places: Place[]): void {
    const slice = `${cut.at.map((position, axis) => (cut.axes.includes(axis) ? "" : position))}`;
    const keyOf = ({ level, start, step }: Place): string =>
      [slice, cut.subject.levels.indexOf(level), start, step].join(" ");
    [this.#cut, this.#slice, this.#wanted] = [
      cut,
      slice,
      new Map(places.map((place) => [keyOf(place), place])),
    ];
    for (const [key, controller] of this.#loading)
      if (!this.#wanted.has(key) && this.#loading.delete(key)) controller.abort();
    for (const key of this.#failed.keys()) if (!this.#wanted.has(key)) this.#failed.delete(key);
    for (const key of this.#wanted.keys()) {
      const tile = this.#kept.get(key);
      if (tile && this.#kept.delete(key)) this.#kept.set(key, tile);
    }
    this.#pump();
  }

  stop(): void {
    if (this.#cut) this.want(this.#cut, []);
  }

  #pump(): void {
    for (const [key, place] of this.#wanted) {
      if (this.#loading.size >= MOST_LOADING) break;
      if (this.#kept.has(key) || this.#loading.has(key) || this.#failed.has(key)) continue;
      const [controller, slice] = [new AbortController(), this.#slice];
      const settle = (record: () => unknown): void => {
        if (controller.signal.aborted) return;
        this.#loading.delete(key);
        record();
        this.#pump();
        this.dispatchEvent(new Event("change"));
      };
      this.#loading.set(key, controller);
      load(this.#cut as Cut, place, this.field, controller.signal).then(
        (tile) => settle(() => this.#keep(key, { ...tile, slice })),
        (error) => settle(() => this.#failed.set(key, error)),
      );
    }
    if (!this.isLoading) this.#before = this.current;
  }

  #keep(key: string, tile: Tile): void {
    let samples = [...this.#kept.set(key, tile).values()].reduce(
      (sum, { values }) => sum + values.length,
      0,
    );
    for (const [old, { values }] of this.#kept) {
      if (samples > MOST_KEPT_SAMPLES && !this.#wanted.has(old) && this.#kept.delete(old))
        samples -= values.length;
    }
  }

  get isLoading(): boolean {
    return this.#loading.size > 0;
  }

  get error(): unknown {
    return this.#failed.values().next().value;
  }

  /** The wanted tiles that are here. */
  get current(): Tile[] {
    return [...this.#wanted.keys()].flatMap((key) => this.#kept.get(key) ?? []);
  }

  /** In the order of drawing: while some are missing, what was there before lies beneath. */
  get drawn(): Tile[] {
    const { current } = this;
    return this.isLoading
      ? [...this.#before.filter((tile) => !current.includes(tile)), ...current]
      : current;
  }
}

/** The corners of a tile, in elements of the first level. */
export function cornersOf({ level, start, extent }: Place, axes: Pair): [Pair, Pair] {
  const corner = (share: number): Pair =>
    axes.map((axis, side) => (start[side] + share * extent[side]) * level.factors[axis]) as Pair;
  return [corner(0), corner(1)];
}

/** The sample that is drawn at a point, and the element that it is. */
export function sampleAt(
  tiles: Tile[],
  axes: Pair,
  point: Pair,
): { element: Pair; value: number } | undefined {
  for (const { level, start, extent, step, size, values } of tiles) {
    const inside = axes.map((axis, side) => point[side] / level.factors[axis] - start[side]);
    if (inside.some((offset, side) => offset < 0 || offset >= extent[side])) continue;
    const [column, row] = inside.map((offset, side) => Math.floor(offset / step[side]));
    const element = [column, row].map((index, side) =>
      Math.floor((start[side] + index * step[side]) * level.factors[axes[side]]),
    );
    return { element: element as Pair, value: values[row * size[0] + column] };
  }
  return undefined;
}
