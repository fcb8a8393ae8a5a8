// The metadata of one array that a copy makes, and whether its stored objects can go as they are.
import { show } from "../base/errors.js";
import { product, sameItems } from "../base/shape.js";
import { sameEncoding } from "../core/editing.js";
import { type ArrayModel, modelOf, modelOfMetadata, objectShapeOf } from "../model/array-model.js";
import { compile, type Source } from "../model/compile.js";
import type { DataTypeLike } from "../model/dtype.js";
import { chunksOf, type Expression, namesOf, shapeOf } from "../model/expression.js";
import { computationOf } from "../ops/computation.js";
import { newArrayMetadata } from "../ops/hierarchy/new-metadata.js";
import type { NodeMetadata, StoredNode } from "../storage/node.js";
import { type LayoutOptions, requestedShape, requestedShards } from "./options.js";
import type { Cast, CopySource } from "./source.js";

/** How an array follows from one that the same copy has made before it. */
export interface Derivation {
  /** The path of that array below the target. */
  from: string;
  /** Its metadata. */
  metadata: NodeMetadata;
  sourceFor(array: StoredNode): Promise<CopySource>;
}

export interface ArrayBlueprint {
  /** Below the target. Empty for the target itself. */
  path: string;
  metadata: NodeMetadata;
  source: CopySource;
  /** Set for a level of a pyramid. Its `source` cannot be read until the level before is there. */
  derivation?: Derivation;
  /** Where the source starts in the array, if it goes into part of one that exists. */
  origin?: number[];
  /** Its values are left for later. */
  isMetadataOnly?: boolean;
  /** Says what the array cannot keep of its source. */
  warning?: string;
  /** Says that it has other chunks than its source, although none were asked for. */
  chunksWarning?: string;
  /** Its metadata as version 0.1.0 wrote it, with the mask elsewhere or another name of type. */
  releasedMetadata?: NodeMetadata;
  /** Set if version 0.1.0 gave it other chunks, so that none of those may be kept. */
  hasOtherChunks?: boolean;
  /** Set if version 0.1.0 stored other elements for the same call, perhaps under this metadata. */
  hasCorrectedElements?: boolean;
}

/** `attrs` are all the attributes. What is left out follows from the view and its first array. */
export interface ArrayBlueprintOptions extends LayoutOptions {
  dtype?: DataTypeLike;
  cast?: Cast;
}

/** A view's chunks are replaced if they are smaller than this and there are many, or larger. */
const TINY_CHUNK_BYTES = 4096;
const MANY_CHUNKS = 1000;
const HUGE_CHUNK_BYTES = 64 << 20;

const ENCODING_OPTIONS = [
  "dtype",
  "fillValue",
  "compressor",
  "filters",
  "codecs",
  "order",
  "separator",
] as const;

/** Where an expression starts in its array, if it is no more than a box of it. */
async function originInArray(expression: Expression): Promise<number[] | undefined> {
  switch (expression.op) {
    case "array":
      return computationOf(expression.node) ? undefined : expression.axes.map(() => 0);
    case "lazy":
      return originInArray(await expression.load());
    case "decode":
    case "recode":
      return originInArray(expression.of);
    case "select": {
      const beneath = await originInArray(expression.of);
      const starts = expression.choices.flatMap((choice) =>
        choice.kind === "range" && choice.step === 1 ? [choice.start] : [],
      );
      if (starts.length !== beneath?.length) return undefined;
      return starts.map((start, axis) => start + beneath[axis]);
    }
    default:
      return undefined;
  }
}

/** Where an expression starts in its array, if it is a box made of whole chunks or shards. */
async function alignedOrigin(
  expression: Expression,
  source: Source,
): Promise<number[] | undefined> {
  const model = modelOf(source.node);
  const origin = model.hasRegularGrid ? await originInArray(expression) : undefined;
  const shape = shapeOf(expression);
  const isAligned = origin?.every((start, axis) => {
    const length = objectShapeOf(model)[axis];
    const end = start + shape[axis];
    return start % length === 0 && (end % length === 0 || end === source.shape[axis]);
  });
  return isAligned ? origin : undefined;
}

