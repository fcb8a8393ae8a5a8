// The groups of `groupBy` and `resample`.
import { refuse, show } from "../../base/errors.js";
import { isPlainObject } from "../../base/json-text.js";
import { loadFullBuild } from "../../core/builds.js";
import { describeDtype } from "../../core/metadata.js";
import {
  type DatasetData,
  dimsOf,
  lookUp,
  sizesOf,
  type VariableData,
} from "../../dataset/dataset-data.js";
import { type Grouping, groupBy, resample } from "../../dataset/grouping.js";
import { inMemory } from "../../dataset/in-memory.js";
import { positionsAmong } from "../../dataset/same-values.js";
import { broadcastToTrailingAxes } from "../../dataset/stack.js";
import { isComputable, NOT_A_TIME } from "../../model/dtype.js";
import { type Axis, type Expression, lazyExpression } from "../../model/expression.js";
import { selected, transposed } from "../../model/index-maps.js";
import { formula } from "../../model/terms.js";
import { derivedExpression } from "../../ops/remembered.js";
import type { Attributes } from "../../storage/node.js";
import { broadcastByName } from "./broadcast.js";
import {
  mapSubject,
  reducibleOf,
  resultOf,
  type Subject,
  supportsMethod,
  withoutReducing,
} from "./datasets.js";
import { asCounts, computed, reduced, windowsOf } from "./operands.js";
import { type ReduceOptions, type ReduceRequest, requestFor, type StdOptions } from "./options.js";
import { valuesWithGapsOf } from "./times.js";

/** The internal members that `Dataset` and `Variable` share. This file cannot import those. */
interface Labelled {
  subject: Subject;
  withData(data: DatasetData): unknown;
}

/** The variable with NaN or NaT at the positions along `axis` that are not present. */
function withGaps(variable: VariableData, axis: Axis, isPresent: Uint8Array): VariableData {
  if (!isPresent.includes(0)) return variable;
  const dtype = describeDtype("bool", 3);
  const values = { shape: [isPresent.length], dtype, data: isPresent };
  const presence = { expression: lazyExpression([axis], () => inMemory("groups", values)), dtype };
  const own = valuesWithGapsOf(variable);
  const { axes, operands } = broadcastByName([own, presence]);
  if (own.dtype.unit) {
    const counts = { x: asCounts(operands[0]), present: operands[1] };
    const times = computed(formula(`where(present, x, ${NOT_A_TIME})`, counts), axes, own.dtype);
    return resultOf(variable, times, "mean");
  }
  if (!isComputable(own.dtype)) {
    refuse(`${own.dtype.name} has no NaN for the gaps along ${show(axis.name)}`);
  }
  // As in xarray, integers of up to 16 bits become float32.
  const isNarrow = ["int8", "uint8", "int16", "uint16"].includes(own.dtype.name);
  const x = isNarrow ? { cast: operands[0], dtype: describeDtype("float32", 3) } : operands[0];
  const term = formula("where(present, x, nan)", { x, present: operands[1] });
  return resultOf(variable, computed(term, axes), "mean");
}

/** The expression with this axis in place of the one of the name `dim`. */
function withAxis(expression: Expression, dim: string, axis: (old: Axis) => Axis): Expression {
  return {
    ...expression,
    axes: expression.axes.map((own) => (own.name === dim ? axis(own) : own)),
  };
}

/**
 * The result of `groupBy` or `resample`: a dataset or a variable with one dimension divided into
 * groups. Each reduction returns a lazy dataset or variable in which a dimension with one element
 * for each group replaces the grouped one.
 *
 * @example
 * const months = await ds.groupBy("time.month");
 * const climatology = months.mean();
 */
export class Groups<Of> {
  readonly #of: Labelled;
  readonly #grouping: Grouping;
  /** Whether each group has any position. */
  readonly #isFilled: Uint8Array;

  /** @internal */
  constructor(of: Labelled, grouping: Grouping) {
    this.#of = of;
    this.#grouping = grouping;
    this.#isFilled = new Uint8Array(grouping.labels.expression.axes[0].length);
    for (const code of grouping.codes) {
      if (code >= 0) this.#isFilled[code] = 1;
    }
  }

  /** The name of the dimension of groups in the results, such as `"month"`. */
  get dim(): string {
    return this.#grouping.groupDim;
  }

  /** Undefined if a dataset's reduction drops it. */
  #reduceVariable(variable: VariableData, request: ReduceRequest): VariableData | undefined {
    const { dim, groupDim, codes, labels } = this.#grouping;
    const [groupAxis] = labels.expression.axes;
    const { method } = request;
    if (!dimsOf(variable).includes(dim)) {
      const own = withoutReducing(variable, request);
      const repeated = { ...own, expression: broadcastToTrailingAxes(own, [groupAxis]) };
      return isComputable(own.dtype) ? withGaps(repeated, groupAxis, this.#isFilled) : repeated;
    }
    if (this.#of.subject.name === undefined && !supportsMethod(variable, method)) return undefined;
    const input = reducibleOf(variable, method);
    const binnings = input.axes.map((axis) =>
      axis.name === dim ? { count: groupAxis.length, codes } : windowsOf(axis),
    );
    const result = reduced(input, binnings, request);
    const expression = withAxis(result.expression, dim, (old) => ({ ...old, name: groupDim }));
    return withGaps(
      resultOf(variable, { ...result, expression }, method),
      groupAxis,
      this.#isFilled,
    );
  }

  #reduce(request: ReduceRequest): Of {
    const { dim, groupDim, labels } = this.#grouping;
    const { subject } = this.#of;
    if (request.weights) refuse("groups take no weights");
    const data = mapSubject(subject, (variable, name) => {
      const dims = dimsOf(variable);
      const isLabel = name === groupDim && name !== subject.name && dims.includes(dim);
      if (isLabel || (variable.isCoord && dims.includes(dim))) return undefined;
      if (name === groupDim || (dims.includes(groupDim) && groupDim !== dim)) {
        refuse(`it already uses the name ${show(groupDim)}, which the groups need; rename it`);
      }
      if (variable.isCoord) return variable;
      const result = this.#reduceVariable(variable, request);
      if (!result || subject.name !== undefined) return result;
      // As in xarray, a dataset's variables have the groups first.
      const order = [groupDim, ...dimsOf(result).filter((own) => own !== groupDim)];
      return { ...result, expression: transposed(result.expression, order) };
    });
    data.variables.set(groupDim, labels);
    return this.#of.withData(data) as Of;
  }

