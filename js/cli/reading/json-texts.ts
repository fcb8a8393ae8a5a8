// Values as JSON text.
import type { Data, DataType, Field, StructArray } from "../../api/index.js";
import { elementTexts, formatSubArray, type TextAt } from "../../format/elements.js";
import { product } from "../../format/shapes.js";
import { columnOf, type ExactValues, isMissing, kindOf } from "../../format/values.js";
import { isoDate } from "./value-reader.js";

/** A JSON string. `JSON.stringify` leaves some control characters in, which a terminal obeys. */
export function jsonString(text: string): string {
  const escapeControl = (character: string): string =>
    `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;
  return JSON.stringify(text).replace(/\p{Cc}/gu, escapeControl);
}

/**
 * A number's text as JSON. NaN is null. Infinities, and integers that most parsers would round,
 * are strings.
 */
function jsonNumber(text: string): string {
  if (text === "NaN" || text === "NaT") return "null";
  if (text === "-0") return "-0.0";
  const isLargeInteger = /^-?\d+$/.test(text) && !Number.isSafeInteger(Number(text));
  return isLargeInteger || text.endsWith("Infinity") ? `"${text}"` : text;
}

/** A float needs no quotes however large it is, since parsers read it as the float that it is. */
function jsonFloat(text: string): string {
  const isLarge = /^-?\d+$/.test(text) && !Number.isSafeInteger(Number(text));
  return isLarge ? `${text}.0` : jsonNumber(text);
}

async function complexTexts(parts: Data): Promise<TextAt> {
  const partAt = await elementTexts(parts, { name: "float64", kind: "float", size: 8 });
  return (index) => `[${jsonFloat(partAt(2 * index))}, ${jsonFloat(partAt(2 * index + 1))}]`;
}

async function recordTexts(records: StructArray, { fields = [] }: DataType): Promise<TextAt> {
  const memberTexts = async ({ name, dtype, shape }: Field): Promise<TextAt> => {
    const data = records.field(name);
    const textAt = await jsonTexts({ data, dtype, hasNaT: kindOf(dtype) === "time" });
    const key = jsonString(name);
    return (index) => `${key}: ${formatSubArray(textAt, index * product(shape), shape)}`;
  };
  const members = await Promise.all(fields.map(memberTexts));
  return (index) => `{${members.map((textAt) => textAt(index)).join(", ")}}`;
}

/** A complex number is a list of its two parts, and a record is an object. */
export async function jsonTexts(values: ExactValues): Promise<TextAt> {
  const { data, dtype, integers } = values;
  if (dtype.kind === "complex") return complexTexts(data);
  if (dtype.kind === "struct") return recordTexts(data as StructArray, dtype);
  const { textAt, kind } = await columnOf(values, { formatDate: isoDate });
  if (kind !== "number") {
    return (index) => (isMissing(values, index) ? "null" : jsonString(textAt(index)));
  }
  const toJson = dtype.kind === "float" && !integers ? jsonFloat : jsonNumber;
  return (index) => toJson(textAt(index));
}
