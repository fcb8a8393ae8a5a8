// A concat of arrays has the attributes of the first. They must say what all its numbers mean.
import { show, ZarrError } from "../base/errors.js";
import { jsonText } from "../base/json-text.js";
import { sameItems } from "../base/shape.js";
import { areSameTimeUnits, type TimeUnits } from "../core/cf.js";
import type { Attributes, StoredNode } from "../storage/node.js";
import { modelOf } from "./array-model.js";
import {
  calendarOf,
  isDuration,
  isNumeric,
  PACKING_ATTRIBUTES,
  pickAttributes,
  TIME_ATTRIBUTES,
} from "./cf-attributes.js";
import { cfCodingOf } from "./cf-coding.js";
import type { DataType } from "./dtype.js";
import type { Expression } from "./expression.js";

/** The arrays beneath a view, in order. */
export function arraysBeneath(view: Expression): StoredNode[] {
  const arrays = new Set<StoredNode>();
  const pending = [view];
  const seen = new Set<Expression>();
  for (let next = pending.pop(); next; next = pending.pop()) {
    if (seen.has(next)) continue;
    seen.add(next);
    if (next.op === "array") {
      arrays.add(next.node);
    } else if (next.op === "concat") {
      for (const part of next.parts.toReversed()) pending.push(part);
    } else if (next.op !== "lazy") {
      pending.push(next.of);
    }
  }
  return [...arrays];
}

/** Durations compare as the times since any one date do. */
function timeUnitsOf(attrs: Attributes): TimeUnits {
  const units = String(attrs.units);
  if (hasReferenceDate(attrs)) return { units, calendar: calendarOf(attrs) };
  return { units: `${units} since 1970-01-01`, calendar: "" };
}

function hasReferenceDate({ units }: Attributes): boolean {
  return / since /i.test(String(units));
}

/** The attributes that give stored elements their meaning. Of units, only those of time do. */
function meaningfulAttributes(attrs: Attributes): Attributes {
  const countsTime = hasReferenceDate(attrs) || isDuration(attrs);
  return pickAttributes(attrs, [...PACKING_ATTRIBUTES, ...(countsTime ? TIME_ATTRIBUTES : [])]);
}

/** What the attributes say of scale, offset and masks, whichever way they spell it. */
function packingOf(dtype: DataType, attrs: Attributes): unknown[] {
  if (!isNumeric(dtype)) return [jsonText([attrs._FillValue, attrs.missing_value], "a mask")];
  const { kind, size, scale, offset, missing } = cfCodingOf(dtype, attrs);
  const masks = new Set<string>();
  for (let start = 0; start < missing.length; start += size) {
    masks.add(missing.slice(start, start + size).join());
  }
  return [kind, scale, offset, ...[...masks].sort()];
}

/** Units that cannot be read agree only if they are spelled alike. */
function timesAgree(a: Attributes, b: Attributes): boolean {
  if (TIME_ATTRIBUTES.every((name) => String(a[name]) === String(b[name]))) return true;
  const areOfOneKind = hasReferenceDate(a) === hasReferenceDate(b);
  return areOfOneKind && areSameTimeUnits(timeUnitsOf(a), timeUnitsOf(b));
}

/**
 * The attributes by which equal stored elements stand for different things, each with its two
 * values. There are none if the attributes mean the same.
 */
export function meaningDifferences(dtype: DataType, a: Attributes, b: Attributes): string[] {
  const first = meaningfulAttributes(a);
  const second = meaningfulAttributes(b);
  if (jsonText(first, "an attribute") === jsonText(second, "an attribute")) return [];
  const packingAgrees = sameItems(packingOf(dtype, first), packingOf(dtype, second));
  if (packingAgrees && (!isNumeric(dtype) || timesAgree(first, second))) return [];
  const names = Object.keys({ ...first, ...second });
  const differing = names.filter((name) => String(first[name]) !== String(second[name]));
  // Two values may print alike, as 1 and "1" do.
  return (differing.length > 0 ? differing : names).map(
    (name) => `${name} ${show(first[name])} and ${show(second[name])}`,
  );
}

/** Refuses arrays whose equal stored elements would stand for different things. */
export function checkPartsAgree(
  parts: StoredNode[],
  attributesOf: (part: StoredNode) => Attributes,
): void {
  const [first, ...others] = parts;
  if (others.length === 0) return;
  const { dtype } = modelOf(first);
  const usual = attributesOf(first);
  for (const part of others) {
    const differences = meaningDifferences(dtype, usual, attributesOf(part));
    if (differences.length === 0) continue;
    throw new ZarrError(
      "INVALID_VALUE",
      `the joined arrays ${first.location.label()} and ${part.location.label()} encode their ` +
        `values differently: they have ${differences.join(", ")}; open them as datasets and ` +
        "join those, or give attrs that hold for them all",
    );
  }
}
