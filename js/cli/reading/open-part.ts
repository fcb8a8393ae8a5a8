// Opens the part of a source whose values are to be shown, as a dataset.
import {
  type Dataset,
  openDataset,
  type ZarrArray,
  ZarrError,
  type ZarrGroup,
} from "../../api/index.js";
import { checkNothingOmitted, warnIfEmpty, warnOfSubgroups } from "../../sources/dataset-checks.js";
import { areVariables, isVariable } from "../../sources/members.js";
import { type Subset, subsetOfDataset } from "../../sources/subset.js";
import { warn } from "../text.js";
import { nameOf } from "./members.js";

/** The selected variables, with their coordinates. */
export interface Part {
  dataset: Dataset;
  /** What it was selected from. */
  whole: Dataset;
  /** The variables that were asked for, by name or by asking for all. */
  names: string[];
  /** Whether the numbers are as they are stored. */
  isRaw: boolean;
}

async function partOfArray(array: ZarrArray, subset: Subset, wantsRaw: boolean): Promise<Part> {
  const name = nameOf(array);
  // xarray would not open a plain array, and zarr-python gives what is stored.
  const isRaw = wantsRaw || !isVariable(array);
  const whole = await openDataset(array, { name, decode: !isRaw });
  for (const [other, reason] of Object.entries(whole.omitted)) {
    warn(`the coordinate "${other}" is left out: ${reason}`);
  }
  const dataset = await subsetOfDataset(whole, { ...subset, variables: [name] });
  return { dataset, whole, names: [name], isRaw };
}

async function partOfGroup(group: ZarrGroup, subset: Subset, isRaw: boolean): Promise<Part> {
  const { variables } = subset;
  if (variables?.length === 1 && !(await areVariables(group, variables))) {
    return partOfArray(await group.openArray(variables[0]), subset, isRaw);
  }
  const advice = "choose one of its arrays with --variables, or by its own address";
  const whole = await openDataset(group, { decode: !isRaw }).catch((error) => {
    if (!(error instanceof ZarrError) || error.code !== "INVALID_METADATA") throw error;
    throw new ZarrError(error.code, `the group is no dataset (${error.message}); ${advice}`);
  });
  const dataset = await subsetOfDataset(whole, subset);
  checkNothingOmitted(dataset);
  if (dataset.variableNames.length + dataset.coordNames.length === 0) {
    const remedy = "give the path of one further down with --variables";
    throw new ZarrError("NOT_FOUND", `the group has no array right inside it; ${remedy}`);
  }
  if (!variables) await warnOfSubgroups(group, warn);
  return { dataset, whole, names: variables ?? dataset.variableNames, isRaw };
}

/** An array comes with its coordinates, as a group's variables do. */
export async function openPart(
  node: ZarrArray | ZarrGroup,
  subset: Subset,
  { isRaw }: { isRaw: boolean },
): Promise<Part> {
  if (node.kind === "array" && subset.variables) {
    throw new ZarrError("INVALID_SELECTION", "the source is one array, so it has no variables");
  }
  const part = await (node.kind === "array"
    ? partOfArray(node, subset, isRaw)
    : partOfGroup(node, subset, isRaw));
  if (subset.sel) warnIfEmpty(part.dataset, warn);
  return part;
}
