import { show, ZarrError } from "../base/errors.js";

/** The core's own limit is 128, and consolidated metadata adds a few levels. */
const MOST_DEPTH = 100;

/** JSON for the core, which also reads big integers and bare `NaN`. Refuses what would be dropped silently. */
export function jsonText(value: unknown, where: string, depth = 0): string {
  const refuse = (why: string): never => {
    throw new ZarrError("INVALID_VALUE", `${where} ${why}`);
  };
  if (depth > MOST_DEPTH) refuse(`is circular, or nested more than ${MOST_DEPTH} deep`);
  switch (typeof value) {
    case "string":
      return value.isWellFormed()
        ? JSON.stringify(value)
        : refuse("holds a string with a lone surrogate");
    case "number":
      // Written in full, a large float would read back as a bigint.
      if (Number.isFinite(value) && Math.abs(value) > Number.MAX_SAFE_INTEGER)
        return value.toExponential();
      return Object.is(value, -0) ? "-0.0" : String(value);
    case "boolean":
    case "bigint":
      return String(value);
    case "undefined":
      return "null";
    case "object":
      break;
    default:
      refuse(`holds ${show(value)}, which is not JSON`);
  }
  if (value === null) return "null";
  const inner = (item: unknown): string => jsonText(item, where, depth + 1);
  if (Array.isArray(value) || ArrayBuffer.isView(value))
    return `[${Array.from(value as unknown[], inner)}]`;
  const { toJSON } = value as { toJSON?: unknown };
  if (typeof toJSON === "function") return inner(toJSON.call(value));
  if (Object.prototype.toString.call(value) !== "[object Object]")
    refuse(`holds ${show(value)}, which is not JSON`);
  const members = Object.entries(value as object).filter(([, member]) => member !== undefined);
  return `{${members.map(([name, member]) => `${inner(name)}:${inner(member)}`)}}`;
}
