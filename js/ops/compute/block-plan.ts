// The inputs of a computation, and the grid of the blocks in which it goes through them.
import { grownShape, product } from "../../base/shape.js";
import type { Range } from "../../core/packed.js";
import type { ViewGrain } from "../../core/types.js";
import { decodedShapeOf, modelOf } from "../../model/array-model.js";
import { type CompiledExpression, compile } from "../../model/compile.js";
import type { Term } from "../../model/expression.js";
import { listTerms } from "../../model/terms.js";
import { isNeverStored, type StoredNode } from "../../storage/node.js";
import { fused } from "./fusion.js";

/** Small chunks are taken together, until a block has this many elements. */
const LEAST_BLOCK_ELEMENTS = 1 << 17;
/** A block is made no larger than this to suit the chunks of a second input. */
const MOST_BLOCK_ELEMENTS = 1 << 22;
/** A shard that can only be fetched whole is one block, unless it is larger than this. */
const MOST_WHOLE_SHARD_BYTES = 64 << 20;

export interface BlockInput extends CompiledExpression {
  /** The bytes of an element as a kernel takes it. */
  elementSize: number;
}

export interface BlockPlan {
  shape: number[];
  /** The terms that are computed, once they have been fused, and the numbers of their nodes. */
  terms: Term[];
  roots: number[];
  nodesJson: string;
  /** Each has the shape, but for the axes along which it is repeated, which have length 1. */
  inputs: BlockInput[];
  /** That of the main input's chunks. */
  chunkGrain: ViewGrain;
  /** The shape of a block. Their grid has the same phase. */
  blockShape: number[];
}

function unitOf(node: StoredNode): number[] {
  const model = modelOf(node);
  const { hasRanges, capabilities } = node.location;
  const isFetchedWhole = !hasRanges && !capabilities.isInMemory;
  const fits = model.footprint.object <= MOST_WHOLE_SHARD_BYTES;
  return (isFetchedWhole && fits ? model.shards : null) ?? decodedShapeOf(model);
}

/** The largest stored input comes first, since its chunks cost the most to decode twice. */
function byImportance(inputs: BlockInput[]): BlockInput[] {
  const isStored = ({ sources }: BlockInput): number =>
    Number(!isNeverStored(sources[0].node.metadata));
  const sizeOf = ({ view }: BlockInput): number => product(view.shape);
  return inputs.toSorted((a, b) => sizeOf(b) - sizeOf(a) || isStored(b) - isStored(a));
}

/** Halves the lengths that are furthest above their floor, until they make at most `most`. */
function shrunk(lengths: number[], floors: number[], most: number): number[] {
  const result = [...lengths];
  while (product(result) > most) {
    const excesses = result.map((length, axis) => length / floors[axis]);
    const axis = excesses.indexOf(Math.max(...excesses));
    if (excesses[axis] <= 1) break;
    result[axis] = Math.ceil(excesses[axis] / 2) * floors[axis];
  }
  return result;
}

function gridOf(
  shape: number[],
  inputs: BlockInput[],
): Pick<BlockPlan, "chunkGrain" | "blockShape"> {
  const ranked = byImportance(inputs).map((input) => ({ ...input, grain: input.view.grain() }));
  const leaders = shape.map((length, axis) =>
    ranked.find(({ view }) => view.shape[axis] === length),
  );
  const phase = leaders.map((input, axis) => input?.grain.phase[axis] ?? 0);
  const extent = shape.map((length, axis) => Math.max(length + phase[axis], 1));
  const own = leaders.map((input, axis) => Math.min(input?.grain.lengths[axis] || 1, extent[axis]));
  // The grain of listed points, or of several inputs together, may be far larger than any chunk.
  const chunkElements = ranked[0] ? product(unitOf(ranked[0].sources[0].node)) : 0;
  const ones = shape.map(() => 1);
  const lengths = shrunk(own, ones, Math.max(chunkElements, MOST_BLOCK_ELEMENTS));

  const stored = ranked.filter(({ sources }) => !isNeverStored(sources[0].node.metadata));
  const suitingAll = lengths.map((length, axis) => {
    const longest = Math.max(length, ...stored.map(({ grain }) => grain.lengths[axis]));
    return Math.ceil(Math.min(longest, extent[axis]) / length) * length;
  });
  const suiting = shrunk(suitingAll, lengths, MOST_BLOCK_ELEMENTS);
  return {
    chunkGrain: { lengths, phase: phase.map((start, axis) => start % lengths[axis]) },
    blockShape: grownShape(suiting, extent, LEAST_BLOCK_ELEMENTS),
  };
}

/** Compiles the inputs of the terms, and chooses the grid of blocks. It needs the full build. */
export async function planBlocks(
  given: Term[],
  shape: number[],
  signal?: AbortSignal,
): Promise<BlockPlan> {
  const terms = await fused(given, signal);
  const { nodes, roots, operands } = listTerms(terms);
  const inputs: BlockInput[] = [];
  for (const { expression, dtype } of operands) {
    const elementSize = Math.max(dtype.size as number, dtype.kind === "float" ? 4 : 1);
    inputs.push({ ...(await compile(expression, { signal, unitOf })), elementSize });
  }
  return {
    shape,
    terms,
    roots,
    nodesJson: JSON.stringify(nodes),
    inputs,
    ...gridOf(shape, inputs),
  };
}

/**
 * Cuts wanted ranges of an axis where blocks end. Those within one block are joined, unless a whole
 * chunk lies between them.
 */
export function segmentsOf(plan: BlockPlan, axis: number, ranges: Range[]): Range[] {
  const phase = plan.chunkGrain.phase[axis];
  const blockLength = plan.blockShape[axis];
  const blockAt = (position: number): number => Math.floor((position + phase) / blockLength);
  const chunkAt = (position: number): number =>
    Math.floor((position + phase) / plan.chunkGrain.lengths[axis]);
  const segments: Range[] = [];
  for (const range of ranges) {
    for (let { start } = range; start < range.end; ) {
      const end = Math.min((blockAt(start) + 1) * blockLength - phase, range.end);
      const last = segments.at(-1);
      const continuesLast =
        last &&
        blockAt(last.start) === blockAt(start) &&
        chunkAt(start) <= chunkAt(last.end - 1) + 1;
      if (continuesLast) last.end = end;
      else segments.push({ start, end });
      start = end;
    }
  }
  return segments;
}
