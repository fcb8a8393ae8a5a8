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
 * Variables that share named dimensions, with coordinates to select them by, as in xarray. Its
 * methods return new datasets, and only those that return a promise read anything.
 *
 * @example
 * const ds = await zarr.openDataset("weather.zarr");
 * const march = await ds.sel({ time: "2020-03", lat: { start: 50, stop: 45 } });
 */
export class Dataset {
  readonly sizes: Record<string, number>;
  readonly attrs: Attributes;
  /** The data variables. */
  readonly variableNames: string[] = [];
  readonly coordNames: string[] = [];
  /** The arrays that could not be opened as variables, each with the reason. */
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

  /** A data variable or a coordinate. */
  variable(name: string): Variable {
    return new Variable(name, this.#data);
  }

  /** Selects by position. An integer drops its dimension, and leaves its coordinate as a scalar. */
  isel(selectors: Record<string, Selector>): Dataset {
    return new Dataset(isel(this.#data, new Map(Object.entries(selectors ?? {}))));
  }

  /** Selects by the labels of one-dimensional coordinates, which are all that it reads. */
  async sel(labels: Record<string, Labels>, options?: SelOptions): Promise<Dataset> {
    const { sel } = await loadReading();
    return new Dataset(await sel(this.#data, labels ?? {}, options ?? {}));
  }

  /**
   * Selects single points, by a label for each of them in each coordinate. Their dimension takes
   * the place of those of the coordinates.
   *
   * @example
   * const labels = { lat: [48.1, 40.7], lon: [11.6, -74] };
   * const stations = await ds.selPoints(labels, { dim: "station", method: "nearest" });
   */
  async selPoints(labels: PointLabels, options?: SelPointsOptions): Promise<Dataset> {
    const { selPoints } = await loadReading();
    return new Dataset(await selPoints(this.#data, labels ?? {}, options ?? {}));
  }

  /** Sorts by one-dimensional variables. Later ones settle the ties of earlier ones. */
  async sortBy(names: string | readonly string[], options?: SortOptions): Promise<Dataset> {
    const { sortBy } = await loadReading();
    return new Dataset(await sortBy(this.#data, [names].flat(), options ?? {}));
  }

  /**
   * Adds variables, or replaces those of their names. One from another dataset must have this one's
   * labels, which are compared when it is first read. Text is a formula of this one's variables.
   *
   * @example
   * const both = ds.assign({ rain: other.variable("pr"), speed: "hypot(u, v)" });
   */
  assign(variables: Record<string, VariableLike | string>): Dataset {
    return new Dataset(assigned(this.#data, variables, { isCoord: false }));
  }

  /**
   * As `assign`, for coordinates.
   *
   * @example
   * const named = ds.assignCoords({ site: ["north", "south"] });
   */
  assignCoords(coords: Record<string, CoordinateLike | string>): Dataset {
    return new Dataset(assigned(this.#data, coords, { isCoord: true }));
  }

  /** Gives variables and dimensions new names, as in `{ latitude: "lat" }`. */
  rename(names: Record<string, string>): Dataset {
    return new Dataset(rename(this.#data, new Map(entriesOf(names, "rename"))));
  }

  /** Without these variables or coordinates. A name may also be one of `omitted`. */
  drop(names: string | readonly string[]): Dataset {
    return new Dataset(drop(this.#data, [names].flat()));
  }

  /** Gives each data variable a first dimension of length 1. A scalar of that name labels it. */
  expandDims(name: string): Dataset {
    return new Dataset(expandDims(this.#data, name));
  }

  /**
   * The dataset as a table, with a row for each combination of its dimensions.
   *
   * @example
   * for await (const { time, lat, lon, t } of ds.rows()) console.log(time, lat, lon, t);
   */
  async *rows(options?: RowOptions): AsyncGenerator<Row, void> {
    const { rows } = await loadReading();
    yield* rows(this.#data, options ?? {});
  }

  /**
   * Makes one dimension, the last, of several. `order: "C"` is xarray's, and `"chunks"` keeps the
   * elements of each chunk together.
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
   * Undoes `stack`, for one dimension or all. Points that are not there become NaN, or else the
   * fill value.
   */
  unstack(dim?: string): Dataset {
    let data = this.#data;
    for (const name of dim === undefined ? this.#data.stacks.keys() : [dim]) {
      data = unstack(data, name);
    }
    return new Dataset(data);
  }

  /**
   * Dimensions that are not named go where `"..."` stands, or else last. Without an order, all are
   * reversed.
   */
  transpose(dims?: readonly string[]): Dataset {
    return new Dataset(transpose(this.#data, dims));
  }

  /** These variables, and the coordinates that apply to them. */
  pick(names: string | readonly string[]): Dataset {
    return new Dataset(pick(this.#data, [names].flat()));
  }

  #reduced(dims: Dims, request: ReduceRequest): Dataset {
    const names = dims === undefined || dims === null ? undefined : ([dims].flat() as string[]);
    return new Dataset(reduceSubject(this.subject, names, request));
  }

  /** Each data variable's sum along some dimensions, or all. Text and dates are dropped. */
  sum(dims?: string | readonly string[] | null, options?: WeightedOptions): Dataset {
    return this.#reduced(dims, requestFor("sum", options));
  }

  /** The mean. It is NaN where there are no values. */
  mean(dims?: string | readonly string[] | null, options?: WeightedOptions): Dataset {
    return this.#reduced(dims, requestFor("mean", options));
  }

  /** The least value. */
  min(dims?: string | readonly string[] | null, options?: ReduceOptions): Dataset {
    return this.#reduced(dims, requestFor("min", options));
  }

  /** The greatest value. */
  max(dims?: string | readonly string[] | null, options?: ReduceOptions): Dataset {
    return this.#reduced(dims, requestFor("max", options));
  }

  /** The standard deviation. */
  std(dims?: string | readonly string[] | null, options?: StdOptions): Dataset {
    return this.#reduced(dims, requestFor("std", options));
  }

  /** How many values are not NaN. */
  count(dims?: string | readonly string[] | null, options?: ReduceOptions): Dataset {
    return this.#reduced(dims, requestFor("count", options));
  }

  /** As a variable's `coarsen`, for each. Coordinates become the means of their windows. */
  coarsen(windows: Record<string, number>, options?: CoarsenOptions): Dataset {
    return new Dataset(coarsenSubject(this.subject, windows, options));
  }

  /** As a variable's `astype`, for each data variable. */
  astype(dtype: DataTypeLike): Dataset {
    return new Dataset(castSubject(this.subject, dtype));
  }

  /**
   * Sorts a dimension into groups, by the values of a coordinate, or by the `year`, `season`,
   * `month`, `day`, `dayofyear` or `hour` of its times. It reads only that coordinate.
   *
   * @example
   * const climatology = (await ds.groupBy("time.month")).mean();
   */
  async groupBy(key: string, options?: { signal?: AbortSignal }): Promise<Groups<Dataset>> {
    const { groupsBy } = await import("./computing/groups.js");
    return groupsBy(this, key, options?.signal);
  }

  /**
   * Sorts times into periods: `"year"`, `"month"`, `"day"`, `"hour"`, or a step such as `"6h"`.
   *
   * @example
   * const daily = (await ds.resample({ time: "day" })).max();
   */
  async resample(
    periods: Record<string, string>,
    options?: { signal?: AbortSignal },
  ): Promise<Groups<Dataset>> {
    const { periodsOf } = await import("./computing/groups.js");
    return periodsOf(this, periods, options?.signal);
  }

  /**
   * Writes it as xarray would, and returns the group.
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

  /** Its dimensions, variables and attributes, much as xarray prints them. */
  toString(): string {
    return summaryOf(this.#data);
  }
}
