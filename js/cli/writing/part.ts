// Finds the part of a source that a write is of.
import {
  Dataset,
  type ZarrArray,
  ZarrError,
  type ZarrGroup,
  type ZarrView,
} from "../../api/index.js";
import { areVariables, withOnlyMembers } from "../../sources/members.js";
import { applySubset, isWhole } from "../../sources/subset.js";
import { checkNothingOmitted, warnIfEmpty, warnOfSubgroups } from "../dataset-checks.js";
import { warn } from "../text.js";
import type { WriteRequest } from "./request.js";
import { isZipAddress } from "./zip.js";

/**
 * An overwrite is refused if it would delete a file that the source needs. Behind the filter that
 * chooses members, the library cannot see which files a zip or references are.
 */
function checkOverwriteIsSafe({ store }: ZarrGroup, { target, run }: WriteRequest): void {
  if (store.locate || !run.overwrite || isZipAddress(target)) return;
  const message = "--overwrite cannot go with these --variables of a zip or of references";
  throw new ZarrError("UNSUPPORTED", `${message}; remove the target first`);
}

/** The node itself, some of a group's members, a dataset, or a view of an array. */
export async function partToWrite(
  node: ZarrArray | ZarrGroup,
  request: WriteRequest,
): Promise<ZarrArray | ZarrGroup | ZarrView | Dataset> {
  const { subset } = request;
  if (isWhole(subset)) return node;
  const { variables, ...selection } = subset;
  if (node.kind === "group" && variables && isWhole(selection)) {
    if (!(await areVariables(node, variables))) {
      checkOverwriteIsSafe(node, request);
      return withOnlyMembers(node, variables);
    }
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
