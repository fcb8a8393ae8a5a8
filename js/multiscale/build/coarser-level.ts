// The blueprint of a level's array, which is made from that of the level before once it is stored.
// That is how the source is read only once, and how a pyramid resumes like any copy.
import type { ArrayBlueprint } from "../../copy/array-blueprint.js";
import type { CopySource } from "../../copy/source.js";
import { modelOf, modelOfMetadata } from "../../model/array-model.js";
import { compile } from "../../model/compile.js";
import type { DataType } from "../../model/dtype.js";
import { arrayExpression, type Expression, type Operand } from "../../model/expression.js";
import { newArrayMetadata } from "../../ops/hierarchy/new-metadata.js";
import type { Location } from "../../storage/location.js";
import { type Attributes, justStored, type StoredNode } from "../../storage/node.js";

export interface CoarserLevel {
  /** The pyramid's group, and the array's path below it. */
  target: Location;
  path: string;
  /** Gives its elements, from those of the level before. */
  shrink(finer: Operand): Promise<Expression>;
  /** Set if each element is made of a window this wide, and one of only fill gives the fill. */
  widths?: number[];
  /** By default these are as in the level before. */
  attrs?: Attributes;
  dtype?: DataType;
}

/** The chunks and shards of the level before, but no larger than the shape needs. */
function layoutWithin(shape: number[], finer: StoredNode) {
  const { chunks: usual, shards: usualShards } = modelOf(finer);
  const chunks = usual.map((length, axis) => Math.min(length, shape[axis] || 1));
  const shards = usualShards?.map((length, axis) => {
    const neededCount = Math.ceil(shape[axis] / chunks[axis]) || 1;
    return Math.min(length / usual[axis], neededCount) * chunks[axis];
  });
  return { shape, chunks, shards };
}

export async function coarserBlueprint(
  { path: from, metadata: like }: ArrayBlueprint,
  { target, path, shrink, widths, attrs = like.attrs, dtype }: CoarserLevel,
): Promise<ArrayBlueprint> {
  const sourceFor = async (array: StoredNode): Promise<CopySource> => {
    const finer = { expression: arrayExpression(array), dtype: modelOf(array).dtype };
    const compiled = await compile(await shrink(finer));
    return { ...compiled, windows: widths && { of: array, widths } };
  };
  const finer = { location: target.child(from), metadata: justStored(like), options: {} };
  const source = await sourceFor(finer);
  const metadata = newArrayMetadata(
    {
      ...layoutWithin(source.view.shape, finer),
      ...(dtype && { dtype, fillValue: Number.NaN }),
      attrs,
      zarrFormat: like.format,
      dimensionNames: modelOfMetadata(like).dimensionNames,
    },
    { like },
  );
  return { path, metadata, source, derivation: { from, metadata: like, sourceFor } };
}
