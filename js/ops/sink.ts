import type { Runs } from "../core/runs.js";

/** Where an evaluation's elements go. Reads, blocks, copies and saves differ only in this. */
export interface Sink {
  /** Takes packed elements, which are valid only during the call. */
  place(elements: Uint8Array, runs: Runs): void;
  /** Takes one element for many places, as for a chunk that is not stored. */
  fill(element: Uint8Array, runs: Runs): void;
  /** Whether every place holds this element already, so that filling with it can be skipped. */
  isFilledWith(element: Uint8Array): boolean;
  /** Its memory, if all threads share that. Tasks then put elements in place themselves. */
  readonly shared: Uint8Array | undefined;
}
