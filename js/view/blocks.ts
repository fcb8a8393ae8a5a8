// Streams a view as boxes, reading ahead within a budget.
import { type Chunk, product } from "../array/dtype.js";
import { chunkBytesOf, formOf, nominalSize } from "../array/form.js";
import { linkedController } from "../base/abort.js";
import { ZarrError } from "../base/errors.js";
import { parseSize, settings } from "../base/settings.js";
import { ChunkCache } from "../engine/cache.js";
import type { Handle } from "../hierarchy/node.js";
import type { Expression } from "./expression.js";
import { formOfLeaf, readCompiled } from "./gather.js";
import type { Block, BlockOptions } from "./view.js";
import { loadViews } from "./views-core.js";
import { boxOf, compile, toBox } from "./words.js";

const DEFAULT_BYTES = 256e6;
const MOST_AHEAD_BYTES = 32 << 20;

/** `grows` is how many bytes the caller makes of each element, besides those read. */
export async function* blocks(
  expression: Expression,
  options: BlockOptions,
  grows = 0,
): AsyncGenerator<Block, void> {
  const { fields, raw, maxMem } = options;
  const stored = ({ folder, snapshot }: Handle) => formOf(folder, snapshot.info, undefined, false);
  const { leaves } = await compile(expression, options.signal);
  const chunkBytes = leaves.reduce(
    (most, { handle }) => Math.max(most, chunkBytesOf(stored(handle))),
    0,
  );
  const budget =
    maxMem === undefined ? Math.max(DEFAULT_BYTES, 2 * chunkBytes) : parseSize(maxMem, "maxMem");
  if (budget < chunkBytes)
    throw new ZarrError(
      "LIMIT_EXCEEDED",
      `the smallest maxMem that holds one chunk is ${chunkBytes} bytes`,
    );
  const size = nominalSize(await formOfLeaf(leaves[0], { fields, widen: !raw })) + grows;
  // A shard is one block if it fits, since it then takes one request.
  const view = await compile(expression, options.signal, (handle) => {
    const { shards, chunks, sharded } = stored(handle);
    return shards && (!sharded || product(shards) * size <= budget / 2) ? shards : chunks;
  });

  const core = await loadViews();
  const [bindings, tiles] = core.call(
    (wasm) => [wasm, new wasm.Tiles(view.words, Math.max(budget / size, 1))] as const,
  );
  // At least two chunks, for a box that straddles them.
  const shared = new ChunkCache({ maxBytes: Math.max(2 * chunkBytes, budget / 2) });
  const { controller, unlink } = linkedController(options.signal);
  const ahead: { bytes: number; block: Promise<Block> }[] = [];
  try {
    for (;;) {
      const tile = core.call(() => tiles.take());
      const bounds = tile?.subarray(1) ?? [];
      const { offset, shape } = toBox(bounds);
      const bytes = product(shape) * size;
      // Boxes from one chunk are read in turn, so that the later ones find it decoded.
      const room =
        !tile || tile[0] ? 0 : Math.min(budget / 2, Math.max(MOST_AHEAD_BYTES, 2 * bytes)) - bytes;
      const held = (): number =>
        ahead.reduce((sum, read) => sum + Math.max(read.bytes, chunkBytes), 0);
      while (ahead.length > 0 && (held() > room || ahead.length >= settings.concurrency)) {
        const block = await ahead[0].block;
        controller.signal.throwIfAborted();
        ahead.shift();
        yield block;
      }
      if (!tile) return;
      const reading = {
        fields,
        raw,
        signal: controller.signal,
        cache: tile[0] ? shared : undefined,
      };
      const block = readCompiled(boxOf(view, bounds), shape, false, reading).then((read) => {
        const { shape: full } = read as Chunk;
        return { ...(read as Chunk), offset: full.map((_, axis) => offset[axis] ?? 0) };
      });
      // Its failure is reported when its turn comes.
      block.catch(() => {});
      ahead.push({ bytes, block });
    }
  } finally {
    controller.abort();
    unlink();
    if (core.isCurrent(bindings)) tiles.free();
  }
}
