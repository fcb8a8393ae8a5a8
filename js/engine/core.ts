import type { ErrorCode } from "../base/errors.js";
import type * as Glue from "../generated/write.js";
import glue from "../generated/write-glue.js";
import type { Build } from "./core-types.js";
import { Instance } from "./instance.js";

/** The writing build's bindings, of which the other builds have a subset. Its glue serves them all. */
export type Bindings = typeof Glue;
export type Compiled = Glue.Compiled;

const MOST_COMPILED = 64;
const compiledBy = new WeakMap<Bindings, Map<string, Compiled>>();

/** A build that works on arrays. */
export class Core extends Instance<Bindings> {
  constructor(
    readonly build: Build,
    module: WebAssembly.Module,
  ) {
    super(glue, module);
  }

  /** Like `call`, with the array that `recipe` describes; see `Compiled::new`. */
  withArray<T>(
    recipe: string,
    use: (array: Compiled, wasm: Bindings) => T,
    trapCode?: ErrorCode,
  ): T {
    return this.call((wasm) => {
      const compiled = compiledBy.get(wasm) ?? new Map<string, Compiled>();
      let array = compiled.get(recipe);
      if (!array) {
        array = new wasm.Compiled(recipe);
        for (const [oldest, unused] of compiled) {
          if (compiled.size < MOST_COMPILED) break;
          compiled.delete(oldest);
          unused.free();
        }
        compiledBy.set(wasm, compiled.set(recipe, array));
      }
      return use(array, wasm);
    }, trapCode);
  }
}
