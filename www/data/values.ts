// The values that the page shows: selected and reduced by position, and read both as numbers to
// draw and as exact text.
import * as zarr from "zarr-wasm";
import { elementTexts, fieldTexts } from "../../js/format/elements.js";
import {
  type Column,
  columnOf,
  kindOf,
  readExactly,
  toNumbers,
  unpackedFormatOf,
} from "../../js/format/values.js";
import { type Interval, unravel } from "../numbers.js";
import { DATE_SCALE, NUMBER_SCALE, type ScaleText } from "../text/scales.js";

export type { Column };

type Floats = Float32Array | Float64Array;
/** 64-bit integers are drawn as floats. All others stay as they were read. */
export type Numbers = zarr.NumberArray;
export type ComplexPart = "magnitude" | "real" | "imaginary";

export const REDUCTIONS = ["mean", "max", "min"] as const;
/** What may take the place of a position on an axis. */
export type Reduction = (typeof REDUCTIONS)[number];
export type Statistic = Reduction | "std" | "count";

/** Some positions along an axis. With a `reduction`, they become one value. */
export interface Stretch extends Interval {
  step?: number;
  reduction?: Reduction;
}

/** A position drops its axis, as a stretch with a reduction does. */
export type AxisChoice = number | Stretch;

/** Elements that have been read, flat in C order. */
export interface Elements extends Column {
  /** A missing value is NaN. It is empty for elements that are no numbers. */
  numbers: Numbers;
}

export type ReadOptions = Pick<zarr.GetOptions, "signal" | "onProgress">;

/** What is known of some values that their variable does not say. */
interface Reading {
  complexPart?: ComplexPart;
  /** Set if they were packed. The least and the greatest of such values still are. */
  formatUnpacked?(value: number): string;
}

const NAME = "values";
/** What one computation may hold. Several run at once. */
const MAX_MEM = "128MB";

function partsOfComplex(parts: Floats, part: ComplexPart): Floats {
  const result = parts.slice(0, parts.length / 2);
  if (part === "magnitude") {
    return result.map((_, index) => Math.hypot(parts[2 * index], parts[2 * index + 1]));
  }
  const offset = part === "real" ? 0 : 1;
  return result.map((_, index) => parts[2 * index + offset]);
}

/** A variable, an array or a view, whose axes are known only by their order. It is lazy. */
export class Values {
  readonly #dataset: zarr.Dataset;
  readonly #variable: zarr.Variable;
  readonly #reading: Reading;

  constructor(data: zarr.Variable | zarr.ZarrArray | zarr.ZarrView, reading: Reading = {}) {
    // The axes get names of our own, since theirs may be missing or repeated.
    const dims = data.shape.map((_, axis) => `axis ${axis}`);
    this.#dataset = zarr.dataset({ variables: { [NAME]: { dims, data } } });
    this.#variable = this.#dataset.variable(NAME);
    this.#reading = { formatUnpacked: unpackedFormatOf(this.#variable), ...reading };
  }

  get shape(): number[] {
    return this.#variable.shape;
  }

  get chunks(): number[] {
    return this.#variable.chunks;
  }

  get dtype(): zarr.DataType {
    return this.#variable.dtype;
  }

  /** Whether they are dates of any calendar, or NumPy's durations. */
  get holdsTimes(): boolean {
    const { attrs, encoding } = this.#variable;
    return kindOf(this.dtype) === "time" || / since /.test(String(encoding.units ?? attrs.units));
  }

  /** If they are dates, what the numbers count that stand for them. */
  get dateUnit(): string | undefined {
    const { attrs, encoding } = this.#variable;
    if (encoding.units !== undefined) return "milliseconds since 1970";
    return / since /.test(String(attrs.units)) ? String(attrs.units) : undefined;
  }

  /** How to label a scale of these values. Dates of a model's calendar are labelled by number. */
  get scaleText(): ScaleText {
    if (this.#variable.encoding.units !== undefined) return DATE_SCALE;
    return { ...NUMBER_SCALE, unit: this.dateUnit };
  }

  /** One real number of each complex one. */
  part(complexPart: ComplexPart): Values {
    return new Values(this.#variable, { complexPart });
  }

  /** One field of records. Of a field that is itself an array, `item` picks one in C order. */
  field({ name, shape }: zarr.Field, item: number): Values {
    const whole = this.shape.map((end) => ({ start: 0, end }));
    return new Values(this.#variable.field(name)).select([...whole, ...unravel(item, shape)]);
  }

  /** Takes a choice for each axis. Axes with the same reduction are reduced together. */
  select(choices: AxisChoice[]): Values {
    const { dims } = this.#variable;
    const selectors: Record<string, zarr.Selector> = {};
    const dimsByReduction = new Map<Reduction, string[]>();
    for (const [axis, choice] of choices.entries()) {
      const dim = dims[axis];
      if (typeof choice === "number") {
        selectors[dim] = choice;
        continue;
      }
      const { start, end, step, reduction } = choice;
      selectors[dim] = zarr.slice(start, end, step);
      if (!reduction) continue;
      dimsByReduction.set(reduction, [...(dimsByReduction.get(reduction) ?? []), dim]);
    }
    let variable = this.#dataset.isel(selectors).variable(NAME);
    for (const [reduction, reduced] of dimsByReduction) variable = variable[reduction](reduced);
    return new Values(variable, dimsByReduction.has("mean") ? {} : this.#reading);
  }

  /** A statistic over some axes, or all. Missing values are left out. */
  reduce(statistic: Statistic, axes?: number[]): Values {
    const picksOne = statistic === "min" || statistic === "max";
    const reduced = this.#variable[statistic](axes) as zarr.Variable;
    return new Values(reduced, picksOne ? this.#reading : {});
  }

  /** A scalar gets an axis, so that it is read as a list like any other. */
  get #listed(): zarr.Variable {
    if (this.shape.length > 0) return this.#variable;
    return this.#dataset.expandDims("axis 0").variable(NAME);
  }

  async read(options: ReadOptions): Promise<Elements> {
    const values = await readExactly(this.#listed, { ...options, maxMem: MAX_MEM });
    const { complexPart, formatUnpacked } = this.#reading;
    if (complexPart) {
      const numbers = partsOfComplex(values.data as Floats, complexPart);
      const textAt = await elementTexts(numbers, { name: "float64", kind: "float", size: 8 });
      return { numbers, textAt, kind: "number" };
    }
    const column = await columnOf(values, { formatUnpacked });
    const numbers = column.kind === "text" ? new Float64Array() : toNumbers(values);
    return { ...column, numbers };
  }

  /** A column for each field of records, and a single one for any other type. */
  async readColumns(options: ReadOptions): Promise<Column[]> {
    const { fields } = this.dtype;
    if (!fields) return [await this.read(options)];
    const { data } = await this.#listed.get(null, options);
    const fieldColumn = async (field: zarr.Field): Promise<Column> => ({
      textAt: await fieldTexts(data as zarr.StructArray, field),
      kind: kindOf(field.dtype),
    });
    return Promise.all(fields.map(fieldColumn));
  }
}
