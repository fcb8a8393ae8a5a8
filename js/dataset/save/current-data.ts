import { forEachConcurrent } from "../../base/concurrent.js";
import { Refresher } from "../../copy/current-source.js";
import type { DatasetData, Variables } from "../dataset-data.js";

/**
 * The same dataset, on its arrays as they are stored now. It is NOT_FOUND if one of them is gone,
 * or no longer has the type, the scale, the mask or the units that the dataset took from it.
 */
export async function currentData(data: DatasetData, signal?: AbortSignal): Promise<DatasetData> {
  const refresher = new Refresher({ keepsMeaning: true, signal });
  const refreshAll = async (known: Variables): Promise<Variables> => {
    const current = new Map(known);
    await forEachConcurrent(known, { signal }, async ([name, variable]) => {
      current.set(name, { ...variable, expression: await refresher.refresh(variable.expression) });
    });
    return current;
  };
  const stacks = new Map(data.stacks);
  for (const [dim, stack] of data.stacks) {
    stacks.set(dim, { ...stack, levels: await refreshAll(stack.levels) });
  }
  return { ...data, variables: await refreshAll(data.variables), stacks };
}
