import type { Store } from "zarr-wasm";

/** Counts what is asked of a store. It sends a "change" event at most once a frame. */
export class RequestMeter extends EventTarget {
  requests = 0;
  bytes = 0;
  inFlight = 0;
  cancelled = 0;
  /** The time during which any request was in flight. */
  busyMs = 0;
  #busySince = 0;
  #isChangeScheduled = false;

  /** The same store, read-only, with its reads counted. */
  wrap(store: Store): Store {
    const metered: Store = {
      get: (key, options) => this.#measure(() => store.get(key, options), options?.signal),
      list: store.list?.bind(store),
      locate: store.locate?.bind(store),
    };
    if (store.getRange) {
      metered.getRange = (key, range, options) =>
        this.#measure(() => store.getRange?.(key, range, options), options?.signal);
    }
    return metered;
  }

  async #measure(
    read: () => ReturnType<Store["get"]>,
    signal?: AbortSignal,
  ): Promise<Uint8Array | undefined> {
    if (this.inFlight === 0) this.#busySince = performance.now();
    this.inFlight++;
    this.requests++;
    this.#scheduleChange();
    try {
      const bytes = await read();
      this.bytes += bytes?.length ?? 0;
      return bytes;
    } catch (error) {
      if (signal?.aborted) this.cancelled++;
      throw error;
    } finally {
      this.inFlight--;
      if (this.inFlight === 0) this.busyMs += performance.now() - this.#busySince;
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
