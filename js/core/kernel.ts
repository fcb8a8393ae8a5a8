// A formula, and perhaps a reduction of its values, as the core runs them: src/wasm/kernel.rs.
import { type Bindings, core } from "./builds.js";
import { type ByteInput, type CoreArray, writeInput } from "./core-array.js";
import type { WasmKernel } from "./generated/full.js";
import type { CallOptions } from "./instance.js";
import type { ChunkProjection } from "./packed.js";
import type { BlockSpec, KernelSpec } from "./types.js";

/** The instance has been replaced, and all that a kernel held in it is gone. */
export class KernelLost extends Error {}

/**
 * It must be closed. The bytes that its methods return lie in wasm memory, and are valid only until
 * the next call into the core that may allocate.
 */
export class Kernel {
  readonly #wasm: Bindings;
  readonly #kernel: WasmKernel;

  constructor(spec: KernelSpec) {
    this.#wasm = core().call((wasm) => wasm);
    this.#kernel = core().call((wasm) => new wasm.WasmKernel(spec));
  }

  #call<T>(use: (kernel: WasmKernel, wasm: Bindings) => T, options?: CallOptions): T {
    if (!core().isCurrent(this.#wasm)) throw new KernelLost();
    return core().call((wasm) => use(this.#kernel, wasm), options);
  }

  get cellBytes(): number {
    return this.#call((kernel) => kernel.cellBytes());
  }

  /** Starts again, with cells of this shape that hold no values. */
  reset(cellShape: number[]): void {
    this.#call((kernel) => kernel.reset(Uint32Array.from(cellShape)));
  }

  /** The buffer of an operand, to be filled. Asking again for the same length allocates nothing. */
  operandBuffer(operand: number, length: number): Uint8Array {
    return this.#call((kernel) => kernel.operandBuffer(operand, length));
  }

  /** Computes a block. Its operands are in their buffers, but for one that `decoding` names. */
  add(
    block: BlockSpec,
    decoding?: {
      operand: number;
      array: CoreArray;
      projection: ChunkProjection;
      stored: ByteInput;
    },
  ): void {
    if (!decoding) {
      this.#call((kernel) => kernel.add(block));
      return;
    }
    const { operand, array, projection, stored } = decoding;
    const addDecoding = (kernel: WasmKernel, wasm: Bindings): void => {
      const wasmArray = array.wasmArrayIn(wasm);
      writeInput(stored, wasm.storedBuffer(stored.length));
      kernel.addDecoding(block, operand, wasmArray, projection.words);
    };
    this.#call(addDecoding, { trapCode: "CORRUPT_CHUNK" });
  }

  /** The cells, to be read or filled. */
  cells(): Uint8Array {
    return this.#call((kernel) => kernel.cells());
  }

  /** Adds all that as many other cells hold to its own. */
  merge(others: Uint8Array): void {
    this.#call((kernel) => {
      kernel.otherCells().set(others);
      kernel.merge();
    });
  }

  /** The elements of the last block, or for a reduction the result of each cell. */
  finish(): Uint8Array {
    return this.#call((kernel) => kernel.finish());
  }

  close(): void {
    if (core().isCurrent(this.#wasm)) this.#kernel.free();
  }
}
