// Stacked dimensions as they are stored, which is CF's "compression by gathering". The dimension's
// coordinate lists the points, and its attribute `compress` names the levels.
import { show, ZarrError } from "../base/errors.js";
import { omitAttributes } from "../model/cf-attributes.js";
import { undecoded } from "../model/expression.js";
import {
  type DatasetData,
  dimsOf,
  liesAlong,
  type VariableData,
  type Variables,
} from "./dataset-data.js";
import { addStack } from "./stack-points.js";

/** The names in an attribute that lists some, such as `compress` or `coordinates`. */
export function namesIn(attribute: unknown): string[] {
  return String(attribute).trim().split(/\s+/);
}

/** Whether `name` is a coordinate along its own dimension, which no other variable has. */
function canBeLevel(name: string, variables: Variables): boolean {
  if (!variables.has(name)) return false;
  return [...variables].every(([owner, variable]) =>
    owner === name ? liesAlong(variable, name) : !dimsOf(variable).includes(name),
  );
}

/**
 * Makes a stack of each coordinate that has `compress`. One whose levels are also dimensions of
 * other variables stays a list of numbers, since a name cannot be both.
 */
export function restoreStacks(data: DatasetData): void {
  const { variables } = data;
  for (const [dim, stored] of [...variables]) {
    const { compress } = stored.attrs;
    if (typeof compress !== "string" || !liesAlong(stored, dim)) continue;
    const names = namesIn(compress);
    if (!names.every((name) => name !== dim && canBeLevel(name, variables))) continue;
    const levels = new Map(names.map((name) => [name, variables.get(name) as VariableData]));
    const points = { ...stored, attrs: omitAttributes(stored.attrs, ["compress"]) };
    addStack(data, dim, { points, levels });
  }
}

/**
 * The variables as they are stored: a stack's levels along their own dimensions, and its points.
 */
export function gatheredVariables({ variables, stacks }: DatasetData): Variables {
  const gathered = new Map(variables);
  for (const [dim, { levels }] of stacks) {
    const names = [...levels.keys()];
    const spaced = names.find((name) => /\s/.test(name));
    if (spaced !== undefined) {
      throw new ZarrError(
        "INVALID_VALUE",
        `the level ${show(spaced)} cannot be saved, as CF separates names with spaces`,
      );
    }
    const points = variables.get(dim) as VariableData;
    gathered.set(dim, {
      ...points,
      expression: undecoded(points.expression),
      encoding: {},
      attrs: { ...points.attrs, compress: names.join(" ") },
    });
    for (const [name, level] of levels) gathered.set(name, { ...level, isCoord: true });
  }
  return gathered;
}
