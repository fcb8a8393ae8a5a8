// Works out a box of a reduction's cells. Tasks each fold some blocks, and their cells are merged.
//
// Which blocks a task has follows from the arrays and the budget alone, and cells are merged in the
// order of the tasks. So a result does not depend on the number of workers, or on their timing.
import { forEachConcurrent } from "../../base/concurrent.js";
import { ZarrError } from "../../base/errors.js";
import { type Box, product, sameItems } from "../../base/shape.js";
import { paced } from "../../base/turns.js";
import { Kernel } from "../../core/kernel.js";
import type { Range } from "../../core/packed.js";
import { gather, repeatElement, scatter } from "../../core/runs.js";
import type { KernelSpec, ReductionSpec } from "../../core/types.js";
import type { ComputeOptions } from "../computation.js";
import { type Binning, binsOf, cellsOfPositions, positionsOfCells } from "./binning.js";
import { type BlockPlan, segmentsOf } from "./block-plan.js";
import { type BlockTaskRequest, BlockTasks, operandBytesOf } from "./block-tasks.js";
import { boxOf, combinations, runsOfBox, type Wanted } from "./ranges.js";

/** A task reads so many times what its cells hold, so that merging those costs little beside it. */
const READ_PER_CELL_BYTE = 16;
const LEAST_TASK_BYTES = 1 << 20;
const MOST_TASK_BYTES = 32 << 20;
/** The calling thread merges and finishes this much at a time. */
const SLICE_BYTES = 256 << 10;
const MOST_CELL_BYTES = 64 << 20;

/** Some positions along an axis that lie in one block, and the cells that they go to. */
interface Segment {
  positions: Range;
  cells: Range;
}

/** The blocks of one task, and the least ranges of cells that hold what they give. */
interface BlockGroup {
  blocks: Segment[][];
  cells: Range[];
}

function withKernel<T>(spec: KernelSpec, use: (kernel: Kernel) => T): T {
  const kernel = new Kernel(spec);
  try {
    return use(kernel);
  } finally {
    kernel.close();
  }
}

export class Reduction {
  readonly cellBytes: number;
  readonly #kernel: KernelSpec;
  readonly #emptyCell: Uint8Array;

