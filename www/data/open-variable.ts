// Prepares an array to be shown as a variable: decoded by its own attributes, and labelled by the
// coordinates beside it.
import * as zarr from "zarr-wasm";
import { lastSegment } from "../text/format.js";
import { photoChannelSet } from "./channels.js";
import { readAxes } from "./coordinates.js";
import { Values } from "./values.js";
import { singleLevel, textAttribute, type ViewedArray } from "./viewed-array.js";

/** The attributes by which the CF conventions say what a stored number stands for. */
const CF_ATTRIBUTES = [
  "scale_factor",
  "add_offset",
  "_FillValue",
  "missing_value",
  "_Unsigned",
  "units",
];

/** An array's name, also where it is the root of its store. */
export function nameOfArray({ path, store }: zarr.ZarrArray): string {
  return lastSegment(path) || store.parent?.()?.[1] || "data";
}

/**
 * A dataset of the array and its coordinates. An array that neither names its axes nor has a CF
 * attribute is not decoded, so that its fill value stays the number that it is.
 */
export function openAsDataset(array: zarr.ZarrArray, signal: AbortSignal): Promise<zarr.Dataset> {
  const decode = array.dimensionNames !== null || CF_ATTRIBUTES.some((own) => own in array.attrs);
  return zarr.openDataset(array, { name: nameOfArray(array), decode, signal });
}

/** It asks for the dates of no elements, which reads nothing. */
async function holdsDates(dataset: zarr.Dataset, name: string): Promise<boolean> {
  const { dims, attrs } = dataset.variable(name);
  if (!textAttribute(attrs, "units")?.includes(" since ")) return false;
  const none = Object.fromEntries(dims.map((dim) => [dim, zarr.slice(0, 0)]));
  return (await dataset.isel(none).variable(name).dates()) !== undefined;
}

/** `array` is where the variable's values are stored. */
export async function viewVariable(
  dataset: zarr.Dataset,
  { name, array, signal }: { name: string; array: zarr.ZarrArray; signal: AbortSignal },
): Promise<ViewedArray> {
  const variable = dataset.variable(name);
  const { attrs } = variable;
  return {
    name,
    description: textAttribute(attrs, "long_name") ?? textAttribute(attrs, "standard_name"),
    // Times are shown as dates, which have no unit.
    unit: (await holdsDates(dataset, name)) ? undefined : textAttribute(attrs, "units"),
    levels: [singleLevel(new Values(variable), array)],
    origin: { kind: "variable", dataset, name },
    channelSet: photoChannelSet(variable),
    ...(await readAxes(dataset, variable, signal)),
  };
}

export async function openVariable(
  array: zarr.ZarrArray,
  signal: AbortSignal,
): Promise<ViewedArray> {
  const dataset = await openAsDataset(array, signal);
  return viewVariable(dataset, { name: nameOfArray(array), array, signal });
}
