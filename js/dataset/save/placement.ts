// Where each variable goes in a stored dataset, with all that can be checked before it is written.

import { refuse, show } from "../../base/errors.js";
import { isA } from "../../base/realms.js";
import { sameItems } from "../../base/shape.js";
import type { ArrayBlueprint } from "../../copy/array-blueprint.js";
import { type Difference, firstDifference } from "../../copy/compare.js";
import { modelOf } from "../../model/array-model.js";
import { transposed } from "../../model/index-maps.js";
import { withShape } from "../../ops/resize.js";
import { dimsOf, type VariableData, type Variables } from "../dataset-data.js";
import { sourceFor, type TargetDataset } from "./target-dataset.js";

export interface PlacementOptions {
  target: TargetDataset;
  /** Where the variables start, along the dimensions that are written in part. */
  starts: Map<string, number>;
  /** Whether the arrays are taken to reach as far as the variables need. */
  isAppending: boolean;
  signal?: AbortSignal;
}

function inStoredOrder(name: string, variable: VariableData, target: TargetDataset): VariableData {
  const dims = dimsOf(variable);
  const storedDims = dimsOf(target.variables.get(name) ?? variable);
  if (sameItems(dims, storedDims)) return variable;
  if (!sameItems(dims.toSorted(), storedDims.toSorted())) {
    refuse(
      `${show(name)} has the dimensions ${show(dims)}, but is stored with ${show(storedDims)}`,
    );
  }
  return { ...variable, expression: transposed(variable.expression, storedDims) };
}

function refuseDifferentLabels(name: string, { index, given, stored }: Difference): never {
  const values = isA(given, "Uint8Array") ? "" : `: ${given} where ${stored} is stored`;
  return refuse(
    `the coordinate ${show(name)} differs from the stored one at its element ${index}${values}; ` +
      "nothing was written",
  );
}

/** What to write. Coordinates that say where the rest goes are compared instead. */
export async function placeVariables(
  variables: Variables,
  options: PlacementOptions,
): Promise<ArrayBlueprint[]> {
  const { target, starts, isAppending, signal } = options;
  const writtenInPart: ArrayBlueprint[] = [];
  const replacedWhole: ArrayBlueprint[] = [];
  for (const [name, given] of variables) {
    const variable = inStoredOrder(name, given, target);
    const dims = dimsOf(variable);
    const { source, array } = await sourceFor(name, variable, options);
    const { shape } = source.view;
    const storedShape = modelOf(array).shape;
    for (const [axis, dim] of dims.entries()) {
      if (starts.has(dim) || shape[axis] === storedShape[axis]) continue;
      refuse(`${show(dim)} has length ${shape[axis]}, but is stored with ${storedShape[axis]}`);
    }

    const origin = dims.map((dim) => starts.get(dim) ?? 0);
    const isPartial = dims.some((dim) => starts.has(dim));
    const labelsRegion = !isAppending && dims.includes(name);
    if (variable.isCoord && (!isPartial || labelsRegion)) {
      const difference = await firstDifference(source, array, { origin, signal });
      if (difference) refuseDifferentLabels(name, difference);
      continue;
    }
    const reach = shape.map((length, axis) => origin[axis] + length);
    const { metadata } = isAppending ? withShape(array, reach) : array;
    (isPartial ? writtenInPart : replacedWhole).push({ path: name, source, origin, metadata });
  }
  // In a region, a failure in the first ones then leaves the others as they were.
  return [...writtenInPart, ...replacedWhole];
}
