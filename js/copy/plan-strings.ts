// Plans copies of strings for the length that they turn out to have.
//
// A stage cuts its blocks down as it runs, but it cannot cut the chunks of an intermediate array.
// So where a plan has such an array, a few of the source's chunks are read first.
import type { Size } from "../base/settings.js";
import { type Box, product } from "../base/shape.js";
import type { Sink } from "../ops/sink.js";
import type { ArrayBlueprint } from "./array-blueprint.js";
import { type PlannedArray, planArrays, replannedFor } from "./plan.js";
import { blockLayoutOf, type CopySource, readBox } from "./source.js";

/** How far along the array's diagonal the samples lie. */
const SAMPLED_PLACES = [0, 0.5, 1];
const MOST_SAMPLED_STRINGS = 4096;

function sampleAt({ view }: CopySource, grain: number[], place: number): Box {
  let room = MOST_SAMPLED_STRINGS;
  const shape = grain.map((length, axis) => {
    const taken = Math.max(Math.min(length, view.shape[axis], Math.floor(room)), 1);
    room /= taken;
    return taken;
  });
  const offset = shape.map((length, axis) => Math.floor(place * (view.shape[axis] - length)));
  return { offset, shape };
}

/** The mean size of a string, in the sample that has the longest. */
async function sampleStringBytes(source: CopySource, signal?: AbortSignal): Promise<number> {
  const grain = source.view.grain().lengths;
  let mostBytesEach = 0;
  for (const place of SAMPLED_PLACES) {
    const box = sampleAt(source, grain, place);
    let bytes = 0;
    const sink: Sink = {
      place(elements) {
        bytes += elements.length;
      },
      fill() {},
      isFilledWith: () => true,
      shared: undefined,
    };
    await readBox(source, box, sink, { signal });
    mostBytesEach = Math.max(mostBytesEach, bytes / product(box.shape));
  }
  return mostBytesEach;
}

/** Like `planArrays`, for a copy that is about to run. */
export async function planArraysToRun(
  blueprints: ArrayBlueprint[],
  { maxMem, signal }: { maxMem?: Size; signal?: AbortSignal },
): Promise<PlannedArray[]> {
  const arrays = planArrays(blueprints, maxMem);
  for (const [index, array] of arrays.entries()) {
    if (array.stages.length < 2) continue;
    const { dtype, budgetedSize } = blockLayoutOf(array.source);
    if (dtype.size !== null) continue;
    const bytesEach = await sampleStringBytes(array.source, signal);
    // In powers of two, so that a resumed copy comes to the same plan if a few strings differ.
    const growth = 2 ** Math.floor(Math.log2(bytesEach / budgetedSize));
    if (growth > 1) arrays[index] = replannedFor(array, growth);
  }
  return arrays;
}
