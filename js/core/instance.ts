// One WebAssembly module on one thread, and what its failures mean.
import { type ErrorCode, isError, messageOf, ZarrError } from "../base/errors.js";
import type { CoreError } from "./generated/full.js";

/** What wasm-bindgen writes for a module: its functions and classes, and a way to start it. */
export interface Glue {
  initSync(options: { module: WebAssembly.Module }): { memory: WebAssembly.Memory };
}

/** Only a development build has this; see src/wasm/panics.rs. */
interface ReportsPanics {
  onPanic?(listener: (message: string) => void): void;
}

export interface CallOptions {
  /** The code to report a trap with. It depends on what the call was given to work on. */
  trapCode?: ErrorCode;
}

function isCoreError(thrown: unknown): thrown is CoreError {
  return !isError(thrown) && typeof (thrown as CoreError | undefined)?.code === "string";
}

/** Engines report that the stack or the memory has run out as one of these. */
function isExhaustion(thrown: unknown): boolean {
  return thrown instanceof RangeError || (thrown as Error | undefined)?.name === "InternalError";
}

/**
 * An instance holds nothing that cannot be rebuilt, so after a trap it is simply replaced. The new
 * one is made by the next call.
 */
export class Instance<Bindings extends Glue> {
  #running: { bindings: Bindings; memory: WebAssembly.Memory } | undefined;
  #panicMessage: string | undefined;

  constructor(
    readonly module: WebAssembly.Module,
    private readonly createGlue: () => Bindings,
    private readonly prepare?: (bindings: Bindings) => void,
  ) {}

  #start(): Bindings {
    const bindings = this.createGlue();
    const { memory } = bindings.initSync({ module: this.module });
    this.#panicMessage = undefined;
    (bindings as ReportsPanics).onPanic?.((message) => {
      this.#panicMessage = message;
    });
    this.prepare?.(bindings);
    this.#running = { bindings, memory };
    return bindings;
  }

  /** Runs `use`, and turns the core's refusals and traps into `ZarrError`s. */
  call<T>(use: (wasm: Bindings) => T, options?: CallOptions): T {
    try {
      return use(this.#running?.bindings ?? this.#start());
    } catch (cause) {
      if (isCoreError(cause)) throw new ZarrError(cause.code as ErrorCode, cause.message);
      // Whatever else was thrown may have cut Rust short, with its buffers still borrowed.
      this.#running = undefined;
      throw this.#explain(cause, options?.trapCode ?? "LIMIT_EXCEEDED");
    }
  }

  #explain(cause: unknown, trapCode: ErrorCode): unknown {
    if (cause instanceof WebAssembly.RuntimeError) {
      const detail = this.#panicMessage ?? cause.message;
      const message = `the WebAssembly core stopped on damaged input or lack of memory (${detail})`;
      return new ZarrError(trapCode, message, { cause });
    }
    if (isExhaustion(cause)) {
      const message = `the WebAssembly core ran out of memory or stack (${messageOf(cause)})`;
      return new ZarrError("LIMIT_EXCEEDED", message, { cause });
    }
    // An exception of JavaScript's says nothing about the data, so it stays what it is.
    return cause;
  }

  /** Whether an object that `wasm` made may still be used. */
  isCurrent(wasm: Bindings): boolean {
    return this.#running?.bindings === wasm;
  }

  /** Wasm memory cannot shrink, so the only way to give it back is to let the instance go. */
  releaseIfAbove(bytes: number): void {
    if (this.#running && this.#running.memory.buffer.byteLength > bytes) this.#running = undefined;
  }
}
