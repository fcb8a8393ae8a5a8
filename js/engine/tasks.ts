// The core's plans, as src/wasm/words.rs lays them out.
import type * as Glue from "../generated/write.js";
import type { Bindings, Core } from "./core.js";
import type { Entry } from "./core-types.js";

/** How much of a chunk or stored object a selection covers. */
export const Cover = { partial: 0, inBounds: 1, whole: 2 } as const;

/** The share of a selection that falls in one chunk. */
export interface Part {
  words: Float64Array;
  /** The chunk's place in its shard. */
  slot: number;
  cover: number;
  /** The elements selected, and those in the chunk. */
  count: number;
  chunkCount: number;
  /** Other parts of the same chunk, which a view may have. */
  siblings?: Part[];
}

/** The work on one stored object. */
export interface Task {
  key: string;
  shape: Float64Array;
  cover: number;
  /** Whether every chunk in the object is needed. */
  touchesAll: boolean;
  parts: Part[];
}

export function parseTask([key, all]: [string, Float64Array]): Task {
  const parts: Part[] = [];
  for (let at = 3 + all[2]; at < all.length; at += all[at]) {
    const words = all.subarray(at, at + all[at]);
    parts.push({ words, slot: words[1], cover: words[2], count: words[3], chunkCount: words[4] });
  }
  return {
    key,
    cover: all[0],
    touchesAll: all[1] === 1,
    shape: all.subarray(3, 3 + all[2]),
    parts,
  };
}

export function chunkElements(parts: Part[]): number {
  return parts.reduce((sum, part) => sum + part.chunkCount, 0);
}

/** A selection's tasks. If the core is replaced on the way, the plan is rebuilt where it stood. */
export class Plan {
  readonly total: number;
  readonly scalar: boolean;
  /** Whether a task may cover all of an edge chunk that lies within the array. */
  readonly coversEdge: boolean;
  /** The shape of the result. */
  readonly shape: number[];
  #handle: [Bindings, Glue.Tasks] | undefined;
  #direct: ((tasks: Glue.Tasks) => void) | undefined;
  #taken = 0;

  constructor(
    private readonly core: Core,
    private readonly recipe: string,
    private readonly entries: Entry[],
    private readonly arrayShape: readonly number[],
  ) {
    const [total, scalar, coversEdge, ...shape] = this.#use((tasks) => tasks.summary());
    [this.total, this.scalar, this.coversEdge, this.shape] = [
      total,
      scalar === 1,
      coversEdge === 1,
      shape,
    ];
  }

  #use<T>(use: (tasks: Glue.Tasks) => T): T {
    if (!this.#handle || !this.core.isCurrent(this.#handle[0])) {
      this.core.withArray(this.recipe, (array, wasm) => {
        const tasks = array.plan(this.entries, Float64Array.from(this.arrayShape));
        this.#handle = [wasm, tasks];
        this.#direct?.(tasks);
        tasks.skip(this.#taken);
      });
    }
    return this.core.call(() => use((this.#handle as [Bindings, Glue.Tasks])[1]));
  }

  /** Aims the parts at a value of this shape rather than at a result. */
  broadcast(shape: readonly number[]): void {
    this.#direct = (tasks) => tasks.broadcast(Float64Array.from(shape));
    this.#use(this.#direct);
  }

  /** Aims the parts as a piece of a view says. */
  aim(aims: Float64Array): void {
    this.#direct = (tasks) => tasks.aim(aims);
    this.#use(this.#direct);
  }

  *[Symbol.iterator](): Iterator<Task> {
    while (this.#taken < this.total) {
      const task = parseTask(this.#use((tasks) => tasks.take()));
      this.#taken++;
      yield task;
    }
  }

  /** Frees the plan's memory in the core. Iterating again starts from the first task. */
  close(): void {
    if (this.#handle && this.core.isCurrent(this.#handle[0])) this.#handle[1].free();
    this.#handle = undefined;
    this.#taken = 0;
  }
}
