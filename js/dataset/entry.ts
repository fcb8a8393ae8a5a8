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
import { show, ZarrError } from "../errors.js";
import type { Attributes, OpenOptions } from "../hierarchy/node.js";
import { loadDeferred } from "../load-deferred.js";
import type { Source } from "../stores/source.js";
import { newAxis } from "../view/expression.js";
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
const BY_LETTER: Record<string, string> = { i: "int", u: "uint", f: "float", c: "complex" };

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
  const name = given
    .replace(/^[<>|=]?([iufc])(\d+)$/, (_, letter, size) => BY_LETTER[letter] + 8 * size)
    .replace(/.*(M8|datetime64).*/, "float64");
  const [, kind, bits] = /^(u?int|float|complex|bool)(\d*)/.exec(name) ?? [];
  return { name, kind: kind ?? "string", size: kind ? Number(bits || 8) / 8 : null } as DataType;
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
export function dataset({ variables, coords, attrs }: DatasetInit = {}): Dataset {
  const [columns, sizes] = [new Map<string, Column>(), new Map<string, number>()];
  for (const [name, given] of [...Object.entries(coords ?? {}), ...Object.entries(variables ?? {})]) {
    const isCoord = Object.hasOwn(coords ?? {}, name);
    const init = (isList(given) ? { data: given } : (given ?? {})) as VariableInit;
    const { dims = isCoord ? [name] : undefined, data, dtype = typeOf(data) } = init;
    const lazy = (data as Variable)?.column ?? (data as ZarrView)?.view?.();
    const count =
      lazy || data === undefined || outline(dtype).kind === "complex"
        ? undefined
        : isList(data) || data instanceof StructArray
          ? data.length
          : 1;
    const known = Array.isArray(dims) ? dims.map((dim) => sizes.get(dim)) : [];
    const shape =
      init.shape ??
      lazy?.expression.axes.map(({ length }) => length) ??
      known.map((length, at) => length ?? (count as number) / product(known.with(at, 1) as number[]));
    if (
      columns.has(name) ||
      !Array.isArray(dims) ||
      dims.length !== shape.length ||
      !shape.every((length, at) => Number.isInteger(length) && length >= 0 && typeof dims[at] === "string") ||
      (count ?? product(shape)) !== product(shape)
    )
      throw new ZarrError(
        "INVALID_VALUE",
        `${show(name)} needs a name of its own, dims, and a shape that fits them and its ${count ?? ""} values; it has ${show(dims)} and ${show(shape)}`,
      );
    const axes = shape.map((length, at) => newAxis(length, lazy?.expression.axes[at]?.chunk ?? length, dims[at]));
    for (const [at, dim] of dims.entries()) sizes.set(dim, shape[at]);
    const isTime = !lazy && /M8|datetime/.test(`${(dtype as DataType).name ?? dtype}`) && !Array.isArray(dtype);
    columns.set(name, {
      expression: lazy ? onAxes(lazy.expression, axes) : later(axes, (code) => code.inMemory(name, axes, data, dtype)),
      dtype: lazy?.dtype ?? outline(isTime ? "float64" : dtype),
      attrs: { ...lazy?.attrs, ...init.attrs },
      encoding: lazy?.encoding ?? (isTime ? { units: "milliseconds since 1970-01-01" } : {}),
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
