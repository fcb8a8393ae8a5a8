// Some arrays are not stored. Each of their chunks is worked out from other arrays when it is read.
import type { Box } from "../base/shape.js";
import type { CompiledExpression, Source } from "../model/compile.js";
import type { Budget } from "../runtime/budget.js";
import type { Allowance } from "../runtime/scheduler.js";
import type { ChunkCache } from "../storage/chunk-cache.js";
import type { StoredNode } from "../storage/node.js";

/** How a computed chunk may read its inputs. It is handed down by the call that wants the chunk. */
export interface InputOptions {
  signal?: AbortSignal;
  /** In place of the arrays' own. Null is none. */
  cache?: ChunkCache | null;
  allowance?: Allowance;
  /** One that several evaluations share, where there is no allowance. */
  budget?: Budget;
}

export interface Computation {
  /** Tells it from any other computation on the same inputs, such as `field "x"`. */
  name: string;
  inputs: CompiledExpression[];
  /** The bytes of the chunk with this key, as a store would have them. */
  chunkAt(key: string, options: InputOptions): Promise<Uint8Array>;
}

/** Gives the elements of a box: their bytes side by side, or a list if their length varies. */
export type BoxReader = (box: Box, options: InputOptions) => Promise<Uint8Array | Uint8Array[]>;

const computationsByStore = new WeakMap<object, Computation>();

export function markAsComputed({ location }: StoredNode, computation: Computation): void {
  computationsByStore.set(location.store, computation);
}

/** Undefined for an array that is stored. */
export function computationOf({ location }: StoredNode): Computation | undefined {
  return computationsByStore.get(location.store);
}

/** The sources, each followed by all that it is computed from. */
export function withInputs(sources: readonly Source[]): Source[] {
  return sources.flatMap((source) => {
    const inputs = computationOf(source.node)?.inputs ?? [];
    return [source, ...inputs.flatMap((input) => withInputs(input.sources))];
  });
}

/** The stored arrays that reading these sources reads in the end. */
export function storedArraysOf(sources: readonly Source[]): StoredNode[] {
  return withInputs(sources)
    .map(({ node }) => node)
    .filter((node) => !computationOf(node));
}
