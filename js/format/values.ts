// A variable's decoded values as exact text, also where `get` rounds them.
import type { Data, DataType, GetOptions, NumberArray, Variable } from "zarr-wasm";
import { type DateFormat, elementTexts, NOT_A_TIME, shortenDate, type TextAt } from "./elements.js";
import { unpackedFormat } from "./numbers.js";

/** One column of a table. */
export interface Column {
  textAt: TextAt;
  kind: "number" | "time" | "text";
}

/** Elements that have been read, flat in C order. */
export interface ExactValues {
  /** What `get` gives, in which times and masked 64-bit integers are rounded to floats. */
  data: Data;
  dtype: DataType;
  /** Whether the least 64-bit integer stands for NumPy's NaT. */
  hasNaT: boolean;
  /** If they are dates, their ISO text. */
  dates?: string[];
  /** If they are 64-bit integers with a mask, their values, with null for those that it hides. */
  integers?: (bigint | null)[];
  /** If they are numbers that stand for durations, NumPy's name for their unit, such as `h`. */
  durationUnit?: string;
}

/** How `columnOf` writes values. */
export interface ColumnStyle {
  /** The default is `shortenDate`. */
  formatDate?: DateFormat;
  /** For float64 values, in place of the shortest text that reads back as them. */
  formatUnpacked?(value: number): string;
}

/** Which kind of column the elements of a type make. */
export function kindOf({ kind }: DataType): Column["kind"] {
  if (kind === "datetime" || kind === "timedelta") return "time";
  return ["string", "bytes", "struct"].includes(kind) ? "text" : "number";
}

/** Writes a variable's values with the decimals of its packing. Undefined if it has none. */
export function unpackedFormatOf({ encoding }: Variable): ColumnStyle["formatUnpacked"] {
  const { scale_factor: scale, add_offset: offset } = encoding;
  if ((scale ?? offset) === undefined) return undefined;
  return unpackedFormat(Number(scale ?? 1), Number(offset ?? 0));
}

/** xarray stores a duration as a 64-bit integer, and says so in an attribute. */
function holdsMarkedDurations({ dtype, attrs }: Variable): boolean {
  return dtype.name === "int64" && /^timedelta/.test(String(attrs.dtype));
}

/** Reads all of a variable. */
export async function readExactly(
  variable: Variable,
  options: Pick<GetOptions, "signal" | "onProgress" | "maxMem"> = {},
): Promise<ExactValues> {
  const { dtype } = variable;
  const { data } = await variable.get(["..."], options);
  const kind = kindOf(dtype);
  const values = { data, dtype, hasNaT: kind === "time" || holdsMarkedDurations(variable) };
  if (kind === "text" || dtype.kind === "complex") return values;
  const dates = await variable.dates(options);
  return dates ? { ...values, dates } : { ...values, integers: await variable.integers(options) };
}

/** Whether an element is NaN or NaT, which is also what a mask makes of it. */
export function isMissing({ data, dtype, hasNaT, dates }: ExactValues, index: number): boolean {
  if (dates) return dates[index] === "NaT";
  if (hasNaT) return (data as BigInt64Array)[index] === NOT_A_TIME;
  return dtype.kind === "float" && Number.isNaN((data as Float64Array)[index]);
}

/** Numbers or times as JavaScript numbers: 64-bit integers become floats, and NaT becomes NaN. */
export function toNumbers({ data, hasNaT }: ExactValues): NumberArray {
  if (!(data instanceof BigInt64Array || data instanceof BigUint64Array))
    return data as NumberArray;
  const floats = new Float64Array(data.length);
  for (let index = 0; index < data.length; index++) {
    floats[index] = hasNaT && data[index] === NOT_A_TIME ? Number.NaN : Number(data[index]);
  }
  return floats;
}

/** The text of each of the values. */
export async function columnOf(values: ExactValues, style: ColumnStyle = {}): Promise<Column> {
  const { data, dtype, dates, integers, durationUnit } = values;
  if (durationUnit) {
    const counts = await columnOf({ ...values, durationUnit: undefined }, style);
    const textAt = (index: number): string =>
      isMissing(values, index) ? "NaT" : `${counts.textAt(index)} ${durationUnit}`;
    return { textAt, kind: "time" };
  }
  const { formatDate = shortenDate, formatUnpacked } = style;
  if (dates) return { textAt: (index) => formatDate(dates[index]), kind: "time" };
  const kind = kindOf(dtype);
  if (integers) return { textAt: (index) => String(integers[index] ?? "NaN"), kind };
  if (formatUnpacked && dtype.kind === "float" && data instanceof Float64Array) {
    return { textAt: (index) => formatUnpacked(data[index]), kind };
  }
  const textAt = await elementTexts(data, dtype, formatDate);
  if (!values.hasNaT) return { textAt, kind };
  return { textAt: (index) => (isMissing(values, index) ? "NaT" : textAt(index)), kind };
}
