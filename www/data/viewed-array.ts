// The array that is on show, with whatever a dataset or a multiscale image says of its axes.
import type * as zarr from "zarr-wasm";
import { product } from "../numbers.js";
import type { ChannelSet } from "./channels.js";
import type { Elements, Values } from "./values.js";

/** One axis, and how its positions are labelled. */
export interface Axis {
  /** That of the dimension, or of the coordinate that labels it. */
  name: string;
  length: number;
  unit?: string;
  /** The exact label of a position. */
  labelAt(index: number): string;
  labelKind: Elements["kind"];
  /** Set if positions stand for numbers or times, by which a plot spaces them. */
  valueAt?(index: number): number;
  /** Set if later positions lie further north. */
  risesNorthward?: boolean;
  /** In a microscope's image, the length of one position in `unit`. */
  pixelSize?: number;
}

/** One resolution of the array. Only a pyramid has more than one. */
export interface Level {
  values: Values;
  /** The stored array that they come from. For an expression, it is one of the operands. */
  array: zarr.ZarrArray;
  /** How many elements of the finest level one of this stands for, along each axis. */
  factors: number[];
  /** Where its first element starts, in elements of the finest level. */
  offsets: number[];
}

/** Something that went wrong, although the array can still be shown. */
export interface Warning {
  title: string;
  error: unknown;
}

/** The images or variables of which one is shown. */
export interface MemberChoice {
  label: string;
  names: string[];
  chosen: string;
}

/** What the values belong to, which decides what a saved part of them keeps. */
export type Origin =
  | { kind: "variable"; dataset: zarr.Dataset; name: string }
  | { kind: "microscopy"; image: zarr.Multiscale };

/** An array, a variable, an expression or a pyramid, in the one form that the panels show. */
export interface ViewedArray {
  name: string;
  description?: string;
  unit?: string;
  axes: Axis[];
  /** The finest comes first. */
  levels: Level[];
  origin: Origin;
  /** Set if it is an image whose channels can be laid over each other. */
  channelSet?: ChannelSet;
  /** Set if its values are the ids of objects. */
  labelColors?: zarr.LabelColor[];
  members?: MemberChoice;
  isExpression?: boolean;
  warnings: Warning[];
}

/** The size that is assumed for an element whose length varies. */
const ASSUMED_ELEMENT_BYTES = 8;

export function textAttribute(attrs: zarr.Attributes, name: string): string | undefined {
  const value = attrs[name];
  return typeof value === "string" && value !== "" ? value : undefined;
}

/** A name with its unit, such as `x (µm)`. */
export function withUnit({ name, unit }: { name: string; unit?: string }): string {
  return unit ? `${name} (${unit})` : name;
}

/** An axis that has only its positions for labels. */
export function unlabelledAxis(name: string, length: number): Axis {
  return { name, length, labelAt: String, labelKind: "number" };
}

/** The only level of what is no pyramid. */
export function singleLevel(values: Values, array: zarr.ZarrArray): Level {
  const { shape } = values;
  return { values, array, factors: shape.map(() => 1), offsets: shape.map(() => 0) };
}

/** About how large one of a level's chunks is once it is decoded. */
export function decodedChunkBytes({ values, array }: Level): number {
  return product(values.chunks) * (array.dtype.size ?? ASSUMED_ELEMENT_BYTES);
}
