// What an append will write, once all that can be checked beforehand has been.
import { refuse, show, withContext } from "../../base/errors.js";
import type { ArrayBlueprint } from "../../copy/array-blueprint.js";
import { modelOf, modelOfMetadata } from "../../model/array-model.js";
import { type DatasetData, dimsOf, sizesOf, type Variables } from "../dataset-data.js";
import { inStoredForms } from "./adapt.js";
import { splitByLabels } from "./known-labels.js";
import type { SaveSettings } from "./options.js";
import { placeVariables } from "./placement.js";
import { renumberedVariables } from "./renumber.js";
import type { TargetDataset } from "./target-dataset.js";

export interface AppendPlan {
  dim: string;
  oldLength: number;
  newLength: number;
  /** The arrays that have the dimension, with their new shapes. None if no step is new. */
  lengthened: ArrayBlueprint[];
  /** The data variables that lack it, and are written over when the new steps appear. */
  replaced: ArrayBlueprint[];
  /** What `ifExists: "replace"` writes over in place. */
  rewritten: ArrayBlueprint[];
}

function checkAllAreAppended(target: TargetDataset, appended: Variables, dim: string): void {
  for (const [name, variable] of target.variables) {
    const count = dimsOf(variable).filter((own) => own === dim).length;
    if (count > 0 && !appended.has(name)) {
      refuse(
        `the stored variable ${show(name)} has ${show(dim)} too, so it must be appended to as well`,
      );
    }
    if (count > 1) refuse(`${show(name)} has ${show(dim)} twice, so it cannot be appended to`);
  }
  for (const [name, reason] of target.omitted) {
    const array = target.arrays.get(name);
    if (array && !modelOf(array).dimensionNames?.includes(dim)) continue;
    throw withContext(`${show(name)} may have ${show(dim)} too, and cannot be appended to`, reason);
  }
}

/** The stored length of the dimension, which must be this group's to change. */
function lengthToAppendAt(target: TargetDataset, dim: string): number {
  const length =
    sizesOf(target.variables, "INVALID_METADATA").get(dim) ??
    refuse(`the stored dataset has no dimension ${show(dim)} to append along`);
  const inherited = target.inheritance.arrays.get(dim);
  if (inherited) {
    refuse(
      `${show(dim)} has its coordinate in a group above, at ${inherited.location.label()}, ` +
        "so this group alone cannot be appended to along it",
    );
  }
  return length;
}

/** It runs under the locks, so what it reads of the target holds until the commit. */
export async function planAppend(
  data: DatasetData,
  target: TargetDataset,
  { appendDim, ifExists, signal }: SaveSettings,
): Promise<AppendPlan> {
  const dim = appendDim as string;
  const context = { target, signal };
  const oldLength = lengthToAppendAt(target, dim);
  const variables = await inStoredForms(await renumberedVariables(data, context), context);
  checkAllAreAppended(target, variables, dim);
  const { fresh, known } = ifExists
    ? await splitByLabels(variables, { ...context, dim, ifExists })
    : { fresh: variables, known: [] };
  const place = (placed: Variables, start: number, isAppending: boolean) =>
    placeVariables(placed, { ...context, starts: new Map([[dim, start]]), isAppending });
  const hasDim = ({ metadata }: ArrayBlueprint): boolean =>
    modelOfMetadata(metadata).dimensionNames?.includes(dim) ?? false;

  const arrays = fresh ? await place(fresh, oldLength, true) : [];
  const rewritten: ArrayBlueprint[] = [];
  for (const [index, run] of known.entries()) {
    // Even steps that are skipped must fit the dataset.
    const placed = await place(run.variables, run.start, false);
    const isOnlyWrite = !fresh && index === 0;
    if (ifExists === "replace") rewritten.push(...(isOnlyWrite ? placed : placed.filter(hasDim)));
  }
  return {
    dim,
    oldLength,
    newLength: oldLength + (fresh ? (sizesOf(fresh).get(dim) as number) : 0),
    lengthened: arrays.filter(hasDim),
    replaced: arrays.filter((array) => !hasDim(array)),
    rewritten,
  };
}
