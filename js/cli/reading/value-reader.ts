// Reads boxes of a variable or an array exactly.
import {
  type Dataset,
  dataset,
  openDataset,
  slice,
  type Variable,
  type ZarrArray,
} from "../../api/index.js";
import { markedDurationUnit } from "../../format/durations.js";
import { product } from "../../format/shapes.js";
import { type ExactValues, kindOf, readExactly } from "../../format/values.js";
import type { CommandOption } from "../command.js";
import type { Box } from "./boxes.js";
import { nameOf } from "./members.js";

/** The options of the commands that read values. */
export const READ_OPTIONS: Record<string, CommandOption> = {
  raw: { help: "Take the numbers as they are stored, without masks, scales or dates" },
  quiet: { help: "Show no progress" },
};

/** What the values of one box may take in memory. */
export const BOX_BYTES = 64e6;
/** A command that reads shows its progress only once it has taken this long. */
export const PROGRESS_DELAY_MS = 2000;

const NAME = "values";
/** What a string, a date's text or a bigint is taken to need as a JavaScript value. */
const OBJECT_BYTES = 200;
/** So many strings are read at once even where a chunk holds fewer. */
const LEAST_STRINGS_AT_ONCE = 1024;
/** The attributes by which plain numbers would be shown as dates or durations. */
const WITHOUT_TIME_ATTRIBUTES = { units: undefined, dtype: undefined };

/** Whether CF's masks, scales and units of time can apply to the array, as they do to numbers. */
export function isDecodable({ dtype }: ZarrArray): boolean {
  return ["int", "uint", "float"].includes(dtype.kind);
}

/** Values whose axes are known only by their order, since names may be missing or repeated. */
export class ValueReader {
  readonly variable: Variable;
  readonly #dataset: Dataset;

  /** With `isRaw`, which is the default for an array, no number is read as a date or a duration. */
  constructor(data: Variable | ZarrArray, { isRaw = "kind" in data } = {}) {
    const dims = data.shape.map((_, axis) => `axis ${axis}`);
    const attrs = isRaw ? WITHOUT_TIME_ATTRIBUTES : {};
    this.#dataset = dataset({ variables: { [NAME]: { dims, data, attrs } } });
    this.variable = this.#dataset.variable(NAME);
  }

  /** Reads an array's values as xarray decodes them. */
  static async decoding(array: ZarrArray): Promise<ValueReader> {
    if (!isDecodable(array)) return new ValueReader(array);
    // Under its own name, it is recognized as the bounds of times, which have no units themselves.
    const name = nameOf(array);
    const alone = await openDataset(array, { name });
    return new ValueReader(alone.variable(name));
  }

  /** Whether the values are dates, in any calendar. */
  get holdsDates(): boolean {
    const { dtype, attrs, encoding } = this.variable;
    return dtype.kind === "datetime" || / since /.test(String(encoding.units ?? attrs.units));
  }

  /** How many elements may be read at once, if they are to take about this many bytes. */
  elementsWithin(bytes: number): number {
    const { dtype, encoding, chunks } = this.variable;
    const isMasked = (encoding._FillValue ?? encoding.missing_value) !== undefined;
    const isPacked = (encoding.scale_factor ?? encoding.add_offset) !== undefined;
    const mayBeBigints = isMasked && !isPacked && dtype.size === 8 && this.#mayBeIntegers;
    const areObjects = this.holdsDates || mayBeBigints || kindOf(dtype) === "text";
    const count = bytes / ((dtype.size ?? 0) + (areObjects ? OBJECT_BYTES : 0));
    // Nothing says how long such strings are, but one chunk of them has to fit anyway.
    const isUnbounded = dtype.size === null;
    return isUnbounded ? Math.min(count, Math.max(product(chunks), LEAST_STRINGS_AT_ONCE)) : count;
  }

  /** Only floats can have NaN as their mask, so any other may be that of stored integers. */
  get #mayBeIntegers(): boolean {
    return !Number.isNaN(this.variable.encoding._FillValue);
  }

  /** The values in a box. */
  async read({ offset, shape }: Box): Promise<ExactValues> {
    const selectors = this.variable.dims.map((dim, axis) => [
      dim,
      slice(offset[axis], offset[axis] + shape[axis]),
    ]);
    const part = this.#dataset.isel(Object.fromEntries(selectors)).variable(NAME);
    return { ...(await readExactly(part)), durationUnit: markedDurationUnit(this.variable) };
  }
}

/** ISO text as it is, for where the viewer would shorten it. */
export function isoDate(text: string): string {
  return text;
}

/** The same date with a time of day, and without zeros at the end of its fraction of a second. */
export function withTimeOfDay(date: string): string {
  if (date === "NaT") return date;
  return date.includes("T") ? date.replace(/(\.\d*[1-9])0+$|\.0+$/, "$1") : `${date}T00:00:00`;
}
