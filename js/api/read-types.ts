// The types by which the compiler knows what a read gives.
import type { DataTypeName, NumberName } from "../model/dtype.js";
import type { GetOptions } from "../ops/read.js";

/** The names of the data types that pass `is(wanted)`. */
export type NamesFor<Wanted extends DataTypeName | "number"> = Wanted extends "number"
  ? NumberName
  : Wanted;

/** The selection that gives the only element of something that has no dimensions. */
// biome-ignore lint/suspicious/noConfusingVoidType: Only `void` lets the argument be left out.
export type NoSelection = void | null;

/** The options that leave a scalar as it is. */
export type ScalarOptions = Pick<GetOptions, "maxMem" | "signal" | "onProgress"> & {
  raw?: false;
  out?: undefined;
  fields?: undefined;
};

/** For a new array, the selection that is sure to give a scalar, if the compiler can see one. */
export type PointOf<Shape, Names> = Shape extends readonly []
  ? NoSelection
  : Names extends readonly [string, ...string[]]
    ? string extends Names[number]
      ? never
      : { readonly [Dim in Names[number]]: number | bigint }
    : never;
