// The ways in which a user may give a variable.
import { show, withContext, ZarrError } from "../base/errors.js";
import { type LazyValues, type VariableSpec, valuesOfView } from "../dataset/build.js";
import type { Data, Scalar } from "../model/data.js";
import { type DataTypeLike, isList } from "../model/dtype.js";
import type { Attributes } from "../storage/node.js";
import { ZarrArray } from "./array.js";
import { Variable } from "./variable.js";
import { ZarrView } from "./view.js";

/** Values in memory, as a typed array or a plain list, flat in C (row-major) order. */
export type Values = Data | readonly (Scalar | Date | object)[];

type Lazy = ZarrArray | ZarrView | Variable;

/** Describes a new variable, for `dataset`, `assign` and `assignCoords`. */
export interface VariableInit {
  /** The name of each dimension. A scalar has none. */
  dims: readonly string[];
  /**
   * The values: either in memory, flat in C (row-major) order, or an array, a view or a variable to
   * read them from. Values in memory are not copied. If this is left out, give a `dtype`, and the
   * variable holds only fill values.
   */
  data?: Values | Scalar | Date | ZarrArray | ZarrView | Variable;
  /**
   * The length of each dimension. It is needed only if it does not follow from the other variables
   * and the length of `data`.
   */
  shape?: readonly number[];
  /** The data type. By default it is inferred from `data`. */
  dtype?: DataTypeLike;
  attrs?: Attributes;
}

/**
 * What can become a variable of a dataset. An array, a view or a variable brings its own values,
 * dimension names and attributes.
 */
export type VariableLike = VariableInit | ZarrArray | ZarrView | Variable;

/**
 * What can become a coordinate of a dataset: anything that can become a variable, or a plain list
 * of values, which labels the dimension that has the coordinate's name.
 */
export type CoordinateLike = VariableLike | Values;

function isLazy(data: unknown): data is Lazy {
  return data instanceof Variable || data instanceof ZarrArray || data instanceof ZarrView;
}

function lazyValuesOf(data: Lazy, attrs: Attributes | undefined): LazyValues {
  return data instanceof Variable ? data.variableData : valuesOfView(data.view(), attrs);
}

/** Something lazy that is given bare brings the names of its dimensions, if it has them. */
function toInit(given: CoordinateLike): Partial<VariableInit> {
  if (given instanceof Variable) return { dims: given.dims, data: given };
  if (isLazy(given)) {
    const names = given.shape.length === 0 ? [] : given.dimensionNames;
    return { dims: (names ?? undefined) as string[] | undefined, data: given };
  }
  const init = (isList(given) ? { data: given } : (given ?? {})) as Partial<VariableInit>;
  if (init.data === undefined && "encoding" in Object(init) && "chunks" in init) {
    throw new ZarrError("INVALID_VALUE", "a spread variable has no values; give it as data");
  }
  return init;
}

export function toSpec(
  name: string,
  given: CoordinateLike,
  { isCoord }: { isCoord: boolean },
): VariableSpec {
  try {
    const { dims = isCoord ? [name] : undefined, data, shape, dtype, attrs } = toInit(given);
    const lazy = isLazy(data) ? lazyValuesOf(data, attrs) : undefined;
    return { name, isCoord, dims, shape, dtype, attrs, data, lazy };
  } catch (error) {
    throw withContext(show(name), error);
  }
}
