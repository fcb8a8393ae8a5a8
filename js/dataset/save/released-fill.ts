// The fill value and the mask that version 0.1.0 gave a saved variable. They went into the record
// of a save that it left unfinished, which is known by them. Nothing is written this way any more.
import { toBase64Float } from "../../copy/place-mask.js";
import { fillValueOf, modelOf } from "../../model/array-model.js";
import { attributeNumber, omitAttributes } from "../../model/cf-attributes.js";
import type { Scalar } from "../../model/data.js";
import { isList } from "../../model/dtype.js";
import { attributesAsVariable } from "../../model/mask.js";
import type { Attributes, StoredNode } from "../../storage/node.js";
import { type Fill, type FillRequest, numericFill } from "./fill.js";

/** It missed the mask of a v2 array that was given to `dataset`. `attrs` are the variable's. */
export function releaseMissedMask(attrs: Attributes, source: StoredNode): boolean {
  const mask = attributesAsVariable(source)._FillValue;
  return mask !== source.metadata.attrs._FillValue && mask === attrs._FillValue;
}

/** For such a variable. Other numbers had the fill value and the mask that they have today. */
export function releasedNumericFill(request: FillRequest): Fill {
  return numericFill({ ...request, attrs: omitAttributes(request.attrs, ["_FillValue"]) });
}

/** It took an empty or zero mask for none, and kept that of text in `_FillValue`. */
export function releasedOtherFill(request: FillRequest, given: Scalar | null | undefined): Fill {
  const { dtype, zarrFormat, source, holdsSameElements } = request;
  const attribute = request.attrs._FillValue;
  const isText = dtype.name === "string" || dtype.name === "fixed_length_utf32";
  const isComplex = dtype.kind === "complex";

  let mask: unknown = null;
  if (holdsSameElements && source.metadata.format === 2) {
    mask = fillValueOf(modelOf(source)) || null;
  } else if (isComplex && isList(attribute)) {
    mask = Array.from(attribute, (part) => Number(attributeNumber(part, "_FillValue")));
  } else if (isComplex || isText) {
    mask = attribute || null;
  }

  if (zarrFormat === 2) {
    const usual = dtype.kind === "struct" ? null : (mask as Scalar | null);
    const attrs = omitAttributes(request.attrs, ["_FillValue"]);
    return { fillValue: given === undefined ? usual : given, attrs };
  }
  let spelling = isText || dtype.kind === "bool" ? mask : null;
  if (isComplex && isList(mask)) spelling = Array.from(mask as number[], toBase64Float);
  return { fillValue: given, attrs: { ...request.attrs, _FillValue: spelling ?? attribute } };
}
