// Turns the argument of `assign` or `assignCoords` into variables, and adds them to the dataset.
import { show, withContext, ZarrError } from "../base/errors.js";
import { isPlainObject } from "../base/json-text.js";
import { buildVariables, type VariableSpec } from "../dataset/build.js";
import {
  type DatasetData,
  plainVariable,
  sizesOf,
  type VariableData,
  type Variables,
} from "../dataset/dataset-data.js";
import { adopt, assign } from "../dataset/edit.js";
import { broadcastByName } from "./computing/broadcast.js";
import { computeFormula, namesUsed } from "./computing/formulas.js";
import { checkTimeScales, valuesOf } from "./computing/times.js";
import { LAZY_STEPS } from "./lazy-steps.js";
import { Variable } from "./variable.js";
import { type CoordinateLike, toSpec } from "./variable-init.js";

/** The entries of an argument that must be a plain object. `method` is named in the error. */
export function entriesOf<T>(byName: Record<string, T>, method: string): [string, T][] {
  if (isPlainObject(byName)) return Object.entries(byName);
  throw new ZarrError("INVALID_VALUE", `${method} takes an object of names, not ${show(byName)}`);
}

/** Evaluates a formula of a dataset's variables. `name` is the new variable's, for errors. */
function formulaOfVariables(name: string, text: string, variables: Variables): VariableData {
  try {
    const names = namesUsed(text, variables);
    checkTimeScales(names.map((own) => variables.get(own) as VariableData));
    const used = new Map(names.map((own) => [own, valuesOf(variables.get(own) as VariableData)]));
    return plainVariable(computeFormula(text, used, broadcastByName));
  } catch (error) {
    throw withContext(show(name), error);
  }
}

export function assigned(
  data: DatasetData,
  byName: Record<string, CoordinateLike | string>,
  { isCoord }: { isCoord: boolean },
): DatasetData {
  const entries = entriesOf(byName, isCoord ? "assignCoords" : "assign");
  const specs: VariableSpec[] = [];
  const adopted: Variables = new Map();
  let base = data;
  for (const [name, given] of entries) {
    if (typeof given === "string") {
      // The dataset's own variables come last, so that a formula never sees one that is replaced.
      const variables = new Map([...adopted, ...data.variables]);
      adopted.set(name, { ...formulaOfVariables(name, given, variables), isCoord });
      continue;
    }
    if (!(given instanceof Variable)) {
      specs.push(toSpec(name, given, { isCoord }));
      continue;
    }
    const from = { data: given.datasetData, name: given.name };
    const { variable, brought } = adopt(base, { from, name }, LAZY_STEPS);
    adopted.set(name, { ...variable, isCoord });
    const variables = new Map([...base.variables, ...brought.variables]);
    base = { ...base, variables, stacks: new Map([...base.stacks, ...brought.stacks]) };
  }
  const staying = [...base.variables].filter(([name]) => !Object.hasOwn(byName, name));
  const sizes = sizesOf(new Map([...staying, ...adopted]));
  const made = new Map([...adopted, ...buildVariables(specs, { sizes, steps: LAZY_STEPS })]);
  return assign(base, new Map(entries.map(([name]) => [name, made.get(name)])) as Variables);
}