  /** The plan's first term gives the values, and its second any weights. */
  constructor(
    private readonly plan: BlockPlan,
    private readonly binnings: Binning[],
    reduction: ReductionSpec,
  ) {
    const [values, weights] = plan.roots;
    this.#kernel = { nodesJson: plan.nodesJson, values, reduction: { ...reduction, weights } };
    if (8 * (reduction.windowSize ?? 0) > MOST_CELL_BYTES) {
      const message = `the mode takes windows of at most ${MOST_CELL_BYTES / 8} elements`;
      throw new ZarrError("LIMIT_EXCEEDED", message);
    }
    this.#emptyCell = withKernel(this.#kernel, (kernel) => {
      kernel.reset([]);
      return kernel.cells().slice();
    });
    this.cellBytes = this.#emptyCell.length;
  }

  #segmentsFor(box: Box, wanted: Wanted): Segment[][] {
    return this.binnings.map((binning, axis) => {
      const within = { start: box.offset[axis], end: box.offset[axis] + box.shape[axis] };
      const ranges = positionsOfCells(binning, wanted[axis], this.plan.shape[axis]);
      return segmentsOf(this.plan, axis, ranges).map((positions) => ({
        positions,
        cells: cellsOfPositions(binning, positions, within),
      }));
    });
  }

  *#groupBlocks(segments: Segment[][], mostBytes: number): Generator<BlockGroup> {
    let blocks: Segment[][] = [];
    let cells: Range[] | undefined;
    let bytes = 0;
    for (const block of combinations(segments)) {
      blocks.push(block);
      cells = block.map(({ cells: own }, axis) => ({
        start: Math.min(own.start, cells?.[axis].start ?? Infinity),
        end: Math.max(own.end, cells?.[axis].end ?? 0),
      }));
      const box = boxOf(block.map(({ positions }) => positions));
      bytes += Math.max(operandBytesOf(this.plan, box), product(box.shape));
      const worthwhile = READ_PER_CELL_BYTE * product(boxOf(cells).shape) * this.cellBytes;
      if (bytes < Math.min(Math.max(worthwhile, LEAST_TASK_BYTES), mostBytes)) continue;
      yield { blocks, cells };
      blocks = [];
      cells = undefined;
      bytes = 0;
    }
    if (cells) yield { blocks, cells };
  }

  #requestFor({ blocks, cells }: BlockGroup, finishes: boolean): BlockTaskRequest {
    const cellShape = boxOf(cells).shape;
    const work = blocks.map((block) => ({
      box: boxOf(block.map(({ positions }) => positions)),
      bins: block.map(({ positions }, axis) => binsOf(this.binnings[axis], positions, cells[axis])),
    }));
    return { blocks: work, cellShape, finishes, outputBytes: product(cellShape) * this.cellBytes };
  }

  /** Puts each slice of the cells in a kernel, and calls `use` with the slice's start. */
  async #inSlices(
    cells: Uint8Array,
    signal: AbortSignal,
    use: (kernel: Kernel, start: number) => void,
  ) {
    const sliceBytes = Math.ceil(SLICE_BYTES / this.cellBytes) * this.cellBytes;
    for (let start = 0; start < cells.length; start += sliceBytes) {
      const slice = cells.subarray(start, start + sliceBytes);
      const step = (kernel: Kernel): void => {
        kernel.reset([slice.length / this.cellBytes]);
        kernel.cells().set(slice);
        use(kernel, start);
      };
      await paced(() => withKernel(this.#kernel, step), signal);
    }
  }

  /** Adds the cells of a part of the box to those of the whole. */
  async #merge(whole: { box: Box; cells: Uint8Array }, part: typeof whole, signal: AbortSignal) {
    const isAll = sameItems(part.box.shape, whole.box.shape);
    const runs = runsOfBox(part.box, whole.box);
    const own = isAll ? whole.cells : new Uint8Array(part.cells.length);
    if (!isAll) gather(whole.cells, runs, own, this.cellBytes);
    await this.#inSlices(own, signal, (kernel, start) => {
      kernel.merge(part.cells.subarray(start, start + kernel.cells().length));
      own.set(kernel.cells(), start);
    });
    if (!isAll) scatter(own, runs, whole.cells, this.cellBytes);
  }

  #groupsFor(box: Box, options: ComputeOptions & { wanted: Wanted }): Generator<BlockGroup> {
    const mostBytes = Math.min(MOST_TASK_BYTES, options.computeBudget.tasks.bytes / 4);
    return this.#groupBlocks(this.#segmentsFor(box, options.wanted), mostBytes);
  }

  /** The cells of a box, as bytes. Those that are not wanted may be incomplete. */
  async cellsOf(box: Box, options: ComputeOptions & { wanted: Wanted }): Promise<Uint8Array> {
    const tasks = new BlockTasks(this.plan, this.#kernel, options);
    const cells = new Uint8Array(product(box.shape) * this.cellBytes);
    repeatElement(this.#emptyCell, cells);
    let earlier: Promise<void> | undefined;
    await forEachConcurrent(this.#groupsFor(box, options), options, (group, signal) => {
      const before = earlier;
      // Reservations are granted in order, so none of those that are waited for lacks one.
      earlier = tasks.run(this.#requestFor(group, false), signal, async (output) => {
        await before;
        await this.#merge({ box, cells }, { box: boxOf(group.cells), cells: output }, signal);
      });
      return earlier;
    });
    return cells;
  }

  /** The result of each cell of a box, as elements of this size. */
  async resultsOf(
    box: Box,
    size: number,
    options: ComputeOptions & { wanted: Wanted },
  ): Promise<Uint8Array> {
    const { signal, computeBudget } = options;
    const [first, second] = this.#groupsFor(box, options);
    if (first && !second) {
      const cells = box.offset.map((start, axis) => ({ start, end: start + box.shape[axis] }));
      const request = this.#requestFor({ ...first, cells }, true);
      return new BlockTasks(this.plan, this.#kernel, options).run(request, signal, (own) => own);
    }
    const count = product(box.shape);
    return computeBudget.cells.reserve(count * this.cellBytes, signal, async () => {
      const results = new Uint8Array(count * size);
      await this.#inSlices(await this.cellsOf(box, options), signal, (kernel, start) => {
        results.set(kernel.finish(), (start / this.cellBytes) * size);
      });
      return results;
    });
  }
}
