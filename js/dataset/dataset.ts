import { refuse, type Selector } from "../array/selection.js";
import { show } from "../base/errors.js";
import type { ZarrGroup } from "../hierarchy/group.js";
import type { Attributes } from "../hierarchy/node.js";
import { loadDeferred } from "../load-deferred.js";
import type { Source } from "../stores/source.js";
import { transposed } from "../view/expression.js";
import { selected } from "../view/select.js";
import { type Contents, dimsOf, lookUp, mapColumns, sizesOf } from "./column.js";
import type { Labels, SelOptions } from "./labels.js";
import type { SaveOptions } from "./save.js";
import { stack, unstack } from "./stacking.js";
import { Variable } from "./variable.js";

/** Without the stacks whose dimension has gone. */
function pruned(contents: Contents): Contents {
  const sizes = sizesOf(contents.columns);
  return { ...contents, stacks: new Map([...contents.stacks].filter(([dim]) => sizes.has(dim))) };
}

/** @internal */
export function isel(contents: Contents, selectors: Record<string, Selector>): Contents {
  const [given, sizes, stacks] = [
    new Map(Object.entries(selectors ?? {})),
    sizesOf(contents.columns),
    new Map(contents.stacks),
  ];
  for (const [dim, selector] of given) {
    lookUp(sizes, dim, "dimension");
    const { rank = 1, shape = [0] } = Object(selector);
    if (selector === "..." || rank * shape.length !== 1)
      refuse(`the selector of ${show(dim)} must take one axis`);
    if (stacks.has(dim)) stacks.set(dim, { levels: lookUp(stacks, dim, "stack").levels });
  }
  const columns = mapColumns(contents.columns, [...given.keys()], ({ expression }, own) =>
    selected(
      expression,
      own.map((dim) => given.get(dim)),
    ),
  );
  return pruned({ ...contents, columns, stacks });
}

/**
 * Variables that share named dimensions, with coordinates to select them by, as in xarray. Its methods
 * return new datasets, and only `sel` and `save` read anything.
 *
 * @example
 * const ds = await zarr.openDataset("weather.zarr");
 * const march = await ds.sel({ time: "2020-03", lat: { start: 50, stop: 45 } });
 */
export class Dataset {
  /** For logs, since the bundle is minified. @internal */
  static readonly name: string = "Dataset";
  readonly sizes: Record<string, number>;
  readonly attrs: Attributes;
  /** The data variables. */
  readonly variableNames: string[];
  readonly coordNames: string[];
  readonly #contents: Contents;

  /** @internal */
  constructor(contents: Contents) {
    const names = (coords: boolean): string[] =>
      [...contents.columns].flatMap(([name, { isCoord }]) => (isCoord === coords ? name : []));
    this.#contents = contents;
    [this.sizes, this.attrs] = [Object.fromEntries(sizesOf(contents.columns)), contents.attrs];
    [this.variableNames, this.coordNames] = [names(false), names(true)];
  }

  /** A data variable or a coordinate. */
  variable(name: string): Variable {
    return new Variable(name, lookUp(this.#contents.columns, name, "variable"));
  }

  /** Selects by position. An integer drops its dimension, and leaves its coordinate as a scalar. */
  isel(selectors: Record<string, Selector>): Dataset {
    return new Dataset(isel(this.#contents, selectors));
  }

  /** Selects by the labels of one-dimensional coordinates, which are all that it reads. */
  async sel(labels: Record<string, Labels>, options?: SelOptions): Promise<Dataset> {
    return new Dataset(
      await (await loadDeferred()).sel(this.#contents, labels ?? {}, options ?? {}),
    );
  }

  /**
   * Makes one dimension, the last, of several. `order: "C"` is xarray's, and `"chunks"` keeps the elements of
   * each chunk together.
   *
   * @example
   * const pixels = ds.stack({ px: ["x", "y"] }, { order: "chunks" });
   */
  stack(
    dimensions: Record<string, readonly string[]>,
    options?: { order?: "C" | "chunks" },
  ): Dataset {
    const byChunk = lookUp(
      new Map([
        ["C", false],
        ["chunks", true],
      ]),
      options?.order ?? "C",
      "order",
    );
    return new Dataset(
      Object.entries(dimensions ?? {}).reduce(
        (all, [dim, levels]) => stack(all, dim, levels, byChunk),
        this.#contents,
      ),
    );
  }

  /** Undoes `stack`, for one dimension or all. Points that are not there become NaN, or else the fill value. */
  unstack(dim?: string): Dataset {
    return new Dataset(
      (dim === undefined ? [...this.#contents.stacks.keys()] : [dim]).reduce(
        unstack,
        this.#contents,
      ),
    );
  }

  /** Dimensions that are not named go where `"..."` stands, or else last. Without an order, all are reversed. */
  transpose(dims?: readonly string[]): Dataset {
    const [{ columns }, order] = [this.#contents, [dims ?? [], "..."].flat()];
    for (const dim of order) if (dim !== "...") lookUp(sizesOf(columns), dim, "dimension");
    const place = (dim: string): number => order.indexOf(order.includes(dim) ? dim : "...");
    const turned = mapColumns(columns, Object.keys(this.sizes), ({ expression }, own) =>
      transposed(expression, dims && [...own.keys()].sort((a, b) => place(own[a]) - place(own[b]))),
    );
    return new Dataset({ ...this.#contents, columns: turned });
  }

  /** These variables, and the coordinates that apply to them. */
  pick(names: string | readonly string[]): Dataset {
    const [{ columns }, wanted] = [this.#contents, [names].flat()];
    const dims = wanted.flatMap((name) => dimsOf(lookUp(columns, name, "variable")));
    const kept = [...columns].filter(
      ([name, column]) =>
        wanted.includes(name) ||
        (column.isCoord && dimsOf(column).every((dim) => dims.includes(dim))),
    );
    return new Dataset(pruned({ ...this.#contents, columns: new Map(kept) }));
  }

  /**
   * Writes it as xarray would, and returns the group.
   *
   * @example
   * await ds.save("packed.zarr", { encoding: { t: { dtype: "int16", scaleFactor: 0.01, fillValue: -32768 } } });
   */
  async save(target: Source, options?: SaveOptions): Promise<ZarrGroup> {
    return (await loadDeferred()).save(this.#contents, target, options ?? {});
  }

  toString(): string {
    const { columns, stacks } = this.#contents;
    const width = [...columns.keys()].reduce((most, name) => Math.max(most, name.length), 0);
    const line = (name: string): string => {
      const { dims, dtype, attrs, encoding } = this.variable(name);
      const note = stacks.has(name)
        ? `stacks ${[...lookUp(stacks, name, "stack").levels.keys()].join(", ")}`
        : (attrs.units ?? (encoding.units && "time"));
      return `${name.padEnd(width)}  (${dims.join(", ")}) ${dtype.name}${note ? ` [${note}]` : ""}`;
    };
    const section = (title: string, lines: string[]): string =>
      lines.length > 0 ? [`\n${title}:`, ...lines].join("\n  ") : "";
    const pairs = (record: object): string[] =>
      Object.entries(record).map(([name, value]) => `${name}: ${show(value)}`);
    const sections = [
      section("Coordinates", this.coordNames.map(line)),
      section("Variables", this.variableNames.map(line)),
    ];
    return `Dataset (${pairs(this.sizes).join(", ")})${sections.join("")}${section("Attributes", pairs(this.attrs))}`;
  }
}
