import { type ErrorCode, messageOf, ZarrError } from "../errors.js";
import rareGlue from "../generated/rare-glue.js";
import readGlue from "../generated/read-glue.js";
import type * as Glue from "../generated/write.js";
import writeGlue from "../generated/write-glue.js";
import type { Build } from "./core-types.js";

/** The writing build's bindings, of which the other builds have a subset. */
export type Bindings = typeof Glue;
export type Compiled = Glue.Compiled;

const GLUE = { read: readGlue, write: writeGlue, rare: rareGlue };
const MOST_COMPILED = 64;
/** Wasm memory cannot shrink, so an instance that a large chunk has swollen is let go. */
const MOST_IDLE_BYTES = 256 << 20;

interface Instance {
  wasm: Bindings;
  memory: WebAssembly.Memory;
  compiled: Map<string, Compiled>;
}

/**
 * One build of the Rust core on one thread.
 *
 * The instance holds nothing that cannot be rebuilt, so it is simply replaced after a trap.
 */
export class Core {
  #instance: Instance | undefined;

  constructor(
    readonly build: Build,
    readonly module: WebAssembly.Module,
  ) {}

  #start(): Instance {
    const wasm = GLUE[this.build]() as Bindings;
    return { wasm, memory: wasm.initSync({ module: this.module }).memory, compiled: new Map() };
  }

  /** Runs `use`, turning the core's errors into `ZarrError`s, and a trap into one with `trapCode`. */
  call<T>(use: (wasm: Bindings) => T, trapCode: ErrorCode = "LIMIT_EXCEEDED"): T {
    try {
      this.#instance ??= this.#start();
      return use(this.#instance.wasm);
    } catch (cause) {
      if (cause instanceof ZarrError) throw cause;
      if (Array.isArray(cause)) throw new ZarrError(cause[0], cause[1]);
      this.#instance = undefined;
      throw new ZarrError(
        trapCode,
        `the WebAssembly core stopped on damaged input or lack of memory (${messageOf(cause)})`,
        { cause },
      );
    }
  }

  /** Like `call`, with the array that `recipe` describes; see `Compiled::new`. */
  withArray<T>(recipe: string, use: (array: Compiled, wasm: Bindings) => T, trapCode?: ErrorCode): T {
    return this.call((wasm) => {
      const { compiled } = this.#instance as Instance;
      let array = compiled.get(recipe);
      if (!array) {
        array = new wasm.Compiled(recipe);
        for (const [oldest, unused] of compiled) {
          if (compiled.size < MOST_COMPILED) break;
          compiled.delete(oldest);
          unused.free();
        }
        compiled.set(recipe, array);
      }
      return use(array, wasm);
    }, trapCode);
  }

  /** Whether a handle that came from `wasm` may still be used. */
  isCurrent(wasm: Bindings): boolean {
    return this.#instance?.wasm === wasm;
  }

  releaseIfSwollen(): void {
    if ((this.#instance?.memory.buffer.byteLength ?? 0) > MOST_IDLE_BYTES) this.#instance = undefined;
  }
}
