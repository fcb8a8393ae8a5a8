// Which stored value marks a missing element. In Zarr v2 that mask is the array's fill value. In v3
// it is the attribute `_FillValue`, and the fill value says only what an absent chunk holds.
// js/copy/place-mask.ts goes the other way, from a mask to a new array's metadata.
import type { Attributes, StoredNode } from "../storage/node.js";
import { fillValueOf, modelOf } from "./array-model.js";
import { PACKING_ATTRIBUTES } from "./cf-attributes.js";
import type { DataType } from "./dtype.js";

/** xarray masks neither NumPy's times, which have NaT, nor records. */
export function canBeMasked({ kind }: DataType): boolean {
  return kind !== "datetime" && kind !== "timedelta" && kind !== "struct";
}

/** Whether the array itself names all its axes, which marks it as a dataset's variable. */
export function namesEveryAxis(array: StoredNode): boolean {
  const { dimensionNames } = modelOf({ ...array, impliedNames: undefined });
  return dimensionNames !== null && !dimensionNames.includes(null);
}

/** Whether the fill value is its type's zero, false or empty string, as it is by default. */
export function hasZeroFill(array: StoredNode): boolean {
  return modelOf(array).fill.every((byte) => byte === 0);
}

/** The mask that xarray sees in a variable, in any of the spellings of `_FillValue`. */
export function maskOf(array: StoredNode): unknown {
  if (array.isImageLevel && hasPlainBackground(array)) return undefined;
  const model = modelOf(array);
  const isFillValue = array.metadata.format === 2 && canBeMasked(model.dtype);
  const fillValue = isFillValue ? fillValueOf(model) : null;
  // Beyond ASCII, a byte string's text does not say which bytes it had.
  const isByteString = fillValue !== null && model.dtype.name === "null_terminated_bytes";
  if (isByteString && model.fill.some((byte) => byte > 127)) return model.fill;
  return fillValue ?? array.metadata.attrs._FillValue ?? undefined;
}

/**
 * Whether zero is only the background of an image. Writers of OME-Zarr name the axes of v2 arrays
 * and leave their fill value at zero, without meaning that black pixels are missing.
 */
export function hasPlainBackground(image: StoredNode): boolean {
  const { attrs } = image.metadata;
  return hasZeroFill(image) && PACKING_ATTRIBUTES.every((name) => attrs[name] === undefined);
}

/**
 * The attributes of an array that is made a variable, with its mask as `_FillValue`. If it was no
 * variable before, a fill value of zero is only the default, and masks nothing.
 */
export function attributesAsVariable(array: StoredNode): Attributes {
  const { attrs } = array.metadata;
  const isDefault = !namesEveryAxis(array) && hasZeroFill(array);
  const mask = isDefault ? undefined : maskOf(array);
  // NaN is missing without any mask.
  return mask === undefined || Number.isNaN(mask) ? attrs : { ...attrs, _FillValue: mask };
}
