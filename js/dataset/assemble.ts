// The steps from a group's arrays to a dataset, whichever of them were opened.
import { omitAttributes } from "../model/cf-attributes.js";
import { selected } from "../model/index-maps.js";
import { isNetcdfScalar } from "../model/netcdf.js";
import type { Attributes, StoredNode } from "../storage/node.js";
import { type DatasetData, dimsOf, type Variables } from "./dataset-data.js";
import { namesIn } from "./gathering.js";

/** netCDF stores a scalar with one axis of length 1, which this takes away again. */
export function restoreScalars(variables: Variables, arrays: Map<string, StoredNode>): void {
  for (const [name, variable] of variables) {
    const array = arrays.get(name);
    if (!array || !isNetcdfScalar(array)) continue;
    variables.set(name, { ...variable, expression: selected(variable.expression, [0]) });
  }
}

/** Marks the variables that a `coordinates` attribute names, and leaves the attribute out. */
function takeCoordinates(owner: { attrs: Attributes }, variables: Variables): void {
  const { coordinates } = owner.attrs;
  if (typeof coordinates !== "string") return;
  for (const name of namesIn(coordinates)) {
    const variable = variables.get(name);
    if (variable) variable.isCoord = true;
  }
  owner.attrs = omitAttributes(owner.attrs, ["coordinates"]);
}

/** A coordinate has the name of one of its dimensions, or is named in an attribute. */
export function markCoordinates(data: DatasetData): void {
  const { variables } = data;
  for (const [name, variable] of variables) variable.isCoord = dimsOf(variable).includes(name);
  for (const owner of [data, ...variables.values()]) takeCoordinates(owner, variables);
}
