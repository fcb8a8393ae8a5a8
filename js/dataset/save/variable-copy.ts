// The copy of one variable, as an array that holds the values which its `get` gives.
import { ZarrError } from "../../base/errors.js";
import type { Blueprint } from "../../copy/blueprint.js";
import type { LayoutOptions } from "../../copy/options.js";
import { EPOCH_MILLISECONDS, omitAttributes } from "../../model/cf-attributes.js";
import { compile } from "../../model/compile.js";
import { storedArraysOf } from "../../ops/computation.js";
import type { DatasetData, VariableData } from "../dataset-data.js";
import { currentData } from "./current-data.js";
import { encodeVariable } from "./encoding.js";

/** These say how the copy is made and used, and not how the array is stored. */
const CALL_OPTIONS = ["path", "overwrite", "cache", "consolidated"];

/** The variable as if its values were what is stored. Times keep the attributes that say so. */
function storedDecoded(variable: VariableData): VariableData {
  const { dtype, encoding } = variable;
  if (Object.keys(encoding).length === 0) return variable;
  const times = encoding.units ? EPOCH_MILLISECONDS : {};
  return { ...variable, storedDtype: dtype, encoding: times, isMixed: true };
}

function withDimensionNames(variable: VariableData, names: LayoutOptions["dimensionNames"]) {
  if (names === undefined) return variable;
  const { expression } = variable;
  if (names?.length !== expression.axes.length || names.includes(null)) {
    throw new ZarrError("INVALID_VALUE", "the copy of a variable needs a name for every dimension");
  }
  // The names go by position, because a variable may have one dimension twice.
  const axes = expression.axes.map((axis, position) => ({ ...axis, name: names[position] }));
  return { ...variable, expression: { ...expression, axes } };
}

export async function variableBlueprint(
  { name, variable: given }: { name: string; variable: VariableData },
  { attrs, dimensionNames, zarrFormat, writeEmptyChunks, signal, ...layout }: LayoutOptions,
): Promise<Blueprint> {
  const alone: DatasetData = { variables: new Map([[name, given]]), stacks: new Map(), attrs: {} };
  const current = (await currentData(alone, signal)).variables.get(name) as VariableData;
  const variable = withDimensionNames(storedDecoded(current), dimensionNames);
  const [first] = storedArraysOf((await compile(variable.expression, { signal })).sources);
  const array = await encodeVariable(
    name,
    { ...variable, attrs: { ...variable.attrs, ...attrs } },
    {
      encoding: omitAttributes(layout, CALL_OPTIONS),
      zarrFormat: zarrFormat ?? (variable.isComputed ? 3 : first.metadata.format),
      isMetadataOnly: false,
      writeEmptyChunks,
      signal,
    },
  );
  return { groups: [], arrays: [{ ...array, path: "" }], isConsolidated: false };
}
