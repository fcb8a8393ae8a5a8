// Sorting a dataset along its dimensions, by the values of one-dimensional variables.
import { show } from "../base/errors.js";
import type { Key } from "../core/labels.js";
import { refuseSelection, type Selector, slice } from "../model/selection.js";
import { isel } from "./arrange.js";
import { type DatasetData, dimsOf, variableNamed } from "./dataset-data.js";
import { sortKeysOf } from "./label-index.js";

/** The options of `Dataset.sortBy`. */
export interface SortOptions {
  /** Whether to sort from the greatest value to the least. The default is false. */
  descending?: boolean;
  signal?: AbortSignal;
}

/** Missing values come last. */
function compareKeys(a: Key | undefined, b: Key | undefined): number {
  const isMissing = (key: Key | undefined): boolean => key === undefined || Number.isNaN(key);
  if (isMissing(a) || isMissing(b)) return Number(isMissing(a)) - Number(isMissing(b));
  return Number((a as Key) > (b as Key)) - Number((a as Key) < (b as Key));
}

/** The positions in sorted order. Each list of keys settles the ties of those before it. */
function sortedPositions(keyLists: (Key | undefined)[][]): number[] {
  return [...keyLists[0].keys()].sort((a, b) => {
    for (const keys of keyLists) {
      const order = compareKeys(keys[a], keys[b]);
      if (order !== 0) return order;
    }
    return 0;
  });
}

/** A slice where that does, since it keeps the chunks whole. */
function asSelector(positions: number[]): Selector {
  if (positions.every((position, index) => position === index)) return slice();
  const isReversal = positions.every(
    (position, index) => position === positions.length - 1 - index,
  );
  return isReversal ? slice(null, null, -1) : positions;
}

/** The sort is stable. As in xarray, a descending one is the ascending one reversed. */
export async function sortBy(
  data: DatasetData,
  names: readonly string[],
  { descending = false, signal }: SortOptions,
): Promise<DatasetData> {
  const keyListsByDim = new Map<string, (Key | undefined)[][]>();
  for (const name of names) {
    const variable = variableNamed(data, name);
    const dims = dimsOf(variable);
    if (dims.length !== 1) {
      refuseSelection(`${show(name)} has ${dims.length} dimensions, and sorting needs one`);
    }
    const keys = await sortKeysOf(variable, signal);
    keyListsByDim.set(dims[0], [...(keyListsByDim.get(dims[0]) ?? []), keys]);
  }
  const selectors = new Map<string, Selector>();
  for (const [dim, keyLists] of keyListsByDim) {
    const positions = sortedPositions(keyLists);
    selectors.set(dim, asSelector(descending ? positions.reverse() : positions));
  }
  return isel(data, selectors);
}
