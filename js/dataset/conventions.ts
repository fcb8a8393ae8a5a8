// What a variable's stored numbers stand for, whether or not reading it applies all of that.
import { modelOf } from "../model/array-model.js";
import {
  nativeTimeAttributes,
  PACKING_ATTRIBUTES,
  pickAttributes,
  TIME_ATTRIBUTES,
} from "../model/cf-attributes.js";
import { compile } from "../model/compile.js";
import type { DataType } from "../model/dtype.js";
import type { Attributes } from "../storage/node.js";
import type { VariableData } from "./dataset-data.js";

/** The data type of the arrays beneath. */
export async function storedDtypeOf(
  variable: VariableData,
  signal?: AbortSignal,
): Promise<DataType> {
  const { sources } = await compile(variable.expression, { signal });
  return modelOf(sources[0].node).dtype;
}

/** All the CF attributes: those that were left in `attrs`, and those that are applied. */
export function conventionsOf(
  { attrs, encoding }: Pick<VariableData, "attrs" | "encoding">,
  stored: DataType,
): Attributes {
  const unapplied = pickAttributes(attrs, [...PACKING_ATTRIBUTES, ...TIME_ATTRIBUTES]);
  return { ...unapplied, ...encoding, ...nativeTimeAttributes(stored) };
}
