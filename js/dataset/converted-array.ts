// A variable as an array that stores it in another form, for a concat whose parts must look alike.
import { readElements } from "../copy/compare.js";
import { isDuration } from "../model/cf-attributes.js";
import { compile } from "../model/compile.js";
import { type Expression, shapeOf } from "../model/expression.js";
import { computedArray, inputOptions } from "../ops/compute/computed-array.js";
import type { Attributes } from "../storage/node.js";
import type { VariableData } from "./dataset-data.js";
import type { StoredForm } from "./lazy-steps.js";
import { convertVariable } from "./save/conversion.js";

/** `name` is that of the variable, for errors. */
export async function convertedArray(
  name: string,
  variable: VariableData,
  { form, signal }: { form: StoredForm; signal?: AbortSignal },
): Promise<Expression> {
  // Durations convert as times do, among which the least int64 is a missing one.
  const asTimes = (attrs: Attributes): Attributes =>
    isDuration(attrs) ? { ...attrs, units: `${attrs.units} since 1970-01-01` } : attrs;
  const from = form.conventions.units ? { ...variable, attrs: asTimes(variable.attrs) } : variable;
  const to = { ...form, conventions: asTimes(form.conventions) };
  const { expression, cast } = convertVariable(name, from, to);
  const input = await compile(expression, { signal });
  const { dtype } = form;
  return computedArray({
    name: `conversion to ${form.conventions.units ?? dtype.name}`,
    inputs: [input],
    shape: shapeOf(expression),
    dtype,
    grain: input.view.grain(),
    read: (box, options) =>
      readElements({ ...input, cast }, box, { ...inputOptions(options), dtype }),
  });
}
