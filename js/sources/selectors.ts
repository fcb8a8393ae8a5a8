// Parses positions and labels as they are spelled on the command line.
import {
  type Label,
  type Labels,
  type Selector,
  slice,
  type Variable,
  ZarrError,
} from "../api/index.js";

/** What a coordinate holds, which decides what a text such as `2020` stands for. */
type LabelKind = "string" | "bool" | "time" | "number";

const INTEGER = /^[+-]?\d+$/;
const NUMBER = /^[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?$/i;
const SLICE = /^([+-]?\d+)?:([+-]?\d+)?(?::([+-]?\d+)?)?$/;
/** A duration such as `06:00:00` or `1 days 06:00:00`, whose colons make no range. */
const CLOCK_DURATION = /^(-?\d+ days?,? )?\d+:\d\d:\d\d(\.\d+)?$/;
/** A colon between two times. One inside a time is followed by only two digits. */
const COLON_BETWEEN_TIMES = /^:|:$|:(?=\s*(?:-?\d{3}|[a-z]))/i;

function refuse(message: string): never {
  throw new ZarrError("INVALID_SELECTION", message);
}

/** A list may end with a comma, which is how one of a single item is written. */
function splitList(text: string): string[] {
  return text
    .replace(/,\s*$/, "")
    .split(",")
    .map((item) => item.trim());
}

/** Parses a position such as `-1`, a list such as `0,5`, or Python's slice, such as `0:10:2`. */
export function parsePositions(name: string, text: string): Selector {
  const compact = text.replace(/\s*([:,])\s*/g, "$1").trim();
  if (INTEGER.test(compact)) return Number(compact);
  const bounds = SLICE.exec(compact)?.slice(1);
  if (bounds) {
    const [start, stop, step] = bounds.map((bound) => (bound === undefined ? null : Number(bound)));
    return slice(start, stop, step);
  }
  const items = splitList(compact);
  if (items.every((item) => INTEGER.test(item))) return items.map(Number);
  return refuse(`"${name}" takes positions such as 3, -1, 0:10, ::2 or 1,4,5, not "${text}"`);
}

function labelKindOf(coordinate: Variable | undefined): LabelKind {
  if (!coordinate) return "number";
  const { dtype, attrs, encoding } = coordinate;
  if (dtype.kind === "string" || dtype.kind === "bool") return dtype.kind;
  const isTime = dtype.kind === "datetime" || / since /.test(String(encoding.units ?? attrs.units));
  return isTime ? "time" : "number";
}

/** Text that is no number stays text, for the library to read as a duration or to refuse. */
function parseLabel(text: string, kind: LabelKind): Label {
  if (kind === "bool" && /^(true|false)$/i.test(text)) return text.toLowerCase() === "true";
  if (kind === "string" || kind === "time" || !NUMBER.test(text)) return text;
  const isLargeInteger = INTEGER.test(text) && !Number.isSafeInteger(Number(text));
  return isLargeInteger ? BigInt(text) : Number(text);
}

/** The ends of a range, or just the text if it is none. */
function splitRange(text: string, kind: LabelKind): string[] {
  if (text.includes("..")) return text.split("..");
  if (kind === "time") return text.split(COLON_BETWEEN_TIMES);
  return kind === "number" && CLOCK_DURATION.test(text) ? [text] : text.split(":");
}

/** Whether the coordinate has this very text, which then is neither a list nor a range. */
async function hasLabel(coordinate: Variable, text: string): Promise<boolean> {
  for await (const { data } of coordinate.blocks()) {
    if ((data as string[]).includes(text)) return true;
  }
  return false;
}

/**
 * Parses a label such as `2020-01`, a list such as `500,850`, or a range such as `45..50` or
 * `45:50`. `coordinate` is undefined for a dimension that has none.
 */
export async function parseLabels(
  name: string,
  text: string,
  coordinate: Variable | undefined,
): Promise<Labels> {
  const kind = labelKindOf(coordinate);
  if (coordinate && kind === "string" && (await hasLabel(coordinate, text))) return text;
  if (text.includes(",")) return splitList(text).map((item) => parseLabel(item, kind));
  const ends = splitRange(text.trim(), kind);
  if (ends.length === 1) return parseLabel(ends[0], kind);
  // In `1...5`, the third dot could belong to either end.
  if (ends.length > 2 || text.includes("...")) {
    refuse(`"${name}" takes a label, a list such as a,b or a range such as a..b, not "${text}"`);
  }
  const [start, stop] = ends.map((end) => (end.trim() ? parseLabel(end.trim(), kind) : null));
  return { start, stop };
}
