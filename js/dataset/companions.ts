// The other arrays that a variable's metadata names.
import type { Attributes } from "../storage/node.js";
import { namesIn } from "./gathering.js";

/** The names in `grid_mapping`. Its long form, such as `crs: x y`, has coordinates among them. */
export function gridMappingNames({ grid_mapping }: Attributes): string[] {
  if (grid_mapping === undefined) return [];
  return namesIn(grid_mapping).map((name) => name.replace(/:$/, ""));
}

/** Its coordinates, the bounds of its cells, the levels of its stack, and its grid mapping. */
export function companionNames(attrs: Attributes): string[] {
  const lists = [attrs.coordinates, attrs.bounds, attrs.climatology, attrs.compress];
  const listed = lists.filter((list) => typeof list === "string").flatMap(namesIn);
  return [...listed, ...gridMappingNames(attrs)];
}
