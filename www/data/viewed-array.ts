// The array that is on show, with whatever a dataset or an OME-Zarr pyramid around it says of its
// axes.
import type * as zarr from "zarr-wasm";
import { product } from "../numbers.js";

/** One axis, and how its positions are labelled. */
export interface Axis {
  name: string;
  length: number;
  unit?: string;
  labelAt(index: number): string;
  /** Set if positions stand for numbers that are better plotted than the positions themselves. */
  valueAt?(index: number): number;
}

/** One resolution of the array. Only a pyramid has more than one. */
export interface Level {
  /** What to read values from. A variable decodes them by the CF conventions. */
  reader: zarr.ZarrArray | zarr.Variable;
  /** How many elements of the finest level one of this stands for, along each axis. */
  factors: number[];
}

/** An array, a dataset's variable or a pyramid, in the one form that the panels show. */
export interface ViewedArray {
  path: string;
  /** The stored array, or a pyramid's finest. */
  array: zarr.ZarrArray;
  axes: Axis[];
  /** The finest comes first. */
  levels: Level[];
  /** Set if the array is one of a dataset's variables. */
  variable?: { dataset: zarr.Dataset; name: string };
}

/** The size that is assumed for an element whose length varies. */
const ASSUMED_ELEMENT_BYTES = 8;

export function unitsAttribute({ attrs }: zarr.ZarrArray | zarr.Variable): string | undefined {
  return typeof attrs.units === "string" ? attrs.units : undefined;
}

/** The unit of the array's values, if it has one. */
export function valueUnit({ levels }: ViewedArray): string | undefined {
  return unitsAttribute(levels[0].reader);
}

/** An axis's name with its unit, such as `x (µm)`. */
export function axisTitle({ name, unit }: Axis): string {
  return unit ? `${name} (${unit})` : name;
}

/** About how large one of a level's chunks is once it is decoded. */
export function decodedChunkBytes({ array }: ViewedArray, { reader }: Level): number {
  return product(reader.chunks) * (array.dtype.size ?? ASSUMED_ELEMENT_BYTES);
}
