// Where the rows of a selection lie in the source, along the dimensions that have no coordinate.
import type { Selector, Slice } from "../../api/index.js";
import { type Subset, selectorsOf } from "../../sources/subset.js";
import type { Part } from "./open-part.js";

/** Gives the position in the source for one in the selection. */
export type PositionAt = (index: number) => number;

/** The selector is a list or a slice, which the library has already checked. */
function positionsOf(selector: Selector, length: number): PositionAt {
  const fromStart = (position: number): number => (position < 0 ? position + length : position);
  if (Array.isArray(selector)) return (index) => fromStart(selector[index]);
  const slice = selector as Slice;
  const step = Number(slice.step ?? 1);
  const start = fromStart(Number(slice.start ?? (step > 0 ? 0 : -1)));
  const first = Math.max(Math.min(start, length - 1), 0);
  return (index) => first + index * step;
}

/** An entry for each dimension without a coordinate that the subset has cut down. */
export async function sourcePositions(
  { dataset, whole }: Part,
  subset: Subset,
): Promise<Map<string, PositionAt>> {
  const bareDims = Object.keys(dataset.sizes).filter((dim) => !dataset.coordNames.includes(dim));
  const positions = new Map<string, PositionAt>();
  if (bareDims.length === 0) return positions;
  for (const [dim, selector] of await selectorsOf(whole, subset)) {
    if (bareDims.includes(dim)) positions.set(dim, positionsOf(selector, whole.sizes[dim]));
  }
  return positions;
}
