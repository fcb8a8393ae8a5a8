// Text that goes into a stored variable which holds it in another way: as times, or as characters.
import { kindOfTime } from "../../model/cf-attributes.js";
import { byteStringType, holdsCharacters, splitArray } from "../characters.js";
import { conventionsOf } from "../conventions.js";
import { convertedArray } from "../converted-array.js";
import type { VariableData, Variables } from "../dataset-data.js";
import type { TargetDataset } from "./target-dataset.js";
import { withTextAsTimes } from "./times.js";

async function adapted(
  name: string,
  variable: VariableData,
  { stored, signal }: { stored: VariableData; signal?: AbortSignal },
): Promise<VariableData> {
  const conventions = conventionsOf(stored, stored.storedDtype);
  if (kindOfTime(conventions)) return withTextAsTimes(name, variable, { conventions, signal });
  const { axes } = variable.expression;
  const lacksLastAxis = stored.expression.axes.length === axes.length + 1;
  if (!holdsCharacters(stored.dtype) || !lacksLastAxis) return variable;
  const lastAxis = stored.expression.axes[axes.length];
  const form = { dtype: byteStringType(lastAxis.length), conventions: {} };
  const strings = await convertedArray(name, variable, { form, signal });
  const expression = {
    ...(await splitArray(strings, lastAxis, signal)),
    axes: [...axes, lastAxis],
  };
  return { ...variable, expression, dtype: stored.dtype, storedDtype: stored.dtype };
}

/** The variables, with each one of text in the form of the stored variable of its name. */
export async function withTextAdapted(
  variables: Variables,
  { target, signal }: { target: TargetDataset; signal?: AbortSignal },
): Promise<Variables> {
  const result = new Map(variables);
  for (const [name, variable] of variables) {
    const stored = target.variables.get(name);
    if (!stored || variable.dtype.kind !== "string") continue;
    result.set(name, await adapted(name, variable, { stored, signal }));
  }
  return result;
}
