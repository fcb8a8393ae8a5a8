import { type Bindings, core } from "./builds.js";
import type { CoreArray } from "./core-array.js";
import type { PlanSummary, ResolvedSelection, WasmPlan } from "./generated/full.js";
import { type ObjectPlan, type Piece, unpackObjectPlan } from "./packed.js";
import type { CoreSelection } from "./types.js";
import { WasmObjectHandle } from "./wasm-objects.js";

/** Checks a selection against axes of these lengths and names, and says what it takes from each. */
export function resolveSelection(
  selection: CoreSelection,
  axes: { shape: number[]; names: (string | null)[] },
): ResolvedSelection {
  return core().call((wasm) => wasm.resolveSelection(selection, axes));
}

/**
 * The stored objects that a selection touches, each planned only when its turn comes. If the core
 * is replaced on the way, the plan is rebuilt where it stood. It must be closed.
 */
export class SelectionPlan implements Iterable<ObjectPlan> {
  readonly summary: PlanSummary;
  readonly #handle: WasmObjectHandle<WasmPlan>;
  #valueShape: Float64Array | undefined;
  #takenCount = 0;

  private constructor(create: (wasm: Bindings) => WasmPlan) {
    this.#handle = new WasmObjectHandle((wasm) => {
      const plan = create(wasm);
      if (this.#valueShape) plan.broadcast(this.#valueShape);
      if (this.#takenCount > 0) plan.skip(this.#takenCount);
      return plan;
    });
    this.summary = this.#handle.use((plan) => plan.summary());
  }

  /** `shape` is the one that the caller saw, which may no longer be the array's. */
  static of(array: CoreArray, selection: CoreSelection, shape: readonly number[]): SelectionPlan {
    const lengths = Float64Array.from(shape);
    return new SelectionPlan((wasm) => array.wasmArrayIn(wasm).plan(selection, lengths));
  }

  /** The plan of one piece of a view. Its elements go where the view puts them. */
  static ofPiece(array: CoreArray, piece: Piece, shape: readonly number[]): SelectionPlan {
    const lengths = Float64Array.from(shape);
    return new SelectionPlan((wasm) => array.wasmArrayIn(wasm).planPiece(piece.words, lengths));
  }

  /** For a write: takes the elements from a value of this shape, broadcast as in NumPy. */
  broadcast(valueShape: readonly number[]): void {
    const lengths = Float64Array.from(valueShape);
    this.#handle.use((plan) => plan.broadcast(lengths));
    this.#valueShape = lengths;
  }

  *[Symbol.iterator](): Iterator<ObjectPlan> {
    while (this.#takenCount < this.summary.objectCount) {
      const packed = this.#handle.use((plan) => plan.take()) as [string, Float64Array];
      this.#takenCount++;
      yield unpackObjectPlan(packed);
    }
  }

  /** Frees its memory in the core. Iterating again starts from the first object. */
  close(): void {
    this.#handle.close();
    this.#takenCount = 0;
  }
}
