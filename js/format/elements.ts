// The elements of an array as exact text, for every data type.
import * as zarr from "zarr-wasm";
import { formatFloat16, formatFloat32, formatFloat64 } from "./numbers.js";
import { product } from "./shapes.js";

/** Gives the text of the element at an index. */
export type TextAt = (index: number) => string;

/** Rewrites a date that is given as ISO text. */
export type DateFormat = (isoDate: string) => string;

/** NumPy's NaT, which is the least 64-bit integer. */
export const NOT_A_TIME = -(2n ** 63n);

/** Turns `2021-01-15T06:30:00` into `2021-01-15 06:30`. */
export function shortenDate(isoDate: string): string {
  return isoDate.replace(/(\d)T/, "$1 ").replace(/(:\d\d):00(\.0+)?$/, "$1");
}

function floatFormatFor(data: zarr.Data): (value: number) => string {
  return data instanceof Float32Array ? formatFloat32 : formatFloat64;
}

function complexTexts(parts: Float32Array | Float64Array): TextAt {
  const format = floatFormatFor(parts);
  return (index) => {
    const imaginary = format(parts[2 * index + 1]);
    return `${format(parts[2 * index])}${imaginary.startsWith("-") ? "" : "+"}${imaginary}j`;
  };
}

function durationTexts(counts: BigInt64Array, { unit, scaleFactor = 1 }: zarr.DataType): TextAt {
  return (index) =>
    counts[index] === NOT_A_TIME ? "NaT" : `${counts[index] * BigInt(scaleFactor)} ${unit}`;
}

/** The library knows the calendar, so the counts go through a dataset in memory. */
async function dateTexts(
  counts: BigInt64Array,
  dtype: zarr.DataType,
  formatDate: DateFormat,
): Promise<TextAt> {
  const times = { dims: ["index"], data: counts, dtype };
  const dates = await zarr.dataset({ variables: { times } }).variable("times").dates();
  return dates ? (index) => formatDate(dates[index]) : durationTexts(counts, dtype);
}

/** A string as it is, and bytes in hexadecimal. */
function formatStringOrBytes(element: string | Uint8Array): string {
  if (typeof element === "string") return element;
  return `0x${Array.from(element, (byte) => byte.toString(16).padStart(2, "0")).join("")}`;
}

/** Inside a list or a record, a string is quoted. */
function quotedIfString(textAt: TextAt, { kind }: zarr.DataType): TextAt {
  return kind === "string" ? (index) => JSON.stringify(textAt(index)) : textAt;
}

/** Nested lists of the elements from `first` on. With an empty shape it is that one element. */
export function formatSubArray(textAt: TextAt, first: number, shape: readonly number[]): string {
  if (shape.length === 0) return textAt(first);
  const innerShape = shape.slice(1);
  const items = Array.from({ length: shape[0] }, (_, index) =>
    formatSubArray(textAt, first + index * product(innerShape), innerShape),
  );
  return `[${items.join(", ")}]`;
}

/** The texts of one field of records. A field that is itself an array is a list. */
export async function fieldTexts(
  records: zarr.StructArray,
  field: zarr.Field,
  formatDate: DateFormat = shortenDate,
): Promise<TextAt> {
  const { name, dtype, shape } = field;
  const textAt = await elementTexts(records.field(name), dtype, formatDate);
  if (shape.length === 0) return textAt;
  return (index) => formatSubArray(quotedIfString(textAt, dtype), index * product(shape), shape);
}

async function recordTexts(records: zarr.StructArray, formatDate: DateFormat): Promise<TextAt> {
  const memberTexts = async (field: zarr.Field): Promise<TextAt> => {
    const plain = await fieldTexts(records, field, formatDate);
    const textAt = field.shape.length > 0 ? plain : quotedIfString(plain, field.dtype);
    return (index) => `${field.name}: ${textAt(index)}`;
  };
  const members = await Promise.all((records.dtype.fields ?? []).map(memberTexts));
  return (index) => `{ ${members.map((textAt) => textAt(index)).join(", ")} }`;
}

/** The texts of what `get` has given for elements of this type. */
export async function elementTexts(
  data: zarr.Data,
  dtype: zarr.DataType,
  formatDate: DateFormat = shortenDate,
): Promise<TextAt> {
  switch (dtype.kind) {
    case "bool":
      return (index) => String(Boolean((data as Uint8Array)[index]));
    case "int":
    case "uint":
      return (index) => String((data as ArrayLike<number | bigint>)[index]);
    case "float":
      if (dtype.name === "float16") return (index) => formatFloat16((data as Float32Array)[index]);
      return (index) => floatFormatFor(data)((data as Float64Array)[index]);
    case "complex":
      return complexTexts(data as Float64Array);
    case "datetime":
      return dateTexts(data as BigInt64Array, dtype, formatDate);
    case "timedelta":
      return durationTexts(data as BigInt64Array, dtype);
    case "struct":
      return recordTexts(data as zarr.StructArray, formatDate);
    default:
      return (index) => formatStringOrBytes((data as (string | Uint8Array)[])[index]);
  }
}
