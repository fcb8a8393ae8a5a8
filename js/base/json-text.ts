// Users' values as JSON text for the core, which also reads big integers and a bare `NaN`.

import { show, ZarrError } from "./errors.js";
import { isA } from "./realms.js";
import { hasLoneSurrogate } from "./text.js";

/** The core's own limit is 128, and consolidated metadata adds a few levels. */
const MOST_DEPTH = 100;

export function isPlainObject(value: unknown): value is Record<string, unknown> {
  return isA(value, "Object");
}

function numberText(value: number): string {
  // Written in full, a large float would read back as a bigint.
  if (Number.isFinite(value) && Math.abs(value) > Number.MAX_SAFE_INTEGER) {
    return value.toExponential();
  }
  return Object.is(value, -0) ? "-0.0" : String(value);
}

/** Refuses what `JSON.stringify` would drop or change silently. `what` names it in the error. */
export function jsonText(root: unknown, what: string): string {
  const refuse = (why: string): never => {
    throw new ZarrError("INVALID_VALUE", `${what} ${why}`);
  };
  const textOf = (value: unknown, depth: number): string => {
    if (depth > MOST_DEPTH) refuse(`is circular, or nested more than ${MOST_DEPTH} deep`);
    if (value === undefined || value === null) return "null";
    if (typeof value === "boolean" || typeof value === "bigint") return String(value);
    if (typeof value === "number") return numberText(value);
    if (typeof value === "string") {
      if (hasLoneSurrogate(value)) refuse("holds a string with a lone surrogate");
      return JSON.stringify(value);
    }
    if (Array.isArray(value) || ArrayBuffer.isView(value)) {
      const items = Array.from(value as unknown[], (item) => textOf(item, depth + 1));
      return `[${items.join(",")}]`;
    }
    const { toJSON } = value as { toJSON?: unknown };
    if (typeof value === "object" && typeof toJSON === "function") {
      return textOf(toJSON.call(value), depth + 1);
    }
    if (!isPlainObject(value)) return refuse(`holds ${show(value)}, which is not JSON`);
    const members = Object.entries(value)
      .filter(([, member]) => member !== undefined)
      .map(([name, member]) => `${textOf(name, depth + 1)}:${textOf(member, depth + 1)}`);
    return `{${members.join(",")}}`;
  };
  return textOf(root, 0);
}
