// A dataset as a node of an xarray DataTree, which stores a coordinate only in the highest group
// that has it.
import { forEachConcurrent } from "../base/concurrent.js";
import { hasCode, unlessCode } from "../base/errors.js";
import { sameItems } from "../base/shape.js";
import { modelOf } from "../model/array-model.js";
import { type OpenNode, openDescendant, standalone } from "../ops/hierarchy/group.js";
import type { StoredNode } from "../storage/node.js";
import { findNode } from "../storage/probe.js";

interface Ancestor {
  ancestor: OpenNode;
  /** That of the group below it. */
  path: string;
}

export interface Inheritance {
  /** The coordinates, by name. */
  arrays: Map<string, StoredNode>;
  /** Set if a group above could not be read, and so may hold more of them. */
  failure?: unknown;
}

/** A name that can be that of a group's member. */
export const MEMBER_NAME = /^(?!\.\.?$)[^/\\\0]+$/;

/** Whether the group is a whole store by all the signs, so that nothing above it is asked for. */
function isPlainlyRoot({ location, metadata }: OpenNode): boolean {
  const isNamedAsStore = /\.zarr$/i.test(location.parent()?.name ?? "");
  return location.segments.length === 0 && isNamedAsStore && metadata.consolidated !== undefined;
}

/** The groups above, from the nearest to the root, which may lie beyond that of the store. */
export async function* groupsAbove(
  group: OpenNode,
  signal?: AbortSignal,
): AsyncGenerator<Ancestor> {
  const { options } = group;
  const { format: zarrFormat } = group.metadata;
  const segments: string[] = [];
  let below = group;
  while (!isPlainlyRoot(below)) {
    const parent = below.location.parent();
    if (!parent) return;
    const { location, name } = parent;
    const probing = { zarrFormat, kind: "group", consolidated: options.consolidated } as const;
    const metadata = await findNode(location, { ...probing, signal });
    if (metadata?.kind !== "group") return;
    segments.unshift(name);
    below = standalone({ location, metadata, options });
    yield { ancestor: below, path: segments.join("/") };
  }
}

/** The lengths of the dimensions that have no coordinate, but for the corners of cell bounds. */
function unlabelledDimensions(arrays: Map<string, StoredNode>): Map<string, number> {
  const boundsNames = new Set(Array.from(arrays.values(), ({ metadata }) => metadata.attrs.bounds));
  const lengths = new Map<string, number>();
  for (const [name, array] of arrays) {
    const { shape, dimensionNames } = modelOf(array);
    const dims = dimensionNames ?? [];
    for (const [axis, dim] of (boundsNames.has(name) ? dims.slice(0, -1) : dims).entries()) {
      if (dim !== null && !arrays.has(dim) && MEMBER_NAME.test(dim)) lengths.set(dim, shape[axis]);
    }
  }
  return lengths;
}

/** The group's array of the dimension's name, if it lies along that dimension. */
async function coordinateIn(group: OpenNode, dim: string, signal: AbortSignal) {
  const options = { zarrFormat: group.metadata.format, signal };
  const member = await unlessCode(openDescendant(group, dim, options), "NOT_FOUND");
  if (member?.metadata.kind !== "array") return undefined;
  return sameItems(modelOf(member).dimensionNames ?? [], [dim]) ? member : undefined;
}

/**
 * For each dimension of the group's arrays that has no coordinate among them, that of the nearest
 * group above. One of another length, as in an image pyramid, belongs to another dimension.
 */
export async function inheritedCoordinates(
  group: OpenNode,
  ownArrays: Map<string, StoredNode>,
  signal?: AbortSignal,
): Promise<Inheritance> {
  const arrays = new Map<string, StoredNode>();
  const wanted = unlabelledDimensions(ownArrays);
  if (wanted.size === 0) return { arrays };
  try {
    for await (const { ancestor } of groupsAbove(group, signal)) {
      await forEachConcurrent([...wanted], { signal }, async ([dim, length], dimSignal) => {
        const coordinate = await coordinateIn(ancestor, dim, dimSignal);
        if (!coordinate) return;
        wanted.delete(dim);
        if (modelOf(coordinate).shape[0] === length) arrays.set(dim, coordinate);
      });
      if (wanted.size === 0) break;
    }
    return { arrays };
  } catch (failure) {
    // The group may be all that its reader has access to, so only what needs labels fails.
    const isUnreadable = hasCode(failure, "STORE_FAILED", "INVALID_METADATA", "UNSUPPORTED");
    if (signal?.aborted || !isUnreadable) throw failure;
    return { arrays, failure };
  }
}

/** Both sets of arrays, in the order of their names. */
export function withInherited(
  ownArrays: Map<string, StoredNode>,
  { arrays }: Inheritance,
): Map<string, StoredNode> {
  return new Map([...ownArrays, ...arrays].sort(([a], [b]) => (a < b ? -1 : 1)));
}
