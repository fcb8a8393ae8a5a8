// Counts what is asked of a store.
import type { Store } from "zarr-wasm";

export class Meter extends EventTarget {
  requests = 0;
  bytes = 0;
  pending = 0;
  cancelled = 0;
  /** The time during which any request was in flight. */
  milliseconds = 0;
  #busySince = 0;
  #frame = 0;

  #changed(): void {
    this.#frame ||= requestAnimationFrame(() => {
      this.#frame = 0;
      this.dispatchEvent(new Event("change"));
    });
  }

  async #count(
    request: () => ReturnType<Store["get"]>,
    signal?: AbortSignal,
  ): Promise<Uint8Array | undefined> {
    this.requests++;
    if (this.pending++ === 0) this.#busySince = performance.now();
    this.#changed();
    try {
      const bytes = await request();
      this.bytes += bytes?.length ?? 0;
      return bytes;
    } catch (error) {
      if (signal?.aborted) this.cancelled++;
      throw error;
    } finally {
      if (--this.pending === 0) this.milliseconds += performance.now() - this.#busySince;
      this.#changed();
    }
  }

  /** The same store, read-only. */
  watch(store: Store): Store {
    const getRange = store.getRange?.bind(store);
    return {
      get: (key, options) => this.#count(() => store.get(key, options), options?.signal),
      getRange:
        getRange &&
        ((key, range, options) =>
          this.#count(() => getRange(key, range, options), options?.signal)),
      list: store.list?.bind(store),
      locate: store.locate?.bind(store),
    };
  }
}
