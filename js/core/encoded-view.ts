import type { Box } from "../base/shape.js";
import { core } from "./builds.js";
import type { WasmView } from "./generated/full.js";
import { type Piece, packBox, unpackBox, unpackPiece } from "./packed.js";
import { packView, type ViewNode } from "./packed-view.js";
import type { ViewGrain, ViewTile } from "./types.js";
import { WasmObjectCache, WasmObjectHandle } from "./wasm-objects.js";

/** Few are read at once, and one that lists millions of points is large. */
const MOST_CACHED_VIEWS = 4;

const wasmViews = /* @__PURE__ */ new WasmObjectCache<Float64Array, WasmView>(
  MOST_CACHED_VIEWS,
  (wasm, words) => new wasm.WasmView(words),
);

/** The index maps of an expression, in the form in which the core resolves them. */
export class EncodedView {
  readonly shape: number[];
  readonly words: Float64Array;

  constructor(root: ViewNode) {
    this.shape = root.shape;
    this.words = packView(root);
  }

  /** The selections of the sources that together fill a box of the view. */
  pieces(box: Box): Piece[] {
    const pieces = core().call((wasm) => wasmViews.get(wasm, this.words).pieces(packBox(box)));
    return pieces.map(unpackPiece);
  }

  /** Boxes of the sources that hold every element of a box of the view, and perhaps others. */
  reach(box: Box): { sourceId: number; box: Box }[] {
    const reached = core().call((wasm) => wasmViews.get(wasm, this.words).reach(packBox(box)));
    return reached.map(([sourceId, words]) => ({ sourceId, box: unpackBox(words) }));
  }

  /** The regular grid that best stands for the chunks beneath. */
  grain(): ViewGrain {
    return core().call((wasm) => wasmViews.get(wasm, this.words).grain());
  }

  /** Boxes of at most so many elements that cover the view, with those of each chunk together. */
  *tiles(mostElements: number): Generator<ViewTile, void> {
    let takenCount = 0;
    const handle = new WasmObjectHandle((wasm) => {
      const tiles = new wasm.WasmTiles(this.words, mostElements);
      for (let skipped = 0; skipped < takenCount; skipped++) tiles.take();
      return tiles;
    });
    try {
      for (;;) {
        const tile = handle.use((tiles) => tiles.take());
        if (!tile) return;
        takenCount++;
        yield tile;
      }
    } finally {
      handle.close();
    }
  }
}