  /** Returns the sum of each group. */
  sum(options?: ReduceOptions): Of {
    return this.#reduce(requestFor("sum", options));
  }

  /** Returns the mean of each group. */
  mean(options?: ReduceOptions): Of {
    return this.#reduce(requestFor("mean", options));
  }

  /** Returns the minimum of each group. */
  min(options?: ReduceOptions): Of {
    return this.#reduce(requestFor("min", options));
  }

  /** Returns the maximum of each group. */
  max(options?: ReduceOptions): Of {
    return this.#reduce(requestFor("max", options));
  }

  /** Returns the standard deviation of each group. */
  std(options?: StdOptions): Of {
    return this.#reduce(requestFor("std", options));
  }

  /** Returns the number of values in each group that are not NaN. */
  count(options?: ReduceOptions): Of {
    return this.#reduce(requestFor("count", options));
  }

  /** Where each position's group is in a reduced dataset, whose labels may be any of that kind. */
  #placesIn({ variables }: DatasetData): (signal?: AbortSignal) => Promise<Int32Array> {
    const { groupDim, codes, labels } = this.#grouping;
    const length = lookUp(sizesOf(variables), groupDim, "dimension");
    const own = variables.get(groupDim) ?? labels;
    const groupCount = this.#isFilled.length;
    if (own === labels && length !== groupCount) {
      refuse(`${show(groupDim)} has no labels, and has length ${length} for ${groupCount} groups`);
    }
    return async (signal) => {
      const places = own === labels ? undefined : await positionsAmong(labels, own, signal);
      return codes.map((code) => {
        const place = code < 0 ? 0 : (places?.[code].position ?? code);
        return place >= 0
          ? place
          : refuse(`there is no ${groupDim} ${show(places?.[code].label)} to expand`);
      });
    };
  }

  /**
   * Spreads one value per group back along the original dimension, so that each position has the
   * value of its group. Subtract the result from the original to get anomalies. Groups are matched
   * by their labels, so `reduced` may also have been computed from other years, or opened from a
   * store.
   *
   * @example
   * const usual = months.expand(months.mean());
   */
  expand<Reduced extends { readonly attrs: Attributes; readonly coordNames: string[] }>(
    reduced: Reduced,
  ): Reduced {
    const { subject } = Object(reduced) as Partial<Labelled>;
    if (!subject) refuse(`expand takes a dataset or a variable, not ${show(reduced)}`);
    const { dim, groupDim, codes } = this.#grouping;
    const original = this.#of.subject.data;
    const along = [...original.variables].filter(([, variable]) => dimsOf(variable).includes(dim));
    const axis = along[0][1].expression.axes.find(({ name }) => name === dim) as Axis;
    const findPlaces = this.#placesIn(subject.data);
    const isGrouped = Uint8Array.from(codes, (code) => Number(code >= 0));

    const data = mapSubject(subject, (variable) => {
      const dims = dimsOf(variable);
      if (!dims.includes(groupDim)) return variable;
      if (variable.isCoord && (groupDim === dim || isGrouped.includes(0))) return undefined;
      if (groupDim !== dim && dims.includes(dim)) {
        refuse(`it has ${show(dim)} already, so ${show(groupDim)} cannot be expanded to that`);
      }
      const { axes } = withAxis(variable.expression, groupDim, () => axis);
      const expression = derivedExpression(axes, variable.expression, async (from, signal) => {
        const places = await findPlaces(signal);
        return selected(
          from,
          dims.map((own) => (own === groupDim ? places : null)),
        );
      });
      return withGaps({ ...variable, expression }, axis, isGrouped);
    });
    for (const [name, variable] of along) {
      const isOwn = variable.isCoord && dimsOf(variable).length === 1;
      if (isOwn && name !== subject.name) data.variables.set(name, variable);
    }
    const stack = original.stacks.get(dim);
    if (stack) data.stacks.set(dim, stack);
    return (reduced as unknown as Labelled).withData(data) as Reduced;
  }
}

/** @internal */
export async function groupsByKey<Of>(
  of: Labelled,
  key: unknown,
  signal?: AbortSignal,
): Promise<Groups<Of>> {
  if (typeof key !== "string")
    refuse(`groupBy takes a name such as "time.month", not ${show(key)}`);
  await loadFullBuild();
  return new Groups(of, await groupBy(of.subject.data, key, signal));
}

/** @internal */
export async function groupsByPeriod<Of>(
  of: Labelled,
  given: unknown,
  signal?: AbortSignal,
): Promise<Groups<Of>> {
  const periods = isPlainObject(given) ? given : {};
  const names = Object.keys(periods);
  const name = names[0];
  const frequency = periods[name];
  if (names.length !== 1 || typeof frequency !== "string") {
    refuse(
      `resample takes one coordinate and a period, as in { time: "month" }, not ${show(given)}`,
    );
  }
  await loadFullBuild();
  return new Groups(of, await resample(of.subject.data, { name, frequency }, signal));
}
