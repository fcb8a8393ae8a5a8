// Several datasets as one, along a dimension. Nothing is read.
import { refuse, show, withContext } from "../base/errors.js";
import { describeDtype } from "../core/metadata.js";
import { isNumeric } from "../model/cf-attributes.js";
import { type Check, decoded, lazyExpression, newAxis } from "../model/expression.js";
import { transposed } from "../model/index-maps.js";
import { agreementCheck, inOrder, withChecks } from "./alignment.js";
import {
  type DatasetData,
  dimsOf,
  sizesOf,
  type VariableData,
  type Variables,
} from "./dataset-data.js";
import { joinVariables } from "./join-variables.js";
import type { LazySteps } from "./lazy-steps.js";
import { broadcastToTrailingAxes } from "./stack.js";

/** The options of `concat` for datasets. */
export interface ConcatOptions {
  /**
   * What to do with data variables that lack the dimension being joined. With `"all"`, the default,
   * each dataset's values are repeated along it. With `"minimal"`, the first dataset's variable is
   * kept as it is, and the others are ignored.
   */
  dataVars?: "all" | "minimal";
}

interface Part {
  data: DatasetData;
  /** Its length along the dimension, which is 1 if it lacks that. */
  length: number;
  /** That each coordinate which is not joined equals the first part's. */
  checks: Check[];
}

class Concatenation {
  readonly #parts: Part[];
  /** Each variable as the first part that has it has it. */
  readonly #firsts: Variables = new Map();
  readonly #joinedNames = new Set<string>();

  constructor(
    datasets: DatasetData[],
    private readonly dim: string,
    private readonly options: ConcatOptions & { steps: LazySteps },
  ) {
    const lengths = datasets.map(({ variables }) => sizesOf(variables).get(dim));
    this.#parts = datasets.map((data, index) => ({
      data,
      length: lengths[index] ?? 1,
      checks: [],
    }));
    const isNewDimension = lengths.every((length) => length === undefined);
    for (const { variables } of datasets) {
      for (const [name, variable] of variables) {
        if (!this.#firsts.has(name)) this.#firsts.set(name, variable);
        if (this.#isJoined(name, variable, isNewDimension)) this.#joinedNames.add(name);
      }
    }
  }

  #isJoined(name: string, variable: VariableData, isNewDimension: boolean): boolean {
    const dims = dimsOf(variable);
    if (name === this.dim || dims.includes(this.dim)) return true;
    if (!variable.isCoord) return isNewDimension || this.options.dataVars !== "minimal";
    // Scalars such as a run's start are what tells the parts apart, and cannot be compared unread.
    const isFirsts = variable.expression === this.#firsts.get(name)?.expression;
    return isNewDimension && dims.length === 0 && !isFirsts;
  }

  #addChecks(name: string, first: VariableData): void {
    const { steps } = this.options;
    const firstIndex = this.#parts.findIndex(({ data }) => data.variables.has(name));
    for (const [index, { data, checks }] of this.#parts.entries()) {
      const own = data.variables.get(name);
      const between = `the parts ${firstIndex} and ${index}`;
      const check = own && agreementCheck(first, own, { name, between, steps });
      if (check) checks.push(check);
    }
  }

  /** The variable with the dimension, along which it is repeated if it lacks it. */
  #along(variable: VariableData, { length }: Part): VariableData {
    const dims = dimsOf(variable);
    if (dims.includes(this.dim)) return variable;
    const repeated = broadcastToTrailingAxes(variable, [newAxis(length, 1, this.dim)]);
    return { ...variable, expression: transposed(repeated, [this.dim, ...dims]) };
  }

  /** NaN in place of a variable that a part lacks. */
  #filler(name: string, like: VariableData, part: Part): VariableData {
    if (like.isCoord || !isNumeric(like.dtype)) {
      refuse(`is missing from part ${this.#parts.indexOf(part)}; drop it, or assign it there`);
    }
    const axes = like.expression.axes.map((axis) =>
      axis.name === this.dim ? newAxis(part.length, axis.chunk, this.dim) : axis,
    );
    const dtype = describeDtype("float32", 3);
    const values = { shape: axes.map(({ length }) => length), dtype, data: undefined };
    const missing = lazyExpression(axes, () => this.options.steps.inMemory(name, values));
    const encoding = like.encoding.units ? { units: like.encoding.units } : {};
    return { ...like, expression: decoded(missing, encoding), dtype, storedDtype: dtype, encoding };
  }

  #join(name: string): VariableData {
    const owned = this.#parts.map((part) => {
      const own = part.data.variables.get(name);
      return own && this.#along(own, part);
    });
    const like = owned.find((own) => own !== undefined) as VariableData;
    const dims = dimsOf(like);
    const parts = this.#parts.map((part, index) => {
      const own = owned[index];
      if (!own) return this.#filler(name, like, part);
      const ordered =
        inOrder(own, dims) ??
        refuse(`has the dimensions ${show(dims)}, but ${show(dimsOf(own))} in part ${index}`);
      // The labels of the dimension mean the same whatever the other coordinates are.
      return name === this.dim ? ordered : withChecks(ordered, part.checks);
    });
    const joined = joinVariables(parts, { name, dim: this.dim, steps: this.options.steps });
    return { ...joined, isCoord: joined.isCoord || name === this.dim };
  }

  variables(): Variables {
    for (const [name, first] of this.#firsts) {
      if (first.isCoord && !this.#joinedNames.has(name)) this.#addChecks(name, first);
    }
    const variables = new Map(this.#firsts);
    for (const name of this.#joinedNames) {
      try {
        variables.set(name, this.#join(name));
      } catch (error) {
        throw withContext(`the variable ${show(name)}`, error);
      }
    }
    return variables;
  }
}

/** The attributes are the first part's. */
export function concatDatasets(
  datasets: DatasetData[],
  dim: string,
  options: ConcatOptions & { steps: LazySteps },
): DatasetData {
  const { dataVars = "all" } = options;
  if (dataVars !== "all" && dataVars !== "minimal") {
    refuse(`dataVars must be "all" or "minimal", not ${show(dataVars)}`);
  }
  if (datasets.some(({ stacks }) => stacks.has(dim))) {
    refuse(`${show(dim)} is stacked; join the parts first, and stack the result`);
  }
  // A variable that one part could not open must not pass for one that it does not have.
  const omitted = new Map(datasets.flatMap((data) => [...(data.omitted ?? [])]));
  const readable = datasets.map((data) => ({
    ...data,
    variables: new Map([...data.variables].filter(([name]) => !omitted.has(name))),
  }));
  const variables = new Concatenation(readable, dim, options).variables();
  return { ...datasets[0], variables, omitted };
}
