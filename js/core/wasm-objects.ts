// Rust objects that JavaScript refers to. They die with their instance, so each can be made again.
import { type Bindings, core } from "./builds.js";

interface Freeable {
  free(): void;
}

/** Keeps the objects that were made last, so that work on one array does not parse it again. */
export class WasmObjectCache<Key, WasmObject extends Freeable> {
  readonly #byInstance = new WeakMap<Bindings, Map<Key, WasmObject>>();

  constructor(
    private readonly capacity: number,
    private readonly create: (wasm: Bindings, key: Key) => WasmObject,
  ) {}

  get(wasm: Bindings, key: Key): WasmObject {
    const objects = this.#byInstance.get(wasm) ?? new Map<Key, WasmObject>();
    const known = objects.get(key);
    if (known) return known;
    const created = this.create(wasm, key);
    for (const [oldestKey, oldest] of objects) {
      if (objects.size < this.capacity) break;
      objects.delete(oldestKey);
      oldest.free();
    }
    objects.set(key, created);
    this.#byInstance.set(wasm, objects);
    return created;
  }
}

/** One object, which is made on first use and again whenever the instance has been replaced. */
export class WasmObjectHandle<WasmObject extends Freeable> {
  #live: { wasm: Bindings; object: WasmObject } | undefined;

  constructor(private readonly create: (wasm: Bindings) => WasmObject) {}

  use<T>(action: (object: WasmObject) => T): T {
    return core().call((wasm) => {
      if (this.#live?.wasm !== wasm) this.#live = { wasm, object: this.create(wasm) };
      return action(this.#live.object);
    });
  }

  /** Frees its memory in the core. A later `use` makes it again. */
  close(): void {
    if (this.#live && core().isCurrent(this.#live.wasm)) this.#live.object.free();
    this.#live = undefined;
  }
}
