// The threads and memory that one stage may use.

import { ZarrError } from "../base/errors.js";
import { Semaphore } from "../base/semaphore.js";
import { Core } from "../engine/core.js";
import type { Build } from "../engine/core-types.js";
import { type Execute, execute } from "../engine/execute.js";
import { Pool } from "../engine/pool.js";
import type { Stage } from "./plan.js";

/** Below this, the instance that everything else uses will do. */
const LEAST_PRIVATE_BYTES = 1 << 20;

/** The memory of blocks. One serves a whole copy, since nothing says when a dropped one is given back. */
export class Arena {
  #bytes: Uint8Array | undefined;

  /** Shared memory lets workers put elements in place themselves. */
  constructor(
    private readonly size: number,
    private readonly shared: boolean,
  ) {}

  take(offset: number, length: number): Uint8Array {
    try {
      const Memory = (this.shared && globalThis.SharedArrayBuffer) || ArrayBuffer;
      this.#bytes ??= new Uint8Array(new Memory(this.size));
    } catch (cause) {
      throw new ZarrError(
        "LIMIT_EXCEEDED",
        `there is no memory for ${this.size} bytes of blocks; lower maxMem`,
        {
          cause,
        },
      );
    }
    return this.#bytes.subarray(offset, offset + length);
  }
}

/** Has workers of its own, as those of the shared pool would each keep the memory of their largest job. */
export class Crew {
  /** Stored bytes on their way in or out. */
  readonly transfers: Semaphore;
  readonly #pool: Pool;
  readonly #cores = new Map<Build, Core>();

  /** `chunkBytes` is the size of the largest chunk that is read. */
  constructor(
    stage: Stage,
    private readonly chunkBytes: number,
  ) {
    this.transfers = new Semaphore(() => stage.transferBytes);
    this.#pool = new Pool(stage);
  }

  readonly execute: Execute = (work, { custom }) => {
    const { build, module } = work.core;
    if (work.bytes >= LEAST_PRIVATE_BYTES && !this.#cores.has(build))
      this.#cores.set(build, new Core(build, module));
    const own = {
      ...work,
      core: this.#cores.get(build) ?? work.core,
      job: { ...work.job, reserve: this.chunkBytes },
    };
    return execute(own, { custom, local: false }, this.#pool);
  };

  dismiss(): void {
    this.#pool.stopIdle();
    this.#cores.clear();
  }
}
