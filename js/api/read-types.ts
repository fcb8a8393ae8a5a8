// The types by which the compiler knows what a read gives.
import type { DataTypeName, NumberName } from "../model/dtype.js";
import type { GetOptions } from "../ops/read.js";

/** The names of the data types that pass `is(wanted)`. */
export type NamesFor<Wanted extends DataTypeName | "number"> = Wanted extends "number"
  ? NumberName
  : Wanted;

/**
 * The selection that is sure to give a scalar: an integer for each dimension, or nothing if there
 * are none. `Dims` is `string` where their names are not known, and then there is no such selection.
 */
export type EveryIndex<Dims extends string> = string extends Dims
  ? never
  : [Dims] extends [never]
    ? // biome-ignore lint/suspicious/noConfusingVoidType: Only `void` lets the argument be left out.
      void | null
    : { readonly [Dim in Dims]: number | bigint };

/** The options that leave a scalar as it is. */
export type ScalarOptions = Pick<GetOptions, "signal" | "onProgress"> & {
  raw?: false;
  out?: undefined;
  fields?: undefined;
};

/** The names of a new array's dimensions, as far as the compiler can see them. */
export type DimsOf<Shape, Names> = Shape extends readonly []
  ? never
  : Names extends readonly [string, ...string[]]
    ? Names[number]
    : string;
