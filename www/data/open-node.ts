// Opens the node that the view names, and works out how to show it.
import * as zarr from "zarr-wasm";
import { product } from "../numbers.js";
import { hasCode } from "../problems/codes.js";
import type { ArrayOrGroup } from "../stores/sources.js";
import { listMemberNames } from "./members.js";
import { openVariable } from "./open-variable.js";
import { isImage, omeAttributes, openPyramid } from "./pyramid.js";
import { textAttribute, type ViewedArray } from "./viewed-array.js";

/** What a node has to show. A plain group has neither. */
export interface Content {
  viewed?: ViewedArray;
  plate?: zarr.Plate;
}

/** How far the search for something to show goes: down the tree, and along each group. */
const MAX_SEARCH_DEPTH = 3;
const MAX_SEARCHED_MEMBERS = 50;
const MAX_SEARCHED_GROUPS = 5;
/** The attributes by which a variable names the arrays that only describe it. */
const DESCRIBING_ATTRIBUTES = ["coordinates", "bounds", "climatology", "grid_mapping"];

function isPlate(group: zarr.ZarrGroup): boolean {
  return "plate" in omeAttributes(group);
}

/** The names of the coordinates, bounds and grid mappings that these nodes have. */
function describingNames(nodes: ArrayOrGroup[]): Set<string | null> {
  const namesIn = (node: ArrayOrGroup): (string | null)[] => [
    ...(node.kind === "array" ? (node.dimensionNames ?? []) : []),
    ...DESCRIBING_ATTRIBUTES.flatMap(
      (name) => textAttribute(node.attrs, name)?.split(/:?\s+/) ?? [],
    ),
  ];
  return new Set(nodes.flatMap(namesIn));
}

/** The members that open. The tree shows why any other does not. */
async function readableMembers(
  group: zarr.ZarrGroup,
  signal: AbortSignal,
): Promise<Map<string, ArrayOrGroup>> {
  const listed = await listMemberNames(group, signal).catch((error) => {
    if (hasCode(error, "UNSUPPORTED")) return [];
    throw error;
  });
  const names = listed.slice(0, MAX_SEARCHED_MEMBERS);
  const outcomes = await Promise.allSettled(names.map((name) => group.open(name, { signal })));
  signal.throwIfAborted();
  const readable = new Map<string, ArrayOrGroup>();
  for (const [index, outcome] of outcomes.entries()) {
    if (outcome.status === "fulfilled") readable.set(names[index], outcome.value);
  }
  return readable;
}

/** An image, or else the largest array that is no coordinate, here or in a group below. */
async function findData(
  node: ArrayOrGroup,
  signal: AbortSignal,
  depth = 0,
): Promise<ArrayOrGroup | undefined> {
  if (node.kind === "array" || isImage(node) || isPlate(node)) return node;
  if (depth > MAX_SEARCH_DEPTH) return undefined;
  const members = await readableMembers(node, signal);
  const describing = describingNames([node, ...members.values()]);
  const candidates = [...members].flatMap(([name, member]) => (describing.has(name) ? [] : member));
  const arrays = candidates.filter((member) => member.kind === "array");
  const [largest] = arrays.sort((a, b) => product(b.shape) - product(a.shape));
  if (largest) return largest;
  for (const group of candidates.slice(0, MAX_SEARCHED_GROUPS)) {
    const found = await findData(group, signal, depth + 1);
    if (found) return found;
  }
  return undefined;
}

/** Without a path, it is the store's data. */
export async function openNode(
  root: ArrayOrGroup,
  path: string | undefined,
  signal: AbortSignal,
): Promise<ArrayOrGroup> {
  if (path === undefined) return (await findData(root, signal)) ?? root;
  if (path === "" || root.kind === "array") return root;
  return root.open(path, { signal });
}

/** `member` is as for `openPyramid`. */
export async function openContent(
  node: ArrayOrGroup,
  member: string | undefined,
  signal: AbortSignal,
): Promise<Content> {
  if (node.kind === "array") return { viewed: await openVariable(node, signal) };
  if (isPlate(node)) return { plate: await zarr.openPlate(node, { signal }) };
  return isImage(node) ? { viewed: await openPyramid(node, member, signal) } : {};
}
