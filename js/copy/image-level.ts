// The copy of an array that is a level of an OME-Zarr image.
import { unlessCode } from "../base/errors.js";
import { modelOf } from "../model/array-model.js";
import { arrayExpression } from "../model/expression.js";
import type { StoredNode } from "../storage/node.js";
import type { ArrayBlueprint } from "./array-blueprint.js";
import { type CopiedArray, type CopiedArrayOptions, copiedArrayBlueprint } from "./meaning.js";

export interface CopiedLevel extends CopiedArray {
  node: StoredNode;
  /** As its image has them. */
  axisNames: string[];
}

/**
 * Its axes can be named in `chunks` and `shards`. In another format it gets what OME-Zarr asks for
 * there: the names of its axes, and chunk keys that are nested.
 */
export async function copiedLevelBlueprint(
  { node, axisNames, ...array }: CopiedLevel,
  options: CopiedArrayOptions,
): Promise<ArrayBlueprint> {
  const expression = arrayExpression({ ...node, impliedNames: axisNames });
  const isConverted = options.zarrFormat !== node.metadata.format;
  const defaults = isConverted
    ? { dimensionNames: axisNames, separator: "/" as const }
    : { dimensionNames: modelOf(node).dimensionNames };
  const blueprint = await copiedArrayBlueprint(
    { ...array, expression, isImage: true },
    {
      ...options,
      dimensionNames: options.dimensionNames ?? defaults.dimensionNames,
      separator: options.separator ?? defaults.separator,
    },
  );
  if (!isConverted) return blueprint;

  // The rest is for resuming a copy that version 0.1.0 left unfinished.
  const plain = await unlessCode(copiedArrayBlueprint(array, options), "INVALID_VALUE");
  return { ...blueprint, releasedMetadata: plain?.releasedMetadata ?? plain?.metadata };
}
