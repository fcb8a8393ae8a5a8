import type { ReadOptions, Store } from "zarr-wasm";

/** A request that has not been answered yet. */
export interface PendingRequest {
  /** The address or the key that was asked for. */
  subject: string;
  /** By `performance.now()`. */
  startedAt: number;
}

/** Counts what is asked of a store. It sends a "change" event at most once a frame. */
export class RequestMeter extends EventTarget {
  requests = 0;
  bytes = 0;
  /** The oldest comes first. */
  readonly pending = new Set<PendingRequest>();
  cancelled = 0;
  /** The time during which any request was in flight. */
  busyMs = 0;
  #busySince = 0;
  #isChangeScheduled = false;

  /** The same store, read-only, with its reads counted. */
  wrap(store: Store): Store {
    const measureRead = async (
      key: string,
      options: ReadOptions | undefined,
      read: (options: ReadOptions) => ReturnType<Store["get"]>,
    ): Promise<Uint8Array | undefined> => {
      // The browser's cache could hold what an address had before it was replaced.
      const readFresh = async () => read({ ...options, fresh: true });
      const bytes = await this.measure(store.locate?.(key) ?? key, readFresh, options?.signal);
      this.bytes += bytes?.length ?? 0;
      return bytes;
    };
    const metered: Store = {
      get: (key, options) => measureRead(key, options, (own) => store.get(key, own)),
      list: store.list?.bind(store),
      locate: store.locate?.bind(store),
      parent: () => {
        const parent = store.parent?.();
        return parent && [this.wrap(parent[0]), parent[1]];
      },
    };
    if (store.getRange) {
      metered.getRange = (key, range, options) =>
        measureRead(key, options, (own) => store.getRange?.(key, range, own));
    }
    return metered;
  }

  /** Counts one request while it runs. */
  async measure<T>(subject: string, request: () => Promise<T>, signal?: AbortSignal): Promise<T> {
    const pending = { subject, startedAt: performance.now() };
    if (this.pending.size === 0) this.#busySince = pending.startedAt;
    this.pending.add(pending);
    this.requests++;
    this.#scheduleChange();
    try {
      return await request();
    } catch (error) {
      if (signal?.aborted) this.cancelled++;
      throw error;
    } finally {
      this.pending.delete(pending);
      if (this.pending.size === 0) this.busyMs += performance.now() - this.#busySince;
      this.#scheduleChange();
    }
  }

  #scheduleChange(): void {
    if (this.#isChangeScheduled) return;
    this.#isChangeScheduled = true;
    requestAnimationFrame(() => {
      this.#isChangeScheduled = false;
      this.dispatchEvent(new Event("change"));
    });
  }
}
