// One field of records, as an array of its own.
import { compile } from "../../model/compile.js";
import type { Field } from "../../model/dtype.js";
import { type Expression, shapeOf } from "../../model/expression.js";
import { computedArray, inputOptions, readBytes } from "./computed-array.js";

/** The axes of a sub-array field come after those of the records. */
export async function fieldArray(
  records: Expression,
  field: Field,
  signal?: AbortSignal,
): Promise<Expression> {
  const input = await compile(records, { signal });
  const rank = records.axes.length;
  const { lengths, phase } = input.view.grain();
  return computedArray({
    name: `field ${JSON.stringify(field.name)}`,
    inputs: [input],
    shape: [...shapeOf(records), ...field.shape],
    dtype: field.dtype,
    grain: {
      lengths: [...lengths, ...field.shape],
      phase: [...phase, ...field.shape.map(() => 0)],
    },
    wholeAxisCount: field.shape.length,
    read({ offset, shape }, options) {
      const box = { offset: offset.slice(0, rank), shape: shape.slice(0, rank) };
      return readBytes(input, box, { ...inputOptions(options), fields: field.name });
    },
  });
}
