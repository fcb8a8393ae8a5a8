// The options that `get` and `set` share: their signal, and their queue of tasks.
import type { ChunkQueue, GetOptions } from "./types/indexing.js";
import type { RequestOptions } from "./types/stores.js";

/** The signal of a call, which may be given directly, among the store's options, or both. */
export function signalOf({ signal, opts }: GetOptions<unknown>): AbortSignal | undefined {
  const storeSignal = (opts as RequestOptions | undefined)?.signal ?? undefined;
  return signal && storeSignal ? AbortSignal.any([signal, storeSignal]) : (signal ?? storeSignal);
}

/** The queue that the caller wants a task for each chunk in, if there is one. */
export function queueOf(options: GetOptions<unknown>): ChunkQueue | undefined {
  return (options.createQueue ?? options.create_queue)?.();
}

/** Runs a task for each item, in the queue or else all at once. */
export async function runTasks<Item>(
  items: Iterable<Item>,
  queue: ChunkQueue | undefined,
  task: (item: Item) => Promise<void>,
): Promise<void> {
  if (!queue) {
    await Promise.all(Array.from(items, task));
    return;
  }
  // Some queues, such as p-queue, become idle without reporting a task that has failed.
  const failures: unknown[] = [];
  for (const item of items) {
    queue.add(() => task(item).catch((error) => void failures.push(error)));
  }
  await queue.onIdle();
  if (failures.length > 0) throw failures[0];
}
