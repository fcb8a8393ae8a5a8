// Streams an expression as boxes, reading ahead within a budget.
import { linkedController } from "../base/abort.js";
import { ZarrError } from "../base/errors.js";
import { parseSize, type Size, settings } from "../base/settings.js";
import { product } from "../base/shape.js";
import type { ViewTile } from "../core/types.js";
import { decodedShapeOf, modelOf } from "../model/array-model.js";
import { type CompiledExpression, compile } from "../model/compile.js";
import type { Chunk, Data } from "../model/data.js";
import type { Expression } from "../model/expression.js";
import { ChunkCache } from "../storage/chunk-cache.js";
import type { StoredNode } from "../storage/node.js";
import { type ElementOptions, openSource, planBox } from "./evaluation.js";
import { collect, type GetOptions } from "./read.js";

/** A box of an array or view. */
export interface Block<D = Data> extends Chunk<D> {
  /** Where its first element lies. */
  offset: number[];
}

export interface BlockOptions extends Pick<GetOptions, "fields" | "raw" | "signal"> {
  /** Bounds the blocks that are held at once, those read ahead included. The default is 256 MB. */
  maxMem?: Size;
}

const DEFAULT_BUDGET = 256e6;
/** Reading further ahead than this does not make it faster. */
const AMPLE_READ_AHEAD_BYTES = 32 << 20;

interface Streaming {
  compiled: CompiledExpression;
  budget: number;
  /** What an element, and the largest chunk, count for in the budget. */
  elementBytes: number;
  chunkBytes: number;
}

async function prepare(
  expression: Expression,
  maxMem: Size | undefined,
  options: ElementOptions,
): Promise<Streaming> {
  const { sources } = await compile(expression, options);
  const chunkBytes = sources.reduce(
    (most, { node }) => Math.max(most, modelOf(node).footprint.chunk),
    0,
  );
  const budget =
    maxMem === undefined ? Math.max(DEFAULT_BUDGET, 2 * chunkBytes) : parseSize(maxMem, "maxMem");
  if (budget < chunkBytes) {
    throw new ZarrError(
      "LIMIT_EXCEEDED",
      `the smallest maxMem that holds one chunk is ${chunkBytes} bytes`,
    );
  }
  const elementBytes = (await openSource(sources[0], options)).layout.budgetedSize;
  // A shard is one block if it fits, since it then takes one request.
  const unitOf = (node: StoredNode): number[] => {
    const model = modelOf(node);
    const shardFits = model.shards && product(model.shards) * elementBytes <= budget / 2;
    return shardFits ? (model.shards as number[]) : decodedShapeOf(model);
  };
  const compiled = await compile(expression, { signal: options.signal, unitOf });
  return { compiled, budget, elementBytes, chunkBytes };
}

/** Every element once, as boxes that follow the chunks beneath. */
export async function* blocks(
  expression: Expression,
  { fields, raw, maxMem, signal: givenSignal }: BlockOptions,
): AsyncGenerator<Block, void> {
  const { controller, unlink } = linkedController(givenSignal);
  const { signal } = controller;
  const elementOptions = { fields, widenFloats: !raw, signal };
  try {
    const { compiled, budget, elementBytes, chunkBytes } = await prepare(
      expression,
      maxMem,
      elementOptions,
    );
    // It holds at least two chunks, for a box that straddles them.
    const sharedChunks = new ChunkCache({ maxBytes: Math.max(2 * chunkBytes, budget / 2) });
    const readBlock = async (tile: ViewTile): Promise<Block> => {
      const cache = tile.sharesChunk ? sharedChunks : undefined;
      const plan = () => planBox(compiled, tile, elementOptions);
      const { chunk } = await collect(plan, { raw, signal, cache });
      return { ...chunk, offset: chunk.shape.map((_, axis) => tile.offset[axis] ?? 0) };
    };

    const ahead: { bytes: number; block: Promise<Block> }[] = [];
    /** Gives out blocks until those that are left hold at most `bytes`. */
    async function* drainTo(bytes: number): AsyncGenerator<Block, void> {
      const heldBytes = (): number => ahead.reduce((sum, read) => sum + read.bytes, 0);
      while (ahead.length > 0 && (heldBytes() > bytes || ahead.length >= settings.concurrency)) {
        const block = await ahead[0].block;
        signal.throwIfAborted();
        ahead.shift();
        yield block;
      }
    }

    for (const tile of compiled.view.tiles(Math.max(budget / elementBytes, 1))) {
      const bytes = product(tile.shape) * elementBytes;
      const readAhead = Math.min(budget / 2, Math.max(AMPLE_READ_AHEAD_BYTES, 2 * bytes));
      // Boxes from one chunk are read in turn, so that the later ones find it decoded.
      yield* drainTo(tile.sharesChunk ? 0 : readAhead - bytes);
      const block = readBlock(tile);
      // Its failure is reported when its turn comes.
      block.catch(() => {});
      ahead.push({ bytes: Math.max(bytes, chunkBytes), block });
    }
    yield* drainTo(0);
  } finally {
    controller.abort();
    unlink();
  }
}
