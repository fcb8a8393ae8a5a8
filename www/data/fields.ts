// The numbers that can be drawn from an array's elements.
import { type Data, type DataType, StructArray } from "zarr-wasm";
import { product } from "../format.js";

export interface NumericField {
  /** Empty for elements that are plain numbers. */
  name: string;
  pick(data: Data): ArrayLike<number | bigint>;
}

const MOST_SUB_ARRAY_FIELDS = 64;

/** Every `count`th number, from `first` on. */
function every(numbers: ArrayLike<number | bigint>, count: number, first: number): Float64Array {
  return Float64Array.from({ length: numbers.length / count }, (_, at) =>
    Number(numbers[at * count + first]),
  );
}

export function numericFields(dtype: DataType): NumericField[] {
  if (dtype.kind === "string" || dtype.kind === "bytes") return [];
  if (dtype.kind === "complex") {
    const part = (data: Data, which: number): Float64Array => every(data as Float64Array, 2, which);
    const size = (data: Data): Float64Array =>
      part(data, 0).map((real, at) => Math.hypot(real, (data as Float64Array)[2 * at + 1]));
    return [
      { name: "magnitude", pick: size },
      ...["real", "imaginary"].map((name, which) => ({
        name,
        pick: (data: Data) => part(data, which),
      })),
    ];
  }
  if (!dtype.fields) return [{ name: "", pick: (data) => data as Float64Array }];
  return dtype.fields.flatMap(({ name, dtype: inner, shape }) =>
    numericFields(inner).flatMap((field) =>
      Array.from({ length: Math.min(product(shape), MOST_SUB_ARRAY_FIELDS) }, (_, index) => ({
        name: `${name}${shape.length > 0 ? `[${index}]` : ""}${field.name && `.${field.name}`}`,
        pick: (data: Data) =>
          data instanceof StructArray
            ? every(field.pick(data.field(name)), product(shape), index)
            : [],
      })),
    ),
  );
}

/** As floats, with NaT as NaN. */
export function numbersOf(field: NumericField, data: Data): Float32Array | Float64Array {
  const picked = field.pick(data);
  if (picked instanceof Float32Array || picked instanceof Float64Array) return picked;
  if (typeof picked[0] !== "bigint") return new Float64Array(picked as ArrayLike<number>);
  return Float64Array.from(picked, (value) =>
    value === -(2n ** 63n) ? Number.NaN : Number(value),
  );
}
