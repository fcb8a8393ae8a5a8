// Writing into a region of a dataset that is already stored.

import { refuse, show, ZarrError } from "../../base/errors.js";
import { elementsAsStored, sameElement, storedElements } from "../../copy/compare.js";
import { copyIntoArrays } from "../../copy/into-arrays.js";
import { checkNotReadBack } from "../../copy/overlap.js";
import { resolveSelection } from "../../core/selection-plan.js";
import { modelOf } from "../../model/array-model.js";
import { type Slice, slice, toCoreSelection } from "../../model/selection.js";
import { APPEND_MARK } from "../../ops/hierarchy/append-mark.js";
import type { OpenNode } from "../../ops/hierarchy/group.js";
import { decided, settleIfMarked, whenDecided } from "../../ops/hierarchy/settle.js";
import { inTransaction } from "../../storage/coordinator.js";
import type { Location } from "../../storage/location.js";
import type { Transaction } from "../../storage/transaction.js";
import { type DatasetData, sizesOf, type Variables } from "../dataset-data.js";
import { inStoredForms } from "./adapt.js";
import type { SaveSettings } from "./options.js";
import { placeVariables } from "./placement.js";
import { renumberedVariables } from "./renumber.js";
import {
  type LockedDataset,
  openTargetDataset,
  sourceFor,
  type TargetContext,
  withArraysLocked,
} from "./target-dataset.js";

/** Where a dimension's labels lie in the stored coordinate. Without a coordinate, that is all. */
async function findByLabels(
  dim: string,
  variables: Variables,
  context: TargetContext,
): Promise<Slice> {
  const { target, signal } = context;
  const coordinate = variables.get(dim);
  if (!coordinate || !target.variables.has(dim)) return slice();
  const { source, array } = await sourceFor(dim, coordinate, context);
  const labels = await elementsAsStored(source, modelOf(array).dtype, signal);
  if (labels.length === 0) return slice(0, 0);
  const stored = Array.from(await storedElements(array, { signal }));
  const start = stored.findIndex((label) => sameElement(label, labels[0]));
  if (start >= 0) return slice(start, start + labels.length);
  throw new ZarrError(
    "INVALID_SELECTION",
    `the first label of ${show(dim)} is not in the stored coordinate`,
  );
}

/** What a slice takes from a stored dimension of this length. */
function resolveSlice(
  dim: string,
  given: unknown,
  length: number,
): { start: number; count: number } {
  const selection = toCoreSelection([given], null);
  const [selector] = selection.selectors;
  const step = typeof selector === "object" && "slice" in selector ? (selector.slice.step ?? 1) : 0;
  if (step !== 1) refuse(`the region of ${show(dim)} must be a slice with a step of 1`);
  const [choice] = resolveSelection(selection, { shape: [length], names: [dim] }).choices;
  return choice as Extract<typeof choice, { kind: "range" }>;
}

/** Where the variables start along each dimension that the region names. */
async function regionStarts(
  region: SaveSettings["region"],
  variables: Variables,
  context: TargetContext,
): Promise<Map<string, number>> {
  if (region !== "auto" && (typeof region !== "object" || !region)) {
    refuse(`region must be "auto" or an object of slices, not ${show(region)}`);
  }
  const sizes = sizesOf(variables);
  const storedSizes = sizesOf(context.target.variables, "INVALID_METADATA");
  const starts = new Map<string, number>();
  for (const dim of region === "auto" ? sizes.keys() : Object.keys(region)) {
    const length = sizes.get(dim);
    const storedLength = storedSizes.get(dim);
    if (length === undefined || storedLength === undefined) {
      refuse(`the region names ${show(dim)}, which is not a dimension of both datasets`);
    }
    const given = region === "auto" ? region : region[dim];
    const wanted = given === "auto" ? await findByLabels(dim, variables, context) : given;
    const { start, count } = resolveSlice(dim, wanted, storedLength);
    if (count !== length) {
      refuse(
        `${show(dim)} has length ${length}, but the region takes ${start} to ${start + count} ` +
          `of the ${storedLength} that are stored`,
      );
    }
    starts.set(dim, start);
  }
  return starts;
}

async function writeRegion(
  data: DatasetData,
  { target, transaction, transactionOf }: LockedDataset,
  settings: SaveSettings,
): Promise<OpenNode> {
  const { region, signal } = settings;
  const { location } = target.group;
  for (const array of target.arrays.values()) decided(array);
  const renumbered = await renumberedVariables(data, { target, signal });
  const variables = await inStoredForms(renumbered, { target, signal });
  const starts = await regionStarts(region, variables, { target, signal });
  const arrays = await placeVariables(variables, { target, starts, isAppending: false, signal });
  await checkNotReadBack(location, arrays, { transaction, signal });
  const placeOf = (path: string) => ({
    location: location.child(path),
    transaction: transactionOf(path),
  });
  await copyIntoArrays(location, arrays, { ...settings, transaction, placeOf });
  return target.group;
}

/** The locks are shared, and each object has its own, so many regions can be saved at once. */
export async function saveToRegion(
  data: DatasetData,
  location: Location,
  settings: SaveSettings,
): Promise<OpenNode> {
  const { signal } = settings;
  const sharing = { scope: "shared", signal } as const;
  const write = async (outer: Transaction): Promise<OpenNode> => {
    const found = await openTargetDataset(location, settings);
    return withArraysLocked(found, data, { ...settings, ...sharing, outer }, (locked) =>
      writeRegion(data, locked, settings),
    );
  };
  location.checkWritable();
  await settleIfMarked(location, signal);
  return whenDecided(
    () => location,
    signal,
    () => inTransaction(location, APPEND_MARK, sharing, write),
  );
}
