import { linkedController } from "../base/abort.js";
import { settings } from "../base/settings.js";
import { pool } from "./pool.js";

export interface Progress {
  done: number;
  total: number;
}

export interface LaneOptions<T> {
  signal?: AbortSignal;
  onProgress?: (progress: Progress) => void;
  total?: number;
  /** The most items at a time, if not the `concurrency` setting. */
  most?: number;
  /** The memory that an item holds while it is in flight. */
  weigh?: (item: T) => number;
}

/** The back-pressure: beyond this many bytes in flight, no more is fetched until some are placed. */
const MOST_BYTES_IN_FLIGHT = 64 << 20;

/**
 * Runs `visit` on each item, a bounded number at a time. The first failure aborts the signal that the
 * visits were given, and is thrown once they have all ended.
 */
export async function forEachInLanes<T>(
  items: Iterable<T>,
  { signal, onProgress, total = 0, most, weigh }: LaneOptions<T>,
  visit: (item: T, signal: AbortSignal) => Promise<void>,
): Promise<void> {
  const { controller, unlink } = linkedController(signal);
  let [running, bytes, done] = [0, 0, 0];
  let wake = (): void => {};
  const change = (): Promise<void> => new Promise((resolve) => (wake = resolve));
  const lane = async (item: T, weight: number): Promise<void> => {
    running++;
    bytes += weight;
    try {
      await visit(item, controller.signal);
      if (!controller.signal.aborted) onProgress?.({ done: ++done, total });
    } catch (error) {
      controller.abort(error);
    }
    running--;
    bytes -= weight;
    wake();
  };
  try {
    for (const item of items) {
      const weight = weigh?.(item) ?? 0;
      const isFull = (): boolean =>
        bytes + weight > MOST_BYTES_IN_FLIGHT && running > Math.max(pool.size, 1);
      while (running >= (most ?? settings.concurrency) || isFull()) await change();
      if (controller.signal.aborted) break;
      void lane(item, weight);
    }
  } catch (error) {
    controller.abort(error);
  }
  while (running > 0) await change();
  unlink();
  controller.signal.throwIfAborted();
}

/** Like `Promise.all`, but waits for every promise before it throws. */
export async function allFinished<T>(promises: Promise<T>[]): Promise<T[]> {
  if (promises.length > 1) await Promise.allSettled(promises);
  return Promise.all(promises);
}
