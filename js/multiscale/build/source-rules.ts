// How a source of one kind is made to fit a convention that expects another.
import { refuse, show } from "../../base/errors.js";
import { type DatasetData, dimsOf, sizesOf, variableNamed } from "../../dataset/dataset-data.js";
import { PLACED_TWICE } from "./georeference.js";
import { mapDimsOf } from "./geozarr.js";
import { dataVariableNames } from "./geozarr-variables.js";
import { givenSpacing, type PyramidOptions } from "./options.js";

/**
 * Chooses the variables of a dataset that become the channels of an OME-Zarr image. They are the
 * data variables with the most dimensions, and a warning names the others.
 */
export function chooseChannels(data: DatasetData): { names: string[]; warnings: string[] } {
  const dimsOfName = (name: string): string[] => dimsOf(variableNamed(data, name));
  const candidates = dataVariableNames(data);
  const rank = Math.max(...candidates.map((name) => dimsOfName(name).length));
  const names = candidates.filter((name) => dimsOfName(name).length === rank);
  if (names.length === 0) refuse("the dataset has no data variable to make an image of");
  if (names.length > 1 && dimsOfName(names[0]).includes("c")) {
    refuse(`an image holds one variable with a dimension "c", but there are ${show(names)}`);
  }
  const others = candidates.filter((name) => !names.includes(name));
  const warning = `${show(others)} are left out, as they have fewer dimensions than ${show(names)}`;
  return { names, warnings: others.length > 0 ? [warning] : [] };
}

/**
 * GeoZarr's transform describes only Y and X. This turns a `scale` or `translation` along any other
 * dimension into the values of a coordinate for it.
 */
export function coordinatesFromSpacing(
  data: DatasetData,
  options: PyramidOptions,
): Map<string, Float64Array> {
  const { names, others } = mapDimsOf(data, options);
  const sizes = sizesOf(data.variables);
  const coordinates = new Map<string, Float64Array>();
  for (const dim of others) {
    const spacing = givenSpacing(dim, options, names);
    if (!spacing) continue;
    if (data.variables.get(dim)?.isCoord) refuse(PLACED_TWICE);
    const positionAt = (_: unknown, index: number) => index * spacing.scale + spacing.translation;
    coordinates.set(dim, Float64Array.from({ length: sizes.get(dim) as number }, positionAt));
  }
  return coordinates;
}

/**
 * The name of the variable that an array becomes in GeoZarr. It keeps its own name, unless it has
 * none or is named by a number, as the levels of another pyramid are.
 */
export function variableNameFor(arrayName: string | undefined): string {
  return arrayName && !/^\d+$/.test(arrayName) ? arrayName : "data";
}
