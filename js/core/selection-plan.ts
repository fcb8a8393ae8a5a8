import { type Bindings, core } from "./builds.js";
import type { CoreArray } from "./core-array.js";
import type { ResolvedSelection, WasmPlan } from "./generated/full.js";
import {
  asWords,
  type ChunkProjection,
  type ObjectPlan,
  type Piece,
  type PlanSummary,
  PORTION_CHUNKS,
  packBasicSelection,
  projectionsBetween,
  unpackObjectPlans,
  unpackSummary,
} from "./packed.js";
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
 * The stored objects that a selection touches, planned a few at a time. If the core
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
    this.summary = unpackSummary(this.#handle.use((plan) => plan.summary()));
  }

  /** `shape` is the one that the caller saw, which may no longer be the array's. */
  static of(array: CoreArray, selection: CoreSelection, shape: readonly number[]): SelectionPlan {
    const lengths = asWords(shape);
    const basic = packBasicSelection(selection);
    return new SelectionPlan((wasm) => {
      const wasmArray = array.wasmArrayIn(wasm);
      return basic
        ? wasmArray.planBasic(asWords(basic), lengths)
        : wasmArray.plan(selection, lengths);
    });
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

  *#portionsFrom(start: Float64Array, chunkCount: number): Iterable<ChunkProjection[]> {
    let next: Float64Array | undefined = start;
    while (next) {
      const cursor: Float64Array = next;
      const [words, rest] = this.#handle.use((plan) => plan.takeProjections(cursor, chunkCount));
      next = rest;
      yield projectionsBetween(words, 0, words.length);
    }
  }

  /** The object, with projections that are made from the cursor only when they are asked for. */
  #deferred(object: ObjectPlan, cursor: Float64Array): ObjectPlan {
    const portions = (chunkCount: number) => this.#portionsFrom(cursor, chunkCount);
    let all: ChunkProjection[] | undefined;
    const deferred = {
      ...object,
      get projections() {
        all ??= [...portions(PORTION_CHUNKS)].flat();
        return all;
      },
    };
    // It is not enumerable, so that a copy which is given other projections does not take it along.
    return Object.defineProperty(deferred, "portions", { value: portions });
  }

  #take(): ObjectPlan[] {
    const [keys, words, cursor] = this.#handle.use((plan) => plan.take());
    const objects = unpackObjectPlans(keys, words);
    if (cursor) objects.push(this.#deferred(objects.pop() as ObjectPlan, cursor));
    this.#takenCount += objects.length;
    return objects;
  }

  *[Symbol.iterator](): Iterator<ObjectPlan> {
    while (this.#takenCount < this.summary.objectCount) {
      yield* this.#take();
    }
  }

  /** Frees its memory in the core. Iterating again starts from the first object. */
  close(): void {
    this.#handle.close();
    this.#takenCount = 0;
  }
}
