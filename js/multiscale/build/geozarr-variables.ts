// How each of a dataset's variables goes from one level of a GeoZarr pyramid to the next.

import { refuse, show } from "../../base/errors.js";
import { isPlainObject } from "../../base/json-text.js";
import type { ArrayBlueprint } from "../../copy/array-blueprint.js";
import { describeDtype } from "../../core/metadata.js";
import { pick } from "../../dataset/arrange.js";
import { gridMappingNames } from "../../dataset/companions.js";
import {
  type DatasetData,
  dimsOf,
  type VariableData,
  type Variables,
} from "../../dataset/dataset-data.js";
import { namesIn } from "../../dataset/gathering.js";
import { modelOfMetadata } from "../../model/array-model.js";
import { PACKING_ATTRIBUTES } from "../../model/cf-attributes.js";
import { isComputable } from "../../model/dtype.js";
import { type Expression, type Operand, shapeOf } from "../../model/expression.js";
import { concatenated, selected } from "../../model/index-maps.js";
import { maskOf } from "../../model/mask.js";
import { slice } from "../../model/selection.js";
import type { Location } from "../../storage/location.js";
import type { CoarserLevel } from "./coarser-level.js";
import { downsampled, masksOf } from "./downsample.js";
import type { PyramidMethod, PyramidOptions } from "./options.js";

/** `"bounds"` is for the edges of a coordinate's cells, which follow no method. */
export type Treatment = PyramidMethod | "bounds";

export interface Treatments {
  /** By variable. One that is not here is left out of the coarser levels. */
  byName: Map<string, Treatment>;
  /** Whether pixels are picked, so that each keeps its place. */
  takesFirst: boolean;
  warnings: string[];
}

/**
 * Picks a variable with its coordinates. It also keeps the bounds and the grid mapping that they
 * name, which `pick` would leave out because those are not coordinates.
 */
export function withCompanions(data: DatasetData, name: string): DatasetData {
  const applying = [...pick(data, [name]).variables.values()];
  const named = applying.flatMap(({ attrs }) => [
    ...namesIn(attrs.bounds),
    ...gridMappingNames(attrs),
  ]);
  return pick(data, [name, ...named.filter((own) => data.variables.has(own))]);
}

/** The data variables, less those that are the bounds or the grid mapping of others. */
export function dataVariableNames({ variables }: DatasetData): string[] {
  const described = [...variables.values()];
  const describing = described.flatMap(({ attrs }) => [attrs.bounds, ...gridMappingNames(attrs)]);
  return [...variables].flatMap(([name, { isCoord }]) =>
    isCoord || describing.includes(name) ? [] : name,
  );
}

/** `shrinking` are the names of the dimensions that shrink. */
export function treatmentsOf(
  variables: Variables,
  shrinking: string[],
  { method = "mean" }: PyramidOptions,
): Treatments {
  const own = new Map(isPlainObject(method) ? Object.entries(method) : []);
  const stray = [...own.keys()].find((name) => !variables.has(name));
  if (stray !== undefined) refuse(`method names ${show(stray)}, which is not among the variables`);
  const boundsNames = Array.from(variables.values(), ({ attrs }) => attrs.bounds);
  const shrinks = (variable: VariableData): boolean =>
    dimsOf(variable).some((dim) => shrinking.includes(dim));
  const isData = (name: string, { isCoord }: VariableData): boolean =>
    !isCoord && !boundsNames.includes(name);

  const byName = new Map<string, Treatment>();
  for (const [name, variable] of variables) {
    if (!isData(name, variable) || !shrinks(variable)) continue;
    const usual = typeof method === "string" ? method : "mean";
    byName.set(name, own.get(name) ?? (isComputable(variable.dtype) ? usual : "first"));
  }
  const takesFirst = [...byName.values()].every((treatment) => treatment === "first");
  const warnings: string[] = [];
  for (const [name, variable] of variables) {
    if (byName.has(name)) continue;
    const [, edgeCount, ...others] = shapeOf(variable.expression);
    if (!shrinks(variable)) {
      byName.set(name, "first");
    } else if (!boundsNames.includes(name)) {
      const hasMean = isComputable(variable.dtype) && variable.dtype.kind !== "bool" && !takesFirst;
      byName.set(name, own.get(name) ?? (hasMean ? "mean" : "first"));
    } else if (edgeCount === 2 && others.length === 0) {
      byName.set(name, takesFirst ? "first" : "bounds");
    } else {
      warnings.push(`${name} holds the corners of cells, and is only in the finest level`);
    }
  }
  return { byName, takesFirst, warnings };
}

/** Each window's edges are the first of its first cell, and the second of its last. */
function edgesOfWindows({ expression }: Operand, width: number): Expression {
  const [length] = shapeOf(expression);
  const lastCells = Array.from(
    { length: Math.ceil(length / width) },
    (_, window) => Math.min((window + 1) * width, length) - 1,
  );
  const first = selected(expression, [slice(null, null, width), slice(0, 1)]);
  const second = selected(expression, [lastCells, slice(1, 2)]);
  return concatenated([first, second], 1);
}

/** How an array of one level gives that of the next. `widths` has one for each of its axes. */
export function shrinkingOf(
  { path, metadata }: ArrayBlueprint,
  how: { target: Location; widths: number[]; treatment: Treatment; isCoord: boolean },
): Pick<CoarserLevel, "shrink" | "widths" | "dtype"> {
  const { target, widths, treatment: method, isCoord } = how;
  if (method === "bounds") return { shrink: async (finer) => edgesOfWindows(finer, widths[0]) };
  const stored = modelOfMetadata(metadata).dtype;
  const mask = isComputable(stored)
    ? maskOf({ location: target.child(path), metadata, options: {} })
    : undefined;
  const conventions = { ...metadata.attrs, _FillValue: mask };
  // The centre of a window may lie halfway between two integers.
  const becomesFloat =
    isCoord &&
    method === "mean" &&
    stored.kind !== "float" &&
    widths.some((width) => width > 1) &&
    masksOf(conventions).length === 0 &&
    PACKING_ATTRIBUTES.every((name) => metadata.attrs[name] === undefined);
  const dtype = becomesFloat ? describeDtype("float64", 3) : stored;
  return {
    shrink: (finer) => downsampled(finer, { widths, method, conventions, dtype }),
    widths: becomesFloat || method === "sum" ? undefined : widths,
    dtype: becomesFloat ? dtype : undefined,
  };
}
