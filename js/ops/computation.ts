// Some arrays are not stored. Each of their chunks is worked out from other arrays when it is read.
import type { Piece } from "../core/packed.js";
import type { CompiledExpression, Source } from "../model/compile.js";
import type { ComputeBudget } from "../runtime/compute-budget.js";
import type { StoredNode } from "../storage/node.js";

/** How a computed chunk may read its inputs. It is handed down by the call that wants the chunk. */
export interface ComputeOptions {
  signal: AbortSignal;
  computeBudget: ComputeBudget;
  /** Null keeps the inputs out of their caches. */
  cache?: null;
  /** Is told how many more of the chunk's steps are done. */
  onSteps?(count: number): void;
}

export interface Computation {
  /** Tells it from any other computation on the same inputs, such as `field "x"`. */
  name: string;
  inputs: CompiledExpression[];
  /** What a chunk counts for in a call's progress. */
  stepsPerChunk: number;
  /** The budget for a call that is given none. */
  maxMem?: number;
  /**
   * The bytes of the chunk with this key, as a store would have them. Only the elements that
   * `pieces` select have to be right.
   */
  chunkAt(key: string, options: ComputeOptions & { pieces?: Piece[] }): Promise<Uint8Array>;
}

const computationsByStore = new WeakMap<object, Computation>();

export function markAsComputed({ location }: StoredNode, computation: Computation): void {
  computationsByStore.set(location.store, computation);
}

/** Undefined for an array that is stored. */
export function computationOf({ location }: StoredNode): Computation | undefined {
  return computationsByStore.get(location.store);
}

/** The sources, each followed by all that it is computed from, unless that has come before. */
export function withInputs(sources: readonly Source[], seen = new Set<Computation>()): Source[] {
  return sources.flatMap((source) => {
    const computation = computationOf(source.node);
    if (!computation || seen.has(computation)) return source;
    seen.add(computation);
    return [source, ...computation.inputs.flatMap((input) => withInputs(input.sources, seen))];
  });
}

/** The stored arrays that reading these sources reads in the end. */
export function storedArraysOf(sources: readonly Source[]): StoredNode[] {
  return withInputs(sources)
    .map(({ node }) => node)
    .filter((node) => !computationOf(node));
}
