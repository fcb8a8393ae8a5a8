// Work on chunks that any thread can do.
import type { Bindings, Compiled, Core } from "./core.js";

/** Bytes that are produced straight into the buffer that needs them. Unneeded ones may be left unwritten. */
export interface Producer {
  length: number;
  writeTo(target: Uint8Array): void;
}

export type Input = Uint8Array | Producer;

export interface Item {
  /** A part's words. */
  part: Float64Array;
  /** A read without one is of the same chunk as the item before. */
  chunk?: Input;
  /** Packed values to write. */
  values?: Input;
}

export interface Job {
  /**
   * - `read`: the part's elements from a stored chunk.
   * - `decode`: all of a stored chunk.
   * - `extract`: the part's elements from the output of `decode`.
   * - `write`, `trim`: the chunk's new bytes, null to remove it, or undefined to leave it.
   */
  action: "read" | "decode" | "extract" | "write" | "trim";
  recipe: string;
  items: Item[];
  keepEmpty?: boolean;
  /** Keeps memory from job to job, with room for a stored chunk of this size: growing it would leave holes. */
  reserve?: number;
}

export type Output = Uint8Array | null | undefined;

/** Takes an item's output, which is valid only during the call. */
export type Consume = (output: Output, index: number) => void;

export function writeInput(input: Input, target: Uint8Array): Uint8Array {
  if ("writeTo" in input) input.writeTo(target);
  else target.set(input);
  return target;
}

function perform(job: Job, { part, chunk, values }: Item, array: Compiled, wasm: Bindings): Output {
  if (chunk && job.reserve) wasm.input(0, job.reserve);
  if (chunk) writeInput(chunk, wasm.input(0, chunk.length));
  if (values) writeInput(values, wasm.input(1, values.length));
  switch (job.action) {
    case "write":
      return array.write(part, chunk !== undefined, job.keepEmpty ?? false);
    case "trim":
      return array.trim(part, job.keepEmpty ?? false);
    case "decode":
      return array.decode(part);
    default:
      return array.read(part, job.action === "extract", !chunk);
  }
}

export function runJob(core: Core, job: Job, consume: Consume): void {
  try {
    job.items.forEach((item, index) => {
      const trapCode = job.action === "write" ? "LIMIT_EXCEEDED" : "CORRUPT_CHUNK";
      consume(
        core.withArray(job.recipe, (array, wasm) => perform(job, item, array, wasm), trapCode),
        index,
      );
    });
  } finally {
    if (job.reserve === undefined) core.releaseIfSwollen();
  }
}

/**
 * A part's runs; see `placement.ts`. Asking for them can grow wasm memory and so detach an output,
 * so they are fetched before the job runs.
 */
export function placementOf(core: Core, part: Float64Array): Float64Array {
  return core.call((wasm) => wasm.placement(part));
}
