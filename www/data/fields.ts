// The numbers that can be drawn from an array's elements.
import { type Data, type DataType, type Field, StructArray } from "zarr-wasm";
import { product } from "../numbers.js";

type Numbers = ArrayLike<number | bigint>;

/** One number of each element: the element itself, a part of a complex one, or a record's field. */
export interface NumericField {
  /** Empty for elements that are plain numbers. */
  name: string;
  /** Takes this number from each of the elements. */
  extract(data: Data): Numbers;
}

/** Of a field that is itself an array, only this many items are offered. */
const MAX_SUB_ARRAY_ITEMS = 64;
/** NumPy's NaT. */
const NOT_A_TIME = -(2n ** 63n);

/** Every `stride`th number, from `offset` on. */
function strided(numbers: Numbers, stride: number, offset: number): Float64Array {
  const length = numbers.length / stride;
  return Float64Array.from({ length }, (_, index) => Number(numbers[index * stride + offset]));
}

/** Complex data holds each real part followed by its imaginary part. */
function magnitudes(parts: Float64Array): Float64Array {
  const length = parts.length / 2;
  return Float64Array.from({ length }, (_, index) =>
    Math.hypot(parts[2 * index], parts[2 * index + 1]),
  );
}

const COMPLEX_FIELDS: NumericField[] = [
  { name: "magnitude", extract: (data) => magnitudes(data as Float64Array) },
  { name: "real", extract: (data) => strided(data as Float64Array, 2, 0) },
  { name: "imaginary", extract: (data) => strided(data as Float64Array, 2, 1) },
];

/** The numbers in one field of a record, with names such as `depth` or `taps[2].real`. */
function numericFieldsInside({ name, dtype, shape }: Field): NumericField[] {
  const itemCount = product(shape);
  const fields: NumericField[] = [];
  for (const inner of numericFields(dtype)) {
    for (let item = 0; item < Math.min(itemCount, MAX_SUB_ARRAY_ITEMS); item++) {
      const subscript = shape.length > 0 ? `[${item}]` : "";
      const innerName = inner.name ? `.${inner.name}` : "";
      fields.push({
        name: name + subscript + innerName,
        extract(data) {
          if (!(data instanceof StructArray)) return [];
          return strided(inner.extract(data.field(name)), itemCount, item);
        },
      });
    }
  }
  return fields;
}

/** All the numbers that an element of this type holds. Strings and bytes hold none. */
export function numericFields(dtype: DataType): NumericField[] {
  if (dtype.kind === "string" || dtype.kind === "bytes") return [];
  if (dtype.kind === "complex") return COMPLEX_FIELDS;
  if (dtype.fields) return dtype.fields.flatMap(numericFieldsInside);
  return [{ name: "", extract: (data) => data as Numbers }];
}

/** A field's values as floats, with NaT as NaN. */
export function fieldValues(field: NumericField, data: Data): Float32Array | Float64Array {
  const numbers = field.extract(data);
  if (numbers instanceof Float32Array || numbers instanceof Float64Array) return numbers;
  if (typeof numbers[0] !== "bigint") return new Float64Array(numbers as ArrayLike<number>);
  return Float64Array.from(numbers, (value) => (value === NOT_A_TIME ? Number.NaN : Number(value)));
}
