import { show } from "../base/errors.js";
import { isel, pick, transpose } from "../dataset/arrange.js";
import { type DatasetData, sizesOf } from "../dataset/dataset-data.js";
import { drop, expandDims, rename } from "../dataset/edit.js";
import type { Labels, SelOptions } from "../dataset/labels.js";
import type { Row, RowOptions } from "../dataset/rows.js";
import type { SaveOptions } from "../dataset/save/options.js";
import type { PointLabels, SelPointsOptions } from "../dataset/sel-points.js";
import type { SortOptions } from "../dataset/sort.js";
import { stack } from "../dataset/stack.js";
import { summaryOf } from "../dataset/summary.js";
import { unstack } from "../dataset/unstack.js";
import type { DataTypeLike } from "../model/dtype.js";
import { refuseSelection, type Selector } from "../model/selection.js";
import type { Attributes } from "../storage/node.js";
import type { Source } from "../stores/source.js";
import { assigned, entriesOf } from "./assign.js";
import { castSubject, coarsenSubject, reduceSubject, type Subject } from "./computing/datasets.js";
import type { Groups } from "./computing/groups.js";
import {
  type CoarsenOptions,
  type Dims,
  type ReduceOptions,
  type ReduceRequest,
  requestFor,
  type StdOptions,
  type WeightedOptions,
} from "./computing/options.js";
import { ZarrGroup } from "./group.js";
import { loadCopying, loadReading } from "./lazy.js";
import { settleSwap } from "./recovering.js";
import { locateTarget, withTempOpened } from "./source.js";
import { Variable } from "./variable.js";
import type { CoordinateLike, VariableLike } from "./variable-init.js";

/**
 * A set of variables that share named dimensions, with coordinates that label those dimensions, as
 * in xarray. Get one from `openDataset` or `dataset`.
 *
 * A dataset never changes: selecting, editing and computing each return a new, lazy one. Only the
 * asynchronous methods read from the store.
 *
 * @example
 * const ds = await zarr.openDataset("weather.zarr");
 * const march = await ds.sel({ time: "2020-03", lat: { start: 50, stop: 45 } });
 */
export class Dataset {
  /** The length of each dimension, by name. */
  readonly sizes: Record<string, number>;
  /** The attributes of the dataset as a whole. */
  readonly attrs: Attributes;
  /** The names of the data variables, which are all the variables that are not coordinates. */
  readonly variableNames: string[] = [];
  /** The names of the coordinates. */
  readonly coordNames: string[] = [];
  /** The arrays that could not be opened as variables. Each name maps to the reason. */
  readonly omitted: Record<string, string>;
  readonly #data: DatasetData;

  /** @internal */
  constructor(data: DatasetData) {
    this.#data = data;
    this.sizes = Object.fromEntries(sizesOf(data.variables));
    this.attrs = data.attrs;
    const reasons = Array.from(data.omitted ?? [], ([name, { message }]) => [name, message]);
    this.omitted = Object.fromEntries(reasons);
    for (const [name, { isCoord }] of data.variables) {
      (isCoord ? this.coordNames : this.variableNames).push(name);
    }
  }

  /** @internal */
  get datasetData(): DatasetData {
    return this.#data;
  }

