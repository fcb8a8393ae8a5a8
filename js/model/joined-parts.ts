// A concat of arrays has the attributes of the first. They must say what all its numbers mean.
import { show, ZarrError } from "../base/errors.js";
import { jsonText } from "../base/json-text.js";
import { sameItems } from "../base/shape.js";
import type { Attributes, StoredNode } from "../storage/node.js";
import { modelOf } from "./array-model.js";
import {
  isNumeric,
  kindOfTime,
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

/** The attributes that give stored elements their meaning. Of units, only those of time do. */
function meaningfulAttributes(attrs: Attributes): Attributes {
  const isDuration = kindOfTime({ units: `${attrs.units} since 1970-01-01` }) !== undefined;
  const countsTime = isDuration || / since /i.test(String(attrs.units));
  return pickAttributes(attrs, [...PACKING_ATTRIBUTES, ...(countsTime ? TIME_ATTRIBUTES : [])]);
}

/** What the attributes say, whichever way they spell it. */
function meaningOf(dtype: DataType, attrs: Attributes): unknown[] {
  if (!isNumeric(dtype)) return [jsonText([attrs._FillValue, attrs.missing_value], "a mask")];
  const { kind, size, scale, offset, missing, calendar } = cfCodingOf(dtype, attrs);
  const masks = new Set<string>();
  for (let start = 0; start < missing.length; start += size) {
    masks.add(missing.slice(start, start + size).join());
  }
  const isStandard = /^(standard|gregorian|)$/i.test(calendar);
  return [kind, scale, offset, attrs.units, isStandard || calendar, ...[...masks].sort()];
}

/** Refuses arrays whose equal stored elements would stand for different things. */
export function checkPartsAgree(
  parts: StoredNode[],
  attributesOf: (part: StoredNode) => Attributes,
): void {
  const [first, ...others] = parts;
  if (others.length === 0) return;
  const { dtype } = modelOf(first);
  const usual = meaningfulAttributes(attributesOf(first));
  for (const part of others) {
    const own = meaningfulAttributes(attributesOf(part));
    if (jsonText(own, "an attribute") === jsonText(usual, "an attribute")) continue;
    if (sameItems(meaningOf(dtype, own), meaningOf(dtype, usual))) continue;
    const differences = Object.keys({ ...usual, ...own })
      .filter((name) => show(usual[name]) !== show(own[name]))
      .map((name) => `${name} ${show(usual[name])} and ${show(own[name])}`);
    throw new ZarrError(
      "INVALID_VALUE",
      `the joined arrays ${first.location.label()} and ${part.location.label()} encode their ` +
        `values differently: they have ${differences.join(", ")}; save one part as a dataset ` +
        "and append the others, or give attrs that hold for them all",
    );
  }
}
