// What a variable's stored numbers stand for, whether or not reading it applies all of that.
import {
  nativeTimeAttributes,
  PACKING_ATTRIBUTES,
  pickAttributes,
  TIME_ATTRIBUTES,
} from "../model/cf-attributes.js";
import type { DataType } from "../model/dtype.js";
import type { Attributes } from "../storage/node.js";
import type { VariableData } from "./dataset-data.js";

/** All the CF attributes: those that were left in `attrs`, and those that are applied. */
export function conventionsOf(
  { attrs, encoding }: Pick<VariableData, "attrs" | "encoding">,
  stored: DataType,
): Attributes {
  const unapplied = pickAttributes(attrs, [...PACKING_ATTRIBUTES, ...TIME_ATTRIBUTES]);
  return { ...unapplied, ...encoding, ...nativeTimeAttributes(stored) };
}
