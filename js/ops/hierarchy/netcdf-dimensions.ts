// netCDF records the length of each dimension in a group, and does not open a store in which an
// array's shape differs from that. So a change of shape is carried into those records.
import { isNetcdfRoot, netcdfDimensionPaths, withNetcdfDimension } from "../../core/editing.js";
import { inNodeTransaction } from "../../storage/coordinator.js";
import type { Location } from "../../storage/location.js";
import { type StoredNode, withFile } from "../../storage/node.js";
import type { Transaction } from "../../storage/transaction.js";
import { findAncestor, updateConsolidatedAncestors, updateOwnCopy } from "./consolidated.js";

/** netCDF writes only this format. */
const format = 2;

/** The groups from netCDF's root down to the array's own, or none if no root is above it. */
async function groupsFromRoot(array: Location): Promise<Location[]> {
  const groups: Location[] = [];
  let inner = array;
  for (let above = inner.parent(); above; above = inner.parent()) {
    const isOutsideStore = inner.segments.length === 0;
    inner = above.location;
    const metadata = await findAncestor(inner, { format, isOutsideStore });
    if (!metadata) break;
    groups.unshift(inner);
    if (isNetcdfRoot(metadata.files)) return groups;
  }
  return [];
}

async function storeLength(
  group: Location,
  { name, length }: { name: string; length: number },
  outer: Transaction,
): Promise<void> {
  const hasChanged = await inNodeTransaction(group, { outer }, async (transaction) => {
    const files = (await findAncestor(group, { format, isOutsideStore: false }))?.files;
    const changed = files && withNetcdfDimension(files, name, length);
    if (!changed) return false;
    await transaction.modify(
      group,
      changed.name,
      {},
      (before) => withNetcdfDimension(withFile(files, changed.name, before), name, length)?.bytes,
    );
    await updateOwnCopy(group, transaction);
    return true;
  });
  if (hasChanged) await updateConsolidatedAncestors(group, { format, outer });
}

/** Gives netCDF's dimensions the lengths in `shape`. It does nothing for any other array. */
export async function updateNetcdfDimensions(
  { location, metadata }: Omit<StoredNode, "options">,
  shape: readonly number[],
  outer: Transaction,
): Promise<void> {
  const paths = netcdfDimensionPaths(metadata.files);
  if (paths.length !== shape.length || paths.length === 0) return;
  const groups = await groupsFromRoot(location);
  for (const [axis, path] of paths.entries()) {
    // A dimension is defined in the array's own group, or in one above it.
    const segments = path.split("/").slice(1);
    const group = groups[segments.length - 1];
    const dimension = { name: segments.at(-1) as string, length: shape[axis] };
    if (group) await storeLength(group, dimension, outer);
  }
}
