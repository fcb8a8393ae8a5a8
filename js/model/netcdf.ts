// What netCDF's NCZarr means by an array, beyond what Zarr does.
import type { StoredNode } from "../storage/node.js";
import { modelOf } from "./array-model.js";

/** The core gives this name to the axis of such a scalar, however netCDF has marked it. */
const SCALAR_DIMENSION = "_scalar_";

/** Whether the array is a scalar, which netCDF stores with the shape `[1]`. */
export function isNetcdfScalar(array: StoredNode): boolean {
  const { shape, dimensionNames } = modelOf(array);
  return shape.length === 1 && shape[0] === 1 && dimensionNames?.[0] === SCALAR_DIMENSION;
}

/** Whether an attribute of an array or a group is netCDF's own bookkeeping. */
export function isNetcdfBookkeeping(name: string): boolean {
  return /^(_nczarr_|_NCProperties$)/i.test(name);
}
