import { type ErrorCode, messageOf, ZarrError } from "../base/errors.js";

interface Glue {
  initSync(options: { module: WebAssembly.Module }): { memory: WebAssembly.Memory };
}

/** Wasm memory cannot shrink, so an instance that a large job has swollen is let go. */
const MOST_IDLE_BYTES = 256 << 20;

/** One build of the Rust core on one thread. It holds nothing that cannot be rebuilt, so a trap just replaces it. */
export class Instance<Bindings extends Glue> {
  #wasm: Bindings | undefined;
  #memory: WebAssembly.Memory | undefined;

  constructor(
    private readonly glue: () => Bindings,
    readonly module: WebAssembly.Module,
  ) {}

  /** Runs `use`, turning the core's errors into `ZarrError`s, and a trap into one with `trapCode`. */
  call<T>(use: (wasm: Bindings) => T, trapCode: ErrorCode = "LIMIT_EXCEEDED"): T {
    try {
      if (!this.#wasm) {
        this.#wasm = this.glue();
        this.#memory = this.#wasm.initSync({ module: this.module }).memory;
      }
      return use(this.#wasm);
    } catch (cause) {
      if (cause instanceof ZarrError) throw cause;
      if (Array.isArray(cause)) throw new ZarrError(cause[0], cause[1]);
      this.#wasm = this.#memory = undefined;
      throw new ZarrError(
        trapCode,
        `the WebAssembly core stopped on damaged input or lack of memory (${messageOf(cause)})`,
        { cause },
      );
    }
  }

  /** Whether a handle that came from `wasm` may still be used. */
  isCurrent(wasm: Bindings): boolean {
    return this.#wasm === wasm;
  }

  releaseIfSwollen(): void {
    if ((this.#memory?.buffer.byteLength ?? 0) > MOST_IDLE_BYTES)
      this.#wasm = this.#memory = undefined;
  }
}
