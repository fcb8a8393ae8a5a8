// Streams an expression as boxes, reading ahead within a budget.
import { linkedController } from "../base/abort.js";
import { ZarrError } from "../base/errors.js";
import type { Grid } from "../base/halves.js";
import { parseSize, type Size, settings } from "../base/settings.js";
import { product } from "../base/shape.js";
import { giveTurn, isTurnOver } from "../base/turns.js";
import type { ViewTile } from "../core/types.js";
import { decodedShapeOf, modelOf } from "../model/array-model.js";
import { type CompiledExpression, compile } from "../model/compile.js";
import type { Chunk, Data } from "../model/data.js";
import type { Expression } from "../model/expression.js";
import { Budget } from "../runtime/budget.js";
import { ComputeBudget } from "../runtime/compute-budget.js";
import { ChunkCache } from "../storage/chunk-cache.js";
import type { StoredNode } from "../storage/node.js";
import { type ElementOptions, openSource, planBox } from "./evaluation.js";
import { collect, type GetOptions } from "./read.js";
import { fitStringTiles } from "./string-tiles.js";

/** One rectangular part of an array or view, as `blocks` yields it. */
export interface Block<D = Data> extends Chunk<D> {
  /** The index of the block's first element along each axis of the array or view. */
  offset: number[];
}

/** The options of `blocks`. */
export interface BlockOptions extends Pick<GetOptions, "fields" | "raw" | "signal"> {
  /**
   * Limits the memory for the blocks that are held or read ahead, and for their stored bytes. The
   * default is 256 MB, or the size of two chunks if that is more.
   */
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
  hasStrings: boolean;
  /** Set if the tiles follow shards of strings, and so may have to be cut between these chunks. */
  chunkGrid?: Grid;
}

/** Whether reading any chunk of a shard means fetching all of it, or decoding a large index. */
function isCostlyToOpen(node: StoredNode): boolean {
  const { hasRanges, capabilities } = node.location;
  return (!hasRanges && !capabilities.isInMemory) || modelOf(node).footprint.index > 0;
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
  const { budgetedSize: elementBytes, dtype } = (await openSource(sources[0], options)).layout;
  // A shard is one block if it fits, since it then takes one request. Whether its strings fit is
  // not known. One that is costly to open is cut into as few blocks as can be.
  const unitOf = (node: StoredNode): number[] => {
    const model = modelOf(node);
    if (!model.shards) return decodedShapeOf(model);
    const fits = dtype.size !== null && product(model.shards) * elementBytes <= budget / 2;
    return fits || isCostlyToOpen(node) ? model.shards : decodedShapeOf(model);
  };
  const { signal } = options;
  const compiled = await compile(expression, { signal, unitOf });
  const hasStrings = dtype.size === null;
  const streaming = { compiled, budget, elementBytes, chunkBytes, hasStrings };
  const hasShardTiles = sources.some(({ node }) => modelOf(node).isSharded && isCostlyToOpen(node));
  if (!hasStrings || !hasShardTiles) return streaming;
  const chunkOf = (node: StoredNode): number[] => decodedShapeOf(modelOf(node));
  const { view } = await compile(expression, { signal, unitOf: chunkOf });
  return { ...streaming, chunkGrid: view.grain() };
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
    const { compiled, budget, elementBytes, chunkBytes, hasStrings, chunkGrid } = await prepare(
      expression,
      maxMem,
      elementOptions,
    );
    // It holds at least two chunks, for a box that straddles them.
    const sharedChunks = new ChunkCache({ maxBytes: Math.max(2 * chunkBytes, budget / 2) });
    // Half of the budget is for blocks, and half for the stored bytes that they are read from.
    const transfers = new Budget(budget / 2);
    const computeBudget = new ComputeBudget(budget / 2, { mayRepeat: true });
    const { strings } = transfers;
    const readBlock = async (tile: ViewTile): Promise<Block> => {
      const cache = tile.sharesChunk ? sharedChunks : undefined;
      const plan = () => planBox(compiled, tile, elementOptions);
      const { chunk } = await collect(plan, {
        raw,
        signal,
        cache,
        budget: transfers,
        computeBudget,
      });
      return { ...chunk, offset: chunk.shape.map((_, axis) => tile.offset[axis] ?? 0) };
    };

    const bytesOf = (elementCount: number): number =>
      elementCount * strings.bytesEach(elementBytes);
    const ahead: { elementCount: number; block: Promise<Block> }[] = [];
    const heldBytes = (): number =>
      bytesOf(ahead.reduce((sum, read) => sum + read.elementCount, 0));
    const hasRoomFor = (tile: ViewTile): boolean => {
      const bytes = bytesOf(product(tile.shape));
      const readAhead = Math.min(budget / 2, Math.max(AMPLE_READ_AHEAD_BYTES, 2 * bytes));
      const mostAhead = hasStrings ? strings.mostSteps : settings.concurrency;
      // Boxes from one chunk are read in turn, so that the later ones find it decoded.
      return !tile.sharesChunk && heldBytes() + bytes <= readAhead && ahead.length < mostAhead;
    };
    /** Gives out blocks until there is room for the next tile, or without one until the end. */
    async function* drainFor(next?: ViewTile): AsyncGenerator<Block, void> {
      while (ahead.length > 0 && !(next && hasRoomFor(next))) {
        const block = await ahead[0].block;
        signal.throwIfAborted();
        ahead.shift();
        yield block;
      }
    }

    const wholeTiles = compiled.view.tiles(Math.max(budget / elementBytes, 1));
    const tiles = chunkGrid
      ? fitStringTiles(wholeTiles, {
          chunkGrid,
          // Two fit the half that is for blocks: the caller's, and the next.
          mostBytes: budget / 4,
          nominalBytes: elementBytes,
          strings,
          measure: (box) => readBlock({ ...box, sharesChunk: false }),
        })
      : wholeTiles;
    for await (const tile of tiles) {
      yield* drainFor(tile);
      if (isTurnOver()) await giveTurn(signal);
      const block = readBlock(tile);
      // `drainFor` awaits the block later, and throws its failure then.
      block.catch(() => {});
      const elementCount = Math.max(product(tile.shape), chunkBytes / elementBytes);
      ahead.push({ elementCount, block });
    }
    yield* drainFor();
  } finally {
    controller.abort();
    unlink();
  }
}
