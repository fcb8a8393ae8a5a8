// The core's planner of copies, src/plan/rechunk. It needs the full build.
import type { Box } from "../base/shape.js";
import { core } from "./builds.js";
import type { PlannedStage } from "./generated/full.js";
import { unpackBox } from "./packed.js";
import type { CopyDescription } from "./types.js";

/** The cheapest stages that keep within `budget` bytes. */
export function planStages(copy: CopyDescription, budget: number): PlannedStage[] {
  return core().call((wasm) => wasm.planCopy(copy, budget));
}

/** The smallest budget that the copy fits, if there is one. */
export function leastBudget(copy: CopyDescription): number | undefined {
  return core().call((wasm) => wasm.leastBudget(copy));
}

export interface BlockGrid {
  /** The shape of what is copied, and where it starts in the target. */
  shape: number[];
  origin: number[];
  block: number[];
}

/** The block with this number, counting in C order, or undefined if there are not so many. */
export function blockAt({ shape, origin, block }: BlockGrid, number: number): Box | undefined {
  const words = core().call((wasm) =>
    wasm.blockRanges(
      Float64Array.from(shape),
      Float64Array.from(origin),
      Float64Array.from(block),
      number,
    ),
  );
  return words && unpackBox(words);
}