  /** @internal */
  get subject(): Subject {
    return { data: this.#data };
  }

  /** @internal */
  withData(data: DatasetData): Dataset {
    return new Dataset(data);
  }

  /** Returns the data variable or coordinate of this name, and throws if there is none. */
  variable(name: string): Variable {
    return new Variable(name, this.#data);
  }

  /**
   * Selects by position along each named dimension. A single integer removes its dimension, and the
   * dimension's coordinate stays as a scalar.
   *
   * @example
   * const corner = ds.isel({ time: 0, lat: zarr.slice(0, 10) });
   */
  isel(selectors: Record<string, Selector>): Dataset {
    return new Dataset(isel(this.#data, new Map(Object.entries(selectors ?? {}))));
  }

  /**
   * Selects by the values (labels) of one-dimensional coordinates. Each coordinate takes one label,
   * a list of labels, or a range that includes both ends. Only those coordinates are read.
   *
   * @example
   * const place = await ds.sel({ lat: 48.1, lon: 11.6 }, { method: "nearest" });
   */
  async sel(labels: Record<string, Labels>, options?: SelOptions): Promise<Dataset> {
    const { sel } = await loadReading();
    return new Dataset(await sel(this.#data, labels ?? {}, options ?? {}));
  }

  /**
   * Selects scattered points, such as stations. Give one list of labels for each coordinate, with
   * an entry for every point. One new dimension of points replaces those coordinates' dimensions.
   *
   * @example
   * const labels = { lat: [48.1, 40.7], lon: [11.6, -74] };
   * const stations = await ds.selPoints(labels, { dim: "station", method: "nearest" });
   */
  async selPoints(labels: PointLabels, options?: SelPointsOptions): Promise<Dataset> {
    const { selPoints } = await loadReading();
    return new Dataset(await selPoints(this.#data, labels ?? {}, options ?? {}));
  }

  /**
   * Sorts the dataset by the values of one-dimensional variables or coordinates. If several lie
   * along the same dimension, the later ones break ties.
   */
  async sortBy(names: string | readonly string[], options?: SortOptions): Promise<Dataset> {
    const { sortBy } = await loadReading();
    return new Dataset(await sortBy(this.#data, [names].flat(), options ?? {}));
  }

  /**
   * Returns a dataset with these variables added, or replaced if their names exist already. A
   * string is a formula of this dataset's variables, as for `expr`.
   *
   * A variable from another dataset must have the same labels along the dimensions that the two
   * share. That is checked when the variable is first read.
   *
   * @example
   * const both = ds.assign({ rain: other.variable("pr"), speed: "hypot(u, v)" });
   */
  assign(variables: Record<string, VariableLike | string>): Dataset {
    return new Dataset(assigned(this.#data, variables, { isCoord: false }));
  }

  /**
   * Returns a dataset with these coordinates added or replaced. It takes what `assign` takes, and
   * also a plain list of values, which labels the dimension of the same name.
   *
   * @example
   * const named = ds.assignCoords({ site: ["north", "south"] });
   */
  assignCoords(coords: Record<string, CoordinateLike | string>): Dataset {
    return new Dataset(assigned(this.#data, coords, { isCoord: true }));
  }

  /** Returns a dataset with variables or dimensions renamed, as in `{ latitude: "lat" }`. */
  rename(names: Record<string, string>): Dataset {
    return new Dataset(rename(this.#data, new Map(entriesOf(names, "rename"))));
  }

  /**
   * Returns a dataset without these variables or coordinates. It also takes the names in `omitted`,
   * which must be dropped before the dataset can be saved.
   */
  drop(names: string | readonly string[]): Dataset {
    return new Dataset(drop(this.#data, [names].flat()));
  }

  /**
   * Returns a dataset in which each data variable has a new first dimension of length 1. If there
   * is a scalar variable of the same name, it becomes that dimension's coordinate.
   */
  expandDims(name: string): Dataset {
    return new Dataset(expandDims(this.#data, name));
  }

  /**
   * Reads the dataset as a table. There is one row for each combination of positions along the
   * dimensions, and each row has a property for every variable and coordinate.
   *
   * @example
   * for await (const { time, lat, lon, t } of ds.rows()) console.log(time, lat, lon, t);
   */
  async *rows(options?: RowOptions): AsyncGenerator<Row, void> {
    const { rows } = await loadReading();
    yield* rows(this.#data, options ?? {});
  }

  /**
   * Combines several dimensions into a single new one, which comes last. `order: "C"`, the default,
   * orders its elements as xarray does. `order: "chunks"` keeps the elements of each stored chunk
   * together, which is quicker to read and to save.
   *
   * @example
   * const pixels = ds.stack({ px: ["x", "y"] }, { order: "chunks" });
   */
  stack(
    dimensions: Record<string, readonly string[]>,
    options?: { order?: "C" | "chunks" },
  ): Dataset {
    const order = options?.order ?? "C";
    if (order !== "C" && order !== "chunks") {
      refuseSelection(`there is no order ${show(order)}; there are ["C","chunks"]`);
    }
    let data = this.#data;
    for (const [dim, levelNames] of Object.entries(dimensions ?? {})) {
      data = stack(data, dim, { levelNames, order });
    }
    return new Dataset(data);
  }

  /**
   * Splits a stacked dimension back into the dimensions that it was made of. Without `dim`, all
   * stacked dimensions are split. Points that were selected away become NaN, or the fill value in a
   * type that has no NaN.
   */
  unstack(dim?: string): Dataset {
    let data = this.#data;
    for (const name of dim === undefined ? this.#data.stacks.keys() : [dim]) {
      data = unstack(data, name);
    }
    return new Dataset(data);
  }

  /**
   * Returns a dataset whose variables have their dimensions in this order. Dimensions that are not
   * listed go where `"..."` stands, or else last. Without an order, they are all reversed.
   */
  transpose(dims?: readonly string[]): Dataset {
    return new Dataset(transpose(this.#data, dims));
  }

  /** Returns a dataset of only these variables, and the coordinates that apply to them. */
  pick(names: string | readonly string[]): Dataset {
    return new Dataset(pick(this.#data, [names].flat()));
  }

  #reduced(dims: Dims, request: ReduceRequest): Dataset {
    const names = dims === undefined || dims === null ? undefined : ([dims].flat() as string[]);
    return new Dataset(reduceSubject(this.subject, names, request));
  }

  /**
   * Sums each data variable along `dims`, or along all dimensions. NaN is skipped by default. Text
   * and dates have no sum, so such variables are left out of the result.
   */
  sum(dims?: string | readonly string[] | null, options?: WeightedOptions): Dataset {
    return this.#reduced(dims, requestFor("sum", options));
  }

  /**
   * Takes the mean of each data variable along `dims`, or along all dimensions. NaN is skipped by
   * default, and the mean of no values is NaN.
   */
  mean(dims?: string | readonly string[] | null, options?: WeightedOptions): Dataset {
    return this.#reduced(dims, requestFor("mean", options));
  }

  /** Takes the minimum of each data variable along `dims`, or along all dimensions. */
  min(dims?: string | readonly string[] | null, options?: ReduceOptions): Dataset {
    return this.#reduced(dims, requestFor("min", options));
  }

  /** Takes the maximum of each data variable along `dims`, or along all dimensions. */
  max(dims?: string | readonly string[] | null, options?: ReduceOptions): Dataset {
    return this.#reduced(dims, requestFor("max", options));
  }

  /** Takes the standard deviation of each data variable along `dims`, or along all dimensions. */
  std(dims?: string | readonly string[] | null, options?: StdOptions): Dataset {
    return this.#reduced(dims, requestFor("std", options));
  }

  /** Counts each data variable's values that are not NaN along `dims`, or along all dimensions. */
  count(dims?: string | readonly string[] | null, options?: ReduceOptions): Dataset {
    return this.#reduced(dims, requestFor("count", options));
  }

  /**
   * Downsamples each variable by reducing each window of neighbouring elements to one value, by
   * default their mean. `windows` gives the window's length by dimension, as in `{ y: 2, x: 2 }`.
   * Each coordinate becomes the mean of its windows.
   */
  coarsen(windows: Record<string, number>, options?: CoarsenOptions): Dataset {
    return new Dataset(coarsenSubject(this.subject, windows, options));
  }

  /** Converts each data variable to another numeric type. The coordinates stay as they are. */
  astype(dtype: DataTypeLike): Dataset {
    return new Dataset(castSubject(this.subject, dtype));
  }

  /**
   * Divides a dimension into groups, each of which can then be reduced to one value. `key` is the
   * name of a coordinate, or a part of its dates such as `"time.month"`. The parts are `year`,
   * `season`, `month`, `day`, `dayofyear` and `hour`. Only that coordinate is read.
   *
   * @example
   * const climatology = (await ds.groupBy("time.month")).mean();
   */
  async groupBy(key: string, options?: { signal?: AbortSignal }): Promise<Groups<Dataset>> {
    const { groupsByKey } = await import("./computing/groups.js");
    return groupsByKey(this, key, options?.signal);
  }

  /**
   * Divides a time coordinate into consecutive periods, each of which can then be reduced to one
   * value. The period is `"year"`, `"month"`, `"day"`, `"hour"`, or a step such as `"6h"`.
   *
   * @example
   * const daily = (await ds.resample({ time: "day" })).max();
   */
  async resample(
    periods: Record<string, string>,
    options?: { signal?: AbortSignal },
  ): Promise<Groups<Dataset>> {
    const { groupsByPeriod } = await import("./computing/groups.js");
    return groupsByPeriod(this, periods, options?.signal);
  }

  /**
   * Writes the dataset to a store in the form that xarray reads, and returns the group. By default
   * it creates a new group. The options `appendDim`, `region` and `mode` write into an existing
   * one.
   *
   * @example
   * const t = { dtype: "int16", scaleFactor: 0.01, fillValue: -32768 };
   * await ds.save("packed.zarr", { encoding: { t } });
   */
  async save(target: Source, options?: SaveOptions): Promise<ZarrGroup> {
    const given = options ?? {};
    const { save } = await loadCopying();
    const location = await locateTarget(target, given);
    await settleSwap(location, given.signal);
    return new ZarrGroup(await save(this.#data, location, withTempOpened(given)));
  }

  /** Returns a summary of the dimensions, variables and attributes, much like xarray's. */
  toString(): string {
    return summaryOf(this.#data);
  }
}
