// Keeps the calling thread responsive while it computes.
import { nextTurn } from "../base/platform.js";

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

/** Runs `step` now, or in a later turn if this one has had its share. */
export async function paced(step: () => void, signal: AbortSignal): Promise<void> {
  while (currentSlice && performance.now() - currentSlice.startMs > SLICE_MS) {
    await currentSlice.ended;
  }
  currentSlice ??= startSlice();
  signal.throwIfAborted();
  step();
}
