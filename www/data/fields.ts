// The numbers that can be drawn from an array's elements.
import type { DataType, Field } from "zarr-wasm";
import { product } from "../numbers.js";
import type { ComplexPart, Values } from "./values.js";

/** One number of each element: the element itself, a part of a complex one, or a record's field. */
export interface NumericField {
  /** Empty for elements that are plain numbers. */
  name: string;
  /** The library does not compute with complex numbers, so their parts cannot be reduced. */
  isReducible: boolean;
  /** Takes this number from each of the elements. */
  of(values: Values): Values;
}

/** Of a field that is itself an array, only this many items are offered. */
const MAX_SUB_ARRAY_ITEMS = 64;
const COMPLEX_PARTS: ComplexPart[] = ["magnitude", "real", "imaginary"];

/** The numbers in one field of a record, with names such as `depth` or `taps[2].real`. */
function numericFieldsInside(field: Field): NumericField[] {
  const itemCount = Math.min(product(field.shape), MAX_SUB_ARRAY_ITEMS);
  const fields: NumericField[] = [];
  for (const inner of numericFields(field.dtype)) {
    for (let item = 0; item < itemCount; item++) {
      const subscript = field.shape.length > 0 ? `[${item}]` : "";
      const innerName = inner.name ? `.${inner.name}` : "";
      fields.push({
        name: field.name + subscript + innerName,
        isReducible: inner.isReducible,
        of: (values) => inner.of(values.field(field, item)),
      });
    }
  }
  return fields;
}

/** All the numbers that an element of this type holds. Strings and bytes hold none. */
export function numericFields(dtype: DataType): NumericField[] {
  if (dtype.kind === "string" || dtype.kind === "bytes") return [];
  if (dtype.fields) return dtype.fields.flatMap(numericFieldsInside);
  if (dtype.kind !== "complex") return [{ name: "", isReducible: true, of: (values) => values }];
  return COMPLEX_PARTS.map((name) => ({
    name,
    isReducible: false,
    of: (values) => values.part(name),
  }));
}
