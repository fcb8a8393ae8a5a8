// The types by which the compiler knows what a read gives.
import type { DataTypeName, NumberName } from "../model/dtype.js";
import type { GetOptions } from "../ops/read.js";

/** A helper for type inference: the names of the data types for which `is(wanted)` is true. */
export type NamesFor<Wanted extends DataTypeName | "number"> = Wanted extends "number"
  ? NumberName
  : Wanted;

/** A selection that is left out or null. It reads the one value of an array with no dimensions. */
// biome-ignore lint/suspicious/noConfusingVoidType: Only `void` lets the argument be left out.
export type NoSelection = void | null;

/**
 * The options of a `get` that reads a single value. `raw`, `out` and `fields` are ruled out,
 * because they change the type of the result.
 */
export type ScalarOptions = Pick<GetOptions, "maxMem" | "signal" | "onProgress"> & {
  raw?: false;
  out?: undefined;
  fields?: undefined;
};

/**
 * A helper for type inference: the type of a selection that is sure to give a single value from an
 * array that was created with this `shape` and these `dimensionNames`. It is `never` if TypeScript
 * cannot tell.
 */
export type PointOf<Shape, Names> = Shape extends readonly []
  ? NoSelection
  : Names extends readonly [string, ...string[]]
    ? string extends Names[number]
      ? never
      : { readonly [Dim in Names[number]]: number | bigint }
    : never;