/**
 * The default chunks for a view's copy. They are the view's own, unless those are far smaller or
 * larger than the source's, in which case they are chosen as for a new array.
 */
function sensibleChunks(expression: Expression, source: ArrayModel): number[] {
  const shape = shapeOf(expression);
  const chunks = chunksOf(expression);
  if (shape.includes(0)) {
    return chunks.map((length, axis) =>
      shape[axis] > 0 ? length : (source.chunks[axis] ?? length),
    );
  }
  const { dtype, footprint } = source;
  const bytes = product(chunks) * footprint.element;
  const areTiny =
    bytes < Math.min(footprint.chunk / 8, TINY_CHUNK_BYTES) &&
    product(shape) > MANY_CHUNKS * product(chunks);
  const areHuge = bytes > Math.max(footprint.chunk, HUGE_CHUNK_BYTES);
  if (!areTiny && !areHuge) return chunks;
  // v2 has every layout of records.
  const zarrFormat = dtype.fields ? 2 : 3;
  return modelOfMetadata(newArrayMetadata({ shape, dtype, zarrFormat })).chunks;
}

/** v2 names all axes or none. */
function usualDimensionNames(expression: Expression, source: ArrayModel, zarrFormat: 2 | 3) {
  const names = namesOf(expression);
  const isNamed = zarrFormat === 2 ? !names.includes(null) : names.some((name) => name !== null);
  const hasAnyToKeep = names.length > 0 || source.dimensionNames !== null;
  return isNamed && hasAnyToKeep ? names : null;
}

export async function arrayBlueprint(
  path: string,
  expression: Expression,
  { cast, ...options }: ArrayBlueprintOptions,
): Promise<ArrayBlueprint> {
  const compiled = await compile(expression, { signal: options.signal });
  const [first] = compiled.sources;
  const like = first.node.metadata;
  const source = modelOf(first.node);
  const { zarrFormat = like.format } = options;
  const origin = await alignedOrigin(expression, first);

  const array = { path, axes: expression.axes };
  const usualChunks = origin ? source.chunks : sensibleChunks(expression, source);
  let chunks = requestedShape(options.chunks, array, usualChunks);
  let shards = requestedShards(options.shards, array, chunks ?? usualChunks);
  const keepsShards = !chunks && !shards && options.shards !== null && !options.codecs;
  if (keepsShards && origin && zarrFormat === 3) shards = source.shards ?? undefined;
  // Where the usual chunks do not divide the shards, the core chooses others.
  const divideShards = usualChunks.every((length, axis) => !shards || shards[axis] % length === 0);
  if (divideShards) chunks ??= usualChunks;

  const isConverted = cast !== undefined || first.conversion !== undefined;
  const mayBeVerbatim = origin !== undefined && !isConverted && !options.writeEmptyChunks;
  const keepDocument =
    mayBeVerbatim &&
    zarrFormat === like.format &&
    sameItems(chunks, source.chunks) &&
    sameItems(shards, source.shards) &&
    ENCODING_OPTIONS.every((name) => options[name] === undefined);
  const { dimensionNames = usualDimensionNames(expression, source, zarrFormat) } = options;
  const shape = shapeOf(expression);
  const layout = { ...options, shape, chunks, shards, zarrFormat, dimensionNames };
  const metadata = newArrayMetadata(layout, { like, keepDocument });
  // Version 0.1.0 wrote `struct` in every document that it made.
  const wasRespelled = !keepDocument && Object(metadata.document.data_type).name === "structured";
  const releasedMetadata = wasRespelled
    ? newArrayMetadata(
        { ...layout, dtype: { name: "struct" } },
        { like: options.dtype ? metadata : like },
      )
    : undefined;
  const isVerbatim = mayBeVerbatim && sameEncoding(like.files, metadata.files);
  const verbatimOrigin = isVerbatim ? origin : undefined;
  const chunksWarning =
    chunks || !origin
      ? undefined
      : `the chunks ${show(usualChunks)} do not divide the shards ${show(shards)}, so they ` +
        `become ${show(modelOfMetadata(metadata).chunks)}; give chunks to choose others`;
  return {
    path,
    metadata,
    releasedMetadata,
    chunksWarning,
    source: { ...compiled, cast, verbatimOrigin },
  };
}
