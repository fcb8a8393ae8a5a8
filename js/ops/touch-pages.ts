// The system maps a new buffer's memory a page at a time, when each is first written. That is a
// third of the work of a large read. Over a network it can be done while the chunks are on the way.
import { nextTurn } from "../base/platform.js";
import type { Evaluation } from "./evaluation.js";

const PAGE_BYTES = 4096;
/** Touching this much takes about a millisecond, after which responses get their turn. */
const BYTES_PER_TURN = 1 << 20;
/** The rest of a larger result is left alone, since a sparse array may never write to it. */
const MOST_TOUCHED_BYTES = 256 << 20;

/** The size comes first, so that a small read asks its stores nothing. */
export function isWorthTouching(bytes: Uint8Array, { reads }: Evaluation): boolean {
  if (bytes.length <= BYTES_PER_TURN) return false;
  return reads.some(({ node }) => node.location.capabilities.isRemote);
}

/** Maps the pages of `bytes` until `work` settles. Their contents stay as they are. */
export async function touchingPages(bytes: Uint8Array, work: Promise<void>): Promise<void> {
  const end = Math.min(bytes.length, MOST_TOUCHED_BYTES);
  let position = 0;
  const touchSome = (): void => {
    const stop = Math.min(position + BYTES_PER_TURN, end);
    for (; position < stop; position += PAGE_BYTES) Atomics.or(bytes, position, 0);
    if (position < end) nextTurn(touchSome);
  };
  nextTurn(touchSome);
  try {
    await work;
  } finally {
    position = end;
  }
}
