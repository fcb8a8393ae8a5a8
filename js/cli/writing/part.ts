// Finds the part of a source that a write is of.
import {
  Dataset,
  type ZarrArray,
  ZarrError,
  type ZarrGroup,
  type ZarrView,
} from "../../api/index.js";
import { areVariables, withOnlyMembers } from "../../sources/members.js";
import { applySubset, isWhole, type Subset } from "../../sources/subset.js";
import { warn } from "../text.js";

/** Warns of each dimension that is empty, as after a range that runs the wrong way. */
export function warnIfEmpty({ sizes }: Dataset): void {
  for (const [dim, length] of Object.entries(sizes)) {
    if (length > 0) continue;
    warn(`nothing is selected along "${dim}"; a range must run in its coordinate's direction`);
  }
}

/** Throws if the dataset has left an array out, which would otherwise go unnoticed. */
export function checkNothingOmitted({ omitted }: Dataset): void {
  for (const [name, reason] of Object.entries(omitted)) {
    const advice = "name the variables that you want with --variables";
    throw new ZarrError("INVALID_METADATA", `"${name}" is no variable (${reason}); ${advice}`);
  }
}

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
