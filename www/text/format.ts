// Sizes, shapes and counts as the page sets them.
import * as quantities from "../../js/format/quantities.js";

const COUNT_FORMAT = new Intl.NumberFormat("en");
const NO_BREAK_SPACE = "\u00a0";

/** A size such as `1.23 MB`, which stays on one line. */
export function formatBytes(bytes: number): string {
  return quantities.formatBytes(bytes).replace(" ", NO_BREAK_SPACE);
}

/** A shape such as `80 × 60`. */
export function formatShape(shape: readonly number[]): string {
  return shape.length > 0 ? shape.join(" × ") : "scalar";
}

/** A count with its noun, such as `1 row` or `2,000 rows`. */
export function formatCount(count: number, noun: string): string {
  return quantities.formatCount(count, noun, COUNT_FORMAT.format);
}

/** What follows the last slash of a path. */
export function lastSegment(path: string): string {
  return path.slice(path.lastIndexOf("/") + 1);
}
