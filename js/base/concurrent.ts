// Running many asynchronous steps at once.
import { linkedController } from "./abort.js";
import { settings } from "./settings.js";
import { giveTurn, isTurnOver } from "./turns.js";

/** What an `onProgress` callback is given. Each function says which steps it counts. */
export interface Progress {
  /** How many steps have finished. */
  done: number;
  /** How many steps there are in all. */
  total: number;
}

/** Gives a function that adds to the count of what is done, and reports it. */
export function progressCounter(
  total: number,
  onProgress: ((progress: Progress) => void) | undefined,
): (count?: number) => void {
  let done = 0;
  return (count = 1) => {
    done += count;
    if (count > 0) onProgress?.({ done, total });
  };
}

export interface ConcurrencyOptions {
  signal?: AbortSignal;
  /** The most items at a time. The default is the `concurrency` setting. It may be a getter. */
  limit?: number;
}

/**
 * Visits each item, a bounded number at a time, and takes no item before its turn. The first
 * failure aborts the signal that the visits were given, and is thrown once they have all ended.
 */
export async function forEachConcurrent<T>(
  items: Iterable<T>,
  options: ConcurrencyOptions,
  visit: (item: T, signal: AbortSignal) => Promise<unknown>,
): Promise<void> {
  const { controller, unlink } = linkedController(options.signal);
  const { signal } = controller;
  let running = 0;
  let wakeUp = (): void => {};
  const oneHasEnded = (): Promise<void> =>
    new Promise((resolve) => {
      wakeUp = resolve;
    });
  const start = async (item: T): Promise<void> => {
    running++;
    try {
      await visit(item, signal);
    } catch (error) {
      controller.abort(error);
    }
    running--;
    wakeUp();
  };

  try {
    for (const item of items) {
      while (running >= (options.limit ?? settings.concurrency)) await oneHasEnded();
      if (isTurnOver()) await giveTurn();
      if (signal.aborted) break;
      void start(item);
    }
  } catch (error) {
    controller.abort(error);
  }
  while (running > 0) await oneHasEnded();
  unlink();
  signal.throwIfAborted();
}

/** Like `Promise.all`, but waits for every promise before it throws. */
export async function allFinished<T>(promises: Promise<T>[]): Promise<T[]> {
  if (promises.length === 1) return [await promises[0]];
  await Promise.allSettled(promises);
  return Promise.all(promises);
}

/** Gathers neighbouring items until their weights reach `enough`. Each batch has at least one. */
export function* inBatches<T>(
  items: Iterable<T>,
  enough: number,
  weigh: (item: T) => number,
): Iterable<T[]> {
  let batch: T[] = [];
  let weight = 0;
  for (const item of items) {
    batch.push(item);
    weight += weigh(item);
    if (weight >= enough) {
      yield batch;
      batch = [];
      weight = 0;
    }
  }
  if (batch.length > 0) yield batch;
}
