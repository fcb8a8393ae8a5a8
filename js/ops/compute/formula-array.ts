// The values of a formula, as an array.
import { forEachConcurrent } from "../../base/concurrent.js";
import { type Box, product } from "../../base/shape.js";
import { scatter } from "../../core/runs.js";
import type { DataType } from "../../model/dtype.js";
import type { Expression, Term } from "../../model/expression.js";
import { planBlocks, segmentsOf } from "./block-plan.js";
import { BlockTasks } from "./block-tasks.js";
import { computedArray } from "./computed-array.js";
import { boxOf, combinations, runsOfBox } from "./ranges.js";

/** Each of its chunks is one block. */
export async function formulaArray(
  term: Term,
  { shape, dtype, signal }: { shape: number[]; dtype: DataType; signal?: AbortSignal },
): Promise<Expression> {
  const plan = await planBlocks([term], shape, signal);
  const kernel = { nodesJson: plan.nodesJson, values: plan.roots[0] };
  const size = dtype.size as number;
  const requestFor = (box: Box) => {
    const outputBytes = product(box.shape) * size;
    return { blocks: [{ box, bins: [] }], cellShape: [], finishes: true, outputBytes };
  };
  const array = computedArray({
    name: plan.nodesJson,
    inputs: plan.inputs,
    shape,
    dtype,
    grain: { lengths: plan.blockShape, phase: plan.chunkGrain.phase },
    async read(box, { wanted, ...options }) {
      const tasks = new BlockTasks(plan, kernel, options);
      const segments = wanted.map((ranges, axis) => segmentsOf(plan, axis, ranges));
      if (segments.every(({ length }) => length === 1)) {
        return tasks.run(requestFor(box), options.signal, (elements) => elements);
      }
      const bytes = new Uint8Array(product(box.shape) * size);
      await forEachConcurrent(combinations(segments), options, (ranges, ownSignal) => {
        const part = boxOf(ranges);
        const place = (elements: Uint8Array) =>
          scatter(elements, runsOfBox(part, box), bytes, size);
        return tasks.run(requestFor(part), ownSignal, place);
      });
      return bytes;
    },
  });
  return { ...array, term: plan.terms[0] };
}
