// Compares the metadata of two nodes.
import { isDeepStrictEqual } from "node:util";
import type { Attributes, ZarrArray, ZarrGroup } from "../../api/index.js";
import { formatDataType } from "../../format/data-types.js";
import { formatShape } from "../../format/shapes.js";
import { isVariable } from "../../sources/members.js";

/** Two things of a kind, from the first store and from the second. */
export interface Pair<Item> {
  a: Item;
  b: Item;
}

const MAX_SHOWN_CHARACTERS = 80;
/** How much that two long texts have in common is shown before their first difference. */
const CHARACTERS_OF_CONTEXT = 20;
const MASK_ATTRIBUTES = ["_FillValue", "missing_value"];

function toJson(value: unknown): string {
  if (value === undefined) return "absent";
  const isBeyondJson = (item: unknown): boolean =>
    typeof item === "bigint" || (typeof item === "number" && !Number.isFinite(item));
  if (isBeyondJson(value)) return String(value);
  return JSON.stringify(value, (_, item) => (isBeyondJson(item) ? String(item) : item));
}

/** Two texts as `one in A, other in B`. Long ones are cut down to where they part. */
export function describePair({ a, b }: Pair<string>): string {
  let shared = 0;
  while (shared < a.length && a[shared] === b[shared]) shared++;
  const isLong = Math.max(a.length, b.length) > MAX_SHOWN_CHARACTERS;
  const start = isLong ? Math.max(shared - CHARACTERS_OF_CONTEXT, 0) : 0;
  const end = start + MAX_SHOWN_CHARACTERS;
  const excerpt = (text: string): string =>
    `${start > 0 ? "..." : ""}${text.slice(start, end)}${text.length > end ? "..." : ""}`;
  return `${excerpt(a)} in A, ${excerpt(b)} in B`;
}

/** A line if the two differ, and otherwise none. */
function difference(what: string, a: unknown, b: unknown, show = toJson): string[] {
  return isDeepStrictEqual(a, b) ? [] : [`${what}: ${describePair({ a: show(a), b: show(b) })}`];
}

/** A line for each attribute that differs. */
export function attributeDifferences({ a, b }: Pair<Attributes>, ignored: string[] = []): string[] {
  const valuesA = new Map(Object.entries(a));
  const valuesB = new Map(Object.entries(b));
  const names = [...new Set([...valuesA.keys(), ...valuesB.keys()])].sort();
  return names
    .filter((name) => !ignored.includes(name))
    .flatMap((name) => difference(`attribute "${name}"`, valuesA.get(name), valuesB.get(name)));
}

/** The values that a decoded variable masks, in either format. A mask of NaN hides nothing. */
function masksOf(encoding: Attributes): string[] {
  const masks = MASK_ATTRIBUTES.flatMap((name) => encoding[name] ?? []).map(String);
  return [...new Set(masks)].filter((mask) => mask !== "NaN").sort();
}

/** A line if the shapes differ, in which case the values cannot be compared. */
export function shapeDifferences({ a, b }: Pair<ZarrArray>): string[] {
  return difference("shape", formatShape(a.shape), formatShape(b.shape), String);
}

/**
 * The differences in what two arrays mean, which a copy to other chunks or to the other format does
 * not bring about. `encodings` are given if both arrays are variables whose numbers are decoded.
 */
export function arrayDifferences(
  { a, b }: Pair<ZarrArray>,
  encodings?: Pair<Attributes>,
): string[] {
  const namesOf = ({ shape, dimensionNames }: ZarrArray): (string | null)[] =>
    shape.map((_, axis) => dimensionNames?.[axis] ?? null);
  const ignored = ["_ARRAY_DIMENSIONS"];
  if (encodings) ignored.push(...MASK_ATTRIBUTES);
  // A variable's `_FillValue` is an attribute in v3, but the array's fill value in v2.
  else if (a.zarrFormat !== b.zarrFormat && [a, b].some(isVariable)) ignored.push("_FillValue");
  const showList = (masks: unknown): string => String(masks) || "none";
  return [
    ...difference("data type", formatDataType(a.dtype), formatDataType(b.dtype), String),
    ...difference("dimension names", namesOf(a), namesOf(b)),
    ...attributeDifferences({ a: a.attrs, b: b.attrs }, ignored),
    ...(encodings ? difference("mask", masksOf(encodings.a), masksOf(encodings.b), showList) : []),
  ];
}

/** The differences in how two nodes of one kind are stored. */
export function storageDifferences({ a, b }: Pair<ZarrArray | ZarrGroup>): string[] {
  const formats = difference("Zarr format", a.zarrFormat, b.zarrFormat);
  if (a.kind === "group" || b.kind === "group") return formats;
  const codecsOf = ({ metadata }: ZarrArray): unknown =>
    metadata.codecs ?? {
      compressor: metadata.compressor,
      filters: metadata.filters,
      order: metadata.order,
    };
  return [
    ...formats,
    ...difference("chunks", a.chunks, b.chunks),
    ...difference("shards", a.shards, b.shards),
    ...difference("codecs", codecsOf(a), codecsOf(b)),
    ...difference("fill value", a.metadata.fill_value, b.metadata.fill_value),
  ];
}
