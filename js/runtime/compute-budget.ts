import { Lru } from "../base/lru.js";
import type { Range } from "../core/packed.js";
import { Budget } from "./budget.js";

/** What computing may hold in a call that has no `maxMem`. */
export const DEFAULT_COMPUTE_BYTES = 512e6;

/** A computed chunk that is kept, or is still being worked out. */
export interface KeptChunk {
  /** Along each axis, the ranges of it that are right. */
  wanted: Range[][];
  bytes: Promise<Uint8Array>;
}

/**
 * The memory in which one call computes. Each kind of step has a share of its own, because a step
 * holds its reservation while it waits for those that it is made of.
 */
export class ComputeBudget {
  /** For computed chunks on their way to the result. */
  readonly outputs: Budget;
  /** For the cells of reductions that are under way. */
  readonly cells: Budget;
  /** For the blocks that are being read and computed on. */
  readonly tasks: Budget;
  readonly #kept: Lru<KeptChunk>;
  #forInputs: ComputeBudget | undefined;

  /** `mayRepeat` says whether the same chunk may be asked for twice, and so is worth keeping. */
  constructor(
    readonly bytes: number,
    private readonly options: { mayRepeat: boolean; kept?: Lru<KeptChunk> },
  ) {
    this.outputs = new Budget(bytes / 8);
    this.cells = new Budget(bytes / 8);
    this.tasks = new Budget((3 * bytes) / 8);
    this.#kept = options.kept ?? new Lru(bytes / 4);
  }

  /** Where the chunks of reductions are kept, if they are. */
  get keptChunks(): Lru<KeptChunk> | undefined {
    return this.options.mayRepeat ? this.#kept : undefined;
  }

  /** For inputs that are computed themselves. */
  get forInputs(): ComputeBudget {
    this.#forInputs ??= new ComputeBudget(this.bytes / 4, { mayRepeat: true, kept: this.#kept });
    return this.#forInputs;
  }
}
