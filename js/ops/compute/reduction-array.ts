// The results of a reduction, as an array with an element for each cell.
import { bytesOf } from "../../base/bytes.js";
import { type Box, product } from "../../base/shape.js";
import { scatter } from "../../core/runs.js";
import type { ReductionSpec, ViewGrain } from "../../core/types.js";
import type { DataType } from "../../model/dtype.js";
import type { Expression, Term } from "../../model/expression.js";
import { type Binning, grainOfWindows } from "./binning.js";
import { type BlockPlan, planBlocks } from "./block-plan.js";
import { computedArray } from "./computed-array.js";
import { runsOfBox, wantedIn } from "./ranges.js";
import { Reduction } from "./reduction.js";

/** A chunk has as many groups as keep it within this, since a block may hold some of each. */
const MOST_CELLS_WITH_GROUPS = 1 << 21;

export interface ReductionArraySpec extends Omit<ReductionSpec, "dtypeJson" | "weights"> {
  /** That of what is reduced. */
  shape: number[];
  binnings: Binning[];
  /** That of the results. */
  dtype: DataType;
  maxMem?: number;
}

function grainOfCells({ blockShape, chunkGrain }: BlockPlan, binnings: Binning[]): ViewGrain {
  const grains = binnings.map((binning, axis) => {
    if ("codes" in binning || binning.count <= 1) return { length: 1, phase: 0 };
    const block = { length: blockShape[axis], phase: chunkGrain.phase[axis] };
    const { length, phase } = grainOfWindows(binning.width, block);
    return { length: Math.min(length, binning.count + phase), phase };
  });
  const groupCount = Math.floor(
    MOST_CELLS_WITH_GROUPS / product(grains.map(({ length }) => length)),
  );
  const lengths = grains.map(({ length }, axis) => {
    const { count } = binnings[axis];
    return "codes" in binnings[axis] ? Math.max(Math.min(groupCount, count), 1) : length;
  });
  return { lengths, phase: grains.map(({ phase }) => phase) };
}

/** About how many blocks go into a chunk of the results. */
function blocksPerChunk({ shape, blockShape }: BlockPlan, binnings: Binning[], grain: ViewGrain) {
  const counts = binnings.map(({ count }, axis) => {
    const share = Math.min(grain.lengths[axis] / count, 1);
    return Math.ceil((share * shape[axis]) / blockShape[axis]) || 1;
  });
  return product(counts);
}

/** Halves a box along its first axes until each part has at most so many elements. */
function partsOf(box: Box, most: number): Box[] {
  const axis = box.shape.findIndex((length) => length > 1);
  if (axis < 0 || product(box.shape) <= most) return [box];
  const half = Math.ceil(box.shape[axis] / 2);
  const first = { offset: box.offset, shape: box.shape.with(axis, half) };
  const second = {
    offset: box.offset.with(axis, box.offset[axis] + half),
    shape: box.shape.with(axis, box.shape[axis] - half),
  };
  return [...partsOf(first, most), ...partsOf(second, most)];
}

/** `terms` are the values, and perhaps their weights. */
export async function reductionArray(
  terms: Term[],
  { shape, binnings, dtype, maxMem, ...method }: ReductionArraySpec,
  signal?: AbortSignal,
): Promise<Expression> {
  const plan = await planBlocks(terms, shape, signal);
  const reduction = new Reduction(plan, binnings, { ...method, dtypeJson: JSON.stringify(dtype) });
  const grain = grainOfCells(plan, binnings);
  const size = dtype.size as number;
  const spelled = binnings.map((own) => ("codes" in own ? bytesOf(own.codes).join() : own.width));
  return computedArray({
    name: JSON.stringify([plan.nodesJson, { ...method, mask: method.mask?.toString() }, spelled]),
    inputs: plan.inputs,
    shape: binnings.map(({ count }) => count),
    dtype,
    grain,
    maxMem,
    isCostly: true,
    stepsPerChunk: blocksPerChunk(plan, binnings, grain),
    async read(box, options) {
      // If the budget is too small for all the cells, the blocks are read again for each part.
      const parts = partsOf(box, options.computeBudget.cells.bytes / reduction.cellBytes);
      if (parts.length === 1) return reduction.resultsOf(box, size, options);
      const results = new Uint8Array(product(box.shape) * size);
      for (const part of parts) {
        const wanted = wantedIn(options.wanted, part);
        const own = await reduction.resultsOf(part, size, { ...options, wanted });
        scatter(own, runsOfBox(part, box), results, size);
      }
      return results;
    },
  });
}
