// Keeps the calling thread responsive while it computes.
import { giveTurn, isTurnOver } from "../base/turns.js";

/** Runs `step` now, or in a later turn if this one has had its share. */
export async function paced(step: () => void, signal: AbortSignal): Promise<void> {
  while (isTurnOver()) await giveTurn();
  signal.throwIfAborted();
  step();
}
