// What a copy must change in its metadata, so that its stored elements keep their meaning.
import { fillValueOf, modelOf } from "../model/array-model.js";
import { compile, type Source } from "../model/compile.js";
import { type Expression, namesOf } from "../model/expression.js";
import { checkPartsAgree } from "../model/joined-parts.js";
import { canBeMasked, hasPlainBackground, maskOf, namesEveryAxis } from "../model/mask.js";
import type { RecordSpelling } from "../model/record-spelling.js";
import { computationOf, storedArraysOf } from "../ops/computation.js";
import type { Attributes, StoredNode } from "../storage/node.js";
import { type ArrayBlueprint, arrayBlueprint } from "./array-blueprint.js";
import type { LayoutOptions } from "./options.js";
import { placeMask } from "./place-mask.js";

export interface CopiedArray {
  /** Below the target. Empty for the target itself. */
  path: string;
  expression: Expression;
  attrs: Attributes;
  /** Whether the arrays beside it are a dataset's. A v3 scalar has no names to show that by. */
  isAmongVariables?: boolean;
  /** Whether it is a level of an OME-Zarr image, or becomes one. */
  isImage?: boolean;
}

export type CopiedArrayOptions = LayoutOptions & { dtype?: RecordSpelling };

function isVariable(array: StoredNode, { isAmongVariables = false }: CopiedArray): boolean {
  if (namesEveryAxis(array)) return true;
  const { format, attrs } = array.metadata;
  const isV3Scalar = format === 3 && modelOf(array).shape.length === 0;
  return isV3Scalar && (isAmongVariables || attrs._FillValue !== undefined);
}

/**
 * The fill value of a v2 variable that has no mask. Any but NaN would become one. With null, absent
 * chunks read as zeros, so those that held another value are written out.
 */
function unmaskingFillValue(source: StoredNode): null | undefined {
  const { dtype } = modelOf(source);
  // xarray cannot open a v2 record that has a fill value.
  if (!canBeMasked(dtype)) return dtype.kind === "struct" ? null : undefined;
  const isNaNFill = dtype.kind === "float" && Number.isNaN(fillValueOf(modelOf(source)));
  return isNaNFill ? undefined : null;
}

/** A computed array has no format or codecs of its own to pass on. */
function withStoredDefaults(options: LayoutOptions, sources: Source[]): LayoutOptions {
  const { zarrFormat = storedArraysOf(sources)[0].metadata.format, codecs, compressor } = options;
  const usesDefault = codecs === undefined && compressor === undefined;
  return { ...options, zarrFormat, ...(usesDefault && { compressor: "zstd" }) };
}

/**
 * The copy of an array or a view. A dataset's variable keeps its mask, which the formats hold in
 * different places. Any other array keeps its fill value. `options.attrs` are added to its own.
 */
export async function copiedArrayBlueprint(
  array: CopiedArray,
  given: CopiedArrayOptions,
): Promise<ArrayBlueprint> {
  const { path, expression } = array;
  const { sources } = await compile(expression, { signal: given.signal });
  const parts = sources.map(({ node }) => node);
  const layout = computationOf(parts[0]) ? withStoredDefaults(given, sources) : given;
  // A group may hold other arrays besides those of records.
  const options = { ...layout, dtype: modelOf(parts[0]).dtype.fields && given.dtype };
  const attributesOf = (part: StoredNode, own = part.metadata.attrs): Attributes => ({
    ...own,
    ...(isVariable(part, array) && { _FillValue: maskOf(part) }),
    ...options.attrs,
  });
  checkPartsAgree(parts, attributesOf);

  const [source] = parts;
  const { zarrFormat = source.metadata.format } = options;
  const attrs = { ...array.attrs, ...options.attrs };
  const literal = await arrayBlueprint(path, expression, { ...options, attrs });
  const wasVariable = isVariable(source, array);
  const names = options.dimensionNames === undefined ? namesOf(expression) : options.dimensionNames;
  const staysNamed = names !== null && !names.includes(null);
  // A scalar has no axes to name, so only an explicit `dimensionNames: []` makes it a variable.
  const isNamed = (names?.length ?? 0) > 0 || options.dimensionNames !== undefined;
  const becomesVariable = staysNamed && (wasVariable || isNamed);
  const losesFillValue = zarrFormat === 2 && options.fillValue !== undefined;
  const movesMask = zarrFormat !== source.metadata.format || losesFillValue;
  if (!movesMask || !(wasVariable || becomesVariable)) return literal;
  if (array.isImage && hasPlainBackground(source)) return literal;

  const { dtype } = modelOf(source);
  const target = { dtype, zarrFormat, fillValue: options.fillValue };
  const placed = placeMask(attributesOf(source, array.attrs), target);
  let { fillValue, dimensionNames } = options;
  if (zarrFormat === 2 && fillValue === undefined) {
    fillValue = placed.mask ?? (becomesVariable ? unmaskingFillValue(source) : undefined);
  }
  // xarray needs the names of a v2 variable's axes even if there are none.
  if (zarrFormat === 2 && becomesVariable) dimensionNames = names;
  const changes = { fillValue, dimensionNames, attrs: placed.attrs };
  const blueprint = await arrayBlueprint(path, expression, { ...options, ...changes });
  return { ...blueprint, warning: placed.warning, releasedMetadata: literal.metadata };
}
