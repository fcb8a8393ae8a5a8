// Values that go into a stored variable which holds them in another way: text as times or as
// characters, and a scalar as netCDF's array of one element.
import { kindOfTime } from "../../model/cf-attributes.js";
import { isNetcdfScalar } from "../../model/netcdf.js";
import { byteStringType, holdsCharacters, splitArray } from "../characters.js";
import { conventionsOf } from "../conventions.js";
import { convertedArray } from "../converted-array.js";
import { dimsOf, type VariableData, type Variables } from "../dataset-data.js";
import { withLeadingAxis } from "../edit.js";
import type { TargetContext } from "./target-dataset.js";
import { withTextAsTimes } from "./times.js";

async function adaptedText(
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

/** The variables, each in the form of the stored variable of its name. */
export async function inStoredForms(
  variables: Variables,
  { target, signal }: TargetContext,
): Promise<Variables> {
  const result = new Map(variables);
  for (const [name, variable] of variables) {
    const stored = target.variables.get(name);
    const array = target.arrays.get(name);
    if (!stored) continue;
    if (array && isNetcdfScalar(array) && dimsOf(variable).length === 0) {
      result.set(name, withLeadingAxis(variable, dimsOf(stored)[0]));
    } else if (variable.dtype.kind === "string") {
      result.set(name, await adaptedText(name, variable, { stored, signal }));
    }
  }
  return result;
}
