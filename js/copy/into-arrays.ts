// Copies into parts of arrays that exist, and that others may be writing too.
import { progressCounter } from "../base/concurrent.js";
import { uniqueName } from "../base/platform.js";
import { checkArrayWritable } from "../ops/object-writer.js";
import type { Location } from "../storage/location.js";
import type { Transaction } from "../storage/transaction.js";
import type { ArrayBlueprint } from "./array-blueprint.js";
import { ArrayCopy } from "./array-copy.js";
import { blockMemoryFor } from "./block.js";
import type { RunSettings } from "./options.js";
import { writeCountOf } from "./plan.js";
import { planArraysToRun } from "./plan-strings.js";
import { tempStoreFor } from "./temp-store.js";

export interface IntoArraysSettings extends RunSettings {
  transaction: Transaction;
  /** Where a member's objects go, and under which locks. By default, to it in `transaction`. */
  placeOf?(path: string): { location: Location; transaction: Transaction };
}

/** Plans and checks all the arrays, which are members of `group`, and then writes each. */
export async function copyIntoArrays(
  group: Location,
  blueprints: ArrayBlueprint[],
  settings: IntoArraysSettings,
): Promise<void> {
  const { signal, writeEmptyChunks, transaction } = settings;
  const arrays = await planArraysToRun(blueprints, settings);
  const context = {
    memory: blockMemoryFor(arrays),
    temp: tempStoreFor(settings.temp, uniqueName()),
    onWritten: progressCounter(writeCountOf(arrays), settings.onProgress),
  };
  const copies = arrays.map((array) => {
    const { path, metadata, origin, stages } = array;
    const place = settings.placeOf?.(path) ?? { location: group.child(path), transaction };
    const node = { location: place.location, metadata, options: { writeEmptyChunks } };
    checkArrayWritable(node);
    const ownContext = { ...context, transaction: place.transaction };
    return {
      copy: new ArrayCopy(array, { node, origin }, ownContext),
      isStaged: stages.length > 1,
    };
  });
  for (const { copy, isStaged } of copies) {
    try {
      await copy.run({ signal });
    } catch (error) {
      if (isStaged) await copy.abandon();
      throw error;
    }
    if (!isStaged) continue;
    await copy.deleteIntermediates();
    await context.temp.discard(transaction);
  }
}
