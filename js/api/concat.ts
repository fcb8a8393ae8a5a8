import { show, ZarrError } from "../base/errors.js";
import type { DataTypeName } from "../model/dtype.js";
import { concatenated } from "../model/index-maps.js";
import type { ZarrArray } from "./array.js";
import { ZarrView } from "./view.js";

/**
 * Joins arrays or views of one data type along an axis, given by number or name. Nothing is read.
 *
 * @example
 * const years = zarr.concat([year2023, year2024], "time");
 */
export function concat<Name extends DataTypeName>(
  arrays: readonly (ZarrArray<Name> | ZarrView<Name>)[],
  axis: number | string = 0,
): ZarrView<Name> {
  const views = Array.from(arrays ?? [], (part) => (part?.kind === "array" ? part.view() : part));
  if (views.length === 0 || !views.every((view) => view instanceof ZarrView)) {
    throw new ZarrError(
      "INVALID_VALUE",
      `concat needs a list of arrays or views, not ${show(arrays)}`,
    );
  }
  const [firstType, otherType] = new Set(views.map((view) => JSON.stringify(view.dtype)));
  if (otherType !== undefined) {
    throw new ZarrError(
      "INVALID_VALUE",
      `cannot join the data types ${firstType} and ${otherType}`,
    );
  }
  const parts = views.map((view) => view.expression);
  return views[0].withExpression(concatenated(parts, axis));
}
