// A saved variable's fill value. js/copy/place-mask.ts says where its mask goes.
import { show, ZarrError } from "../../base/errors.js";
import { placeMask } from "../../copy/place-mask.js";
import { fillValueOf, modelOf } from "../../model/array-model.js";
import { attributeNumber, kindOfTime } from "../../model/cf-attributes.js";
import type { Scalar } from "../../model/data.js";
import { type DataType, NOT_A_TIME } from "../../model/dtype.js";
import { attributesAsVariable } from "../../model/mask.js";
import type { Attributes, StoredNode } from "../../storage/node.js";

export interface FillRequest {
  dtype: DataType;
  zarrFormat: 2 | 3;
  /** All the variable's attributes, CF's included. */
  attrs: Attributes;
  /** The first array beneath the variable. */
  source: StoredNode;
  /** Whether the saved variable stores the same elements as that one. */
  holdsSameElements: boolean;
}

export interface Fill {
  /** Undefined keeps the source's. */
  fillValue: Scalar | null | undefined;
  /** The attributes, with the mask where the format keeps it. */
  attrs: Attributes;
  warning?: string;
}

/** What an element that was never written should be, where there is no mask. */
function unwrittenValue(dtype: DataType, attrs: Attributes): Scalar | undefined {
  if (dtype.kind === "float") return Number.NaN;
  return dtype.name === "int64" && kindOfTime(attrs) ? NOT_A_TIME : undefined;
}

/** Missing values must be storable. NaN stands for no mask, where the type is an integer. */
function checkMaskFits(given: unknown, dtype: DataType): void {
  if (given === undefined || Number.isNaN(attributeNumber(given, "_FillValue"))) return;
  throw new ZarrError(
    "INVALID_VALUE",
    `the fill value ${show(given)} does not fit in ${dtype.name}`,
  );
}

/** For integers and floats. */
export function numericFill(request: FillRequest): Fill {
  const { dtype, zarrFormat, source, holdsSameElements } = request;
  const { mask, attrs } = placeMask(request.attrs, { dtype, zarrFormat });
  if (mask === undefined && !holdsSameElements) checkMaskFits(request.attrs._FillValue, dtype);
  // Keeping the source's lets absent chunks stay absent, and stored ones be copied as they are.
  const keeps = holdsSameElements && source.metadata.format === zarrFormat;
  if (zarrFormat === 3) {
    return { fillValue: keeps ? undefined : (mask ?? unwrittenValue(dtype, attrs)), attrs };
  }
  if (mask !== undefined) return { fillValue: mask, attrs };
  if (keeps && !modelOf(source).hasFill) return { fillValue: undefined, attrs };
  return { fillValue: dtype.kind === "float" ? Number.NaN : null, attrs };
}

/** The variable's attributes, with the mask that a v2 source has as its fill value. */
function withSourceMask({ attrs, source, dtype }: FillRequest): Attributes {
  const hasOwnMask = (attrs._FillValue ?? undefined) !== source.metadata.attrs._FillValue;
  if (hasOwnMask || modelOf(source).dtype.kind !== dtype.kind) return attrs;
  return { ...attrs, _FillValue: attributesAsVariable(source)._FillValue };
}

/** For the other types, which this library does not mask but xarray does. */
export function otherFill(request: FillRequest, given: Scalar | null | undefined): Fill {
  const { dtype, zarrFormat, source, holdsSameElements } = request;
  const { mask, attrs, warning } = placeMask(withSourceMask(request), { dtype, zarrFormat });
  if (given !== undefined || zarrFormat === 3) return { fillValue: given, attrs, warning };
  // In NumPy's types of time a fill value masks nothing, and so can stay.
  const keeps = holdsSameElements && source.metadata.format === 2 && dtype.unit !== undefined;
  const unmasked = keeps ? fillValueOf(modelOf(source)) || null : null;
  return { fillValue: mask ?? unmasked, attrs, warning };
}
