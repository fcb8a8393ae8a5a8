// Finds the part of a source that a write is of.
import { Dataset, type ZarrArray, type ZarrGroup, type ZarrView } from "../../api/index.js";
import { areVariables, withOnlyMembers } from "../../sources/members.js";
import { applySubset, isWhole, type Subset } from "../../sources/subset.js";
import { checkNothingOmitted, warnIfEmpty } from "../dataset-checks.js";
import { warn } from "../text.js";

async function warnOfSubgroups(group: ZarrGroup): Promise<void> {
  const members = await group.members();
  const names = members.filter(({ kind }) => kind === "group").map(({ name }) => `"${name}"`);
  if (names.length > 0) warn(`a selection leaves out the groups below: ${names.join(", ")}`);
}

/** The node itself, some of a group's members, a dataset, or a view of an array. */
export async function partToWrite(
  node: ZarrArray | ZarrGroup,
  subset: Subset,
): Promise<ZarrArray | ZarrGroup | ZarrView | Dataset> {
  if (isWhole(subset)) return node;
  const { variables, ...selection } = subset;
  if (node.kind === "group" && variables && isWhole(selection)) {
    if (!(await areVariables(node, variables))) return withOnlyMembers(node, variables);
  }
  const part = await applySubset(node, subset);
  if (!(part instanceof Dataset)) {
    if (subset.sel && part.shape.includes(0)) warn("the selection is empty");
    return part;
  }
  checkNothingOmitted(part);
  if (subset.sel) warnIfEmpty(part);
  if (node.kind === "group" && !variables) await warnOfSubgroups(node);
  return part;
}
