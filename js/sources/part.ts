// Finds the part of a source that a write is of.
import { Dataset, type ZarrArray, ZarrError, type ZarrGroup, type ZarrView } from "../api/index.js";
import { checkNothingOmitted, type Warn, warnIfEmpty, warnOfSubgroups } from "./dataset-checks.js";
import { areVariables, withOnlyMembers } from "./members.js";
import { applySubset, isWhole, type Subset } from "./subset.js";

/** The node itself, some of a group's members, a dataset, or a view of an array. */
export type PartToWrite = ZarrArray | ZarrGroup | ZarrView | Dataset;

export interface PartOptions {
  /** Whether the write deletes what is in the target before it is done with the source. */
  overwrites: boolean;
  warn: Warn;
}

/**
 * An overwrite is refused if it would delete a file that the source needs. Behind the filter that
 * chooses members, the library cannot see which files a zip or references are.
 */
function checkOverwriteIsSafe({ store }: ZarrGroup): void {
  if (store.locate) return;
  const message = "--overwrite cannot go with these --variables of a zip or of references";
  throw new ZarrError("UNSUPPORTED", `${message}; remove the target first`);
}

/** Opens the part of a node that a subset chooses. */
export async function partToWrite(
  node: ZarrArray | ZarrGroup,
  subset: Subset,
  { overwrites, warn }: PartOptions,
): Promise<PartToWrite> {
  if (isWhole(subset)) return node;
  const { variables, ...selection } = subset;
  if (node.kind === "group" && variables && isWhole(selection)) {
    if (!(await areVariables(node, variables))) {
      if (overwrites) checkOverwriteIsSafe(node);
      return withOnlyMembers(node, variables);
    }
  }
  const part = await applySubset(node, subset);
  if (!(part instanceof Dataset)) {
    if (subset.sel && part.shape.includes(0)) warn("the selection is empty");
    return part;
  }
  checkNothingOmitted(part);
  if (subset.sel) warnIfEmpty(part, warn);
  if (node.kind === "group" && !variables) await warnOfSubgroups(node, warn);
  return part;
}
