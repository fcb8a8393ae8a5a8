// The functions that make datasets.
import { show, withContext, ZarrError } from "../base/errors.js";
import {
  buildDataset,
  type LazyValues,
  type VariableSpec,
  valuesOfView,
} from "../dataset/build.js";
import type { OpenDatasetOptions } from "../dataset/open.js";
import type { Data, Scalar } from "../model/data.js";
import { type DataTypeLike, isList } from "../model/dtype.js";
import type { Attributes } from "../storage/node.js";
import type { Source } from "../stores/source.js";
import { ZarrArray } from "./array.js";
import { Dataset } from "./dataset.js";
import { ZarrGroup } from "./group.js";
import { loadCopying, loadReading } from "./lazy.js";
import { completeAppend, recovering } from "./recovering.js";
import { toLocation } from "./source.js";
import { Variable } from "./variable.js";
import { ZarrView } from "./view.js";

type Values = Data | readonly (Scalar | Date | object)[];
type Lazy = ZarrArray | ZarrView | Variable;

export interface VariableInit {
  dims: readonly string[];
  /**
   * Flat in C order, and not copied; or something lazy. Without it, a `dtype` lays out a variable
   * of fill values.
   */
  data?: Values | Scalar | Date | ZarrArray | ZarrView | Variable;
  /** Needed where the other variables and the length of `data` do not settle it. */
  shape?: readonly number[];
  /** The default follows `data`. */
  dtype?: DataTypeLike;
  attrs?: Attributes;
}

export interface DatasetInit {
  /** A bare variable, array or view brings its values, dimensions and attributes. */
  variables?: Record<string, VariableInit | ZarrArray | ZarrView | Variable>;
  /** Bare values are a coordinate along the dimension of its own name. */
  coords?: Record<string, VariableInit | Values | ZarrArray | ZarrView | Variable>;
  attrs?: Attributes;
}

function isLazy(data: unknown): data is Lazy {
  return data instanceof Variable || data instanceof ZarrArray || data instanceof ZarrView;
}

function lazyValuesOf(data: Lazy, attrs: Attributes | undefined): LazyValues {
  return data instanceof Variable ? data.variableData : valuesOfView(data.view(), attrs);
}

/** Something lazy that is given bare brings the names of its dimensions, if it has them. */
function toInit(given: VariableInit | Values | Lazy): Partial<VariableInit> {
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

function toSpec(
  name: string,
  given: VariableInit | Values | Lazy,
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

/** Variables under any other key, such as xarray's `data_vars`, would be left out unnoticed. */
function checkVariablesAreFound({ variables, coords, attrs, ...others }: DatasetInit): void {
  const misplaced = Object.entries(others).find(([, value]) => value && typeof value === "object");
  if (variables !== undefined || !misplaced) return;
  throw new ZarrError(
    "INVALID_VALUE",
    `a dataset is made of variables, coords and attrs, not ${show(misplaced[0])}`,
  );
}

/**
 * A dataset of values in memory. Dates become times.
 *
 * @example
 * const ds = zarr.dataset({
 *   variables: { rain: { dims: ["time", "site"], data: new Float32Array(6) } },
 *   coords: { time: [new Date("2020-01-01"), new Date("2020-01-02")], site: ["a", "b", "c"] },
 * });
 */
export function dataset(init?: DatasetInit): Dataset {
  checkVariablesAreFound(init ?? {});
  const specs = [
    ...Object.entries(init?.coords ?? {}).map(([name, given]) =>
      toSpec(name, given, { isCoord: true }),
    ),
    ...Object.entries(init?.variables ?? {}).map(([name, given]) =>
      toSpec(name, given, { isCoord: false }),
    ),
  ];
  const data = buildDataset(specs, init?.attrs ?? {}, async (name, values) => {
    const { inMemory } = await loadCopying();
    return inMemory(name, values);
  });
  return new Dataset(data);
}

/**
 * Opens a group as xarray does, with the coordinates that it inherits as a node of a DataTree. Only
 * metadata is read.
 *
 * @example
 * console.log(String(await zarr.openDataset("https://example.org/weather.zarr")));
 */
export async function openDataset(
  source: Source | ZarrGroup,
  options?: OpenDatasetOptions,
): Promise<Dataset> {
  const reading = await loadReading();
  const isGroup = source instanceof ZarrGroup;
  const location = (isGroup ? source.node.location : toLocation(source)).child(options?.path ?? "");
  const settings = { ...(isGroup && source.node.options), ...options };
  const open = () => reading.openDataset(location, settings);
  const recovery = { signal: options?.signal, isGroup: () => true };
  const data = await recovering(location, recovery, open);
  await completeAppend(location, options?.signal);
  return new Dataset(data);
}
