// The functions that make datasets.
import type { ZarrArray } from "../array/array.js";
import {
  type Data,
  type DataType,
  type DataTypeLike,
  isList,
  product,
  type Scalar,
  typedArrayName,
} from "../array/dtype.js";
import { StructArray } from "../array/struct-array.js";
import { show, ZarrError } from "../base/errors.js";
import type { Attributes, OpenOptions } from "../hierarchy/node.js";
import { loadDeferred } from "../load-deferred.js";
import type { Source } from "../stores/source.js";
import { newAxis, shapeOf } from "../view/expression.js";
import type { ZarrView } from "../view/view.js";
import { type Column, later } from "./column.js";
import { Dataset } from "./dataset.js";
import { onAxes } from "./stacking.js";
import type { Variable } from "./variable.js";

type Values = Data | readonly (Scalar | Date | object)[];

export interface VariableInit {
  dims: readonly string[];
  /** Flat in C order, and not copied; or something lazy. Without it, a `dtype` lays out a variable of fill values. */
  data?: Values | Scalar | Date | ZarrArray | ZarrView | Variable;
  /** Needed where the other variables and the length of `data` do not settle it. */
  shape?: readonly number[];
  /** The default follows `data`. */
  dtype?: DataTypeLike;
  attrs?: Attributes;
}

export interface DatasetInit {
  variables?: Record<string, VariableInit>;
  /** Bare values are a coordinate along the dimension of its own name. */
  coords?: Record<string, VariableInit | Values>;
  attrs?: Attributes;
}

const BY_VALUE: Record<string, string> = { string: "string", boolean: "bool", bigint: "int64" };
const BY_LETTER: Record<string, string> = {
  i: "int",
  u: "uint",
  f: "float",
  c: "complex",
  b: "bool",
  m: "int",
};

function typeOf(data: unknown): DataTypeLike {
  if (data instanceof StructArray) return data.dtype;
  const [first] = isList(data) ? (data as unknown[]) : [data];
  const typed = typedArrayName(data)
    ?.replace(/Big|Clamped|Array/g, "")
    .toLowerCase();
  return typed ?? (first instanceof Date ? "<M8[ms]" : (BY_VALUE[typeof first] ?? "float64"));
}

/** As much of a data type as can be told without the core, which checks it on the first read. */
function outline(given: DataTypeLike): DataType {
  if (typeof given !== "string")
    return ("kind" in given ? given : { name: "struct", kind: "struct", size: null }) as DataType;
  const name = given.replace(/^[<>|=]?([iufcbm])(\d+).*/, (_, letter, size) =>
    `${BY_LETTER[letter]}${8 * size}`.replace(/l8$/, "l"),
  );
  const [, kind, bits] = /^(u?int|float|complex|bool)(\d*)/.exec(name) ?? [];
  return { name, kind: kind ?? "string", size: kind ? Number(bits || 8) / 8 : null } as DataType;
}

/** NaN without data. Complex numbers may come as real and imaginary parts in turn. */
function countOf(data: unknown, dtype: DataTypeLike): number {
  if (!isList(data) && !(data instanceof StructArray)) return data === undefined ? Number.NaN : 1;
  return (
    data.length / (outline(dtype).kind === "complex" && !isList((data as unknown[])[0]) ? 2 : 1)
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
  const { variables, coords, attrs } = init ?? {};
  const [columns, sizes] = [new Map<string, Column>(), new Map<string, number>()];
  for (const [name, given] of [
    ...Object.entries(coords ?? {}),
    ...Object.entries(variables ?? {}),
  ]) {
    const isCoord = Object.hasOwn(coords ?? {}, name);
    const own = (isList(given) ? { data: given } : (given ?? {})) as VariableInit;
    const { dims = isCoord ? [name] : undefined, data } = own;
    const [dtype, lazy] = [
      own.dtype ?? typeOf(data),
      (data as Variable)?.column ?? (data as ZarrView)?.view?.(),
    ];
    const count = lazy ? product(shapeOf(lazy.expression)) : countOf(data, dtype);
    const known = Array.isArray(dims) ? dims.map((dim) => sizes.get(dim)) : [];
    const settled = known.map(
      (length, at) => length ?? count / product(known.with(at, 1) as number[]),
    );
    const shape = own.shape ?? (lazy ? shapeOf(lazy.expression) : settled);
    const fits =
      Array.isArray(dims) &&
      dims.length === shape.length &&
      shape.every(
        (length, at) => Number.isInteger(length) && length >= 0 && typeof dims[at] === "string",
      ) &&
      (data === undefined || count === product(shape));
    if (columns.has(name) || !fits) {
      const has = `${show(dims)}, ${show(shape)} and ${count || 0} values`;
      throw new ZarrError(
        "INVALID_VALUE",
        `${show(name)} needs a name of its own, and dims, shape and data that agree; it has ${has}`,
      );
    }
    const axes = shape.map((length, at) =>
      newAxis(length, lazy?.expression.axes[at]?.chunk ?? length, dims[at]),
    );
    for (const [at, dim] of dims.entries()) sizes.set(dim, shape[at]);
    const isTime = /M8|datetime/.test(
      `${((lazy?.dtype ?? dtype) as DataType).name ?? (Array.isArray(dtype) || dtype)}`,
    );
    columns.set(name, {
      expression: lazy
        ? onAxes(lazy.expression, axes)
        : later(axes, (code) => code.inMemory(name, axes, data, dtype)),
      dtype: isTime ? outline("float64") : (lazy?.dtype ?? outline(dtype)),
      attrs: { ...lazy?.attrs, ...own.attrs },
      encoding: { ...(isTime && { units: "milliseconds since 1970-01-01" }), ...lazy?.encoding },
      isCoord: isCoord || `${dims}` === name,
      isComputed: !lazy || lazy.isComputed,
    });
  }
  return new Dataset({ columns, stacks: new Map(), attrs: { ...attrs } });
}

export interface OpenDatasetOptions extends OpenOptions {
  /** False gives the values as they are stored, with the CF attributes in `attrs`, and stacks as index lists. */
  decode?: boolean;
}

/**
 * Opens a group as xarray does. Only metadata is read.
 *
 * @example
 * console.log(String(await zarr.openDataset("https://example.org/weather.zarr")));
 */
export async function openDataset(source: Source, options?: OpenDatasetOptions): Promise<Dataset> {
  return new Dataset(await (await loadDeferred()).openContents(source, options ?? {}));
}
