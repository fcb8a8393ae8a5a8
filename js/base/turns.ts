// Gives timers, input and aborts their turn during long work. Awaiting a promise that is already
// settled, as a store in memory returns, does not.

import { nextTurn } from "./platform.js";
import { IS_WORKERD } from "./workerd.js";

/** The longest that steps run one after another before timers and input get a turn. */
const SLICE_MS = 10;

let currentSlice: { startMs: number; ended: Promise<void> } | undefined;

function startSlice(): NonNullable<typeof currentSlice> {
  const ended = new Promise<void>((resolve) => {
    nextTurn(() => {
      currentSlice = undefined;
      resolve();
    });
  });
  return { startMs: performance.now(), ended };
}

/**
 * Whether work has run for a whole slice without letting the event loop run. A long loop asks at
 * each step, and if so awaits `giveTurn`.
 */
export function isTurnOver(): boolean {
  if (IS_WORKERD) return false;
  if (currentSlice) return performance.now() - currentSlice.startMs > SLICE_MS;
  // The first step of a turn always runs, however slow the machine is.
  currentSlice = startSlice();
  return false;
}

/** Waits for a turn that has time left, and throws if the signal has been aborted meanwhile. */
export async function giveTurn(signal?: AbortSignal): Promise<void> {
  while (isTurnOver()) await currentSlice?.ended;
  signal?.throwIfAborted();
}

/** Runs `step` now, or in a later turn if this one has had its share. */
export async function paced(step: () => void, signal: AbortSignal): Promise<void> {
  // Many steps may be waiting. Each looks at the time only once those before it have run.
  while (isTurnOver()) await currentSlice?.ended;
  signal.throwIfAborted();
  step();
}
