import { refuse, show } from "../base/errors.js";
import { type ConcatOptions, concatDatasets } from "../dataset/concat.js";
import { rename } from "../dataset/edit.js";
import type { DataTypeName } from "../model/dtype.js";
import { concatenated } from "../model/index-maps.js";
import type { ZarrArray } from "./array.js";
import { Dataset } from "./dataset.js";
import { LAZY_STEPS } from "./lazy-steps.js";
import { Variable } from "./variable.js";
import { ZarrView } from "./view.js";

function concatViews(views: ZarrView[], axis: number | string): ZarrView {
  const [firstType, otherType] = new Set(views.map((view) => JSON.stringify(view.dtype)));
  if (otherType !== undefined) refuse(`cannot join the data types ${firstType} and ${otherType}`);
  const parts = views.map((view) => view.expression);
  return views[0].withExpression(concatenated(parts, axis));
}

function concatVariables(variables: Variable[], dim: string): Variable {
  const [{ name }] = variables;
  const parts = variables.map((part) => rename(part.datasetData, new Map([[part.name, name]])));
  return new Variable(name, concatDatasets(parts, dim, { steps: LAZY_STEPS }));
}

function toDimension(given: unknown): string {
  if (typeof given === "string") return given;
  return refuse(`datasets and variables are joined along a named dimension, not ${show(given)}`);
}

/**
 * Joins datasets, variables, arrays or views end to end. The result is lazy, so nothing is read.
 *
 * Datasets and variables are joined along a named dimension, which may be a new one, and each part
 * is decoded by its own encoding. Arrays and views must all have the same data type, and are joined
 * along an axis that is given by its number or its name. The default axis is 0.
 *
 * @example
 * const years = zarr.concat([year2023, year2024], "time");
 */
export function concat(datasets: readonly Dataset[], dim: string, options?: ConcatOptions): Dataset;
export function concat(variables: readonly Variable[], dim: string): Variable;
export function concat<Name extends DataTypeName>(
  arrays: readonly (ZarrArray<Name> | ZarrView<Name>)[],
  axis?: number | string,
): ZarrView<Name>;
export function concat(
  given: readonly (Dataset | Variable | ZarrArray | ZarrView)[],
  along?: number | string,
  options?: ConcatOptions,
): Dataset | Variable | ZarrView {
  const parts = Array.from(given ?? [], (part) =>
    Object(part).kind === "array" ? (part as ZarrArray).view() : part,
  );
  if (parts.length === 0) refuse(`concat needs a list of things to join, not ${show(given)}`);
  if (parts.every((part) => part instanceof ZarrView)) return concatViews(parts, along ?? 0);
  if (parts.every((part) => part instanceof Variable))
    return concatVariables(parts, toDimension(along));
  if (parts.every((part) => part instanceof Dataset)) {
    const datasets = parts.map((part) => part.datasetData);
    return new Dataset(
      concatDatasets(datasets, toDimension(along), { ...options, steps: LAZY_STEPS }),
    );
  }
  const kinds = [...new Set(parts.map(show))].slice(0, 3).join(" and ");
  return refuse(
    `concat needs a list of arrays or views, of variables, or of datasets, not of ${kinds}`,
  );
}
